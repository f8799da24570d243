//! Where the wheels stand, and how a rigid body shares its weight among them.
//!
//! The simpler models are the planar one with its wheels moved together: on to the centre line for
//! the bicycle, and under the centre of gravity for the quarter car.

use crate::Car;
use crate::lanes::{Lanes, Real, Wheels, per_lane};

/// Stands for no limit where a model has no track to tip over.
const UNTIPPABLE_M: f64 = 1e3;

per_lane! {
    pub struct Stance<L: Wheels> {
        /// From the centre of gravity.
        pub x_m: L::Wheel,
        pub y_m: L::Wheel,
        /// On each wheel at rest, and on each wheel of an axle that carries the whole car.
        pub static_n: L::Wheel,
        most_n: L::Wheel,
        per_forward_n: L::Wheel,
        /// The axle's part of the roll moment, per lateral force.
        roll_arm_m: L::Wheel,
        track_m: L::Wheel,
        per_roll_nm: L::Wheel,
    }
}

impl<L: Wheels> Stance<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        let vehicle = car.vehicle.with(&car.deviation);
        let weight_n = vehicle.mass_kg * car.road.gravity_mps2().1;
        let zero = lanes.all(0.0);
        let mut stance = Self {
            x_m: zero,
            y_m: zero,
            static_n: lanes.all(weight_n / 4.0),
            most_n: lanes.all(weight_n / 2.0),
            per_forward_n: zero,
            roll_arm_m: zero,
            track_m: lanes.all(UNTIPPABLE_M),
            per_roll_nm: zero,
        };
        if !car.model.has_yaw() {
            return stance;
        }
        let (height_m, per_wheelbase) = (vehicle.cg_height_m, 0.5 / vehicle.wheelbase_m());
        stance.x_m = lanes.axles(vehicle.cg_to_front_m, -vehicle.cg_to_rear_m);
        stance.static_n = lanes.axles(
            weight_n * vehicle.cg_to_rear_m * per_wheelbase,
            weight_n * vehicle.cg_to_front_m * per_wheelbase,
        );
        stance.per_forward_n = lanes.axles(-height_m * per_wheelbase, height_m * per_wheelbase);
        if !car.model.has_track() {
            return stance;
        }
        let left = lanes.wheels([1.0, -1.0, 1.0, -1.0]);
        stance.track_m = lanes.axles(vehicle.track_front_m, vehicle.track_rear_m);
        stance.y_m = left * stance.track_m * 0.5;
        stance.roll_arm_m = lanes.axles(
            height_m * vehicle.front_roll_share,
            height_m * (1.0 - vehicle.front_roll_share),
        );
        stance.per_roll_nm = -left / stance.track_m;
        stance
    }

    #[inline(always)]
    pub fn place_m(&self) -> [L::Wheel; 2] {
        [self.x_m, self.y_m]
    }

    /// Wheel load in a straight line, for the total forward force of the tyres.
    #[inline(always)]
    pub fn straight_load_n(&self, forward_n: L::Wheel) -> L::Wheel {
        (self.static_n + self.per_forward_n * forward_n)
            .floored(0.0)
            .at_most(self.most_n)
    }
}

impl<L: Lanes> Stance<L> {
    /// Wheel load for the total tyre forces. When a wheel lifts, the other axle takes the rest.
    #[inline(always)]
    pub fn load_n(&self, forward_n: L::Wheel, leftward_n: L::Wheel) -> L::Wheel {
        let straight_n = self.straight_load_n(forward_n);
        let capacity_nm = straight_n * self.track_m;
        let wanted_nm = leftward_n * self.roll_arm_m;
        let excess_nm = wanted_nm - wanted_nm.within(capacity_nm);
        straight_n + ((wanted_nm + L::diagonal(excess_nm)) * self.per_roll_nm).within(straight_n)
    }
}
