//! Results in words. Every output takes them from here, so that all say the same.

use brakebench_interface::units::unit_of;
use brakebench_text::{number, quantity, signed, with_digits, with_unit};

use crate::conclusion::in_sentence;
use crate::figures::{amount, shown_unit};
use crate::svg::Tone;
use crate::{
    CheckResult, CheckStatus, Metric, ScenarioResult, Subject, Verdict, WHEEL_LINES, metric,
};

/// Enough to show a limit as it was typed.
const LIMIT_DIGITS: usize = 6;

impl Verdict {
    pub(crate) fn tone(self) -> Tone {
        match self {
            Self::Pass => Tone::Good,
            Self::Fail | Self::Error => Tone::Bad,
            Self::Unchecked => Tone::Warning,
            Self::NotApplicable => Tone::Muted,
        }
    }
}

impl CheckResult {
    /// The value, with as many digits as it takes to tell it from a limit.
    pub(crate) fn value_text(&self) -> String {
        let (factor, unit) = shown_unit(&self.unit);
        let Some(value) = self.value.map(|value| factor * value) else {
            return String::new();
        };
        let limits = || {
            [self.min, self.max]
                .into_iter()
                .flatten()
                .map(|limit| factor * limit)
                .filter(|&limit| limit != value)
        };
        let is_distinct =
            |&n: &usize| limits().all(|limit| with_digits(limit, n) != with_digits(value, n));
        with_unit(
            with_digits(value, (4..17).find(is_distinct).unwrap_or(17)),
            unit,
        )
    }

    pub(crate) fn limit_text(&self) -> String {
        let (factor, unit) = shown_unit(&self.unit);
        let text = |limit: f64| with_digits(factor * limit, LIMIT_DIGITS);
        let limit = match (self.min, self.max) {
            (Some(min), Some(max)) if min == max => format!("= {}", text(min)),
            (Some(min), Some(max)) => format!("{} to {}", text(min), text(max)),
            (Some(min), None) => format!("≥ {}", text(min)),
            (None, Some(max)) => format!("≤ {}", text(max)),
            (None, None) => return String::new(),
        };
        with_unit(limit, unit)
    }

    pub(crate) fn margin_text(&self) -> String {
        let (factor, unit) = shown_unit(&self.unit);
        (self.margin).map_or(String::new(), |margin| signed(factor * margin, unit))
    }

    /// `1.235 s`, or `0.8 to 3.5 s` for a figure of a whole stop or run.
    pub(crate) fn time_text(&self) -> Option<String> {
        let end = quantity(self.first_violation_s?, "s");
        Some(match self.measured_over_s() {
            Some([from_s, _]) => format!("{} to {end}", number(from_s)),
            None => end,
        })
    }

    /// `front left`.
    pub(crate) fn wheel_name(&self) -> Option<&'static str> {
        let own = WHEEL_LINES
            .iter()
            .find(|(wheel, ..)| self.wheel.as_deref() == Some(wheel));
        own.map(|(_, name, _)| *name)
    }

    /// How the check ended, in a line: `52.1 m, limit ≤ 50 m, margin -2.1 m`.
    pub fn outcome(&self) -> String {
        let is_open = matches!(
            self.status,
            CheckStatus::NotTriggered | CheckStatus::NotJudged
        );
        let when = self
            .measured_over_s()
            .map_or("first violated at ", |_| "measured from ");
        let parts = [
            (
                "",
                if is_open { self.status.as_str() } else { "" }.to_owned(),
            ),
            ("", self.value_text()),
            ("limit ", self.limit_text()),
            ("margin ", self.margin_text()),
            (when, self.time_text().unwrap_or_default()),
            (
                "",
                self.wheel_name()
                    .map_or(String::new(), |name| format!("{name} wheel")),
            ),
        ];
        let given = parts.iter().filter(|(_, text)| !text.is_empty());
        let figures = given
            .map(|(name, text)| format!("{name}{text}"))
            .collect::<Vec<_>>()
            .join(", ");
        match &self.reason {
            Some(reason) if figures.is_empty() || self.asked == Self::IN_NO_RUN => reason.clone(),
            Some(reason) => format!("{figures}; {reason}"),
            None => figures,
        }
    }
}

impl Metric {
    /// The value with its unit, if it has one.
    pub fn text(&self) -> Option<String> {
        Some(amount(*self.value.as_ref().ok()?, unit_of(&self.name)))
    }
}

impl ScenarioResult {
    /// The verdict in one short word, with capitals for what needs attention.
    pub fn verdict_mark(&self) -> &'static str {
        match self.verdict {
            Verdict::Pass => "pass",
            Verdict::Fail if self.known_failure => "known",
            Verdict::Fail => "FAIL",
            Verdict::Error => "ERROR",
            Verdict::Unchecked => "unchecked",
            Verdict::NotApplicable => "n/a",
        }
    }

    /// What a check is worth as evidence. A run that broke off, or was not made, passes nothing.
    pub(crate) fn verdict_of(&self, check: &CheckResult) -> Verdict {
        match (self.verdict, check.status) {
            (Verdict::NotApplicable, _) => Verdict::NotApplicable,
            (_, CheckStatus::Fail) => Verdict::Fail,
            (Verdict::Error, _) | (_, CheckStatus::NotJudged) => Verdict::Error,
            (_, CheckStatus::NotTriggered) => Verdict::Fail,
            (_, CheckStatus::Pass) => Verdict::Pass,
        }
    }

    /// The checks that count against it.
    pub fn failed_checks(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks
            .iter()
            .filter(|check| self.verdict_of(check) == Verdict::Fail)
    }

    /// Why the scenario did not pass, where neither a check nor the baseline says so.
    pub(crate) fn own_problem(&self) -> Option<&str> {
        let is_explained = self.failed_checks().next().is_some() || self.is_off_baseline();
        self.cause.as_deref().or(match self.verdict {
            Verdict::Error => Some("the run could not be completed"),
            Verdict::Unchecked => Some("the scenario has no checks and no baseline entry"),
            Verdict::NotApplicable => Some("the scenario does not apply to this controller or car"),
            Verdict::Fail if !is_explained => Some("the scenario failed"),
            Verdict::Fail | Verdict::Pass => None,
        })
    }

    /// Every reason the scenario did not pass, one to a line. Known failures come after the others,
    /// and then those that are gone.
    pub fn problems(&self) -> Vec<String> {
        let own = self.own_problem().map(|problem| (None, problem.to_owned()));
        let checks = (self.failed_checks())
            .map(|check| (Some(check), format!("{}: {}", check.name, check.outcome())));
        let [new, known] = self.new_and_known(own.into_iter().chain(checks));
        [
            new,
            self.baseline_problems_by(in_sentence),
            known,
            self.fixed_failures(),
        ]
        .concat()
    }

    /// The problems in at most this many lines.
    pub(crate) fn first_problems(&self, lines: usize) -> Vec<String> {
        let mut problems = self.problems();
        if problems.len() > lines {
            let more = problems.split_off(lines - 1).len();
            problems.push(format!("and {more} more"));
        }
        problems
    }

    /// The metrics to show first: the scenario's first, then those it checks, then the rest.
    /// A zero comes last, unless it is checked and the other side's differs.
    pub fn key_metrics(&self, count: usize) -> Vec<&Metric> {
        let is_checked = |metric: &Metric| {
            let mut subjects = self
                .checks
                .iter()
                .filter_map(|check| check.subject.as_ref());
            subjects.any(|subject| matches!(subject, Subject::Metric(name) if *name == metric.name))
        };
        let is_dull = |metric: &Metric| {
            let other = self.comparison.as_ref();
            let theirs = other.and_then(|other| metric::value_of(&other.metrics, &metric.name));
            metric.value == Ok(0.0) && (!is_checked(metric) || theirs == Some(0.0))
        };
        let mut present: Vec<&Metric> = self.metrics.iter().filter(|m| m.value.is_ok()).collect();
        let first = present.first().copied();
        present.sort_by_key(|&metric| {
            (
                is_dull(metric),
                Some(metric) != first && !is_checked(metric),
            )
        });
        present.truncate(count);
        present
    }
}
