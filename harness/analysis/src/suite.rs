//! Runs scenarios, compares and judges them, and writes each one's reports as it ends.

use brakebench_reports::{
    Chart, CheckResult, CheckStatus, OutputError, OutputFolder, ReferenceStop, ScenarioResult,
    TracePolicy, Verdict,
};
use brakebench_scenarios::{Loaded, Scenario};
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::run::{Keep, Outcome};
use rayon::prelude::*;

use crate::baseline::{Baseline, Entry, Runs, revision};
use crate::counterpart::Side;
use crate::period::PeriodEffect;
use crate::reference_stops::{is_straight_stop, reference_stops};
use crate::run_charts::run_charts;
use crate::run_result::run_result;
use crate::samples::run_seeds;
use crate::{Counterpart, Samples};

/// In a procedure's results, the scenario that repeats its trace.
pub(super) const SHOWN_FILE: &str = "trace.toml";

/// One scenario of a suite.
pub struct Case<'a> {
    /// The scenario, its names already checked.
    pub loaded: Loaded,
    /// The command that repeats it alone.
    pub command: String,
    /// What to compare it with.
    pub other: Option<Counterpart<'a>>,
}

/// What is common to a suite's scenarios.
pub struct Suite<'a> {
    /// The controller under test.
    pub software: &'a dyn Ecu,
    /// How many seeds each scenario runs with. Every one of them must pass. A baseline adds more
    /// where it cannot otherwise tell a change from noise.
    pub seeds: usize,
    /// What is asked beyond the checks.
    pub aim: Aim<'a>,
}

/// What a suite's metrics are for.
#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// They are only reported.
    Checks,
    /// They are to become entries of this baseline.
    Accept {
        /// Its caps say how many seeds an entry needs.
        baseline: &'a Baseline,
        /// Whether a scenario that fails gets an entry too.
        known_failures: bool,
    },
    /// They must not fall behind this baseline.
    Gate(&'a Baseline),
}

/// What came of one case.
pub struct CaseResult {
    /// As reported.
    pub result: ScenarioResult,
    /// Its metrics over all seeds.
    pub samples: Samples,
    /// What a baseline is to hold of it, if that was the aim and it is acceptable.
    pub entry: Option<Entry>,
}

impl<'a> Suite<'a> {
    /// One seed each, judged by the checks alone.
    pub fn plain(software: &'a dyn Ecu) -> Self {
        Self {
            software,
            seeds: 1,
            aim: Aim::Checks,
        }
    }

    /// Works through `cases` in parallel, calling `progress` after each.
    pub fn run(
        &self,
        cases: &[Case<'_>],
        folder: &OutputFolder,
        progress: impl Fn() + Sync,
    ) -> Result<Vec<CaseResult>, OutputError> {
        cases
            .par_iter()
            .with_max_len(1)
            .map(|case| self.run_case(case, folder).inspect(|_| progress()))
            .collect()
    }

    /// One scenario's verdict, with nothing compared or written.
    pub fn verdict(&self, loaded: &Loaded) -> CaseResult {
        self.judged(loaded, String::new(), Keep::Nothing).0
    }

    /// With the outcome of the first seed.
    fn judged(&self, loaded: &Loaded, command: String, keep: Keep) -> (CaseResult, Outcome) {
        let scenario = &loaded.scenario;
        let mut outcomes = run_seeds(self.software, scenario, 0..self.seeds, keep);
        let mut result = run_result(loaded, self.software, &outcomes[0], command);
        result.bench_revision = Some(revision());
        loop {
            let samples = Samples::of(self.software, scenario, &outcomes);
            let mut case_result = CaseResult {
                result: self.at_worst(result.clone(), &samples.seeds, &outcomes),
                samples,
                entry: None,
            };
            let Some(seeds) = self.pursue_aim(&mut case_result, loaded, &outcomes) else {
                return (case_result, outcomes.swap_remove(0));
            };
            outcomes.extend(run_seeds(
                self.software,
                scenario,
                outcomes.len()..seeds,
                keep,
            ));
        }
    }

    fn run_case(&self, case: &Case<'_>, folder: &OutputFolder) -> Result<CaseResult, OutputError> {
        let scenario = &case.loaded.scenario;
        // Beside a baseline the other side is only drawn.
        let other_seeds = match self.aim {
            Aim::Gate(_) => 1,
            _ => self.seeds,
        };
        let keep = match folder.traces() {
            TracePolicy::None => Keep::ForCharts,
            _ => Keep::Everything,
        };
        let ((mut case_result, outcome), other) = rayon::join(
            || self.judged(&case.loaded, case.command.clone(), keep),
            || case.other.as_ref().map(|other| other.results(other_seeds)),
        );
        let CaseResult {
            result, samples, ..
        } = &mut case_result;
        if let Some(other) = &other {
            self.compare(result, &case.loaded, &outcome, samples, other);
        }

        let charts = charts(scenario, &outcome, other.as_ref());
        folder.write_scenario(
            result,
            &charts,
            outcome.trace.as_ref(),
            Some(&scenario.to_toml()),
        )?;
        let write = |file, bytes: &[u8]| folder.write_file(&format!("{}/{file}", result.id), bytes);
        if let Some(shown) = outcome.details.as_ref().and_then(|own| own.shown.as_ref()) {
            write(SHOWN_FILE, shown.to_toml().as_bytes())?;
        }
        if self.seeds > 1 {
            write(
                Samples::FILE,
                &serde_json::to_vec(&samples).expect("samples are plain data"),
            )?;
        }
        Ok(case_result)
    }

    /// `result` of the first seed, with the worst verdict and the failures of any.
    fn at_worst(
        &self,
        mut result: ScenarioResult,
        seeds: &[u64],
        outcomes: &[Outcome],
    ) -> ScenarioResult {
        // With a baseline the metrics are the check, so that no scenario is unchecked.
        let verdict = |outcome: &Outcome| match self.aim {
            Aim::Checks => outcome.verdict(),
            Aim::Accept { .. } | Aim::Gate(_) => outcome.verdict_if_checked(),
        };
        result.verdict = verdict(&outcomes[0]);
        for (seed, outcome) in seeds.iter().zip(outcomes) {
            let says_more = verdict(outcome) == result.verdict && result.cause.is_none();
            if verdict(outcome) < result.verdict || says_more {
                result.verdict = verdict(outcome);
                result.cause =
                    (outcome.cause()).map(|cause| format!("with `--seed {seed}`: {cause}"));
            }
        }
        for check in &mut result.checks {
            if let Some(failure) = later_failure(check, seeds, outcomes) {
                *check = failure;
            }
        }
        result
    }

    /// Adds to `case_result` what the aim asks, or returns the number of seeds that this needs.
    fn pursue_aim(
        &self,
        case_result: &mut CaseResult,
        loaded: &Loaded,
        outcomes: &[Outcome],
    ) -> Option<usize> {
        let CaseResult {
            result,
            samples,
            entry,
        } = case_result;
        let runs = Runs {
            software: self.software,
            loaded,
            first_seeds: self.seeds,
            samples,
            outcomes,
        };
        match (self.aim, result.verdict) {
            (Aim::Checks, _) | (_, Verdict::Error) => None,
            (
                Aim::Accept {
                    baseline,
                    known_failures,
                },
                verdict,
            ) => {
                if verdict != Verdict::Pass && !(verdict == Verdict::Fail && known_failures) {
                    return None;
                }
                let entry = entry.insert(Entry::of(&runs, known_failures));
                entry.mark_known(result);
                baseline.seeds_to_accept(entry)
            }
            (Aim::Gate(baseline), Verdict::NotApplicable)
                if !baseline.entries.contains_key(&loaded.id) =>
            {
                None
            }
            (Aim::Gate(baseline), _) => baseline.judge(&runs, result),
        }
    }

    fn compare(
        &self,
        result: &mut ScenarioResult,
        loaded: &Loaded,
        outcome: &Outcome,
        samples: &Samples,
        other: &Side,
    ) {
        let mut comparison = other.comparison.clone();
        result.notes.extend(other.notes.iter().cloned());
        if let Some(change) = other.bench_change {
            result.warnings.push(format!(
                "The bench changed since the earlier results ({}), so no difference from them is judged. Give `--against` the earlier controller, or run that again.",
                change.as_str()
            ));
        } else {
            let effect = PeriodEffect::between(&loaded.scenario, samples, &other.samples);
            comparison.differences = samples.less(&other.samples, &effect);
        }

        let stop = outcome
            .brake_onset
            .zip(outcome.metric("stopping_distance_m"));
        if let Some((onset, distance_m)) = stop.filter(|_| is_straight_stop(&loaded.scenario)) {
            let closed = !OpenLoop::is(self.software);
            let label = if closed {
                "closed loop"
            } else {
                "no controller"
            }
            .into();
            let other_stop = comparison
                .metrics
                .iter()
                .find(|metric| metric.name == "stopping_distance_m")
                .and_then(|metric| metric.value.clone().ok());
            result.reference_stops = [ReferenceStop { label, distance_m }]
                .into_iter()
                .chain(other_stop.map(|distance_m| ReferenceStop {
                    label: comparison.label.clone(),
                    distance_m,
                }))
                .chain(reference_stops(&loaded.scenario, onset))
                .collect();
            if closed && outcome.metric("valve_cycles") == Some(0.0) {
                result
                    .notes
                    .push("ABS never cycled, so this stop says nothing about it.".into());
            }
        }
        result.comparison = Some(comparison);
    }
}

/// Those of a procedure, or else of the trace, with the `other` side's laid over them.
fn charts(scenario: &Scenario, outcome: &Outcome, other: Option<&Side>) -> Vec<Chart> {
    let other = other.map(|side| (side.comparison.label.as_str(), side));
    match (&outcome.details, &outcome.trace) {
        (Some(details), _) => {
            let other = other.map(|(label, side)| (label, side.charts.as_slice()));
            brakebench_reports::procedure_charts::overlay(&details.charts, other)
        }
        (None, Some(trace)) => {
            let other = other.and_then(|(label, side)| Some((label, side.trace.as_ref()?)));
            run_charts(scenario, trace, &outcome.checks, other)
        }
        (None, None) => Vec::new(),
    }
}

/// The first failure of a check that passed at the first seed. Requirements and JUnit cases follow
/// the checks, so a check passes only if it does at every seed.
fn later_failure(check: &CheckResult, seeds: &[u64], outcomes: &[Outcome]) -> Option<CheckResult> {
    if check.status != CheckStatus::Pass {
        return None;
    }
    let fails =
        |other: &&CheckResult| other.name == check.name && other.status != CheckStatus::Pass;
    let mut failures = (seeds.iter().zip(outcomes).skip(1))
        .filter(|(_, outcome)| outcome.error().is_none())
        .filter_map(|(seed, outcome)| Some((seed, outcome.checks.iter().find(fails)?)));
    let (seed, first) = failures.next()?;
    let (count, all) = (1 + failures.count(), seeds.len());
    let own = first.reason.as_ref().map(|reason| format!(": {reason}"));
    Some(CheckResult {
        reason: Some(format!(
            "at {count} of {all} seeds, first with `--seed {seed}`{}",
            own.unwrap_or_default()
        )),
        ..first.clone()
    })
}
