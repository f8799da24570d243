//! The arguments of `calibrate` and `export-calibration`.

use std::path::PathBuf;

use brakebench_analysis::commands::{CalibrateRequest, ExportCalibrationRequest};
use brakebench_scenarios::CalibrationFormat;
use clap::{Args, ValueEnum};

use super::shared::CommonArguments;
use super::suites::SuiteArguments;

#[derive(Args)]
pub struct CalibrateArguments {
    /// Scenario files, folders of them, or built-in names and groups such as abs/wet-80 or abs [default: the project's targets, or else the standard suite]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Tune this calibration value, or every value of this table, within its declared range or within the one given, such as slip_threshold=0.05..0.3. Repeat the option for more values [default: every single value that has a range]
    #[arg(long, value_name = "NAME[=FROM..TO]")]
    tune: Vec<String>,
    /// Once the checks pass, make the mean of this metric as small as possible [default: stopping_distance_m, if any scenario has a stop]
    #[arg(long, alias = "minimize", value_name = "METRIC")]
    minimise: Option<String>,
    /// Once the checks pass, make the mean of this metric as large as possible
    #[arg(long, alias = "maximize", value_name = "METRIC")]
    maximise: Option<String>,
    /// Aim to keep every check this far from its limit, in percent of that limit [default: 5]
    #[arg(long, value_name = "PERCENT")]
    margin_percent: Option<f64>,
    /// The most runs that the search may make. Choosing and judging the values come on top [default: it grows with the scenarios and the values]
    #[arg(long, value_name = "N")]
    runs: Option<u64>,
    /// Judge the new values with this many seeds of each scenario, none of which the tuning sees. Every run must pass [default: 8]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    /// Only judge, and do not tune on, those of the targets that match: a pattern such as '*vehicle=van*', tag:NAME or requirement:ID. Repeat the option to hold out more [default: a quarter of each scenario's variants]
    #[arg(long, value_name = "SELECTOR")]
    hold_out: Vec<String>,
    /// Tune on every variant
    #[arg(long)]
    no_hold_out: bool,
    /// Let a scenario pass that has no checks
    #[arg(long)]
    allow_unchecked: bool,
    #[command(flatten)]
    common: CommonArguments,
    #[command(flatten)]
    suite: SuiteArguments,
}

impl From<CalibrateArguments> for CalibrateRequest {
    fn from(given: CalibrateArguments) -> Self {
        Self {
            targets: given.targets,
            tune: given.tune,
            minimise: given.minimise,
            maximise: given.maximise,
            margin_percent: given.margin_percent,
            runs: given.runs,
            seeds: given.seeds,
            hold_out: given.hold_out,
            no_hold_out: given.no_hold_out,
            allow_unchecked: given.allow_unchecked,
            suite: given.suite.into(),
            options: given.common.into(),
        }
    }
}

#[derive(Args)]
pub struct ExportCalibrationArguments {
    /// The controller whose values to print [default: reference]
    #[arg(long, value_name = "reference|PATH")]
    controller: Option<String>,
    /// Lay the values in this TOML or DCM file over the controller's own and the project's
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
    /// The kind of file to print
    #[arg(long, value_enum, default_value = "toml", ignore_case = true)]
    format: Format,
    /// Leave out the values that this controller does not have, such as the rest of a whole ECU's dataset
    #[arg(long)]
    drop_unknown: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The lines of a scenario's calibration table
    Toml,
    /// The format that INCA and CANape exchange
    Dcm,
}

impl From<ExportCalibrationArguments> for ExportCalibrationRequest {
    fn from(given: ExportCalibrationArguments) -> Self {
        Self {
            controller: given.controller,
            calibration: given.calibration,
            format: match given.format {
                Format::Toml => CalibrationFormat::Toml,
                Format::Dcm => CalibrationFormat::Dcm,
            },
            drop_unknown: given.drop_unknown,
        }
    }
}
