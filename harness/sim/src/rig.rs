//! All that stands between plant and controller: driver, sensors and the delay of commands.
//!
//! A tick is [`Rig::sense`], then [`Rig::plan`], then the plant's steps, then [`Rig::absorb`].

mod actuation;
mod bus;
mod by_wire;
mod channel;
mod driver;
mod ecu_clock;
mod edges;
mod equipment;
mod faults;
mod history;
mod noise;
mod pedal;
mod sensors;
mod tone_wheel;

use brakebench_interface::{Clock, Command, PedalMap, Sensed};
use brakebench_plant::{BrakeKind, Input, Measurable, Truth, Valves};
use brakebench_scenarios::{Scenario, Step};

use crate::columns::Tracking;
use crate::ecu::setup_of;
use actuation::Actuation;
use bus::Bus;
use by_wire::Wire;
use driver::Driver;
pub use driver::SpeedLoop;
pub use driver::{Added, Controls, Lane, Outline, Pose, Track, seen_from};
pub use edges::Edges;
use equipment::Equipment;
pub use faults::Faults;
pub use pedal::{FULL_PEDAL_BAR, PEDAL_RISE_S, bar_per_mps2};
use sensors::Sensors;

/// The rig around one car.
pub struct Rig {
    clock: Clock,
    time_us: i64,
    /// How long the sensors had been running at time 0.
    earlier_us: i64,
    driver: Driver,
    sensors: Sensors,
    equipment: Option<Box<Equipment>>,
    pedal: PedalMap,
    brakes: BrakeKind,
    actuation: Actuation<Valves>,
    wire: Option<Box<Wire>>,
    faults: Option<Box<Faults>>,
    bus: Option<Bus>,
    /// The controls at the end of each step of the planned tick.
    planned: Vec<Controls>,
}

impl Rig {
    /// The rig at time 0, around a car in the state `start`.
    pub fn new(scenario: &Scenario, clock: Clock, start: &Truth) -> Self {
        let (driver, told) = (Driver::new(scenario, clock), setup_of(scenario));
        let mut faults = Faults::new(scenario, clock, &start.measurable);
        let seen = (faults.as_mut()).map_or(start.measurable, |faults| {
            faults.mislead_wheels(&start.measurable)
        });
        Self {
            clock,
            time_us: 0,
            earlier_us: 0,
            sensors: Sensors::new(scenario, clock, &seen, driver.controls()),
            actuation: Actuation::new(scenario.true_actuator().delay_ms, clock, Valves::PASSIVE),
            equipment: Equipment::new(scenario, clock, start),
            pedal: PedalMap::new(&told),
            brakes: scenario.actuator.kind,
            wire: Wire::new(scenario, &told.vehicle, clock),
            bus: Bus::new(scenario, clock, &start.powertrain),
            planned: vec![driver.controls(); clock.steps()],
            driver,
            faults,
        }
    }

    /// Takes over the sensors of a drive that ends where this one starts.
    pub fn follow(&mut self, earlier: Self) {
        (self.sensors, self.earlier_us) = (earlier.sensors, earlier.time_us);
        self.equipment = earlier.equipment;
    }

    /// Since the start of the run.
    pub fn time_us(&self) -> i64 {
        self.time_us
    }

    /// What the driver does now.
    pub fn controls(&self) -> Controls {
        self.driver.controls()
    }

    /// Adds this to what the driver does, from the coming tick on.
    pub fn add_to_driver(&mut self, added: Added) {
        self.driver.add(added);
    }

    /// How well the driver keeps to path, speed and gap now. Call it once a tick.
    pub fn tracking(&mut self, truth: &Truth) -> Tracking {
        self.driver.measure(self.time_us, truth)
    }

    /// What the controller receives now, of a car in the state `truth`. Call it once a tick.
    pub fn sense(&mut self, truth: &Truth) -> Sensed {
        let mut sensed = Sensed::default();
        self.sense_into(truth, &mut sensed);
        sensed
    }

    /// The same over the last tick's, which spares a copy.
    pub(crate) fn sense_into(&mut self, truth: &Truth, sensed: &mut Sensed) {
        let running_us = self.earlier_us + self.time_us;
        if let Some(faults) = &mut self.faults {
            self.sensors.break_teeth(faults.missing_teeth());
        }
        self.sensors.read(running_us, sensed);
        sensed.drive = self.bus.as_ref().map(Bus::read).unwrap_or_default();
        if let Some(faults) = &mut self.faults {
            faults.deliver(self.sensors.messages(self.earlier_us), sensed);
        }
        sensed.brake_request_nm = self.pedal.torques_nm([sensed.master_pressure_bar; 4]);
        if let Some(equipment) = &mut self.equipment {
            equipment.observe(truth);
            equipment.read(
                [self.earlier_us, running_us],
                self.faults.as_deref_mut(),
                sensed,
            );
        }
        if let Some(wire) = &mut self.wire {
            wire.read(sensed);
        }
    }

    /// Why the car cannot carry out `command`, if that is so.
    #[inline]
    pub fn refusal(&self, command: &Command) -> Option<String> {
        (command.fault()).or_else(|| by_wire::beyond_brakes(self.brakes, command).map(String::from))
    }

    /// Begins `step` with the coming tick. Unless it is the first, its first row is that of the next.
    pub fn begin(&mut self, step: &Step, is_first: bool, truth: &Truth) {
        self.driver.begin(step, self.time_us, truth);
        if let Some(faults) = &mut self.faults {
            faults.follow(
                step,
                if is_first {
                    0
                } else {
                    self.time_us + self.clock.period_us
                },
            );
        }
    }

    /// The scenario's faults, if it has any.
    pub fn faults(&mut self) -> Option<&mut Faults> {
        self.faults.as_deref_mut()
    }

    /// Fills in what acts on the car in each step of the coming tick.
    pub fn plan(&mut self, command: &Command, truth: &Truth, inputs: &mut [Input]) {
        self.driver
            .plan(self.time_us, truth, inputs, &mut self.planned);
        self.actuation.plan(command, inputs);
        if let Some(wire) = &mut self.wire {
            wire.plan(command, truth, inputs);
        }
        if let Some(bus) = &mut self.bus {
            bus.plan(command, &truth.powertrain, inputs);
        }
        if let Some(faults) = &mut self.faults {
            faults.impair(inputs);
        }
    }

    /// Takes in what the car did in those steps, and moves on to the next tick.
    pub fn absorb(&mut self, measured: &[Measurable]) {
        for (measured, controls) in measured.iter().zip(&self.planned) {
            let misled = (self.faults.as_mut()).map(|faults| faults.mislead_wheels(measured));
            self.sensors
                .record(misled.as_ref().unwrap_or(measured), *controls);
        }
        self.time_us += self.clock.period_us;
        if let Some(faults) = &mut self.faults {
            faults.move_to(self.time_us);
        }
    }
}
