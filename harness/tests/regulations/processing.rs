//! The filter, and the data processing of FMVSS 126 S7.6 and S7.11.

use std::f64::consts::TAU;

use brakebench_logs::Sampled;
use brakebench_procedures::{Channels, SineWithDwellRun, amplitudes_deg, angle_a_deg};
use libm::{cos, sin};

use crate::made_up::{Formula, STEER_S, sine_with_dwell, smooth, trace};

/// Rate, corner, and `sosfiltfilt(butter(6, corner, fs=rate, output="sos"), x)` from SciPy
/// 1.17.1, for the `x` and at the rows of the test below.
#[rustfmt::skip]
const SCIPY: [(u32, f64, [f64; 7]); 3] = [
    (200, 10.0, [3.41851254068, 3.42360765158, 2.21485971652, 6.34238944874, 6.63290777732, 6.8809555702, 6.85290059763]),
    (200, 6.0, [3.38413415958, 3.33005918807, 2.6387368407, 5.95425723251, 6.77234861924, 6.68765867465, 6.69468127673]),
    (1000, 6.0, [3.36617439734, 3.3589855203, 2.63776540412, 5.99894371737, 6.74960865015, 6.85910565651, 6.85910214363]),
];

#[test]
fn the_filter_agrees_with_scipy_to_both_ends() {
    let x = |t: f64| {
        let waves = sin(TAU * 1.3 * t) + 0.5 * sin(TAU * 7.1 * t + 1.0) + 0.2 * sin(TAU * 31.0 * t);
        3.0 + t + waves + if t >= 1.0 { 2.0 } else { 0.0 }
    };
    for (rate_hz, corner_hz, expected) in SCIPY {
        let signal = Sampled::of(&trace(rate_hz, 2.0, &[("x", &x)]), "x").unwrap();
        let (filtered, n) = (signal.phaseless_butterworth(corner_hz), rate_hz as usize);
        let rows = [0, n / 20, n / 2, n - 1, n + n / 20, 2 * n - 1, 2 * n];
        for (row, expected) in rows.into_iter().zip(expected) {
            let value = filtered.values[row];
            assert!(
                (value - expected).abs() < 1e-9,
                "{rate_hz} Hz, row {row}: {value}"
            );
        }
    }
}

#[test]
fn the_gain_at_the_corner_is_a_half() {
    let signal = Sampled::of(&trace(1200, 6.0, &[("x", &|t| sin(TAU * 6.0 * t))]), "x").unwrap();
    assert!((signal.phaseless_butterworth(6.0).peak(2.0, 4.0) - 0.5).abs() < 1e-6);
}

#[test]
fn a_series_does_not_stop_at_six_and_a_half_a() {
    let series = amplitudes_deg(28.1);
    assert_eq!(series.len(), 18);
    assert!((series[0] - 42.15).abs() < 1e-9 && (series[16] - 266.95).abs() < 1e-9);
    for (a_deg, last_deg) in [
        (28.1, 270.0),
        (41.5, 270.0),
        (41.6, 270.4),
        (46.1, 299.65),
        (46.2, 300.0),
    ] {
        assert!((amplitudes_deg(a_deg).last().unwrap() - last_deg).abs() < 1e-9);
    }
    // A step that lands on the final amplitude is not run twice.
    assert_eq!(amplitudes_deg(45.0).len(), 11);
    assert_eq!(amplitudes_deg(30.0).len(), 16);
}

fn swerve(
    amplitude_deg: f64,
    first: &[Formula<'_>],
    accelerometer_m: [f64; 3],
) -> Result<SineWithDwellRun, String> {
    let scaled =
        |gain: f64, offset: f64| move |t| offset + gain * amplitude_deg * sine_with_dwell(t);
    let ideal: [Formula<'_>; 4] = [
        ("steering_wheel_deg", &scaled(1.0, 3.0)),
        ("yaw_rate_degps", &scaled(0.2, -1.0)),
        ("ay_mps2", &scaled(0.03, 0.4)),
        ("speed_mps", &|_| 22.0),
    ];
    Channels::of(
        &trace(1000, 7.0, &[first, &ideal].concat()),
        accelerometer_m,
    )?
    .sine_with_dwell()
}

#[test]
fn steering_begins_and_completes_at_the_computed_times() {
    for (amplitude_deg, beginning_s) in [
        (42.0, 0.029),
        (100.0, 0.011),
        (270.0, -0.001),
        (-100.0, 0.011),
    ] {
        let swerve = swerve(amplitude_deg, &[], [0.0; 3]).unwrap();
        // The computed times are those of the first sample after each interpolated crossing.
        let next_sample_s = |time_s: f64| ((time_s - STEER_S) * 1e3).ceil() / 1e3;
        assert_eq!(next_sample_s(swerve.beginning_s), beginning_s);
        assert_eq!(next_sample_s(swerve.completion_s), 1.943);
        assert!((swerve.direction * swerve.amplitude_deg - amplitude_deg).abs() < 0.1);
    }
}

#[test]
fn steering_too_slow_for_the_zeroing_rule_is_reported_and_still_zeroed() {
    for (amplitude_deg, is_too_slow) in [(29.0, false), (28.0, true), (15.0, true)] {
        let swerve = swerve(amplitude_deg, &[], [0.0; 3]).unwrap();
        assert_eq!(swerve.zeroed_by_our_rule, is_too_slow, "{amplitude_deg}");
        assert!((swerve.amplitude_deg - amplitude_deg).abs() < 0.1 && swerve.direction == 1.0);
    }
}

#[test]
fn steering_with_another_dwell_or_frequency_is_refused() {
    let dwelling = |dwell_s: f64| {
        let skipped_from_s = STEER_S + 0.75 / 0.7 + dwell_s;
        move |t: f64| {
            100.0
                * sine_with_dwell(if t < skipped_from_s {
                    t
                } else {
                    t + 0.5 - dwell_s
                })
        }
    };
    let slow = |t: f64| 100.0 * sine_with_dwell(STEER_S + 0.9 * (t - STEER_S));
    let with = |steering: &dyn Fn(f64) -> f64| {
        swerve(100.0, &[("steering_wheel_deg", steering)], [0.0; 3])
    };
    assert!(with(&dwelling(0.46)).is_ok());
    for refused in [with(&dwelling(0.44)), with(&slow)] {
        assert!(refused.unwrap_err().contains("not a sine of 0.7 Hz"));
    }
}

#[test]
fn a_twitch_of_the_wheel_is_not_the_beginning_of_steer() {
    let twitch =
        |t| 100.0 * sine_with_dwell(t) + smooth(&[[0.2, 0.0], [0.35, 15.0], [0.8, 0.0]], t);
    let swerve = swerve(100.0, &[("steering_wheel_deg", &twitch)], [0.0; 3]).unwrap();
    assert!((swerve.beginning_s - STEER_S - 0.011).abs() < 0.001 && !swerve.zeroed_by_our_rule);
}

#[test]
fn the_reference_peak_is_the_first_after_the_reversal_and_not_the_largest() {
    let points = [
        [2.0, 0.0],
        [2.5, 45.0],
        [3.2, -30.0],
        [3.7, -25.0],
        [4.3, -50.0],
        [6.0, 0.0],
    ];
    let swerve = swerve(
        100.0,
        &[("yaw_rate_degps", &|t| smooth(&points, t))],
        [0.0; 3],
    )
    .unwrap();
    let [time_s, peak_degps] = swerve.peak.unwrap();
    assert!((time_s - 3.2).abs() < 0.06 && (peak_degps + 30.0).abs() < 0.2);
}

#[test]
fn steering_that_counts_clockwise_as_positive_is_refused() {
    let mirrored = |t| -100.0 * sine_with_dwell(t);
    let error = swerve(100.0, &[("steering_wheel_deg", &mirrored)], [0.0; 3]).unwrap_err();
    assert!(error.contains("positive to the left"));
}

/// The reading is the second derivative of the sensor's place, on a body that yaws and rolls.
#[test]
fn an_accelerometer_is_corrected_for_roll_and_for_its_place() {
    let [x, y, z] = [0.8, 0.3, 0.4];
    let bump = |t| smooth(&[[2.0, 0.0], [2.6, 1.0], [3.6, -1.0], [4.6, 0.0]], t);
    let (ay, roll) = (|t| 6.0 * bump(t), |t| 0.07 * bump(t));
    let yaw = |t| smooth(&[[2.0, 0.0], [3.1, 0.25], [4.6, 0.0]], t);
    let place = |t| {
        let left = y * cos(roll(t)) - z * sin(roll(t));
        let up = y * sin(roll(t)) + z * cos(roll(t));
        [
            x * cos(yaw(t)) - left * sin(yaw(t)),
            x * sin(yaw(t)) + left * cos(yaw(t)),
            up,
        ]
    };
    let h = 1e-3;
    let reading = |t: f64| {
        let [east, north, up] = [0, 1, 2]
            .map(|axis| (place(t + h)[axis] - 2.0 * place(t)[axis] + place(t - h)[axis]) / (h * h));
        let level = ay(t) + north * cos(yaw(t)) - east * sin(yaw(t));
        level * cos(roll(t)) + (9.81 + up) * sin(roll(t))
    };
    let yaw_rate = |t: f64| ((yaw(t + h) - yaw(t - h)) / (2.0 * h)).to_degrees();
    let raw: [Formula<'_>; 3] = [
        ("accelerometer_y_mps2", &reading),
        ("roll_deg", &|t| roll(t).to_degrees()),
        ("yaw_rate_degps", &yaw_rate),
    ];
    let displacement_m =
        |first: &[Formula<'_>], at| swerve(100.0, first, at).unwrap().lateral_displacement_m();
    let true_m = displacement_m(&[("ay_mps2", &ay)], [0.0; 3]);
    assert!((displacement_m(&raw, [x, y, z]) - true_m).abs() < 0.01);
    assert!((displacement_m(&raw, [0.0; 3]) - true_m).abs() > 0.1);
}

#[test]
fn a_is_fitted_in_the_linear_range_and_rounded_twice() {
    let steering = |t: f64| -13.5 * (t - 1.0).max(0.0);
    // 0.3 g at 24.44°, and flat from 0.42 g.
    let ay = |t: f64| (steering(t) / 24.44 * 0.3).max(-0.42) * 9.81;
    let formulas: [Formula<'_>; 4] = [
        ("steering_wheel_deg", &|t| steering(t) + 2.0),
        ("ay_mps2", &ay),
        ("yaw_rate_degps", &|t| 2.6 * ay(t)),
        ("speed_mps", &|_| 22.0),
    ];
    let channels = Channels::of(&trace(200, 5.0, &formulas), [0.0; 3]).unwrap();
    assert!(channels.is_slow_steer());
    assert_eq!(channels.slow_steer([0.1, 0.375]).unwrap().angle_deg, -24.4);
    assert_eq!(angle_a_deg(&[24.4, 24.4, 24.4, -24.5, -24.5, -24.5]), 24.5);
}
