//! The range within which a signal is used.

use crate::io::Inputs;
use crate::saturation;
use crate::units::{Acceleration, Angle, Fix, Pressure, Speed, Torque, YawRate};

// Beyond any road car, and small enough that the products of the control laws fit in Q16.16.
pub const MAX_SPEED: Speed = Speed::lit("130");
const MAX_YAW_RATE: YawRate = YawRate::lit("400");
const MAX_ACCELERATION: Acceleration = Acceleration::lit("50");
const MAX_STEERING_WHEEL: Angle = Angle::lit("1440");
const MAX_PRESSURE: Pressure = Pressure::lit("500");
const MAX_TORQUE: Torque = Torque::lit("8000");

/// The inputs cut to their ranges. Each that was outside counts as a saturation.
#[inline]
pub fn clip(inputs: &Inputs) -> Inputs {
    let mut safe = *inputs;
    cut(&mut safe.yaw_rate.0, MAX_YAW_RATE.0);
    cut(&mut safe.ax.0, MAX_ACCELERATION.0);
    cut(&mut safe.ay.0, MAX_ACCELERATION.0);
    cut(&mut safe.steering_wheel.0, MAX_STEERING_WHEEL.0);
    cut(&mut safe.master_pressure.0, MAX_PRESSURE.0);
    for wheel in &mut safe.wheels {
        wheel.speed = wheel.speed.abs();
        cut(&mut wheel.speed.0, MAX_SPEED.0);
    }
    for torque in safe.drive.torque.iter_mut().chain(&mut safe.drive.demand) {
        cut(&mut torque.0, MAX_TORQUE.0);
    }
    safe
}

#[inline]
fn cut(value: &mut Fix, bound: Fix) {
    if !(-bound..=bound).contains(value) {
        *value = (*value).clamp(-bound, bound);
        saturation::record();
    }
}
