//! Keeps the built-in library fit for a controller that reports nothing of its own state.

use brakebench_scenarios::{Check, Loaded};

use crate::ecu::{OpenLoop, Software};
use crate::signal::Layout;

/// Leaves out the built-in checks that watch an internal signal which `software` lacks, and notes
/// that in `loaded`. A check that the user wrote or changed stays, and fails.
pub fn leave_out_unwatchable(loaded: &mut Loaded, software: &dyn Software) {
    if OpenLoop::is(software) {
        return;
    }
    let columns = Layout::ALL.names(&software.describe().signals);
    loaded.leave_out_built_in_checks(|check: &Check| {
        let estimate = (check.metric.as_deref() == Some("speed_error_percent"))
            .then(|| "controller.speed_mps".to_owned());
        let conditions = check.when.iter().map(|when| &when.signal);
        let mut signals = check.signal.iter().chain(conditions).chain(&estimate);
        let lacking =
            signals.find(|&name| name.starts_with("controller.") && !columns.contains(name))?;
        Some(format!("there is no `{lacking}` signal"))
    });
}
