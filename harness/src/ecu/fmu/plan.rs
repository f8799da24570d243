//! What to set and get at each step, with every name and unit resolved.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::ports::Place;
use super::values::Kind;
use crate::ecu::Description;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Version {
    Two = 2,
    Three = 3,
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub description: Description,
    pub version: Version,
    pub identifier: String,
    pub token: String,
    /// Relative to the unpacked files.
    pub binary: PathBuf,
    pub logging: bool,
    pub inputs: Vec<Bound<Source>>,
    pub parameters: Vec<Bound<Source>>,
    pub outputs: Vec<Bound<Targets>>,
    pub asks_for_pressures: bool,
}

/// A variable, and what to do with each of its elements. An array is set or got as a whole.
#[derive(Serialize, Deserialize)]
pub struct Bound<T> {
    pub reference: u32,
    pub kind: Kind,
    pub elements: Vec<T>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Source {
    Sensor(Place, Linear),
    Setup(Place, Linear),
    Constant(f64),
    /// One of [`Description::parameters`], and the bits of its start value, which may be infinite.
    Calibration(usize, u64),
}

/// Where the value of an output goes.
pub type Targets = Vec<(Target, Linear)>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Target {
    Command(Place),
    /// One of [`Description::signals`].
    Signal(usize),
}

/// The bench's value is the FMU's times `factor`, plus `offset`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Linear {
    pub factor: f64,
    pub offset: f64,
}

impl Linear {
    pub const SAME: Self = Self {
        factor: 1.0,
        offset: 0.0,
    };

    pub fn to_bench(self, value: f64) -> f64 {
        value * self.factor + self.offset
    }

    pub fn to_fmu(self, value: f64) -> f64 {
        (value - self.offset) / self.factor
    }
}
