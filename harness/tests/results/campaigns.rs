//! What a campaign counts and shows, and when it may resume.

use super::*;

/// Leaves the first `rows` of the finished sweep, as a kill would have, less the notes of its checks.
fn cut_short(desk: &Desk, rows: usize) {
    let lines = desk.read("brakebench-out/runs.csv");
    let lines = String::from_iter(lines.split_inclusive('\n').take(1 + rows));
    let claim = "brakebench-out/.brakebench/journal";
    let mut json: serde_json::Value = serde_json::from_str(&desk.read(claim)).unwrap();
    json["completed"].take();
    desk.write("brakebench-out/runs.csv", lines)
        .write(claim, json.to_string());
    std::fs::remove_file(desk.path("brakebench-out/summary.json")).unwrap();
}

/// How many runs the sweep's own result says failed the check `name`.
fn failed_runs(desk: &Desk, name: &str) -> f64 {
    let checks = desk.results()[0]["checks"].as_array().unwrap().clone();
    let check = checks.iter().find(|check| check["name"] == name);
    check.unwrap()["value"].as_f64().unwrap()
}

#[test]
fn a_check_is_counted_over_all_runs_though_it_is_never_the_worst() {
    // Sliding takes v²/(mu·g), so from 10 m/s it is over 25 m for three of the frictions, and over
    // 40 m for one. The third check fails only where the stop is short, in none of the worst runs.
    let desk = Desk::new();
    let check = |name, limit| {
        format!(
            "[[check]]\nname = '{name}'\nrequirement = '{name}'\nmetric = 'stopping_distance_m'\n{limit}\n"
        )
    };
    desk.write(
        "slide.toml",
        [
            SLIDE.into(),
            check("FAR", "max = 40"),
            check("NEAR", "min = 13.5"),
        ]
        .concat(),
    );
    let sweep = "sweep slide.toml --controller none --vary road.mu=0.8,0.2,0.3,0.35,0.6 --runs 20 --sampling grid";
    let counts_all = |printed: Printed| {
        printed.says(&["4 of 20 runs passed"]);
        let counts = ["stopping_distance_m", "FAR", "NEAR"].map(|name| failed_runs(&desk, name));
        assert_eq!(counts, [12.0, 4.0, 4.0]);
        let index = desk.read("brakebench-out/index.html");
        assert!(index.contains("<h1>4 of 20 runs passed"));
        assert!(index.contains("fail</span></td>\n<td class=\"requirement\"><b>NEAR<"));
        let junit = desk.read("brakebench-out/junit.xml");
        let junit = roxmltree::Document::parse(&junit).unwrap();
        let case = junit
            .descendants()
            .find(|node| node.has_tag_name("testcase") && node.attribute("name") == Some("NEAR"));
        assert!(
            case.unwrap()
                .children()
                .any(|node| node.has_tag_name("failure"))
        );
    };
    counts_all(desk.expect(1, sweep));
    cut_short(&desk, 12);
    counts_all(desk.expect(1, sweep));
    for shard in 1..=2 {
        desk.expect(1, &format!("{sweep} --shard {shard}/2 --out s{shard}"));
    }
    counts_all(desk.expect(1, "merge s1 s2"));
}

#[test]
fn a_campaign_shows_what_it_did_not_test() {
    let desk = desk();
    let simple = "abs/dry-100 --set model=quarter-car --set driver.speed_kph=40";
    desk.command(&format!("run {simple}")).output().unwrap();
    let skipped = desk.results()[0]["skipped_checks"].clone();
    assert!(!skipped.as_array().unwrap().is_empty());
    for words in [
        "sweep --runs 2",
        "search --runs 2 --vary actuator.delay_ms=2..4",
        "margin --seeds 1 --key actuator.delay_ms --to 6",
    ] {
        desk.command(&format!("{words} {simple}")).output().unwrap();
        assert_eq!(desk.results()[0]["skipped_checks"], skipped, "{words}");
    }
}

#[cfg(unix)]
mod own_controller {
    use super::*;

    const SWEEP: &str = "sweep slide.toml --controller ./abs.so --runs 12 --jobs 1";

    /// It opens the inlets as far as `opening.txt` says, which its own hash does not cover. It
    /// counts its runs in `starts`, crashes in the one that `crash-at` names, and does `change.sh`
    /// in the one that `change-at` names.
    fn build(desk: &Desk, output: &str, name: &str) {
        let source = format!(
            r#"#include "brakebench.h"
            #include <stdio.h>
            #include <stdlib.h>
            #include <unistd.h>
            static double opening;
            static double number(const char *path) {{
                double value = -1;
                FILE *file = fopen(path, "r");
                if (file) fscanf(file, "%lf", &value), fclose(file);
                return value;
            }}
            const brakebench_description *brakebench_describe(void) {{
                static brakebench_description d = {{.header = BRAKEBENCH_HEADER, .name = "{name}",
                    .period_us = 5000, .functions = BRAKEBENCH_ABS}};
                return &d;
            }}
            const char *brakebench_init(const brakebench_setup *setup) {{
                FILE *starts = fopen("starts", "a");
                fputc('.', starts);
                long count = ftell(starts);
                fclose(starts);
                if (count == number("crash-at")) abort();
                if (count == number("change-at")) system("sh change.sh");
                opening = number("opening.txt");
                return NULL;
            }}
            void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *signals) {{
                for (int wheel = 0; wheel < 4; wheel++) out->inlet[wheel] = opening;
            }}"#
        );
        desk.write("brakebench.h", brakebench_interface::abi::HEADER)
            .write("abs.c", source);
        let mut cc = std::process::Command::new("cc");
        cc.args(["-w", "-shared", "-fPIC", "abs.c", "-o", output]);
        assert!(cc.current_dir(desk.path("")).status().unwrap().success());
    }

    fn desk() -> Desk {
        let desk = super::desk();
        desk.write("opening.txt", "1");
        build(&desk, "abs.so", "first");
        desk
    }

    fn fresh(desk: &Desk) -> String {
        desk.expect(0, &format!("{SWEEP} --out fresh"));
        desk.read("fresh/runs.csv")
    }

    #[test]
    fn a_finished_sweep_runs_again() {
        let desk = desk();
        desk.expect(0, SWEEP);
        let first = desk.read("brakebench-out/runs.csv");
        let printed = desk.write("opening.txt", "0.5").expect(0, SWEEP);
        assert!(!printed.all.contains("Resuming"));
        assert_ne!(desk.read("brakebench-out/runs.csv"), first);
        assert_eq!(desk.read("brakebench-out/runs.csv"), fresh(&desk));
        assert_eq!(desk.read("brakebench-out/kept/sweep-1/runs.csv"), first);
    }

    #[test]
    fn an_unfinished_sweep_retries_its_errors_even_after_another_command() {
        let desk = desk();
        desk.write("crash-at", "7").expect(3, SWEEP);
        cut_short(&desk, 8);
        desk.expect(0, RUN).says(&["unfinished sweep is kept"]);
        desk.expect(0, SWEEP)
            .says(&["Resuming", "7 of 12 runs", "1 error row"]);
        assert_eq!(desk.read("brakebench-out/runs.csv"), fresh(&desk));
        assert!(kept(&desk).is_empty());
    }

    #[test]
    fn an_unfinished_sweep_notices_a_change_that_the_hash_misses() {
        let desk = desk();
        desk.expect(0, SWEEP);
        cut_short(&desk, 8);
        let old = desk.read("brakebench-out/runs.csv");
        desk.write("opening.txt", "0.5")
            .expect(0, SWEEP)
            .says(&["has changed", "starts again"]);
        assert_eq!(desk.read("brakebench-out/runs.csv"), fresh(&desk));
        assert_eq!(desk.read("brakebench-out/kept/sweep-1/runs.csv"), old);
    }

    #[test]
    fn a_change_in_mid_sweep_stops_it_and_leaves_no_row_of_the_new_controller() {
        for (change, undo) in [
            ("echo 0.5 > opening.txt", ("opening.txt", "opening.old")),
            ("mv second.so abs.so", ("abs.so", "abs.old")),
        ] {
            let desk = desk();
            build(&desk, "second.so", "second");
            std::fs::copy(desk.path(undo.0), desk.path(undo.1)).unwrap();
            let whole = fresh(&desk);
            desk.write("starts", "")
                .write("change-at", "9")
                .write("change.sh", change);
            desk.expect(3, SWEEP).says(&["changed during the sweep"]);
            assert!(!desk.path("brakebench-out/summary.json").exists());
            let rows = desk.read("brakebench-out/runs.csv");
            assert!(rows.lines().all(|row| whole.contains(row)), "{rows}");

            std::fs::rename(desk.path(undo.1), desk.path(undo.0)).unwrap();
            desk.expect(0, SWEEP).says(&["Resuming"]);
            assert_eq!(desk.read("brakebench-out/runs.csv"), whole);
        }
    }

    #[test]
    fn shards_of_controllers_that_load_different_data_do_not_merge() {
        let desk = desk();
        desk.expect(0, &format!("{SWEEP} --shard 1/2 --out a"));
        desk.write("opening.txt", "0.5")
            .expect(0, &format!("{SWEEP} --shard 2/2 --out b"));
        desk.expect(2, "merge a b").says(&["gives other traces"]);
    }

    #[test]
    fn a_named_target_that_does_not_apply_fails_a_margin_and_a_sweep() {
        let desk = desk();
        desk.write("esc.toml", format!("controller.needs = ['esc']\n{SLIDE}"));
        let margin = "margin slide.toml esc.toml --key road.mu --to 0.79 --seeds 1";
        for words in [margin, "sweep esc.toml --runs 2"] {
            (desk.expect(1, &format!("{words} --controller ./abs.so")))
                .says(&["Nothing in `esc.toml`"]);
        }
    }
}
