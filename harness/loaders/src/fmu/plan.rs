//! What to set and get at each step, with every name and unit resolved.

use std::collections::BTreeMap;
use std::path::PathBuf;

use brakebench_interface::{CommandKind, Description, Refusal};
use serde::{Deserialize, Serialize};

use super::ports::Place;
use super::timing::Timing;
use super::values::Kind;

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
    pub timing: Timing,
    pub logging: bool,
    pub inputs: Vec<Bound<Source>>,
    pub parameters: Vec<Bound<Source>>,
    pub outputs: Vec<Bound<Targets>>,
    pub commands: CommandKind,
}

impl Plan {
    /// Refuses values that the FMU would not get as they are reported.
    pub fn check_calibration(&self, calibration: &BTreeMap<String, f64>) -> Result<(), Refusal> {
        for parameter in &self.parameters {
            for source in &parameter.elements {
                let Source::Calibration {
                    names: [from, to], ..
                } = *source
                else {
                    continue;
                };
                let aliases = self.description.parameters[from..to].iter();
                let mut given = aliases.filter_map(|of| calibration.get_key_value(&of.name));
                let Some((name, value)) = given.next() else {
                    continue;
                };
                let cause = match given.find(|(_, other)| *other != value) {
                    Some((alias, _)) => format!(
                        "`{name}` and `{alias}` are one parameter of the FMU; set one of them"
                    ),
                    None if !parameter.kind.is_float() && value.fract() != 0.0 => {
                        format!("`{name}` must be a whole number, not {value}")
                    }
                    None => continue,
                };
                let key = format!("controller.calibration.{name}");
                return Err(Refusal { key, cause });
            }
        }
        Ok(())
    }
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
    Calibration {
        /// Where its name and aliases begin and end in [`Description::parameters`].
        names: [usize; 2],
        /// Of its start value, which may be infinite.
        start_bits: u64,
    },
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
