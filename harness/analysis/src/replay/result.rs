//! The result of a replay, with its comparison to a log or to another controller.

use brakebench_interface::seconds;
use brakebench_logs::Trace;
use brakebench_reports::{Chart, ScenarioResult};
use brakebench_sim::run::{Completion, Outcome};
use brakebench_text::quantity;

use super::back_to_back::{BackToBack, logged_output, traced_output};
use super::{ComparedOutputs, Replay, Tolerances};
use crate::run_charts::run_charts;
use crate::run_result::{mark_if_not_repeatable, run_result};

/// What came of a replay.
pub struct ReplayResults {
    /// As reported.
    pub result: ScenarioResult,
    /// The log's signals, what the controller received, and what it said.
    pub trace: Trace,
    /// The charts of its report.
    pub charts: Vec<Chart>,
    /// In words, what was equal in a comparison that found no difference.
    pub agreement: Option<String>,
}

impl Replay<'_> {
    /// Replays, compares with `other` if there is one, and describes it all for the reports.
    /// It fails if there is no room for the trace.
    pub fn report(
        &self,
        other: Option<(&ComparedOutputs<'_>, &Tolerances)>,
        command: String,
    ) -> Result<ReplayResults, String> {
        let names = other.map_or_else(Vec::new, |(other, _)| self.shared_with(other));
        let (mut outcome, live) = rayon::join(
            || self.outcome(),
            || match other {
                Some((ComparedOutputs::Live(label, other), _)) => {
                    Some((label, other.period_us(), other.output_trace(&names)))
                }
                _ => None,
            },
        );
        let Some(trace) = outcome.trace.take() else {
            return Err(outcome
                .error()
                .expect("only an error loses the trace")
                .into());
        };
        let is_complete = outcome.is_judged();
        let ours = |name: &str| traced_output(&trace, name, self.period_us());
        let compared = other
            .filter(|_| is_complete)
            .and_then(|(_, tolerances)| match &live {
                None => {
                    let recorded = |name: &str| logged_output(self.log, name, self.period_us());
                    Some(BackToBack::new(
                        "the log", &names, tolerances, ours, recorded,
                    ))
                }
                Some((label, period_us, Ok(theirs))) => {
                    let theirs = |name: &str| traced_output(theirs, name, *period_us);
                    Some(BackToBack::new(
                        &format!("`{label}`"),
                        &names,
                        tolerances,
                        ours,
                        theirs,
                    ))
                }
                Some((label, _, Err(cause))) => {
                    outcome.completion =
                        Completion::Error(format!("the other side, `{label}`: {cause}"));
                    None
                }
            });
        outcome
            .checks
            .extend(compared.as_ref().map(BackToBack::check));
        outcome.metrics.retain(|metric| metric.value.is_ok());
        let mut charts = run_charts(&self.loaded.scenario, &trace, &outcome.checks, None);

        let mut result = self.described(&outcome, command);
        if let Some((ComparedOutputs::Live(_, other), _)) = other {
            mark_if_not_repeatable(&mut result, other.software);
        }
        let agreement = compared.as_ref().and_then(BackToBack::agreement);
        result.notes.extend(agreement.clone());
        if let Some(compared) = compared {
            let mut alone = self.outputs();
            alone.retain(|name| !names.contains(name));
            let note = || format!("The other side lacks {}.", alone.join(", "));
            result.notes.extend((!alone.is_empty()).then(note));
            result.tables.extend(compared.report.table());
            charts.splice(..0, compared.report.chart());
        }
        Ok(ReplayResults {
            result,
            trace,
            charts,
            agreement,
        })
    }

    /// The result, without what a scenario says of the car's surroundings: no plant has run.
    fn described(&self, outcome: &Outcome, command: String) -> ScenarioResult {
        let mut result = run_result(&self.loaded, self.software, outcome, command);
        let length = quantity(seconds(self.log.duration_us()), "s");
        result.description = format!("Replay of {}, {length}", self.log.path().display());
        let provenance = &mut result.provenance;
        for part in [&mut provenance.tyre, &mut provenance.road] {
            *part = "as recorded".into();
        }
        provenance.model = "none".into();
        let used = ["vehicle.", "controller.", "sensors.wheel_speed.teeth"];
        (result.settings).retain(|setting| used.iter().any(|key| setting.key.starts_with(key)));
        result.warnings = self.log.warnings().collect();
        mark_if_not_repeatable(&mut result, self.software);
        result.notes = vec![
            "The loop is open: the car moves as recorded, whatever the controller commands.".into(),
        ];
        if !self.is_as_received {
            result
                .notes
                .push("Tooth edges were made from the wheel speeds.".into());
        }
        result
    }
}
