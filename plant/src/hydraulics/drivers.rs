//! What the power stages make of commands: pulses for the outlets, and a run-up for the pump.
//!
//! They switch once a step, ahead of the integrator, so both integrators see the same. Times are
//! counted in steps, which keeps whole ones exact.

use crate::Car;
use crate::lanes::{Lanes, Real, per_lane};

per_lane! {
    /// Opens each outlet fully, for as long in all as its fractional commands add up to.
    pub struct OutletDriver<L: Lanes> {
        shortest_steps: L::Wheel,
        /// The open time that was commanded, less that which was granted.
        owed_steps: L::Wheel,
        /// For how long the valve was to stay open from the start of the last step.
        granted_steps: L::Wheel,
    }
}

impl<L: Lanes> OutletDriver<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        Self {
            shortest_steps: lanes.all(car.actuator.outlet_pulse_ms / 1e3 / car.step_s),
            owed_steps: lanes.all(0.0),
            granted_steps: lanes.all(0.0),
        }
    }

    /// The share of the coming step for which the valve is to be open.
    ///
    /// A pulse starts once half of the shortest is owed, so the error has no bias. A command of 1
    /// opens at once, and one of 0 shuts as soon as the pulse has had its shortest length.
    #[inline(always)]
    pub fn switch(&mut self, command: L::Wheel) -> L::Wheel {
        let (zero, one) = (command.constant(0.0), command.constant(1.0));
        let left = (self.granted_steps - one).floored(0.0);
        let rest_of_step = (one - left).floored(0.0);
        // A valve that is open already can stay so for less than a whole pulse.
        let shortest = self.shortest_steps;
        let least = (self.granted_steps).if_below(one, shortest, shortest.at_most(rest_of_step));

        let owed = self.owed_steps + command;
        let metered = owed.if_below(
            least * 0.5,
            zero,
            owed.at_most(rest_of_step).at_least(least),
        );
        let more = command.if_below(
            one,
            zero.if_below(command, metered, zero),
            rest_of_step.at_least(least),
        );
        // Full commands that are shorter than a pulse must not run up a debt without end.
        self.owed_steps = (owed - more).at_least(-shortest);
        self.granted_steps = left + more;
        self.granted_steps.capped(1.0)
    }
}

per_lane! {
    /// Brings the pump to its commanded flow at a steady rate.
    pub struct PumpDriver<L: Lanes> {
        share_per_step: L::Wheel,
        share: L::Wheel,
    }
}

impl<L: Lanes> PumpDriver<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        let run_up_s = (car.actuator.behind_valves().pump_run_up_ms / 1e3).max(car.step_s);
        Self {
            share_per_step: lanes.all(car.step_s / run_up_s),
            share: lanes.all(0.0),
        }
    }

    /// The share of its full flow that the pump gives in the coming step.
    #[inline(always)]
    pub fn run(&mut self, command: L::Wheel) -> L::Wheel {
        self.share = command
            .at_least(self.share - self.share_per_step)
            .at_most(self.share + self.share_per_step);
        self.share
    }
}
