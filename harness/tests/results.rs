//! What the output folder holds, and that no command loses another's work.

mod support;

use support::*;

/// Locked wheels slide at half of `mu`, so the stop from 10 m/s takes 12.7 m.
const SLIDE: &str = "model = 'quarter-car'\nactuator.preset = 'ideal'\n\
    tyre = { model = 'piecewise', mu = 0.8, relaxation = false }\n\
    driver = { speed_kph = 36, brake_bar = 400 }\nroad.mu = 0.8\n\
    [[check]]\nmetric = 'stopping_distance_m'\nrequirement = 'STOP'\nmax = 25\n";

#[test]
fn traces_are_written_for_all_scenarios_the_failed_ones_or_none() {
    let desk = Desk::new();
    desk.write("good.toml", SLIDE)
        .write("bad.toml", SLIDE.replace("25", "5"));
    let has_trace = |id: &str| {
        desk.path(&format!("brakebench-out/{id}/trace.csv"))
            .exists()
    };
    let mut reports = Vec::new();
    for (policy, expected) in [
        ("csv", [true, true]),
        ("failed", [false, true]),
        ("none", [false, false]),
    ] {
        desk.expect(
            1,
            &format!("run good.toml bad.toml --controller none --trace {policy}"),
        );
        assert_eq!(["good", "bad"].map(has_trace), expected, "{policy}");
        let index = desk.read("brakebench-out/index.html");
        assert_eq!(index.contains("bad/trace.csv"), expected[1]);
        reports.push(desk.read("brakebench-out/good/report.svg"));

        let sweep = "sweep good.toml --controller none --vary road.mu=0.8,0.2";
        desk.expect(1, &format!("{sweep} --trace {policy}"));
        assert_eq!(["run-1", "run-2"].map(has_trace), expected, "{policy}");
        desk.expect(1, &format!("{sweep} --out shard"));
        desk.expect(1, &format!("merge shard --trace {policy}"));
        assert_eq!(["run-1", "run-2"].map(has_trace), expected, "{policy}");
    }
    assert!(reports.iter().all(|report| *report == reports[0]));
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("slide.toml", SLIDE);
    desk
}

const SWEEP: &str = "sweep slide.toml --controller none --runs 20 --vary road.mu=0.3..0.8";
const RUN: &str = "run slide.toml --controller none";

fn kept(desk: &Desk) -> Vec<String> {
    let folders = std::fs::read_dir(desk.path("brakebench-out/kept"))
        .into_iter()
        .flatten();
    let mut names =
        Vec::from_iter(folders.map(|own| own.unwrap().file_name().display().to_string()));
    names.sort();
    names
}

/// Takes away what version 0.1.0 did not write.
fn unmark(desk: &Desk) {
    std::fs::remove_file(desk.path("brakebench-out/.brakebench/work")).unwrap();
}

#[test]
fn long_work_outlasts_later_commands_and_is_kept_once() {
    let margin = "margin slide.toml --controller none --key road.mu --to 0.7 --seeds 1";
    let search = "search slide.toml --controller none --vary road.mu=0.2..0.8";
    for (code, words, place, file) in [
        (1, SWEEP, "sweep-1", "runs.csv"),
        (1, search, "search-1", "slide-found/scenario.toml"),
        (0, margin, "margin-1", "slide/road.mu/report.svg"),
    ] {
        for is_marked in [true, false] {
            let desk = desk();
            for _ in 0..2 {
                desk.expect(code, words);
                let before = desk.read(&format!("brakebench-out/{file}"));
                if !is_marked {
                    unmark(&desk);
                }
                let place = format!("brakebench-out/kept/{place}");
                desk.expect(0, RUN).says(&[&place]);
                desk.expect(0, RUN);
                assert_eq!(desk.read(&format!("{place}/{file}")), before);
                assert!(!desk.path(&format!("brakebench-out/{file}")).exists());
                assert_eq!(desk.results().len(), 1);
            }
            assert_eq!(kept(&desk), [place]);
        }
    }
}

#[test]
fn a_sweep_that_was_edited_is_kept_as_edited() {
    let desk = desk();
    desk.expect(1, SWEEP);
    desk.write("brakebench-out/runs.csv", "sorted by hand\n")
        .expect(1, SWEEP);
    assert_eq!(
        desk.read("brakebench-out/kept/sweep-1/runs.csv"),
        "sorted by hand\n"
    );
}

#[test]
fn shards_in_one_folder_merge_there() {
    let desk = desk();
    desk.expect(1, &format!("{SWEEP} --out whole"));
    for shard in 1..=3 {
        desk.command(&format!("{SWEEP} --shard {shard}/3"))
            .output()
            .unwrap();
    }
    let explicit = "merge brakebench-out/kept/sweep-1 brakebench-out/kept/sweep-2 brakebench-out";
    for words in [explicit, explicit, "merge brakebench-out"] {
        desk.expect(1, words);
        assert_eq!(
            desk.read("brakebench-out/runs.csv"),
            desk.read("whole/runs.csv")
        );
    }
    desk.expect(0, RUN);
    desk.expect(1, "merge brakebench-out");
    assert_eq!(
        desk.read("brakebench-out/runs.csv"),
        desk.read("whole/runs.csv")
    );
}

#[test]
fn a_merge_names_why_a_kept_shard_does_not_fit() {
    let second = format!("{SWEEP} --shard 2/2");
    for (own, other, cause) in [
        (
            "--controller none",
            "--controller ./on_off.so",
            "its controller or calibration is `",
        ),
        (
            "--runs 20",
            "--runs 22",
            "its sweep has 22 runs, and not 20",
        ),
        (
            "0.3..0.8",
            "0.3..0.7",
            "its scenario, seed, ranges or sampling differ",
        ),
    ] {
        let desk = desk();
        desk.build("on_off", ON_OFF_ABS);
        let first = format!("{SWEEP} --shard 1/2").replace(own, other);
        for words in [&first, &second] {
            desk.command(words).output().unwrap();
        }
        desk.expect(2, "merge brakebench-out").says(&[
            "missing: 1/2",
            "brakebench-out/kept/sweep-1",
            cause,
        ]);
    }
}

/// Version 0.1.0 made these shards of `SLIDE`. Their summaries' lists of settings were emptied.
#[test]
fn released_shards_merge_with_each_other_but_not_with_new_ones() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released_shards");
    let [first, second] = [1, 2].map(|shard| format!("'{folder}/{shard}'"));
    let desk = desk();
    desk.expect(1, &format!("merge {first} {second}"))
        .says(&["1 of 2 runs passed"]);
    let sweep = "sweep slide.toml --controller none --vary road.mu=0.3,0.8";
    desk.expect(0, &format!("{sweep} --shard 2/2 --out new"));
    desk.expect(2, &format!("merge {first} new"))
        .says(&["another version of the bench"]);
}

#[test]
fn a_campaign_whose_traces_cannot_be_held_is_refused_before_it_runs() {
    // An hour at 20 kHz is 72 million rows.
    let fast = "#include \"brakebench.h\"
        const brakebench_description *brakebench_describe(void) {
            static const brakebench_description it = {
                .header = BRAKEBENCH_HEADER, .name = \"fast\", .period_us = 50,
                .functions = BRAKEBENCH_ABS, .commands = BRAKEBENCH_VALVES };
            return &it;
        }
        const char *brakebench_init(const brakebench_setup *setup) { return 0; }
        void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *own) {}";
    let desk = desk();
    desk.build("fast", fast);
    for options in [
        "--set duration_s=3600 --set stop_at_rest=false --vary road.mu=0.3,0.8",
        "--vary duration_s=1,2,3600,3,4 --vary stop_at_rest=false,true",
    ] {
        for verb in ["sweep", "search"] {
            let words = format!("{verb} slide.toml --controller ./fast.so {options}");
            desk.expect(2, &words)
                .says(&["72000001 rows", "--trace none"]);
            assert!(!desk.path("brakebench-out").exists());
        }
    }
}

#[test]
fn an_input_among_the_earlier_results_stays() {
    let desk = desk();
    desk.expect(
        1,
        "search slide.toml --controller none --vary road.mu=0.2..0.8",
    );
    let found = "brakebench-out/slide-found/scenario.toml";
    let text = desk.read(found);
    desk.write("child.toml", format!("extends = '{found}'"));
    for target in [found, found, "child.toml", "child.toml"] {
        desk.expect(1, &format!("run {target} --controller none"));
        assert_eq!(desk.read(found), text);
    }
    // Once edited it is the user's, and outlasts commands that do not read it.
    desk.write(found, format!("# mine\n{text}"));
    desk.expect(1, &format!("run {found} --controller none"));
    desk.expect(0, RUN);
    assert!(desk.read(found).starts_with("# mine"));
    assert_eq!(kept(&desk), ["search-1"]);
}

#[test]
fn an_error_says_where_a_result_has_moved() {
    let desk = desk();
    let search = "search slide.toml --controller none --vary road.mu=0.2..0.8 --out q";
    let found = "q/slide-found/scenario.toml";
    desk.expect(1, search).says(&[found]);
    desk.expect(0, &format!("{RUN} --out q"));
    let moved = "q/kept/search-1/slide-found/scenario.toml";
    desk.write("child.toml", format!("extends = '{found}'"));
    for command in ["run", "show", "sweep"] {
        for target in [found, "child.toml"] {
            desk.expect(2, &format!("{command} {target}"))
                .says(&[moved]);
        }
    }
    desk.expect(1, &format!("run {moved} --controller none"));
    (desk.expect(2, "run q/never-found/scenario.toml")).never_says(&["moved"]);
}

#[test]
fn a_fitted_file_that_was_used_stays_until_another_fit_replaces_it() {
    let desk = desk();
    let fit = |peak: f64| {
        let rows = (-40..=40).map(|step| {
            let slip = f64::from(step) / 100.0;
            let force_n = peak * 4000.0 * libm::sin(1.6 * libm::atan(14.0 * slip));
            format!("4000,{slip},0,0,{force_n},0\n")
        });
        let table =
            "fz_n,kappa,alpha_rad,gamma_rad,fx_n,fy_n\n".to_owned() + &String::from_iter(rows);
        desk.write("forces.csv", table)
            .expect(0, "fit --forces forces.csv --out o");
        desk.read("o/tyre.toml")
    };
    let first = fit(1.0);
    let with_it =
        "run abs/dry-100 --controller none --set driver.speed_kph=30 --tyre o/tyre.toml --out o";
    for _ in 0..2 {
        desk.expect(1, with_it);
        desk.expect(0, &format!("{RUN} --out o"));
        assert_eq!(desk.read("o/tyre.toml"), first);
    }
    // No command has read this one.
    (desk.expect(2, &format!("{RUN} --vehicle o/vehicle.toml")))
        .says(&["o/kept/fit-1/vehicle.toml"]);
    assert_ne!(fit(0.8), first);
    assert_eq!(desk.read("o/kept/fit-1/tyre.toml"), first);
}

#[test]
fn an_input_whose_place_a_result_needs_is_kept() {
    let desk = desk();
    desk.write("scenario.toml", SLIDE)
        .expect(0, "run scenario.toml --controller none");
    let saved = "brakebench-out/scenario/scenario.toml";
    let text = desk.read(saved);
    desk.expect(
        0,
        &format!("run {saved} --controller none --set road.mu=0.7"),
    )
    .says(&["kept/input-1"]);
    assert_eq!(
        desk.read("brakebench-out/kept/input-1/scenario/scenario.toml"),
        text
    );
}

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
