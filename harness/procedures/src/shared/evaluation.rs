//! The metrics, checks, tables and charts of a procedure, and the outcome that they give.

use std::ops::{Bound, RangeBounds};

use brakebench_logs::Sampled;
use brakebench_reports::{Better, Chart, CheckStatus, Metric, SkippedCheck, Table};
use brakebench_scenarios::Check;
use brakebench_sim::judge::braking::Braking;
use brakebench_sim::judge::{MetricKind, check_metric};
use brakebench_sim::run::{Completion, Outcome, ProcedureDetails, RunFailure};
use brakebench_text::decimals;

use super::clauses::{Clause, Coverage};
use super::failing_run::{Course, FailedInRun, Reading, show_failures};
use super::procedure::{Abort, TestProcedure};
use super::record::RunRecord;

/// The metrics, checks and details of one procedure.
pub struct Evaluation {
    /// One for each that the kind declares, once measured with the label of the deciding run.
    metrics: Vec<(&'static MetricKind, Option<Measured>)>,
    courses: Vec<(&'static str, Course)>,
    checks: Vec<Check>,
    skipped_checks: Vec<SkippedCheck>,
    coverage: Coverage,
    details: ProcedureDetails,
    shown: Option<RunRecord>,
    /// The label of the run to show, if its record is not at hand.
    wanted: Option<String>,
    failure: Option<String>,
    is_reported: bool,
}

struct Measured {
    value: Result<f64, String>,
    /// Its value in each run, and the place of the deciding one. A figure of all runs has none.
    readings: Vec<Reading>,
    worst: usize,
}

impl Evaluation {
    pub fn new(procedure: &dyn TestProcedure, is_reported: bool) -> Self {
        Self {
            metrics: procedure
                .metrics()
                .iter()
                .map(|kind| (kind, None))
                .collect(),
            coverage: procedure.coverage(),
            courses: Vec::new(),
            checks: Vec::new(),
            skipped_checks: Vec::new(),
            details: ProcedureDetails::default(),
            shown: None,
            wanted: None,
            failure: None,
            is_reported,
        }
    }

    fn slot(&mut self, name: &str) -> &mut (&'static MetricKind, Option<Measured>) {
        (self.metrics.iter_mut().find(|(kind, _)| kind.name == name))
            .unwrap_or_else(|| panic!("the procedure does not declare the metric `{name}`"))
    }

    /// Sets a metric, or the reason that it has no value.
    pub fn measure(&mut self, name: &str, value: Result<f64, String>) {
        let value = value.and_then(finite);
        self.slot(name).1 = Some(Measured {
            value,
            readings: Vec::new(),
            worst: 0,
        });
    }

    /// Keeps the worst value that the metric gets from any `run`. No value is the worst of all.
    pub fn measure_worst(&mut self, name: &str, run: &str, value: Result<f64, String>) {
        self.measure_worst_at(name, run, None, value);
    }

    /// The same for a value that is read at `time_s` of the run.
    pub fn measure_worst_at(
        &mut self,
        name: &str,
        run: &str,
        time_s: Option<f64>,
        value: Result<f64, String>,
    ) {
        let value = (value.and_then(finite)).map_err(|reason| format!("{run}: {reason}"));
        let (kind, known) = self.slot(name);
        let is_worse = match (known.as_ref().map(|known| &known.value), &value) {
            (None, _) | (Some(Ok(_)), Err(_)) => true,
            (Some(Err(_)), _) => false,
            (Some(Ok(known)), Ok(new)) if kind.better == Better::Higher => new < known,
            (Some(Ok(known)), Ok(new)) => new > known,
        };
        let known = known.get_or_insert_with(|| Measured {
            value: value.clone(),
            readings: Vec::new(),
            worst: 0,
        });
        if is_worse {
            (known.value, known.worst) = (value.clone(), known.readings.len());
        }
        let run = run.to_owned();
        known.readings.push(Reading { value, run, time_s });
    }

    /// Names the signal of a stop whose extreme is the metric `name`. A check of that metric fails
    /// at the moment when the signal leaves its limits.
    pub fn follow(
        &mut self,
        name: &'static str,
        course: impl Fn(&Braking<'_>) -> Result<Sampled, String> + 'static,
    ) {
        self.courses.push((name, Box::new(course)));
    }

    /// Adds a check that `metric` lies within `limits`, ends included.
    pub fn require(
        &mut self,
        name: &str,
        clause: Clause,
        metric: &str,
        limits: impl RangeBounds<f64>,
    ) {
        let limit = |bound: Bound<&f64>| match bound {
            Bound::Included(&limit) | Bound::Excluded(&limit) => Some(limit),
            Bound::Unbounded => None,
        };
        let metric = Some(self.slot(metric).0.name.into());
        self.checks.push(Check {
            name: name.into(),
            requirement: Some(clause.requirement.into()),
            source: Some(clause.source.into()),
            metric,
            min: limit(limits.start_bound()),
            max: limit(limits.end_bound()),
            ..Check::default()
        });
    }

    /// Lists a `requirement` that asks for `name` as not tested.
    pub fn skip(&mut self, name: &str, requirement: &str, reason: impl Into<String>) {
        self.skipped_checks.push(SkippedCheck {
            name: name.into(),
            requirement: Some(requirement.into()),
            reason: reason.into(),
        });
    }

    /// Fails the procedure, keeping its figures, unless the runs were made as it prescribes.
    pub fn check_validity(&mut self, condition: Result<(), String>) {
        self.failure = self.failure.take().or(condition.err());
    }

    /// Adds a remark, such as what was not simulated.
    pub fn note(&mut self, note: impl Into<String>) {
        self.details.notes.push(note.into());
    }

    /// Adds a table.
    pub fn table<const N: usize>(
        &mut self,
        title: &str,
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        if self.is_reported {
            let rows = rows.into_iter().map(Vec::from).collect();
            self.add_table(title, &header, rows);
        }
    }

    fn add_table(&mut self, title: &str, header: &[&str], rows: Vec<Vec<String>>) {
        self.details.tables.push(Table {
            title: title.into(),
            header: header.iter().map(|&cell| cell.into()).collect(),
            rows,
            links: Vec::new(),
        });
    }

    /// Adds charts, if anyone will see them.
    pub fn charts<C: IntoIterator<Item = Chart>>(&mut self, draw: impl FnOnce() -> C) {
        if self.is_reported {
            self.details.charts.extend(draw());
        }
    }

    /// Makes the run with this `label` the one whose trace is written, whatever fails in others.
    pub fn show_run(&mut self, label: &str) {
        self.wanted = Some(label.into());
    }

    /// Makes `record` the run whose trace is written, unless checks fail only in others.
    pub fn keep_trace_of(&mut self, record: RunRecord) {
        self.shown = Some(record).filter(|_| self.is_reported);
    }

    /// The outcome, with the scenario's own `checks` after the procedure's. `record_of` gives the
    /// run that has a label.
    pub fn conclude(
        mut self,
        checks: &[Check],
        ended: Result<(), Abort>,
        record_of: &dyn Fn(&str) -> Option<RunRecord>,
    ) -> Outcome {
        let mut outcome = Outcome {
            failure: self.failure.take().map(RunFailure::NotAsPrescribed),
            ..Outcome::default()
        };
        let mut unmeasured = "it does not apply here";
        if let Err(abort) = ended {
            unmeasured = "the procedure was not completed";
            match abort {
                Abort::RunError(cause, record) => {
                    outcome.completion = Completion::Error(format!("{}: {cause}", record.label));
                    self.wanted = None;
                    self.keep_trace_of(*record);
                }
                Abort::NotApplicable(cause) => {
                    outcome.completion = Completion::NotApplicable(cause)
                }
                Abort::Error(cause) => outcome.completion = Completion::Error(cause),
                Abort::InvalidTest(cause) => {
                    outcome.failure = Some(RunFailure::NotAsPrescribed(cause))
                }
            }
            let reason = match &outcome.completion {
                Completion::NotApplicable(reason) => reason,
                _ => unmeasured,
            };
            for (name, clause) in std::mem::take(&mut self.coverage.tested) {
                if self.checks.iter().all(|check| check.name != name) {
                    self.skip(name, clause, reason);
                }
            }
            // The worst of some runs is not the worst of all.
            self.metrics.iter_mut().for_each(|(_, known)| *known = None);
        }
        for [name, clause, reason] in self.coverage.untested {
            self.skip(name, clause, *reason);
        }
        outcome.skipped_checks = std::mem::take(&mut self.skipped_checks);
        outcome.metrics = (self.metrics.iter())
            .map(|(kind, known)| Metric {
                name: kind.name.into(),
                value: (known.as_ref()).map_or(Err(unmeasured.into()), |known| {
                    known.value.clone().map_err(Into::into)
                }),
                better: kind.better,
            })
            .collect();
        let mut failures = Vec::new();
        for (place, check) in self.checks.iter().chain(checks).enumerate() {
            let mut result = check_metric(check, &outcome.metrics);
            if outcome.checks.iter().any(|known| known.name == result.name) {
                result.name += " (scenario)";
            }
            let of_check = |metric: &Metric| check.metric.as_ref() == Some(&metric.name);
            if outcome.error().is_some() {
                result.status = CheckStatus::NotJudged;
            } else if result.status != CheckStatus::Pass
                && let Some(index) = outcome.metrics.iter().position(of_check)
                && let (kind, Some(measured)) = &self.metrics[index]
                && let Some(worst) = measured.readings.get(measured.worst)
            {
                result.reason = result.reason.or(Some(format!("worst: {}", worst.run)));
                result.first_violation_s = worst.time_s;
                let course = self.courses.iter().find(|(name, _)| *name == kind.name);
                failures.push(FailedInRun {
                    place,
                    check,
                    metric: &outcome.metrics[index],
                    worst,
                    readings: &measured.readings,
                    course: course.map(|(_, course)| course),
                });
            }
            outcome.checks.push(result);
        }
        let shown = self.is_reported.then(|| {
            let chosen = self.wanted.as_deref();
            show_failures(
                &failures,
                &mut outcome.checks,
                chosen,
                self.shown,
                record_of,
            )
        });
        if let Some((record, failures)) = shown.flatten() {
            self.details.shown_failures = failures;
            let note = format!("trace.csv holds this run: {}.", record.label);
            self.details.notes.push(note);
            self.details.shown = record.simulated.map(|run| run.0);
            outcome.trace = Some(record.trace);
        }
        outcome.details = self.is_reported.then(|| Box::new(self.details));
        outcome
    }
}

/// A table's cell for a figure that may be missing.
pub fn fixed(value: impl Into<Option<f64>>, digits: usize) -> String {
    (value.into()).map_or("none".into(), |value| decimals(value, digits))
}

fn finite(value: f64) -> Result<f64, String> {
    (value.is_finite().then_some(value)).ok_or_else(|| "it is not a finite number".into())
}

/// A value for a table.
pub fn result_cell(value: &Result<f64, String>, digits: usize) -> String {
    fixed(value.as_ref().ok().copied(), digits)
}
