//! Works valves and pump for a controller that asks for pressures.
//!
//! Like a production unit it has no sensor at the wheels. It knows the modulator's data, estimates
//! the pressures from its own commands, and meters against where those on their way will leave
//! them. So it depends on sensed signals alone, and a replay repeats it.

use std::collections::VecDeque;

use crate::{Clock, Command, Failure, Sensed, Setup, WHEELS, seconds};

const CIRCUIT_OF_WHEEL: [usize; 4] = [0, 1, 1, 0];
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
/// Give of the pipe between pump and inlets.
const LINE_CM3_PER_BAR: f64 = 0.001;
/// About what a running pump keeps across an open inlet.
const PUMP_HEAD_BAR: f64 = 16.0;

/// What the servo knows of the modulator. The fields are the keys of a scenario's `[actuator]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "the scenario format describes each key")]
pub struct ModulatorData {
    pub delay_ms: f64,
    pub valve_lag_ms: f64,
    pub instant_inlet: bool,
    pub inlet_barps: f64,
    pub outlet_barps: f64,
    pub caliper_front_cm3_per_bar: f64,
    pub caliper_rear_cm3_per_bar: f64,
    pub accumulator_cm3: f64,
    pub accumulator_empty_bar: f64,
    pub accumulator_full_bar: f64,
    pub pump_cm3ps: f64,
    pub pump_max_bar: f64,
}

impl ModulatorData {
    /// Of the standard rig. A servo inside a library takes these, as the C interface passes none.
    pub const STANDARD: Self = Self {
        delay_ms: 5.0,
        valve_lag_ms: 3.0,
        instant_inlet: false,
        inlet_barps: 80.0,
        outlet_barps: 100.0,
        caliper_front_cm3_per_bar: 0.025,
        caliper_rear_cm3_per_bar: 0.012,
        accumulator_cm3: 5.0,
        accumulator_empty_bar: 1.0,
        accumulator_full_bar: 5.0,
        pump_cm3ps: 8.0,
        pump_max_bar: 160.0,
    };
}

/// Turns a pressure for each wheel into valve commands.
#[derive(Clone, Debug)]
pub struct PressureServo {
    modulator: ModulatorData,
    clock: Clock,
    fluid: Fluid,
    /// How much of the way to its command a valve moves in one step, and how many steps it takes to shut.
    lag_share: f64,
    shutting_steps: usize,
    /// The command of each coming step, as far as the dead time has decided it already.
    on_the_way: VecDeque<Valves>,
    last_master_bar: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Valves {
    inlet: [f64; 4],
    outlet: [f64; 4],
    isolated: [bool; 2],
    pump_on: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Fluid {
    /// Where valves and pump are, behind their commands.
    inlet: [f64; 4],
    outlet: [f64; 4],
    isolation: [f64; 2],
    pump: f64,
    wheel_bar: [f64; 4],
    line_bar: [f64; 2],
    stored_cm3: [f64; 2],
}

impl PressureServo {
    /// A servo for the modulator of `setup`, to be called every `period_us`.
    pub fn new(setup: &Setup<'_>, period_us: u32) -> Self {
        let (modulator, clock) = (setup.modulator, Clock::new(period_us, 1.0));
        let step_ms = clock.step_us as f64 / 1e3;
        let late_steps = (modulator.delay_ms / step_ms).round() as usize;
        let lag_steps = modulator.valve_lag_ms / step_ms;
        Self {
            modulator,
            clock,
            fluid: Fluid {
                inlet: [1.0; 4],
                ..Fluid::default()
            },
            lag_share: 1.0 / (lag_steps + 0.5).max(1.0),
            shutting_steps: (3.0 * lag_steps).ceil() as usize,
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

        let (steps, step_s) = (self.clock.steps(), seconds(self.clock.step_us));
        if let Some(last_bar) = self.last_master_bar.replace(master_bar) {
            for (step, valves) in self.on_the_way.drain(..steps).enumerate() {
                let bar = last_bar + (master_bar - last_bar) * (step as f64 + 0.5) / steps as f64;
                self.fluid.follow(&valves, self.lag_share);
                self.fluid.flow(&self.modulator, bar, step_s);
            }
        }
        let mut ahead = self.fluid;
        let shut = Valves {
            inlet: [0.0; 4],
            outlet: [0.0; 4],
            isolated: ahead.isolation.map(|share| share > 0.5),
            pump_on: ahead.pump > 0.5,
        };
        for valves in self
            .on_the_way
            .iter()
            .chain(std::iter::repeat_n(&shut, self.shutting_steps))
        {
            ahead.follow(valves, self.lag_share);
            ahead.flow(&self.modulator, master_bar, step_s);
        }

        let valves = self.meter(&ahead, master_bar, wanted_bar);
        self.on_the_way.extend(std::iter::repeat_n(valves, steps));
        Ok(Command {
            inlet: valves.inlet,
            outlet: valves.outlet,
            isolation_shut: valves.isolated,
            pump_on: valves.pump_on,
            ..Command::PASSIVE
        })
    }

    fn meter(&self, fluid: &Fluid, master_bar: f64, wanted_bar: [f64; 4]) -> Valves {
        let (modulator, period_s) = (&self.modulator, seconds(self.clock.period_us));
        let mut valves = Valves::PASSIVE;
        for (wanted_bar, circuit) in wanted_bar.into_iter().zip(CIRCUIT_OF_WHEEL) {
            valves.isolated[circuit] |= wanted_bar > master_bar.max(0.0) + DRIVER_BAND_BAR;
        }
        for (wheel, circuit) in CIRCUIT_OF_WHEEL.into_iter().enumerate() {
            let (bar, isolated) = (fluid.wheel_bar[wheel], valves.isolated[circuit]);
            let limited = wanted_bar[wheel].max(0.0) < master_bar - DRIVER_BAND_BAR;
            // With the pedal up, the noise of its sensor is no reason to shut an inlet.
            let idle = master_bar < fluid.accumulator_bar(modulator, circuit) + DRIVER_BAND_BAR;
            if !isolated && (!limited || idle) {
                continue;
            }
            let error_bar = wanted_bar[wheel] - bar;
            let opening = |barps: f64, head_bar: f64| {
                (error_bar.abs() / (barps * period_s * head_bar.sqrt())).min(METERED_MAX)
            };
            valves.inlet[wheel] = 0.0;
            let drain_bar = bar - fluid.accumulator_bar(modulator, circuit);
            if error_bar > DEADBAND_BAR {
                let head_bar = match isolated {
                    true => (fluid.line_bar[circuit].max(master_bar) - bar).max(PUMP_HEAD_BAR),
                    false => master_bar - bar,
                };
                valves.inlet[wheel] = opening(modulator.inlet_barps, head_bar);
            } else if error_bar < -DEADBAND_BAR && drain_bar > 0.0 {
                valves.outlet[wheel] = opening(modulator.outlet_barps, drain_bar);
            }
        }
        valves.pump_on = valves.isolated.contains(&true)
            || valves.outlet != [0.0; 4]
            || fluid.stored_cm3.iter().any(|&cm3| cm3 > EMPTY_CM3);
        valves
    }
}

impl Valves {
    const PASSIVE: Self = Self {
        inlet: [1.0; 4],
        outlet: [0.0; 4],
        isolated: [false; 2],
        pump_on: false,
    };
}

impl Fluid {
    fn accumulator_bar(&self, modulator: &ModulatorData, circuit: usize) -> f64 {
        let spring_bar = modulator.accumulator_full_bar - modulator.accumulator_empty_bar;
        let share = self.stored_cm3[circuit] / modulator.accumulator_cm3;
        modulator.accumulator_empty_bar + spring_bar * share
    }

    fn follow(&mut self, valves: &Valves, share: f64) {
        let follow = |position: &mut f64, command: f64| *position += (command - *position) * share;
        for wheel in 0..4 {
            follow(&mut self.inlet[wheel], valves.inlet[wheel]);
            follow(&mut self.outlet[wheel], valves.outlet[wheel]);
        }
        for (position, isolated) in self.isolation.iter_mut().zip(valves.isolated) {
            follow(position, isolated.into());
        }
        follow(&mut self.pump, valves.pump_on.into());
    }

    fn flow(&mut self, modulator: &ModulatorData, master_bar: f64, step_s: f64) {
        let master_bar = master_bar.max(0.0);
        let pumped_cm3 = self.pump * modulator.pump_cm3ps * step_s;
        let ceiling_bar =
            (self.isolation).map(|share| (share * modulator.pump_max_bar).max(master_bar));
        let line_bar = [0, 1].map(|at| self.line_bar[at].clamp(master_bar, ceiling_bar[at]));
        self.line_bar = line_bar.map(|bar| bar + pumped_cm3 / LINE_CM3_PER_BAR);
        let calipers = [
            modulator.caliper_front_cm3_per_bar,
            modulator.caliper_rear_cm3_per_bar,
        ];
        for (wheel, circuit) in CIRCUIT_OF_WHEEL.into_iter().enumerate() {
            let (bar, cm3_per_bar) = (self.wheel_bar[wheel], calipers[wheel / 2]);
            // Backwards, the check valve acts as an open inlet.
            let head_bar = line_bar[circuit] - bar;
            let inlet = if head_bar < 0.0 {
                1.0
            } else {
                self.inlet[wheel]
            };
            let passed_bar = match modulator.instant_inlet && inlet > METERED_MAX.midpoint(1.0) {
                true => head_bar.abs(),
                false => inlet * modulator.inlet_barps * step_s * head_bar.abs().sqrt(),
            };
            let evened_bar = head_bar * LINE_CM3_PER_BAR / (LINE_CM3_PER_BAR + 2.0 * cm3_per_bar);
            let rise_bar = (passed_bar.copysign(head_bar))
                .min(evened_bar.max(master_bar - bar).max(0.0))
                .max(evened_bar.min(ceiling_bar[circuit] - bar).min(0.0));

            let drain_bar = (bar - self.accumulator_bar(modulator, circuit)).max(0.0);
            let room_bar = (modulator.accumulator_cm3 - self.stored_cm3[circuit]) / cm3_per_bar;
            let fall_bar = self.outlet[wheel] * modulator.outlet_barps * step_s * drain_bar.sqrt();
            let fall_bar = fall_bar.min(drain_bar).min(room_bar);

            self.wheel_bar[wheel] += rise_bar - fall_bar;
            self.line_bar[circuit] -= rise_bar * cm3_per_bar / LINE_CM3_PER_BAR;
            self.stored_cm3[circuit] += fall_bar * cm3_per_bar;
        }
        self.stored_cm3 = self.stored_cm3.map(|cm3| (cm3 - pumped_cm3).max(0.0));
    }
}
