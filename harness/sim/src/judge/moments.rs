//! When, and at which wheel, a check on a metric was broken.

use brakebench_interface::seconds;
use brakebench_reports::{CheckResult, CheckStatus, Subject};
use brakebench_scenarios::Check;

use super::MetricKind;
use super::metrics::{Course, Evidence};
use super::watch::Limits;

/// Follows a metric of the rows so far, to find from when it stays outside its limits.
#[derive(Clone)]
pub struct Departure {
    limits: Limits,
    /// A count that never reaches its minimum has not left its limits at any one moment.
    has_been_inside: bool,
    pub since_us: Option<i64>,
}

impl Departure {
    pub fn new(check: &Check) -> Self {
        Self {
            limits: Limits::of(check),
            has_been_inside: false,
            since_us: None,
        }
    }

    /// Returns whether it leaves its limits with this `value`. NaN stands for none.
    #[inline]
    pub fn observe(&mut self, time_us: i64, value: f64) -> bool {
        if self.limits.margin(value) < 0.0 {
            let leaves = self.has_been_inside && self.since_us.is_none();
            self.since_us = self.since_us.or(leaves.then_some(time_us));
            return leaves;
        }
        (self.has_been_inside, self.since_us) = (true, None);
        false
    }
}

/// A check on a standard metric that moves only one way.
struct Followed {
    /// Its place among the checks.
    place: usize,
    kind: &'static MetricKind,
    departure: Departure,
    wheel: Option<&'static str>,
}

pub struct Moments {
    start_us: i64,
    followed: Vec<Followed>,
}

impl Moments {
    /// For rows of which the first is at `start_us`.
    pub fn new(checks: &[Check], start_us: i64) -> Self {
        let follow = |(place, check): (usize, &Check)| {
            let kind = MetricKind::named(check.metric.as_deref()?)?;
            matches!(kind.course, Course::Running | Course::Lock).then(|| Followed {
                place,
                kind,
                departure: Departure::new(check),
                wheel: None,
            })
        };
        Self {
            start_us,
            followed: checks.iter().enumerate().filter_map(follow).collect(),
        }
    }

    /// Takes the `evidence` up to the row at `time_us`.
    pub fn observe(&mut self, time_us: i64, evidence: &Evidence<'_>) {
        for each in (self.followed.iter_mut()).filter(|each| each.departure.since_us.is_none()) {
            let value = (each.kind.measure)(evidence).unwrap_or(f64::NAN);
            if each.departure.observe(time_us, value)
                && let (Course::Lock, Some((wheel, for_us))) =
                    (each.kind.course, evidence.stability.present_lock())
            {
                // As for a signal, the violation is dated from where it began.
                (each.wheel, each.departure.since_us) = (Some(wheel), Some(time_us - for_us));
            }
        }
    }

    /// Gives each failed check on a metric its time. The last row was at `end_us`.
    pub fn date(&self, checks: &mut [CheckResult], evidence: &Evidence<'_>, end_us: i64) {
        for (place, check) in checks.iter_mut().enumerate() {
            let (Some(Subject::Metric(name)), CheckStatus::Fail, None) =
                (&check.subject, check.status, check.first_violation_s)
            else {
                continue;
            };
            if let Some(own) = self.followed.iter().find(|each| each.place == place) {
                check.first_violation_s = own.departure.since_us.map(seconds);
                check.wheel = own.wheel.map(String::from);
            }
            if check.first_violation_s.is_none() && end_us >= self.start_us {
                let part = match MetricKind::named(name).map(|kind| kind.course) {
                    Some(Course::OfStop(part)) => part(evidence.stop).ok(),
                    _ => None,
                };
                let whole_s = [self.start_us, end_us].map(seconds);
                let span_s = part.map_or(whole_s, |ends| ends.map(|end| end.time_s));
                (check.first_violation_s, check.spans_s) = (Some(span_s[1]), vec![span_s]);
            }
        }
    }
}
