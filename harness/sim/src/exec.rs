//! Turns runs into outcomes, in SIMD lanes and on all threads of the current `rayon` pool.
//!
//! How runs are grouped and ordered has no effect on any outcome.

mod interrupt;
#[cfg(unix)]
mod isolated;
mod lanes;
mod remote;
mod single;

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use brakebench_interface::Description;
use brakebench_plant::{Instructions, Width};
use rayon::prelude::*;

use crate::ecu::Ecu;
use crate::judge::Precompiled;
use crate::run::{Ending, Outcome, Recorder, Run};
pub use interrupt::Interrupt;
#[cfg(unix)]
pub use isolated::{Isolated, LoadError, Tenancy, Workers, serve};
use lanes::{RowSink, lanes_for, simulate};
pub use remote::{RealTime, Remote};
pub use single::drive;

/// Unless the user says otherwise, controller code that takes longer over one call has hung.
pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(5);

/// The outcome of one run, on this thread.
pub fn run_one(software: &dyn Ecu, run: &Run) -> Outcome {
    let mut result = None;
    run_in_lanes(
        software,
        Width::One,
        Instructions::Best,
        [(0, run)],
        |_, outcome| result = Some(outcome),
    );
    result.expect("every run has an outcome")
}

/// Takes each outcome as its run ends, on any thread, with the run's index.
pub type Done<'a> = &'a (dyn Fn(usize, Outcome) + Sync);

/// The outcome of each run, in order.
pub fn run_all(software: &dyn Ecu, runs: &[Run]) -> Vec<Outcome> {
    in_order(runs.len(), |done| for_each_outcome(software, runs, done))
}

/// The `count` outcomes that `work` hands over, by their index.
pub fn in_order(count: usize, work: impl FnOnce(Done<'_>)) -> Vec<Outcome> {
    let outcomes = Mutex::new(vec![Outcome::default(); count]);
    work(&|index, outcome| {
        outcomes.lock().expect("storing an outcome cannot panic")[index] = outcome
    });
    outcomes
        .into_inner()
        .expect("storing an outcome cannot panic")
}

/// Does all `runs`, in any order.
pub fn for_each_outcome(software: &dyn Ecu, runs: &[Run], done: Done<'_>) {
    if software.is_isolated() && !software.takes_runs_together() {
        let each = runs.par_iter().enumerate().with_max_len(1);
        return each.for_each(|(index, run)| done(index, run_one(software, run)));
    }
    let mut by_shape: HashMap<_, Vec<(usize, &Run)>> = HashMap::new();
    for (index, run) in runs.iter().enumerate() {
        by_shape
            .entry(run.car(software.describe()).shape())
            .or_default()
            .push((index, run));
    }
    by_shape.into_par_iter().for_each(|(_, group)| {
        let (width, lanes) = lanes_for(group.len());
        let threads = (group.len().div_ceil(lanes)).min(rayon::current_num_threads());
        #[cfg(unix)]
        if let Some(isolated) = software.isolated() {
            let per_job = group.len().div_ceil(threads).next_multiple_of(lanes);
            let jobs = group.par_chunks(per_job.min(Isolated::MOST_RUNS_TOGETHER));
            return (jobs.with_max_len(1)).for_each(|runs| isolated.run_together(runs, done));
        }
        let queue = Mutex::new(group.into_iter());
        (0..threads).into_par_iter().for_each(|_| {
            let runs =
                std::iter::from_fn(|| queue.lock().expect("taking a run cannot panic").next());
            run_in_lanes(software, width, Instructions::Best, runs, done);
        });
    });
}

/// Works through runs of one [`Shape`](brakebench_plant::Shape) on this thread, refilling each
/// lane as its run ends. `done` gets each outcome with its run's number.
pub fn run_in_lanes<'a, 'run: 'a>(
    software: &'a dyn Ecu,
    width: Width,
    instructions: Instructions,
    runs: impl IntoIterator<Item = (usize, &'run Run)>,
    mut done: impl FnMut(usize, Outcome),
) {
    Interrupt::heed();
    #[cfg(unix)]
    if let Some(isolated) = software.isolated() {
        return (runs.into_iter()).for_each(|(number, run)| done(number, isolated.run(run)));
    }
    if let Some(remote) = software.remote() {
        return (runs.into_iter()).for_each(|(number, run)| done(number, remote.run(run)));
    }
    let mut judging = Judging {
        controller: software.describe(),
        precompiled: Precompiled::default(),
        done: &mut done,
    };
    let mut runs = runs
        .into_iter()
        .map(|(number, run)| (number, run as &'a Run));
    simulate(software, width, instructions, &mut runs, &mut judging);
}

/// Judges rows where they are made.
struct Judging<'a> {
    controller: &'a Description,
    precompiled: Precompiled,
    done: &'a mut dyn FnMut(usize, Outcome),
}

impl<'run> RowSink<'run> for Judging<'_> {
    type Rows = (usize, Recorder<'run>);

    fn begin(&mut self, number: usize, run: &'run Run) -> Self::Rows {
        (
            number,
            Recorder::after(&mut self.precompiled, run, self.controller),
        )
    }

    fn record(&mut self, (_, recorder): &mut Self::Rows, row: &[f64]) {
        recorder.record(row);
    }

    fn end(&mut self, (number, recorder): Self::Rows, ending: Ending) {
        (self.done)(number, recorder.finish(ending));
    }
}
