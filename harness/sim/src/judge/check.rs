//! One check, from its rows or its metric to its result.

use std::sync::Arc;

use brakebench_expr::{
    Compiler, Expression, Finding, Formula, Output, Program, Scope, Unbound, of_wheel,
};
use brakebench_interface::seconds;
use brakebench_interface::units::{split, unit_of};
use brakebench_plant::WHEELS;
use brakebench_reports::{CheckResult, CheckStatus, Metric, Subject};
use brakebench_scenarios::{Check, Condition};
use brakebench_text::quantity;

use super::moments::Departure;
use super::watch::{Limits, Watch, never_occurred, settle};
use super::within_step;

#[derive(Clone)]
pub struct Monitor {
    check: Arc<Check>,
    asked: Arc<str>,
    /// One, or one for each wheel.
    probes: Vec<WheelProbe>,
}

type WheelProbe = (Option<Arc<str>>, Result<Probe, Unbound>);

#[derive(Clone)]
enum Probe {
    /// With its value in each row, if it is the scenario's own.
    Metric(Option<(Output, Departure)>),
    Watch(Box<Watch>),
    /// With the signals that it reads.
    Formula(Formula, Arc<[String]>),
}

impl Monitor {
    /// For rows of which the first is at `start_us`.
    pub fn new(compiler: &mut Compiler<'_>, check: &Check, start_us: i64) -> Self {
        let (scope, watched) = (compiler.scope(), check.watched());
        let probe = |compiler: &mut Compiler<'_>, wheel: Option<&str>| {
            Ok(match &watched {
                None => Probe::Metric(None),
                Some((_, formula)) if check.holds.is_some() => Probe::Formula(
                    Formula::new(compiler, formula, wheel, start_us)?,
                    signals_of(formula, scope, wheel).into(),
                ),
                Some((_, value)) => Probe::Watch(Watch::new(compiler, check, value, wheel)?.into()),
            })
        };
        let mut probe = |wheel| {
            within_step(compiler, check.step.as_deref(), |within| {
                probe(within, wheel)
            })
        };
        let wheels = scope.wheels_if(check.is_per_wheel()).into_iter();
        Self {
            probes: Vec::from_iter(wheels.map(|wheel| (wheel.map(Arc::from), probe(wheel)))),
            check: check.clone().into(),
            asked: asked(check).into(),
        }
    }

    /// Follows the scenario's own metric `name`, if that is what it checks.
    pub fn follow(&mut self, name: &str, output: Output) {
        for (wheel, probe) in &mut self.probes {
            if let Ok(Probe::Metric(followed)) = probe
                && subject_name(&self.check, wheel.as_deref()) == name
            {
                *followed = Some((output, Departure::new(&self.check)));
            }
        }
    }

    /// Takes the rows of the last advance of `program`, of which the first is at `time_us`.
    pub fn observe(&mut self, program: &Program, time_us: i64, period_us: i64) {
        for (_, probe) in &mut self.probes {
            match probe {
                Ok(Probe::Watch(watch)) => watch.observe(program, time_us),
                Ok(Probe::Formula(formula, _)) => formula.observe(program),
                Ok(Probe::Metric(Some((output, departure)))) => {
                    for (row, &value) in (0..).zip(program.values(*output)) {
                        departure.observe(time_us + row * period_us, value);
                    }
                }
                Ok(Probe::Metric(None)) | Err(_) => {}
            }
        }
    }

    /// The result of its worst wheel.
    pub fn conclude(&self, metrics: &[Metric]) -> CheckResult {
        let rank = |result: &CheckResult| {
            let status = [
                CheckStatus::Fail,
                CheckStatus::NotTriggered,
                CheckStatus::Pass,
            ];
            let status = status.iter().position(|status| *status == result.status);
            (status, result.margin.unwrap_or(f64::NEG_INFINITY))
        };
        let each =
            Vec::from_iter((self.probes.iter()).map(|probe| (probe, self.finding(probe, metrics))));
        let timed =
            (each.iter()).filter_map(|((wheel, _), it)| Some((it.first_violation_s?, wheel)));
        let first = timed.min_by(|one, other| one.0.total_cmp(&other.0));
        let worst = each
            .into_iter()
            .reduce(|worst, next| match rank(&next.1) < rank(&worst.1) {
                true => next,
                false => worst,
            });
        let ((wheel, probe), mut result) = worst.expect("a car has a wheel");
        let (check, subject) = (&self.check, subject_name(&self.check, wheel.as_deref()));
        if result.unit.is_empty() {
            result.unit = unit_of(&subject).into();
        }
        if let Ok(Probe::Formula(_, signals)) = probe {
            result.signals = signals.to_vec();
        }
        if result.status != CheckStatus::Pass {
            let named = || subject.split(['_', '.']).find(|word| WHEELS.contains(word));
            result.wheel = wheel.as_deref().or_else(named).map(String::from);
        }
        if let Some((time_s, Some(earliest))) = first
            && let Some(worst) = wheel
                .as_ref()
                .filter(|_| Some(time_s) != result.first_violation_s)
        {
            let reason = (result.reason).map_or(String::new(), |reason| format!(", {reason}"));
            result.reason = Some(format!("worst at wheel {worst}{reason}"));
            (result.first_violation_s, result.wheel) = (Some(time_s), Some(earliest.to_string()));
        }
        CheckResult {
            name: check.name.clone(),
            requirement: check.requirement.clone(),
            source: check.source.clone(),
            asked: self.asked.to_string(),
            subject: match (&check.metric, &check.holds) {
                (Some(_), _) => Some(Subject::Metric(subject)),
                (_, None) => Some(Subject::Signal(subject)),
                _ => None,
            },
            ..result
        }
    }

    /// The status, figures and reason of one wheel.
    fn finding(&self, (wheel, probe): &WheelProbe, metrics: &[Metric]) -> CheckResult {
        let check = &self.check;
        let mut result = CheckResult {
            status: CheckStatus::Fail,
            min: check.min,
            max: check.max,
            ..CheckResult::default()
        };
        match probe {
            Ok(Probe::Watch(watch)) => watch.conclude(&mut result),
            Ok(Probe::Formula(formula, _)) => report(formula.conclude(), &mut result),
            Ok(Probe::Metric(followed)) => {
                let subject = subject_name(check, wheel.as_deref());
                let metric = metrics.iter().find(|metric| metric.name == subject);
                match metric.map(|metric| &metric.value) {
                    Some(&Ok(value)) => settle(&mut result, value, Limits::of(check).margin(value)),
                    Some(Err(reason)) => result.reason = Some(reason.to_string()),
                    None => result.reason = Some(format!("there is no metric `{subject}`")),
                }
                let since_us = followed.as_ref().and_then(|(_, own)| own.since_us);
                result.first_violation_s = since_us.map(seconds);
            }
            Err(unbound) => result.reason = Some(unbound.to_string()),
        }
        result
    }
}

/// The metric or column that `check` limits. An `expr` has a column of its own, unless it is just a signal.
pub fn subject_name(check: &Check, wheel: Option<&str>) -> String {
    let named = (check.signal.as_deref().or(check.metric.as_deref()))
        .or_else(|| check.expr.as_ref()?.as_signal());
    match (named, wheel) {
        (Some(name), _) => of_wheel(name, wheel),
        (None, None) => format!("{}{}", Subject::CHECK_COLUMN, check.name),
        (None, Some(wheel)) => {
            let (stem, unit) = check.name.split_at(split(&check.name).0.len());
            format!("{}{stem}_{wheel}{unit}", Subject::CHECK_COLUMN)
        }
    }
}

fn signals_of(formula: &Expression, scope: Scope<'_>, wheel: Option<&str>) -> Vec<String> {
    let wheels = wheel.as_ref().map_or(scope.wheels, std::slice::from_ref);
    let mut names = Vec::new();
    for mention in formula.mentions(Scope { wheels, ..scope }) {
        if !names.contains(&mention.name) {
            names.push(mention.name);
        }
    }
    names
}

fn report(finding: Finding, result: &mut CheckResult) {
    result.min = Some(0.0);
    match finding {
        Finding::Holds { margin } => settle(result, margin, margin),
        Finding::Broken {
            margin,
            part,
            time_us,
        } => {
            (result.value, result.margin) = (Some(margin), Some(margin));
            result.first_violation_s = Some(seconds(time_us));
            result.reason = Some(format!("`{part}` did not hold"));
        }
        Finding::Untriggered(premise) => never_occurred(result, &premise),
        Finding::Undecided {
            part,
            time_us,
            is_cut_short,
        } => {
            result.first_violation_s = Some(seconds(time_us));
            result.reason = Some(match is_cut_short {
                true => format!("`{part}` is undecided, as the run does not cover its window"),
                false => format!("`{part}` is undecided, as a signal was not a finite number"),
            });
        }
    }
}

/// The result of a check on one of `metrics`.
pub fn check_metric(check: &Check, metrics: &[Metric]) -> CheckResult {
    Monitor::new(&mut Compiler::new(&[], 1, Scope::PLAIN), check, 0).conclude(metrics)
}

/// What a check asked for, and how it ended.
pub fn complaint(check: &CheckResult) -> String {
    format!("{} ({}): {}", check.name, check.asked, check.outcome())
}

fn asked(check: &Check) -> String {
    let written = (check.expr.as_ref().or(check.holds.as_ref())).map(Expression::to_string);
    let name = subject_name(check, None);
    let (subject, amount) = (written.as_ref().unwrap_or(&name), |value| {
        quantity(value, unit_of(&name))
    });
    let mut words = match (check.min, check.max) {
        (Some(min), Some(max)) => format!("{subject} from {} to {}", amount(min), amount(max)),
        (Some(min), None) => format!("{subject} ≥ {}", amount(min)),
        (None, Some(max)) => format!("{subject} ≤ {}", amount(max)),
        (None, None) => subject.to_owned(),
    };
    let mut conditions = vec![Condition::describe(&check.when)];
    conditions.extend(check.step.iter().map(|step| format!("the step `{step}`")));
    conditions.retain(|part| !part.is_empty());
    let conditions = conditions.join(" in ");
    match check.within_s {
        Some(within_s) => words += &format!(" within {} of {conditions}", quantity(within_s, "s")),
        None if !check.when.is_empty() => words += &format!(" while {conditions}"),
        None if check.step.is_some() => words += &format!(" in {conditions}"),
        None => {}
    }
    if let Some(tolerate_s) = check.tolerate_s {
        words += &format!(", tolerating {}", quantity(tolerate_s, "s"));
    }
    words
}
