//! Runs a design, streaming its rows, and reports on them.

use std::path::Path;
use std::sync::OnceLock;

use brakebench_reports::{Journal, OutputFolder, ScenarioResult, TracePolicy};
use brakebench_scenarios::{Error, Loaded};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::CampaignError;
use super::design::{Design, Shard};
use super::finished::{Finished, id_of};
use super::rows::{self, Sorter};
use super::space::Space;
use crate::run::{Outcome, Run};
use crate::study::{Case, Suite, presentation, procedure};

/// Runs that are prepared at once, per thread. Lanes idle only at the end of such a batch.
const BATCH_PER_THREAD: usize = 256;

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
    /// Which traces of the worst runs to write.
    pub traces: TracePolicy,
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

    fn description(&self) -> Finished {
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
        Finished {
            format: Finished::FORMAT,
            work: format!("{:016x}", xxh3_64(format!("{work:?}").as_bytes())),
            shard: self.shard,
            design: design.clone(),
            metrics: procedure::metrics_of(&space.nominal.scenario)
                .iter()
                .map(|kind| kind.name.into())
                .collect(),
            checksum: String::new(),
        }
    }

    /// Does the runs that `out` does not hold yet, calling `progress` with the number of new rows,
    /// first with those that were there. Returns the sweep's result, and then its worst runs'.
    ///
    /// `repeating` gives the command for one run, from its settings and seed.
    pub fn run(
        &self,
        out: &Path,
        progress: impl Fn(u64) + Sync,
        repeating: impl Fn(&[String], u64) -> String,
    ) -> Result<(OutputFolder, Vec<ScenarioResult>), CampaignError> {
        let (nominal, description) = (self.space.nominal, self.description());
        if self.shard.count(&self.design) == 0 {
            return Err(Error::new(format!(
                "shard {} of {} runs is empty",
                self.shard, self.design.runs
            ))
            .into());
        }
        let (folder, journal) = description.resume(out, &nominal.id, self.traces)?;
        if journal.path().metadata().is_ok_and(|file| file.len() == 0) {
            journal.append(&rows::line(&description.header()))?;
        }

        let (mut done, mut found) = (Sorter::new(self.shard.runs(&self.design)), 0);
        for row in description.rows(journal.path())? {
            done.push(row?, |_| Ok::<_, Error>(()))?;
            found += 1;
        }
        progress(found);
        let mut missing = done.missing().peekable();
        while missing.peek().is_some() {
            let batch: Vec<u64> = missing
                .by_ref()
                .take(BATCH_PER_THREAD * rayon::current_num_threads())
                .collect();
            self.run_batch(&batch, &description.metrics, &journal, &progress)?;
        }

        let written = description.rows(journal.path())?;
        let digest = description.complete(&folder, journal, written)?;
        let mut result = presentation::result(
            nominal,
            self.space.software,
            &Outcome::default(),
            self.command.clone(),
        );
        result.trace_hash = String::new();
        description.publish(&digest, &mut result, &folder, &nominal.to_toml())?;

        let worst = digest.worst().filter_map(|row| {
            let settings = self
                .space
                .settings(&self.space.point(&self.design.coordinates(row.run)));
            let mut loaded = self.scenario(row.run).ok()?;
            loaded.id = id_of(row.run, &nominal.id);
            Some(Case {
                command: repeating(&settings, loaded.scenario.seed),
                loaded,
                other: None,
            })
        });
        let studied =
            Suite::plain(self.space.software).run(&worst.collect::<Vec<_>>(), &folder, || {})?;
        Ok((
            folder,
            [result]
                .into_iter()
                .chain(studied.into_iter().map(|studied| studied.result))
                .collect(),
        ))
    }

    fn run_batch(
        &self,
        batch: &[u64],
        metrics: &[String],
        journal: &Journal,
        progress: &(impl Fn(u64) + Sync),
    ) -> Result<(), CampaignError> {
        let unwritten = OnceLock::new();
        let write = |run: u64, outcome: &Outcome| {
            let point = self.space.point(&self.design.coordinates(run));
            // After a failed write, another line would be joined to its remains.
            if unwritten.get().is_none()
                && let Err(error) = journal.append(&rows::line(&rows::record(
                    run,
                    &point,
                    self.design.seed_of(run),
                    outcome,
                    metrics,
                )))
            {
                _ = unwritten.set(error);
            }
            progress(1);
        };
        let prepare = |&run: &u64| match self.scenario(run) {
            Ok(loaded) => Some((run, Run::new(loaded.scenario))),
            Err(error) => {
                write(
                    run,
                    &Outcome {
                        error: Some(error.cause),
                        ..Outcome::default()
                    },
                );
                None
            }
        };
        let (numbers, runs): (Vec<u64>, Vec<Run>) = batch.par_iter().filter_map(prepare).unzip();
        procedure::for_each_outcome(self.space.software, &runs, &|index, outcome| {
            write(numbers[index], &outcome)
        });
        unwritten
            .into_inner()
            .map_or(Ok(()), |error| Err(error.into()))
    }
}
