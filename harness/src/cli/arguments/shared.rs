//! Options that several commands share.

use std::path::PathBuf;

use brakebench_analysis::commands::{CarOptions, RunOptions, ScenarioOptions};
use brakebench_reports::TracePolicy;
use clap::{Args, ValueEnum};

#[derive(Args)]
#[command(next_help_heading = "Scenario options")]
pub struct CarArguments {
    /// Change any key of the scenario, such as road.mu=0.4. Repeat the option for more keys
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Use this vehicle: a name from `brakebench list vehicles`, or a vehicle file
    #[arg(long, value_name = "NAME|FILE")]
    vehicle: Option<String>,
    /// Use this tyre: a Magic Formula .tir file, or a TOML file with the keys of the tyre table
    #[arg(long, value_name = "FILE")]
    tyre: Option<PathBuf>,
}

impl From<CarArguments> for CarOptions {
    fn from(CarArguments { set, vehicle, tyre }: CarArguments) -> Self {
        Self { set, vehicle, tyre }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Scenario options")]
pub struct ScenarioArguments {
    #[command(flatten)]
    car: CarArguments,
    /// The seed of the random sensor noise. The same seed always gives the same run
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Give the controller the calibration values in this TOML or DCM file
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
}

impl From<ScenarioArguments> for ScenarioOptions {
    fn from(given: ScenarioArguments) -> Self {
        Self {
            car: given.car.into(),
            seed: given.seed,
            calibration: given.calibration,
        }
    }
}

#[derive(Args)]
pub struct OutputArguments {
    /// The folder to write the results in [default: brakebench-out]
    #[arg(long, value_name = "DIR", overrides_with = "out")]
    pub out: Option<PathBuf>,
    /// Which traces (the time histories of all signals) to write
    #[arg(long, value_enum, default_value = "csv", ignore_case = true)]
    pub trace: Traces,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Traces {
    /// Write a trace.csv for every scenario
    Csv,
    /// Write a trace.csv for every scenario, and the same trace as MDF4
    #[value(aliases = ["mdf", "mdf4"])]
    Mf4,
    /// Write a trace.csv only for scenarios that did not pass
    Failed,
    /// Write no traces
    None,
}

impl From<Traces> for TracePolicy {
    fn from(given: Traces) -> Self {
        match given {
            Traces::Csv => Self::All,
            Traces::Mf4 => Self::WithMf4,
            Traces::Failed => Self::Failed,
            Traces::None => Self::None,
        }
    }
}

#[derive(Args)]
pub struct CommonArguments {
    /// The controller to test: a shared library, an FMU, an ECU at serial:PORT@BAUD or udp:IP:PORT, the built-in `reference`, or `none` for a car without ABS or ESC [default: reference]
    #[arg(long, value_name = "reference|none|PATH")]
    controller: Option<String>,
    /// How many threads to use. The results do not depend on it [default: one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    scenario: ScenarioArguments,
}

impl From<CommonArguments> for RunOptions {
    fn from(given: CommonArguments) -> Self {
        Self {
            controller: given.controller,
            out: given.output.out,
            jobs: given.jobs,
            trace: given.output.trace.into(),
            scenario: given.scenario.into(),
        }
    }
}
