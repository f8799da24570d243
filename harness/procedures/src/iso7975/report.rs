//! The charts of braking in a turn.

use brakebench_reports::Chart;
use brakebench_reports::procedure_charts::{Direction, Figure, RunsPerSide};

use super::BRAKING_S;
use super::processing::TurnReading;
use crate::shared::{RunRecord, curve_around};

pub fn charts(
    runs: &[(&RunRecord, TurnReading)],
    worst: Option<&(&RunRecord, TurnReading)>,
) -> Vec<Chart> {
    const TIME: &str = "Time since the pedal moved (s)";
    const SHOWN_S: [f64; 2] = [-0.5, BRAKING_S];
    type Quantity = fn(&TurnReading) -> Option<f64>;
    let figures: [(&str, &str, Quantity); 4] = [
        (
            "Yaw rate deviation after 1 s",
            "Into the turn (°/s)",
            |run| Some(run.yaw_deviation_degps),
        ),
        ("Sideslip after 1 s", "Sideslip (°)", |run| {
            run.sideslip_deg
        }),
        (
            "Lateral acceleration after 1 s",
            "Beyond the circle's (m/s²)",
            |run| Some(run.lateral_mps2 - run.reference_lateral_mps2),
        ),
        ("Path deviation after 1 s", "Into the turn (m)", |run| {
            run.path_deviation_m
        }),
    ];
    let against_deceleration = figures.into_iter().filter_map(|(title, y_label, figure)| {
        let results = runs.iter().filter_map(|(_, run)| {
            Some((
                Direction::of(run.direction),
                [run.deceleration_mps2, figure(run)?],
            ))
        });
        Figure::new(title, "Deceleration (m/s²)", y_label)
            .against_zero()
            .results_by_side(results)
    });
    let deviations = runs.iter().map(|(_, run)| {
        let deviation = run
            .yaw_rate_degps
            .zip(&run.reference_degps, |rate, reference| rate - reference);
        (
            Direction::of(run.direction),
            curve_around(&deviation, run.onset_s, SHOWN_S),
        )
    });
    let family = Figure::new(
        "Yaw rate deviation in every run",
        TIME,
        "Into the turn (°/s)",
    )
    .curves_by_side(RunsPerSide::Many, deviations);
    let one = worst.map(|(record, run)| {
        let curve = |signal| curve_around(signal, run.onset_s, SHOWN_S);
        Figure::of_run(&record.label, "Yaw rate", "°/s", TIME).curve_and_reference(
            ("car", curve(&run.yaw_rate_degps)),
            ("initial circle", curve(&run.reference_degps)),
        )
    });
    against_deceleration.chain(family).chain(one).collect()
}
