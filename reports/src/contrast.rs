//! Each metric on both sides of a comparison or a baseline, with what matters first.

use brakebench_interface::units::unit_of;

use crate::figures::{Pair, amount};
use crate::glossary::is_effort;
use crate::{
    BaselineComparison, BaselineMetric, Better, Change, Comparison, Metric, ScenarioResult, Spread,
    Verdict, metric,
};

/// One metric on both sides.
#[derive(Clone, Debug, PartialEq)]
pub struct Contrast<'a> {
    /// The metric's name.
    pub name: &'a str,
    /// Its mean over the seeds on this side and on the other, in words.
    pub values: [String; 2],
    /// The first less the second, with any confidence interval. Empty if a side lacks the metric.
    pub difference: String,
    /// The judgement, where there are seeds enough for one and the metric has a direction.
    pub change: Option<Change>,
    /// Whether the sides differ by more than noise explains, and by enough to matter.
    pub matters: bool,
    pub(crate) means: [Option<f64>; 2],
    pub(crate) spreads: [Option<Spread>; 2],
}

impl<'a> Contrast<'a> {
    fn new(
        name: &'a str,
        means: [Option<f64>; 2],
        spreads: [Option<Spread>; 2],
        half_width: Option<f64>,
    ) -> Self {
        let unit = unit_of(name);
        let pair = means[0]
            .zip(means[1])
            .map(|both| Pair::new(both.into(), unit, 4));
        let each = || means.map(|mean| mean.map_or("absent".into(), |mean| amount(mean, unit)));
        Self {
            name,
            values: pair.map_or_else(each, Pair::values),
            difference: pair
                .map(|pair| pair.difference(half_width))
                .unwrap_or_default(),
            change: None,
            matters: false,
            means,
            spreads,
        }
    }

    /// How this side stands, in a word. More work of the actuators is neither better nor worse.
    pub fn judgement(&self) -> &'static str {
        match (self.change, self.means) {
            (_, [Some(ours), Some(theirs)]) if self.matters && is_effort(self.name) => {
                if ours > theirs { "more" } else { "less" }
            }
            (change, _) => change.map_or("", Change::as_str),
        }
    }
}

impl BaselineMetric {
    /// The results now, against the accepted ones.
    pub(crate) fn contrast(&self) -> Contrast<'_> {
        Contrast {
            change: Some(self.change),
            matters: matches!(self.change, Change::Worse | Change::Better),
            ..Contrast::new(
                &self.name,
                [self.current_mean, self.baseline_mean],
                self.spreads.map_or([None; 2], |sides| sides.map(Some)),
                None,
            )
        }
    }
}

impl Comparison {
    /// `is_key` makes it matter that only one side has the metric.
    fn contrast<'a>(&self, ours: &'a Metric, is_key: bool) -> Option<Contrast<'a>> {
        let name = ours.name.as_str();
        let paired = self.differences.iter().find(|paired| paired.name == name);
        let spreads = (paired.and_then(|paired| paired.spreads))
            .map(|sides| sides.map(Some))
            .or(self.unpaired.get(name).copied());
        let at_seed = [
            ours.value.as_ref().ok().copied(),
            metric::value_of(&self.metrics, name),
        ];
        let means @ [value, theirs] =
            spreads.map_or(at_seed, |sides| sides.map(|side| Some(side?.mean)));
        value.or(theirs)?;
        let mut contrast = Contrast {
            matters: is_key && self.verdict != Verdict::Error || value.is_none(),
            ..Contrast::new(
                name,
                means,
                spreads.unwrap_or_default(),
                paired.and_then(|paired| paired.half_width),
            )
        };
        let (mean, half_width, floor) = match (paired, value.zip(theirs)) {
            (Some(paired), _) => (paired.mean, paired.half_width, paired.floor),
            (None, Some((value, theirs))) => (value - theirs, None, 0.0),
            (None, None) => return Some(contrast),
        };
        let is_small = mean.abs() <= floor || half_width.is_some_and(|half| mean.abs() <= half);
        contrast.matters = !is_small;
        let Some(half_width) = half_width else {
            return Some(contrast);
        };
        contrast.change = match ours.better {
            _ if mean.is_nan() || half_width.is_nan() => None,
            _ if is_small => Some(Change::Unchanged),
            _ if is_effort(name) => None,
            Better::Neither => None,
            better if (better == Better::Higher) == (mean > 0.0) => Some(Change::Better),
            _ => Some(Change::Worse),
        };
        Some(contrast)
    }
}

impl ScenarioResult {
    /// Every metric that either side has: first those that matter, and last those that only this
    /// side measures. If there is a baseline, it is the other side, and its judgement counts.
    /// A scenario that broke off has none.
    pub fn contrasts(&self) -> Vec<Contrast<'_>> {
        let mut contrasts = match (&self.baseline, &self.comparison) {
            _ if self.verdict == Verdict::Error => Vec::new(),
            (Some(BaselineComparison::Compared(metrics)), _) => {
                Vec::from_iter(metrics.iter().map(BaselineMetric::contrast))
            }
            (_, Some(other)) => {
                let key = self.key_metrics(crate::report::KEY_METRICS);
                let contrast = |metric| other.contrast(metric, key.contains(&metric));
                Vec::from_iter(self.metrics.iter().filter_map(contrast))
            }
            _ => Vec::new(),
        };
        contrasts.sort_by_key(|each| (!each.matters, !each.matters && each.difference.is_empty()));
        contrasts
    }

    /// Over how many seeds the means of this side's [`contrasts`](Self::contrasts) are taken.
    pub fn compared_seeds(&self) -> usize {
        let spreads = self
            .contrasts()
            .into_iter()
            .filter_map(|each| each.spreads[0]);
        spreads.map(|ours| ours.seeds).max().unwrap_or(1)
    }
}
