//! A limit on the size of files stands for a full disk or, with its signal, for a kill in mid-write.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use brakebench_analysis::baseline::BaselineFile;

use crate::desk;
use crate::support::Desk;

const FULL: &str = "trap '' XFSZ;";
const KILLED: &str = "ulimit -c 0;";

/// Runs the command where no file can grow beyond `blocks` of 512 bytes.
fn limited(desk: &Desk, way: &str, blocks: u32, words: &str) -> Output {
    let script = format!("{way} ulimit -f {blocks}; exec \"$0\" {words}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_brakebench")]);
    let output = shell.current_dir(desk.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    match way {
        FULL => assert!(
            output.status.code() == Some(3)
                && said.contains("cannot write")
                && said.contains("too large"),
            "{words}: {said}"
        ),
        _ => assert_eq!(
            output.status.signal(),
            Some(libc::SIGXFSZ),
            "{words}: {said}"
        ),
    }
    output
}

/// Every file below `root` that is not hidden.
fn files(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let path = entry.path();
            if entry.file_name().to_string_lossy().starts_with('.') {
                continue;
            } else if path.is_dir() {
                folders.push(path);
            } else {
                found.insert(
                    path.strip_prefix(root).unwrap().into(),
                    fs::read(path).unwrap(),
                );
            }
        }
    }
    found
}

/// Each command that writes a results folder, and the desk that they run on.
fn commands() -> (Desk, [&'static str; 6]) {
    let desk = desk();
    desk.expect(0, "sweep stop.toml --shard 1/2 --out a");
    desk.expect(0, "sweep stop.toml --shard 2/2 --out b");
    let mut points = "fz_n,kappa,alpha_rad,gamma_rad\n".to_owned();
    for step in -20..=20 {
        let slip = f64::from(step) / 80.0;
        points += &format!("4000,{slip},0,0\n4000,0,{slip},0\n");
    }
    desk.write("points.csv", points)
        .write("tyre.toml", "name = 'mine'");
    desk.write(
        "forces.csv",
        desk.expect(0, "tyre tyre.toml --points points.csv").stdout,
    );
    let commands = [
        "run stop.toml",
        "accept stop.toml --baseline base.toml --seeds 2",
        "sweep stop.toml",
        "merge a b",
        "search stop.toml --runs 4",
        "fit --forces forces.csv",
    ];
    (desk, commands)
}

#[test]
fn earlier_results_outlast_a_full_disk_and_a_kill() {
    let (desk, commands) = commands();
    for (number, words) in commands.into_iter().enumerate() {
        let (out, words) = (
            desk.path(&number.to_string()),
            format!("{words} --out {number}"),
        );
        let kept = out.join(".brakebench/earlier");
        desk.expect(0, &format!("run other.toml --out {number}"));
        let before = files(&out);
        for (way, blocks) in [(FULL, 0), (KILLED, 2), (FULL, 1), (FULL, 8)] {
            let said = String::from_utf8(limited(&desk, way, blocks, &words).stderr).unwrap();
            assert!(
                way == KILLED || said.contains("earlier results are in"),
                "{said}"
            );
            assert!(
                files(&kept) == before && !out.join("summary.json").exists(),
                "{words}"
            );
        }
        desk.expect(0, &words);
        assert!(!kept.exists() && !out.join("other").exists());
    }
}

#[test]
fn a_folder_that_is_held_or_cannot_be_made_is_refused_untouched() {
    let (desk, commands) = commands();
    let before = files(&desk.path(""));
    let held = brakebench_reports::OutputFolder::open(&desk.path("held"), ["a"]).unwrap();
    for words in commands {
        (desk.expect(3, &format!("{words} --out held"))).says(&["another run is writing to held"]);
        (desk.expect(3, &format!("{words} --out stop.toml/in")))
            .says(&["cannot write stop.toml/in"]);
    }
    drop(held);
    assert!(files(&desk.path("")) == before);
}

#[test]
fn a_baseline_outlasts_a_full_disk_and_a_kill() {
    let desk = desk();
    desk.expect(0, "accept stop.toml --baseline b.toml --seeds 2");
    // So large that it alone cannot be written.
    let whole = format!("# {}\n{}", "x".repeat(2 << 20), desk.read("b.toml"));
    desk.write("b.toml", &whole);
    for way in [FULL, KILLED] {
        limited(&desk, way, 2000, "accept other.toml --baseline b.toml");
        assert!(desk.read("b.toml") == whole && desk.path("brakebench-out/summary.json").exists());
    }
}

#[test]
fn accepts_into_one_baseline_at_once_all_count() {
    let desk = desk();
    let names = ["a", "b", "c", "d"];
    let children = names.map(|name| {
        desk.write(&format!("{name}.toml"), crate::STOP);
        let words = format!("accept {name}.toml --baseline base.toml --seeds 2 --out {name}");
        desk.command(&words).stdout(Stdio::null()).spawn().unwrap()
    });
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    let file = BaselineFile::read(&desk.path("base.toml")).unwrap();
    assert!(file.baseline.entries.keys().eq(names));
}

#[test]
fn an_init_that_was_cut_short_is_finished_by_the_next() {
    let desk = Desk::new();
    desk.expect(0, "init whole");
    for (way, name) in [(FULL, "full"), (KILLED, "killed")] {
        limited(&desk, way, 4, &format!("init {name}"));
        desk.expect(0, &format!("init {name}"));
        assert!(files(&desk.path(name)) == files(&desk.path("whole")));
    }
    desk.expect(2, "init whole").says(&["nothing was written"]);
}
