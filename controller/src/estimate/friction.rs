//! The road's friction, from the acceleration that the tyres give.
//!
//! At their limit that is the friction. Short of it, it is only a lower bound.

use super::Motion;
use crate::units::{Acceleration, Angle, Gain, Ratio};

const PER_GRAVITY: Gain<Ratio, Acceleration> = Gain::lit("0.10194");
/// Beyond this slip angle the rear tyres give all they have.
const SLIDING: Angle = Angle::lit("6");
/// 0.25 s, at one update in 40 ms.
const FALLING: Ratio = Ratio::lit("0.16");

#[derive(Clone, Debug)]
pub struct Friction {
    pub estimate: Ratio,
}

impl Default for Friction {
    /// A dry road, until the tyres show otherwise.
    fn default() -> Self {
        Self {
            estimate: Ratio::ONE,
        }
    }
}

impl Friction {
    /// `all_slipping` says that every wheel is held at its peak.
    pub fn update(&mut self, motion: &Motion, ax: Acceleration, all_slipping: bool) {
        let [along, across] = [ax, motion.lateral_acceleration].map(|part| PER_GRAVITY * part);
        let used = (along * along + across * across).root();
        let at_limit = all_slipping || motion.rear_slip_angle.abs() > SLIDING;
        self.estimate
            .hold_peak(used, if at_limit { FALLING } else { Ratio::ZERO });
    }
}
