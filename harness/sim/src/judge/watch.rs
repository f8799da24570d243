//! A value that must keep within limits while a condition holds.

use brakebench_expr::{Compiler, Expression, Finding, Formula, Output, Program, Unbound, truth};
use brakebench_interface::{Clock, seconds};
use brakebench_reports::{CheckResult, CheckStatus};
use brakebench_scenarios::{Check, Condition};
use brakebench_text::quantity;

use super::response::Response;
use super::sustained::{Reading, Sustained};

/// Reports draw no more separate stretches than this; later ones join the last.
const MOST_SPANS: usize = 64;

#[derive(Clone)]
pub struct Watch {
    value: Output,
    period_us: i64,
    limits: Limits,
    when: Output,
    /// Where a step begins. One that repeats needs a response each time, although `when` goes on holding.
    restarts: Option<Output>,
    /// Those of any implications in the value.
    premises: Option<Formula>,
    held: bool,
    spans_us: Vec<[i64; 2]>,
    not_a_number_us: Option<i64>,
    response: Option<Response>,
    /// With a response, it starts once the signal has come inside, and only if `tolerate_s` is given.
    sustained: Option<Sustained>,
    /// While the condition goes on holding, a margin of at least this changes nothing.
    harmless_margin: f64,
}

#[derive(Clone, Copy)]
pub struct Limits {
    min: f64,
    max: f64,
}

impl Limits {
    pub fn of(check: &Check) -> Self {
        Self {
            min: check.min.unwrap_or(f64::NEG_INFINITY),
            max: check.max.unwrap_or(f64::INFINITY),
        }
    }

    pub fn margin(self, value: f64) -> f64 {
        let (above_min, below_max) = (value - self.min, self.max - value);
        if above_min < below_max {
            above_min
        } else {
            below_max
        }
    }
}

pub fn settle(result: &mut CheckResult, value: f64, margin: f64) {
    (result.value, result.margin) = (Some(value), Some(margin));
    result.status = if margin >= 0.0 {
        CheckStatus::Pass
    } else {
        CheckStatus::Fail
    };
}

/// The result of a check that said nothing, for want of `trigger`.
pub fn never_occurred(result: &mut CheckResult, trigger: &str) {
    (result.value, result.margin) = (None, None);
    result.status = CheckStatus::NotTriggered;
    result.reason = Some(format!("{trigger} never occurred"));
}

impl Watch {
    pub fn new(
        compiler: &mut Compiler<'_>,
        check: &Check,
        watched: &Expression,
        wheel: Option<&str>,
    ) -> Result<Self, Unbound> {
        let period_us = compiler.period_us();
        let tolerate_us = Clock::micros(check.tolerate_s.unwrap_or(0.0));
        let conditions = Vec::from_iter(check.when.iter().map(Condition::expression));
        let when = compiler.all(&conditions, wheel)?;
        Ok(Self {
            value: compiler.number(watched, wheel)?,
            period_us,
            limits: Limits::of(check),
            when,
            premises: Formula::of_premises(compiler, watched, wheel, when)?,
            restarts: check.within_s.and_then(|_| compiler.stretch_begins()),
            held: false,
            spans_us: Vec::new(),
            not_a_number_us: None,
            response: (check.within_s).map(|within_s| Response::new(Clock::micros(within_s))),
            sustained: (check.within_s.is_none() || check.tolerate_s.is_some())
                .then(|| Sustained::new(period_us, tolerate_us)),
            harmless_margin: f64::INFINITY,
        })
    }

    /// Takes the rows of the last advance of `program`, of which the first is at `time_us`.
    pub fn observe(&mut self, program: &Program, start_us: i64) {
        let (values, when) = (program.values(self.value), program.values(self.when));
        let restarts = self.restarts.map_or(&[][..], |rows| program.values(rows));
        if let Some(premises) = &mut self.premises {
            premises.observe(program);
        }
        let mut row = 0;
        while row < values.len() {
            row += self.uneventful_rows(&values[row..], &when[row..]);
            let time_us = start_us + row as i64 * self.period_us;
            if let (true, Some(span)) = (self.held, self.spans_us.last_mut()) {
                span[1] = time_us - self.period_us;
            }
            if let Some(&value) = values.get(row) {
                if let (Some(response), Some(true)) = (
                    &mut self.response,
                    restarts.get(row).and_then(|&is| truth(is)),
                ) {
                    response.end_step();
                    self.held = false;
                }
                self.follow(time_us, truth(when[row]), value);
            }
            row += 1;
        }
    }

    /// How many of the next rows change nothing but the length of the last span. Most do.
    #[inline]
    fn uneventful_rows(&self, values: &[f64], when: &[f64]) -> usize {
        let (limits, harmless_margin) = (self.limits, self.harmless_margin);
        let is_eventful = |(&value, &when): (&f64, &f64)| {
            !(truth(when) == Some(true)
                && limits.margin(value) >= harmless_margin
                && value.is_finite())
        };
        let first = match self.held {
            _ if self.response.is_some() => Some(0),
            true => values.iter().zip(when).position(is_eventful),
            false => when.iter().position(|&when| truth(when) != Some(false)),
        };
        first.unwrap_or(values.len())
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

    pub fn conclude(&self, result: &mut CheckResult) {
        self.weigh(result);
        let premises = (self.premises.as_ref()).filter(|_| result.status == CheckStatus::Pass);
        if let Some(Finding::Untriggered(premise)) = premises.map(Formula::conclude) {
            never_occurred(result, &premise);
        }
    }

    fn weigh(&self, result: &mut CheckResult) {
        result.spans_s = self.spans_us.iter().map(|span| span.map(seconds)).collect();
        if let Some(time_us) = self.not_a_number_us {
            result.first_violation_s = Some(seconds(time_us));
            result.reason = Some("a signal was not a finite number".into());
            return;
        }
        if self.spans_us.is_empty() {
            return never_occurred(result, "its condition");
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
            if let Some([since_us, until_us]) = response.unanswered_us() {
                let is_cut_short = until_us - since_us <= response.within_us;
                let limit = match (self.restarts.is_some(), is_cut_short) {
                    (true, _) => ", in that step",
                    (false, true) => ", and the run ended before the time was up",
                    (false, false) => "",
                };
                result.first_violation_s.get_or_insert(seconds(until_us));
                result.status = CheckStatus::Fail;
                result.margin = result.margin.filter(|&margin| margin < 0.0);
                result.reason = Some(format!(
                    "the signal never came within its limits after the condition began at {}{limit}",
                    quantity(seconds(since_us), "s")
                ));
            }
        }
    }
}
