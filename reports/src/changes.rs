//! What moved against a baseline, in words.

use brakebench_interface::units::unit_of;
use brakebench_text::counted;
use indexmap::IndexMap;

use crate::conclusion::in_sentence;
use crate::figures::amount;
use crate::{
    BaselineComparison, BaselineMetric, Better, Change, Failing, Metric, Outlier, ScenarioResult,
};

impl ScenarioResult {
    /// The metrics that the baseline judged as `change`.
    pub fn against_baseline(&self, change: Change) -> Vec<&BaselineMetric> {
        let Some(BaselineComparison::Compared(metrics)) = &self.baseline else {
            return Vec::new();
        };
        Vec::from_iter(metrics.iter().filter(|metric| metric.change == change))
    }

    /// A metric with no direction fails the baseline by moving at all, and is no worse for it.
    pub(crate) fn only_changed(&self, judged: &BaselineMetric) -> bool {
        let has_no_direction =
            |metric: &Metric| metric.name == judged.name && metric.better == Better::Neither;
        judged.change == Change::Worse && self.metrics.iter().any(has_no_direction)
    }

    /// How a metric moved against the baseline, in a line.
    pub fn baseline_line(&self, metric: &BaselineMetric) -> String {
        self.baseline_line_of(metric, &metric.name)
    }

    /// The same with the metric called `name`.
    fn baseline_line_of(&self, metric: &BaselineMetric, name: &str) -> String {
        let (contrast, unit) = (metric.contrast(), unit_of(&metric.name));
        let ([now, was], allowed) = (&contrast.values, amount(metric.allowed_change, unit));
        let how = match self.only_changed(metric) {
            true => "changed from".to_owned(),
            false => format!("{} than", contrast.judgement()),
        };
        if let (Some(outlier), Change::Worse) = (&metric.outlier, metric.change) {
            let seed = self.outlier_text(outlier, unit);
            return format!("{how} the baseline: {name} {seed}; the mean went from {was} to {now}");
        }
        let why = if metric.too_noisy {
            " for its noise"
        } else {
            ""
        };
        format!("{how} the baseline: {name} {was} → {now} (allowed ±{allowed}{why})")
    }

    /// A warning for each seed with outliers too few to fail the gate. A new failure needs none.
    pub fn outlier_warnings(&self) -> Vec<String> {
        let is_new = |check| self.known(Some(check)).is_none();
        if self.is_off_baseline() || self.failed_checks().any(is_new) {
            return Vec::new();
        }
        let metrics = [Change::Unchanged, Change::Better].map(|each| self.against_baseline(each));
        let mut by_seed: IndexMap<u64, Vec<(&str, &Outlier)>> = IndexMap::new();
        for metric in metrics.concat() {
            if let Some(outlier) = &metric.outlier {
                (by_seed.entry(outlier.seed).or_default()).push((&metric.name, outlier));
            }
        }
        let warning = |metrics: &Vec<(&str, &Outlier)>| {
            let (name, outlier) = metrics[0];
            let others = Vec::from_iter(metrics[1..].iter().map(|(name, _)| in_sentence(name)));
            let also = match others.is_empty() {
                true => String::new(),
                false => format!(" That seed also stands out in {}.", others.join(", ")),
            };
            format!(
                "The {} {}. That is too rare to blame on the change, as the accepted seeds may have missed it.{also}",
                in_sentence(name),
                self.outlier_text(outlier, unit_of(name))
            )
        };
        by_seed.values().map(warning).collect()
    }

    /// The value of `outlier` beside the accepted ones, and the command that shows it.
    pub(crate) fn outlier_text(&self, outlier: &Outlier, unit: &str) -> String {
        let [value, accepted, allowed] = [outlier.value, outlier.accepted_worst, outlier.allowed]
            .map(|value| amount(value, unit));
        format!(
            "is {value} at seed {}, against {accepted} at the worst accepted seed, and is beyond {allowed} at {} (see `{}`)",
            outlier.seed,
            counted(outlier.seeds, "seed"),
            self.command_for_seed(outlier.seed)
        )
    }

    /// The metrics that the baseline gates on their noise, because that exceeds their cap.
    pub fn too_noisy(&self) -> Vec<&BaselineMetric> {
        let judged = [Change::Worse, Change::Better, Change::Unchanged];
        let mut metrics = judged.map(|change| self.against_baseline(change)).concat();
        metrics.retain(|metric| metric.too_noisy);
        metrics
    }

    /// Whether a baseline was given and is not met.
    pub fn is_off_baseline(&self) -> bool {
        (self.baseline.as_ref()).is_some_and(|baseline| !baseline.is_met())
            || self.failing.iter().any(Failing::fails_the_gate)
    }

    /// Why the baseline is not met; empty if it is.
    pub fn baseline_problems(&self) -> Vec<String> {
        self.baseline_problems_by(str::to_owned)
    }

    /// The same with each metric called as `naming` says.
    pub(crate) fn baseline_problems_by(&self, naming: fn(&str) -> String) -> Vec<String> {
        let problem = match self.baseline {
            Some(BaselineComparison::Missing) => "missing from the baseline; `accept` it",
            Some(BaselineComparison::Edited) => {
                "edited since its baseline was accepted; `accept` it again"
            }
            Some(BaselineComparison::BenchChanged(change)) => &format!(
                "the bench changed since the baseline was accepted ({}), so nothing was compared; `accept` it again",
                change.as_str()
            ),
            Some(BaselineComparison::ChecksLost(ref checks)) => {
                return Vec::from_iter(checks.iter().map(|check| {
                    format!(
                        "the check `{}` was tested when the baseline was accepted, but now {}; restore that, or `accept` the scenario without the check",
                        check.name, check.reason
                    )
                }));
            }
            _ => {
                let worse = self.against_baseline(Change::Worse).into_iter();
                let metrics =
                    worse.map(|metric| self.baseline_line_of(metric, &naming(&metric.name)));
                let failures = self.failing.iter().filter(|each| each.fails_the_gate());
                return failures
                    .map(|each| self.failing_line(each))
                    .chain(metrics)
                    .collect();
            }
        };
        vec![problem.to_owned()]
    }
}
