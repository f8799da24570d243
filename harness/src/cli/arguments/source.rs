//! The arguments of `coverage` and `mutate`.

use std::path::PathBuf;

use brakebench_analysis::commands::{CoverageRequest, MutateRequest};
use clap::Args;

use super::shared::CommonArguments;
use super::suites::SuiteArguments;

#[derive(Args)]
pub struct CoverageArguments {
    /// Scenario files, folders of them, or built-in names and groups [default: the project's targets, or else the standard suite]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Run each scenario this many times with different noise [default: 1]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    /// Fail unless the scenarios reach at least this share of the lines
    #[arg(long, value_name = "PERCENT")]
    require: Option<f64>,
    #[command(flatten)]
    common: CommonArguments,
    #[command(flatten)]
    suite: SuiteArguments,
}

impl From<CoverageArguments> for CoverageRequest {
    fn from(given: CoverageArguments) -> Self {
        Self {
            targets: given.targets,
            seeds: given.seeds,
            require: given.require,
            suite: given.suite.into(),
            options: given.common.into(),
        }
    }
}

#[derive(Args)]
pub struct MutateArguments {
    /// Scenario files, folders of them, or built-in names and groups [default: the project's targets, or else the standard suite]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// A C file to plant bugs in, below the working folder. Repeat the option for more files
    #[arg(long, value_name = "FILE", required = true)]
    source: Vec<PathBuf>,
    /// The shell command that builds the controller's library. It runs in a copy of the working folder
    #[arg(long, value_name = "COMMAND")]
    build: String,
    /// Also count a bug as caught if a result is worse than in this baseline
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Run each scenario this many times with different noise [default: 1, or as many as the baseline has]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    /// How many bugs to draw at random from all that can be planted [default: 100]
    #[arg(long, value_name = "N")]
    mutants: Option<usize>,
    /// How many harmless changes to try, each of which should raise no alarm [default: 10]
    #[arg(long, value_name = "N")]
    harmless: Option<usize>,
    /// Which random sample of bugs and harmless changes to draw [default: 1]
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
    /// Fail unless at least this share of the bugs that change an output is caught
    #[arg(long, value_name = "PERCENT")]
    require: Option<f64>,
    #[command(flatten)]
    common: CommonArguments,
    #[command(flatten)]
    suite: SuiteArguments,
}

impl From<MutateArguments> for MutateRequest {
    fn from(given: MutateArguments) -> Self {
        Self {
            targets: given.targets,
            source: given.source,
            build: given.build,
            baseline: given.baseline,
            seeds: given.seeds,
            mutants: given.mutants,
            harmless: given.harmless,
            sample: given.sample,
            require: given.require,
            suite: given.suite.into(),
            options: given.common.into(),
        }
    }
}
