//! Ignition cycles: the controller loses power and all its state, but for its non-volatile memory.

use brakebench_interface::{Clock, Command, Controller, Failure, Sensed};
use brakebench_scenarios::Scenario;

use crate::ecu::{Ecu, setup_of};

/// A controller that has power only while the scenario's ignition is on.
pub struct Ignition<'a> {
    software: &'a dyn Ecu,
    scenario: &'a Scenario,
    /// The turns of the key that are still to come, off and on by turns.
    turns_s: &'a [f64],
    /// The ECU's clock at time 0.
    first_us: Option<u32>,
    running: Option<Box<dyn Controller>>,
    memory: Vec<u8>,
    /// Where the key is to stand in the next step.
    is_on: bool,
}

impl<'a> Ignition<'a> {
    pub(super) fn new(
        scenario: &'a Scenario,
        software: &'a dyn Ecu,
        running: Box<dyn Controller>,
    ) -> Self {
        Self {
            software,
            scenario,
            turns_s: scenario.driver.ignition_off_s.0.as_flattened(),
            first_us: None,
            running: Some(running),
            memory: Vec::new(),
            is_on: true,
        }
    }

    /// Turns the key before the next step, as a scenario's step does.
    pub fn switch(&mut self, is_on: bool) {
        self.is_on = is_on;
    }

    /// Whether the controller had power in its last step.
    pub fn has_power(&self) -> bool {
        self.running.is_some()
    }

    /// The controller itself, for steps that the key has no say in.
    pub(super) fn powered(&mut self) -> Option<&mut Box<dyn Controller>> {
        self.running.as_mut()
    }

    /// Turns the key as often as is due by the tick of `sensed`.
    #[inline]
    pub(super) fn follow_key(&mut self, sensed: &Sensed) -> Result<(), Failure> {
        let first_us = *self.first_us.get_or_insert(sensed.time_us);
        let time_us = i64::from(sensed.time_us.wrapping_sub(first_us));
        while let [turn_s, later @ ..] = self.turns_s
            && Clock::micros(*turn_s) <= time_us
        {
            (self.turns_s, self.is_on) = (later, !self.is_on);
            self.turn_key()?;
        }
        if self.is_on != self.has_power() {
            self.turn_key()?;
        }
        Ok(())
    }

    fn turn_key(&mut self) -> Result<(), Failure> {
        if let Some(mut controller) = self.running.take() {
            self.memory = controller.shut_down()?;
        } else {
            let setup = setup_of(self.scenario).remembering(&self.memory);
            self.running = Some(self.software.start(&setup)?);
        }
        Ok(())
    }
}

impl Controller for Ignition<'_> {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        self.follow_key(sensed)?;
        match &mut self.running {
            Some(controller) => controller.step(sensed),
            None => Ok(Command::PASSIVE),
        }
    }

    fn foresee(&mut self, coming: &mut dyn Iterator<Item = &Sensed>) {
        // Steps beyond a turn of the key would reach the memory that it saves.
        if let (Some(controller), []) = (&mut self.running, self.turns_s) {
            controller.foresee(coming);
        }
    }

    fn signals(&self, values: &mut [f64]) {
        match &self.running {
            Some(controller) => controller.signals(values),
            None => values.fill(0.0),
        }
    }
}
