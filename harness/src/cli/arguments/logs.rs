//! The arguments of the commands that read measurements: `judge`, `replay`, `fit` and `inspect`.

use std::path::PathBuf;

use brakebench_analysis::commands::{FitRequest, InspectRequest, JudgeRequest, ReplayRequest};
use brakebench_fit::Manoeuvre;
use clap::{Args, ValueEnum};

use super::shared::{CarArguments, CommonArguments, OutputArguments};

#[derive(Args)]
struct MapArgument {
    /// A TOML file that says which column of a log holds which signal, and in what unit [default: the columns are named as in a trace]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    #[command(flatten)]
    frames: DbcArgument,
}

#[derive(Args)]
struct DbcArgument {
    /// A DBC file that decodes the CAN frames of a log. Repeat the option for more files; `BUS=FILE` is for one bus only
    #[arg(long, value_name = "FILE")]
    dbc: Vec<PathBuf>,
}

#[derive(Args)]
pub struct InspectArguments {
    /// A measured log in CSV, MDF, VBO or a CAN format
    log: PathBuf,
    #[command(flatten)]
    frames: DbcArgument,
    /// The folder to write map.toml and signals.csv in [default: brakebench-out/inspect]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    car: CarArguments,
}

impl From<InspectArguments> for InspectRequest {
    fn from(given: InspectArguments) -> Self {
        Self {
            log: given.log,
            dbc: given.frames.dbc,
            out: given.out,
            car: given.car.into(),
        }
    }
}

#[derive(Args)]
pub struct JudgeArguments {
    /// The scenario that gives the test procedure or checks and the car: a file or a built-in name
    target: String,
    /// Measured logs in CSV, MDF, VBO or a CAN format. A procedure takes them as the runs of one test; plain checks judge each log by itself
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    columns: MapArgument,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    car: CarArguments,
}

impl From<JudgeArguments> for JudgeRequest {
    fn from(given: JudgeArguments) -> Self {
        Self {
            target: given.target,
            logs: given.logs,
            map: given.columns.map,
            dbc: given.columns.frames.dbc,
            out: given.output.out,
            trace: given.output.trace.into(),
            car: given.car.into(),
        }
    }
}

#[derive(Args)]
pub struct ReplayArguments {
    /// A measured log in CSV, MDF, VBO or a CAN format, or the trace of a run
    log: PathBuf,
    #[command(flatten)]
    columns: MapArgument,
    /// The scenario that gives the vehicle, the calibration and the checks [default: the scenario.toml beside a trace]
    #[arg(long, value_name = "TARGET")]
    scenario: Option<String>,
    /// What to compare the outputs with: another controller, or the same controller with another calibration file (.toml or .dcm) [default: the outputs recorded in the log]
    #[arg(long, value_name = "none|reference|PATH")]
    against: Option<String>,
    /// Do not compare the outputs, although the log holds those of a controller
    #[arg(long)]
    no_compare: bool,
    /// How much the outputs may differ: 0.01 for all of them, speed_mps=2% for one, or 'inlet_*=any' to ignore some. Repeat the option for more signals [default: they must be equal]
    #[arg(long, value_name = "[SIGNAL=]AMOUNT")]
    tolerance: Vec<String>,
    /// How many milliseconds earlier or later an output may change [default: 0]
    #[arg(long, value_name = "MS")]
    time_tolerance_ms: Option<f64>,
    /// Let the replay pass although there are no checks and nothing to compare with
    #[arg(long)]
    allow_unchecked: bool,
    #[command(flatten)]
    common: CommonArguments,
}

impl From<ReplayArguments> for ReplayRequest {
    fn from(given: ReplayArguments) -> Self {
        Self {
            log: given.log,
            map: given.columns.map,
            dbc: given.columns.frames.dbc,
            scenario: given.scenario,
            against: given.against,
            no_compare: given.no_compare,
            tolerance: given.tolerance,
            time_tolerance_ms: given.time_tolerance_ms,
            allow_unchecked: given.allow_unchecked,
            options: given.common.into(),
        }
    }
}

#[derive(Args)]
pub struct FitArguments {
    /// Measured logs of one car, in CSV, MDF, VBO or a CAN format
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    columns: MapArgument,
    /// Fit Magic Formula coefficients to a table of measured tyre forces, with the columns fz_n, kappa, alpha_rad, gamma_rad, fx_n and fy_n
    #[arg(long, value_name = "CSV")]
    forces: Option<PathBuf>,
    /// Use only these kinds of driving in the logs, separated by commas [default: all]
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    only: Vec<ManoeuvreName>,
    /// Validate the fitted model on this log, which is not fitted. Repeat the option for more logs [default: every fourth section of the fitted logs is set aside for validation]
    #[arg(long, value_name = "LOG")]
    validate: Vec<PathBuf>,
    /// Fit each log up to this time in seconds, and validate the model on the rest of it
    #[arg(long, value_name = "S")]
    split_s: Option<f64>,
    /// The folder to write vehicle.toml, tyre.toml, fit.svg and fit.json in [default: brakebench-out/fit]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    car: CarArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum ManoeuvreName {
    /// Rolling in neutral, which gives aerodynamic drag and rolling resistance
    CoastDown,
    /// Driving with the accelerator, which gives the drive torque and its lag
    Drive,
    /// Steering, which gives the cornering stiffnesses, the grip and the yaw inertia
    Handling,
}

impl From<FitArguments> for FitRequest {
    fn from(given: FitArguments) -> Self {
        let only = given.only.into_iter().map(|name| match name {
            ManoeuvreName::CoastDown => Manoeuvre::CoastDown,
            ManoeuvreName::Drive => Manoeuvre::Drive,
            ManoeuvreName::Handling => Manoeuvre::Handling,
        });
        Self {
            logs: given.logs,
            map: given.columns.map,
            dbc: given.columns.frames.dbc,
            forces: given.forces,
            only: only.collect(),
            validate: given.validate,
            split_s: given.split_s,
            out: given.out,
            car: given.car.into(),
        }
    }
}
