//! Finds the slip at which a tyre brakes hardest.
//!
//! The slip target steps up and down, and a regression of force on slip over each step gives the
//! curve's slope. It uses whatever the slip really did, so a wheel that is slow to follow, or
//! overshoots, teaches as much. The search works on measured slip, so it also makes up for an
//! error in the speed estimate.

use crate::estimate::{Motion, Wheel};
use crate::layout::{FL, FR, RL, RR, is_front};
use crate::tuning::Tuning;
use crate::units::{Acceleration, Gain, Pressure, Ratio, Speed, count_while, ticks};

/// Slip that swings by much less than this share says nothing about the slope.
const MIN_SWING: Ratio = Ratio::lit("0.033");
/// A tyre's force follows its slip after some 0.8 m. This is the share of the way in one tick.
const RELAXATION: Gain<Ratio, Speed> = Gain::lit("0.006");
/// 40 ms: force and slip are taken about their means over that time, which leaves out any drift.
const TREND: Ratio = Ratio::lit("0.12");
/// Swings of slip are magnified by this before they are squared, to keep their digits.
const MAGNIFIED: i32 = 16;
/// A wheel is left to settle for this long before it is measured.
const SETTLE_TICKS: i32 = ticks(120);
/// A force that grows by this share is that of a better road.
const NEW_ROAD: Ratio = Ratio::lit("0.3");
/// On ice, noise alone makes up that share.
const FORCE_NOISE: Pressure = Pressure::lit("3");
/// The share of the way by which the road's known force moves in one step.
const LEARNING: Ratio = Ratio::lit("0.15");
/// With less force than this a wheel is not braking.
const LEAST_FORCE: Pressure = Pressure::lit("1");
/// A wheel under this share of its target says nothing of the curve there.
const REACHED: Ratio = Ratio::lit("0.7");
/// Left and right forces within this share are the same road.
const SAME_ROAD: Ratio = Ratio::lit("0.3");
/// The most slip at a rear wheel, over that at the front one.
const MAX_REAR_SHARE: Ratio = Ratio::lit("1.15");
/// The most the target moves in one step, as a share. Too little slip costs more than too much.
const MAX_RISE: Ratio = Ratio::lit("0.45");
const MAX_FALL: Ratio = Ratio::lit("0.2");
/// Slower than this, the steps are lost in the sensor's lag.
const MIN_SPEED: Speed = Speed::lit("3");

/// The search settles just short of the peak, which saves side force and ends it on a flat curve.
const SLOPE_SOUGHT: Ratio = Ratio::lit("0.01");
/// One step of the square wave.
const STEP_TICKS: i32 = ticks(110);
/// Under this deceleration the steps lengthen, up to fourfold. On ice the wheel's inertia
/// outweighs the tyre's force, and would pass for slope if it had not died away.
const FIRM_BRAKING: Acceleration = Acceleration::lit("4");

/// The square wave that all four searches share. The axles swing in opposition, which keeps the
/// deceleration smooth, and the two sides together, which keeps the car straight.
#[derive(Clone, Debug, Default)]
pub struct Dither {
    tick: i32,
    step: i32,
    front_high: bool,
}

impl Dither {
    pub fn advance(&mut self, motion: &Motion, running: bool) {
        self.tick += i32::from(running);
        if self.step == 0 {
            self.step = STEP_TICKS;
        } else if self.tick >= self.step {
            let stretch =
                (FIRM_BRAKING / (-motion.acceleration).max(FIRM_BRAKING / 4)).max(Ratio::ONE);
            self.step = (stretch * STEP_TICKS).0.saturating_to_num();
            (self.tick, self.front_high) = (0, !self.front_high);
        }
    }

    /// Whether this is the last tick of a step.
    pub fn is_ending(&self) -> bool {
        self.tick == self.step - 1
    }

    /// The share by which a wheel's target is now moved.
    pub fn swing(&self, tuning: &Tuning, wheel: usize) -> Ratio {
        let share = tuning.abs_dither_share();
        if self.front_high == is_front(wheel) {
            share
        } else {
            -share
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PeakSearch {
    /// The best guess of the peak.
    pub slip: Ratio,
    /// The wheel's slip, as late as its force.
    felt_slip: Ratio,
    trend_slip: Ratio,
    trend_force: Pressure,
    /// This step's sums of the slip's swing times the force's, and times itself.
    covariance: Pressure,
    variance: Ratio,
    searching_ticks: i32,
    /// What the tyre has given in the last few steps.
    known_force: Option<Pressure>,
}

impl PeakSearch {
    pub fn new(tuning: &Tuning) -> Self {
        Self {
            slip: tuning.abs_initial_slip(),
            ..Self::default()
        }
    }

    /// `searching` says that nothing but the slip target limits the wheel.
    #[inline]
    pub fn update(
        &mut self,
        tuning: &Tuning,
        dither: &Dither,
        motion: &Motion,
        wheel: &Wheel,
        searching: bool,
    ) {
        let force = wheel.mean_force;
        let slip = (motion.per_speed * wheel.mean_slip_speed).limit(Ratio::ONE);
        // What was learnt on a slippery road would hold the wheel back on a good one.
        let better = |known: &mut Pressure| force - *known > *known * NEW_ROAD + FORCE_NOISE;
        if self.known_force.take_if(better).is_some() {
            self.slip = self.slip.max(tuning.abs_initial_slip());
        }
        if motion.speed_measured {
            // The peak was found in slip as it was measured then.
            self.shift(tuning, motion.per_speed * motion.speed_step);
        }
        self.felt_slip.approach(slip, RELAXATION * motion.speed);
        let searching = searching && motion.speed > MIN_SPEED;
        self.searching_ticks = count_while(searching, self.searching_ticks, SETTLE_TICKS);
        if self.searching_ticks < SETTLE_TICKS {
            (self.trend_slip, self.trend_force) = (self.felt_slip, force);
        } else {
            let swing = ((self.felt_slip - self.trend_slip) * MAGNIFIED).limit(Ratio::ONE);
            self.covariance += (force - self.trend_force) * swing;
            self.variance += swing * swing;
            self.trend_slip.approach(self.felt_slip, TREND);
            self.trend_force.approach(force, TREND);
        }
        if dither.is_ending() {
            self.climb(tuning, dither.step);
            (self.covariance, self.variance) = (Pressure::ZERO, Ratio::ZERO);
        }
    }

    fn climb(&mut self, tuning: &Tuning, step_ticks: i32) {
        let (force, slip) = (self.trend_force, self.trend_slip);
        if self.variance == Ratio::ZERO || force < LEAST_FORCE || slip < self.slip * REACHED {
            return;
        }
        self.known_force
            .get_or_insert(force)
            .approach(force, LEARNING);
        // Per cent of force for each per cent of slip: 1 at the curve's foot, 0 at its peak.
        let scale = slip * MAGNIFIED;
        let spread = self.variance + scale * MIN_SWING * step_ticks * (scale * MIN_SWING);
        let rise = (self.covariance / force).limit(Ratio::ONE * step_ticks) * scale;
        let slope = (rise - self.variance * SLOPE_SOUGHT).limit(spread) / spread;
        let step = (slope * tuning.abs_search_gain()).within(-MAX_FALL, MAX_RISE);
        self.shift(tuning, self.slip * step);
    }

    fn shift(&mut self, tuning: &Tuning, by: Ratio) {
        self.slip = (self.slip + by).within(tuning.abs_min_slip(), tuning.abs_max_slip());
    }
}

/// Two wheels of an axle that find the same force are on the same road. One guess for both has
/// less noise, and no yaw moment. A rear wheel meets the road of the front one, and must not slip
/// much more than it, or the car would lose its heading.
#[inline]
pub fn share(searches: &mut [PeakSearch; 4], wheels: &[Wheel; 4]) {
    for [left, right] in [[FL, FR], [RL, RR]] {
        let (a, b) = (wheels[left].mean_force, wheels[right].mean_force);
        if (a - b).abs() < a.min(b) * SAME_ROAD {
            let mean = (searches[left].slip + searches[right].slip) / 2;
            (searches[left].slip, searches[right].slip) = (mean, mean);
        }
    }
    for [front, rear] in [[FL, RL], [FR, RR]] {
        searches[rear].slip = searches[rear]
            .slip
            .min(searches[front].slip * MAX_REAR_SHARE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Fix;

    const SMOOTHING: Ratio = Ratio::lit("0.1");

    #[test]
    fn settles_within_a_per_cent_of_the_peak_force() {
        let tuning = &Tuning::DEFAULT;
        let speed = Speed::lit("20");
        let motion = Motion {
            speed,
            per_speed: Gain::of(Ratio::ONE, speed),
            acceleration: Acceleration::lit("-8"),
            ..Motion::default()
        };
        for peak in [0.06, 0.15, 0.35] {
            // 1 at `peak`, and less on both sides.
            let friction = |slip: Ratio| {
                let slip: f64 = slip.0.to_num();
                2.0 * peak * slip / (peak * peak + slip * slip)
            };
            let (mut search, mut dither) = (PeakSearch::new(tuning), Dither::default());
            let (mut wheel, mut relaxed) = (Wheel::default(), Ratio::ZERO);
            for _ in 0..ticks(3000) {
                dither.advance(&motion, true);
                let slip = search.slip + search.slip * dither.swing(tuning, FL);
                // Half a metre of relaxation, at 20 m/s.
                relaxed.approach(slip, Ratio::lit("0.2"));
                let force = Pressure(Fix::from_num(80.0 * friction(relaxed)));
                wheel.mean_slip_speed.approach(speed * slip, SMOOTHING);
                wheel.mean_force.approach(force, SMOOTHING);
                search.update(tuning, &dither, &motion, &wheel, true);
            }
            assert!(friction(search.slip) > 0.99, "{:?} for {peak}", search.slip);
        }
    }
}
