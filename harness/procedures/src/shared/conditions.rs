//! Checks that the runs were made at the prescribed speed and level, and to both sides.
//!
//! The ISO standards define figures, not limits. So their procedures require only this; limits on
//! the car are checks of the scenario.

use brakebench_reports::Better::Lower;
use brakebench_sim::judge::MetricKind;

use super::clauses::Clause;
use super::evaluation::Evaluation;
use super::record::RunRecord;
use super::sides::{SIDES, side_name};

pub const SPEED_ERROR: MetricKind =
    MetricKind::declared("speed_error_kph", Lower, [0.5, 0.0], [2.0, 0.0]);
pub const MISSING_RUNS: MetricKind =
    MetricKind::declared("missing_runs", Lower, [0.0, 0.0], [0.0, 0.0]);

/// Ours, for every prescribed speed.
pub const SPEED_TOLERANCE_KPH: f64 = 2.0;
/// Ours: how far a steady lateral acceleration may miss the prescribed one.
const LATERAL_TOLERANCE_PERCENT: f64 = 5.0;

pub const LATERAL_ERROR: MetricKind =
    MetricKind::declared("lateral_error_percent", Lower, [1.0, 0.0], [5.0, 0.0]);

/// The size of a miss of a test condition, as finely as a track measures it.
pub fn error_to_tenths(miss: f64) -> f64 {
    (10.0 * miss.abs()).round() / 10.0
}

pub fn require_speed<'a>(
    evaluation: &mut Evaluation,
    standard: &'static str,
    wanted_kph: f64,
    runs: impl IntoIterator<Item = (&'a RunRecord, f64)>,
) {
    for (record, speed_kph) in runs {
        evaluation.measure_worst(
            "speed_error_kph",
            &record.label,
            Ok(error_to_tenths(speed_kph - wanted_kph)),
        );
    }
    evaluation.require(
        "test-speed",
        Clause::ours(standard),
        "speed_error_kph",
        ..=SPEED_TOLERANCE_KPH,
    );
}

pub fn require_lateral<'a>(
    evaluation: &mut Evaluation,
    standard: &'static str,
    wanted_mps2: f64,
    runs: impl IntoIterator<Item = (&'a RunRecord, f64)>,
) {
    const METRIC: &str = "lateral_error_percent";
    for (record, lateral_mps2) in runs {
        evaluation.measure_worst(
            METRIC,
            &record.label,
            Ok(error_to_tenths(100.0 * (lateral_mps2 / wanted_mps2 - 1.0))),
        );
    }
    evaluation.require(
        "test-level",
        Clause::ours(standard),
        METRIC,
        ..=LATERAL_TOLERANCE_PERCENT,
    );
}

pub fn require_both_sides(
    evaluation: &mut Evaluation,
    standard: &'static str,
    directions: impl IntoIterator<Item = f64>,
) {
    let made: Vec<&str> = directions.into_iter().map(side_name).collect();
    let missing = Vec::from_iter(
        SIDES
            .map(|(_, name)| name)
            .into_iter()
            .filter(|name| !made.contains(name)),
    );
    evaluation.measure_worst(
        "missing_runs",
        &missing.join(", "),
        Ok(missing.len() as f64),
    );
    evaluation.require("both-sides", Clause::ours(standard), "missing_runs", ..=0.0);
}

pub fn note_standard_not_read(evaluation: &mut Evaluation, standard: &str) {
    evaluation.note(format!(
        "This test is {standard}, whose text was not read in full. It sets no limits on the car: those here are ours, or the scenario's."
    ));
}
