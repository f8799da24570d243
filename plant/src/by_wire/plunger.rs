//! The plunger of a one-box unit, which supplies the inlets of both circuits in place of the pedal.
//!
//! The outlets dump to the reservoir, so ABS uses up the stroke, and the plunger must draw back.

use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

use crate::Car;
use crate::hydraulics::circuits::Circuits;
use crate::hydraulics::{Commands, Fluid};
use crate::lanes::{Lanes, Real, per_lane};

/// Ours: the give of the plunger's chamber and the pipes up to the inlets.
const CHAMBER_CM3_PER_BAR: f64 = 0.01;
/// Less is taken as nothing, before it decays into subnormal numbers, which are slow.
const NEGLIGIBLE_BAR: f64 = 1e-6;
/// Below this the brakes are released, and the plunger goes home with no loss of time.
const RELEASED_BAR: f64 = 0.01;

/// The plunger of `kind = "one-box"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct Plunger {
    /// The most flow that it gives to both circuits together, or takes back.
    pub flow_cm3ps: f64,
    /// The highest pressure that it builds.
    pub max_bar: f64,
    /// The time constant with which its pressure follows the request, while its flow suffices.
    pub lag_ms: f64,
    /// The volume of one stroke.
    pub stroke_cm3: f64,
    /// The time that it takes to draw a new stroke from the reservoir, in which it gives no flow.
    pub refill_ms: f64,
    /// The share of the pedal's pressure that the driver makes unaided, once the plunger is dead.
    pub push_through_share: f64,
}

impl Plunger {
    /// That of the standard rig.
    pub const PRODUCTION: Self = Self {
        flow_cm3ps: 100.0,
        max_bar: 200.0,
        lag_ms: 10.0,
        stroke_cm3: 20.0,
        refill_ms: 100.0,
        push_through_share: 0.2,
    };

    /// The same without lag, limit of flow or time to refill.
    pub const IDEAL: Self = Self {
        flow_cm3ps: 1e6,
        lag_ms: 0.0,
        refill_ms: 0.0,
        ..Self::PRODUCTION
    };
}

impl Default for Plunger {
    fn default() -> Self {
        Self::PRODUCTION
    }
}

per_lane! {
    /// Every wheel of a car holds the same values.
    pub struct Supply<L: Lanes> {
        most_cm3_per_step: L::Wheel,
        max_bar: L::Wheel,
        /// The share of the difference by which the pressure follows in a step.
        pressure_gain: L::Wheel,
        cm3_per_bar: L::Wheel,
        full_stroke_cm3: L::Wheel,
        refill_steps: L::Wheel,
        push_through_share: L::Wheel,
        /// In all calipers, before the last step.
        calipers_cm3: L::Wheel,
        refilling_steps: L::Wheel,
        pub stroke_cm3: L::Wheel,
        pub pressure_bar: L::Wheel,
    }
}

impl<L: Lanes> Supply<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        let (actuator, zero) = (&car.actuator, lanes.all(0.0));
        let given = actuator.plunger.unwrap_or_default();
        // Behind instant inlets, the calipers are a part of the chamber.
        let joined_cm3_per_bar = match actuator.instant_inlet {
            true => 2.0 * (actuator.caliper_front_cm3_per_bar + actuator.caliper_rear_cm3_per_bar),
            false => 0.0,
        };
        Self {
            most_cm3_per_step: lanes.all(given.flow_cm3ps * car.step_s),
            max_bar: lanes.all(given.max_bar),
            pressure_gain: lanes.all(1.0 - libm::exp(-1e3 * car.step_s / given.lag_ms)),
            cm3_per_bar: lanes.all(CHAMBER_CM3_PER_BAR + joined_cm3_per_bar),
            full_stroke_cm3: lanes.all(given.stroke_cm3),
            refill_steps: lanes.all((given.refill_ms / 1e3 / car.step_s).round()),
            push_through_share: lanes.all(given.push_through_share),
            calipers_cm3: zero,
            refilling_steps: zero,
            stroke_cm3: zero,
            pressure_bar: zero,
        }
    }

    /// Takes one step, and puts its pressure in the place of the master cylinder's. `share` is
    /// what it has of its flow in each wheel's circuit.
    #[inline(always)]
    pub fn advance(
        &mut self,
        [demand_bar, share]: [L::Wheel; 2],
        circuits: &Circuits<L>,
        fluid: &mut Fluid<L>,
        commands: &mut Commands<L>,
    ) {
        let zero = demand_bar.constant(0.0);
        // Both wheels of a circuit hold its sums. The reservoir holds what the last step dumped.
        let calipers_cm3 = L::total(circuits.total(fluid.caliper_cm3)) * 0.5;
        let drawn_cm3 = calipers_cm3 - self.calipers_cm3 + L::total(fluid.accumulator_cm3) * 0.5;
        (self.calipers_cm3, fluid.accumulator_cm3) = (calipers_cm3, zero);

        let best_share = share.at_least(L::across(share));
        let most_cm3 = self.most_cm3_per_step * best_share.at_least(L::diagonal(best_share));
        let rise_bar = (demand_bar.at_most(self.max_bar) - self.pressure_bar) * self.pressure_gain;
        let given_cm3 = (drawn_cm3 + rise_bar * self.cm3_per_bar)
            .at_least(-most_cm3)
            .at_most(zero.if_below(self.refilling_steps, zero, most_cm3));
        let last_bar = self.pressure_bar;
        let pressure_bar = (last_bar + (given_cm3 - drawn_cm3) / self.cm3_per_bar).floored(0.0);
        // Without power, its valves cut it off and join the pedal to the circuits.
        self.pressure_bar = zero.if_below(most_cm3, pressure_bar.zero_below(NEGLIGIBLE_BAR), zero);

        let swept_cm3 = drawn_cm3 + (self.pressure_bar - last_bar) * CHAMBER_CM3_PER_BAR;
        let stroke_cm3 = (self.stroke_cm3 + swept_cm3).floored(0.0);
        let stroke_cm3 = (self.pressure_bar).if_below(zero + RELEASED_BAR, zero, stroke_cm3);
        let left_steps = (self.refilling_steps - 1.0).floored(0.0);
        self.refilling_steps =
            stroke_cm3.if_below(self.full_stroke_cm3, left_steps, self.refill_steps);
        self.stroke_cm3 = stroke_cm3.if_below(self.full_stroke_cm3, stroke_cm3, zero);

        let unaided_bar = commands.master_bar * self.push_through_share;
        commands.master_bar = zero.if_below(share, self.pressure_bar, unaided_bar);
        commands.circuit = L::join(zero, zero);
    }
}
