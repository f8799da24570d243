//! Several closed loops on one thread, with their cars in SIMD lanes.

use brakebench_plant::{Batch, Input, Instructions, Measurable, Truth, Width};

use super::Interrupt;
use crate::ecu::Ecu;
use crate::run::{ClosedLoop, Ending, Run};

/// The width that finishes so many `runs` of one shape soonest, and its number of lanes.
pub fn lanes_for(runs: usize) -> (Width, usize) {
    match runs {
        ..3 => (Width::One, 1),
        _ => (Width::Four, 4),
    }
}

/// Takes the rows of runs that go on side by side.
pub trait RowSink<'run> {
    /// What it keeps of one run.
    type Rows;

    fn begin(&mut self, number: usize, run: &'run Run) -> Self::Rows;
    fn record(&mut self, rows: &mut Self::Rows, row: &[f64]);
    fn end(&mut self, rows: Self::Rows, ending: Ending);
}

/// Works through numbered `runs` of one [`Shape`](brakebench_plant::Shape), and refills each lane as its run ends.
pub fn simulate<'a, Sink: RowSink<'a>>(
    software: &'a dyn Ecu,
    width: Width,
    instructions: Instructions,
    runs: &mut dyn Iterator<Item = (usize, &'a Run)>,
    sink: &mut Sink,
) {
    let (controller, mut runs) = (software.describe(), runs.fuse().peekable());
    let Some((_, first)) = runs.peek() else {
        return;
    };
    let steps = first.clock(controller).steps();
    let mut batch = Batch::new(&first.car(controller), width, instructions);
    let mut lanes = Vec::from_iter((0..batch.lanes()).map(|_| None));
    let mut truths = vec![Truth::default(); lanes.len()];
    let mut inputs = vec![Input::default(); lanes.len() * steps];
    let mut measured = vec![Measurable::default(); inputs.len()];
    // The batch starts with the first run's car in every lane.
    let mut is_loaded = true;

    loop {
        for (index, slot) in lanes.iter_mut().enumerate() {
            while slot.is_none()
                && let Some((number, run)) = runs.next()
            {
                let rows = sink.begin(number, run);
                if !std::mem::take(&mut is_loaded) {
                    batch.load(index, &run.car(controller));
                }
                batch.read(&mut truths);
                match ClosedLoop::new(run, software, &truths[index]) {
                    Ok(closed_loop) => *slot = Some((closed_loop, rows)),
                    Err(ending) => sink.end(rows, ending),
                }
            }
        }
        if lanes.iter().all(Option::is_none) {
            return;
        }
        each(&mut lanes, |lane, index| lane.sense(&truths[index]));
        each(&mut lanes, |lane, _| lane.control());
        each(&mut lanes, |lane, index| lane.observe(&truths[index]));
        for (slot, truth) in lanes.iter_mut().zip(&truths) {
            if let Some((closed_loop, rows)) = slot
                && let Some(ending) = closed_loop.report(truth, |row| sink.record(rows, row))
                && let Some((_, rows)) = slot.take()
            {
                sink.end(rows, ending);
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
fn each<'a, Rows>(
    lanes: &mut [Option<(ClosedLoop<'a>, Rows)>],
    mut stage: impl FnMut(&mut ClosedLoop<'a>, usize),
) {
    for (index, slot) in lanes.iter_mut().enumerate() {
        if let Some((closed_loop, _)) = slot {
            stage(closed_loop, index);
        }
    }
}
