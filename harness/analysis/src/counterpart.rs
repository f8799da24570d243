//! What a result is compared with: another controller or calibration, or earlier results.

use std::path::Path;

use brakebench_interface::Clock;
use brakebench_logs::{CsvTable, Trace};
use brakebench_reports::{BenchChange, Chart, Comparison, ScenarioResult, Summary, Verdict};
use brakebench_scenarios as scenarios;
use brakebench_scenarios::{Loaded, Overrides, Scenario};
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::run::{Keep, Outcome};
use brakebench_text::Error;

use crate::MetricsBySeed;
use crate::baseline::{
    AcceptedRuns, Entry, FIRST_REVISION, StoredRevision, checks_lost_since, fingerprint,
};
use crate::samples::{if_whole, run_seeds};

/// What one scenario's results are compared with.
pub enum Counterpart<'a> {
    /// It is run now, with the same noise.
    Live {
        /// What reports call it.
        label: String,
        /// Its controller.
        software: &'a dyn Ecu,
        /// The scenario, with its calibration.
        scenario: Box<Scenario>,
    },
    /// It was read from a results folder.
    Stored(Box<CounterpartResults>),
    /// It is what a baseline holds.
    Accepted {
        /// The scenario's entry.
        entry: &'a Entry,
        /// The curves that were kept with the baseline.
        runs: &'a AcceptedRuns,
    },
}

/// The results of a counterpart.
#[derive(Clone)]
pub struct CounterpartResults {
    pub(super) comparison: Comparison,
    pub(super) samples: MetricsBySeed,
    pub(super) trace: Option<Trace>,
    /// The seed of that trace or of the charts, if there are any.
    pub(super) drawn_seed: Option<u64>,
    /// A procedure's.
    pub(super) charts: Vec<Chart>,
    pub(super) notes: Vec<String>,
    /// Set if differences from it would be the bench's and not the controller's.
    pub(super) bench_change: Option<BenchChange>,
}

fn read_trace(path: &Path) -> Result<Trace, Error> {
    let sheet = CsvTable::read(path, &["time_s"])?;
    let mut trace = Trace::new(sheet.header());
    sheet.for_each_row(&Vec::from_iter(0..sheet.header().len()), |row| {
        trace.push_row(row);
        trace.check_storage()
    })?;
    Ok(trace)
}

/// The controller's period, which is that of its trace's rows.
fn period_us(trace: &Trace) -> Option<u32> {
    Clock::micros(trace.column("time_s")?.nth(1)?)
        .try_into()
        .ok()
}

impl<'a> Counterpart<'a> {
    /// The same scenario with no controller.
    pub fn open_loop(scenario: &Scenario) -> Self {
        Self::Live {
            label: Comparison::OPEN_LOOP.into(),
            software: &OpenLoop,
            scenario: Box::new(scenario.clone()),
        }
    }

    /// The results that `folder`, which `summary` was read from, holds for `loaded`.
    pub fn stored(folder: &Path, summary: &Summary, loaded: &Loaded) -> Result<Self, Error> {
        let ids = summary.scenarios.iter().map(|result| &result.id);
        let Some(result) = summary
            .scenarios
            .iter()
            .find(|result| result.id == loaded.id)
        else {
            return Err(Error::in_file(
                folder,
                format!(
                    "holds no results for `{}`{}",
                    loaded.id,
                    brakebench_text::did_you_mean(&loaded.id, ids)
                ),
            ));
        };
        let file = |name| folder.join(&result.id).join(name);
        let mut samples = MetricsBySeed::stored(folder, result)?;
        // A procedure is not compared by a trace, and may have left none.
        let is_plain = loaded.scenario.procedure.is_none();
        let has_trace = is_plain && file("trace.csv").exists();
        let trace = (has_trace.then(|| read_trace(&file("trace.csv")))).transpose()?;
        samples.period_us = samples.period_us.or(trace.as_ref().and_then(period_us));

        let mut notes = Vec::new();
        if is_plain && !has_trace {
            notes.push(
                "The earlier results have no trace, so only their figures are compared.".into(),
            );
        }
        let earlier = scenarios::load_one(
            &file("scenario.toml").to_string_lossy(),
            &Overrides::default(),
        )?;
        let since = StoredRevision(result.bench_revision.unwrap_or(FIRST_REVISION));
        // A check that comes or goes with a signal of the controller is no edit.
        let differs = checks_lost_since(&fingerprint(&earlier.scenario), loaded).is_none();
        let bench_change = since.change(loaded, differs);
        if differs && bench_change.is_none() {
            notes.push("The earlier results are of a scenario that has been edited since.".into());
        }
        // New physics moves every metric, which the record cannot tell from a new definition.
        let is_redefined = |name: &str| bench_change.is_none() && since.has_redefined(name);
        let mut metrics = if_whole(result.verdict, &result.metrics).to_vec();
        metrics.retain(|metric| !is_redefined(&metric.name));
        let redefined = samples.metrics.extract_if(.., |name, _| is_redefined(name));
        let redefined = Vec::from_iter(redefined.map(|(name, _)| name)).join(", ");
        if !redefined.is_empty() {
            notes.push(format!(
                "Not compared, as the bench has defined them anew: {redefined}."
            ));
        }
        let comparison = Comparison {
            label: "earlier results".into(),
            verdict: result.verdict,
            metrics,
            ..Comparison::default()
        };
        Ok(Self::Stored(Box::new(CounterpartResults {
            comparison,
            samples,
            drawn_seed: trace.as_ref().map(|_| result.seed),
            trace,
            bench_change,
            charts: Vec::new(),
            notes,
        })))
    }

    /// Whether it comes from a bench that has changed too much since for a comparison.
    pub fn is_of_another_bench(&self) -> bool {
        matches!(self, Self::Stored(stored) if stored.bench_change.is_some())
    }

    /// Its results for the scenario `id`, running it with `seeds` seeds if it is live.
    pub(super) fn results(&self, id: &str, seeds: usize) -> CounterpartResults {
        match self {
            Self::Stored(stored) => CounterpartResults::clone(stored),
            Self::Live {
                label,
                software,
                scenario,
            } => live(label, *software, scenario, seeds),
            Self::Accepted { entry, runs } => {
                let run = runs.of(id, entry);
                let missing = "The accepted run is not drawn, as the baseline's file of runs is missing or from \
                    another time. `accept` writes that file beside the baseline; commit both.";
                CounterpartResults {
                    comparison: Comparison {
                        label: Comparison::ACCEPTED.into(),
                        verdict: match entry
                            .known
                            .values()
                            .any(|record| record.failed.contains(&true))
                        {
                            true => Verdict::Fail,
                            false => Verdict::Pass,
                        },
                        ..Comparison::default()
                    },
                    samples: entry.samples.clone(),
                    trace: run.as_ref().and_then(|run| run.trace()),
                    drawn_seed: run.as_ref().map(|run| run.seed),
                    charts: run.as_ref().map(|run| run.charts()).unwrap_or_default(),
                    notes: Vec::from_iter(run.is_none().then(|| missing.into())),
                    bench_change: None,
                }
            }
        }
    }

    /// Its `results` with the metrics, and if possible the curves, of the seed that `ours` shows.
    pub(super) fn at_seed_of(
        &self,
        ours: &ScenarioResult,
        mut results: CounterpartResults,
    ) -> CounterpartResults {
        if let Self::Live {
            label,
            software,
            scenario,
        } = self
        {
            if ours.seed == scenario.seed {
                return results;
            }
            let reseeded = Scenario {
                seed: ours.seed,
                ..Scenario::clone(scenario)
            };
            let mut shown = live(label, *software, &reseeded, 1);
            shown.comparison.verdict = results.comparison.verdict;
            return CounterpartResults {
                samples: results.samples,
                notes: results.notes,
                ..shown
            };
        }
        if results.drawn_seed != Some(ours.seed) || results.comparison.metrics.is_empty() {
            let same_seed = results.samples.at_seed(ours.seed, &ours.metrics);
            results.comparison.metrics = same_seed.unwrap_or(results.comparison.metrics);
        }
        if let Some(seed) = results.drawn_seed.filter(|&seed| seed != ours.seed) {
            let label = &results.comparison.label;
            results.notes.push(format!(
                "The grey curves ({label}) had other noise: their seed was {seed}."
            ));
        }
        results
    }
}

fn live(label: &str, software: &dyn Ecu, scenario: &Scenario, seeds: usize) -> CounterpartResults {
    let mut outcomes = run_seeds(software, scenario, 0..seeds, Keep::ForCharts);
    let samples = MetricsBySeed::of(software, scenario, &outcomes);
    let verdict = outcomes.iter().map(Outcome::verdict).min();
    let errors = (samples.seeds.iter().zip(&outcomes))
        .filter_map(|(seed, outcome)| Some((seed, outcome.error()?)));
    let note = errors.clone().next().map(|(seed, cause)| match seeds {
        1 => format!("The {label} run was not completed: {cause}."),
        _ => format!(
            "The {label} run was not completed at {} of {seeds} seeds. With seed {seed}: {cause}.",
            errors.count()
        ),
    });
    let first = outcomes.swap_remove(0);
    CounterpartResults {
        notes: Vec::from_iter(note),
        comparison: Comparison {
            label: label.into(),
            verdict: verdict.unwrap_or_default(),
            metrics: if_whole(first.verdict(), &first.metrics).to_vec(),
            ..Comparison::default()
        },
        samples,
        trace: first.trace,
        drawn_seed: Some(scenario.seed),
        bench_change: None,
        charts: first.details.map(|own| own.charts).unwrap_or_default(),
    }
}
