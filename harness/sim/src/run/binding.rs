//! Checks the names in a scenario that only the loaded controller can confirm.

mod calibration;
mod signals;

use brakebench_scenarios::Loaded;
use brakebench_text::Error;

use crate::ecu::{Ecu, OpenLoop, setup_of};

/// Refuses unknown metrics, signals and calibration names, and values the controller cannot take.
pub fn check_names(loaded: &Loaded, software: &dyn Ecu) -> Result<(), Error> {
    check_names_with(loaded, software, &[])
}

/// The same, where a log adds the signals `logged`.
pub fn check_names_with(
    loaded: &Loaded,
    software: &dyn Ecu,
    logged: &[String],
) -> Result<(), Error> {
    let (scenario, controller) = (&loaded.scenario, software.describe());
    if scenario.why_not_applicable(controller).is_some() {
        return Ok(());
    }
    // Open loop stands in for any controller, so it takes any controller's names.
    let open_loop = OpenLoop::is(software);
    signals::check(loaded, controller, logged, open_loop)?;

    if !open_loop {
        calibration::check(loaded, controller)?;
    }
    (software.check_calibration(&scenario.controller.calibration))
        .map_err(|refusal| loaded.error(&refusal.key, refusal.cause))?;
    // Foreign code may crash or hang as it starts, which is for each run to report.
    if software.is_isolated() {
        return Ok(());
    }
    software
        .start(&setup_of(scenario))
        .map(drop)
        .map_err(|refusal| loaded.error(&refusal.key, refusal.cause))
}
