//! A software-in-the-loop test bench for ABS and ESC controllers.
//!
//! Each module uses only those before it: [`signal`], [`log`], [`rig`], [`ecu`], [`judge`], [`run`],
//! [`exec`], [`study`], [`cli`].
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
pub mod ecu;
pub mod exec;
pub mod judge;
pub mod log;
pub mod rig;
pub mod run;
pub mod signal;
pub mod study;

pub use brakebench_plant as plant;
pub use brakebench_reports as reports;
pub use brakebench_scenarios as scenarios;
