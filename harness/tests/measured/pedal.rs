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
