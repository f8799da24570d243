//! The procedures after ISO standards, against closed forms and on made-up signals.

mod support;

use std::f64::consts::{PI, TAU};

use brakebench::ecu::{OpenLoop, Reference, Software};
use brakebench::exec::run_one;
use brakebench::reports::{Trace, Verdict};
use brakebench::run::{Outcome, Run};
use brakebench::scenarios::{Overrides, Profile, load_one};
use brakebench::study::procedure::{self, Record};
use support::{assert_close, column, scenario};

/// `sedan` as the textbook's bicycle, with 60 kN/rad on each axle.
const LINEAR: &str = "model = 'bicycle'
    vehicle = { drag_area_m2 = 0, rolling_resistance = 0 }
    [tyre]
    model = 'linear'
    relaxation = false
    cornering_stiffness_front_n_per_rad = 6e4
    cornering_stiffness_rear_n_per_rad = 6e4
    [procedure]\n";

fn perform(software: &dyn Software, toml: &str) -> Outcome {
    procedure::outcomes(software, &[Run::traced(scenario(toml))]).remove(0)
}

fn built_in(software: &dyn Software, name: &str, settings: &[&str]) -> Outcome {
    let loaded = load_one(name, &Overrides::default())
        .unwrap()
        .with(settings)
        .unwrap();
    procedure::outcomes(software, &[Run::traced(loaded.scenario)]).remove(0)
}

#[track_caller]
fn metric(outcome: &Outcome, name: &str) -> f64 {
    outcome
        .metric(name)
        .unwrap_or_else(|| panic!("no {name}: {:?}", outcome.complaints()))
}

#[track_caller]
fn assert_passes(outcome: &Outcome) {
    assert_eq!(
        outcome.verdict(),
        Verdict::Pass,
        "{:?}",
        outcome.complaints()
    );
}

#[track_caller]
fn assert_fails(outcome: &Outcome, complaint: &str) {
    let complaints = outcome.complaints().join("; ");
    assert!(
        outcome.verdict() == Verdict::Fail && complaints.contains(complaint),
        "{complaints}"
    );
}

/// A log at 200 Hz, whose columns `row` gives for each time.
fn log<const N: usize>(duration_s: f64, names: [&str; N], row: impl Fn(f64) -> [f64; N]) -> Record {
    let mut trace = Trace::new(["time_s"].into_iter().chain(names));
    for time_s in (0..=(duration_s * 200.0) as u32).map(|row| f64::from(row) / 200.0) {
        trace.push_row(&[&[time_s], &row(time_s)[..]].concat());
    }
    Record {
        label: "log".into(),
        trace,
        simulated: None,
    }
}

fn judge(kind: &str, logs: &[Record]) -> Outcome {
    procedure::judge(&scenario(&format!("procedure.kind = '{kind}'")), logs).unwrap()
}

const HANDLING: [&str; 4] = [
    "speed_mps",
    "steering_wheel_deg",
    "yaw_rate_degps",
    "ay_mps2",
];

/// The gain and phase of yaw rate and of lateral acceleration, per road-wheel radian.
fn bicycle(speed_mps: f64, frequency_hz: f64) -> [[f64; 2]; 2] {
    let (m, inertia, a, b, c, v) = (1450.0, 2400.0, 1.05, 1.5, 6e4, speed_mps);
    let l = a + b;
    // Each is a quadratic in s, the highest power first.
    let at = |[s2, s1, s0]: [f64; 3]| {
        let w = TAU * frequency_hz;
        [
            libm::hypot(s0 - s2 * w * w, s1 * w),
            libm::atan2(s1 * w, s0 - s2 * w * w),
        ]
    };
    let below = at([
        m * inertia,
        (2.0 * c * inertia + m * c * (a * a + b * b)) / v,
        c * c * l * l / (v * v) + m * c * (b - a),
    ]);
    [
        [0.0, m * a * c, c * c * l / v],
        [c * inertia, c * c * l * b / v, c * c * l],
    ]
    .map(at)
    .map(|above| [above[0] / below[0], (above[1] - below[1]).to_degrees()])
}

#[test]
fn the_bode_plot_is_the_linear_bicycles() {
    let outcome = perform(&OpenLoop, &format!("{LINEAR}kind = 'frequency-response'"));
    assert_passes(&outcome);
    let charts = &outcome.exhibits.as_ref().unwrap().charts;
    for (output, per_degree) in [(0, 1.0 / 16.0), (1, PI / 180.0 / 16.0)] {
        let [gains, phases] = [output, output + 2].map(|chart| &charts[chart].series[0].points);
        assert_eq!(gains.len(), 37);
        for (&[frequency_hz, gain], [_, phase_deg]) in gains.iter().zip(phases) {
            let [expected, expected_deg] = bicycle(100.0 / 3.6, frequency_hz)[output];
            assert_close(gain, expected * per_degree, 2.0);
            assert!(
                (phase_deg - expected_deg).abs() < 1.5,
                "{phase_deg}° at {frequency_hz} Hz, not {expected_deg}°"
            );
        }
    }
    assert_close(
        metric(&outcome, "yaw_phase_lag_deg"),
        -bicycle(100.0 / 3.6, 1.0)[0][1],
        1.0,
    );
}

#[test]
fn the_step_response_is_the_linear_bicycles() {
    // An ideal step at 80 km/h gives 4.772 °/s per degree, with a peak of 5.230 at 0.548 s.
    let outcome = perform(
        &OpenLoop,
        &format!("{LINEAR}kind = 'step-steer'\nspeed_kph = 80"),
    );
    assert_passes(&outcome);
    assert_close(metric(&outcome, "yaw_gain_per_s"), 4.772 / 16.0, 0.3);
    assert_close(metric(&outcome, "yaw_overshoot_percent"), 9.6, 4.0);
    assert_close(metric(&outcome, "yaw_peak_time_s"), 0.548, 2.0);
}

#[test]
fn all_three_steady_methods_find_the_linear_bicycles_gradients() {
    for kind in ["constant-radius", "constant-speed", "constant-steer"] {
        let outcome = perform(&OpenLoop, &format!("{LINEAR}kind = '{kind}'"));
        assert_passes(&outcome);
        assert_close(
            metric(&outcome, "understeer_gradient_deg_per_g"),
            2.397,
            1.5,
        );
        // The rear axle's load over its stiffness.
        let rear_deg = (1450.0 * 9.81 * 1.05 / 2.55 / 6e4_f64).to_degrees();
        assert_close(
            metric(&outcome, "sideslip_gradient_deg_per_g"),
            -rear_deg,
            1.5,
        );
    }
}

#[test]
fn steady_cornering_ends_at_the_friction_limit() {
    let limited = LINEAR.replace("relaxation = false", "mu = 0.5");
    let outcome = perform(&OpenLoop, &format!("{limited}kind = 'constant-radius'"));
    assert_close(metric(&outcome, "highest_lateral_mps2"), 0.5 * 9.81, 5.0);
}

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
    assert_fails(&judge("frequency-response", &logs), "too little at");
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
    assert_fails(&judge("abs-stops", &vec![stop(102.1); 10]), "test-speed");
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
    let logs = [1.0, -1.0].map(|side| {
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
                (400.0 * after_s).min(40.0),
                100.0 * libm::sin(turned) + (speed_mps - 2.0 * after_s) * after_s,
                side * 100.0 * (1.0 - libm::cos(turned)),
            ]
        })
    });
    let outcome = judge("braking-in-turn", &logs);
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
    let run = |steered_deg: f64| {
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
                (400.0 * after_s).min(60.0),
            ]
        });
        judge("open-loop-split", &[one])
    };
    let outcome = run(2.9);
    assert_passes(&outcome);
    assert_close(metric(&outcome, "peak_yaw_rate_degps"), 12.0, 0.2);
    assert_close(metric(&outcome, "peak_yaw_acceleration_degps2"), 12.0, 3.0);
    assert_close(metric(&outcome, "heading_change_deg"), 6.0, 0.2);
    assert_fails(&run(3.1), "steering-held");
}

#[test]
fn tip_up_takes_both_wheels_of_one_side() {
    let hooks = |[front_left_m, rear_left_m, rear_right_m]: [f64; 3]| {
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
        judge("fishhook", &logs)
    };
    assert_passes(&hooks([0.2, 0.0507, 0.2]));
    assert_fails(&hooks([0.2, 0.0509, 0.0]), "no-tip-up");
}

#[test]
fn the_fishhook_reverses_at_peak_roll_and_tips_a_car_that_grips_more_than_it_is_wide() {
    let outcome = built_in(&OpenLoop, "iso/fishhook", &[]);
    assert_passes(&outcome);
    let shown = outcome.exhibits.as_ref().unwrap().shown.as_ref().unwrap();
    let Profile::Points(points) = &shown.driver.steering_wheel_deg else {
        panic!("the steering is a table");
    };
    let [[start_s, _], [turned_s, angle_deg], [reversal_s, _]] = points[..3] else {
        panic!("it has six points");
    };
    assert_close(angle_deg.abs() / (turned_s - start_s), 720.0, 1e-6);
    let rates_degps = column(&outcome, "roll_rate_degps");
    let rates_degps = &rates_degps[(turned_s * 200.0) as usize..=(reversal_s * 200.0) as usize];
    assert!(
        rates_degps
            .iter()
            .all(|rate| rate * angle_deg.signum() > 1.5)
    );
    assert!(rates_degps.last().unwrap().abs() < 2.5);

    // Half the track over the height is 0.7, and the tyres grip with about 1.
    let tall = built_in(
        &OpenLoop,
        "iso/fishhook",
        &["vehicle.preset=van", "vehicle.cg_height_m=1.2"],
    );
    assert_fails(&tall, "no-tip-up");
    assert_eq!(
        built_in(&OpenLoop, "iso/14512", &["model=bicycle"]).verdict(),
        Verdict::Error
    );
    assert_eq!(
        built_in(&OpenLoop, "iso/fishhook", &["model=planar"]).verdict(),
        Verdict::Error
    );
}

#[test]
fn the_clean_speed_goes_with_the_root_of_friction_and_its_run_is_clean_as_a_log() {
    let on = |mu: f64| {
        let road = [format!("road.mu={mu}"), format!("road.stiffness={mu}")];
        built_in(&OpenLoop, "iso/3888-1", &[&road[0], &road[1]])
    };
    let (dry, slippery) = (on(1.0), on(0.25));
    assert_passes(&dry);
    assert_close(
        metric(&slippery, "clean_speed_kph"),
        0.5 * metric(&dry, "clean_speed_kph"),
        15.0,
    );

    let mut run = dry.exhibits.unwrap().shown.unwrap();
    let is_clear = |run| {
        run_one(&OpenLoop, &Run::new(run))
            .metric("least_cone_clearance_m")
            .unwrap()
            >= 0.0
    };
    assert!(is_clear(run.clone()));
    let entry_m = run.driver.speed_kph / 3.6 * 1.5;
    run.driver.speed_kph *= 1.2;
    assert!(!is_clear(run));

    let logs = [Record {
        label: "log".into(),
        trace: dry.trace.unwrap(),
        simulated: None,
    }];
    let cleared = |offset_m: f64| {
        let keys = format!(
            "procedure = {{ kind = 'double-lane-change', entry_x_m = {entry_m}, lane_offset_m = {offset_m} }}"
        );
        2.0 - metric(
            &procedure::judge(&scenario(&keys), &logs).unwrap(),
            "missing_runs",
        )
    };
    assert_eq!([cleared(3.5), cleared(4.2)], [1.0, 0.0]);
}

#[test]
fn the_reference_controller_passes_the_suite_and_open_loop_does_not() {
    for loaded in brakebench::scenarios::load(&["iso", "driver"], &Overrides::default()).unwrap() {
        let outcome = procedure::outcome(&Reference, &loaded.scenario);
        assert_eq!(
            outcome.verdict(),
            Verdict::Pass,
            "{}: {:?}",
            loaded.id,
            outcome.complaints()
        );
    }
    for (name, check) in [("iso/21994", "distance"), ("iso/14512", "yaw")] {
        assert_fails(&built_in(&OpenLoop, name, &[]), check);
    }
}
