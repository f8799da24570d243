//! Checks the signals and metrics that a scenario names, and those that it defines.

use brakebench_expr::{Compiler, Unbound};
use brakebench_interface::{Description, STANDARD_SIGNALS};
use brakebench_scenarios::{Loaded, Scenario, in_expression};
use brakebench_text::{Error, did_you_mean, excerpt};

use crate::columns::Layout;
use crate::judge::{METRICS, MetricKind};
use crate::run::on_request::OnRequest;
use crate::run::{faults, steps};

/// A log adds the signals `logged`. With `any_output`, every name under `controller.` is taken.
pub fn check(
    loaded: &Loaded,
    controller: &Description,
    logged: &[String],
    any_output: bool,
) -> Result<(), Error> {
    let (scenario, scope) = (&loaded.scenario, loaded.scenario.scope());
    let standard = STANDARD_SIGNALS.map(String::from);
    let mut columns = Layout::of(scenario).names(&[&controller.signals[..], &standard].concat());
    columns.extend(OnRequest::all(scenario).names());
    columns.extend(steps::columns(scenario));
    columns.extend(faults::columns(&scenario.fault));
    for signal in scope.signals {
        for (name, _) in scope.expand(&signal.name) {
            if columns.contains(&name) {
                let cause = format!("there is a signal `{name}` already; choose another name");
                return Err(loaded.error(&format!("signal.{}", signal.name), cause));
            }
            columns.push(name);
        }
    }
    columns.extend_from_slice(logged);

    let mut compiler = Compiler::new(&columns, controller.period_us.into(), scope);
    for (key, expression) in scenario.expressions() {
        let is_known = |name: &String| {
            columns.contains(name) || (any_output && name.starts_with("controller."))
        };
        if let Some(unknown) =
            (expression.mentions(scope).iter()).find(|each| !is_known(&each.name))
        {
            let (name, hint) = (
                excerpt(&unknown.name),
                hint(scenario, &unknown.name, &columns),
            );
            let cause = format!("there is no signal `{name}`{hint}");
            return Err(match key.ends_with(".signal") {
                true => loaded.error(&key, cause),
                false => loaded.error(&key, in_expression(&key, unknown.column, &cause)),
            });
        }
        if let Err(empty @ Unbound::EmptyWindow { .. }) =
            compiler.number(&expression, Some(scope.wheels[0]))
        {
            return Err(loaded.error(&key, empty.to_string()));
        }
    }
    check_metrics(loaded, &columns)
}

fn metric_names(scenario: &Scenario) -> impl Iterator<Item = String> {
    let standard = METRICS.iter().map(|kind| kind.name.to_owned());
    standard.chain(scenario.own_metrics().map(|(name, _)| name))
}

fn check_metrics(loaded: &Loaded, columns: &[String]) -> Result<(), Error> {
    let scenario = &loaded.scenario;
    if let Some((name, own)) = scenario
        .own_metrics()
        .find(|(name, _)| MetricKind::named(name).is_some())
    {
        let cause = format!("there is a metric `{name}` already; choose another name");
        return Err(loaded.error(&format!("metric.{}", own.name), cause));
    }
    let known = Vec::from_iter(metric_names(scenario));
    for check in &scenario.check {
        let mut names = check
            .metric
            .iter()
            .flat_map(|name| scenario.scope().expand(name));
        if let Some((metric, _)) = names.find(|(name, _)| !known.contains(name)) {
            let hint = match columns.contains(&metric) {
                true => "; it is a signal, so write `signal`".into(),
                false => did_you_mean(&metric, &known),
            };
            let key = format!("check.{}.metric", check.name);
            return Err(loaded.error(&key, format!("there is no metric `{metric}`{hint}")));
        }
    }
    Ok(())
}

/// Why a run of `scenario` has no `signal`, or what may have been meant.
fn hint(scenario: &Scenario, signal: &String, columns: &[String]) -> String {
    if let Some(task) = crate::columns::task_for(signal) {
        format!("; it needs {task}")
    } else if Layout::of(scenario)
        .with_any_split()
        .names(&[])
        .contains(signal)
    {
        "; it needs another `actuator.circuit_split`".into()
    } else if Layout::of(scenario)
        .with_all_equipment()
        .names(&[])
        .contains(signal)
    {
        "; it needs another `actuator.kind`, a battery in gear, or `sensors.optional`".into()
    } else if Layout::ALL.names(&[]).contains(signal) {
        match Layout::of(scenario).in_gear().names(&[]).contains(signal) {
            true => "; it needs a `driver.gear`".into(),
            false => "; this `model` has no state for it".into(),
        }
    } else if signal.contains(['(', '+', '/', '<', '>']) {
        "; for an expression, write `expr` in the place of `signal`".into()
    } else if metric_names(scenario).any(|name| name == *signal) {
        "; it is a metric, so write `metric`".into()
    } else if signal.starts_with("fault") && scenario.fault.is_empty() {
        "; the scenario has no `[[fault]]`".into()
    } else if let Some(own) = signal.strip_prefix("controller.") {
        let known = columns
            .iter()
            .filter_map(|name| name.strip_prefix("controller."));
        match brakebench_text::closest(own, known) {
            Some(alike) => format!("; did you mean `controller.{alike}`?"),
            None => "; the controller does not report it, so remove what names it".into(),
        }
    } else {
        did_you_mean(signal, columns)
    }
}
