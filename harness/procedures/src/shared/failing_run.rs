//! Finds the run of a procedure that its report should show, and when its checks failed.

use brakebench_logs::Sampled;
use brakebench_reports::{CheckResult, CheckStatus, Metric};
use brakebench_scenarios::Check;
use brakebench_sim::judge::braking::Braking;
use brakebench_sim::judge::{check_metric, judge_trace};

use super::record::RunRecord;

/// The signal of a stop of which a metric is the extreme.
pub type Course = Box<dyn Fn(&Braking<'_>) -> Result<Sampled, String>>;

/// A metric's value in one run.
#[derive(Clone)]
pub struct Reading {
    pub value: Result<f64, String>,
    /// That run's label.
    pub run: String,
    /// When in that run it was read.
    pub time_s: Option<f64>,
}

/// A check that failed by the figure of one run.
pub struct FailedInRun<'a> {
    /// Its place among the results.
    pub place: usize,
    pub check: &'a Check,
    pub metric: &'a Metric,
    pub worst: &'a Reading,
    /// Those of all runs.
    pub readings: &'a [Reading],
    pub course: Option<&'a Course>,
}

impl FailedInRun<'_> {
    /// Gives `result` the time and wheel at which the run of `record` failed.
    fn date(&self, result: &mut CheckResult, reading: &Reading, record: &RunRecord) {
        result.first_violation_s = reading.time_s.or_else(|| self.crossing_s(record));
        if result.first_violation_s.is_some() {
            return;
        }
        // A metric that plain runs have too is followed through the run as it is there.
        let plain = judge_trace(&record.trace, std::slice::from_ref(self.check))
            .1
            .remove(0);
        if plain.status == CheckStatus::Fail {
            (result.first_violation_s, result.wheel, result.spans_s) =
                (plain.first_violation_s, plain.wheel, plain.spans_s);
        }
    }

    fn crossing_s(&self, record: &RunRecord) -> Option<f64> {
        let (course, stop) = (self.course?, Braking::of(&record.trace).ok()?);
        let is_outside = |value| {
            self.check.min.is_some_and(|min| value < min)
                || self.check.max.is_some_and(|max| value > max)
        };
        let course = course(&stop).ok()?;
        let mut during = course.between(stop.onset_s, stop.end_s);
        during.find_map(|[time_s, value]| is_outside(value).then_some(time_s))
    }

    /// How the check fails in the run of `record`, if it does.
    fn in_run(&self, name: &str, record: &RunRecord) -> Option<CheckResult> {
        let mut own = self.readings.iter().filter(|own| own.run == record.label);
        own.find_map(|reading| {
            let metric = Metric {
                value: reading.value.clone().map_err(Into::into),
                ..self.metric.clone()
            };
            let mut result = CheckResult {
                name: name.into(),
                ..check_metric(self.check, &[metric])
            };
            (result.status == CheckStatus::Fail).then(|| {
                self.date(&mut result, reading, record);
                result
            })
        })
    }
}

/// The run to show, with the checks that fail in it: the `chosen` one, or else the `kept` one
/// unless checks fail only in others. Each of the `failures` gets its time and wheel in `results`,
/// and its run if that is another.
pub fn show_failures(
    failures: &[FailedInRun<'_>],
    results: &mut [CheckResult],
    chosen: Option<&str>,
    kept: Option<RunRecord>,
    record_of: &dyn Fn(&str) -> Option<RunRecord>,
) -> Option<(RunRecord, Vec<CheckResult>)> {
    let mut records = Vec::from_iter(kept);
    let runs = || failures.iter().map(|failure| failure.worst.run.as_str());
    for label in chosen.into_iter().chain(runs()) {
        if records.iter().all(|record| record.label != label) {
            records.extend(record_of(label));
        }
    }
    let place_of = |label| records.iter().position(|record| record.label == label);
    let failing = runs().filter_map(place_of).min();
    let shown = chosen.and_then(place_of).or(failing).unwrap_or(0);
    let mut own = Vec::new();
    for failure in failures {
        let (result, run) = (&mut results[failure.place], &failure.worst.run);
        if let Some(place) = place_of(run) {
            result.run = (place != shown).then(|| run.clone());
            failure.date(result, failure.worst, &records[place]);
            own.extend(failure.in_run(&result.name, &records[shown]));
        }
    }
    Some((records.into_iter().nth(shown)?, own))
}
