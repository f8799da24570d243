//! Whether a suite and its baseline would stop a changed controller, found with as few runs as possible.

use brakebench_procedures::{check_names, outcome};
use brakebench_reports::{ChangeOutcome, ScenarioResult, Verdict};
use brakebench_scenarios::Loaded;
use brakebench_sim::ecu::Ecu;

use crate::parallel;
use crate::samples::seed_after;
use crate::{BaselineUse, CaseResult, Suite};

/// A suite, and what the controller gives in it as it is.
pub struct Gate<'a> {
    scenarios: Vec<(&'a Loaded, CaseResult)>,
    seeds: usize,
    baseline_use: BaselineUse<'a>,
}

/// Why `run` would not exit with 0 for `result`, if it would not.
fn alarm(result: &ScenarioResult) -> Option<String> {
    let is_alarm = result.verdict <= Verdict::Fail && !result.known_failure;
    let problems = is_alarm.then(|| result.problems())?;
    let new = problems
        .iter()
        .find(|problem| !problem.starts_with("known failure ("));
    Some(format!("{}: {}", result.id, new.map_or("", String::as_str)))
}

impl<'a> Gate<'a> {
    /// The controller of `suite` must pass it, or nothing could be blamed on a change.
    pub fn new(
        suite: &Suite<'_>,
        baseline_use: BaselineUse<'a>,
        scenarios: Vec<&'a Loaded>,
    ) -> Result<Self, String> {
        let mut scenarios = parallel::map(&scenarios, |&loaded| (loaded, suite.verdict(loaded)));
        if let Some(alarm) = scenarios.iter().find_map(|(_, done)| alarm(&done.result)) {
            return Err(alarm);
        }
        scenarios.retain(|(_, done)| done.result.verdict != Verdict::NotApplicable);
        Ok(Self {
            scenarios,
            seeds: suite.seeds,
            baseline_use,
        })
    }

    /// Equal for controllers that give the same traces.
    pub fn behaviour(&self) -> Vec<&str> {
        self.scenarios
            .iter()
            .map(|(_, done)| done.result.trace_hash.as_str())
            .collect()
    }

    /// How many scenarios apply.
    pub fn scenarios(&self) -> usize {
        self.scenarios.len()
    }

    /// What becomes of `software`, with every seed `more` higher, and the alarm if there is one.
    pub fn judge(&self, software: &dyn Ecu, more: u64) -> (ChangeOutcome, String) {
        let suite = Suite {
            software,
            seeds: self.seeds,
            baseline_use: self.baseline_use,
        };
        let (mut has_changed, mut later) = (false, Vec::new());
        let mut judge = |loaded: &Loaded, before: &CaseResult| {
            let now = suite.verdict(loaded);
            has_changed |=
                now.samples != before.samples || now.result.trace_hash != before.result.trace_hash;
            alarm(&now.result)
        };
        // One run of each scenario finds most bugs, and shows where all seeds are worth running first.
        for (loaded, before) in &self.scenarios {
            let mut loaded = Loaded::clone(loaded);
            loaded.scenario.seed = seed_after(loaded.scenario.seed, more);
            if let Err(refusal) = check_names(&loaded, software) {
                return (ChangeOutcome::Caught, refusal.to_string());
            }
            let first = outcome(software, &loaded.scenario);
            if let Some(cause) = first.error() {
                return (ChangeOutcome::Caught, format!("{}: {cause}", loaded.id));
            }
            if first.verdict_if_checked() != Verdict::Fail || before.result.known_failure {
                later.push((
                    format!("{:016x}", first.trace_hash) == before.result.trace_hash,
                    loaded,
                    before,
                ));
            } else if let Some(alarm) = judge(&loaded, before) {
                return (ChangeOutcome::Caught, alarm);
            }
        }
        later.sort_by_key(|(is_unchanged, ..)| *is_unchanged);
        match later
            .iter()
            .find_map(|(_, loaded, before)| judge(loaded, before))
        {
            Some(alarm) => (ChangeOutcome::Caught, alarm),
            None if has_changed => (ChangeOutcome::Missed, String::new()),
            None => (ChangeOutcome::Unchanged, String::new()),
        }
    }
}
