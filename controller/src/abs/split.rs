//! Limits the yaw moment when one side of the road grips better than the other.
//!
//! The gripping front wheel is let ahead of the sliding one only gradually, so that the driver
//! has time to steer against it, and no further while the car yaws or the driver strains. The gripping rear wheel stays
//! near the sliding one, since its side force is what holds the car.

use crate::calibration::Calibration;
use crate::estimate::{Motion, Wheel};
use crate::layout::{FL, FR, axle, each_wheel, is_front, opposite, towards};
use crate::units::{Acceleration, Angle, Gain, Pressure, Ratio, Speed, TICKS_PER_S, YawRate};

const NO_LIMIT: Pressure = Pressure::lit("1000");
/// Two wheels on the same road differ by up to this share.
const SCATTER: Ratio = Ratio::lit("0.19");
/// The speed at which the ramp is calibrated; it is slower in proportion above it.
const RAMP_SPEED: Speed = Speed::lit("14");
/// More than one front wheel can add.
const MAX_ALLOWANCE: Acceleration = Acceleration::lit("5");
/// How fast the allowance is taken back, in m/s³ for each °/s of yaw towards the gripping side.
const YAW_FEEDBACK: Gain<Acceleration, YawRate> = Gain::lit("0.7");
/// And for each degree that the driver has to steer against it, beyond an easy correction.
const STEER_FEEDBACK: Gain<Acceleration, Angle> = Gain::lit("4");
const EASY_CORRECTION: Angle = Angle::lit("3");
/// The most by which the allowance runs ahead of what is used. So taking it back acts at once,
/// and a later split meets a limit.
const SLACK: Acceleration = Acceleration::lit("0.25");
/// It stops growing between these speeds. Slip is then too uncertain to keep the gripping wheel
/// short of its peak, and the pressure that did so far must do.
const SLOW: [Speed; 2] = [Speed::lit("3.5"), Speed::lit("6.5")];
/// The share of the front allowance that the rear gets.
const REAR_SHARE: Ratio = Ratio::lit("0.2");

#[derive(Clone, Debug, Default)]
pub struct YawMomentLimit {
    /// The deceleration that the gripping front wheel may add, beyond the initial one.
    allowance: Acceleration,
    /// The last tick's answer, if it was worked out then. It serves for two.
    fresh: Option<[Pressure; 4]>,
}

impl YawMomentLimit {
    /// The most pressure that each wheel may have.
    #[inline]
    pub fn update(
        &mut self,
        calibration: &Calibration,
        motion: &Motion,
        wheels: &[Wheel; 4],
        slips: &[Ratio; 4],
        engaged: [bool; 4],
        oversteer: YawRate,
    ) -> [Pressure; 4] {
        let Calibration { car, tuning, .. } = calibration;
        if engaged == [false; 4] {
            *self = Self::default();
            return [NO_LIMIT; 4];
        }
        if let Some(ceilings) = self.fresh.take() {
            return ceilings;
        }
        let imbalance = wheels[FL].mean_force - wheels[FR].mean_force;
        let initial = tuning.split_initial_mps2();
        let side: i32 = imbalance.0.signum().saturating_to_num();
        let pulled = (oversteer * side).max(YawRate::ZERO);
        let strain = (-motion.steer * side - EASY_CORRECTION).max(Angle::ZERO);
        let ramp = tuning.split_ramp_mps3() * (motion.per_speed * RAMP_SPEED).min(Ratio::ONE);
        let sliding = wheels[FL].mean_force.min(wheels[FR].mean_force);
        let used = car.axles[0].car_response * (imbalance.abs() - sliding * SCATTER);
        let growth = if self.allowance <= used + SLACK {
            ramp * motion.speed.ramp(SLOW[0], SLOW[1])
        } else {
            -ramp
        };
        let rate = growth - YAW_FEEDBACK * pulled - STEER_FEEDBACK * strain;
        self.allowance =
            (self.allowance + rate / (TICKS_PER_S / 2)).within(Acceleration::ZERO, MAX_ALLOWANCE);

        *self.fresh.insert(each_wheel(|index| {
            let other = &wheels[opposite(index)];
            let at_limit = other.slip_speed.max(other.mean_slip_speed) * 2
                > other.ground * slips[opposite(index)];
            if !engaged[opposite(index)] || !at_limit {
                return NO_LIMIT;
            }
            let gains = &car.axles[axle(index)];
            let allowance = initial + self.allowance;
            let allowance = if is_front(index) {
                allowance
            } else {
                allowance * REAR_SHARE
            };
            // The outer wheel of a turn carries more, and braking it steadies the car.
            let outer = towards(index, -motion.lateral_acceleration).max(Acceleration::ZERO);
            let grip = other.force.max(other.mean_force).max(Pressure::ZERO);
            grip + grip * SCATTER + gains.car_effort * (allowance + outer * gains.load_shift)
        }))
    }
}
