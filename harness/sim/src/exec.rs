//! Turns runs into outcomes, in SIMD lanes and on all threads of the current `rayon` pool.
//!
//! How runs are grouped and ordered has no effect on any outcome.

mod interrupt;
#[cfg(unix)]
mod isolated;
mod remote;
mod single;

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use brakebench_plant::{Batch, Input, Instructions, Measurable, Truth, Width};
use rayon::prelude::*;

use crate::ecu::Ecu;
use crate::judge::Precompiled;
use crate::run::{ClosedLoop, Outcome, Recorder, Run};
pub use interrupt::Interrupt;
#[cfg(unix)]
pub use isolated::{Isolated, LoadError, Workers, serve};
pub use remote::{RealTime, Remote};
pub use single::drive;

/// Unless the user says otherwise, controller code that takes longer over one call has hung.
pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(5);

/// From this many runs of one shape, four lanes finish sooner than one.
const LEAST_FOR_LANES: usize = 3;

/// The outcome of one run, on this thread.
pub fn run_one(software: &dyn Ecu, run: &Run) -> Outcome {
    let mut result = None;
    run_in_lanes(
        software,
        Width::One,
        Instructions::Best,
        [((), run)],
        |(), outcome| result = Some(outcome),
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
    if software.is_isolated() {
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
        let (width, lanes) = if group.len() < LEAST_FOR_LANES {
            (Width::One, 1)
        } else {
            (Width::Four, 4)
        };
        let workers = group
            .len()
            .div_ceil(lanes)
            .min(rayon::current_num_threads());
        let queue = Mutex::new(group.into_iter());
        (0..workers).into_par_iter().for_each(|_| {
            let runs =
                std::iter::from_fn(|| queue.lock().expect("taking a run cannot panic").next());
            run_in_lanes(software, width, Instructions::Best, runs, done);
        });
    });
}

struct RunInLane<'a, Tag> {
    tag: Tag,
    closed_loop: ClosedLoop<'a>,
    recorder: Recorder<'a>,
}

/// Works through runs of one [`Shape`](brakebench_plant::Shape) on this thread, refilling each
/// lane as its run ends. `done` gets each outcome with its run's tag.
pub fn run_in_lanes<'a, 'run: 'a, Tag>(
    software: &'a dyn Ecu,
    width: Width,
    instructions: Instructions,
    runs: impl IntoIterator<Item = (Tag, &'run Run)>,
    mut done: impl FnMut(Tag, Outcome),
) {
    Interrupt::heed();
    #[cfg(unix)]
    if let Some(isolated) = software.isolated() {
        return (runs.into_iter()).for_each(|(tag, run)| done(tag, isolated.run(run)));
    }
    if let Some(remote) = software.remote() {
        return (runs.into_iter()).for_each(|(tag, run)| done(tag, remote.run(run)));
    }
    let controller = software.describe();
    let mut runs = runs.into_iter().fuse().peekable();
    let Some((_, first)) = runs.peek() else {
        return;
    };
    let steps = first.clock(controller).steps();
    let mut batch = Batch::new(&first.car(controller), width, instructions);
    let mut lanes: Vec<Option<RunInLane<'a, Tag>>> = (0..batch.lanes()).map(|_| None).collect();
    let mut truths = vec![Truth::default(); lanes.len()];
    let mut inputs = vec![Input::default(); lanes.len() * steps];
    let mut measured = vec![Measurable::default(); inputs.len()];
    let mut precompiled = Precompiled::default();

    loop {
        for (index, slot) in lanes.iter_mut().enumerate() {
            while slot.is_none()
                && let Some((tag, run)) = runs.next()
            {
                let recorder = Recorder::after(&mut precompiled, run, controller);
                batch.load(index, recorder.car());
                batch.read(&mut truths);
                match ClosedLoop::new(run, software, &truths[index]) {
                    Ok(closed_loop) => {
                        *slot = Some(RunInLane {
                            tag,
                            closed_loop,
                            recorder,
                        })
                    }
                    Err(ending) => done(tag, recorder.finish(ending)),
                }
            }
        }
        if lanes.iter().all(Option::is_none) {
            return;
        }
        each(&mut lanes, |lane, index| lane.sense(&truths[index]));
        each(&mut lanes, |lane, _| lane.control());
        for (slot, truth) in lanes.iter_mut().zip(&truths) {
            if let Some(lane) = slot
                && let Some(ending) =
                    (lane.closed_loop).report(truth, |row| lane.recorder.record(row))
                && let Some(lane) = slot.take()
            {
                done(lane.tag, lane.recorder.finish(ending));
            }
        }
        let steps_of = |index: usize| index * steps..(index + 1) * steps;
        each(&mut lanes, |lane, index| {
            lane.plan(&truths[index], &mut inputs[steps_of(index)])
        });
        Interrupt::heed();
        batch.advance(&inputs, &mut measured);
        batch.read(&mut truths);
        each(&mut lanes, |lane, index| {
            lane.absorb(&measured[steps_of(index)])
        });
    }
}

/// One stage of a tick, in every lane that has a run.
fn each<'a, Tag>(
    lanes: &mut [Option<RunInLane<'a, Tag>>],
    mut stage: impl FnMut(&mut ClosedLoop<'a>, usize),
) {
    for (index, slot) in lanes.iter_mut().enumerate() {
        if let Some(lane) = slot {
            stage(&mut lane.closed_loop, index);
        }
    }
}
