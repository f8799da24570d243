//! What the wheels say of the car's speed while they roll, and how far that can be believed.

use super::{COASTING, FREE_RIM, SKIDDING, STEADY, UNBRAKED, WALKING};
use crate::car::Car;
use crate::estimate::overtaking::OVERTAKING_NOISE;
use crate::estimate::release::ROLLING_NOISE;
use crate::estimate::sensors::MAX_SPEED;
use crate::estimate::{Motion, Wheel};
use crate::io::DriveSensor;
use crate::layout::{FL, FR, RL, RR, each_wheel};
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
    if let Some(axle) = car.undriven_axle() {
        let [left, right] = if axle == 0 { [FL, FR] } else { [RL, RR] };
        let slips = [wheels[left].slip_speed, wheels[right].slip_speed];
        let braked = pressures[left].max(pressures[right]) > UNBRAKED;
        // One that lags its partner may have lost its sensor, and must not pass for wheelspin.
        let slip = if braked || (slips[0] - slips[1]).abs() > STEADY * 2 {
            slips[0].min(slips[1])
        } else {
            (slips[0] + slips[1]) / 2
        };
        // One that is far ahead of both partner and estimate has hopped.
        let hopped = slip < -SKIDDING
            && slips[0].max(slips[1]).abs() < SKIDDING
            && motion.speed > WALKING * 2;
        return (!hopped).then_some((-slip, ROLLING_NOISE + cornering));
    }
    // With every wheel driven, the one that slips least is a bound, and near the truth if it grips.
    let torque = drive.torque[RL] + drive.torque[RR] + (drive.torque[FL] + drive.torque[FR]);
    let side = if motion.driving { -1 } else { 1 };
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
    let unbraked = pressures.iter().all(|&pressure| pressure < UNBRAKED);
    let rolling = car.driveline.acceleration(torque).abs() < COASTING / 2
        && wheels
            .iter()
            .all(|wheel| is_steady(wheel) && wheel.acceleration.abs() < FREE_RIM);
    let vectored =
        (drive.torque[FL] - drive.torque[FR]).abs() + (drive.torque[RL] - drive.torque[RR]).abs();
    if !spinning && vectored > car.driveline.car_effort * COASTING {
        None
    } else if spinning && rolling && motion.driving && unbraked {
        Some((-least * side, ROLLING_NOISE * 2 + cornering))
    } else if least < -STEADY && unbraked && motion.speed > WALKING * 2 {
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
    let slip = |wheel: usize| wheels[wheel].slip_speed;
    let effort = motion.acceleration.beyond(COASTING);
    let braked = motion.braking || pressures.iter().any(|&pressure| pressure > UNBRAKED);
    let (front, rear) = ((slip(FL) + slip(FR)) / 2, (slip(RL) + slip(RR)) / 2);
    let (slip, effort) = if braked {
        let least = slip(FL).min(slip(FR)).min(slip(RL).min(slip(RR)));
        let typical = motion.speed * (TYPICAL_SLIP * -effort.min(Acceleration::ZERO));
        (
            least.max(front.min(rear) - ROLLING_NOISE) - typical,
            effort.abs() + COASTING,
        )
    } else if effort > Acceleration::ZERO {
        // The slower axle is the one that is not driven.
        (front.max(rear), effort / 8)
    } else {
        (rear, Acceleration::ZERO)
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
