//! The verdict rests on runs that the tuning did not use.

use crate::support::assert_close;
use crate::{CALIBRATE, draws, found, probe_desk, row};

#[test]
fn the_values_allow_for_the_worst_sensor_and_not_for_the_one_at_hand() {
    let desk = probe_desk("noisy_x", "max = 5");
    desk.expect(
        0,
        &format!("{CALIBRATE} brief.toml --tune x --maximise x --margin-percent 10"),
    );
    // The yaw rate's offset is within ±1 °/s and its noise 0.1 °/s, so x must stay below about 3.8.
    // A tuning for the average sensor would end at 4.5.
    assert!(
        (3.2..3.8).contains(&found(&desk, "x")),
        "{}",
        found(&desk, "x")
    );
    let file = "--calibration brakebench-out/calibration.toml";
    desk.expect(
        0,
        &format!("run brief.toml --controller ./probe.so {file} --seed 500 --seeds 100"),
    );
}

#[test]
fn the_seeds_that_judge_are_those_of_run_and_no_earlier_step_has_them() {
    let desk = probe_desk("noisy_x", "max = 5");
    let tested = "brief.toml --seed 40 --seeds 3";
    desk.expect(0, &format!("{CALIBRATE} {tested} --tune x=0..3 --runs 100"));
    let seeds = Vec::from_iter(draws(&desk).into_iter().map(|(_, seed)| seed));
    let (tuning, judging) = seeds.split_at(seeds.len() - 6);
    assert_eq!(judging, [40, 41, 42, 40, 41, 42]);
    assert!(tuning.iter().all(|seed| *seed >= 1_000_000));

    let reported = desk.results().swap_remove(1);
    let file = "--calibration brakebench-out/calibration.toml";
    let printed = reported["command"]
        .as_str()
        .unwrap()
        .strip_prefix("brakebench ")
        .unwrap();
    for words in [
        &format!("run {tested} --controller ./probe.so {file}"),
        printed,
    ] {
        desk.expect(0, words);
        assert_eq!(desk.results()[0]["trace_hash"], reported["trace_hash"]);
    }
}

#[test]
fn a_variant_that_is_held_out_can_fail_the_command_but_cannot_steer_it() {
    let desk = probe_desk("loaded_x", "max = 6");
    let words = format!(
        "{CALIBRATE} brief.toml --tune x --maximise x --runs 500 --seeds 2 --matrix vehicle.mass_kg=1200,1500,2000"
    );
    desk.expect(1, &format!("{words} --hold-out '*=2000'"))
        .says(&["2 of 6 runs on unseen seeds did not pass"]);
    assert_close(found(&desk, "x"), 0.95 * 6.0 / 1.5, 3.0);
    let own = &desk.results()[0];
    assert_eq!(row(own, 0, "tuned on")[1..3], ["4", "4 → 0"]);
    assert_eq!(row(own, 0, "held out")[1..3], ["2", "2 → 2"]);
    assert!(
        desk.read("brakebench-out/calibration.toml")
            .contains("2 of 6 runs on unseen seeds failed")
    );

    desk.expect(0, &words);
    assert_close(found(&desk, "x"), 0.95 * 6.0 / 2.0, 3.0);
    let is_middle = |(id, _): &(String, u64)| id.ends_with("=1500");
    assert_eq!(draws(&desk).into_iter().filter(is_middle).count(), 2 * 2);
}

#[test]
fn a_check_that_no_value_meets_fails_the_command() {
    let desk = probe_desk("x", "min = 11");
    desk.expect(
        1,
        &format!("{CALIBRATE} brief.toml --tune x --runs 200 --seeds 2"),
    );
    assert_eq!(
        (desk.results()[0]["verdict"].as_str(), found(&desk, "x")),
        (Some("fail"), 10.0)
    );
}
