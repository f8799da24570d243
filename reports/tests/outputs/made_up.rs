//! A made-up stop and its result, shaped like the real ones.

use brakebench_logs::Trace;
use brakebench_reports::*;

/// A stop from 100 km/h that takes `duration_s`, with wheels that cycle or lock.
pub fn stop(duration_s: f64, cycles: bool) -> Trace {
    let car = [
        "time_s",
        "x_m",
        "y_m",
        "vx_mps",
        "ax_mps2",
        "yaw_rate_degps",
        "master_pressure_bar",
        "intervention",
    ];
    let of_wheel = |w| {
        [
            format!("wheel_speed_{w}_mps"),
            format!("slip_{w}"),
            format!("pressure_{w}_bar"),
            format!("fx_{w}_n"),
            format!("fz_{w}_n"),
        ]
    };
    let wheels = ["fl", "fr", "rl", "rr"].into_iter().flat_map(of_wheel);
    let mut trace = Trace::new(car.map(String::from).into_iter().chain(wheels));
    let deceleration = 27.8 / duration_s;
    for tick in 0..=(duration_s * 200.0) as u32 {
        let t = f64::from(tick) / 200.0;
        let (speed, x) = (27.8 - deceleration * t, (27.8 - deceleration * t / 2.0) * t);
        let on = f64::from(cycles && t > 0.2);
        let ax = -deceleration * (1.0 + 0.05 * on * libm::sin(31.0 * t));
        let mut row = vec![t, x, 0.0, speed, ax, 0.0, (1200.0 * t).min(180.0), on];
        for hz in [4.0, 4.3, 5.1, 5.7] {
            let phase = (hz * t).fract();
            let slip = if cycles {
                0.04 + 0.2 * phase * phase
            } else {
                (4.0 * t).min(1.0)
            };
            let bar = if cycles {
                (300.0 + 100.0 * phase) / hz
            } else {
                row[6]
            };
            row.extend([
                speed * (1.0 - slip),
                -slip,
                bar,
                -4000.0 * friction(slip),
                4000.0,
            ]);
        }
        trace.push_row(&row);
    }
    trace
}

fn friction(slip: f64) -> f64 {
    libm::sin(1.6 * libm::atan(12.0 * slip))
}

pub fn charts(trace: &Trace, other: Option<&Trace>, checks: &[CheckResult]) -> Vec<Chart> {
    let points = (0..=100)
        .map(|n| f64::from(n) / 100.0)
        .map(|slip| [slip, friction(slip)]);
    standard_charts(&ChartInputs {
        trace,
        other: other.map(|trace| ("open loop", trace)),
        checks,
        faulty_sensors: &[],
        patches: &[],
        friction_curves: &[FrictionCurve {
            label: "dry".into(),
            points: points.collect(),
        }],
    })
}

pub fn metric(name: &str, value: f64, better: Better) -> Metric {
    Metric {
        name: name.into(),
        value: Ok(value),
        better,
    }
}

/// A check that the stopping distance is at most 50 m.
pub fn distance_check(value: f64) -> CheckResult {
    CheckResult {
        name: "stops in time".into(),
        requirement: Some("ABS-12".into()),
        source: Some("ours".into()),
        asked: "stopping_distance_m is at most 50".into(),
        status: if value <= 50.0 {
            CheckStatus::Pass
        } else {
            CheckStatus::Fail
        },
        value: Some(value),
        max: Some(50.0),
        margin: Some(50.0 - value),
        unit: "m".into(),
        subject: Some(Subject::Metric("stopping_distance_m".into())),
        ..CheckResult::default()
    }
}

pub fn result(id: &str, distance_m: f64) -> ScenarioResult {
    ScenarioResult {
        id: id.into(),
        description: "Full braking from 100 km/h".into(),
        verdict: if distance_m <= 50.0 {
            Verdict::Pass
        } else {
            Verdict::Fail
        },
        metrics: vec![
            metric("stopping_distance_m", distance_m, Better::Lower),
            Metric {
                name: "lamp_time_s".into(),
                value: Err("the lamp never lit".into()),
                better: Better::Lower,
            },
            metric("mfdd_mps2", 386.0 / distance_m, Better::Higher),
        ],
        checks: vec![distance_check(distance_m)],
        trace_hash: "00c0ffee00c0ffee".into(),
        seed: u64::MAX,
        command: format!("brakebench run {id}"),
        ..ScenarioResult::default()
    }
}
