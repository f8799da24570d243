//! What the step and the sine have in common: their runs, conditions and charts.

use brakebench_logs::Sampled;
use brakebench_reports::Better::{Lower, Neither};
use brakebench_reports::Chart;
use brakebench_reports::procedure_charts::{Direction, Figure, Reading, RunsPerSide};
use brakebench_scenarios::Shape;
use brakebench_sim::judge::MetricKind;

use super::STANDARD;
use crate::shared::conditions::{note_standard_not_read, require_both_sides, require_speed};
use crate::shared::handling::runs::{START_S, angle_for, cruising_run, waveform};
use crate::shared::handling::steering_run::SteeringRun;
use crate::shared::sides::SIDES;
use crate::shared::{Abort, Evaluation, ProvingGround, RunRecord, curve_around};

/// Recorded after the steering has stopped moving.
const SETTLING_S: f64 = 5.0;

pub const fn time_metric(name: &'static str) -> MetricKind {
    MetricKind::declared(name, Lower, [0.005, 2.0], [0.03, 15.0])
}

pub const fn gain_metric(name: &'static str) -> MetricKind {
    MetricKind::declared(name, Neither, [0.0, 1.0], [0.0, 5.0])
}

/// One run to each side, of a `shape` that moves for `moving_s`.
pub fn both_ways(
    ground: &mut ProvingGround<'_>,
    [speed_kph, lateral_mps2]: [f64; 2],
    shape: Shape,
    moving_s: f64,
) -> Result<Vec<RunRecord>, Abort> {
    let angle_deg = angle_for(ground, speed_kph, lateral_mps2)?;
    let run = |(number, (direction, side)): (usize, (f64, &str))| {
        let mut scenario = cruising_run(ground, number, speed_kph, START_S + moving_s + SETTLING_S);
        scenario.driver.steering_wheel_deg = waveform(shape, direction * angle_deg, START_S);
        (side.to_owned(), scenario)
    };
    let runs = SIDES.into_iter().enumerate().map(run).collect();
    ground.run(runs, Ok)
}

/// What both tests require of their runs.
pub fn conclude<T>(
    runs: &[(&RunRecord, (SteeringRun, T))],
    speed_kph: f64,
    evaluation: &mut Evaluation,
) {
    let manoeuvres = || runs.iter().map(|(_, (manoeuvre, _))| manoeuvre);
    require_speed(
        evaluation,
        STANDARD,
        speed_kph,
        runs.iter()
            .map(|(record, (run, _))| (*record, run.speed_kph)),
    );
    require_both_sides(evaluation, STANDARD, manoeuvres().map(|run| run.direction));
    note_standard_not_read(evaluation, STANDARD);
    evaluation.note("Signals are filtered at 10 Hz without delay, and runs to the right are drawn mirrored. Each metric is the larger of both sides.");
    if let Some((record, _)) = runs.first() {
        evaluation.keep_trace_of((*record).clone());
    }
}

/// Steering, yaw rate, lateral acceleration and, if recorded, sideslip, up to `shown_s`.
pub fn charts<T>(
    runs: &[(&RunRecord, (SteeringRun, T))],
    shown_s: f64,
    [yaw_readings, lateral_readings]: [Vec<Reading>; 2],
) -> Vec<Chart> {
    let chart =
        |name, unit, readings: Vec<Reading>, signal: fn(&SteeringRun) -> Option<&Sampled>| {
            let curves = runs.iter().filter_map(|(_, (run, _))| {
                let curve = curve_around(signal(run)?, run.half_way_s, [-0.5, shown_s]);
                Some((Direction::of(run.direction), curve))
            });
            Figure::of_signal(name, unit, "Time since half the steering (s)")
                .readings(readings)
                .curves_by_side(RunsPerSide::One, curves)
        };
    let charts = [
        chart("Steering wheel angle", "°", Vec::new(), |run| {
            Some(&run.steering_deg)
        }),
        chart("Yaw rate", "°/s", yaw_readings, |run| {
            Some(&run.yaw_rate_degps)
        }),
        chart("Lateral acceleration", "m/s²", lateral_readings, |run| {
            Some(&run.lateral_mps2)
        }),
        chart("Sideslip", "°", Vec::new(), |run| {
            run.sideslip_deg.as_ref()
        }),
    ];
    charts.into_iter().flatten().collect()
}

/// The `[time_s, value]` of the highest sample from `from_s` on.
pub fn highest(signal: &Sampled, from_s: f64) -> [f64; 2] {
    let higher = |best: [f64; 2], next: [f64; 2]| if next[1] > best[1] { next } else { best };
    signal.since(from_s).fold([from_s, f64::MIN], higher)
}
