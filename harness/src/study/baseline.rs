//! Accepted metrics, and the test of whether a controller has fallen behind them.
//!
//! ABS cycles drift in phase after any change, so traces cannot be compared. Means over seeds can.

mod file;

use std::collections::BTreeMap;

use brakebench_reports::{BaselineComparison, BaselineMetric, Better, Change};
use brakebench_scenarios::Scenario;
use xxhash_rust::xxh3::Xxh3Default;

use super::Samples;
use super::statistics::Mean;
use crate::judge::{MetricKind, Tolerance};
pub use file::BaselineFile;

/// The seeds of a new baseline, which fill the lanes four times.
pub const DEFAULT_SEEDS: usize = 16;
/// The default chance that noise alone fails a harmless change, over the whole baseline.
const FALSE_ALARM_PERCENT: f64 = 1.0;

/// What a baseline file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Baseline {
    /// The chance that noise alone fails a harmless change, shared among the metrics that vary.
    pub false_alarm_percent: f64,
    /// By metric, where the user has set them.
    pub tolerances: BTreeMap<String, Tolerance>,
    /// By scenario id.
    pub entries: BTreeMap<String, Entry>,
}

/// One accepted scenario.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Its [`fingerprint`].
    pub fingerprint: String,
    /// Its metrics.
    pub samples: Samples,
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

/// Changes when the test does. Seed, labels and what the controller is told are not the test.
///
/// Keys at their defaults are left out, so that a release with new keys keeps old fingerprints.
pub fn fingerprint(scenario: &Scenario) -> String {
    const LABELS: [&str; 4] = ["seed", "description", "vehicle.name", "tyre.name"];
    let defaults: BTreeMap<_, _> = Scenario::default().settings().into_iter().collect();
    let mut settings = scenario.settings();
    settings.retain(|(key, value)| {
        !LABELS.contains(&key.as_str())
            && !key.starts_with("controller.")
            && defaults.get(key) != Some(value)
    });
    settings.sort_by(|a, b| a.0.cmp(&b.0));
    let mut hash = Xxh3Default::new();
    for (key, value) in settings {
        hash.update(format!("{key} = {value}\n").as_bytes());
    }
    // Later patches win, so their order is part of the road.
    scenario
        .road
        .patch
        .iter()
        .for_each(|patch| hash.update(patch.name.as_bytes()));
    format!("{:016x}", hash.digest())
}

impl Baseline {
    /// The most seeds that any entry has.
    pub fn seeds(&self) -> Option<usize> {
        self.entries
            .values()
            .map(|entry| entry.samples.seeds.len())
            .max()
    }

    /// `samples` of the scenario `id` against its entry.
    pub fn compare(&self, id: &str, scenario: &Scenario, samples: &Samples) -> BaselineComparison {
        let Some(entry) = self.entries.get(id) else {
            return BaselineComparison::Missing;
        };
        if entry.fingerprint != fingerprint(scenario) {
            return BaselineComparison::Edited;
        }
        // Bonferroni's correction, over the whole file so that a part of it is judged alike.
        let tests = (self.entries.values())
            .flat_map(|entry| entry.samples.metrics.values())
            .filter(|values| values.iter().any(|value| *value != values[0]))
            .count()
            .max(1);
        let chance = self.false_alarm_percent / 100.0 / tests as f64;
        let compared = entry.samples.metrics.iter().filter_map(|(name, accepted)| {
            let kind = super::procedure::metric_named(name)?;
            let tolerance = self.tolerances.get(name).unwrap_or(&kind.tolerance);
            let current = samples.metrics.get(name).map_or(&[][..], Vec::as_slice);
            let current = Vec::from_iter(current.iter().map(|value| value.map(file::as_stored)));
            let paired = samples.seeds == entry.samples.seeds;
            let noise = noise_bound(accepted, &current, paired, chance);
            gate(kind, tolerance, noise, accepted, &current)
        });
        BaselineComparison::Compared(compared.collect())
    }
}

/// How far noise alone moves the mean, but with probability `chance`.
///
/// With equal seeds each run has the same sensor errors as the accepted one. Their differences
/// then show a change that the spread between seeds would hide, unless ABS has scrambled them.
fn noise_bound(
    accepted: &[Option<f64>],
    current: &[Option<f64>],
    paired: bool,
    chance: f64,
) -> f64 {
    let mean = |values: &[Option<f64>]| Mean::of(values.iter().flatten().copied());
    let (Some(before), Some(now)) = (mean(accepted), mean(current)) else {
        return 0.0;
    };
    let differences =
        (accepted.iter().zip(current)).map(|(before, now)| Some((*now)? - (*before)?));
    let differences: Option<Vec<f64>> = differences.collect();
    match differences.filter(|_| paired).and_then(Mean::of) {
        Some(difference) => {
            (before.noise_bound(now, chance / 2.0)).min(difference.bound(chance / 2.0))
        }
        None => before.noise_bound(now, chance),
    }
}

fn gate(
    kind: &MetricKind,
    tolerance: &Tolerance,
    noise: f64,
    accepted: &[Option<f64>],
    current: &[Option<f64>],
) -> Option<BaselineMetric> {
    let before = Mean::of(accepted.iter().flatten().copied())?;
    let now = Mean::of(current.iter().flatten().copied());
    let bound = |amount: f64, percent: f64| amount.max(percent / 100.0 * before.value.abs());
    let allowed_change = noise
        .min(bound(tolerance.cap, tolerance.cap_percent))
        .max(tolerance.floor_at(before.value));

    // A metric that every accepted run had must not go missing, as when a stop no longer ends.
    let lost = before.count == accepted.len() && now.is_none_or(|now| now.count < current.len());
    let rise = now.map_or(0.0, |now| now.value - before.value);
    let change = match kind.better {
        _ if lost => Change::Worse,
        _ if rise.abs() <= allowed_change => Change::Unchanged,
        Better::Lower if rise < 0.0 => Change::Better,
        Better::Higher if rise > 0.0 => Change::Better,
        _ => Change::Worse,
    };
    Some(BaselineMetric {
        name: kind.name.into(),
        baseline_mean: Some(before.value),
        current_mean: now.filter(|_| !lost).map(|now| now.value),
        allowed_change,
        change,
    })
}
