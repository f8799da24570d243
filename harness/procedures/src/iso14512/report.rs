//! The charts of braking on split friction.

use brakebench_reports::Chart;
use brakebench_reports::procedure_charts::{Direction, Figure, RunsPerSide};

use super::BRAKING_S;
use super::processing::SplitReading;
use crate::shared::{RunRecord, curve_around};

pub fn charts(runs: &[(&RunRecord, SplitReading)]) -> Vec<Chart> {
    let against_deceleration = |title, quantity, value: fn(&SplitReading) -> f64| {
        let results = runs.iter().map(|(_, run)| {
            (
                Direction::of(run.heading_deg),
                [run.deceleration_mps2, value(run)],
            )
        });
        Figure::new(title, "Deceleration (m/s²)", quantity).results_by_side(results)
    };
    let yaw_rates = runs.iter().map(|(_, run)| {
        let curve = curve_around(&run.yaw_rate_degps, run.onset_s, [-0.25, BRAKING_S]);
        (Direction::of(run.heading_deg), curve)
    });
    let charts = [
        against_deceleration("Peak yaw rate", "Yaw rate (°/s)", |run| {
            run.peak_yaw_rate_degps
        }),
        against_deceleration("Peak yaw acceleration", "Yaw acceleration (°/s²)", |run| {
            run.peak_yaw_acceleration_degps2
        }),
        against_deceleration("Heading after 1 s", "Change of heading (°)", |run| {
            run.heading_deg.abs()
        }),
        Figure::new(
            "Yaw rate in every run",
            "Time since the pedal moved (s)",
            "Yaw rate (°/s)",
        )
        .curves_by_side(RunsPerSide::Few, yaw_rates),
    ];
    charts.into_iter().flatten().collect()
}
