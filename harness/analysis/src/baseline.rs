//! Accepted results, and the test of whether a controller has fallen behind them.
//!
//! ABS cycles drift in phase after any change, so traces cannot be judged against each other. Means over seeds can.

mod accepted_runs;
mod file;
mod gate;
mod known;
mod lost_checks;
mod revision;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use brakebench_procedures::{better_of, default_tolerance};
use brakebench_reports::{
    BaselineComparison, BaselineMetric, Change, FailureKind, ScenarioResult, Verdict,
};
use brakebench_scenarios::{Loaded, Scenario};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::judge::Tolerance;
use brakebench_sim::run::{Keep, Outcome};
use indexmap::IndexMap;

use crate::period::PeriodEffect;
use crate::samples::{common_seeds, run_seeds};
use crate::{MAX_SEEDS, MetricsBySeed};
pub use accepted_runs::{AcceptedRun, AcceptedRuns};
pub use file::BaselineFile;
use gate::{Certainty, Gate, OutlierRule, is_too_noisy};
pub use known::FailureRecord;
pub(crate) use known::missed_event;
pub use lost_checks::checks_lost_since;
pub(super) use revision::StoredRevision;
pub use revision::{
    FIRST_REVISION, Parts, Revisions, built_in_sources, fingerprint, procedure_kind, revision,
};

/// The seeds of a new baseline, which fill the lanes four times.
pub const DEFAULT_SEEDS: usize = 16;
/// The default chance that noise alone fails a harmless change, over the whole baseline.
const FALSE_ALARM_PERCENT: f64 = 1.0;
/// An entry takes the seeds that it would need in a file of this many tests, about those of the
/// standard suite, so that it does not depend on what is accepted with it.
const PLANNED_TESTS: f64 = 4000.0;

/// The most seeds that a scenario takes which began with `first`.
pub fn most_seeds(first: usize) -> usize {
    (8 * first).min(MAX_SEEDS)
}

/// The factor on the spread of `seeds` when `accept` asks whether they are enough. It falls to 1 at
/// the most seeds: a few can miss the rare bad runs of an ABS, and look far quieter than they are.
fn spread_factor(seeds: usize, first: usize) -> f64 {
    (most_seeds(first) as f64 / seeds as f64).sqrt()
}

/// What a baseline file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Baseline {
    /// The chance that noise alone fails a harmless change, shared among all that varies.
    pub false_alarm_percent: f64,
    /// By metric, where the user has set them.
    pub tolerances: BTreeMap<String, Tolerance>,
    /// By scenario id.
    pub entries: BTreeMap<String, Entry>,
}

/// One accepted scenario.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The [`revision()`] of the bench that ran it.
    pub revision: u32,
    /// Its [`fingerprint`].
    pub fingerprint: String,
    /// The seeds that were asked for. It has more if it is noisy.
    pub first_seeds: usize,
    /// Its metrics.
    pub samples: MetricsBySeed,
    /// What it fails, or may fail by noise alone.
    pub known: IndexMap<FailureKind, FailureRecord>,
}

/// The runs of one scenario so far.
pub struct SeedRuns<'a> {
    /// The controller under test.
    pub software: &'a dyn Ecu,
    /// The scenario.
    pub loaded: &'a Loaded,
    /// The seeds that were asked for.
    pub first_seeds: usize,
    /// The metrics of every seed.
    pub samples: &'a MetricsBySeed,
    /// The outcome of every seed.
    pub outcomes: &'a [Outcome],
}

impl Entry {
    /// What a baseline keeps of `runs`.
    pub fn of(runs: &SeedRuns<'_>, known_failures: bool) -> Self {
        let mut known = known::records(runs.outcomes);
        let spread_factor = spread_factor(runs.samples.seeds.len(), runs.first_seeds);
        known.retain(|_, record| known_failures && record.may_fail(spread_factor));
        Self {
            revision: revision(),
            fingerprint: fingerprint(&runs.loaded.scenario),
            first_seeds: runs.first_seeds,
            samples: runs.samples.clone(),
            known,
        }
    }

    /// Whether `samples` and `outcomes` are just as accepted, at the seeds that were.
    fn is_repeated_by(&self, samples: &MetricsBySeed, outcomes: &[Outcome]) -> bool {
        let common = common_seeds(&self.samples.seeds, &samples.seeds);
        let same_metric = |(name, accepted): (&String, &Vec<Option<f64>>)| {
            let now = |place: usize| samples.metrics.get(name)?[place].map(file::as_stored);
            StoredRevision(self.revision).has_redefined(name)
                || (common.iter())
                    .all(|&[at, place]| accepted[at].map(file::as_stored) == now(place))
        };
        self.samples.metrics.iter().all(same_metric)
            && known::are_repeated(&self.known, outcomes, &common)
    }

    /// Whether the controller of `runs` still does just what was accepted. What it does only at
    /// other seeds is then no regression, though it is news.
    fn is_unchanged_in(&self, runs: &SeedRuns<'_>) -> bool {
        let repeats_every_seed = || {
            let scenario = Scenario {
                seed: self.samples.seeds[0],
                ..runs.loaded.scenario.clone()
            };
            // A fault that strikes at one seed in fifty would slip through the first few.
            let places = 0..self.samples.seeds.len();
            let outcomes = run_seeds(runs.software, &scenario, places, Keep::Nothing);
            self.is_repeated_by(
                &MetricsBySeed::of(runs.software, &scenario, &outcomes),
                &outcomes,
            )
        };
        let common = common_seeds(&self.samples.seeds, &runs.samples.seeds);
        self.is_repeated_by(runs.samples, runs.outcomes)
            && (common.len() == self.samples.seeds.len() || repeats_every_seed())
    }

    /// Marks the failures in the `result` that it was made from.
    pub(super) fn mark_known(&self, result: &mut ScenarioResult) {
        result.failing = known::as_accepted(&self.known);
        result.known_failure = result.verdict == Verdict::Fail;
    }
}

impl Default for Baseline {
    fn default() -> Self {
        Self {
            false_alarm_percent: FALSE_ALARM_PERCENT,
            tolerances: BTreeMap::new(),
            entries: BTreeMap::new(),
        }
    }
}

impl Baseline {
    /// The most seeds that any entry began with.
    pub fn seeds(&self) -> Option<usize> {
        self.entries.values().map(|entry| entry.first_seeds).max()
    }

    /// Whether it was accepted with failures.
    pub fn has_known_failures(&self) -> bool {
        self.entries.values().any(|entry| !entry.known.is_empty())
    }

    fn tolerance(&self, metric: &str) -> Tolerance {
        (self.tolerances.get(metric).copied()).unwrap_or_else(|| default_tolerance(metric))
    }

    /// One test's share of the false alarms. This is Bonferroni's correction, over the whole file so
    /// that a part of it is judged alike.
    fn significance_level(&self) -> f64 {
        let varies = |values: &&Vec<Option<f64>>| values.iter().any(|value| *value != values[0]);
        let tests = self.entries.values().map(|entry| {
            // A known failure has a share and a margin, and that of a signal has a time too.
            let times = entry.known.values().map(|record| &record.times_outside_s);
            entry
                .samples
                .metrics
                .values()
                .chain(times)
                .filter(varies)
                .count()
                + 2 * entry.known.len()
        });
        self.false_alarm_percent / 100.0 / tests.sum::<usize>().max(1) as f64
    }

    fn noisy_at<'a>(&self, entry: &'a Entry, chance: f64, spread_factor: f64) -> Vec<&'a str> {
        let noisy = entry.samples.metrics.iter().filter(|(name, values)| {
            let seeds = most_seeds(entry.first_seeds);
            is_too_noisy(values, &self.tolerance(name), seeds, chance, spread_factor)
        });
        noisy.map(|(name, _)| name.as_str()).collect()
    }

    /// The metrics of `entry` whose noise exceeds their cap, with as many seeds as a run may take.
    pub fn too_noisy<'a>(&self, entry: &'a Entry) -> Vec<&'a str> {
        self.noisy_at(entry, self.significance_level(), 1.0)
    }

    /// How many seeds `entry` should have, if that is more than it has.
    pub fn seeds_to_accept(&self, entry: &Entry) -> Option<usize> {
        let (seeds, most) = (entry.samples.seeds.len(), most_seeds(entry.first_seeds));
        let chance = self.false_alarm_percent / 100.0 / PLANNED_TESTS;
        let spread_factor = spread_factor(seeds, entry.first_seeds);
        let needs_more = !self.noisy_at(entry, chance, spread_factor).is_empty()
            || entry
                .known
                .values()
                .any(|record| record.is_borderline(spread_factor));
        (needs_more && seeds < most).then_some((2 * seeds).min(most))
    }

    /// Sets `runs` against their entry and tells `result`, which has the verdict of their checks.
    /// Returns a number of seeds if an alarm must first be confirmed with so many.
    pub fn judge(&self, runs: &SeedRuns<'_>, result: &mut ScenarioResult) -> Option<usize> {
        let (comparison, wanted) = match self.comparable_entry(runs.loaded) {
            Ok(entry) => self.compare(entry, runs, result),
            Err(reason) => (reason, None),
        };
        result.baseline = Some(comparison);
        result.warnings.extend(result.outlier_warnings());
        // A function that the controller had when the baseline was accepted must not vanish.
        if result.is_off_baseline() || result.verdict == Verdict::NotApplicable {
            result.verdict = result.verdict.min(Verdict::Fail);
        } else {
            let took_place = runs
                .outcomes
                .iter()
                .all(|each| missed_event(each).is_none());
            result.known_failure =
                result.verdict == Verdict::Fail && !result.failing.is_empty() && took_place;
        }
        wanted
    }

    /// The entry that `loaded` can be compared with, or why there is none.
    pub(crate) fn comparable_entry(&self, loaded: &Loaded) -> Result<&Entry, BaselineComparison> {
        let entry = self
            .entries
            .get(&loaded.id)
            .ok_or(BaselineComparison::Missing)?;
        let lost = checks_lost_since(&entry.fingerprint, loaded);
        match (
            StoredRevision(entry.revision).change(loaded, lost.is_none()),
            lost,
        ) {
            (Some(change), _) => Err(BaselineComparison::BenchChanged(change)),
            (None, None) => Err(BaselineComparison::Edited),
            (None, Some(lost)) if lost.is_empty() => Ok(entry),
            (None, Some(lost)) => Err(BaselineComparison::ChecksLost(lost)),
        }
    }

    fn compare(
        &self,
        entry: &Entry,
        runs: &SeedRuns<'_>,
        result: &mut ScenarioResult,
    ) -> (BaselineComparison, Option<usize>) {
        let (now, stored, chance) = (
            runs.samples,
            StoredRevision(entry.revision),
            self.significance_level(),
        );
        let is_unchanged = LazyCell::new(|| entry.is_unchanged_in(runs));
        let is_unchanged = || *is_unchanged;
        let gate = Gate::new(&entry.samples.seeds, &now.seeds, chance, &is_unchanged);
        let effect = PeriodEffect::between(&runs.loaded.scenario, now, &entry.samples);
        let tolerance =
            |name: &str| Some(self.tolerance(name)).filter(|_| !stored.has_redefined(name));
        let too_noisy = self.noisy_at(entry, chance, 1.0);

        let mut certainty = Certainty::None;
        let metrics = entry.samples.metrics.iter().filter_map(|(name, accepted)| {
            let current = now.metrics.get(name).map_or(&[][..], Vec::as_slice);
            let Some(tolerance) = tolerance(name) else {
                return Some(BaselineMetric {
                    name: name.clone(),
                    baseline_mean: gate::mean(accepted).map(|mean| mean.value),
                    current_mean: gate::mean(current).map(|mean| mean.value),
                    allowed_change: 0.0,
                    change: Change::NotCompared,
                    too_noisy: false,
                    outlier: None,
                    spreads: None,
                });
            };
            let mean = gate::mean(accepted)?.value;
            let bounds = [tolerance.floor_at(mean), tolerance.cap_at(mean)];
            let bounds = bounds.map(|bound| bound + effect.on(name));
            let better = better_of(&runs.loaded.scenario, name)?;
            let shift = gate.shift([accepted, current], better, bounds, OutlierRule::Recurring)?;
            certainty = certainty.max(shift.certainty);
            Some(BaselineMetric {
                name: name.clone(),
                baseline_mean: Some(shift.before),
                current_mean: shift.now,
                allowed_change: shift.allowed,
                change: shift.change,
                outlier: shift.outlier,
                spreads: gate.spreads([accepted, current], &shift),
                too_noisy: too_noisy.contains(&name.as_str()),
            })
        });
        let comparison = BaselineComparison::Compared(metrics.collect());

        if !self.has_known_failures() {
            // The gate fails whatever further seeds would show.
            if result.verdict == Verdict::Fail {
                certainty = Certainty::Certain;
            }
        } else {
            let judged = known::compare(entry, runs.outcomes, &gate, tolerance);
            certainty = judged
                .iter()
                .map(|(_, own)| *own)
                .fold(certainty, Certainty::max);
            result.failing = judged.into_iter().map(|(failing, _)| failing).collect();
        }
        let most = most_seeds(entry.first_seeds.max(runs.first_seeds));
        let needs_more = certainty == Certainty::Suspected && now.seeds.len() < most;
        (
            comparison,
            needs_more.then_some((2 * now.seeds.len()).min(most)),
        )
    }
}
