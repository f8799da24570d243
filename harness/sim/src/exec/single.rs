//! One run on this thread, tick by tick.

use brakebench_plant::{Batch, Input, Measurable, Truth};

use crate::ecu::Ecu;
use crate::run::{ClosedLoop, Ending, Run};

/// Simulates `run`. `before_tick` is told the number of each tick, and `record` gets its row.
pub fn drive(
    software: &dyn Ecu,
    run: &Run,
    mut before_tick: impl FnMut(i64),
    mut record: impl FnMut(&[f64]),
) -> Ending {
    let steps = run.clock(software.describe()).steps();
    let mut batch = Batch::single(&run.car(software.describe()));
    let mut truth = [Truth::default()];
    batch.read(&mut truth);
    let mut closed_loop = match ClosedLoop::new(run, software, &truth[0]) {
        Ok(closed_loop) => closed_loop,
        Err(ending) => return ending,
    };
    let mut inputs = vec![Input::default(); steps];
    let mut measured = vec![Measurable::default(); steps];
    let mut tick = 0;
    loop {
        before_tick(tick);
        if let Some(ending) = closed_loop.tick(&truth[0], &mut inputs, &mut record) {
            return ending;
        }
        batch.advance(&inputs, &mut measured);
        batch.read(&mut truth);
        closed_loop.absorb(&measured);
        tick += 1;
    }
}
