//! The servo's estimate of the modulator, from the commands that it gave and the master pressure.

use super::ModulatorData;
use super::plunger::Plunger;
use crate::Vehicle;

/// Give of the pipe between pump and inlets.
const LINE_CM3_PER_BAR: f64 = 0.001;
/// From this opening an ideal inlet passes pressure at once.
const FULLY_OPEN: f64 = 0.99;
/// A valve that has decayed to this opening passes nothing that matters.
const SHUT: f64 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub struct Valves {
    pub inlet: [f64; 4],
    pub outlet: [f64; 4],
    pub isolated: [bool; 2],
    pub pump_on: bool,
    /// What a plunger is asked for.
    pub plunger_bar: f64,
}

impl Valves {
    pub const PASSIVE: Self = Self {
        inlet: [1.0; 4],
        outlet: [0.0; 4],
        isolated: [false; 2],
        pump_on: false,
        plunger_bar: 0.0,
    };
}

/// The modulator, in steps of one length.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub data: ModulatorData,
    pub circuit_of_wheel: [usize; 4],
    pub has_plunger: bool,
    step_s: f64,
    /// How much of the way to its command a valve moves in one step.
    lag_share: f64,
    /// How much of its full flow the pump gains in one step.
    run_up_share: f64,
    pulse_steps: f64,
    /// Each caliper's part of what evens out one bar between an isolated line and both its calipers.
    line_cm3_per_bar: [f64; 4],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Fluid {
    pub wheels: [Wheel; 4],
    /// Where the isolation valves and the pump are, behind their commands.
    pub isolation: [f64; 2],
    pub pump: f64,
    pub line_bar: [f64; 2],
    pub stored_cm3: [f64; 2],
    pub plunger: Plunger,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Wheel {
    /// Where the valves are, behind their commands.
    inlet: f64,
    outlet: f64,
    /// The outlet's open time that was commanded but not granted, and what it was granted from
    /// the start of the last step.
    owed_steps: f64,
    granted_steps: f64,
    pub caliper_cm3: f64,
    pub bar: f64,
}

impl Fluid {
    pub fn released() -> Self {
        let wheel = Wheel {
            inlet: 1.0,
            ..Wheel::default()
        };
        Self {
            wheels: [wheel; 4],
            ..Self::default()
        }
    }
}

impl Wheel {
    /// The share of the step for which the outlet's driver opens it.
    fn pulse(&mut self, command: f64, pulse_steps: f64) -> f64 {
        let left = (self.granted_steps - 1.0).max(0.0);
        let rest_of_step = (1.0 - left).max(0.0);
        let least = match self.granted_steps < 1.0 {
            true => pulse_steps,
            false => pulse_steps.min(rest_of_step),
        };
        let owed = self.owed_steps + command;
        let more = if command >= 1.0 {
            rest_of_step.max(least)
        } else if command > 0.0 && owed >= 0.5 * least {
            owed.min(rest_of_step).max(least)
        } else {
            0.0
        };
        self.owed_steps = (owed - more).max(-pulse_steps);
        self.granted_steps = left + more;
        self.granted_steps.min(1.0)
    }
}

impl Model {
    pub fn new(mut data: ModulatorData, vehicle: &Vehicle, step_ms: f64) -> Self {
        let (circuit_of_wheel, has_plunger) = (
            vehicle.circuit_of_wheel(),
            vehicle.brake_kind == Vehicle::ONE_BOX,
        );
        if has_plunger {
            // Its outlets dump to the reservoir.
            (
                data.accumulator_cm3,
                data.accumulator_empty_bar,
                data.accumulator_full_bar,
            ) = (f64::MAX, 0.0, 0.0);
        }
        let give = |wheel: usize| data.caliper_cm3_per_bar[wheel / 2];
        let line_cm3_per_bar = std::array::from_fn(|wheel| {
            let sharing = (0..4).filter(|&at| circuit_of_wheel[at] == circuit_of_wheel[wheel]);
            give(wheel) * LINE_CM3_PER_BAR / (LINE_CM3_PER_BAR + sharing.map(give).sum::<f64>())
        });
        Self {
            data,
            circuit_of_wheel,
            has_plunger,
            step_s: step_ms / 1e3,
            lag_share: 1.0 / (data.valve_lag_ms / step_ms + 0.5).max(1.0),
            run_up_share: step_ms / data.pump_run_up_ms.max(step_ms),
            pulse_steps: data.outlet_pulse_ms / step_ms,
            line_cm3_per_bar,
        }
    }

    pub fn step(&self, fluid: &mut Fluid, valves: &Valves, master_bar: f64) {
        self.move_valves(fluid, valves);
        if !self.has_plunger {
            return self.flow(fluid, master_bar.max(0.0));
        }
        let calipers_cm3 = |fluid: &Fluid| {
            fluid
                .wheels
                .iter()
                .map(|wheel| wheel.caliper_cm3)
                .sum::<f64>()
        };
        let before_cm3 = calipers_cm3(fluid);
        (fluid.plunger).advance(&self.data, valves.plunger_bar, self.step_s);
        self.flow(fluid, fluid.plunger.bar);
        let dumped_cm3: f64 = std::mem::take(&mut fluid.stored_cm3).iter().sum();
        fluid.plunger.drawn_cm3 = calipers_cm3(fluid) - before_cm3 + dumped_cm3;
    }

    fn move_valves(&self, fluid: &mut Fluid, valves: &Valves) {
        let follow = |position: &mut f64, command: f64| {
            *position += (command - *position) * self.lag_share;
            if command == 0.0 && *position < SHUT {
                *position = 0.0;
            }
        };
        for (at, wheel) in fluid.wheels.iter_mut().enumerate() {
            let outlet = wheel.pulse(valves.outlet[at], self.pulse_steps);
            follow(&mut wheel.inlet, valves.inlet[at]);
            follow(&mut wheel.outlet, outlet);
        }
        for (position, isolated) in fluid.isolation.iter_mut().zip(valves.isolated) {
            follow(position, isolated.into());
        }
        fluid.pump +=
            (f64::from(valves.pump_on) - fluid.pump).clamp(-self.run_up_share, self.run_up_share);
    }

    fn flow(&self, fluid: &mut Fluid, master_bar: f64) {
        let (data, step_s) = (&self.data, self.step_s);
        let pumped_cm3 = fluid.pump * data.pump_cm3ps * step_s;
        let ceiling_bar =
            (fluid.isolation).map(|share| (share * data.pump_max_bar).max(master_bar));
        let line_bar = [0, 1].map(|at| fluid.line_bar[at].clamp(master_bar, ceiling_bar[at]));
        let accumulator_bar = fluid.stored_cm3.map(|cm3| data.accumulator_bar(cm3));
        fluid.line_bar = line_bar.map(|bar| bar + pumped_cm3 / LINE_CM3_PER_BAR);
        for (at, wheel) in fluid.wheels.iter_mut().enumerate() {
            let (axle, circuit, bar) = (at / 2, self.circuit_of_wheel[at], wheel.bar);
            let (shown_cm3, cm3_per_bar) = data.caliper_at(axle, bar);
            let (give, surplus_cm3) = (
                data.caliper_cm3_per_bar[axle],
                wheel.caliper_cm3 - shown_cm3,
            );

            // Backwards, the check valve acts as an open inlet.
            let head_bar = line_bar[circuit] - bar;
            let inlet = if head_bar < 0.0 { 1.0 } else { wheel.inlet };
            let passed_cm3 = match data.instant_inlet && inlet > FULLY_OPEN {
                true => f64::INFINITY.copysign(head_bar),
                false => inlet * data.inlets[axle].flow_at(head_bar) * step_s,
            };
            // No flow passes equal pressures within a step.
            let evened_cm3 = head_bar * self.line_cm3_per_bar[at];
            let up_to = |limit_bar: f64| (limit_bar - bar) * give - surplus_cm3;
            let in_cm3 = passed_cm3
                .min(evened_cm3.max(up_to(master_bar)).max(0.0))
                .max(evened_cm3.min(up_to(ceiling_bar[circuit])).min(0.0));

            let drain_bar = bar - accumulator_bar[circuit];
            let mut out_cm3 = 0.0;
            if wheel.outlet > 0.0 && drain_bar > 0.0 {
                out_cm3 = (wheel.outlet * data.outlets[axle].flow_at(drain_bar) * step_s)
                    .min(-up_to(accumulator_bar[circuit]))
                    .min(data.accumulator_cm3 - fluid.stored_cm3[circuit])
                    .min(wheel.caliper_cm3 + in_cm3)
                    .max(0.0);
            }

            // The pressure follows the volume by one step of Newton's method.
            wheel.caliper_cm3 += in_cm3 - out_cm3;
            wheel.bar = (bar + (wheel.caliper_cm3 - shown_cm3) / cm3_per_bar).max(0.0);
            fluid.line_bar[circuit] -= in_cm3 / LINE_CM3_PER_BAR;
            fluid.stored_cm3[circuit] += out_cm3;
        }
        fluid.stored_cm3 = fluid.stored_cm3.map(|cm3| (cm3 - pumped_cm3).max(0.0));
    }
}
