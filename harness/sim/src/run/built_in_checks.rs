//! Keeps the built-in library fit for a simple model, and for a controller or a log that reports
//! nothing of the controller's own state.

use brakebench_reports::{Absence, Metric};
use brakebench_scenarios::{Check, Loaded};

use crate::columns::Layout;
use crate::ecu::{Ecu, OpenLoop};
use crate::judge::{Columns, Judge, missing};

/// Leaves out the built-in checks that need a signal which the model or `software` lacks. Reports list
/// them as not tested. A check that the user wrote or changed stays, and fails.
pub fn leave_out_unwatchable(loaded: &mut Loaded, software: &dyn Ecu) {
    // A procedure has metrics of its own, and is not to pass on a model that cannot show it.
    let layout = match loaded.scenario.procedure {
        Some(_) => Layout::ALL,
        None => Layout::of_model(loaded.scenario.model),
    };
    let names = layout.names(&software.describe().signals);
    let of_any_model = Layout::ALL.names(&[]);
    let is_excused = |name: &str| match name.starts_with("controller.") {
        true => !OpenLoop::is(software),
        false => of_any_model.iter().any(|known| known == name),
    };
    leave_out_lacking(loaded, &names, is_excused);
}

/// The same for a measured log with the signals `logged`. It is excused only what lies inside a
/// controller: a car's motion and its warning lamp can be measured.
pub fn leave_out_unlogged(loaded: &mut Loaded, logged: &[String]) {
    let measurable = Layout::ALL.names(&[]);
    leave_out_lacking(loaded, logged, |name| {
        name.starts_with("controller.") && !measurable.iter().any(|known| known == name)
    });
}

fn leave_out_lacking(loaded: &mut Loaded, names: &[String], is_excused: impl Fn(&str) -> bool) {
    let metrics = before_any_row(names);
    loaded.leave_out_built_in_checks(|check: &Check| {
        let metric = (metrics.iter()).find(|metric| check.metric.as_ref() == Some(&metric.name));
        let measured_from = match metric.map(|metric| &metric.value) {
            Some(Err(Absence::MissingSignal(name))) => Some(name.as_str()),
            _ => None,
        };
        let watched = (check.signal.iter()).chain(check.when.iter().map(|when| &when.signal));
        let mut signals = watched.map(String::as_str).chain(measured_from);
        let lacking = |name: &&str| is_excused(name) && !names.iter().any(|known| known == name);
        signals.find(lacking).map(|name| missing(name).to_string())
    });
}

/// Each metric that `names` cannot give tells which signal it lacks.
fn before_any_row(names: &[String]) -> Vec<Metric> {
    let columns = Columns {
        names,
        period_us: 1,
    };
    Judge::new(columns, &[], None)
        .conclude(|_| Err(String::new()))
        .0
}
