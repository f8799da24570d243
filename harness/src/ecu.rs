//! Controllers, and the one interface that all of them go through.

mod open_loop;
mod reference;

use std::collections::BTreeMap;

use brakebench_plant::Vehicle;
use brakebench_scenarios::Scenario;

use crate::signal::{Command, Sensed};
pub use open_loop::OpenLoop;
pub use reference::Reference;

/// Signals that scenarios may ask of any controller. A check on one that is missing fails.
pub const STANDARD_SIGNALS: [&str; 4] = ["abs_active", "esc_active", "speed_mps", "sideslip_deg"];

/// A build of controller code. Each run starts its own [`Controller`] from it.
pub trait Software: Sync {
    /// What it is, and what it reports.
    fn describe(&self) -> &Description;

    /// A controller at power-on, which shares nothing with any other.
    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal>;
}

/// A running controller.
pub trait Controller {
    /// Runs one period.
    fn step(&mut self, sensed: &Sensed) -> Command;

    /// Writes the values of [`Description::signals`] after the last step.
    fn signals(&self, _values: &mut [f64]) {}
}

/// What controller code says of itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    /// For reports.
    pub name: String,
    /// Changes whenever the code does.
    pub hash: String,
    /// Time between steps; a multiple of [`PERIOD_GRAIN_US`](crate::signal::PERIOD_GRAIN_US).
    pub period_us: u32,
    /// Its internal signals. Traces show them under `controller.`.
    pub signals: Vec<String>,
    /// The calibration values that scenarios may set.
    pub parameters: Vec<Parameter>,
}

/// A calibration value, in the unit that ends its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Its key under `[controller.calibration]`.
    pub name: String,
    /// The least allowed.
    pub min: f64,
    /// The most allowed.
    pub max: f64,
    /// What it does, in one line.
    pub description: String,
}

/// All that a controller is told before it starts.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    /// The nameplate car.
    pub vehicle: &'a Vehicle,
    /// Teeth on each tone wheel.
    pub teeth: u32,
    /// Whether ABS is switched on.
    pub abs: bool,
    /// Whether ESC is switched on.
    pub esc: bool,
    /// Values for some of [`Description::parameters`], in engineering units.
    pub calibration: &'a BTreeMap<String, f64>,
}

impl<'a> Setup<'a> {
    /// The part of `scenario` that a controller may know.
    pub fn of(scenario: &'a Scenario) -> Self {
        Self {
            vehicle: &scenario.vehicle,
            teeth: scenario.sensors.wheel_speed.teeth as u32,
            abs: scenario.controller.abs,
            esc: scenario.controller.esc,
            calibration: &scenario.controller.calibration,
        }
    }
}

/// Why a controller cannot start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    /// The dotted scenario key at fault.
    pub key: String,
    /// What is wrong with it.
    pub cause: String,
}
