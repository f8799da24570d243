//! The adapter for generated code, and the manual's walk from a C file to a verdict.

use crate::shell;
use crate::support::Desk;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[test]
#[ignore = "needs make"]
fn the_adapter_runs_generated_code_at_both_its_rates() {
    let desk = Desk::new();
    let example = format!("'{REPOSITORY}/examples/generated-c'");
    let script = format!(
        "cp {example}/*.[ch] {example}/Makefile .; brakebench header >brakebench.h; make HEADER_DIR=."
    );
    shell(&desk, 0, &script);
    desk.expect(
        0,
        "run abs/dry-100 abs/wet-80 ordinary/gentle-stop --controller libcontroller.so",
    );

    let trace = desk.read("brakebench-out/abs/dry-100/trace.csv");
    let mut rows = trace.lines().map(|line| Vec::from_iter(line.split(',')));
    let speed = rows
        .next()
        .unwrap()
        .iter()
        .position(|&name| name == "controller.speed_mps")
        .unwrap();
    let speeds = Vec::from_iter(rows.map(|row| row[speed]));
    let changes = Vec::from_iter((1..speeds.len()).filter(|&row| speeds[row] != speeds[row - 1]));
    assert!(changes.len() > 300 && changes.iter().all(|row| row % 4 == 0));
}

#[test]
#[ignore = "needs make"]
fn the_manuals_commands_fail_and_then_pass_as_it_says() {
    let page = std::fs::read_to_string(format!("{REPOSITORY}/docs/own-controller.md")).unwrap();
    let (walk, _) = page.split_once("\n## The interface").unwrap();
    assert_eq!(walk_through(walk).0, [0, 1, 0]);
}

/// Runs a page's shell blocks in turn, and saves a C block that starts with a file's name as that.
/// Returns the exit codes that the page states, and all that was printed.
pub fn walk_through(walk: &str) -> (Vec<i32>, String) {
    let mut printed = String::new();
    let (desk, mut folder, mut codes) = (Desk::new(), String::from("."), Vec::new());
    for block in walk.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "c" {
            let name = text.split_whitespace().nth(1).unwrap();
            desk.write(&format!("{folder}/{name}"), text);
        }
        for line in text.lines().filter(|_| language == "sh") {
            let stated = line
                .split_once("# exit code ")
                .map(|(_, code)| code.parse().unwrap());
            printed += &shell(&desk, stated.unwrap_or(0), &format!("cd {folder}; {line}"));
            folder = line.strip_prefix("cd ").map_or(folder, String::from);
            codes.extend(stated);
        }
    }
    (codes, printed)
}
