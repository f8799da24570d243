//! The project around the working folder, if there is one.

use std::path::PathBuf;

use brakebench_reference::Reference;
use brakebench_scenarios::{Defaults, Loaded, Overrides, Project};
use brakebench_sim::ecu::Ecu;
use clap::ArgMatches;

use super::{CommandError, Running};

/// Reads the project file, for a command that was given `arguments`.
pub fn enter(arguments: &ArgMatches) -> Result<(), CommandError> {
    if let Some(mut project) = Project::find()? {
        let controller = arguments.try_get_one::<String>("controller").ok().flatten();
        if controller.is_some_and(|name| name == "reference") {
            suit(&mut project.defaults, &Reference);
        }
        _ = Running::current().project.set(project);
    }
    Ok(())
}

/// Drops the project's calibration if it is all meant for another controller than `software`.
pub fn suit(defaults: &mut Defaults, software: &dyn Ecu) {
    let overrides = Overrides {
        calibration: defaults.calibration.clone(),
        ..Overrides::default()
    };
    // A file that does not load stays, for the scenario's loading to report.
    let Ok(loaded) = Loaded::from_toml("", "", &overrides) else {
        return;
    };
    let values = loaded.scenario.controller.calibration;
    let mut parameters = software.describe().parameters.iter();
    if !parameters.any(|parameter| values.contains_key(&parameter.name)) {
        defaults.calibration = None;
    }
}

pub fn file() -> Option<PathBuf> {
    Some(Running::current().project.get()?.file.clone())
}

pub fn defaults() -> Defaults {
    (Running::current().project.get())
        .map_or_else(Defaults::default, |project| project.defaults.clone())
}

/// The targets that were `given`, or else the project's.
pub fn targets(given: &[String]) -> Vec<String> {
    match Running::current().project.get() {
        Some(project) if given.is_empty() => project.targets.clone(),
        _ => given.into(),
    }
}
