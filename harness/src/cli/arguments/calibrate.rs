//! The arguments of `calibrate`.

use brakebench_analysis::commands::CalibrateRequest;
use clap::Args;

use super::shared::CommonArguments;
use super::suites::SuiteArguments;

#[derive(Args)]
pub struct CalibrateArguments {
    /// Scenario files, folders of them, or built-in names and groups such as abs/wet-80 or abs [default: the project's targets, or else the standard suite]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Tune this calibration value, within its declared range or within the one given, such as slip_threshold=0.05..0.3. Repeat the option for more values [default: every value that has a range]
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
    /// The most runs that the search may make. Choosing and judging the values come on top [default: 12 generations, and one more for each value]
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
