//! On made-up logs with known answers.

use std::f64::consts::PI;

use brakebench_logs::Trace;
use brakebench_procedures as procedure;
use brakebench_procedures::RunRecord;
use brakebench_sim::run::Outcome;

use crate::support::{assert_close, scenario};
use crate::{assert_fails, assert_passes, metric};

/// A log at 200 Hz, whose columns `row` gives for each time.
fn log<const N: usize>(
    duration_s: f64,
    names: [&str; N],
    row: impl Fn(f64) -> [f64; N],
) -> RunRecord {
    let mut trace = Trace::new(["time_s"].into_iter().chain(names));
    for time_s in (0..=(duration_s * 200.0) as u32).map(|row| f64::from(row) / 200.0) {
        trace.push_row(&[&[time_s], &row(time_s)[..]].concat());
    }
    RunRecord {
        label: "log".into(),
        trace,
        simulated: None,
    }
}

fn judge(kind: &str, logs: &[RunRecord]) -> Outcome {
    procedure::judge(&scenario(&format!("procedure.kind = '{kind}'")), logs).unwrap()
}

const HANDLING: [&str; 4] = [
    "speed_mps",
    "steering_wheel_deg",
    "yaw_rate_degps",
    "ay_mps2",
];

#[test]
fn a_first_order_step_has_the_response_time_of_its_lag() {
    let step = |side: f64, rise_s: f64, lateral_mps2: f64| {
        log(8.0, HANDLING, |time_s| {
            let after_s = time_s - 1.0;
            let lagging = |lag_s: f64| side * (1.0 - libm::exp(-after_s.max(0.0) / lag_s));
            // With sensor offsets, and the wheel unwound at the end.
            let held = (after_s / rise_s + 0.5)
                .min(3.0 * (7.5 - time_s))
                .clamp(0.0, 1.0);
            [
                27.8,
                2.0 + side * 20.0 * held,
                0.5 + 8.0 * lagging(0.2),
                lateral_mps2 * lagging(0.4) - 0.2,
            ]
        })
    };
    let both = |rise_s, lateral_mps2| {
        judge(
            "step-steer",
            &[1.0, -1.0].map(|side| step(side, rise_s, lateral_mps2)),
        )
    };
    let outcome = both(0.17, 4.19);
    assert_passes(&outcome);
    assert_close(
        metric(&outcome, "yaw_response_time_s"),
        0.2 * libm::log(10.0),
        0.5,
    );
    assert_close(
        metric(&outcome, "lateral_response_time_s"),
        0.4 * libm::log(10.0),
        0.5,
    );
    assert_eq!(outcome.metric("yaw_peak_time_s"), None);
    assert_fails(&both(0.2, 4.0), "steering-rate");
    assert_fails(&both(0.1, 4.21), "test-level");
    assert_fails(&both(0.1, -4.0), "against its steering");
    assert_fails(&judge("step-steer", &[step(1.0, 0.1, 4.0)]), "both-sides");
}

#[test]
fn a_delayed_sine_shows_its_delay_and_gain() {
    let logs = [1.0, -1.0].map(|side| {
        log(6.0, HANDLING, |time_s| {
            let wave =
                |delay_s: f64| side * libm::sin(PI * (time_s - 1.0 - delay_s).clamp(0.0, 2.0));
            [27.8, 20.0 * wave(0.0), 7.0 * wave(0.083), 3.0 * wave(0.21)]
        })
    });
    let outcome = judge("sine-steer", &logs);
    assert_passes(&outcome);
    for (name, expected) in [
        ("yaw_lag_first_s", 0.083),
        ("lateral_lag_second_s", 0.21),
        ("peak_yaw_gain_per_s", 0.35),
        ("peak_lateral_gain_mps2_per_deg", 0.15),
    ] {
        assert_close(metric(&outcome, name), expected, 0.3);
    }
    // One period at 0.5 Hz has nothing at 1 Hz.
    assert_fails(&judge("frequency-response", &logs), "too weak at");
}

#[test]
fn a_stop_at_constant_deceleration_is_corrected_to_the_nominal_speed() {
    let stop = |speed_kph: f64| {
        log(5.0, ["speed_mps", "master_pressure_bar"], |time_s| {
            let after_s = (time_s - 1.0).max(0.0);
            [
                (speed_kph / 3.6 - 9.0 * after_s).max(0.0),
                (1200.0 * after_s).min(180.0),
            ]
        })
    };
    let logs = Vec::from_iter((0..10).map(|number| stop(98.2 + 0.4 * f64::from(number))));
    let outcome = judge("abs-stops", &logs);
    assert_passes(&outcome);
    assert_close(
        metric(&outcome, "stopping_distance_m"),
        1e4 / 12.96 / 18.0,
        0.05,
    );
    assert_close(
        metric(&outcome, "build_up_distance_m"),
        1900.0 / 12.96 / 18.0,
        0.05,
    );
    assert_close(metric(&outcome, "developed_deceleration_mps2"), 9.0, 0.05);
    assert_fails(&judge("abs-stops", &logs[1..]), "all-stops");
    let fast = Vec::from_iter((0..10).map(|number| stop(102.1 - 0.01 * f64::from(number))));
    assert_fails(&judge("abs-stops", &fast), "test-speed");
}

#[test]
fn a_car_that_brakes_straight_out_of_its_circle_deviates_by_the_tangent() {
    let speed_mps = 500.0_f64.sqrt();
    let names = [
        "speed_mps",
        "steering_wheel_deg",
        "yaw_rate_degps",
        "ay_mps2",
        "master_pressure_bar",
        "x_m",
        "y_m",
    ];
    let logs = |most_bar: f64| {
        [1.0, -1.0].map(|side| {
            log(4.0, names, |time_s| {
                let (after_s, turned) = (
                    (time_s - 2.0).max(0.0),
                    (time_s - 2.0).min(0.0) * speed_mps / 100.0,
                );
                let turning = side * (1.0 - (after_s - 0.3) / 0.3).clamp(0.0, 1.0);
                [
                    speed_mps - 4.0 * after_s,
                    side * 30.0,
                    turning * (speed_mps / 100.0).to_degrees(),
                    turning * 5.0,
                    (400.0 * after_s).min(most_bar),
                    100.0 * libm::sin(turned) + (speed_mps - 2.0 * after_s) * after_s,
                    side * 100.0 * (1.0 - libm::cos(turned)),
                ]
            })
        })
    };
    assert_fails(&judge("braking-in-turn", &logs(40.0)), "not braked in full");
    let outcome = judge("braking-in-turn", &logs(180.0));
    assert_passes(&outcome);
    assert_close(
        metric(&outcome, "yaw_rate_deviation_degps"),
        ((speed_mps - 4.0) / 100.0).to_degrees(),
        0.2,
    );
    assert_close(
        metric(&outcome, "path_deviation_m"),
        libm::hypot(100.0, speed_mps - 2.0) - 100.0,
        0.5,
    );
    assert_close(metric(&outcome, "highest_deceleration_mps2"), 4.0, 0.1);
}

#[test]
fn yaw_on_split_friction_is_read_over_the_first_second() {
    let run = |steered_deg: f64, most_bar: f64| {
        let names = [
            "speed_mps",
            "steering_wheel_deg",
            "yaw_rate_degps",
            "master_pressure_bar",
        ];
        let one = log(3.0, names, |time_s| {
            let after_s = (time_s - 1.0).max(0.0);
            [
                22.2 - 3.0 * after_s,
                steered_deg * after_s,
                0.7 - 12.0 * after_s,
                (400.0 * after_s).min(most_bar),
            ]
        });
        judge("open-loop-split", &[one])
    };
    let outcome = run(2.9, 180.0);
    assert_passes(&outcome);
    assert_close(metric(&outcome, "peak_yaw_rate_degps"), 12.0, 0.2);
    assert_close(metric(&outcome, "peak_yaw_acceleration_degps2"), 12.0, 3.0);
    assert_close(metric(&outcome, "heading_change_deg"), 6.0, 0.2);
    assert_fails(&run(3.1, 180.0), "steering-held");
    assert_fails(&run(0.0, 40.0), "not braked in full");
}

#[test]
fn tip_up_takes_both_wheels_of_one_side() {
    let hooks = |keys: &str, [front_left_m, rear_left_m, rear_right_m]: [f64; 3]| {
        let names = [
            "speed_mps",
            "steering_wheel_deg",
            "yaw_rate_degps",
            "ay_mps2",
            "roll_deg",
            "lift_fl_m",
            "lift_rl_m",
            "lift_rr_m",
            "lift_fr_m",
        ];
        let logs = [1.0, -1.0].map(|side| {
            log(5.0, names, |time_s| {
                let turn = side * libm::sin(PI * (time_s - 1.0).clamp(0.0, 1.5));
                [
                    22.35,
                    150.0 * turn,
                    30.0 * turn,
                    8.0 * turn,
                    6.0 * turn,
                    front_left_m,
                    rear_left_m,
                    rear_right_m,
                    0.0,
                ]
            })
        });
        procedure::judge(
            &scenario(&format!("[procedure]\nkind = 'fishhook'\n{keys}")),
            &logs,
        )
        .unwrap()
    };
    assert_passes(&hooks("a_deg = 23", [0.2, 0.0507, 0.2]));
    assert_fails(&hooks("a_deg = 23", [0.2, 0.0509, 0.0]), "no-tip-up");
    // 150° is 6.5 times 23°.
    assert_fails(&hooks("a_deg = 25", [0.0; 3]), "both-sides");
    assert_fails(&hooks("", [0.0; 3]), "`procedure.a_deg`");
}
