//! Electromechanical calipers: a motor turns a spindle through the clearance and against a spring.
//!
//! Each closes its own loop on the force. For small signals that is a Butterworth filter of the
//! second order, and for large ones the spindle's top speed decides.

use std::f64::consts::{SQRT_2, TAU};

use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

use crate::Car;
use crate::hydraulics::by_axle;
use crate::lanes::{Lanes, Real, per_lane};

/// Less is taken as nothing, before it decays into subnormal numbers, which are slow.
const NEGLIGIBLE_MM: f64 = 1e-12;

/// The calipers of `kind = "electromechanical"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct Electromechanical {
    /// The clamp force at which a front brake gives the torque of `vehicle.brake_front_nm_per_bar`.
    pub force_front_n_per_bar: f64,
    /// The clamp force at which a rear brake gives the torque of `vehicle.brake_rear_nm_per_bar`.
    pub force_rear_n_per_bar: f64,
    /// The most clamp force of a front caliper.
    pub max_force_front_n: f64,
    /// The most clamp force of a rear caliper.
    pub max_force_rear_n: f64,
    /// The stiffness of a front caliper with its pads.
    pub stiffness_front_n_per_m: f64,
    /// The stiffness of a rear caliper with its pads.
    pub stiffness_rear_n_per_m: f64,
    /// The gap to which the pads go back while no force is asked for.
    pub clearance_mm: f64,
    /// The spindle's top speed. Times the stiffness, it is the limit on the rate of the force.
    pub spindle_mps: f64,
    /// The frequency at which the force follows a small demand with 71 % of its amplitude.
    pub bandwidth_hz: f64,
}

impl Electromechanical {
    /// Those of the standard rig.
    pub const PRODUCTION: Self = Self {
        force_front_n_per_bar: 200.0,
        force_rear_n_per_bar: 100.0,
        max_force_front_n: 36_000.0,
        max_force_rear_n: 18_000.0,
        stiffness_front_n_per_m: 48e6,
        stiffness_rear_n_per_m: 24e6,
        clearance_mm: 0.3,
        spindle_mps: 0.0075,
        bandwidth_hz: 15.0,
    };

    /// The same without clearance, and as quick as the step allows.
    pub const IDEAL: Self = Self {
        clearance_mm: 0.0,
        spindle_mps: 10.0,
        bandwidth_hz: 10_000.0,
        ..Self::PRODUCTION
    };
}

impl Default for Electromechanical {
    fn default() -> Self {
        Self::PRODUCTION
    }
}

per_lane! {
    pub struct Calipers<L: Lanes> {
        n_per_mm: L::Wheel,
        mm_per_n: L::Wheel,
        bar_per_n: L::Wheel,
        nm_per_n: L::Wheel,
        threshold_bar: L::Wheel,
        max_force_n: L::Wheel,
        clearance_mm: L::Wheel,
        /// What the spindle covers in a step at its top speed.
        most_stride_mm: L::Wheel,
        /// The share of the remaining way that the loop asks for in a step.
        position_gain: L::Wheel,
        /// The share of the difference by which the motor's speed follows in a step.
        speed_gain: L::Wheel,
        /// From where the pads touch.
        position_mm: L::Wheel,
        stride_mm: L::Wheel,
        pub demand_n: L::Wheel,
        pub force_n: L::Wheel,
    }
    shared {
        lanes: L,
        has_one_wheel: bool,
    }
}

impl<L: Lanes> Calipers<L> {
    pub fn new(lanes: L, car: &Car) -> Self {
        let given = car.actuator.electromechanical.unwrap_or_default();
        let vehicle = car.vehicle.with(&car.deviation);
        let axles = |front, rear| by_axle(lanes, car, [front, rear]);
        let n_per_mm = axles(given.stiffness_front_n_per_m, given.stiffness_rear_n_per_m) * 1e-3;
        let bar_per_n = axles(given.force_front_n_per_bar, given.force_rear_n_per_bar).reciprocal();
        let step_rad = TAU * given.bandwidth_hz * car.step_s;
        // The gains that put the poles of the stepped loop where the continuous one has them.
        let decay = libm::exp(-step_rad / SQRT_2);
        let speed_gain = 1.0 - decay * decay;
        let both_gains = 1.0 - 2.0 * decay * libm::cos(step_rad / SQRT_2) + decay * decay;
        Self {
            n_per_mm,
            mm_per_n: n_per_mm.reciprocal(),
            bar_per_n,
            threshold_bar: lanes.all(car.actuator.threshold_bar),
            nm_per_n: bar_per_n
                * axles(
                    vehicle.brake_front_nm_per_bar,
                    vehicle.brake_rear_nm_per_bar,
                ),
            max_force_n: axles(given.max_force_front_n, given.max_force_rear_n),
            clearance_mm: lanes.all(given.clearance_mm),
            most_stride_mm: lanes.all(given.spindle_mps * 1e3 * car.step_s),
            position_gain: lanes.all(both_gains / speed_gain),
            speed_gain: lanes.all(speed_gain),
            position_mm: lanes.all(-given.clearance_mm),
            stride_mm: lanes.all(0.0),
            demand_n: lanes.all(0.0),
            force_n: lanes.all(0.0),
            lanes,
            has_one_wheel: !car.model.has_yaw(),
        }
    }

    /// Takes one step, and returns the torque that sound pads then give.
    #[inline(always)]
    pub fn advance(&mut self, mut demand_n: L::Wheel, mut speed_factor: L::Wheel) -> L::Wheel {
        if self.has_one_wheel {
            (demand_n, speed_factor) = (self.lanes.first(demand_n), self.lanes.first(speed_factor));
        }
        self.demand_n = demand_n.at_most(self.max_force_n);
        let (zero, home_mm) = (demand_n.constant(0.0), -self.clearance_mm);
        let target_mm = zero.if_below(demand_n, self.demand_n * self.mm_per_n, home_mm);
        let most_mm = self.most_stride_mm * speed_factor;
        let wanted_mm = ((target_mm - self.position_mm) * self.position_gain).within(most_mm);
        let stride_mm = (self.stride_mm + (wanted_mm - self.stride_mm) * self.speed_gain)
            .within(most_mm)
            .at_least(home_mm - self.position_mm)
            .at_most(self.max_force_n * self.mm_per_n - self.position_mm);
        self.stride_mm = stride_mm.zero_below(NEGLIGIBLE_MM);
        self.position_mm = (self.position_mm + self.stride_mm).zero_below(NEGLIGIBLE_MM);
        self.force_n = self.position_mm.floored(0.0) * self.n_per_mm;
        self.force_n * self.nm_per_n
    }

    /// The force that presses the pads as hard as `pressure_bar` would in a hydraulic caliper.
    #[inline(always)]
    pub fn force_at(&self, pressure_bar: L::Wheel) -> L::Wheel {
        (pressure_bar - self.threshold_bar).floored(0.0) / self.bar_per_n
    }

    #[inline(always)]
    pub fn clamping_bar(&self) -> L::Wheel {
        self.force_n * self.bar_per_n
    }
}
