//! A software-in-the-loop test bench for ABS and ESC controllers.
//!
//! A controller in Rust implements the traits of [`ecu`]. [`cli::main_with`] then gives a program
//! every command of the bench but `export`, and [`export_controller!`] makes a library for `--controller`. For
//! such a library, the crate `brakebench-interface` is enough, and builds in seconds.
//!
//! ```
//! use brakebench::{ecu::Reference, run::Run, scenarios};
//!
//! let wet = scenarios::load_one("abs/wet-80", &Default::default())?;
//! let outcome = brakebench::exec::run_one(&Reference, &Run::new(wet.scenario));
//! assert!(outcome.metric("stopping_distance_m").is_some());
//! # Ok::<(), scenarios::Error>(())
//! ```

pub mod cli;

/// What the Python package needs to be the command line too. It may change with any version.
#[doc(hidden)]
pub mod __python {
    pub use crate::cli::embedded::{Terminal, context, main, serve_fmu};
}

pub use brakebench_interface::export_controller;

/// The traits of a controller, and the two controllers that come with the bench.
pub mod ecu {
    pub use brakebench_interface::{
        Controller, Description, Failure, Function, Parameter, PressureServo, Refusal, Setup,
        Software, Table, Vehicle,
    };
    pub use brakebench_reference::Reference;
    pub use brakebench_sim::ecu::OpenLoop;
}

/// What a controller receives and commands.
pub mod signal {
    pub use brakebench_interface::{Command, DriveSensed, Sensed, WheelSensed};
}

/// Loading scenarios.
pub mod scenarios {
    pub use brakebench_scenarios::{Loaded, Overrides, Scenario, load, load_one};
    pub use brakebench_text::Error;
}

/// One run, and what came of it.
pub mod run {
    pub use brakebench_sim::run::{Outcome, Run};
}

/// Making runs.
pub mod exec {
    pub use brakebench_sim::exec::{run_all, run_one};
}
