//! Tells by running again whether a controller is the one that made some rows. The hash of its
//! file cannot, as that leaves out the libraries, modules and data that it loads.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::Mutex;

use brakebench_reports::Verdict;
use brakebench_sim::run::Outcome;
use rand_philox::splitmix64;
use serde::{Deserialize, Serialize};

use super::Sweep;
use crate::campaign::row_statistics::Lowest;
use crate::campaign::sweep_file::SweepFile;
use crate::campaign::tally::Tally;

/// The runs that every shard makes, to be compared with other shards and with itself.
const COMMON_RUNS: u64 = 4;
/// Before a sweep resumes, so many of its last rows run again, and so many from anywhere.
const LAST_ROWS: usize = 4;
const SAMPLED_ROWS: usize = 12;

/// A run that is made again to see whether the controller is still the same, and its trace hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ControlRun {
    pub run: u64,
    pub trace_hash: u64,
}

impl ControlRun {
    /// A run that was not completed shows nothing.
    pub fn of(run: u64, outcome: &Outcome) -> Option<Self> {
        let trace_hash = outcome.trace_hash;
        outcome
            .error()
            .is_none()
            .then_some(Self { run, trace_hash })
    }

    /// Whether no run has one trace among `ours` and another among `theirs`.
    pub fn agree(ours: &[Self], theirs: &[Self]) -> bool {
        (ours.iter()).all(|own| {
            theirs
                .iter()
                .all(|other| own.run != other.run || own == other)
        })
    }
}

impl Sweep<'_> {
    /// None for a controller that is built in, as its hash covers all of it.
    pub(super) fn common_control_runs(&self) -> Vec<ControlRun> {
        let (all, count) = (self.design.runs, COMMON_RUNS.min(self.design.runs));
        let runs = (0..count).map(|part| 1 + part * (all - 1) / (count - 1).max(1));
        self.control_runs(&Vec::from_iter(runs.filter(|_| self.can_change())))
    }

    fn control_runs(&self, runs: &[u64]) -> Vec<ControlRun> {
        let found = Mutex::new(Vec::new());
        self.for_each_outcome(runs, |run, outcome| {
            (found.lock().expect("adding cannot panic")).extend(ControlRun::of(run, outcome))
        });
        let mut found = found.into_inner().expect("adding cannot panic");
        found.sort_by_key(|control_run| control_run.run);
        found
    }

    /// Whether each of the `earlier` runs gives its trace again.
    pub(super) fn repeats(&self, earlier: &[ControlRun]) -> bool {
        let mut open = earlier.to_vec();
        // A busy machine can make one try look hung.
        for _ in 0..2 {
            let again = self.control_runs(&Vec::from_iter(open.iter().map(|each| each.run)));
            if !ControlRun::agree(&open, &again) {
                return false;
            }
            open.retain(|control_run| !again.contains(control_run));
        }
        open.is_empty()
    }

    /// The checks of a sample of the rows in `path`, if those come out the same when run again.
    pub(super) fn repeats_rows(&self, sweep_file: &SweepFile, path: &Path) -> Option<Tally> {
        if path.metadata().is_ok_and(|file| file.len() == 0) {
            return Some(Tally::default());
        }
        let (mut sample, mut last) = (Lowest::new(SAMPLED_ROWS), VecDeque::new());
        let rows = sweep_file.rows(path).ok()?.flatten();
        for (place, row) in rows.filter(|row| row.verdict != Verdict::Error).enumerate() {
            // The first and the last rows differ in their controller, if any do.
            let rank = if place == 0 { 0 } else { splitmix64(row.run) };
            sample.offer(rank, || (row.run, row.record.clone()));
            last.push_front((row.run, row.record));
            last.truncate(LAST_ROWS);
        }
        let chosen = BTreeMap::from_iter(sample.into_values().chain(last));

        let tally = Mutex::new(Some(Tally::default()));
        self.for_each_outcome(&Vec::from_iter(chosen.keys().copied()), |run, outcome| {
            let mut tally = tally.lock().expect("adding cannot panic");
            match &mut *tally {
                Some(tally) if self.record(run, outcome, sweep_file) == chosen[&run] => {
                    tally.add(Tally::of(outcome).uncounted())
                }
                _ => *tally = None,
            }
        });
        tally.into_inner().expect("adding cannot panic")
    }
}
