//! One scenario's metrics over several seeds.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use brakebench_reports::{Difference, Metric, ScenarioResult, Spread, Verdict};
use brakebench_scenarios::Scenario;
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::{Keep, Outcome, Run};
use brakebench_text::{Error, MAX_FILE_BYTES, read_text};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::period::PeriodEffect;
use crate::statistics::Mean;

/// The seed `more` places after `first`, within the range that TOML can hold.
pub(super) fn seed_after(first: u64, more: u64) -> u64 {
    (first + more) & i64::MAX as u64
}

/// Runs `scenario` with the seeds at these `places` after its own. Only its own keeps a trace.
pub(super) fn run_seeds(
    software: &dyn Ecu,
    scenario: &Scenario,
    places: Range<usize>,
    keep_trace: Keep,
) -> Vec<Outcome> {
    let run = |place| match place {
        0 => Run {
            keep_trace,
            ..Run::new(scenario.clone())
        },
        _ => Run::for_figures(Scenario {
            seed: seed_after(scenario.seed, place as u64),
            ..scenario.clone()
        }),
    };
    match software.remote() {
        Some(_) => run_on_ecu(software, places.map(run), keep_trace),
        None => brakebench_procedures::outcomes(software, &Vec::from_iter(places.map(run))),
    }
}

/// Also keeps the traces that a report may show and that a second run would not give: that of the
/// first error, and in real time that of every failure.
fn run_on_ecu(
    software: &dyn Ecu,
    runs: impl Iterator<Item = Run>,
    keep_trace: Keep,
) -> Vec<Outcome> {
    let mut outcomes = Vec::<Outcome>::new();
    for run in runs {
        let is_asked_for = run.keep_trace != Keep::Nothing;
        let traced = Run {
            keep_trace,
            ..Run::new(run.scenario)
        };
        let mut outcome = brakebench_procedures::outcomes(software, &[traced]).swap_remove(0);
        let may_be_shown = match outcome.verdict() {
            Verdict::Error => outcomes.iter().all(|earlier| earlier.error().is_none()),
            verdict => verdict == Verdict::Fail && software.is_real_time(),
        };
        if !is_asked_for && !may_be_shown {
            (outcome.trace, outcome.details) = (None, None);
        }
        outcomes.push(outcome);
    }
    outcomes
}

/// For each seed that both have, its place among `ours` and among `theirs`.
pub(super) fn common_seeds(ours: &[u64], theirs: &[u64]) -> Vec<[usize; 2]> {
    let places: HashMap<u64, usize> = theirs.iter().copied().zip(0..).collect();
    let pair = |(place, seed)| Some([place, *places.get(seed)?]);
    ours.iter().enumerate().filter_map(pair).collect()
}

/// The `metrics` of a run, or none if it broke off: a lock that a crash cut short is no short lock.
pub(super) fn if_whole(verdict: Verdict, metrics: &[Metric]) -> &[Metric] {
    if verdict == Verdict::Error {
        &[]
    } else {
        metrics
    }
}

/// Each metric at each seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MetricsBySeed {
    /// The seeds, in order.
    pub seeds: Vec<u64>,
    /// A value per seed, `None` where it was absent. Metrics that were always absent are left out.
    pub metrics: IndexMap<String, Vec<Option<f64>>>,
    /// The controller's period, where it is known.
    #[serde(default)]
    pub period_us: Option<u32>,
}

impl MetricsBySeed {
    /// The file, in a scenario's results, that holds them when there were several seeds.
    pub const FILE: &str = "seeds.json";

    /// Those of `outcomes`, which [`run_seeds`] gave from the scenario's own seed on.
    pub(super) fn of(software: &dyn Ecu, scenario: &Scenario, outcomes: &[Outcome]) -> Self {
        let seeds = (0..outcomes.len() as u64).map(|more| seed_after(scenario.seed, more));
        let metrics =
            (outcomes.iter()).map(|outcome| if_whole(outcome.verdict(), &outcome.metrics));
        Self {
            period_us: Some(software.describe().period_us),
            ..Self::new(seeds.collect(), metrics)
        }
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
        Self {
            seeds,
            metrics,
            period_us: None,
        }
    }

    /// Those that the results `folder` holds for `result`.
    pub(super) fn stored(folder: &Path, result: &ScenarioResult) -> Result<Self, Error> {
        let path = folder.join(&result.id).join(Self::FILE);
        if !path.exists() {
            return Ok(Self::new(
                vec![result.seed],
                [if_whole(result.verdict, &result.metrics)],
            ));
        }
        serde_json::from_str(&read_text(&path, MAX_FILE_BYTES)?)
            .map_err(|cause| Error::in_file(&path, cause.to_string()))
    }

    /// How the metric `name` scatters.
    pub(super) fn spread(&self, name: &str) -> Option<Spread> {
        Spread::of(self.metrics.get(name)?.iter().flatten().copied())
    }

    /// The metrics at `seed`, if that was run. Their directions are those of the `like`-named.
    pub(super) fn at_seed(&self, seed: u64, like: &[Metric]) -> Option<Vec<Metric>> {
        let place = self.seeds.iter().position(|&own| own == seed)?;
        let metric = |ours: &Metric| {
            let value = (*self.metrics.get(&ours.name)?.get(place)?)?;
            Some(Metric {
                value: Ok(value),
                ..ours.clone()
            })
        };
        Some(like.iter().filter_map(metric).collect())
    }

    /// How each metric that has none of the `differences` scatters, here and in `other`.
    pub(super) fn unpaired(
        &self,
        other: &Self,
        differences: &[Difference],
    ) -> IndexMap<String, [Option<Spread>; 2]> {
        let names = self.metrics.keys().chain(other.metrics.keys());
        names
            .filter(|&name| differences.iter().all(|paired| paired.name != *name))
            .map(|name| (name.clone(), [self, other].map(|side| side.spread(name))))
            .collect()
    }

    /// These minus `other`, over the seeds that both have.
    pub(super) fn differences_from(&self, other: &Self, effect: &PeriodEffect) -> Vec<Difference> {
        let common = common_seeds(&self.seeds, &other.seeds);
        let difference = |(name, values): (&String, &Vec<Option<f64>>)| {
            let others = other.metrics.get(name)?;
            let pairs = (common.iter())
                .filter_map(|&[ours, theirs]| Some([values[ours]?, (*others.get(theirs)?)?]));
            let mean = Mean::of(pairs.clone().map(|[ours, theirs]| ours - theirs))?;
            let sides = [0, 1].map(|side| Spread::of(pairs.clone().map(|pair| pair[side])));
            let tolerance = brakebench_procedures::default_tolerance(name);
            let theirs = Mean::of(others.iter().flatten().copied())?.value;
            Some(Difference {
                floor: tolerance.floor_at(theirs) + effect.on(name),
                name: name.clone(),
                mean: mean.value,
                half_width: mean.half_width(),
                pairs: mean.count,
                spreads: sides[0].zip(sides[1]).map(Into::into),
            })
        };
        self.metrics.iter().filter_map(difference).collect()
    }
}
