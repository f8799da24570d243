//! Applies a scenario's procedure or checks to measured logs.

use brakebench_reports::{Chart, ChartInputs, Provenance, ScenarioResult, Trace, standard_charts};
use brakebench_scenarios::{Error, Loaded, Scenario};
use xxhash_rust::xxh3::Xxh3Default;

use super::presentation;
use super::procedure::{self, Record};
use crate::ecu::OpenLoop;
use crate::judge::{complete, judge_trace};
use crate::log::Log;
use crate::run::Outcome;

/// Nothing that is judged needs finer rows, and a faster log would take much memory.
const SHORTEST_PERIOD_US: i64 = 250;

/// What a scenario makes of logs: one for a procedure, else one for each log.
pub struct Judged {
    /// As reported.
    pub result: ScenarioResult,
    /// Its charts.
    pub charts: Vec<Chart>,
    /// The log, or a procedure's representative one, as it was judged.
    pub trace: Option<Trace>,
}

impl TryFrom<&Log> for Record {
    type Error = Error;

    fn try_from(log: &Log) -> Result<Self, Error> {
        let period_us = log.period_us().max(SHORTEST_PERIOD_US);
        log.check_trace_size(period_us)?;
        let stem = log.path().file_stem().unwrap_or_default();
        Ok(Self {
            label: stem.display().to_string(),
            trace: complete(&log.trace(period_us)),
            simulated: None,
        })
    }
}

fn hash(logs: &[Record]) -> u64 {
    let mut hash = Xxh3Default::new();
    for row in logs.iter().flat_map(|log| log.trace.rows()) {
        hash.update(bytemuck::cast_slice(row));
    }
    hash.digest()
}

fn plain_outcome(scenario: &Scenario, log: Record) -> Outcome {
    let (metrics, checks) = judge_trace(&log.trace, &scenario.check);
    Outcome {
        metrics,
        checks,
        trace_hash: hash(std::slice::from_ref(&log)),
        trace: Some(log.trace),
        ..Outcome::default()
    }
}

/// Judges `logs` by `loaded`, which gives the car's data and the limits. Nothing is simulated.
pub fn judge_logs(loaded: &Loaded, logs: Vec<Record>, command: &str) -> Vec<Judged> {
    let scenario = &loaded.scenario;
    let outcomes = match procedure::judge(scenario, &logs) {
        Some(outcome) => {
            let trace_hash = hash(&logs);
            vec![(
                loaded.id.clone(),
                Outcome {
                    trace_hash,
                    ..outcome
                },
            )]
        }
        None => Vec::from_iter(
            (logs.into_iter()).map(|log| (log.label.clone(), plain_outcome(scenario, log))),
        ),
    };
    let judged = |(id, outcome): (String, Outcome)| {
        let mut result = presentation::result(loaded, &OpenLoop, &outcome, command.into());
        result.id = id;
        result.provenance = Provenance {
            controller: "as measured".into(),
            vehicle: result.provenance.vehicle,
            ..Provenance::default()
        };
        let used = ["procedure.", "vehicle.", "deviation.payload"];
        (result.settings).retain(|setting| used.iter().any(|table| setting.key.starts_with(table)));
        result.notes = (outcome.exhibits.as_ref()).map_or(Vec::new(), |own| own.notes.clone());
        result
            .notes
            .push("Judged from measured logs; nothing was simulated.".into());
        let charts = match (outcome.exhibits, &outcome.trace) {
            (Some(exhibits), _) => exhibits.charts,
            (None, Some(trace)) => standard_charts(&ChartInputs {
                trace,
                other: None,
                checks: &Vec::from_iter(
                    (outcome.checks.iter().zip(&scenario.check))
                        .map(|(result, check)| presentation::as_drawn(result, check)),
                ),
                patches: &[],
                friction_curves: &[],
            }),
            (None, None) => Vec::new(),
        };
        Judged {
            result,
            charts,
            trace: outcome.trace,
        }
    };
    outcomes.into_iter().map(judged).collect()
}
