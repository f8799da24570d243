//! The deceleration that the tyres' forces should give, beside that which is measured.
//!
//! It is the check on the accelerometer, and what stands in for it.

use super::{Motion, SMOOTHING, Wheel};
use crate::car::Car;
use crate::io::DriveSensor;
use crate::layout::{FL, FR, RL, RR};
use crate::units::{Acceleration, Angle, Gain, Ratio};

/// A laden car with faded pads and one circuit gives more than this share, less the sensor's offset.
const LEAST_SHARE: Ratio = Ratio::lit("0.22");
const OFFSET: Acceleration = Acceleration::lit("0.35");
const LEAST_BRAKING: Acceleration = Acceleration::lit("0.5");
/// Beyond this, the tyres' force is no longer along the car.
const SLIDING: Angle = Angle::lit("15");
/// Load and pad friction are learnt from braking this firm, over 0.5 s, and within these bounds.
const FIRM_BRAKING: Acceleration = Acceleration::lit("2");
const LEARNING: Gain<Ratio, Acceleration> = Gain::lit("0.002");
const LEAST_SCALE: Ratio = Ratio::lit("0.5");
const MOST_SCALE: Ratio = Ratio::lit("1.4");
/// With nothing learnt: a speed estimate too low costs far less braking than one too high.
const CAUTIOUS_SCALE: Ratio = Ratio::lit("1.15");

#[derive(Clone, Debug)]
pub struct Balance {
    /// The deceleration of the nameplate car, smoothed. Zero with the pedal released.
    pub expected: Acceleration,
    /// The accelerometer's, smoothed.
    pub measured: Acceleration,
    /// Whether the two are further apart than any load or pad explains.
    pub is_missing: bool,
    scale: Ratio,
}

impl Default for Balance {
    fn default() -> Self {
        Self {
            expected: Acceleration::ZERO,
            measured: Acceleration::ZERO,
            is_missing: false,
            scale: Ratio::ONE,
        }
    }
}

impl Balance {
    #[inline]
    pub fn update(
        &mut self,
        car: &Car,
        motion: &Motion,
        wheels: &[Wheel; 4],
        drive: &DriveSensor,
        ax: Acceleration,
    ) {
        self.measured.approach(-ax, SMOOTHING);
        if !motion.braking {
            (self.expected, self.is_missing) = (Acceleration::ZERO, false);
            return;
        }
        self.expected = car.axles[0].car_response * (wheels[FL].mean_force + wheels[FR].mean_force)
            + car.axles[1].car_response * (wheels[RL].mean_force + wheels[RR].mean_force);
        if drive.gear != 0 {
            let [fl, fr, rl, rr] = drive.torque;
            self.expected -= car.driveline.acceleration((fl + fr) + (rl + rr));
        }
        // The force of a locked wheel is not known.
        let comparable = motion.ax_valid
            && !motion.is_reversing()
            && motion.rear_slip_angle.abs() < SLIDING
            && !wheels.iter().any(Wheel::is_stopped);
        self.is_missing = comparable
            && self.expected > LEAST_BRAKING
            && self.measured < self.expected * LEAST_SHARE - OFFSET;
        if comparable && !self.is_missing && self.expected > FIRM_BRAKING {
            let error = (self.measured - self.expected * self.scale).limit(FIRM_BRAKING);
            self.scale = (self.scale + LEARNING * error).within(LEAST_SCALE, MOST_SCALE);
        }
    }

    /// Drops what was learnt from an accelerometer that has proved wrong.
    pub fn forget(&mut self) {
        self.scale = CAUTIOUS_SCALE;
    }

    /// What a sound accelerometer would read.
    pub fn substitute(&self) -> Acceleration {
        -self.expected * self.scale
    }
}
