//! The arguments of `list`, `show` and `tyre`.

use std::path::PathBuf;

use brakebench_analysis::commands::{ListRequest, Listing, ShowRequest, TyreRequest};
use clap::{Args, ValueEnum};

use super::shared::ScenarioArguments;

#[derive(Args)]
pub struct ListArguments {
    /// What to list
    #[arg(value_enum, default_value = "scenarios")]
    what: ListingName,
    /// The controller whose signals or calibration parameters to list [default: reference]
    #[arg(long, value_name = "reference|none|PATH")]
    controller: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ListingName {
    /// The built-in scenarios
    Scenarios,
    /// The built-in vehicles
    Vehicles,
    /// The road surfaces and their friction
    Surfaces,
    /// The figures that are computed for each run, such as the stopping distance
    Metrics,
    /// The signals that a trace holds and that checks can use
    Signals,
    /// The controller's calibration parameters and their ranges
    Calibration,
}

impl From<ListArguments> for ListRequest {
    fn from(ListArguments { what, controller }: ListArguments) -> Self {
        let what = match what {
            ListingName::Scenarios => Listing::Scenarios,
            ListingName::Vehicles => Listing::Vehicles,
            ListingName::Surfaces => Listing::Surfaces,
            ListingName::Metrics => Listing::Metrics,
            ListingName::Signals => Listing::Signals,
            ListingName::Calibration => Listing::Calibration,
        };
        Self { what, controller }
    }
}

#[derive(Args)]
pub struct ShowArguments {
    /// One scenario: a file, or a built-in name such as abs/wet-80
    target: String,
    #[command(flatten)]
    scenario: ScenarioArguments,
}

impl From<ShowArguments> for ShowRequest {
    fn from(given: ShowArguments) -> Self {
        Self {
            target: given.target,
            scenario: given.scenario.into(),
        }
    }
}

#[derive(Args)]
pub struct TyreArguments {
    /// A Magic Formula .tir file, or a TOML file with the keys of the tyre table
    file: PathBuf,
    /// Print the tyre's forces for each row of this CSV file, which has the columns fz_n, kappa, alpha_rad and gamma_rad
    #[arg(long, value_name = "CSV")]
    points: Option<PathBuf>,
    /// The folder to write the plot tyre.svg in. With --points, it is plotted only if you give this option [default: brakebench-out/tyre]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl From<TyreArguments> for TyreRequest {
    fn from(TyreArguments { file, points, out }: TyreArguments) -> Self {
        Self { file, points, out }
    }
}
