//! What a sweep's report needs of its rows, in memory that does not grow with them.

use std::collections::BTreeMap;

use brakebench_reports::Verdict;
use rand_philox::splitmix64;

use super::design::Design;
use super::rows::Row;
use super::space::{levels, part};

/// How many runs the report shows in full.
pub const WORST_RUNS: usize = 5;
/// Quantiles and maps are drawn from this many runs, which places a quantile within about 1 %.
const SAMPLE_RUNS: usize = 4000;
/// A map also shows up to this many failures, however rare they are.
const MAPPED_FAILURES: usize = 1000;
/// A range is cut into this many parts to see what it does.
const PARTS: usize = 10;
const MOST_LEVELS: usize = 24;
/// Causes name times and loads, so there could be one per run.
const MOST_CAUSES: usize = 20;

/// Up to `most` values with the lowest keys.
pub struct Lowest<Key, Value> {
    most: usize,
    kept: BTreeMap<Key, Value>,
}

impl<Key: Ord, Value> Lowest<Key, Value> {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            kept: BTreeMap::new(),
        }
    }

    pub fn into_values(self) -> impl Iterator<Item = Value> {
        self.kept.into_values()
    }

    pub fn offer(&mut self, key: Key, value: impl FnOnce() -> Value) {
        if self.kept.len() < self.most
            || self
                .kept
                .last_key_value()
                .is_some_and(|(last, _)| key < *last)
        {
            self.kept.insert(key, value());
            if self.kept.len() > self.most {
                self.kept.pop_last();
            }
        }
    }
}

/// One run, for charts.
#[derive(Clone)]
pub struct SampledRow {
    pub run: u64,
    pub coordinates: Vec<f64>,
    pub failed: bool,
    pub margin: Option<f64>,
    pub metrics: Vec<Option<f64>>,
}

/// The runs in one part of an axis.
#[derive(Clone, Copy, Default)]
pub struct RangePart {
    pub runs: u64,
    pub failed: u64,
    scored: f64,
    sum: f64,
    squares: f64,
}

pub struct RowStatistics<'a> {
    pub design: &'a Design,
    pub verdicts: BTreeMap<Verdict, u64>,
    pub simulated_s: f64,
    /// Failed runs, by the check or cause with the smallest margin.
    pub causes: BTreeMap<String, u64>,
    /// The least and the most of each metric.
    pub extremes: Vec<Option<[f64; 2]>>,
    /// Per axis.
    pub parts: Vec<Vec<RangePart>>,
    sample: Lowest<u64, SampledRow>,
    failures: Lowest<u64, SampledRow>,
    worst: Lowest<(Verdict, i64, u64), Row>,
}

impl<'a> RowStatistics<'a> {
    pub fn new(design: &'a Design, metrics: usize) -> Self {
        let parts = |axis| {
            vec![
                RangePart::default();
                levels(axis)
                    .filter(|&count| count <= MOST_LEVELS)
                    .unwrap_or(PARTS)
            ]
        };
        Self {
            design,
            verdicts: BTreeMap::new(),
            simulated_s: 0.0,
            causes: BTreeMap::new(),
            extremes: vec![None; metrics],
            parts: design.axes.iter().map(parts).collect(),
            sample: Lowest::new(SAMPLE_RUNS),
            failures: Lowest::new(MAPPED_FAILURES),
            worst: Lowest::new(WORST_RUNS),
        }
    }

    pub fn add(&mut self, row: Row) {
        let failed = row.verdict <= Verdict::Fail;
        let run = SampledRow {
            run: row.run,
            coordinates: self.design.coordinates(row.run),
            failed,
            margin: row.margin,
            metrics: row.metrics().collect(),
        };
        *self.verdicts.entry(row.verdict).or_default() += 1;
        self.simulated_s += row.simulated_s;
        for (extremes, value) in self.extremes.iter_mut().zip(&run.metrics) {
            *extremes = value
                .map(|value| {
                    extremes.map_or([value; 2], |[least, most]| {
                        [least.min(value), most.max(value)]
                    })
                })
                .or(*extremes);
        }
        // Without checks, the first metric is what the inputs are seen to move.
        let response = if row.verdict == Verdict::Unchecked {
            run.metrics.first().copied().flatten()
        } else {
            row.margin.map(|margin| margin.clamp(-1.0, 1.0))
        };
        for (parts, &coordinate) in self.parts.iter_mut().zip(&run.coordinates) {
            let index = part(coordinate, parts.len());
            parts[index].add(failed, response);
        }
        if failed {
            let known = self.causes.len() < MOST_CAUSES || self.causes.contains_key(row.nearest());
            *self
                .causes
                .entry(if known { row.nearest() } else { "others" }.into())
                .or_default() += 1;
            self.failures.offer(splitmix64(row.run), || run.clone());
        }
        self.sample.offer(splitmix64(row.run), || run);
        let nanos = row
            .margin
            .or(response.map(|metric| -metric))
            .map_or(i64::MAX, |margin| (margin * 1e9) as i64);
        self.worst.offer((row.verdict, nanos, row.run), || row);
    }

    pub fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts.get(&verdict).copied().unwrap_or(0)
    }

    /// Those that failed or could not be completed.
    pub fn failed_runs(&self) -> u64 {
        self.count(Verdict::Fail) + self.count(Verdict::Error)
    }

    pub fn runs(&self) -> u64 {
        self.verdicts.values().sum()
    }

    /// A fair sample of all runs.
    pub fn sample(&self) -> impl Iterator<Item = &SampledRow> {
        self.sample.kept.values()
    }

    /// A fair sample of the failed ones.
    pub fn failures(&self) -> impl Iterator<Item = &SampledRow> {
        self.failures.kept.values()
    }

    /// The worst first.
    pub fn worst(&self) -> impl Iterator<Item = &Row> {
        self.worst.kept.values()
    }

    /// The share of the response's variance that one axis explains alone.
    pub fn explained_share(&self, axis: usize) -> f64 {
        explained(&self.parts[axis])
    }
}

impl RangePart {
    fn add(&mut self, failed: bool, response: Option<f64>) {
        self.runs += 1;
        self.failed += u64::from(failed);
        if let Some(response) = response {
            self.scored += 1.0;
            self.sum += response;
            self.squares += response * response;
        }
    }
}

/// Kelley's ε²: the correlation ratio, less what chance alone would explain.
fn explained(parts: &[RangePart]) -> f64 {
    let used = || parts.iter().filter(|part| part.scored > 0.0);
    let total = |of: fn(&RangePart) -> f64| used().map(of).sum::<f64>();
    let (count, sum, squares) = (
        total(|part| part.scored),
        total(|part| part.sum),
        total(|part| part.squares),
    );
    let within = squares - total(|part| part.sum * part.sum / part.scored);
    let overall = squares - sum * sum / count;
    let share = 1.0 - (within / (count - used().count() as f64)) / (overall / (count - 1.0));
    if overall > 1e-12 * squares && share > 0.0 {
        share.min(1.0)
    } else {
        0.0
    }
}

/// Wilson's 95 % interval for a share of `count` in `runs`.
pub fn wilson_interval(count: u64, runs: u64) -> [f64; 2] {
    const Z: f64 = 1.959964;
    let (share, pull) = (count as f64 / runs as f64, Z * Z / runs as f64);
    let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [-reach, reach].map(|reach| ((share + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_matches_scipy() {
        // From SciPy: binomtest(count, runs).proportion_ci(method="wilson").
        for (count, runs, expected) in [
            (81, 263, [0.2553, 0.3662]),
            (0, 20, [0.0, 0.1611]),
            (1, 29, [0.0061, 0.1718]),
        ] {
            assert!(
                wilson_interval(count, runs)
                    .iter()
                    .zip(expected)
                    .all(|(end, expected)| (end - expected).abs() < 5e-5)
            );
        }
    }
}
