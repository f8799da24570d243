//! Runs scenarios, compares and judges them, and writes each one's reports as it ends.

use brakebench_reports::{
    Chart, CheckResult, CheckStatus, OutputError, OutputFolder, ReferenceStop, ScenarioResult,
    Verdict,
};
use brakebench_scenarios::{Loaded, Scenario};
use rayon::prelude::*;

use super::baseline::Baseline;
use super::other_side::Side;
use super::reference_stops::{is_straight_stop, reference_stops};
use super::{OtherSide, Samples, presentation};
use crate::ecu::{OpenLoop, Software};
use crate::run::Outcome;

/// In a procedure's results, the scenario that repeats its trace.
pub(super) const SHOWN_FILE: &str = "trace.toml";

/// One scenario of a suite.
pub struct Case<'a> {
    /// The scenario, its names already checked.
    pub loaded: Loaded,
    /// The command that repeats it alone.
    pub command: String,
    /// What to compare it with.
    pub other: Option<OtherSide<'a>>,
}

/// What is common to a suite's scenarios.
pub struct Suite<'a> {
    /// The controller under test.
    pub software: &'a dyn Software,
    /// How many seeds each scenario runs with. Every one of them must pass.
    pub seeds: usize,
    /// Whether the metrics are the check, so that no scenario is unchecked.
    pub metrics_are_checked: bool,
    /// What the metrics must not fall behind.
    pub baseline: Option<&'a Baseline>,
}

/// What came of one case.
pub struct Studied {
    /// As reported.
    pub result: ScenarioResult,
    /// Its metrics over all seeds.
    pub samples: Samples,
}

impl<'a> Suite<'a> {
    /// One seed each, judged by the checks alone.
    pub fn plain(software: &'a dyn Software) -> Self {
        Self {
            software,
            seeds: 1,
            metrics_are_checked: false,
            baseline: None,
        }
    }

    /// Works through `cases` in parallel, calling `progress` after each.
    pub fn run(
        &self,
        cases: &[Case<'_>],
        folder: &OutputFolder,
        progress: impl Fn() + Sync,
    ) -> Result<Vec<Studied>, OutputError> {
        cases
            .par_iter()
            .with_max_len(1)
            .map(|case| self.study(case, folder).inspect(|_| progress()))
            .collect()
    }

    /// One scenario's verdict, with nothing compared or written.
    pub fn verdict(&self, loaded: &Loaded) -> Studied {
        self.judged(loaded, String::new()).0
    }

    /// With the outcome of the first seed.
    fn judged(&self, loaded: &Loaded, command: String) -> (Studied, Outcome) {
        let (samples, mut outcomes) = Samples::run(self.software, &loaded.scenario, self.seeds);
        let mut result = presentation::result(loaded, self.software, &outcomes[0], command);
        self.judge(&mut result, loaded, &samples, &outcomes);
        (Studied { result, samples }, outcomes.swap_remove(0))
    }

    fn study(&self, case: &Case<'_>, folder: &OutputFolder) -> Result<Studied, OutputError> {
        let scenario = &case.loaded.scenario;
        // Beside a baseline the other side is only drawn.
        let other_seeds = self.baseline.map_or(self.seeds, |_| 1);
        let ((mut studied, outcome), other) = rayon::join(
            || self.judged(&case.loaded, case.command.clone()),
            || case.other.as_ref().map(|other| other.results(other_seeds)),
        );
        let Studied { result, samples } = &mut studied;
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
        if let Some(shown) = outcome.exhibits.as_ref().and_then(|own| own.shown.as_ref()) {
            write(SHOWN_FILE, shown.to_toml().as_bytes())?;
        }
        if self.seeds > 1 {
            write(
                Samples::FILE,
                &serde_json::to_vec(&samples).expect("samples are plain data"),
            )?;
        }
        Ok(studied)
    }

    /// The worst verdict of any seed, and then the baseline's.
    fn judge(
        &self,
        result: &mut ScenarioResult,
        loaded: &Loaded,
        samples: &Samples,
        outcomes: &[Outcome],
    ) {
        let verdict = |outcome: &Outcome| {
            if self.metrics_are_checked {
                outcome.verdict_if_checked()
            } else {
                outcome.verdict()
            }
        };
        result.verdict = verdict(&outcomes[0]);
        for (seed, outcome) in samples.seeds.iter().zip(outcomes) {
            if verdict(outcome) < result.verdict {
                result.verdict = verdict(outcome);
                result.cause =
                    (outcome.cause()).map(|cause| format!("with `--seed {seed}`: {cause}"));
            }
        }
        for check in &mut result.checks {
            if let Some(failure) = later_failure(check, &samples.seeds, outcomes) {
                *check = failure;
            }
        }
        // A function that the controller had when the baseline was accepted must not vanish.
        let applies = |baseline: &&Baseline| match result.verdict {
            Verdict::NotApplicable => baseline.entries.contains_key(&loaded.id),
            verdict => verdict != Verdict::Error,
        };
        if let Some(baseline) = self.baseline.filter(applies) {
            let comparison = baseline.compare(&loaded.id, &loaded.scenario, samples);
            if !comparison.is_met() {
                result.verdict = result.verdict.min(Verdict::Fail);
            }
            result.baseline = Some(comparison);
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
        comparison.differences = samples.less(&other.samples);
        result.notes.extend(other.notes.iter().cloned());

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
    match (&outcome.exhibits, &outcome.trace) {
        (Some(exhibits), _) => {
            let other = other.map(|(label, side)| (label, side.charts.as_slice()));
            super::procedure::overlay(&exhibits.charts, other)
        }
        (None, Some(trace)) => {
            let other = other.and_then(|(label, side)| Some((label, side.trace.as_ref()?)));
            presentation::charts(scenario, trace, &outcome.checks, other)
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
        .filter(|(_, outcome)| outcome.error.is_none())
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
