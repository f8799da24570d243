//! All that the author of a controller for the brakebench test bench needs.
//!
//! A controller implements [`Software`] and [`Controller`]. Each period it is given what was
//! [`Sensed`] and answers with a [`Command`]. In a crate that is built as a `cdylib`,
//! [`export_controller!`] makes it a library for `brakebench run --controller`.
//!
//! Axes are ISO 8855: x forward, y left, and a left turn positive. Wheels are in the order of
//! [`WHEELS`].

pub mod abi;
mod clock;
mod commander;
mod commands;
mod description;
#[doc(hidden)]
pub mod export;
pub mod limits;
pub mod ports;
mod sensors;
mod servo;
mod setup;
mod software;
mod table;
pub mod units;

pub use clock::{Clock, PERIOD_GRAIN_US, seconds};
pub use commander::{CommandKind, Commander};
pub use commands::Command;
pub use description::{Description, Function, Parameter, STANDARD_SIGNALS};
pub use sensors::{DriveSensed, Sensed, WheelSensed};
pub use servo::{ModulatorData, OrificeData, PlungerData, PressureServo};
pub use setup::{PedalMap, Setup, Vehicle};
pub use software::{Controller, Failure, Refusal, Software};
pub use table::{Member, Part, Shape, Table};

/// The wheels as names spell them: front left, front right, rear left and rear right.
pub const WHEELS: [&str; 4] = ["fl", "fr", "rl", "rr"];
/// The two diagonal brake circuits, as names spell them.
pub const CIRCUITS: [&str; 2] = ["fl_rr", "fr_rl"];
/// The same two of a car with [`Vehicle::front_rear_split`].
pub const FRONT_REAR_CIRCUITS: [&str; 2] = ["front", "rear"];
