//! Runs scenarios, compares and judges them, and writes each one's reports as it ends.

mod shown_seed;
mod worst_seed;

use brakebench_reports::{
    Comparison, OutputError, OutputFolder, ReferenceStop, ScenarioResult, TracePolicy, Verdict,
};
use brakebench_scenarios::Loaded;
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::run::{Keep, Outcome};
use rayon::prelude::*;

use crate::baseline::{AcceptedRun, Baseline, Entry, SeedRuns, missed_event, revision};
use crate::counterpart::CounterpartResults;
use crate::period::PeriodEffect;
use crate::reference_stops::{is_straight_stop, physical_limit, reference_stops};
use crate::run_charts::{procedure_charts, run_charts, shown_run};
use crate::run_result::{mark_if_not_repeatable, run_result};
use crate::samples::run_seeds;
use crate::{Counterpart, MetricsBySeed};
use shown_seed::{at_shown_seed, shown_place};
use worst_seed::with_worst_seeds;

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
    /// What is done with a baseline, beyond the checks.
    pub baseline_use: BaselineUse<'a>,
}

/// What a suite does with a baseline.
#[derive(Clone, Copy)]
pub enum BaselineUse<'a> {
    /// There is none, and the checks alone decide.
    None,
    /// The results are to become entries of this baseline.
    Accept {
        /// Its caps say how many seeds an entry needs.
        baseline: &'a Baseline,
        /// Whether a scenario that fails gets an entry too.
        known_failures: bool,
    },
    /// The results must not fall behind this baseline.
    Gate(&'a Baseline),
}

/// What came of one case.
pub struct CaseResult {
    /// As reported.
    pub result: ScenarioResult,
    /// Its metrics over all seeds.
    pub samples: MetricsBySeed,
    /// What a baseline is to hold of it, if it was run to be accepted and can be.
    pub entry: Option<Entry>,
    /// The curves that go with that entry.
    pub accepted_run: Option<AcceptedRun>,
}

impl<'a> Suite<'a> {
    /// One seed each, judged by the checks alone.
    pub fn plain(software: &'a dyn Ecu) -> Self {
        Self {
            software,
            seeds: 1,
            baseline_use: BaselineUse::None,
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
        self.run_and_judge(loaded, String::new(), Keep::Nothing).0
    }

    /// Runs as many seeds as are needed. Also returns their outcomes, of which the first has the trace.
    fn run_and_judge(
        &self,
        loaded: &Loaded,
        command: String,
        keep: Keep,
    ) -> (CaseResult, Vec<Outcome>) {
        let scenario = &loaded.scenario;
        let mut outcomes = run_seeds(self.software, scenario, 0..self.seeds, keep);
        let mut result = run_result(loaded, self.software, &outcomes[0], command);
        result.bench_revision = Some(revision());
        // With a baseline the metrics are the check, so that no scenario is unchecked.
        let verdict_of = match self.baseline_use {
            BaselineUse::None => Outcome::verdict,
            BaselineUse::Accept { .. } | BaselineUse::Gate(_) => Outcome::verdict_if_checked,
        };
        loop {
            let samples = MetricsBySeed::of(self.software, scenario, &outcomes);
            let mut case_result = CaseResult {
                result: with_worst_seeds(result.clone(), &samples.seeds, &outcomes, verdict_of),
                samples,
                entry: None,
                accepted_run: None,
            };
            let Some(seeds) = self.apply_baseline(&mut case_result, loaded, &outcomes) else {
                return (case_result, outcomes);
            };
            outcomes.extend(run_seeds(
                self.software,
                scenario,
                outcomes.len()..seeds,
                keep,
            ));
        }
    }

    /// Brings the result to the seed that failed. Returns the scenario with that seed, and its outcome.
    fn show_failing_seed(
        &self,
        case_result: &mut CaseResult,
        loaded: &Loaded,
        mut outcomes: Vec<Outcome>,
        keep: Keep,
    ) -> (Loaded, Outcome) {
        let CaseResult {
            result, samples, ..
        } = case_result;
        let (place, mut loaded) = (
            shown_place(result, &samples.seeds, &outcomes),
            loaded.clone(),
        );
        if place > 0 {
            loaded.scenario.seed = samples.seeds[place];
            if outcomes[place].trace.is_none() {
                outcomes[place] = run_seeds(self.software, &loaded.scenario, 0..1, keep).remove(0);
            }
        }
        let outcome = outcomes.swap_remove(place);
        if samples.seeds.len() > 1 {
            let shown = run_result(&loaded, self.software, &outcome, String::new());
            *result = at_shown_seed(std::mem::take(result), shown);
        }
        (loaded, outcome)
    }

    fn run_case(&self, case: &Case<'_>, folder: &OutputFolder) -> Result<CaseResult, OutputError> {
        // Beside a baseline a live other side is only drawn.
        let other_seeds = match self.baseline_use {
            BaselineUse::Gate(_) => 1,
            _ => self.seeds,
        };
        let keep = match folder.traces() {
            TracePolicy::None => Keep::ForCharts,
            _ => Keep::Everything,
        };
        let ((mut case_result, outcomes), other) = rayon::join(
            || self.run_and_judge(&case.loaded, case.command.clone(), keep),
            || {
                case.other
                    .as_ref()
                    .map(|other| other.results(&case.loaded.id, other_seeds))
            },
        );
        case_result.accepted_run = (case_result.entry.as_ref())
            .map(|entry| AcceptedRun::new(entry, &case.loaded.scenario, &outcomes[0]));
        let (loaded, outcome) =
            self.show_failing_seed(&mut case_result, &case.loaded, outcomes, keep);
        let CaseResult {
            result, samples, ..
        } = &mut case_result;
        if let Some(Counterpart::Live { software, .. }) = &case.other {
            mark_if_not_repeatable(result, *software);
        }
        let other = (case.other.as_ref().zip(other))
            .map(|(side, results)| side.at_seed_of(result, results));
        if let Some(other) = &other {
            self.compare(result, &loaded, &outcome, samples, other);
        }

        let side = other
            .as_ref()
            .map(|side| (side.comparison.label.as_str(), side));
        let plain_trace = outcome.trace.as_ref().filter(|_| outcome.details.is_none());
        let other_trace = plain_trace
            .and(side)
            .and_then(|(label, side)| Some((label, side.trace.as_ref()?)));
        let charts = match plain_trace {
            Some(trace) => run_charts(&loaded.scenario, trace, &outcome.checks, other_trace),
            None => procedure_charts(
                &outcome,
                side.map(|(label, side)| (label, side.charts.as_slice())),
            ),
        };
        let shown = outcome.details.as_ref().and_then(|own| own.shown.as_ref());
        let run = (outcome.trace.as_ref())
            .map(|trace| shown_run(shown.unwrap_or(&loaded.scenario), trace, other_trace));
        folder.write_scenario(result, &charts, run, Some(&loaded.scenario.to_toml()))?;
        let write = |file, bytes: &[u8]| folder.write_file(&format!("{}/{file}", result.id), bytes);
        if let Some(shown) = shown {
            write(SHOWN_FILE, shown.to_toml().as_bytes())?;
        }
        if self.seeds > 1 {
            write(
                MetricsBySeed::FILE,
                &serde_json::to_vec(&samples).expect("samples are plain data"),
            )?;
        }
        Ok(case_result)
    }

    /// Adds to `case_result` what the baseline says of it, or returns the number of seeds that this needs.
    fn apply_baseline(
        &self,
        case_result: &mut CaseResult,
        loaded: &Loaded,
        outcomes: &[Outcome],
    ) -> Option<usize> {
        let CaseResult {
            result,
            samples,
            entry,
            ..
        } = case_result;
        let runs = SeedRuns {
            software: self.software,
            loaded,
            first_seeds: self.seeds,
            samples,
            outcomes,
        };
        match (self.baseline_use, result.verdict) {
            (BaselineUse::None, _) | (_, Verdict::Error) => None,
            (
                BaselineUse::Accept {
                    baseline,
                    known_failures,
                },
                verdict,
            ) => {
                if verdict != Verdict::Pass && !(verdict == Verdict::Fail && known_failures) {
                    return None;
                }
                let mut seeds = samples.seeds.iter().zip(outcomes);
                if let Some((seed, event)) =
                    seeds.find_map(|(seed, each)| Some((seed, missed_event(each)?)))
                {
                    result.cause = Some(format!(
                        "with `--seed {seed}`: {}. A test that did not take place cannot be accepted; change the scenario so that it does, or leave it out of the targets",
                        event.cause
                    ));
                    return None;
                }
                let entry = entry.insert(Entry::of(&runs, known_failures));
                entry.mark_known(result);
                baseline.seeds_to_accept(entry)
            }
            (BaselineUse::Gate(baseline), Verdict::NotApplicable)
                if !baseline.entries.contains_key(&loaded.id) =>
            {
                None
            }
            (BaselineUse::Gate(baseline), _) => baseline.judge(&runs, result),
        }
    }

    fn compare(
        &self,
        result: &mut ScenarioResult,
        loaded: &Loaded,
        outcome: &Outcome,
        samples: &MetricsBySeed,
        other: &CounterpartResults,
    ) {
        let mut comparison = other.comparison.clone();
        result.notes.extend(other.notes.iter().cloned());
        if let Some(change) = other.bench_change {
            result.verdict = result.verdict.min(Verdict::Fail);
            let cause = format!(
                "The bench changed since the earlier results of `{}` ({}), so no difference from them is judged. Give `--against` the earlier controller, or run that controller again.",
                result.id,
                change.as_str()
            );
            result.cause = Some(
                result
                    .cause
                    .take()
                    .map_or(cause.clone(), |own| format!("{own}\n{cause}")),
            );
        } else {
            let effect = PeriodEffect::between(&loaded.scenario, samples, &other.samples);
            comparison.differences = samples.differences_from(&other.samples, &effect);
            if samples.seeds.len() > 1 {
                comparison.unpaired = samples.unpaired(&other.samples, &comparison.differences);
            }
        }

        let stop = outcome
            .brake_onset
            .zip(outcome.metric("stopping_distance_m"));
        if let Some((onset, distance_m)) = stop.filter(|_| is_straight_stop(&loaded.scenario)) {
            let closed = !OpenLoop::is(self.software);
            let is_gated = comparison.label == Comparison::ACCEPTED;
            let label = match (is_gated, closed) {
                (true, _) => "now",
                (_, true) => "closed loop",
                _ => "no controller",
            }
            .into();
            // The search for the best pedal says nothing about a regression, and takes many runs.
            let references = match is_gated {
                true => Vec::from_iter(physical_limit(&loaded.scenario, onset)),
                false => reference_stops(&loaded.scenario, onset),
            };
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
                .chain(references)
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
