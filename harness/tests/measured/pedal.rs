//! Which application of the pedal the stop is measured from.

use crate::support::assert_near;
use crate::{ALL, ALONE, Drive, START_MPS, STOP_M, desk, judged, metric, noise};

#[test]
fn a_tap_before_the_stop_is_left_out() {
    // It takes off 0.288 m/s.
    let tapped = Drive::new(START_MPS + 0.288, &[[0.2, 0.6, 8.0], [2.0, 20.0, 100.0]]).csv(ALL);
    let (distance_m, printed) = judged(&tapped);
    assert_near(distance_m, STOP_M, 0.02);
    printed.says(&["from the pedal at 2.00 s, not from its application at 0.20 s"]);
    let desk = desk(&tapped);
    desk.expect(0, "judge r13h/type-0-unladen log.csv");
    assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);
}

#[test]
fn the_way_to_the_test_and_back_is_left_out() {
    let engine_bar = -START_MPS / 5.0 / 0.09;
    let test = [
        [4.0, 9.0, engine_bar],
        [10.0, 14.0, 100.0],
        [15.0, 16.0, -50.0],
        [17.0, 20.0, 30.0],
    ];
    // Standing on the brake at first, or stopping at the start line.
    for (start_mps, first) in [(0.0, [-1.0, 3.0, 40.0]), (5.0, [1.0, 3.0, 40.0])] {
        let drive = Drive::new(start_mps, &[&[first], &test[..]].concat());
        assert_near(judged(&drive.csv(ALONE)).0, STOP_M, 0.02);
    }
}

#[test]
fn pumping_does_not_shorten_the_stop() {
    // A stroke of 0.5 s, then a second of rolling at the speed that it left.
    let once = Drive::new(START_MPS, &[[2.0, 2.5, 100.0], [3.5, 20.0, 100.0]]);
    assert_near(judged(&once.csv(ALONE)).0, STOP_M + START_MPS - 4.5, 0.02);
    // Strokes that each take off only 0.9 m/s.
    let strokes = [2.0, 2.6, 3.2].map(|from_s| [from_s, from_s + 0.1, 100.0]);
    let often = Drive::new(START_MPS, &[&strokes[..], &[[3.8, 20.0, 100.0]]].concat());
    let rolled_m = 0.5 * (3.0 * START_MPS - 0.9 - 1.8 - 2.7);
    assert_near(judged(&often.csv(ALONE)).0, STOP_M + rolled_m, 0.02);
}

#[test]
fn noise_an_offset_and_a_blip_are_no_application() {
    let noisy = Drive::stop().with("master", |row, bar| bar + 1.0 + 1.5 * noise(row));
    let blip = noisy.reading("master", 185..186, 9.0);
    // One row is 0.28 m.
    assert_near(judged(&blip.csv(ALONE)).0, STOP_M, 0.3);
}

#[test]
fn a_stop_that_began_before_the_log_is_not_measured() {
    let late = Drive::new(START_MPS, &[[-1.0, 0.5, 60.0], [0.5, 20.0, 100.0]]);
    (desk(&late.csv(ALONE)).expect(1, "judge stop.toml log.csv"))
        .says(&["down from the first row"]);
}

#[test]
fn without_a_pedal_the_stop_is_found_from_its_deceleration() {
    const SAID: &str = "the stop is found from its deceleration";
    // Engine braking and an earlier slowing are no part of it.
    let spans = [[1.0, 2.0, 30.0], [2.0, 6.0, 3.0], [6.0, 20.0, 100.0]];
    let drive = || Drive::new(START_MPS + 2.7 + 1.08, &spans);
    let noisy = drive().with("speed", |row, mps| (mps + 0.03 * noise(row)).abs());
    // One row is 0.28 m.
    for (drive, within_m) in [(drive(), 0.02), (noisy, 0.6)] {
        let (distance_m, printed) = judged(&drive.csv("speed_mps"));
        assert_near(distance_m, STOP_M, within_m);
        printed.says(&[SAID]);
    }
    judged(&drive().csv(ALONE)).1.never_says(&[SAID]);

    let desk = desk(&Drive::stop().csv(&ALL.replace("master_pressure_bar", "")));
    desk.expect(0, "judge r13h/type-0-unladen log.csv")
        .says(&[SAID]);
    assert_near(metric(&desk, "stopping_distance_m"), STOP_M, 0.02);
    desk.write(
        "map.toml",
        "signals = { speed_mps = 'speed_mps', master_pressure_bar = 0 }",
    );
    desk.expect(0, "judge stop.toml log.csv --map map.toml")
        .says(&[SAID]);
}

#[test]
fn without_a_pedal_no_weak_or_broken_part_of_a_stop_is_left_out() {
    // 1 bar gives 0.09 m/s².
    let stop_m = |mps: f64| mps * mps / 18.0;
    let weak_start_m = (START_MPS - 0.54) * 1.0 + stop_m(START_MPS - 1.08);
    let released_m = 0.1 * (START_MPS - 0.45) + 1.4 * (START_MPS - 0.9) + stop_m(START_MPS - 0.9);
    let on_to_ice_m =
        stop_m(START_MPS) - stop_m(START_MPS - 22.5) + 10.0 * stop_m(START_MPS - 22.5);
    for (spans, expected_m) in [
        ([[2.0, 3.0, 12.0], [3.0, 20.0, 100.0]], weak_start_m),
        ([[2.0, 2.1, 100.0], [3.5, 20.0, 100.0]], released_m),
        ([[2.0, 4.5, 100.0], [4.5, 20.0, 10.0]], on_to_ice_m),
    ] {
        assert_near(
            judged(&Drive::new(START_MPS, &spans).csv("speed_mps")).0,
            expected_m,
            0.6,
        );
    }
}

#[test]
fn without_a_pedal_a_regulation_needs_room_for_the_delay() {
    // 57 m, against a limit of 70 m and 17 m of delay.
    let long = Drive::new(START_MPS, &[[2.0, 20.0, 75.0]]);
    desk(&long.csv(ALL)).expect(0, "judge r13h/type-0-unladen log.csv");
    (desk(&long.csv(&ALL.replace("master_pressure_bar", "")))
        .expect(1, "judge r13h/type-0-unladen log.csv"))
    .says(&["leaves no room"]);
}

#[test]
fn without_a_pedal_a_gentle_stop_is_no_full_one() {
    let full = "driver = { speed_kph = 100, brake_bar = [[1, 0], [1.15, 180]] }
        check = [{ metric = 'stopping_distance_m', max = 1000 }]";
    for (bar, code, phrase) in [
        (100.0, 0, "no pedal signal"),
        (30.0, 1, "slows at only 2.7 m/s²"),
    ] {
        let desk = desk(&Drive::new(START_MPS, &[[2.0, 20.0, bar]]).csv("speed_mps"));
        (desk
            .write("full.toml", full)
            .expect(code, "judge full.toml log.csv"))
        .says(&[phrase]);
    }
}
