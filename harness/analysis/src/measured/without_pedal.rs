//! What a stop is worth if it was found from its deceleration, and so lacks the delay of the brakes.

use brakebench_logs::{Sampled, Trace};
use brakebench_procedures::RunRecord;
use brakebench_reports::{SkippedCheck, Subject};
use brakebench_sim::judge::braking::pedal_onset_s;
use brakebench_sim::run::{Outcome, RunFailure};
use brakebench_text::quantity;

use super::PEDAL;

/// Ours: a procedure counts the distance from the pedal, so its limit must leave room for this.
const LONGEST_DELAY_S: f64 = 0.6;

/// The speed at which such a stop begins, if `log` has one.
fn initial_speed_mps(log: &Trace) -> Option<f64> {
    let onset_s = log
        .column_index(PEDAL)
        .is_none()
        .then(|| pedal_onset_s(log).ok())??;
    Some(Sampled::of(log, "speed_mps").ok()?.at(onset_s).abs())
}

/// Says so if `log` has such a stop.
pub fn warning(label: &str, log: &Trace) -> Option<String> {
    initial_speed_mps(log).map(|_| {
        format!(
            "{label}: there is no `{PEDAL}`, so the stop is found from its deceleration. Its distance \
             and time leave out the delay between the pedal and the brakes."
        )
    })
}

/// Keeps a procedure's `outcome` from passing on a distance that the delay could put beyond its limit.
pub fn allow_for_delay(outcome: &mut Outcome, logs: &[RunRecord]) {
    let speeds_mps = logs.iter().filter_map(|log| initial_speed_mps(&log.trace));
    let distance = Some(Subject::Metric("stopping_distance_m".into()));
    let mut checks = outcome
        .checks
        .iter()
        .filter(|check| check.subject == distance)
        .peekable();
    let Some(speed_mps) = speeds_mps
        .reduce(f64::max)
        .filter(|_| checks.peek().is_some())
    else {
        return;
    };
    let delay_m = speed_mps * LONGEST_DELAY_S;
    if checks
        .filter_map(|check| check.margin)
        .any(|margin_m| (0.0..delay_m).contains(&margin_m))
    {
        outcome.failure.get_or_insert(RunFailure::NotAsPrescribed(format!(
            "the distance counts from the pedal, which is not logged, and its limit leaves no room \
             for the {} of a delay of {LONGEST_DELAY_S} s; log `{PEDAL}`",
            quantity(delay_m, "m")
        )));
    }
    outcome.skipped_checks.push(SkippedCheck {
        name: "brake-delay".into(),
        requirement: None,
        reason: format!("there is no pedal signal, so the brakes are taken to respond within {LONGEST_DELAY_S} s"),
    });
}
