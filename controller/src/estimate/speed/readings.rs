//! What the wheels say of the car's speed while they roll, and how far that can be believed.

use super::{COASTING, FREE_RIM, SKIDDING, STEADY, UNBRAKED, WALKING};
use crate::car::Car;
use crate::estimate::overtaking::OVERTAKING_NOISE;
use crate::estimate::release::ROLLING_NOISE;
use crate::estimate::sensors::MAX_SPEED;
use crate::estimate::{Motion, Wheel};
use crate::io::DriveSensor;
use crate::layout::{FL, FR, RL, RR, each_wheel, second_least};
use crate::units::{Acceleration, Gain, Pressure, Ratio, Speed};

/// Slip for each m/s² that is not known, since tyre and road are not. It is the same tick after
/// tick and does not average out, so this is some ten times the true figure.
const SLIP_DOUBT: Gain<Ratio, Acceleration> = Gain::lit("0.06");
const DEPARTURE_DOUBT: Ratio = Ratio::lit("8");
/// Slip for each m/s² on an ordinary road.
const TYPICAL_SLIP: Gain<Ratio, Acceleration> = Gain::lit("0.005");

/// Doubt in wheels whose slip is changing: it will be the same in the next ticks, and not average out.
fn departure(wheels: &[Wheel; 4]) -> Speed {
    let [fl, fr, rl, rr] =
        each_wheel(|index| wheels[index].slip_speed - wheels[index].mean_slip_speed);
    ((fl + fr) + (rl + rr)).abs().beyond(STEADY) * DEPARTURE_DOUBT
}

pub fn is_steady(wheel: &Wheel) -> bool {
    (wheel.slip_speed - wheel.mean_slip_speed).abs() < STEADY
}

fn slips_of(wheels: &[Wheel; 4], axle: usize) -> [Speed; 2] {
    let pair = if axle == 0 { [FL, FR] } else { [RL, RR] };
    pair.map(|index| wheels[index].slip_speed)
}

/// The slip speed of an axle that rolls freely. If its wheels differ, one has hopped or has a faulty
/// sensor, and the other axle's slower wheel says which.
fn free_slip(wheels: &[Wheel; 4], axle: usize) -> Speed {
    let [left, right] = slips_of(wheels, axle);
    if (left - right).abs() < STEADY * 2 {
        return (left + right) / 2;
    }
    let [a, b] = slips_of(wheels, 1 - axle % 2);
    a.max(b).within(left.min(right), left.max(right))
}

/// Surprise and deviation of the wheels with a gear in and the pedal released.
pub fn in_gear(
    car: &Car,
    motion: &Motion,
    wheels: &[Wheel; 4],
    pressures: &[Pressure; 4],
    drive: &DriveSensor,
    spinning: bool,
) -> Option<(Speed, Speed)> {
    let cornering =
        motion.speed * (SLIP_DOUBT * (motion.lateral_acceleration.beyond(COASTING).abs() / 50));
    let unbraked = pressures.iter().all(|&pressure| pressure < UNBRAKED);
    if let Some(axle) = car.undriven_axle() {
        let slip = if unbraked {
            free_slip(wheels, axle)
        } else {
            let [left, right] = slips_of(wheels, axle);
            left.min(right)
        };
        return Some((-slip, ROLLING_NOISE + cornering));
    }
    // With every wheel driven, the one that slips least is a bound, and near the truth if it grips.
    let torque = drive.torque[RL] + drive.torque[RR] + (drive.torque[FL] + drive.torque[FR]);
    let coasting = car.driveline.acceleration(torque).abs() < COASTING / 2;
    let side = if motion.driving { -1 } else { 1 };
    // Not while ESC withholds or vectors the torque, nor while wheels come down from a spin.
    let steady = wheels.iter().all(is_steady);
    let bounded = drive.torque.iter().all(|torque| torque.sign() != side)
        && if motion.driving { !coasting } else { steady };
    // A soft tyre rings about its slip while it is held there.
    let slip = |wheel: &Wheel| {
        if spinning {
            wheel.mean_slip_speed
        } else {
            wheel.slip_speed
        }
    };
    let slips = each_wheel(|index| slip(&wheels[index]) * side);
    let least = slips.into_iter().fold(MAX_SPEED, Speed::min);
    let demand = drive.demand[RL] + drive.demand[RR] + (drive.demand[FL] + drive.demand[FR]);
    // A motor's demand to regenerate stays at rest, where it gives no torque.
    let effort = car.driveline.acceleration(torque.abs().max(demand));
    let rolling = coasting
        && steady
        && wheels
            .iter()
            .all(|wheel| wheel.acceleration.abs() < FREE_RIM);
    if !unbraked {
        None
    } else if rolling && motion.driving {
        Some((-second_least(slips) * side, ROLLING_NOISE * 2 + cornering))
    } else if !bounded {
        None
    } else if least < -STEADY && motion.speed > WALKING * 2 {
        Some(((-least - STEADY) * side, OVERTAKING_NOISE + cornering))
    } else if spinning || effort > COASTING && motion.speed < WALKING * 2 {
        None
    } else {
        let doubt = (motion.speed + WALKING) * (SLIP_DOUBT * effort.beyond(COASTING / 2))
            + departure(wheels);
        Some((-least * side, ROLLING_NOISE + cornering + doubt))
    }
}

/// Surprise and deviation of the wheels while none is held in slip.
pub fn rolling(motion: &Motion, wheels: &[Wheel; 4], pressures: &[Pressure; 4]) -> (Speed, Speed) {
    let effort = motion.acceleration.beyond(COASTING);
    let braked = motion.braking || pressures.iter().any(|&pressure| pressure > UNBRAKED);
    let (slip, effort) = if braked {
        let least = second_least(wheels.map(|wheel| wheel.slip_speed));
        let typical = motion.speed * (TYPICAL_SLIP * -effort.min(Acceleration::ZERO));
        (least - typical, effort.abs() + COASTING)
    } else if effort > Acceleration::ZERO {
        // The slower axle is the one that is not driven.
        (free_slip(wheels, 0).max(free_slip(wheels, 1)), effort / 8)
    } else {
        (free_slip(wheels, 1), Acceleration::ZERO)
    };
    let cornering = motion.lateral_acceleration.beyond(COASTING).abs() / 50;
    (
        -slip,
        ROLLING_NOISE
            + motion.speed * (SLIP_DOUBT * (effort + cornering))
            + if braked {
                departure(wheels)
            } else {
                Speed::ZERO
            },
    )
}

/// Two rear wheels that turn alike have sound sensors.
pub fn rear_agrees(wheels: &[Wheel; 4]) -> bool {
    (wheels[RL].mean_slip_speed - wheels[RR].mean_slip_speed).abs() < SKIDDING
        && !wheels[RL].is_stopped()
        && !wheels[RR].is_stopped()
}
