//! Reads the car's speed from rear wheels that ABS has just released.
//!
//! On a soft tyre such a wheel overshoots and swings back, by far more than the error that is to
//! be read. It is then read once, between the two ends of that swing.

use super::{Motion, Wheel};
use crate::layout::{FL, FR, RL, RR};
use crate::units::{Acceleration, Ratio, Speed};

/// The deviation of a free wheel's speed.
pub const ROLLING_NOISE: Speed = Speed::lit("0.03");
/// A released wheel must be faster than a braked one by this share.
const OUTRUNNING: Ratio = Ratio::lit("0.02");
/// The deviation of a wheel just released, as a share of speed: it still slips a little.
const RELEASED_NOISE: Ratio = Ratio::lit("0.006");
/// More for a wheel that is still moving against the car.
const RINGING_S: Ratio = Ratio::lit("0.01");
const RINGING_SHARE: Ratio = Ratio::lit("0.4");
/// A released wheel that slows by this much more than the car has overshot.
const SWINGING_BACK: Acceleration = Acceleration::lit("5");
/// The swing dies away, so its centre is nearer to its end than to its start.
const CENTRE: Ratio = Ratio::lit("0.56");
/// The deviation of that share, over tyres and speeds.
const CENTRE_DOUBT: Ratio = Ratio::lit("0.05");

#[derive(Clone, Copy, Debug, Default)]
pub struct Swing {
    /// The least slip speed since the release.
    start: Option<Speed>,
    /// The greatest since the wheels began to swing back.
    end: Option<Speed>,
}

impl Swing {
    pub fn is_under_way(&self) -> bool {
        self.end.is_some()
    }

    /// Surprise and deviation, in the tick in which a swing ends. `free` says that the wheels are.
    pub fn follow(
        &mut self,
        motion: &Motion,
        wheels: &[Wheel; 4],
        free: bool,
    ) -> Option<(Speed, Speed)> {
        let (slip, gaining) = rear(motion, wheels);
        let start = *self.start.insert(self.start.unwrap_or(slip).min(slip));
        if free && gaining < -SWINGING_BACK {
            self.end = self.end.max(Some(slip));
            return None;
        }
        let span = self.end.take()?.max(slip) - start;
        self.start = None;
        let noise = ROLLING_NOISE + motion.speed * RELEASED_NOISE / 2 + span * CENTRE_DOUBT;
        Some((-start - span * CENTRE, noise))
    }
}

/// The rear wheels' slip speed, and how fast they gain on the car.
fn rear(motion: &Motion, wheels: &[Wheel; 4]) -> (Speed, Acceleration) {
    let (left, right) = (&wheels[RL], &wheels[RR]);
    (
        (left.slip_speed + right.slip_speed) / 2,
        (left.acceleration + right.acceleration) / 2 - motion.acceleration,
    )
}

/// Surprise and deviation of the released rear wheels, which still slip by `residual`.
pub fn reading(motion: &Motion, wheels: &[Wheel; 4], residual: Speed) -> (Speed, Speed) {
    let (slip, gaining) = rear(motion, wheels);
    let mean = (wheels[RL].mean_slip_speed + wheels[RR].mean_slip_speed) / 2;
    let ringing = gaining.abs().over(RINGING_S) + (slip - mean).abs() * RINGING_SHARE;
    (
        residual - slip,
        ROLLING_NOISE * 2 + motion.speed * RELEASED_NOISE + residual + ringing,
    )
}

/// A released wheel that is no faster than a braked one has not been released.
pub fn rear_outruns(wheels: &[Wheel; 4]) -> bool {
    let front = wheels[FL].slip_speed.max(wheels[FR].slip_speed);
    let rear = wheels[RL].slip_speed.max(wheels[RR].slip_speed);
    front - rear > wheels[RL].ground.max(wheels[RR].ground) * OUTRUNNING + ROLLING_NOISE
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Fix;

    #[test]
    fn a_ringing_wheel_is_read_at_its_centre() {
        // A 12 Hz swing of 1.5 m/s, about a speed 0.4 m/s above the estimate.
        for decay_per_s in [3.0, 6.0, 10.0] {
            let slip_mps = |t: f64| -0.4 - 1.5 * libm::exp(-decay_per_s * t) * libm::cos(75.0 * t);
            let mut swing = Swing::default();
            let (surprise, _) = (0..20)
                .find_map(|tick| {
                    let t = f64::from(tick) * 0.005;
                    let rim_mps2 = (slip_mps(t - 0.005) - slip_mps(t)) / 0.005;
                    let mut wheel = Wheel::default();
                    wheel.slip_speed = Speed(Fix::from_num(slip_mps(t)));
                    wheel.acceleration = Acceleration(Fix::from_num(rim_mps2));
                    swing.follow(&Motion::default(), &[wheel; 4], true)
                })
                .expect("the swing ends");
            assert!((surprise.0.to_num::<f64>() - 0.4).abs() < 0.12);
        }
    }
}
