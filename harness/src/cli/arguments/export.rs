//! The arguments of `export`.

use std::path::PathBuf;

use brakebench_fmu::Version;
use brakebench_interface::CommandKind;
use clap::{Args, ValueEnum};

use super::shared::CarArguments;

#[derive(Args)]
pub struct ExportArguments {
    /// One scenario: a file, or a built-in name such as abs/wet-80
    pub target: String,
    /// The FMU to write. It replaces only an earlier export [default: the scenario's name with .fmu]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// The version of FMI
    #[arg(long, value_enum, value_name = "VERSION", default_value = "2")]
    pub fmi: FmiVersion,
    /// The period of the controller that you will connect
    #[arg(long, value_name = "MS", default_value_t = 5.0)]
    pub period_ms: f64,
    /// What that controller commands [default: valves, or torques for electromechanical brakes]
    #[arg(long, value_enum, value_name = "KIND")]
    pub commands: Option<Commands>,
    /// The start value of the FMU's parameter `seed` [default: the scenario's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub car: CarArguments,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FmiVersion {
    #[value(name = "2", alias = "2.0")]
    Two,
    #[value(name = "3", alias = "3.0")]
    Three,
}

impl From<FmiVersion> for Version {
    fn from(given: FmiVersion) -> Self {
        match given {
            FmiVersion::Two => Self::Two,
            FmiVersion::Three => Self::Three,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Commands {
    /// The valves, and the pump or plunger
    Valves,
    /// A pressure for each wheel
    Pressures,
    /// A brake torque for each wheel
    Torques,
}

impl From<Commands> for CommandKind {
    fn from(given: Commands) -> Self {
        match given {
            Commands::Valves => Self::Valves,
            Commands::Pressures => Self::Pressures,
            Commands::Torques => Self::Torques,
        }
    }
}
