//! One scenario's metrics over several seeds.

use brakebench_reports::{Difference, Metric};
use brakebench_scenarios::Scenario;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::statistics::Mean;
use crate::ecu::Software;
use crate::run::{Outcome, Run};

/// The seed `more` places after `first`, within the range that TOML can hold.
pub(super) fn seed_after(first: u64, more: u64) -> u64 {
    (first + more) & i64::MAX as u64
}

/// Each metric at each seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    /// The seeds, in order.
    pub seeds: Vec<u64>,
    /// A value per seed, `None` where it was absent. Metrics that were always absent are left out.
    pub metrics: IndexMap<String, Vec<Option<f64>>>,
}

impl Samples {
    /// The file, in a scenario's results, that holds them when there were several seeds.
    pub const FILE: &str = "seeds.json";

    /// Runs `scenario` with its own seed, keeping that trace, and with the `count − 1` after it.
    pub(super) fn run(
        software: &dyn Software,
        scenario: &Scenario,
        count: usize,
    ) -> (Self, Vec<Outcome>) {
        let seeds: Vec<u64> = (0..count as u64)
            .map(|more| seed_after(scenario.seed, more))
            .collect();
        let run = |&seed: &u64| match seed == scenario.seed {
            true => Run::traced(scenario.clone()),
            false => Run::for_figures(Scenario {
                seed,
                ..scenario.clone()
            }),
        };
        let outcomes = super::outcomes(software, &seeds.iter().map(run).collect::<Vec<_>>());
        (
            Self::new(
                seeds,
                outcomes.iter().map(|outcome| outcome.metrics.as_slice()),
            ),
            outcomes,
        )
    }

    /// From the metrics of each seed's run.
    pub fn new<'a>(seeds: Vec<u64>, runs: impl IntoIterator<Item = &'a [Metric]>) -> Self {
        let mut metrics: IndexMap<String, Vec<Option<f64>>> = IndexMap::new();
        for (index, run) in runs.into_iter().enumerate() {
            for metric in run {
                metrics
                    .entry(metric.name.clone())
                    .or_insert_with(|| vec![None; seeds.len()])[index] = metric.value.clone().ok();
            }
        }
        metrics.retain(|_, values| values.iter().any(Option::is_some));
        Self { seeds, metrics }
    }

    /// These less `other`, over the seeds that both have.
    pub fn less(&self, other: &Self) -> Vec<Difference> {
        let difference = |(name, values): (&String, &Vec<Option<f64>>)| {
            let others = other.metrics.get(name)?;
            let pairs = self.seeds.iter().zip(values).filter_map(|(seed, value)| {
                let index = other.seeds.iter().position(|known| known == seed)?;
                Some((*value)? - (*others.get(index)?)?)
            });
            let mean = Mean::of(pairs)?;
            let tolerance = super::procedure::metric_named(name).map(|kind| kind.tolerance);
            let theirs = Mean::of(others.iter().flatten().copied())?.value;
            Some(Difference {
                floor: tolerance.map_or(0.0, |tolerance| tolerance.floor_at(theirs)),
                name: name.clone(),
                mean: mean.value,
                half_width: mean.half_width(),
                pairs: mean.count,
            })
        };
        self.metrics.iter().filter_map(difference).collect()
    }
}
