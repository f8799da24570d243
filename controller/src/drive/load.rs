//! The torque that the road takes from a driven wheel: what its motor gives, less what the brakes
//! take and what wheel and engine store.
//!
//! It needs neither the car's mass nor the accelerometer, and holds while the clutch slips.

use super::slip::Shared;
use crate::calibration::Calibration;
use crate::layout::axle;
use crate::units::{Acceleration, Ratio, Speed, TICKS_PER_S, Torque, Unit};

/// The engine turns this much faster than first gear allows only if the clutch slips. Only a part
/// of its inertia then follows the wheel.
const CLUTCH_SLIPPING: Ratio = Ratio::lit("1.2");
const SLIPPING_SHARE: Ratio = Ratio::lit("0.3");
/// The gearing is taken over at least this speed, to stay finite at rest.
const MIN_DIVISOR: Speed = Speed::lit("0.2");
/// No rim or engine gains more in a tick, which keeps the products in range.
const MAX_CHANGE: Speed = Speed::lit("1");

#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// Positive when it drives the way the gear does.
    pub road: Torque,
    /// What the brakes take besides.
    pub braked: Torque,
    /// The torque for each m/s² of the rim, with as much of the engine as follows it.
    effort: Torque,
    /// Of the rim, and of the engine as a rim's in first gear. Unknown after a shift.
    speeds: Option<[Speed; 2]>,
}

impl Load {
    /// A first guess: the wheel's share of what the accelerometer feels.
    pub fn felt(shared: &Shared<'_>, index: usize) -> Self {
        let car = &shared.calibration.car;
        let along = -shared.estimator.balance.measured * i32::from(shared.sensor.gear.signum());
        Self {
            road: car.driveline.car_effort * (along * car.axles[axle(index)].drive_share),
            ..Self::default()
        }
    }

    /// Keeps the load over ticks in which the clutch is open.
    pub fn interrupt(&mut self) {
        self.speeds = None;
    }

    /// The torque that gives the rim this acceleration.
    pub fn accelerating(&self, rim: Acceleration) -> Torque {
        self.effort * Ratio(rim.0)
    }

    pub fn observe(&mut self, shared: &Shared<'_>, index: usize) {
        let (calibration, sensor, index) = (shared.calibration, shared.sensor, index % 4);
        let (car, driveline) = (&calibration.car, &calibration.car.driveline);
        let share = car.axles[axle(index)].drive_share;
        let mut rim_effort = Torque(driveline.wheel_effort.fix());
        self.braked = if driveline.motor_per_wheel {
            shared.brakes[index]
        } else {
            // One motor carries all driven wheels, and each has its share of the whole.
            let driven = if car.undriven_axle().is_some() { 2 } else { 4 };
            rim_effort = rim_effort * (share * driven);
            let [fl, fr, rl, rr] = shared.brakes;
            ((fl + fr) + (rl + rr)) * share
        };

        let rim = shared.rims[index];
        let thousands = Ratio::ONE * i32::from(sensor.engine_speed_rpm.min(30_000)) / 1000;
        let mut engine = driveline.first_gear * thousands;
        let seeming = engine / rim.max(MIN_DIVISOR);
        let gearing = if sensor.gear <= 1 {
            Ratio::ONE
        } else {
            seeming.min(Ratio::ONE)
        };
        let mut coupled = gearing;
        if driveline.motor_per_wheel {
            engine = rim * gearing;
        } else if seeming > CLUTCH_SLIPPING {
            coupled = SLIPPING_SHARE;
        }
        let engine_effort = Torque(driveline.engine_effort.fix()) * (share * gearing);
        self.effort = rim_effort + engine_effort * coupled;

        if let Some([rim_before, engine_before]) = self.speeds.replace([rim, engine]) {
            // Twice as fast as the loop that it feeds.
            let rate = Ratio(driveline.bandwidth.fix()) * 2;
            let gained = |change: Speed| Ratio(change.limit(MAX_CHANGE).0) * rate;
            let given = sensor.torque[index] - self.braked;
            self.road.approach(given, rate / TICKS_PER_S);
            self.road -= rim_effort * gained(rim - rim_before)
                + engine_effort * gained(engine - engine_before);
        }
    }
}

/// What each wheel's motor sees: the wheel's own value, or through differentials the weighted mean.
#[inline]
pub fn at_motors<T>(calibration: &Calibration, values: [T; 4]) -> [T; 4]
where
    T: Copy + core::ops::Add<Output = T> + core::ops::Mul<Ratio, Output = T>,
{
    let (car, [fl, fr, rl, rr]) = (&calibration.car, values);
    if car.driveline.motor_per_wheel {
        return values;
    }
    [(fl + fr) * car.axles[0].drive_share + (rl + rr) * car.axles[1].drive_share; 4]
}
