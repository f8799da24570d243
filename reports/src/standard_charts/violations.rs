//! Where the checks of a run were broken: their marks on every chart, and their close-ups.

use crate::{Chart, CheckResult, CheckStatus, Colour, Divider, Marker, MetricTerm, Subject};

use super::ChartInputs;
use super::close_up::close_up;
use super::topics::{PRESSURE, SLIP, SPEED};

/// Before and after a violation.
const CLOSE_UP_S: [f64; 2] = [0.7, 1.3];
const MOST_CLOSE_UPS: usize = 3;

/// The column in which `check` can be seen: its signal, or the one behind a metric that failed.
pub fn signal_of(check: &CheckResult) -> Option<String> {
    match check.subject.as_ref()? {
        Subject::Signal(name) => Some(name.clone()),
        Subject::Metric(name) => {
            let pattern = MetricTerm::named(name)?
                .signal
                .filter(|_| check.status == CheckStatus::Fail)?;
            Some(pattern.replace('*', check.wheel.as_deref().unwrap_or("fl")))
        }
    }
}

/// A failed check that has a time.
pub struct Violation<'a> {
    pub check: &'a CheckResult,
    pub time_s: f64,
}

impl<'a> Violation<'a> {
    /// The earliest first. What stands in `checks` only to be drawn has no name.
    pub fn all(checks: &'a [CheckResult]) -> Vec<Self> {
        let failed = (checks.iter())
            .filter(|check| check.status == CheckStatus::Fail && !check.name.is_empty());
        let mut all = Vec::from_iter(failed.filter_map(|check| {
            Some(Self {
                check,
                time_s: check.first_violation_s?,
            })
        }));
        all.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        all
    }

    /// `lock, front left, 1.235 s`.
    fn label(&self) -> String {
        let time = self.check.time_text();
        let parts = [
            Some(self.check.name.as_str()),
            self.check.wheel_name(),
            time.as_deref(),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }

    pub fn line(&self) -> Divider {
        Divider {
            label: self.label(),
            x: self.time_s,
        }
    }

    /// For a chart that is not against time.
    pub fn marker(&self, at: [f64; 2]) -> Marker {
        Marker {
            label: self.label(),
            at,
            colour: Colour::Vermilion,
        }
    }

    fn window_s(&self) -> [f64; 2] {
        match self.check.measured_over_s() {
            Some([from_s, to_s]) => [-0.05, 1.05].map(|share| from_s + share * (to_s - from_s)),
            None => [self.time_s - CLOSE_UP_S[0], self.time_s + CLOSE_UP_S[1]],
        }
    }

    /// What it is about, and what the brakes did.
    fn close_ups(&self, inputs: &ChartInputs<'_>, charts: &[Chart]) -> Vec<Chart> {
        let signals = Vec::from_iter(
            signal_of(self.check)
                .into_iter()
                .chain(self.check.signals.iter().cloned()),
        );
        let draws = |chart: &&Chart| {
            let mut sources = chart
                .series
                .iter()
                .filter_map(|series| series.source.as_ref());
            // A lock is plainer in the speeds than in the slip.
            let is_lock =
                chart.title == SLIP && matches!(self.check.subject, Some(Subject::Metric(_)));
            !is_lock && sources.any(|source| signals.contains(&source.column))
        };
        let titled = |title: &str| charts.iter().find(|chart| chart.title == title);
        let subject = charts.iter().find(draws).or(titled(SPEED));
        let mut others = [PRESSURE, SPEED].into_iter().filter_map(titled);
        let beside = others.find(|chart| subject.is_none_or(|own| own.title != chart.title));
        let close = |chart: &Chart| {
            let title = format!("{} when {} fails", chart.title, self.check.name);
            close_up(inputs, chart, title, self.window_s())
        };
        subject.into_iter().chain(beside).map(close).collect()
    }
}

/// A row of close-ups for each of the first violations that an earlier row does not show.
pub fn close_ups(
    inputs: &ChartInputs<'_>,
    violations: &[Violation<'_>],
    charts: &[Chart],
) -> Vec<Chart> {
    let mut rows: Vec<Vec<Chart>> = Vec::new();
    for violation in violations {
        let row = violation.close_ups(inputs, charts);
        let is_shown = |earlier: &Vec<Chart>| {
            earlier
                .first()
                .zip(row.first())
                .is_some_and(|(theirs, ours)| {
                    theirs.y.label == ours.y.label
                        && theirs.x.range.is_some_and(|[from_s, to_s]| {
                            (from_s..=to_s).contains(&violation.time_s)
                        })
                })
        };
        if rows.len() < MOST_CLOSE_UPS && !rows.iter().any(is_shown) {
            rows.push(row);
        }
    }
    rows.concat()
}
