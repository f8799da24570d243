//! All that stands between plant and controller: driver, sensors and the delay of commands.
//!
//! A tick is [`Rig::sense`], then [`Rig::plan`], then the plant's steps, then [`Rig::absorb`].

mod actuation;
mod channel;
mod driver;
mod history;
mod noise;
mod sensors;
mod tone_wheel;

use brakebench_plant::{Input, Measurable, Truth};
use brakebench_scenarios::Scenario;

use crate::signal::{Clock, Command, Sensed};
use actuation::Actuation;
pub use driver::Controls;
use driver::Driver;
use sensors::Sensors;

/// The rig around one car.
pub struct Rig {
    clock: Clock,
    time_us: i64,
    /// How long the sensors had been running at time 0.
    earlier_us: i64,
    driver: Driver,
    sensors: Sensors,
    actuation: Actuation,
    /// The controls at the end of each step of the planned tick.
    planned: Vec<Controls>,
}

impl Rig {
    /// The rig at time 0, around a car in the state `start`.
    pub fn new(scenario: &Scenario, clock: Clock, start: &Truth) -> Self {
        let driver = Driver::new(scenario, clock);
        Self {
            clock,
            time_us: 0,
            earlier_us: 0,
            sensors: Sensors::new(scenario, clock, &start.measurable, driver.controls()),
            actuation: Actuation::new(scenario.actuator.delay_ms, clock),
            planned: vec![driver.controls(); clock.steps()],
            driver,
        }
    }

    /// Takes over the sensors of a drive that ends where this one starts.
    pub fn follow(&mut self, earlier: Self) {
        (self.sensors, self.earlier_us) = (earlier.sensors, earlier.time_us);
    }

    /// Since the start of the run.
    pub fn time_us(&self) -> i64 {
        self.time_us
    }

    /// What the driver does now.
    pub fn controls(&self) -> Controls {
        self.driver.controls()
    }

    /// What the controller receives now. Call it once a tick.
    pub fn sense(&mut self) -> Sensed {
        self.sensors.read(self.earlier_us + self.time_us)
    }

    /// Fills in what acts on the car in each step of the coming tick.
    pub fn plan(&mut self, command: &Command, truth: &Truth, inputs: &mut [Input]) {
        self.driver
            .plan(self.time_us, truth, inputs, &mut self.planned);
        self.actuation.plan(command, inputs);
    }

    /// Takes in what the car did in those steps, and moves on to the next tick.
    pub fn absorb(&mut self, measured: &[Measurable]) {
        for (measured, controls) in measured.iter().zip(&self.planned) {
            self.sensors.record(measured, *controls);
        }
        self.time_us += self.clock.period_us;
    }
}
