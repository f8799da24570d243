//! Controllers, and the one interface that all of them go through.

pub mod abi;
mod commander;
#[doc(hidden)]
pub mod export;
#[cfg(unix)]
mod file_hash;
#[cfg(unix)]
mod fmu;
#[cfg(unix)]
mod library;
mod limits;
mod open_loop;
mod reference;
mod servo;

use std::collections::BTreeMap;

use brakebench_plant::{Actuator, Vehicle};
pub use brakebench_scenarios::Function;
use brakebench_scenarios::Scenario;
use serde::{Deserialize, Serialize};

use crate::signal::{Command, Sensed};
pub use commander::Commander;
#[cfg(unix)]
pub use file_hash::FileHash;
#[cfg(unix)]
pub use fmu::{Fmu, Unpacked};
#[cfg(unix)]
pub use library::Library;
pub use open_loop::OpenLoop;
pub use reference::Reference;
pub use servo::PressureServo;

/// Signals that scenarios may ask of any controller. A check on one that is missing fails.
pub const STANDARD_SIGNALS: [&str; 4] = ["abs_active", "esc_active", "speed_mps", "sideslip_deg"];

/// A build of controller code. Each run starts its own [`Controller`] from it.
pub trait Software: Sync {
    /// What it is, and what it reports.
    fn describe(&self) -> &Description;

    /// A controller at power-on, which shares nothing with any other.
    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal>;

    /// Refuses values that are in range and still cannot be taken, without running any of its code.
    fn check_calibration(&self, _calibration: &BTreeMap<String, f64>) -> Result<(), Refusal> {
        Ok(())
    }

    /// For software that runs in other processes: what the executor hands whole runs to.
    fn isolation(&self) -> Option<&dyn std::any::Any> {
        None
    }
}

/// A running controller.
pub trait Controller {
    /// Runs one period. After a failure it is not called again.
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure>;

    /// Writes the values of [`Description::signals`] after the last step.
    fn signals(&self, _values: &mut [f64]) {}

    /// The ignition goes off. Returns the non-volatile memory, for the next [`Setup::memory`].
    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        Ok(Vec::new())
    }
}

/// What controller code says of itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// For reports.
    pub name: String,
    /// Changes whenever the code does.
    pub hash: String,
    /// Time between steps; a multiple of [`PERIOD_GRAIN_US`](crate::signal::PERIOD_GRAIN_US).
    pub period_us: u32,
    /// What it can do. Scenarios that need more are not applicable.
    pub functions: Vec<Function>,
    /// Its internal signals. Traces show them under `controller.`.
    pub signals: Vec<String>,
    /// The calibration values that scenarios may set.
    pub parameters: Vec<Parameter>,
}

impl Description {
    /// Why `scenario` says nothing about this controller, if that is so.
    pub fn unfit_for(&self, scenario: &Scenario) -> Option<String> {
        let mut needs = scenario.controller.needs.iter();
        let lacking = needs.find(|function| !self.functions.contains(function))?;
        Some(format!(
            "it needs `{}`, which is not among the controller's functions",
            lacking.name()
        ))
    }
}

/// A calibration value, in the unit that ends its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

impl Parameter {
    /// As a controller declares it: its range may be endless, and must hold `initial`.
    pub fn declared(
        name: String,
        initial: f64,
        [min, max]: [f64; 2],
        description: String,
    ) -> Result<Self, String> {
        if initial < min || initial > max {
            return Err(format!(
                "the initial value of `{name}`, {initial}, is not from {min} to {max}"
            ));
        }
        Ok(Self {
            name,
            min: min.clamp(f64::MIN, f64::MAX),
            max: max.clamp(f64::MIN, f64::MAX),
            description,
        })
    }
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
    /// What [`Controller::shut_down`] left; empty at the first power-on.
    pub memory: &'a [u8],
    /// For the bench's pressure servo alone.
    pub(crate) modulator: &'a Actuator,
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
            memory: &[],
            modulator: &scenario.actuator,
        }
    }

    /// The value of each parameter: the one that is set, or else its `initial` one.
    pub fn values_of(&self, parameters: &[Parameter], initial: &[f64]) -> Vec<f64> {
        let value = |(parameter, initial): (&Parameter, _)| {
            *self.calibration.get(&parameter.name).unwrap_or(initial)
        };
        parameters.iter().zip(initial).map(value).collect()
    }

    /// The non-volatile memory, with zeros where nothing was left.
    pub fn nvm(&self, bytes: usize) -> Vec<u8> {
        let mut nvm = self.memory.to_vec();
        nvm.resize(bytes, 0);
        nvm
    }

    /// The same after an ignition cycle.
    #[must_use]
    pub fn remembering(self, memory: &'a [u8]) -> Self {
        Self { memory, ..self }
    }
}

/// Why a controller cannot go on, such as a crash.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub String);

impl From<Failure> for Refusal {
    fn from(Failure(cause): Failure) -> Self {
        let key = "controller".into();
        Self { key, cause }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.cause)
    }
}

/// Why a controller cannot start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    /// The dotted scenario key at fault.
    pub key: String,
    /// What is wrong with it.
    pub cause: String,
}
