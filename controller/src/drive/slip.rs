//! The drive torque that holds a wheel at a slip, whether it spins or drags.
//!
//! The accelerometer says what the tyres pass to the road, and that is fed forward. A
//! proportional and integral term, scaled by the inertia in the present gear, trims it.

use crate::calibration::Calibration;
use crate::estimate::{Estimator, Wheel};
use crate::hydraulics::Hydraulics;
use crate::io::DriveSensor;
use crate::layout::{axle, each_wheel};
use crate::units::{
    Acceleration, Gain, Ratio, Speed, TICKS_PER_S, Torque, Unit, count_while, ticks,
};

/// The least spin and drag aimed at, since at walking pace a share of speed is lost between teeth.
const LEAST_SPIN: Speed = Speed::lit("0.45");
const LEAST_DRAG: Speed = Speed::lit("0.3");
/// How far and how long a wheel passes its target before anything is done. Bumps and shifts move
/// it as far, but not for as long, and never as far as a wheel that runs away.
const ENTRY_MARGIN: Speed = Speed::lit("0.3");
const ENTRY_TICKS: i32 = ticks(120);
const RUNAWAY: Speed = Speed::lit("2");
/// Lateral over longitudinal acceleration at which the spin is halved, to keep side force.
const GENTLE_TURN: Ratio = Ratio::lit("0.3");
const FIRM_TURN: Ratio = Ratio::lit("1");
const LEAST_GRIP: Acceleration = Acceleration::lit("0.7");
/// The engine turns this much faster than first gear allows only if the clutch slips. It then
/// adds only a part of its inertia.
const CLUTCH_SLIPPING: Ratio = Ratio::lit("1.2");
const SLIPPING_SHARE: Ratio = Ratio::lit("0.3");
/// Far below its target, a wheel gets this share more than it passes on, to meet a better road quickly.
const BOOST: Ratio = Ratio::lit("0.2");
/// A greater error asks for no more, which keeps the products in range.
const MAX_ERROR: Speed = Speed::lit("4");
const NEVER: Speed = Speed::lit("1000");
/// The driver has the torque back once it has not been limited for this long.
const HAND_BACK_TICKS: i32 = ticks(400);

/// What the four limits of one tick are worked out from.
pub struct Shared<'a> {
    calibration: &'a Calibration,
    pub spin_target: Speed,
    drag_target: Speed,
    /// How much faster than the road each wheel's motor turns.
    spins: [Speed; 4],
    estimator: &'a Estimator,
    sensor: &'a DriveSensor,
    hydraulics: &'a Hydraulics,
}

impl<'a> Shared<'a> {
    #[inline]
    pub fn new(
        calibration: &'a Calibration,
        estimator: &'a Estimator,
        sensor: &'a DriveSensor,
        hydraulics: &'a Hydraulics,
    ) -> Self {
        let Estimator { motion, wheels, .. } = estimator;
        let tuning = &calibration.tuning;
        let sideways = motion.lateral_acceleration.abs() / (motion.acceleration.abs() + LEAST_GRIP);
        let share = Ratio::ONE - sideways.ramp(GENTLE_TURN, FIRM_TURN) / 2;
        let target = |slip: Ratio, least: Speed| {
            if slip < Ratio::ONE {
                (motion.speed * slip * share).max(least)
            } else {
                NEVER
            }
        };
        let spin_target = target(tuning.traction_slip(), LEAST_SPIN);
        let mut spins = at_motors(calibration, wheels.map(|wheel| -wheel.slip_speed));
        if !calibration.car.driveline.motor_per_wheel {
            // What the brakes let a wheel spin ahead of the others is no reason to cut the engine.
            let driven = (0..4).filter(|&index| sensor.demand[index] > Torque::ZERO);
            if let Some(least) = driven.map(|index| -wheels[index].slip_speed).min() {
                spins = [least.max(spins[0] - spin_target); 4];
            }
        }
        Self {
            calibration,
            spin_target,
            drag_target: target(tuning.drag_slip(), LEAST_DRAG),
            spins,
            estimator,
            sensor,
            hydraulics,
        }
    }

    /// The torque that the road and the brakes now take from a wheel.
    fn load(&self, index: usize) -> Torque {
        let car = &self.calibration.car;
        let along = -self.estimator.balance.measured * i32::from(self.sensor.gear.signum());
        let brakes =
            each_wheel(|wheel| car.axles[axle(wheel)].brake * self.hydraulics.acting[wheel]);
        let share = car.axles[axle(index)].drive_share;
        let braked = if self.estimator.motion.braking {
            Torque::ZERO
        } else {
            at_motors(self.calibration, brakes)[index % 4]
        };
        car.driveline.car_effort * (along * share) + braked
    }

    /// The torque at a wheel that accelerates its rim, with its share of the engine.
    fn effort(&self, index: usize) -> Gain<Torque, Acceleration> {
        let car = &self.calibration.car;
        let driveline = &car.driveline;
        let rims = at_motors(
            self.calibration,
            self.estimator.wheels.map(|wheel: Wheel| wheel.speed),
        );
        let thousands = Ratio::ONE * i32::from(self.sensor.engine_speed_rpm.min(30_000)) / 1000;
        let gearing = driveline.first_gear * thousands / rims[index % 4].max(LEAST_SPIN);
        let coupled = if gearing > CLUTCH_SLIPPING {
            SLIPPING_SHARE
        } else {
            (gearing * gearing).min(Ratio::ONE)
        };
        let engine =
            Ratio(driveline.engine_effort.fix()) * coupled * car.axles[axle(index)].drive_share;
        Gain::from_fix((Ratio(driveline.wheel_effort.fix()) + engine).0)
    }
}

/// What each wheel's motor sees: the wheel's own value, or through differentials the weighted mean.
#[inline]
fn at_motors<T>(calibration: &Calibration, values: [T; 4]) -> [T; 4]
where
    T: Copy + core::ops::Add<Output = T> + core::ops::Mul<Ratio, Output = T>,
{
    let (car, [fl, fr, rl, rr]) = (&calibration.car, values);
    if car.driveline.motor_per_wheel {
        return values;
    }
    [(fl + fr) * car.axles[0].drive_share + (rl + rr) * car.axles[1].drive_share; 4]
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SlipLimit {
    /// Ticks for which it stays in control; 0 when the torque is the driver's.
    engaged: i32,
    /// 1 against spin and −1 against drag.
    side: i32,
    integral: Torque,
    beyond_ticks: i32,
}

impl SlipLimit {
    pub fn is_active(&self) -> bool {
        self.engaged > 0
    }

    /// The torque that a wheel may have of `demand`. With `paused`, it learns nothing.
    #[inline]
    pub fn update(
        &mut self,
        shared: &Shared<'_>,
        index: usize,
        demand: Torque,
        paused: bool,
    ) -> Torque {
        let side = demand.sign();
        if side != self.side {
            *self = Self {
                side,
                ..Self::default()
            };
        }
        let target = if side > 0 {
            shared.spin_target
        } else {
            shared.drag_target
        };
        let room = target - shared.spins[index % 4] * side;
        // With the pedal down, slip is the brakes' doing and ABS's to limit.
        let braked = side < 0 && shared.estimator.motion.braking;
        self.beyond_ticks = count_while(room < -ENTRY_MARGIN, self.beyond_ticks, ENTRY_TICKS);
        let runaway = side > 0 && room < -RUNAWAY - RUNAWAY * shared.estimator.motion.roughness;
        if side == 0 || braked || self.engaged == 0 && self.beyond_ticks < ENTRY_TICKS && !runaway {
            (self.engaged, self.integral) = (0, Torque::ZERO);
            return demand;
        }
        let bandwidth = shared.calibration.car.driveline.bandwidth;
        let trim = shared.effort(index) * (bandwidth * room.limit(MAX_ERROR));
        let load = shared.load(index) * side;
        let boost = load.max(Torque::ZERO) * (BOOST * room.ramp(target / 2, target));
        let wanted = load + boost + trim + self.integral;
        let limited = wanted.within(Torque::ZERO, demand.abs());
        if !paused && (limited == wanted || (wanted > limited) != (trim > Torque::ZERO)) {
            self.integral += trim / TICKS_PER_S * Ratio(bandwidth.fix()) / 4;
        }
        self.engaged = if limited < demand.abs() {
            HAND_BACK_TICKS
        } else {
            (self.engaged - 1).max(0)
        };
        limited * side
    }
}
