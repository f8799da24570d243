//! The arguments of `run`, `compare`, `accept` and `history`.

use std::path::PathBuf;

use brakebench_analysis::commands::{
    AcceptRequest, CompareRequest, HistoryRequest, RunRequest, StopAt, SuiteOptions,
};
use clap::Args;

use super::shared::CommonArguments;

#[derive(Args)]
#[command(next_help_heading = "Suite options")]
pub(super) struct SuiteArguments {
    /// Run only those of the targets that match: a pattern such as '*snow*', tag:NAME or requirement:ID. Repeat the option to select more
    #[arg(long, value_name = "SELECTOR")]
    select: Vec<String>,
    /// Leave out those of the targets that match: a pattern, tag:NAME or requirement:ID. Repeat the option to leave out more
    #[arg(long, value_name = "SELECTOR")]
    exclude: Vec<String>,
    /// Run every scenario with each of these values of a key, such as vehicle=sedan,van or deviation.laden=false,true. Repeat the option to run every combination of several keys
    #[arg(long, value_name = "KEY=A,B")]
    matrix: Vec<String>,
    /// Ignore the matrix tables of the project and the scenarios
    #[arg(long)]
    no_matrix: bool,
}

impl From<SuiteArguments> for SuiteOptions {
    fn from(given: SuiteArguments) -> Self {
        Self {
            matrix: given.matrix,
            no_matrix: given.no_matrix,
            select: given.select,
            exclude: given.exclude,
        }
    }
}

#[derive(Args)]
pub struct RunArguments {
    /// Scenario files, folders of them, or built-in names and groups such as abs/wet-80 or abs [default: the project's targets, or else the standard suite]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Also fail if a result is worse than in this baseline, which `accept` recorded
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Run only a part of the baseline's scenarios. Without this option, each one that is left out fails
    #[arg(long)]
    partial: bool,
    /// Let a scenario pass that has neither checks nor a baseline to judge it by
    #[arg(long)]
    allow_unchecked: bool,
    /// Run each scenario this many times with different noise. Every run must pass [default: 1, or as many as the baseline has]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    /// Pace an ECU on a serial port or UDP by the wall clock, in place of lock step
    #[arg(long)]
    realtime: bool,
    /// With --realtime, a run that misses a greater share of its deadlines is an error [default: 1]
    #[arg(long, value_name = "PERCENT")]
    max_missed_percent: Option<f64>,
    /// Run one scenario in gdb or lldb, or in the debugger that has started this command. No report is written
    #[arg(long)]
    pub debug: bool,
    /// With --debug, stop in the controller's step at this time in seconds, or at the first `violation` of a check
    #[arg(long, value_name = "SECONDS|violation", requires = "debug")]
    pub stop_at: Option<StopAt>,
    #[command(flatten)]
    common: CommonArguments,
    #[command(flatten)]
    suite: SuiteArguments,
}

impl From<RunArguments> for RunRequest {
    fn from(given: RunArguments) -> Self {
        Self {
            targets: given.targets,
            baseline: given.baseline,
            partial: given.partial,
            allow_unchecked: given.allow_unchecked,
            seeds: given.seeds,
            realtime: given.realtime,
            max_missed_percent: given.max_missed_percent,
            suite: given.suite.into(),
            options: given.common.into(),
        }
    }
}

#[derive(Args)]
pub struct CompareArguments {
    /// Scenario files, folders of them, or built-in names and groups such as abs/wet-80 or abs
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
    /// What to compare with: another controller, the same controller with another calibration file (.toml or .dcm), or the folder of earlier results [default: none]
    #[arg(long, value_name = "none|reference|PATH")]
    against: Option<String>,
    /// How many pairs of runs the differences are averaged over. Both runs of a pair have the same noise [default: 16]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    /// Accepted for symmetry with `run`; a comparison needs no checks
    #[arg(long, hide = true)]
    allow_unchecked: bool,
    #[command(flatten)]
    common: CommonArguments,
    #[command(flatten)]
    suite: SuiteArguments,
}

impl From<CompareArguments> for CompareRequest {
    fn from(given: CompareArguments) -> Self {
        Self {
            targets: given.targets,
            against: given.against,
            seeds: given.seeds,
            suite: given.suite.into(),
            options: given.common.into(),
        }
    }
}

#[derive(Args)]
pub struct AcceptArguments {
    /// Scenario files, folders of them, or built-in names and groups such as abs/wet-80 or abs [default: the project's targets, or else the standard suite]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The baseline file to create or update
    #[arg(long, value_name = "FILE")]
    baseline: PathBuf,
    /// Remove the scenarios that are not among the targets from the baseline
    #[arg(long)]
    prune: bool,
    /// Also record scenarios that fail their checks. A later `run` fails on them only if they get worse
    #[arg(long)]
    known_failures: bool,
    /// Run each scenario this many times with different noise. A scenario whose results scatter widely gets more runs [default: as many as the file has, or 16]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    #[command(flatten)]
    common: CommonArguments,
    #[command(flatten)]
    suite: SuiteArguments,
}

impl From<AcceptArguments> for AcceptRequest {
    fn from(given: AcceptArguments) -> Self {
        Self {
            targets: given.targets,
            baseline: given.baseline,
            prune: given.prune,
            known_failures: given.known_failures,
            seeds: given.seeds,
            suite: given.suite.into(),
            options: given.common.into(),
        }
    }
}

#[derive(Args)]
pub struct HistoryArguments {
    /// Results folders, the oldest first
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,
    /// The folder to write history.html and history.csv in [default: brakebench-out/history]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl From<HistoryArguments> for HistoryRequest {
    fn from(HistoryArguments { folders, out }: HistoryArguments) -> Self {
        Self { folders, out }
    }
}
