//! One check, from its rows or its metric to its result.

use brakebench_interface::units::unit_of;
use brakebench_interface::{Clock, seconds};
use brakebench_reports::{CheckResult, CheckStatus, Metric, Subject};
use brakebench_scenarios::Check;
use brakebench_text::quantity;

use super::response::Response;
use super::sustained::{Reading, Sustained};
use super::{Columns, When};

/// Reports draw no more separate stretches than this; later ones join the last.
const MOST_SPANS: usize = 64;

pub struct Monitor {
    check: Check,
    /// For a check on a signal: its watch, or the signal that is missing.
    watch: Option<Result<Watch, String>>,
}

struct Watch {
    column: usize,
    limits: Limits,
    when: When,
    held: bool,
    spans_us: Vec<[i64; 2]>,
    not_a_number_us: Option<i64>,
    response: Option<Response>,
    /// With a response, it starts once the signal has come inside, and only if `tolerate_s` is given.
    sustained: Option<Sustained>,
    /// While the condition goes on holding, a margin above this changes nothing.
    harmless_margin: f64,
}

#[derive(Clone, Copy)]
struct Limits {
    min: f64,
    max: f64,
}

impl Limits {
    fn of(check: &Check) -> Self {
        Self {
            min: check.min.unwrap_or(f64::NEG_INFINITY),
            max: check.max.unwrap_or(f64::INFINITY),
        }
    }

    fn margin(self, value: f64) -> f64 {
        let (above_min, below_max) = (value - self.min, self.max - value);
        if above_min < below_max {
            above_min
        } else {
            below_max
        }
    }
}

impl Monitor {
    pub fn new(columns: Columns<'_>, check: &Check) -> Self {
        let watch = check.signal.as_ref().map(|signal| {
            let sustained = Sustained::new(
                columns.period_us,
                Clock::micros(check.tolerate_s.unwrap_or(0.0)),
            );
            Ok(Watch {
                column: columns.find(signal).ok_or(signal)?,
                limits: Limits::of(check),
                when: When::new(columns, &check.when)?,
                held: false,
                spans_us: Vec::with_capacity(MOST_SPANS),
                not_a_number_us: None,
                response: check
                    .within_s
                    .map(|within_s| Response::new(Clock::micros(within_s))),
                sustained: (check.within_s.is_none() || check.tolerate_s.is_some())
                    .then_some(sustained),
                harmless_margin: f64::INFINITY,
            })
        });
        Self {
            check: check.clone(),
            watch,
        }
    }

    #[inline]
    pub fn observe(&mut self, time_us: i64, row: &[f64]) {
        if let Some(Ok(watch)) = &mut self.watch {
            watch.observe(time_us, row);
        }
    }

    pub fn conclude(&self, metrics: &[Metric]) -> CheckResult {
        let check = &self.check;
        let subject = check
            .signal
            .clone()
            .or(check.metric.clone())
            .unwrap_or_default();
        let mut result = CheckResult {
            name: check.name.clone(),
            requirement: check.requirement.clone(),
            source: check.source.clone(),
            asked: asked(check, &subject),
            status: CheckStatus::Fail,
            min: check.min,
            max: check.max,
            unit: unit_of(&subject).into(),
            ..CheckResult::default()
        };
        match &self.watch {
            Some(Ok(watch)) => watch.conclude(&mut result),
            Some(Err(signal)) => result.reason = Some(format!("there is no `{signal}` signal")),
            None => match metrics
                .iter()
                .find(|metric| metric.name == subject)
                .map(|metric| &metric.value)
            {
                Some(&Ok(value)) => settle(&mut result, value, Limits::of(check).margin(value)),
                Some(Err(reason)) => result.reason = Some(reason.to_string()),
                None => result.reason = Some(format!("there is no metric `{subject}`")),
            },
        }
        result.subject = Some(if self.watch.is_some() {
            Subject::Signal(subject)
        } else {
            Subject::Metric(subject)
        });
        result
    }
}

/// The result of a check on one of `metrics`.
pub fn check_metric(check: &Check, metrics: &[Metric]) -> CheckResult {
    let no_rows = Columns {
        names: &[],
        period_us: 1,
    };
    Monitor::new(no_rows, check).conclude(metrics)
}

fn settle(result: &mut CheckResult, value: f64, margin: f64) {
    (result.value, result.margin) = (Some(value), Some(margin));
    result.status = if margin >= 0.0 {
        CheckStatus::Pass
    } else {
        CheckStatus::Fail
    };
}

impl Watch {
    #[inline]
    fn observe(&mut self, time_us: i64, row: &[f64]) {
        let (holds, value) = (self.when.holds(row), row[self.column]);
        let is_harmless = value.is_finite() && self.limits.margin(value) > self.harmless_margin;
        match self.spans_us.last_mut() {
            Some(span) if is_harmless && holds == Some(true) => span[1] = time_us,
            _ => self.follow(time_us, holds, value),
        }
    }

    fn follow(&mut self, time_us: i64, holds: Option<bool>, value: f64) {
        let judged = holds == Some(true);
        let onset = judged & !std::mem::replace(&mut self.held, judged);
        if holds.is_none() || (judged && !value.is_finite()) {
            self.not_a_number_us.get_or_insert(time_us);
        }
        if onset && self.spans_us.len() < MOST_SPANS {
            self.spans_us.push([time_us; 2]);
        }
        if let (true, Some(span)) = (judged, self.spans_us.last_mut()) {
            span[1] = time_us;
        }

        let margin = self.limits.margin(value);
        let mut waiting = false;
        if let Some(response) = &mut self.response {
            response.observe(time_us, onset, margin >= 0.0);
            waiting = response.waiting_since_us.is_some();
        }
        match &mut self.sustained {
            Some(sustained) if judged && !waiting => sustained.observe(Reading {
                time_us,
                value,
                margin,
            }),
            Some(sustained) => sustained.pause(),
            None => {}
        }
        self.harmless_margin = match (&self.sustained, &self.response) {
            (Some(sustained), None) if judged => sustained.harmless_margin(),
            _ => f64::INFINITY,
        };
    }

    fn conclude(&self, result: &mut CheckResult) {
        result.spans_s = self.spans_us.iter().map(|span| span.map(seconds)).collect();
        if let Some(time_us) = self.not_a_number_us {
            result.first_violation_s = Some(seconds(time_us));
            result.reason = Some("a signal was not a finite number".into());
            return;
        }
        if self.spans_us.is_empty() {
            result.status = CheckStatus::NotTriggered;
            result.reason = Some("its condition never occurred".into());
            return;
        }
        // If no stretch outlasts the tolerance, no signal at all could have failed.
        let has_no_value = |sustained: &Sustained| sustained.worst.is_none();
        if self.response.is_none() && self.sustained.as_ref().is_some_and(has_no_value) {
            result.status = CheckStatus::NotTriggered;
            result.reason = Some("it never applied for longer than it tolerates".into());
            return;
        }
        result.status = CheckStatus::Pass;
        if let Some(sustained) = &self.sustained {
            result.time_outside_s = Some(seconds(sustained.total_violation_us));
            if let Some(worst) = sustained.worst {
                settle(result, worst.value, worst.margin);
            }
            if let Some(time_us) = sustained.first_violation_us {
                result.first_violation_s = Some(seconds(time_us));
                result.reason = Some(format!(
                    "outside for {}",
                    quantity(seconds(sustained.longest_violation_us), "s")
                ));
                return;
            }
        }
        if let Some(response) = &self.response {
            // The figure that matters is the time it took.
            (result.min, result.max, result.unit) =
                (None, Some(seconds(response.within_us)), "s".into());
            settle(
                result,
                seconds(response.longest_us),
                seconds(response.within_us - response.longest_us),
            );
            result.first_violation_s = response.first_violation_us.map(seconds);
            if let Some(since_us) = response.waiting_since_us {
                result.status = CheckStatus::Fail;
                result.margin = result.margin.filter(|&margin| margin < 0.0);
                result.reason = Some(format!(
                    "the signal never came within its limits after the condition began at {}",
                    quantity(seconds(since_us), "s")
                ));
            }
        }
    }
}

/// What a check asked for, and how it ended.
pub fn complaint(check: &CheckResult) -> String {
    format!("{} ({}): {}", check.name, check.asked, check.outcome())
}

fn asked(check: &Check, subject: &str) -> String {
    let amount = |value| quantity(value, unit_of(subject));
    let mut words = match (check.min, check.max) {
        (Some(min), Some(max)) => format!("{subject} from {} to {}", amount(min), amount(max)),
        (Some(min), None) => format!("{subject} ≥ {}", amount(min)),
        (None, Some(max)) => format!("{subject} ≤ {}", amount(max)),
        (None, None) => subject.to_owned(),
    };
    match check.within_s {
        Some(within_s) => {
            words += &format!(
                " within {} of {}",
                quantity(within_s, "s"),
                When::describe(&check.when)
            )
        }
        None if !check.when.is_empty() => {
            words += &format!(" while {}", When::describe(&check.when))
        }
        None => {}
    }
    if let Some(tolerate_s) = check.tolerate_s {
        words += &format!(", tolerating {}", quantity(tolerate_s, "s"));
    }
    words
}
