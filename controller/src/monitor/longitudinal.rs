//! Master pressure and longitudinal acceleration: the braking that is expected against that
//! which is measured.

use super::still::Stillness;
use super::{Finding, HARD_TURN, turns};
use crate::estimate::{Estimator, Wheel};
use crate::fault::Faults;
use crate::io::Inputs;
use crate::layout::{FL, FR};
use crate::units::{Acceleration, Angle, Ratio, Speed, Torque, accumulate};

const MISSING_TURNS: i32 = turns(200);
/// Wheels that have lost this much speed meanwhile were braked, whatever the accelerometer says.
const SLOWED: Speed = Speed::lit("0.15");
/// So were wheels that slip by this much.
const SLIPPING: Speed = Speed::lit("0.6");
/// The accelerometer does not stand still while the tyres' force changes by this much.
const FORCE_CHANGE: Acceleration = Acceleration::lit("0.7");
/// Wheels in a skid like this, with the car slowing and no pedal, are braked all the same.
const SKID: Ratio = Ratio::lit("0.25");
const SLOWING: Acceleration = Acceleration::lit("0.2");
/// A wheel that is coming up is this far ahead of its recent mean, even on ice.
const RECOVERING: Speed = Speed::lit("0.1");
/// Beyond this the wheels are slow because the car goes sideways.
const SLIDING: Angle = Angle::lit("10");
const UNBIDDEN_TURNS: i32 = turns(160);
/// Braking this firm, with both figures within a factor of two, proves the two sensors.
const CLEAR_BRAKING: Acceleration = Acceleration::lit("1");
const PROOF_TURNS: i32 = turns(500);

#[derive(Clone, Debug, Default)]
pub struct LongitudinalChecks {
    still_ax: Stillness,
    missing: i16,
    /// The front wheels' speed when the deceleration went missing.
    speed_before: Speed,
    unbidden: i16,
    sound: i16,
}

impl LongitudinalChecks {
    pub fn compare(&mut self, inputs: &Inputs, estimator: &Estimator) -> Finding {
        let Estimator {
            motion,
            wheels,
            balance,
            ..
        } = estimator;
        if !motion.ax_valid {
            return Finding::default();
        }
        let (expected, measured) = (balance.expected, balance.measured);
        let frozen = self
            .still_ax
            .is_frozen(inputs.ax, Acceleration::ZERO, expected, FORCE_CHANGE);

        let speed = (wheels[FL].speed + wheels[FR].speed) / 2;
        if self.missing == 0 {
            self.speed_before = speed;
        }
        let missing = accumulate(&mut self.missing, balance.is_missing, MISSING_TURNS);
        let slowed = speed < self.speed_before - SLOWED
            || wheels[FL].mean_slip_speed.min(wheels[FR].mean_slip_speed) > SLIPPING;
        let suspect = if slowed { Faults::AX } else { Faults::PRESSURE };

        // The force of a locked wheel is not known.
        let frozen = frozen && motion.braking && !wheels.iter().any(Wheel::is_stopped);

        let unbidden = !motion.braking
            && measured > SLOWING
            && motion.recent_grip < HARD_TURN
            && motion.rear_slip_angle.abs() < SLIDING
            && [FL, FR].into_iter().all(|index| {
                let wheel = &wheels[index % 4];
                wheel.slip_speed > (motion.speed * SKID).max(wheel.mean_slip_speed - RECOVERING)
                    && (inputs.drive.torque[index % 4] >= Torque::ZERO || wheel.is_stopped())
            });
        let unbidden = accumulate(&mut self.unbidden, unbidden, UNBIDDEN_TURNS);

        let (low, high) = (expected.min(measured), expected.max(measured));
        let agree = motion.braking && low > CLEAR_BRAKING && high < low * 2;
        Finding {
            failed: Faults::AX.when(frozen && slowed || estimator.speed.disproved)
                | suspect.when(missing)
                | Faults::PRESSURE.when(unbidden),
            proven: (Faults::AX | Faults::PRESSURE).when(accumulate(
                &mut self.sound,
                agree,
                PROOF_TURNS,
            )),
        }
    }
}
