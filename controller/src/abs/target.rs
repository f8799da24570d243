//! The slip that a wheel should hold: its peak, less what steering and stability need.

use crate::calibration::Calibration;
use crate::esc::Correction;
use crate::estimate::{Motion, Wheel};
use crate::layout::{FL, FR, axle, is_front, opposite, towards};
use crate::units::{Acceleration, Ratio, Speed, YawRate};

/// At low speed the estimate's error outweighs the slip, and too much slip costs far less force
/// than too little.
const MIN_SLIP_SPEED: Speed = Speed::lit("0.2");
/// More on a good road, where the accelerometer's gain error adds up and the curve is steep.
const MIN_SLIP_TIME_S: Ratio = Ratio::lit("0.025");
/// Brake-force distribution waits for this deceleration, which ordinary driving stays under.
const EBD_DECELERATION: Acceleration = Acceleration::lit("5");
/// Lateral over longitudinal acceleration at which slip comes down to keep side force.
const GENTLE_TURN: Ratio = Ratio::lit("0.12");
const FIRM_TURN: Ratio = Ratio::lit("0.3");
/// Added to the deceleration in that ratio, to stand clear of the lateral sensor's errors.
const LEAST_GRIP: Acceleration = Acceleration::lit("1.5");
/// The most slip in a firm turn, front and rear: the rear must keep the greater reserve.
const TURN_SLIP: [Ratio; 2] = [Ratio::lit("0.17"), Ratio::lit("0.08")];
/// The most slip on the gripping side of a split road. Its side force is all the driver steers with.
const SPLIT_SLIP: [Ratio; 2] = [Ratio::lit("0.085"), Ratio::lit("0.04")];
/// The oversteer at which the wheels that feed it or could resist it are down to their least slip.
const FULL_RELIEF: YawRate = YawRate::lit("10");
const LEAST_SLIP_SHARE: Ratio = Ratio::lit("0.15");
/// Slip added to the outer front wheel by then. It spoils the side force that turns the car.
const SPOILING_SLIP: Ratio = Ratio::lit("0.4");

/// What the four targets of one tick are worked out from.
pub struct Targets<'a> {
    calibration: &'a Calibration,
    wheels: &'a [Wheel; 4],
    esc: &'a Correction,
    /// From 0 on a straight to 1 in a firm turn.
    turning: Ratio,
    floor: Speed,
    /// The front wheels' slip speed, while the rear ones are to be held near it.
    front_slip_speed: Option<Speed>,
}

impl<'a> Targets<'a> {
    #[inline]
    pub fn new(
        calibration: &'a Calibration,
        motion: &Motion,
        wheels: &'a [Wheel; 4],
        esc: &'a Correction,
        engaged: [bool; 4],
    ) -> Self {
        let sideways = motion.lateral_acceleration.abs() / (motion.acceleration.abs() + LEAST_GRIP);
        let distributing = !engaged[FL] && !engaged[FR] && motion.acceleration < -EBD_DECELERATION;
        let front = wheels[FL]
            .slip_speed
            .max(wheels[FR].slip_speed)
            .max(Speed::ZERO);
        Self {
            calibration,
            wheels,
            esc,
            // Without its sensors, any stop may be in a turn.
            turning: if motion.lateral_valid {
                sideways.ramp(GENTLE_TURN, FIRM_TURN)
            } else {
                Ratio::ONE
            },
            floor: MIN_SLIP_SPEED + motion.acceleration.abs().over(MIN_SLIP_TIME_S),
            front_slip_speed: distributing.then_some(front),
        }
    }

    /// The slip speed for a wheel whose search asks for `peak`, and whether it is about that.
    #[inline]
    pub fn slip_speed(&self, index: usize, peak: Ratio) -> (Speed, bool) {
        let (wheel, other) = (&self.wheels[index % 4], &self.wheels[opposite(index)]);
        let mut slip = peak;
        if self.turning > Ratio::ZERO {
            slip -= (slip - TURN_SLIP[axle(index)]).max(Ratio::ZERO) * self.turning;
        }
        let split = wheel.mean_force > other.mean_force + other.mean_force / 2
            && other.mean_slip_speed > wheel.mean_slip_speed / 2;
        if split {
            slip -= (slip - SPLIT_SLIP[axle(index)]).max(Ratio::ZERO) * (Ratio::ONE - self.turning);
        }
        let mut target = (wheel.ground * slip).max(self.floor);
        if self.calibration.esc && self.esc.oversteer != YawRate::ZERO {
            target = self.steadied(index, wheel, target);
        }
        if let Some(front) = self.front_slip_speed.filter(|_| !is_front(index)) {
            target =
                target.min(front + wheel.ground * self.calibration.tuning.ebd_rear_extra_slip());
        }
        (target, target + target / 16 >= wheel.ground * peak)
    }

    /// In oversteer the inner wheels' braking feeds the rotation, and the outer rear wheel's costs
    /// the side force that would stop it. The outer front wheel's works against it.
    fn steadied(&self, index: usize, wheel: &Wheel, target: Speed) -> Speed {
        let feeding = towards(index, self.esc.oversteer) / FULL_RELIEF;
        let relief = if is_front(index) {
            feeding
        } else {
            feeding.max(-feeding / 2)
        };
        if relief > Ratio::ZERO {
            target * (Ratio::ONE - relief).max(LEAST_SLIP_SHARE)
        } else if self.esc.pumped[index % 4] {
            target + wheel.ground * (SPOILING_SLIP * (-relief).min(Ratio::ONE))
        } else {
            target
        }
    }
}
