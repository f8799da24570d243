//! Works valves and pump, or valves and plunger, for a controller that asks for pressures.
//!
//! Like a production unit it has no sensor at the wheels. It knows the modulator's data, estimates
//! the pressures from its own commands, and meters against where those on their way will leave
//! them. So it depends on sensed signals alone, and a replay repeats it.

mod data;
mod model;
mod plunger;

use std::collections::VecDeque;

use crate::{Clock, Command, Failure, Sensed, Setup, WHEELS, seconds};
pub use data::{ModulatorData, OrificeData, PlungerData};
use model::{Fluid, Model, Valves};

/// A request this near the driver's pressure leaves the wheel to the driver.
const DRIVER_BAND_BAR: f64 = 0.5;
/// A smaller error is not worth a valve's movement.
const DEADBAND_BAR: f64 = 0.25;
/// Requests a little below zero are sensor noise passed on. Beyond this range they are wild.
const SANE_BAR: std::ops::RangeInclusive<f64> = -10.0..=1000.0;
/// An ideal inlet passes everything when fully open.
const METERED_MAX: f64 = 0.98;
/// An accumulator that holds less needs no pump.
const EMPTY_CM3: f64 = 0.01;
/// About what a running pump keeps across an open inlet.
const PUMP_HEAD_BAR: f64 = 16.0;

/// Turns a pressure for each wheel into valve commands.
#[derive(Clone, Debug)]
pub struct PressureServo {
    model: Model,
    clock: Clock,
    fluid: Fluid,
    /// How many steps a valve takes to shut, with a pulse that has just begun.
    shutting_steps: usize,
    /// The command of each coming step, as far as the dead time has decided it already.
    on_the_way: VecDeque<Valves>,
    last_master_bar: Option<f64>,
}

impl PressureServo {
    /// A servo for the modulator of `setup`, to be called every `period_us`.
    pub fn new(setup: &Setup<'_>, period_us: u32) -> Self {
        let (modulator, clock) = (setup.modulator, Clock::new(period_us, 1.0));
        let step_ms = clock.step_us as f64 / 1e3;
        let late_steps = (modulator.delay_ms / step_ms).round() as usize;
        let shutting_ms = 3.0 * modulator.valve_lag_ms + modulator.outlet_pulse_ms;
        Self {
            model: Model::new(modulator, &setup.vehicle, step_ms),
            clock,
            fluid: Fluid::released(),
            shutting_steps: (shutting_ms / step_ms).ceil() as usize,
            on_the_way: vec![Valves::PASSIVE; late_steps].into(),
            last_master_bar: None,
        }
    }

    /// This tick's valves and pump. Asking for the sensed master pressure is no intervention.
    pub fn command(&mut self, sensed: &Sensed, wanted_bar: [f64; 4]) -> Result<Command, Failure> {
        let master_bar = sensed.master_pressure_bar;
        let is_wild =
            |&bar: &f64| bar.to_bits() != master_bar.to_bits() && !SANE_BAR.contains(&bar);
        if let Some(wheel) = wanted_bar.iter().position(is_wild) {
            return Err(Failure(format!(
                "the controller asked for {} bar at wheel {}, which is not from 0 to {}",
                wanted_bar[wheel],
                WHEELS[wheel],
                SANE_BAR.end()
            )));
        }

        let steps = self.clock.steps();
        if let Some(last_bar) = self.last_master_bar.replace(master_bar) {
            for (step, valves) in self.on_the_way.drain(..steps).enumerate() {
                let bar = last_bar + (master_bar - last_bar) * (step as f64 + 0.5) / steps as f64;
                self.model.step(&mut self.fluid, &valves, bar);
            }
        }
        // A plunger gives the highest pressure, which the valves then lower as they would the pedal's.
        let highest_bar = wanted_bar.into_iter().fold(0.0, f64::max);
        let plunger_bar =
            Some(highest_bar).filter(|&bar| self.model.has_plunger && bar > master_bar.max(0.0));
        let supply_bar = plunger_bar.unwrap_or(master_bar);
        let mut ahead = self.fluid;
        let shut = Valves {
            inlet: [0.0; 4],
            outlet: [0.0; 4],
            isolated: ahead.isolation.map(|share| share > 0.5),
            pump_on: ahead.pump > 0.5,
            plunger_bar: supply_bar,
        };
        for valves in self
            .on_the_way
            .iter()
            .chain(std::iter::repeat_n(&shut, self.shutting_steps))
        {
            self.model.step(&mut ahead, valves, master_bar);
        }

        let valves = self.meter(&ahead, supply_bar, wanted_bar);
        self.on_the_way.extend(std::iter::repeat_n(valves, steps));
        Ok(Command {
            inlet: valves.inlet,
            outlet: valves.outlet,
            isolation_shut: valves.isolated,
            pump_on: valves.pump_on,
            plunger_bar,
            ..Command::PASSIVE
        })
    }

    fn meter(&self, fluid: &Fluid, master_bar: f64, wanted_bar: [f64; 4]) -> Valves {
        let (data, period_s) = (&self.model.data, seconds(self.clock.period_us));
        let mut valves = Valves {
            plunger_bar: master_bar,
            ..Valves::PASSIVE
        };
        for (wanted_bar, circuit) in wanted_bar.into_iter().zip(self.model.circuit_of_wheel) {
            valves.isolated[circuit] |= wanted_bar > master_bar.max(0.0) + DRIVER_BAND_BAR;
        }
        for (wheel, circuit) in self.model.circuit_of_wheel.into_iter().enumerate() {
            let (axle, isolated) = (wheel / 2, valves.isolated[circuit]);
            let (bar, wanted_bar) = (fluid.wheels[wheel].bar, wanted_bar[wheel].max(0.0));
            let accumulator_bar = data.accumulator_bar(fluid.stored_cm3[circuit]);
            let limited = wanted_bar < master_bar - DRIVER_BAND_BAR;
            // With the pedal up, the noise of its sensor is no reason to shut an inlet.
            let idle = master_bar < accumulator_bar + DRIVER_BAND_BAR;
            if !isolated && (!limited || idle) {
                continue;
            }
            let error_cm3 = data.caliper_at(axle, wanted_bar).0 - fluid.wheels[wheel].caliper_cm3;
            valves.inlet[wheel] = 0.0;
            if wanted_bar > bar + DEADBAND_BAR {
                let head_bar = match isolated {
                    true => (fluid.line_bar[circuit].max(master_bar) - bar).max(PUMP_HEAD_BAR),
                    false if self.model.has_plunger => {
                        (fluid.plunger.bar - bar).max(DRIVER_BAND_BAR)
                    }
                    false => master_bar - bar,
                };
                let open_s = error_cm3 / data.inlets[axle].flow_at(head_bar);
                valves.inlet[wheel] = (open_s / period_s).clamp(0.0, METERED_MAX);
            } else if wanted_bar < bar - DEADBAND_BAR && bar > accumulator_bar {
                let open_s = -error_cm3 / data.outlets[axle].flow_at(bar - accumulator_bar);
                // For less than half a pulse, a whole one would leave a greater error than none.
                let pulse_s = data.outlet_pulse_ms / 1e3;
                if open_s > 0.5 * pulse_s {
                    valves.outlet[wheel] = (open_s.max(pulse_s) / period_s).min(1.0);
                }
            }
        }
        valves.pump_on = valves.isolated.contains(&true)
            || valves.outlet != [0.0; 4]
            || fluid.stored_cm3.iter().any(|&cm3| cm3 > EMPTY_CM3);
        valves.pump_on &= !self.model.has_plunger;
        valves
    }
}
