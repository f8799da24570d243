//! Each criterion of FMVSS 126, just inside and just outside its limit.

use brakebench_sim::run::Outcome;

use crate::made_up::{
    Formula, STEER_S, assert_limit, failed, judged, log, sine_with_dwell, smooth, trace,
};

/// With A = 50° a series is 75°, 100° and on to 300°, and 5A is 250°.
const A: &str = "procedure.a_deg=50";
const PEAK_DEGPS: f64 = 40.0;

/// One run of the made-up series. All others pass with ease.
#[derive(Clone, Copy)]
struct Odd {
    amplitude_deg: f64,
    ratios_percent: [f64; 2],
    displacement_m: f64,
    speed_kph: f64,
    spins: bool,
    is_left_out: bool,
}

const SOUND: Odd = Odd {
    amplitude_deg: -250.0,
    ratios_percent: [5.0, 2.0],
    displacement_m: 3.0,
    speed_kph: 80.0,
    spins: false,
    is_left_out: false,
};

fn series(odd: Odd, set: &[&str]) -> Outcome {
    let amplitudes = (3..=12).flat_map(|halves| [25.0, -25.0].map(|step| step * f64::from(halves)));
    let logs = amplitudes.filter_map(|amplitude_deg| {
        let run = if amplitude_deg == odd.amplitude_deg {
            odd
        } else {
            SOUND
        };
        let side = amplitude_deg.signum();
        // Level around COS + 1 s and COS + 1.75 s, which are 4.943 s and 5.693 s.
        let [early, late] = run
            .ratios_percent
            .map(|percent| -PEAK_DEGPS * percent / 100.0);
        let points = [
            [2.0, 0.0],
            [2.5, 30.0],
            [3.5, -PEAK_DEGPS],
            [4.7, early],
            [5.2, early],
            [5.5, late],
            [7.0, late],
        ];
        let yaw = |t: f64| match run.spins {
            true => smooth(&[[2.0, 0.0], [2.5, 30.0], [9.0, -900.0]], t),
            false => smooth(&points, t),
        };
        // A ramp of acceleration from 0.1 s after BOS covers j t³ / 6 in the remaining time.
        let beginning_s = STEER_S
            + if amplitude_deg.abs() < 240.0 {
                0.002
            } else {
                0.0
            };
        let jerk = 6.0 * run.displacement_m / (0.97 * 0.97 * 0.97);
        let formulas: [Formula<'_>; 4] = [
            ("steering_wheel_deg", &|t| {
                amplitude_deg * sine_with_dwell(t)
            }),
            ("yaw_rate_degps", &|t| side * yaw(t)),
            ("ay_mps2", &|t| {
                side * jerk * (t - beginning_s - 0.1).max(0.0)
            }),
            ("speed_mps", &|_| run.speed_kph / 3.6),
        ];
        (!run.is_left_out).then(|| log(&amplitude_deg.to_string(), &trace(200, 7.0, &formulas)))
    });
    judged(
        "fmvss126/sine-with-dwell",
        &[&[A], set].concat(),
        &Vec::from_iter(logs),
    )
}

#[test]
fn yaw_rate_must_fall_to_35_and_20_percent_whatever_its_sign() {
    let with = |ratios_percent| {
        series(
            Odd {
                ratios_percent,
                amplitude_deg: 75.0,
                ..SOUND
            },
            &[],
        )
    };
    for sign in [1.0, -1.0] {
        assert_limit("yaw-after-1s", [34.8, 35.2], |early| {
            with([sign * early, 0.0])
        });
        assert_limit("yaw-after-1750ms", [19.8, 20.2], |late| {
            with([10.0, sign * late])
        });
    }
}

#[test]
fn displacement_counts_from_five_a_and_by_gross_mass() {
    let moved = |amplitude_deg, displacement_m| Odd {
        amplitude_deg,
        displacement_m,
        ..SOUND
    };
    assert_limit("responsiveness", [1.85, 1.81], |m| {
        series(moved(-250.0, m), &[])
    });
    assert_limit("responsiveness", [225.0, 250.0], |deg| {
        series(moved(deg, 1.0), &[])
    });
    let heavy = ["vehicle.laden_payload_kg=2051"];
    assert_limit("responsiveness", [1.54, 1.50], |m| {
        series(moved(250.0, m), &heavy)
    });
    let just_light = series(moved(250.0, 1.54), &["vehicle.laden_payload_kg=2050"]);
    assert_eq!(failed(&just_light), ["responsiveness"]);
}

#[test]
fn the_place_of_an_accelerometer_needs_its_raw_signal() {
    let outcome = series(SOUND, &["procedure.accelerometer_x_m=1"]);
    assert!(outcome.cause().unwrap().contains("accelerometer_y_mps2"));
}

#[test]
fn a_spin_without_a_peak_fails() {
    let outcome = series(
        Odd {
            spins: true,
            ..SOUND
        },
        &[],
    );
    assert_eq!(failed(&outcome), ["yaw-after-1s", "yaw-after-1750ms"]);
    assert!(outcome.complaints()[0].contains("-250: the car spun"));
}

#[test]
fn a_series_must_be_whole_and_at_its_speed() {
    for speeds_kph in [[81.9, 82.1], [78.1, 77.9]] {
        assert_limit("test-speed", speeds_kph, |speed_kph| {
            series(Odd { speed_kph, ..SOUND }, &[])
        });
    }
    let outcome = series(
        Odd {
            is_left_out: true,
            ..SOUND
        },
        &[],
    );
    assert_eq!(failed(&outcome), ["whole-series"]);
    assert!(outcome.complaints()[0].contains("250° right"));
}
