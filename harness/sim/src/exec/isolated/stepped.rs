//! A controller in a job's process, stepped from the bench a tick at a time.

use std::slice;

use brakebench_interface::abi::{Inputs, Outputs};
use brakebench_interface::{Command, Controller, Failure, Refusal, Sensed};
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::link::{Connection, Order, Reply, Shared};
use super::worker::Worker;

// Where each part of a tick lies in shared memory.
const INPUTS: usize = 0;
const OUTPUTS: usize = size_of::<Inputs>() / 8;
const SIGNALS: usize = OUTPUTS + size_of::<Outputs>() / 8;

/// The bench's side. Dropping it ends the process.
pub struct Stepped(Worker);

impl Stepped {
    pub fn start(mut worker: Worker, order: &Order<'_>) -> Result<Self, Refusal> {
        match worker.ask(order)? {
            Reply::Ready => Ok(Self(worker)),
            Reply::Refused(refusal) => Err(refusal),
            other => Err(worker.failure(other).into()),
        }
    }
}

impl Controller for Stepped {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        let Self(worker) = self;
        (worker.shared()).write(INPUTS, cast_slice(&[Inputs::from(sensed)]));
        match worker.answer(&Order::Step)? {
            Reply::Ready => {
                let mut outputs = Outputs::zeroed();
                (worker.shared()).read(OUTPUTS, cast_slice_mut(slice::from_mut(&mut outputs)));
                Ok(Command::of(&outputs, sensed))
            }
            other => Err(worker.failure(other)),
        }
    }

    fn signals(&self, values: &mut [f64]) {
        self.0.shared().read(SIGNALS, cast_slice_mut(values));
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        match self.0.answer(&Order::ShutDown)? {
            Reply::Memory(memory) => Ok(memory),
            other => Err(self.0.failure(other)),
        }
    }
}

/// The job's side. Returns its last reply.
pub fn obey(
    controller: &mut dyn Controller,
    signal_count: usize,
    line: &mut Connection,
    shared: &Shared,
) -> Result<Reply, Failure> {
    let (mut inputs, mut signals) = (Inputs::zeroed(), vec![0.0; signal_count]);
    loop {
        shared.write(SIGNALS, cast_slice(&signals));
        let order = line.send(&Reply::Ready).and_then(|()| line.receive());
        match order.map_err(|cause| Failure(cause.to_string()))? {
            Order::Step => {}
            _ => return controller.shut_down().map(Reply::Memory),
        }
        shared.read(INPUTS, cast_slice_mut(slice::from_mut(&mut inputs)));
        let sensed = Sensed::from(&inputs);
        let outputs = Outputs::new(&controller.step(&sensed)?, &sensed);
        controller.signals(&mut signals);
        shared.write(OUTPUTS, cast_slice(&[outputs]));
    }
}
