//! Baselines tell regressions from noise.

use crate::support::*;

fn accepted() -> Desk {
    let desk = Desk::new();
    desk.write(
        "suite/stop.toml",
        format!("{FULL_PEDAL}driver.speed_kph = 50\nroad.surface = \"snow\""),
    );
    desk.write(
        "suite/gentle.toml",
        "driver = { speed_kph = 30, brake_bar = 30 }",
    );
    desk.expect(0, "accept suite --baseline base.toml");
    desk
}

#[test]
fn a_baseline_checks_unchecked_scenarios_and_other_noise_passes() {
    let desk = accepted();
    for seed in [1, 100, 200] {
        desk.expect(0, &format!("run suite --baseline base.toml --seed {seed}"));
    }
}

#[test]
fn a_worse_controller_fails_and_a_better_one_passes() {
    let desk = accepted();
    let worse = "--set controller.calibration.abs_min_speed_mps=10";
    desk.expect(1, &format!("run suite --baseline base.toml {worse}"))
        .says(&["worse than the baseline: stopping_distance_m"]);
    assert!(desk.read("brakebench-out/junit.xml").contains("<failure"));

    desk.expect(0, "accept suite --baseline open.toml --controller none");
    // A gain in distance does not hide what it costs in other metrics.
    desk.expect(1, "run suite --baseline open.toml").says(&[
        "better than the baseline: stopping_distance_m",
        "more than the baseline: valve_cycles",
    ]);
}

#[test]
fn missing_and_edited_scenarios_fail_and_say_so() {
    let desk = accepted();
    desk.expect(1, "run suite/gentle.toml --baseline base.toml")
        .says(&["stop", "missing"]);
    desk.expect(0, "run suite/gentle.toml --baseline base.toml --partial");
    desk.expect(
        1,
        "run suite/gentle.toml abs/dry-100 --baseline base.toml --partial",
    )
    .says(&["missing from the baseline"]);
    desk.write(
        "suite/gentle.toml",
        "description = \"reworded\"\nseed = 9\ndriver = { speed_kph = 30.0, brake_bar = 30 }",
    );
    desk.expect(0, "run suite --baseline base.toml");
    desk.write(
        "suite/gentle.toml",
        "driver = { speed_kph = 30, brake_bar = 31 }",
    );
    desk.expect(1, "run suite --baseline base.toml")
        .says(&["edited since"]);
}

#[test]
fn accept_refuses_failures_and_keeps_what_the_user_wrote() {
    let desk = accepted();
    let edited = desk.read("base.toml").replace(
        "false_alarm_percent = 1.0",
        "# agreed with QA\nfalse_alarm_percent = 0.5",
    );
    desk.write("base.toml", &edited);
    desk.expect(
        1,
        "accept abs/dry-100 --baseline base.toml --controller none",
    )
    .says(&["not written"]);
    desk.expect(
        1,
        "accept suite/gentle.toml --baseline base.toml --set duration_s=0.5",
    )
    .says(&["had not stopped"]);
    desk.expect(0, "accept suite/gentle.toml --baseline base.toml")
        .says(&["1 more kept"]);
    assert_eq!(desk.read("base.toml"), edited);
    desk.expect(0, "accept suite/gentle.toml --baseline base.toml --prune");
    assert!(!desk.read("base.toml").contains("scenario.stop"));
    desk.expect(2, "accept suite --baseline suite/stop.toml")
        .says(&["not a baseline"]);
}

#[test]
fn a_damaged_baseline_is_refused_with_its_line() {
    let desk = accepted();
    let whole = desk.read("base.toml");
    let cut = &whole[..whole.rfind("metrics.").unwrap()];
    for (text, phrase) in [
        (cut.to_owned(), "fingerprint"),
        (whole.replace("format = 1", "format = 2"), "format 1 only"),
        (
            whole.replace("\nmfdd_mps2 = {", "\nmfd_mps2 = {"),
            "did you mean `mfdd_mps2`",
        ),
        (whole.replace("floor = 0.02,", "floor = nan,"), "finite"),
        (
            whole.replace("metrics.spin_s = [", "metrics.spin_s = [0, "),
            "per seed",
        ),
    ] {
        desk.write("bad.toml", text)
            .expect(2, "run suite --baseline bad.toml")
            .says(&["bad.toml:", phrase]);
    }
}

#[test]
fn one_seed_is_refused_and_an_accepted_run_repeats_with_its_exit_code() {
    let desk = Desk::new();
    desk.write("stop.toml", FULL_PEDAL)
        .expect(0, "accept stop.toml --baseline b.toml --seeds 2");
    let command = desk.results()[0]["command"].as_str().unwrap().to_owned();
    desk.expect(0, command.strip_prefix("brakebench").unwrap());
    desk.expect(2, "run stop.toml --baseline b.toml --seeds 1")
        .says(&["--seeds 2 or more"]);
}

#[test]
fn earlier_results_without_a_trace_are_compared_by_their_figures() {
    let desk = Desk::new();
    desk.expect(0, "run abs/dry-100 --trace none --out earlier");
    desk.expect(0, "compare abs/dry-100 --against earlier --seeds 2")
        .says(&["have no trace", "No difference"]);
}
