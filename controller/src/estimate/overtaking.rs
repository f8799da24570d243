//! A braked wheel is never faster than the car for long, so one that is proves the estimate low.

use super::release::ROLLING_NOISE;
use super::{Motion, Wheel};
use crate::layout::{each_wheel, second_least};
use crate::units::{Ratio, Speed, count_while, ticks};

/// The least lead that counts, as a share of speed.
const LEAD: Ratio = Ratio::lit("0.003");
/// A ringing wheel overtakes too, for less than this.
const LEAD_TICKS: i32 = ticks(50);
/// The wheel still slips, so this is weak evidence however far ahead it is.
pub const OVERTAKING_NOISE: Speed = Speed::lit("0.3");
/// Slower than this a wheel rings by more than it slips.
const MIN_SPEED: Speed = Speed::lit("6");

#[derive(Clone, Debug, Default)]
pub struct Overtaking {
    ticks: i32,
}

impl Overtaking {
    /// Surprise and deviation of two such wheels, if `wanted`. One alone may have a faulty sensor.
    #[inline]
    pub fn watch(
        &mut self,
        motion: &Motion,
        wheels: &[Wheel; 4],
        wanted: bool,
    ) -> Option<(Speed, Speed)> {
        if !wanted || !motion.braking || motion.speed <= MIN_SPEED {
            self.ticks = 0;
            return None;
        }
        let slips = each_wheel(|index| wheels[index].mean_slip_speed.max(wheels[index].slip_speed));
        let lead = -second_least(slips) - motion.speed * LEAD - ROLLING_NOISE;
        self.ticks = count_while(lead > Speed::ZERO, self.ticks, LEAD_TICKS);
        (self.ticks >= LEAD_TICKS).then(|| (lead.min(OVERTAKING_NOISE), OVERTAKING_NOISE))
    }
}
