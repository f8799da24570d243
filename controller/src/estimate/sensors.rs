//! The range within which a signal is used.

use crate::io::Inputs;
use crate::units::{Acceleration, Angle, Pressure, Speed, Torque, YawRate};

// Beyond any road car, and small enough that the products of the control laws fit in Q16.16.
pub const MAX_SPEED: Speed = Speed::lit("130");
const MAX_YAW_RATE: YawRate = YawRate::lit("400");
const MAX_ACCELERATION: Acceleration = Acceleration::lit("50");
const MAX_STEERING_WHEEL: Angle = Angle::lit("1440");
const MAX_PRESSURE: Pressure = Pressure::lit("500");
const MAX_TORQUE: Torque = Torque::lit("8000");

/// The inputs cut to their ranges, and how many were outside.
#[inline]
pub fn clip(inputs: &Inputs) -> (Inputs, u16) {
    fn cut<T: PartialEq>(value: &mut T, limited: T) -> u16 {
        u16::from(core::mem::replace(value, limited) != *value)
    }
    let mut safe = *inputs;
    let mut count = cut(&mut safe.yaw_rate, inputs.yaw_rate.limit(MAX_YAW_RATE))
        + cut(&mut safe.ax, inputs.ax.limit(MAX_ACCELERATION))
        + cut(&mut safe.ay, inputs.ay.limit(MAX_ACCELERATION))
        + cut(
            &mut safe.steering_wheel,
            inputs.steering_wheel.limit(MAX_STEERING_WHEEL),
        )
        + cut(
            &mut safe.master_pressure,
            inputs.master_pressure.limit(MAX_PRESSURE),
        );
    for wheel in &mut safe.wheels {
        wheel.speed = wheel.speed.abs();
        let limited = wheel.speed.min(MAX_SPEED);
        count += cut(&mut wheel.speed, limited);
    }
    if safe.drive.gear != 0 {
        for torque in safe.drive.torque.iter_mut().chain(&mut safe.drive.demand) {
            let limited = torque.limit(MAX_TORQUE);
            count += cut(torque, limited);
        }
    }
    (safe, count)
}
