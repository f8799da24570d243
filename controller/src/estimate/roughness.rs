//! How rough the road is, from how it shakes the body sideways and the rims.

use super::{Motion, SMOOTHING, Wheel};
use crate::car::Car;
use crate::layout::{axle, each_wheel};
use crate::units::{Acceleration, Ratio};

/// How hard a smooth and a very poor road shake a rim, and the body. The sensor's noise adds 0.1.
const SMOOTH_RIM: Acceleration = Acceleration::lit("2");
const ROUGH_RIM: Acceleration = Acceleration::lit("5");
const SMOOTH_BODY: Acceleration = Acceleration::lit("0.14");
const ROUGH_BODY: Acceleration = Acceleration::lit("0.28");
/// 0.5 s.
const MEMORY: Ratio = Ratio::lit("0.01");

#[derive(Clone, Debug, Default)]
pub struct Roughness {
    /// How far the smoothed lateral acceleration lags, as it does steadily in any swerve.
    lag: Acceleration,
    shaking: Acceleration,
}

impl Roughness {
    /// Every tick, with the lateral acceleration less its smoothed value.
    #[inline]
    pub fn feel(&mut self, jolt: Acceleration) {
        self.lag.approach(jolt, SMOOTHING);
        self.shaking.approach((jolt - self.lag).abs(), MEMORY);
    }

    /// From 0 to 1. Brakes shake the car as well, so it is 0 with the pedal down.
    pub fn level(&self, car: &Car, motion: &Motion, wheels: &[Wheel; 4]) -> Ratio {
        if motion.braking {
            return Ratio::ZERO;
        }
        let [fl, fr, rl, rr] =
            each_wheel(|index| car.axles[axle(index)].rim_response * wheels[index].unrest);
        let rims = fl.min(fr).min(rl.min(rr)).ramp(SMOOTH_RIM, ROUGH_RIM);
        rims.max(self.shaking.ramp(SMOOTH_BODY, ROUGH_BODY))
    }
}
