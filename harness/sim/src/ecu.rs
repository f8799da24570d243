//! Controllers as the bench runs them.

mod open_loop;
mod setup;

use std::collections::BTreeMap;

use brakebench_interface::{Controller, Description, Refusal, Setup, Software};

#[cfg(unix)]
use crate::exec::Isolated;
use crate::exec::Remote;
pub use open_loop::OpenLoop;
pub use setup::setup_of;

/// The controller under test: any [`Software`] in this process, software in worker processes, or an
/// ECU at the end of a link.
pub trait Ecu: Sync {
    /// What it is, and what it reports.
    fn describe(&self) -> &Description;

    /// A controller that has just been switched on, and shares nothing with any other.
    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal>;

    /// Refuses values that are in range and still cannot be taken, without running any of its code.
    fn check_calibration(&self, _calibration: &BTreeMap<String, f64>) -> Result<(), Refusal> {
        Ok(())
    }

    /// The workers that take whole runs, if its code must not run in this process.
    #[cfg(unix)]
    fn isolated(&self) -> Option<&Isolated> {
        None
    }

    /// The ECU that its code runs on, if that is at the end of a link.
    fn remote(&self) -> Option<&Remote> {
        None
    }

    /// Whether the wall clock paces its runs, so that none can be made twice.
    fn is_real_time(&self) -> bool {
        self.remote().is_some_and(Remote::has_deadlines)
    }

    /// Whether one of its workers takes many runs at once.
    fn takes_runs_together(&self) -> bool {
        #[cfg(unix)]
        return self.isolated().is_some_and(Isolated::shares_processes);
        #[cfg(not(unix))]
        false
    }

    /// Whether its code runs only outside this process.
    fn is_isolated(&self) -> bool {
        #[cfg(unix)]
        if self.isolated().is_some() {
            return true;
        }
        self.remote().is_some()
    }
}

impl<S: Software> Ecu for S {
    fn describe(&self) -> &Description {
        Software::describe(self)
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        Software::start(self, setup)
    }
}
