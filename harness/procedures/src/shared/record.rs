//! One run of a procedure, and the ways to read it.

use brakebench_logs::{Sampled, Trace};
use brakebench_reports::procedure_charts::Curve;
use brakebench_scenarios::Scenario;
use brakebench_sim::run::Outcome;

use super::procedure::Abort;

/// One run of a procedure, simulated or measured.
#[derive(Clone, Debug, Default)]
pub struct RunRecord {
    /// What reports call it.
    pub label: String,
    /// Its signals.
    pub trace: Trace,
    /// If it was simulated: its scenario, and its outcome without the trace.
    pub simulated: Option<Box<(Scenario, Outcome)>>,
}

impl RunRecord {
    pub(crate) fn simulated(label: String, scenario: Scenario, mut outcome: Outcome) -> Self {
        Self {
            label,
            trace: outcome.trace.take().unwrap_or_default(),
            simulated: Some(Box::new((scenario, outcome))),
        }
    }

    /// One whole signal.
    pub(crate) fn signal(&self, name: &str) -> Result<Sampled, Abort> {
        Sampled::of(&self.trace, name).map_err(|cause| self.abort(cause))
    }

    /// The end of a procedure that cannot evaluate this run.
    pub(crate) fn abort(&self, cause: impl std::fmt::Display) -> Abort {
        Abort::InvalidTest(format!("{}: {cause}", self.label))
    }
}

/// `evaluate` of each record, with the run's name in any error.
pub fn read_each<T>(
    records: &[RunRecord],
    evaluate: impl Fn(&RunRecord) -> Result<T, String>,
) -> Result<Vec<(&RunRecord, T)>, Abort> {
    let read = |record| {
        Ok((
            record,
            evaluate(record).map_err(|cause| record.abort(cause))?,
        ))
    };
    records.iter().map(read).collect()
}

/// `signal` against the time since `zero_s`, within `span_s` of it.
pub fn curve_around(signal: &Sampled, zero_s: f64, span_s: [f64; 2]) -> Curve {
    let samples = signal.between(zero_s + span_s[0], zero_s + span_s[1]);
    samples
        .map(|[time_s, value]| [time_s - zero_s, value])
        .collect()
}
