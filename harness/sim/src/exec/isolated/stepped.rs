//! A controller in a job's process, stepped from the bench.

use std::collections::VecDeque;
use std::slice;

use brakebench_interface::abi::{Inputs, Outputs};
use brakebench_interface::{Command, Controller, Failure, Refusal, Sensed};
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::link::{Connection, HALF_WORDS, Order, Reply, Shared};
use super::worker::Worker;

// Where each part of a step lies in its slot of shared memory.
const INPUTS: usize = 0;
const OUTPUTS: usize = size_of::<Inputs>() / 8;
const SIGNALS: usize = OUTPUTS + size_of::<Outputs>() / 8;

/// The bench's side. Dropping it ends the process.
pub struct Stepped {
    worker: Worker,
    slot_words: usize,
    /// The inputs that were foreseen, and that the job has not had yet.
    coming: VecDeque<Inputs>,
    /// How many steps the job made in the last round trip, and the slot of the one in force.
    made: usize,
    slot: usize,
    /// What kept the job from the step after those.
    failure: Option<Failure>,
}

impl Stepped {
    pub fn start(
        mut worker: Worker,
        order: &Order<'_>,
        signal_count: usize,
    ) -> Result<Self, Refusal> {
        match worker.ask(order)? {
            Reply::Ready => Ok(Self {
                worker,
                slot_words: SIGNALS + signal_count,
                coming: VecDeque::new(),
                made: 0,
                slot: 0,
                failure: None,
            }),
            Reply::Refused(refusal) => Err(refusal),
            other => Err(worker.failure(other).into()),
        }
    }

    /// Has the job make as many of the coming steps as shared memory holds.
    fn round_trip(&mut self) {
        let count = self.coming.len().min(2 * HALF_WORDS / self.slot_words);
        for (slot, inputs) in self.coming.drain(..count).enumerate() {
            (self.worker.shared()).write(slot * self.slot_words + INPUTS, cast_slice(&[inputs]));
        }
        self.worker.shared().publish(0);
        self.failure = match self.worker.answer(&Order::Steps(count)) {
            Ok(Reply::Ready) => None,
            Ok(other) => Some(self.worker.failure(other)),
            Err(failure) => Some(failure),
        };
        self.slot = 0;
        self.made = match self.failure {
            None => count,
            Some(_) => self.worker.shared().published_rows().min(count - 1),
        };
    }

    fn read(&self, part: usize, words: &mut [u64]) {
        (self.worker.shared()).read(self.slot * self.slot_words + part, words);
    }
}

impl Controller for Stepped {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        self.slot += 1;
        if self.slot >= self.made && self.failure.is_none() {
            if self.coming.is_empty() {
                self.coming.push_back(sensed.into());
            }
            self.round_trip();
        }
        if let Some(failure) = self.failure.take_if(|_| self.slot >= self.made) {
            return Err(failure);
        }
        let mut outputs = Outputs::zeroed();
        self.read(OUTPUTS, cast_slice_mut(slice::from_mut(&mut outputs)));
        Ok(Command::of(&outputs, sensed))
    }

    fn foresee(&mut self, coming: &mut dyn Iterator<Item = &Sensed>) {
        self.coming.extend(coming.map(Inputs::from));
    }

    fn signals(&self, values: &mut [f64]) {
        self.read(SIGNALS, cast_slice_mut(values));
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        match self.worker.answer(&Order::ShutDown)? {
            Reply::Memory(memory) => Ok(memory),
            other => Err(self.worker.failure(other)),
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
    shared.write(SIGNALS, cast_slice(&signals));
    loop {
        let order = line.send(&Reply::Ready).and_then(|()| line.receive());
        let Order::Steps(count) = order.map_err(|cause| Failure(cause.to_string()))? else {
            return controller.shut_down().map(Reply::Memory);
        };
        for slot in 0..count {
            let start = slot * (SIGNALS + signal_count);
            shared.read(start + INPUTS, cast_slice_mut(slice::from_mut(&mut inputs)));
            let sensed = Sensed::from(&inputs);
            let outputs = Outputs::new(&controller.step(&sensed)?, &sensed);
            controller.signals(&mut signals);
            shared.write(start + OUTPUTS, cast_slice(&[outputs]));
            shared.write(start + SIGNALS, cast_slice(&signals));
            shared.publish(slot + 1);
        }
    }
}
