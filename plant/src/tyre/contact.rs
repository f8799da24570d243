//! A rolling tyre's transient: relaxation at speed, and sticking at rest.
//!
//! Slip is a state that follows `σ·slip′ = slip velocity − speed·slip`. At rest that is an undamped
//! spring, so at walking pace σ shrinks to a stiff contact and a damper fades in. The damper is
//! sized to cancel the lag exactly, which is also how relaxation is switched off. Steady-state
//! forces are the same at every speed.

mod softness;

use super::curves::Curves;
use super::{Side, Tyre};
use crate::Car;
use crate::lanes::{Lanes, Real, Wheels, per_lane};
use crate::road::grip::Grip;
use crate::step::Step;

/// The relaxation length at rest: a parked car gives by under a millimetre on a 20 % grade.
const REST_LENGTH_M: f64 = 0.02;
/// Below this the damper is complete; it has faded out at twice this. It damps the car's rocking
/// on its contact patches about critically.
const CREEP_SPEED_MPS: f64 = 1.33;

/// A tyre at rest stores no more slip than this many times peak force over stiffness, which
/// reaches about its peak. More would throw a stopped car backwards.
const STORED_SLIP: f64 = 3.0;
/// How fast that limit lifts with motion.
const STORED_SLIP_PER_MPS: f64 = 4.0;

per_lane! {
    pub struct Contact<L: Wheels> {
        curves: Curves<L>,
        /// −1 laterally on the side of the car that the data was not measured on.
        mirror: L::Pair,
        /// 1 without relaxation.
        least_damping: L::Wheel,
        rest_length_m: L::Wheel,
        creep_speed_mps: L::Wheel,
        per_creep_mps: L::Wheel,
    }
}

/// What a tyre does during a step, in wheel axes.
pub struct ContactForces<L: Wheels> {
    pub force_n: L::Pair,
    pub slip_rate: L::Pair,
    /// A bound on how much the longitudinal force answers a change of rim speed within the step.
    pub resistance_n_per_mps: L::Wheel,
}

impl<L: Lanes> Contact<L> {
    /// `static_n` is the load on each wheel at rest.
    pub fn new(lanes: L, car: &Car, static_n: L::Wheel) -> Self {
        let left = match &car.tyre {
            Tyre::MagicFormula(tyre) if tyre.side == Side::Right => -1.0,
            _ => 1.0,
        };
        let curves = Curves::new(lanes, &car.tyre, car.vehicle.static_wheel_load_n(), 0.0);
        let stiffness_n: [L::Wheel; 2] = L::split(curves.loaded(static_n).stiffness_n.abs()).into();
        let softness = softness::needed(car, stiffness_n.map(|each| L::wheels_of(&each, 0)));
        let creep_speed_mps = CREEP_SPEED_MPS * softness;
        Self {
            curves,
            mirror: L::join(lanes.all(1.0), lanes.wheels([left, -left, left, -left])),
            least_damping: lanes.all(if car.relaxation { 0.0 } else { 1.0 }),
            rest_length_m: lanes.all(REST_LENGTH_M * softness * softness),
            creep_speed_mps: lanes.all(creep_speed_mps),
            per_creep_mps: lanes.all(1.0 / creep_speed_mps),
        }
    }

    /// `sliding_mps` is rim speed less road speed, and the sideways speed of the contact patch.
    #[inline(always)]
    pub fn contact_forces(
        &self,
        step: Step,
        slip: L::Pair,
        sliding_mps: L::Pair,
        road_mps: L::Wheel,
        load_n: L::Wheel,
        grip: &Grip<L>,
    ) -> ContactForces<L> {
        let tyre = self.curves.loaded(load_n);
        let speed = road_mps.abs();
        let damping = (speed.constant(2.0) - speed * self.per_creep_mps)
            .capped(1.0)
            .at_least(self.least_damping);
        let lead_per_mps = damping / speed.at_least(self.creep_speed_mps);

        let (speeds, rest_length_m) = (L::twice(speed), L::twice(self.rest_length_m));
        let extra_m = (tyre.relaxation_m - rest_length_m).floored(0.0);
        let length_m = extra_m - extra_m * L::twice(damping) + rest_length_m;
        // Trapezoidal in the decay, and never past the steady value within a step.
        let per_length = (length_m + speeds * (step.lead_s / 2.0))
            .at_least(speeds * step.length_s)
            .reciprocal();
        let linear_range = tyre.peak_n / (tyre.stiffness_n.abs() * L::twice(grip.slip_scale));
        let motion_mps = speeds + (sliding_mps.abs() + L::swap(sliding_mps.abs()));
        let limit = linear_range * STORED_SLIP + motion_mps * STORED_SLIP_PER_MPS;
        let slip_rate = ((sliding_mps - speeds * slip) * per_length)
            .at_least((-limit - slip) * step.per_s)
            .at_most((limit - slip) * step.per_s);

        let lagged = slip + slip_rate * step.lead_s;
        let lag_share = -speed * lead_per_mps + 1.0;
        let felt = lagged * L::twice(lag_share) + sliding_mps * L::twice(lead_per_mps);

        // The secant bounds the slope of a concave curve, and stays small when the tyre slides.
        let secant_n = L::split(tyre.peak_n).0 * grip.force_scale
            / L::split(felt.abs().at_least(linear_range)).0;
        ContactForces {
            force_n: self.curves.force(&tyre, grip, felt * self.mirror) * self.mirror,
            slip_rate,
            resistance_n_per_mps: secant_n
                * (lead_per_mps + L::split(per_length).0 * lag_share * step.length_s),
        }
    }
}
