//! Runs a design, streaming its rows, and reports on them.

mod control_runs;
mod row_journal;

use std::collections::HashSet;
use std::sync::Mutex;

use brakebench_reports::{Destination, OutputFolder, ScenarioResult, Verdict};
use brakebench_scenarios::Loaded;
use brakebench_sim::run::{Completion, Outcome, Run};
use brakebench_text::Error;
use csv::StringRecord;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::CampaignError;
use super::design::{Design, Shard};
use super::row_statistics::RowStatistics;
use super::rows::{self, Sorter};
use super::space::Space;
use super::sweep_file::{SweepFile, SweepResults, id_of};
use super::tally::Tally;
use crate::baseline::revision;
use crate::run_result::run_result;
use crate::{Case, Suite};
pub use control_runs::ControlRun;
use row_journal::RowJournal;

/// Runs that are prepared at once, per thread. Lanes idle only at the end of such a batch.
const BATCH_PER_THREAD: usize = 256;
/// So many of a batch's first rows run again after it.
const CONTROL_RUNS_PER_BATCH: usize = 4;

/// How a sweep gets on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The rows of an unfinished sweep came out differently when run again, and are not used.
    Stale,
    /// It takes up an unfinished sweep.
    Resumed {
        /// The rows that stay.
        done: u64,
        /// The `error` rows, which run again.
        retried: u64,
    },
    /// One more run has ended.
    Ran,
}

/// One sweep, or one shard of it.
pub struct Sweep<'a> {
    /// The scenarios.
    pub space: Space<'a>,
    /// Which of them.
    pub design: Design,
    /// The part to run here.
    pub shard: Shard,
    /// The command that does this.
    pub command: String,
    /// Whether the controller's file is now another. It is told whether runs have ended in errors.
    pub is_replaced: &'a (dyn Fn(bool) -> bool + Sync),
}

impl Sweep<'_> {
    /// The scenario of one run, which repeats it to the bit.
    pub fn scenario(&self, run: u64) -> Result<Loaded, Error> {
        if !(1..=self.design.runs).contains(&run) {
            return Err(Error::new(format!(
                "the runs are numbered from 1 to {}",
                self.design.runs
            )));
        }
        self.space.scenario(
            &self.space.point(&self.design.coordinates(run)),
            Some(self.design.seed_of(run)),
        )
    }

    fn sweep_file(&self) -> SweepFile {
        let Self { space, design, .. } = self;
        // The space's hash has the ends of each range and whatever each listed value resolves to.
        let shapes: Vec<_> = design
            .axes
            .iter()
            .map(|axis| (&axis.key, std::mem::discriminant(&axis.spread), axis.steps))
            .collect();
        let work = (
            env!("CARGO_PKG_VERSION"),
            &space.software.describe().hash,
            space.hash,
            shapes,
            design.sampling,
            design.runs,
        );
        SweepFile {
            format: SweepFile::FORMAT,
            work: format!("{:016x}", xxh3_64(format!("{work:?}").as_bytes())),
            shard: self.shard,
            design: design.clone(),
            metrics: brakebench_procedures::metrics_of(&space.nominal.scenario)
                .iter()
                .map(|kind| kind.name.into())
                .chain(space.nominal.scenario.own_metrics().map(|(name, _)| name))
                .collect(),
            bench_revision: Some(revision()),
            tally: None,
            control_runs: Vec::new(),
            checksum: String::new(),
        }
    }

    /// Does every run, or those that an unfinished sweep of the same work still lacks.
    ///
    /// `repeating` gives the command for one run, from its settings and seed.
    pub fn run(
        &self,
        destination: &Destination,
        progress: impl Fn(Progress) + Sync,
        repeating: impl Fn(&[String], u64) -> String,
    ) -> Result<SweepResults, CampaignError> {
        let (nominal, mut sweep_file) = (self.space.nominal, self.sweep_file());
        if self.shard.count(&self.design) == 0 {
            return Err(Error::new(format!(
                "shard {} is empty, because the sweep has only {} runs",
                self.shard, self.design.runs
            ))
            .into());
        }
        self.space.check_trace_size(destination.traces)?;
        // Before any rows are tried, so that no change falls between the two.
        sweep_file.control_runs = self.common_control_runs();
        let mut sampled = None;
        let (folder, file) = sweep_file.resume(destination, &nominal.id, |rows| {
            sampled = self.repeats_rows(&sweep_file, rows);
            if sampled.is_none() && rows.parent() == Some(&destination.root) {
                progress(Progress::Stale);
            }
            sampled.is_some()
        })?;
        let (mut journal, retried) = RowJournal::open(&sweep_file, &folder, file)?;
        if let Some(checks) = sampled {
            let done = journal.rows;
            progress(Progress::Resumed { done, retried });
            journal.tally.add(checks);
        }

        let mut done = Sorter::new(self.shard.runs(&self.design));
        for row in sweep_file.rows(journal.file.path())? {
            done.push(row?, |_| Ok::<_, Error>(()))?;
        }
        let mut missing = done.missing().peekable();
        while missing.peek().is_some() {
            let batch: Vec<u64> = missing
                .by_ref()
                .take(BATCH_PER_THREAD * rayon::current_num_threads())
                .collect();
            self.run_batch(&batch, &sweep_file, &folder, &mut journal, &progress)?;
        }

        let written = sweep_file.rows(journal.file.path())?;
        let statistics = sweep_file.complete(&folder, journal.file, written)?;
        let mut result = run_result(
            nominal,
            self.space.software,
            &Outcome::default(),
            self.command.clone(),
        );
        result.trace_hash = String::new();
        result.warnings.extend(self.space.warnings_of_idle_axes());
        sweep_file.publish(
            &statistics,
            journal.tally,
            &mut result,
            &folder,
            &nominal.to_toml(),
            &self.command,
        )?;
        let mut results = vec![result];
        results.extend(self.show_worst(&statistics, &folder, repeating)?);
        Ok(SweepResults {
            folder,
            results,
            runs: statistics.verdicts,
        })
    }

    /// Runs the worst runs again, with their reports.
    fn show_worst(
        &self,
        statistics: &RowStatistics<'_>,
        folder: &OutputFolder,
        repeating: impl Fn(&[String], u64) -> String,
    ) -> Result<Vec<ScenarioResult>, CampaignError> {
        let worst = statistics.worst().filter_map(|row| {
            let point = self.space.point(&self.design.coordinates(row.run));
            let mut loaded = self.scenario(row.run).ok()?;
            loaded.id = id_of(row.run, &self.space.nominal.id);
            let case = Case {
                command: repeating(&self.space.settings(&point), loaded.scenario.seed),
                loaded,
                other: None,
            };
            Some((row, case))
        });
        let (rows, cases): (Vec<_>, Vec<_>) = worst.unzip();
        let case_result = Suite::plain(self.space.software).run(&cases, folder, || {})?;
        let results = Vec::from_iter(
            case_result
                .into_iter()
                .map(|case_result| case_result.result),
        );
        let mut completed =
            (rows.iter().zip(&results)).filter(|(row, _)| row.verdict != Verdict::Error);
        if self.can_change() && !completed.all(|(row, result)| row.is_repeated_by(result)) {
            return Err(CampaignError::ControllerChanged(statistics.runs()));
        }
        Ok(results)
    }

    /// Adds the rows of `batch`, and then makes sure that one controller made them all.
    fn run_batch(
        &self,
        batch: &[u64],
        sweep_file: &SweepFile,
        folder: &OutputFolder,
        journal: &mut RowJournal<'_>,
        progress: &(impl Fn(Progress) + Sync),
    ) -> Result<(), CampaignError> {
        let (mut first, mut has_errors, mut written) = (Vec::new(), false, Ok(()));
        let shared = Mutex::new((&mut *journal, &mut first, &mut has_errors, &mut written));
        self.for_each_outcome(batch, |run, outcome| {
            let (record, tally) = (self.record(run, outcome, sweep_file), Tally::of(outcome));
            let (journal, first, has_errors, written) =
                &mut *shared.lock().expect("adding cannot panic");
            // After a failed write, another line would be joined to its remains.
            if written.is_ok() {
                **written = journal.add(run, &record, tally);
            }
            first.extend(ControlRun::of(run, outcome));
            first.truncate(CONTROL_RUNS_PER_BATCH);
            **has_errors |= outcome.error().is_some();
            progress(Progress::Ran);
        });
        written?;
        if !self.can_change() {
            return Ok(());
        }

        // Each run compares the file's hash, so those that a new file let end are of the old one.
        let is_replaced = (self.is_replaced)(has_errors);
        first.retain(|own| !sweep_file.control_runs.contains(own));
        if !is_replaced && self.repeats(&[&sweep_file.control_runs[..], &first].concat()) {
            return Ok(());
        }
        let batch = HashSet::<_>::from_iter(batch);
        journal.retain(folder, |row| {
            !batch.contains(&row.run) || is_replaced && row.verdict != Verdict::Error
        })?;
        Err(CampaignError::ControllerChanged(journal.rows))
    }

    /// Whether the controller comes from files or an ECU, which can change.
    fn can_change(&self) -> bool {
        self.space.software.is_isolated()
    }

    fn record(&self, run: u64, outcome: &Outcome, sweep_file: &SweepFile) -> StringRecord {
        let point = self.space.point(&self.design.coordinates(run));
        rows::record(
            run,
            &point,
            self.design.seed_of(run),
            outcome,
            &sweep_file.metrics,
        )
    }

    /// Makes the runs with these `numbers`, in any order.
    fn for_each_outcome(&self, numbers: &[u64], done: impl Fn(u64, &Outcome) + Sync) {
        let prepare = |&run: &u64| match self.scenario(run) {
            Ok(loaded) => Some((run, Run::new(loaded.scenario))),
            Err(error) => {
                let refused = Outcome {
                    completion: Completion::Error(error.cause),
                    ..Outcome::default()
                };
                done(run, &refused);
                None
            }
        };
        let (numbers, runs): (Vec<u64>, Vec<Run>) = numbers.par_iter().filter_map(prepare).unzip();
        brakebench_procedures::for_each_outcome(self.space.software, &runs, &|index, outcome| {
            done(numbers[index], &outcome)
        });
    }
}
