//! Finds the slip at which a tyre brakes hardest.
//!
//! The slip target steps up and down. Force and slip are averaged over the settled end of each
//! step, where the hydraulics' delay and the tyre's relaxation no longer matter, and two such
//! points give the curve's slope. The search works on measured slip, so it also makes up for an
//! error in the speed estimate.

use crate::estimate::{Motion, Wheel};
use crate::layout::{FL, FR, RL, RR, is_front};
use crate::tuning::Tuning;
use crate::units::{Acceleration, Pressure, Ratio, Speed, ticks};

/// Changes of slip much under this share say nothing about the slope.
const MIN_SLIP_CHANGE: Ratio = Ratio::lit("0.15");
/// A change of force beyond this share is another road, not the curve's slope.
const NEW_ROAD: Ratio = Ratio::lit("0.45");
/// On ice, noise alone makes up that share.
const FORCE_NOISE: Pressure = Pressure::lit("3");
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
const SLOPE_SOUGHT: Ratio = Ratio::lit("0.03");
/// One step of the square wave: half to settle, half to measure.
const STEP_TICKS: i32 = ticks(180);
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

#[derive(Clone, Copy, Debug)]
struct Point {
    force: Pressure,
    slip: Ratio,
}

#[derive(Clone, Copy, Debug)]
pub struct PeakSearch {
    /// The best guess of the peak.
    pub slip: Ratio,
    sum: Point,
    samples: i32,
    previous: Option<Point>,
    /// The force at the end of the last step that was measured.
    known_force: Option<Pressure>,
}

const NOTHING: Point = Point {
    force: Pressure::ZERO,
    slip: Ratio::ZERO,
};

impl PeakSearch {
    pub fn new(tuning: &Tuning) -> Self {
        Self {
            slip: tuning.abs_initial_slip(),
            sum: NOTHING,
            samples: 0,
            previous: None,
            known_force: None,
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
        // What was learnt on a slippery road would hold the wheel back on a good one.
        if self
            .known_force
            .take_if(|known| wheel.mean_force > *known + *known * NEW_ROAD + FORCE_NOISE)
            .is_some()
        {
            self.slip = self.slip.max(tuning.abs_initial_slip());
        }
        let settle = dither.step / 2;
        if dither.tick >= settle && searching && motion.speed > MIN_SPEED {
            self.sum.force += wheel.force;
            self.sum.slip += motion.per_speed * wheel.slip_speed;
            self.samples += 1;
        }
        if dither.is_ending() {
            let point = (self.samples == dither.step - settle).then_some(self.sum);
            if point.is_some() {
                self.known_force = Some(wheel.mean_force);
            }
            if let (Some(before), Some(now)) = (self.previous, point) {
                self.climb(tuning, before, now);
            }
            (self.previous, self.sum, self.samples) = (point, NOTHING, 0);
        }
    }

    fn climb(&mut self, tuning: &Tuning, before: Point, now: Point) {
        if before.force.min(now.force) <= Pressure::ZERO || before.slip + now.slip <= Ratio::ZERO {
            return;
        }
        let force_change = (now.force - before.force) / ((now.force + before.force) / 2);
        let slip_change =
            ((now.slip - before.slip) / ((now.slip + before.slip) / 2)).limit(Ratio::ONE * 2);
        if force_change.abs() > NEW_ROAD {
            return;
        }
        // Per cent of force for each per cent of slip: 1 at the curve's foot, 0 at its peak.
        let spread = slip_change * slip_change + MIN_SLIP_CHANGE * MIN_SLIP_CHANGE;
        let slope = (force_change - slip_change * SLOPE_SOUGHT) * slip_change / spread;
        let step = (slope * tuning.abs_search_gain()).within(-MAX_FALL, MAX_RISE);
        self.slip =
            (self.slip + self.slip * step).within(tuning.abs_min_slip(), tuning.abs_max_slip());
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
    use crate::units::{Fix, Gain};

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
            let mut wheel = Wheel::default();
            for _ in 0..ticks(3000) {
                dither.advance(&motion, true);
                let slip = search.slip + search.slip * dither.swing(tuning, FL);
                wheel.slip_speed = speed * slip;
                wheel.force = Pressure(Fix::from_num(80.0 * friction(slip)));
                search.update(tuning, &dither, &motion, &wheel, true);
            }
            assert!(friction(search.slip) > 0.99, "{:?} for {peak}", search.slip);
        }
    }
}
