//! Driver inputs against time.

use crate::scenario;

#[track_caller]
fn assert_follows(profile: &str, expected: &[[f64; 2]]) {
    let driver = scenario(&format!("driver.steering_wheel_deg = {profile}"), &[]).driver;
    for &[time_s, value] in expected {
        let found = driver.steering_wheel_deg.at(time_s);
        assert!(
            (found - value).abs() < 0.01,
            "{found} at {time_s} s, not {value}"
        );
    }
}

#[test]
fn a_table_is_linear_between_and_held_outside() {
    assert_follows(
        "[[1, 10], [3, 50]]",
        &[[0.0, 10.0], [1.0, 10.0], [1.5, 20.0], [9.0, 50.0]],
    );
}

#[test]
fn a_step_rises_and_holds() {
    let step = "{ shape = 'step', amplitude = 40, rise_s = 0.2 }";
    assert_follows(step, &[[0.9, 0.0], [1.05, 10.0], [5.0, 40.0]]);
    assert_follows(
        "{ shape = 'step', amplitude = 40, rise_s = 0 }",
        &[[1.0, 40.0]],
    );
}

#[test]
fn a_sine_ends_after_its_cycles() {
    let sine = "{ shape = 'sine', amplitude = 10, frequency_hz = 0.5, cycles = 1 }";
    assert_follows(sine, &[[1.5, 10.0], [2.5, -10.0], [3.5, 0.0]]);
}

#[test]
fn a_sweep_has_the_phase_of_a_linear_chirp() {
    // The phase in turns is t + t²/4.
    let sweep =
        "{ shape = 'sweep', amplitude = 1, start_s = 0, from_hz = 1, to_hz = 3, duration_s = 4 }";
    assert_follows(sweep, &[[1.0, 1.0], [2.0, 0.0], [3.0, 1.0], [4.1, 0.0]]);
}

#[test]
fn the_sine_with_dwell_is_that_of_fmvss_126() {
    let wave = "{ shape = 'sine-with-dwell', amplitude = 100, start_s = 0 }";
    #[rustfmt::skip]
    assert_follows(wave, &[
        [0.3571, 100.0], [1.0714, -100.0], [1.3, -100.0], [1.5714, -100.0], [1.75, -70.711], [1.9286, 0.0], [2.2, 0.0],
    ]);
}

#[test]
fn the_pedal_starts_where_it_leaves_zero() {
    let start_s = |bar| {
        scenario("", &[&format!("driver.brake_bar={bar}")])
            .driver
            .brake_bar
            .start_s()
    };
    assert_eq!(start_s("[[0, 0], [1, 0], [1.15, 180]]"), Some(1.0));
    assert_eq!(start_s("[[2, 30]]"), Some(0.0));
    assert_eq!(start_s("0"), None);
}
