//! Equal results however they were reached, and nothing lost on the way.

use std::process::Stdio;
use std::time::Duration;

use crate::support::Desk;
use crate::{CALIBRATE, found, probe_desk};

const SEARCH: &str = "brief.toml --tune x --tune gain --minimise bowl --runs 600 --seeds 2";

fn written(desk: &Desk, out: &str) -> [String; 3] {
    ["calibration.toml", "trials.csv", "brief/seeds.json"]
        .map(|file| desk.read(&format!("{out}/{file}")))
}

/// Starts the search, and kills it once it has logged some runs.
fn interrupt(desk: &Desk) {
    let mut command = desk.command(&format!("{CALIBRATE} {SEARCH} --jobs 1"));
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let rows = || {
        std::fs::read_to_string(desk.path("brakebench-out/trials.csv"))
            .map_or(0, |text| text.lines().count())
    };
    while rows() < 30 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    assert_eq!(
        child.wait().unwrap().code(),
        None,
        "it ended before the kill"
    );
}

#[test]
fn neither_a_kill_nor_another_command_nor_the_number_of_threads_changes_the_result() {
    let desk = probe_desk("noisy_x", "max = 20");
    desk.expect(0, &format!("{CALIBRATE} {SEARCH} --jobs 3 --out whole"))
        .never_says(&["Resuming"]);
    interrupt(&desk);
    desk.expect(0, "run brief.toml --controller ./probe.so")
        .says(&["The unfinished calibration is kept"]);
    desk.expect(0, &format!("{CALIBRATE} {SEARCH} --jobs 1"))
        .says(&["Resuming an unfinished calibration"]);
    assert_eq!(written(&desk, "brakebench-out"), written(&desk, "whole"));
}

#[test]
fn runs_that_no_longer_come_out_the_same_are_kept_and_not_used() {
    let desk = probe_desk("x", "max = 20");
    interrupt(&desk);
    desk.write("floor.txt", "100");
    let printed = desk.expect(0, &format!("{CALIBRATE} {SEARCH}"));
    printed.says(&["kept/calibration-1"]);
    printed.never_says(&["Resuming"]);
    let mut trials = csv::Reader::from_path(desk.path("brakebench-out/trials.csv")).unwrap();
    assert!(
        trials
            .records()
            .all(|row| row.unwrap()[7].parse::<f64>().unwrap() > 100.0)
    );
}

#[test]
fn a_file_of_the_users_is_refused_before_anything_runs() {
    let desk = probe_desk("x", "max = 20");
    desk.write("calibration.toml", "x = 1\n");
    for input in ["", "--calibration calibration.toml"] {
        desk.expect(3, &format!("{CALIBRATE} {SEARCH} --out . {input}"))
            .says(&["calibration.toml is in the way"]);
        assert_eq!(desk.read("calibration.toml"), "x = 1\n");
        assert_eq!(desk.read("trials.csv").lines().count(), 1);
    }
}

#[test]
fn one_calibration_can_start_from_the_last_which_is_kept() {
    let desk = probe_desk("x", "max = 20");
    let words = format!("{CALIBRATE} brief.toml --minimise bowl --runs 100 --seeds 2");
    desk.expect(
        0,
        &format!("{words} --tune x --set controller.calibration.idle=0.7"),
    );
    let (first, x) = (
        desk.read("brakebench-out/calibration.toml"),
        found(&desk, "x"),
    );
    desk.expect(
        0,
        &format!("{words} --tune gain --calibration brakebench-out/calibration.toml"),
    );
    assert_eq!([found(&desk, "x"), found(&desk, "idle")], [x, 0.7]);
    assert!(found(&desk, "gain") < 400.0);
    assert_eq!(
        desk.read("brakebench-out/kept/calibration-1/calibration.toml"),
        first
    );
}

#[test]
fn the_recorded_command_has_every_option_that_was_given() {
    let desk = probe_desk("x", "max = 20");
    let words = "calibrate brief.toml --matrix vehicle=sedan,van --controller ./probe.so --tune x=1..2 \
        --maximise x --margin-percent 2.5 --runs 60 --seeds 2 --hold-out '*van' --allow-unchecked --jobs 1";
    desk.expect(0, words);
    let recorded = shlex::split(desk.results()[0]["command"].as_str().unwrap());
    assert_eq!(recorded, shlex::split(&format!("brakebench {words}")));
    // It began at 9, which is better still, but out of the range that was asked for.
    assert_eq!(found(&desk, "x"), 2.0);
}

#[test]
fn a_value_of_the_project_that_one_scenario_overrides_stays_in_the_file() {
    let desk = probe_desk("x", "max = 20");
    desk.write("brakebench.toml", "calibration = 'ours.toml'")
        .write("ours.toml", "idle = 0.7")
        .write(
            "other.toml",
            "extends = 'brief.toml'\ncontroller.calibration.idle = 0.2",
        );
    desk.expect(
        0,
        &format!("{CALIBRATE} brief.toml other.toml --tune x --runs 100 --seeds 2"),
    )
    .says(&["values of their own, such as `idle`"]);
    assert_eq!(found(&desk, "idle"), 0.7);
}
