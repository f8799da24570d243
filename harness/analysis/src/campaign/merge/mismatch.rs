//! Why two shards are not of one sweep.

use std::fmt;
use std::path::Path;

use brakebench_reports::Summary;

use crate::baseline::FIRST_REVISION;
use crate::campaign::sweep::ControlRun;
use crate::campaign::sweep_file::SweepFile;

/// The first thing in which two shards differ. Its text ends the sentence "..., as".
pub enum Mismatch {
    /// Versions of the bench that may simulate or measure differently.
    Bench,
    ShardCounts([u64; 2]),
    RunCounts([u64; 2]),
    /// Each one's name and hash, which covers its calibration.
    Controllers([String; 2]),
    /// The scenario, its seed, its ranges or their sampling.
    Scenario,
    /// The controllers have one hash, and still give other traces.
    Traces,
}

impl Mismatch {
    /// Compares the `sweeps` that lie in `folders`.
    pub fn between(folders: [&Path; 2], sweeps: [&SweepFile; 2]) -> Option<Self> {
        let [one, other] = sweeps;
        let revisions = sweeps.map(|sweep| sweep.bench_revision.unwrap_or(FIRST_REVISION));
        let shard_counts = sweeps.map(|sweep| sweep.shard.place().1);
        let run_counts = sweeps.map(|sweep| sweep.design.runs);
        if revisions[0] != revisions[1] {
            Some(Self::Bench)
        } else if shard_counts[0] != shard_counts[1] {
            Some(Self::ShardCounts(shard_counts))
        } else if run_counts[0] != run_counts[1] {
            Some(Self::RunCounts(run_counts))
        } else if one.work != other.work {
            Some(Self::of_other_work(folders).unwrap_or(Self::Scenario))
        } else if one.metrics != other.metrics {
            Some(Self::Bench)
        } else {
            (!ControlRun::agree(&one.control_runs, &other.control_runs)).then_some(Self::Traces)
        }
    }

    /// `sweep.json` has one hash for bench, controller and scenario. The summaries tell them apart.
    fn of_other_work(folders: [&Path; 2]) -> Option<Self> {
        let [one, other] = folders.map(|folder| Summary::read(folder).ok());
        let (one, other) = (one?, other?);
        if one.bench_version != other.bench_version {
            return Some(Self::Bench);
        }
        let made_by = [one.scenarios.first()?, other.scenarios.first()?].map(|own| &own.provenance);
        let names = made_by.map(|own| format!("`{}` ({})", own.controller, own.controller_hash));
        (made_by[0].controller_hash != made_by[1].controller_hash)
            .then_some(Self::Controllers(names))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bench => f.write_str(
                "another version of the bench made it, whose results may differ; make all shards with one version",
            ),
            Self::ShardCounts([own, other]) => {
                write!(f, "it is one of {own} shards, and not of {other}")
            }
            Self::RunCounts([own, other]) => write!(f, "its sweep has {own} runs, and not {other}"),
            Self::Controllers([own, other]) => write!(
                f,
                "its controller or calibration is {own}, and not {other}"
            ),
            Self::Scenario => f.write_str("its scenario, seed, ranges or sampling differ"),
            Self::Traces => f.write_str(
                "its controller gives other traces, so something that the controller loads has changed",
            ),
        }
    }
}
