//! A result set against a baseline, another controller, or what physics allows.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Metric, SkippedCheck, Spread, Verdict};

/// Which way a metric moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// A regression.
    Worse,
    /// An improvement.
    Better,
    /// No more than is allowed, or than noise explains.
    Unchanged,
    /// The bench measures it otherwise than it did.
    NotCompared,
}

/// What keeps results of another revision of the bench from being compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BenchChange {
    /// The car, the rig or a driver behaves otherwise.
    Physics,
    /// A key has another default.
    Defaults,
    /// A built-in scenario or vehicle that this scenario draws on has other values.
    BuiltIn,
    /// The scenario's procedure is performed or evaluated otherwise.
    Procedure,
    /// The results are of a later revision than this bench.
    Later,
}

/// A scenario against its entry in a baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BaselineComparison {
    /// The baseline has no entry for the scenario.
    Missing,
    /// The scenario was edited after its entry was accepted.
    Edited,
    /// The bench has changed since then.
    BenchChanged(BenchChange),
    /// These checks were tested then, but the controller no longer reports a signal that they need.
    ChecksLost(Vec<SkippedCheck>),
    /// Each metric against its accepted value.
    Compared(Vec<BaselineMetric>),
}

/// One metric against the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineMetric {
    /// The metric's name.
    pub name: String,
    /// The accepted mean over seeds; `None` if the metric was absent.
    pub baseline_mean: Option<f64>,
    /// The mean now; `None` if the metric is absent.
    pub current_mean: Option<f64>,
    /// The largest change that counts as none.
    #[serde(deserialize_with = "null_as_nan")]
    pub allowed_change: f64,
    /// The judgement.
    pub change: Change,
    /// Whether even the most seeds leave more noise than the cap, so that noise sets the gate.
    #[serde(default)]
    pub too_noisy: bool,
    /// The worst seed, if it lies far beyond all accepted ones while the mean does not show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outlier: Option<Outlier>,
    /// Its values now, and the accepted ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spreads: Option<[Spread; 2]>,
}

/// A seed whose value is far worse than that of every accepted seed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlier {
    /// How many seeds lie beyond `allowed`.
    pub seeds: usize,
    /// The worst of them.
    pub seed: u64,
    /// Its value.
    pub value: f64,
    /// The worst value of any accepted seed.
    pub accepted_worst: f64,
    /// The worst value that is no outlier.
    pub allowed: f64,
}

/// The same scenario and noise with another controller, or none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// What the other side is, such as `open loop`.
    pub label: String,
    /// The other side's verdict, over all its seeds. It does not count towards this side's.
    pub verdict: Verdict,
    /// The other side's metrics, at this result's seed.
    #[serde(flatten, with = "crate::metric::as_maps")]
    pub metrics: Vec<Metric>,
    /// Differences paired over seeds. With none, reports show the difference at this seed.
    pub differences: Vec<Difference>,
    /// Each side's values of the metrics that no seed has on both.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub unpaired: IndexMap<String, [Option<Spread>; 2]>,
}

/// This side's metric minus the other side's, paired over seeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The metric's name.
    pub name: String,
    /// The mean difference.
    #[serde(deserialize_with = "null_as_nan")]
    pub mean: f64,
    /// Half the width of its 95 % confidence interval; `None` for a single pair.
    pub half_width: Option<f64>,
    /// The number of seeds.
    pub pairs: usize,
    /// A difference this small does not matter, however certain it is.
    #[serde(default)]
    pub floor: f64,
    /// This side's values at those seeds, and the other side's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spreads: Option<[Spread; 2]>,
}

/// One bar in the comparison of stopping distances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReferenceStop {
    /// Such as `closed loop` or `physical limit`.
    pub label: String,
    /// The stopping distance.
    #[serde(deserialize_with = "null_as_nan")]
    pub distance_m: f64,
}

/// JSON writes a non-finite number as `null`, which must not make the whole summary unreadable.
fn null_as_nan<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or(f64::NAN))
}

impl Comparison {
    /// The label of the same car without a controller.
    pub const OPEN_LOOP: &str = "open loop";
    /// The label of the results that a baseline holds.
    pub const ACCEPTED: &str = "accepted";
}

impl Change {
    /// The change as a lower-case word.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Worse => "worse",
            Self::Better => "better",
            Self::Unchanged => "unchanged",
            Self::NotCompared => "not compared",
        }
    }
}

impl BenchChange {
    /// What changed, as a clause.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Physics => "its physics has changed",
            Self::Defaults => "its defaults have changed",
            Self::BuiltIn => "a built-in scenario or vehicle has changed",
            Self::Procedure => "the procedure has changed",
            Self::Later => "this one is the older",
        }
    }
}

impl BaselineComparison {
    /// Whether the scenario was compared and nothing got worse.
    pub fn is_met(&self) -> bool {
        matches!(self, Self::Compared(metrics)
            if metrics.iter().all(|metric| metric.change != Change::Worse))
    }
}
