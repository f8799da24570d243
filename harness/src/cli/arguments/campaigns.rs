//! The arguments of `sweep`, `merge`, `search` and `margin`.

use std::path::PathBuf;

use brakebench_analysis::campaign::{Sampling, Shard};
use brakebench_analysis::commands::{MarginRequest, MergeRequest, SearchRequest, SweepRequest};
use clap::{Args, ValueEnum};

use super::shared::{CommonArguments, OutputArguments};

#[derive(Args)]
struct Varied {
    /// One scenario: a file, or a built-in name such as abs/wet-80
    target: String,
    /// Vary a scenario key over a range (road.mu=0.1..1.1) or a list (actuator.delay_ms=2,5,10), in addition to the keys of the scenario's own sweep table. Repeat the option for more keys
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
}

#[derive(Args)]
pub struct SweepArguments {
    #[command(flatten)]
    varied: Varied,
    /// How many runs to make [default: one for each combination of the listed values]
    #[arg(long, value_name = "N")]
    runs: Option<u64>,
    /// How the values of each run are chosen [default: random with --runs, and grid without it]
    #[arg(long, value_enum)]
    sampling: Option<SamplingName>,
    /// Divide the sweep into N parts and run only part I, for example on one of several machines. `merge` joins the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing, and print the scenario file that repeats the run with this number in runs.csv
    #[arg(long, value_name = "RUN")]
    pub row: Option<u64>,
    /// Let the sweep pass although the scenario has no checks
    #[arg(long)]
    allow_unchecked: bool,
    #[command(flatten)]
    common: CommonArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum SamplingName {
    /// Draw the values of each run independently (Monte Carlo)
    Random,
    /// Draw them at random, but so that the runs cover each range evenly
    #[value(alias = "lhs")]
    LatinHypercube,
    /// Run every combination of the values in turn
    Grid,
}

impl From<SweepArguments> for SweepRequest {
    fn from(given: SweepArguments) -> Self {
        Self {
            target: given.varied.target,
            vary: given.varied.vary,
            runs: given.runs,
            sampling: given.sampling.map(|name| match name {
                SamplingName::Random => Sampling::Random,
                SamplingName::LatinHypercube => Sampling::LatinHypercube,
                SamplingName::Grid => Sampling::Grid,
            }),
            shard: given.shard,
            allow_unchecked: given.allow_unchecked,
            options: given.common.into(),
        }
    }
}

#[derive(Args)]
pub struct MergeArguments {
    /// The results folder of every part of the sweep
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Let the sweep pass although the scenario has no checks
    #[arg(long)]
    allow_unchecked: bool,
    #[command(flatten)]
    output: OutputArguments,
}

impl From<MergeArguments> for MergeRequest {
    fn from(given: MergeArguments) -> Self {
        Self {
            folders: given.folders,
            out: given.output.out,
            allow_unchecked: given.allow_unchecked,
            trace: given.output.trace.into(),
        }
    }
}

#[derive(Args)]
pub struct SearchArguments {
    #[command(flatten)]
    varied: Varied,
    /// Give up after about this many runs without a failure [default: 2000]
    #[arg(long, value_name = "N")]
    runs: Option<u64>,
    #[command(flatten)]
    common: CommonArguments,
}

impl From<SearchArguments> for SearchRequest {
    fn from(given: SearchArguments) -> Self {
        Self {
            target: given.varied.target,
            vary: given.varied.vary,
            runs: given.runs,
            options: given.common.into(),
        }
    }
}

#[derive(Args)]
pub struct MarginArguments {
    /// Scenario files, folders of them, or built-in names and groups such as abs/wet-80 or abs
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
    /// The scenario key to change until a check fails [default: actuator.delay_ms, and then sensors.noise_scale]
    #[arg(long)]
    key: Option<String>,
    /// The value of the key to start from [default: the scenario's own value]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    from: Option<f64>,
    /// The furthest value of the key to try. Only the two default keys can do without it
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    to: Option<f64>,
    /// Fail unless the scenario still passes up to this value of the key
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    require: Option<f64>,
    /// Run each value this many times with different noise. Every run must pass [default: 4]
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,
    #[command(flatten)]
    common: CommonArguments,
}

impl From<MarginArguments> for MarginRequest {
    fn from(given: MarginArguments) -> Self {
        Self {
            targets: given.targets,
            key: given.key,
            from: given.from,
            to: given.to,
            require: given.require,
            seeds: given.seeds,
            options: given.common.into(),
        }
    }
}
