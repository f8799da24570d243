//! Faults of sensors and their messages.

use std::f64::consts::TAU;

use brakebench_logs::Trace;

use crate::support::assert_near;
use crate::{CRUISE, added, column, mean, open};

const BENDS: &str = "duration_s = 3\n[driver]\nspeed_kph = 72\n\
    steering_wheel_deg = [[0, 0], [3, 30]]\nbrake_bar = [[0, 5], [3, 20]]";
const PITCH_M: f64 = TAU * 0.31 / 48.0;

fn deviation(values: &[f64]) -> f64 {
    let squares: Vec<f64> = values.iter().map(|value| value * value).collect();
    (mean(&squares) - mean(values) * mean(values)).sqrt()
}

#[test]
fn each_sampled_sensor_takes_each_fault_and_no_other_column_changes() {
    let sound = open(BENDS, "");
    for (target, unit) in [
        ("yaw_rate", "degps"),
        ("ax", "mps2"),
        ("ay", "mps2"),
        ("steering_wheel", "deg"),
        ("master_pressure", "bar"),
    ] {
        let name = format!("sensor.{target}_{unit}");
        let clean = column(&sound, &name);
        let cases: [(String, &dyn Fn(usize) -> f64); 7] = [
            ("'dropout'".into(), &|_| 0.0),
            ("'freeze'".into(), &|_| clean[199]),
            ("'reversed-sign'".into(), &|row| -clean[row]),
            ("'gain', factor = 2".into(), &|row| 2.0 * clean[row]),
            (format!("'bias', size_{unit} = 3"), &|row| clean[row] + 3.0),
            (format!("'drift', rate_{unit}_per_s = 4"), &|row| {
                clean[row] + 0.02 * (row - 200) as f64
            }),
            (format!("'spikes', size_{unit} = 9"), &|row| {
                clean[row] + if row % 20 == 0 { 9.0 } else { 0.0 }
            }),
        ];
        for (kind, expected) in cases {
            let fault = format!("kind = {kind}, target = '{target}', at_s = 1, duration_s = 1");
            let faulty = open(BENDS, &fault);
            // Messages arrive in even rows.
            for (row, value) in column(&faulty, &name).into_iter().enumerate().step_by(2) {
                let active = (200..400).contains(&row);
                assert_near(value, if active { expected(row) } else { clean[row] }, 1e-9);
            }
            for other in sound.columns().iter().filter(|other| **other != name) {
                assert_eq!(
                    column(&faulty, other),
                    column(&sound, other),
                    "{fault}: {other}"
                );
            }
        }
        let noise = format!("kind = 'noise', target = '{target}', size_{unit} = 2");
        assert_near(deviation(&added(BENDS, &noise, &name)), 2.0, 0.3);
    }
}

#[test]
fn a_faulty_wheel_keeps_speed_count_and_edge_time_in_agreement() {
    for (kind, last_mps) in [
        ("'dropout'", 0.0),
        ("'freeze'", 20.0),
        ("'bias', size_mps = -5", 15.0),
        ("'gain', factor = 1.5", 30.0),
        ("'drift', rate_mps_per_s = 1", 21.75),
        ("'spikes', size_mps = 10", 20.5),
        ("'noise', size_mps = 1", 20.0),
        ("'missing-tooth', teeth = 12", 15.0),
    ] {
        let trace = open(
            CRUISE,
            &format!("kind = {kind}, target = 'wheel_speed_rl', at_s = 1"),
        );
        let [speed, count, edge] = ["wheel_speed_rl_mps", "edge_count_rl", "last_edge_rl_us"]
            .map(|name| column(&trace, &format!("sensor.{name}")));
        for row in 1..speed.len() {
            let (edges, took_us) = (count[row] - count[row - 1], edge[row] - edge[row - 1]);
            assert_eq!(edges == 0.0, took_us == 0.0, "{kind}");
            if edges > 0.0 {
                assert_near(speed[row], edges * PITCH_M / took_us * 1e6, 1e-9);
            }
        }
        assert_near((count[600] - count[500]) * PITCH_M / 0.5, last_mps, 0.4);
    }
}

#[test]
fn a_missing_tooth_loses_one_edge_a_turn_in_either_direction() {
    for speed_kph in [18, -18] {
        let base = format!("duration_s = 3\ndriver.speed_kph = {speed_kph}");
        let fault = "kind = 'missing-tooth', target = 'wheel_speed_fr'";
        let turns = column(&open(&base, ""), "distance_m")[600] / (48.0 * PITCH_M);
        assert_near(
            added(&base, fault, "sensor.edge_count_fr")[600],
            -turns,
            1.0,
        );
        assert_eq!(added(&base, fault, "sensor.edge_count_fl")[600], 0.0);
    }
}

#[test]
fn late_and_lost_messages_show_in_the_ages() {
    let yaw = |trace: &Trace| column(trace, "sensor.yaw_rate_degps");
    let ages = |trace: &Trace| column(trace, "sensor.inertial_age_us");
    let (sound, span) = (
        open(BENDS, ""),
        "target = 'inertial', at_s = 1, duration_s = 1",
    );

    let late = open(
        BENDS,
        &format!("kind = 'late-messages', delay_ms = 50, {span}"),
    );
    assert_eq!(yaw(&late)[210..400], yaw(&sound)[200..390]);
    assert_eq!(ages(&late)[300..302], [50_000.0, 55_000.0]);

    let lost = open(BENDS, &format!("kind = 'lost-messages', {span}"));
    assert_eq!(
        (yaw(&lost)[399], ages(&lost)[399]),
        (yaw(&sound)[198], 1_005_000.0)
    );
    for trace in [late, lost] {
        assert_eq!(yaw(&trace)[400..], yaw(&sound)[400..]);
        assert_eq!(ages(&trace)[400..], ages(&sound)[400..]);
    }

    let some = open(
        BENDS,
        "kind = 'lost-messages', target = 'inertial', share = 0.3",
    );
    assert_near(
        ages(&some).iter().filter(|&&age| age == 0.0).count() as f64,
        210.0,
        25.0,
    );
}
