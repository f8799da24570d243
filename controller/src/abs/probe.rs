//! Lets the rear wheels roll for a moment when the speed estimate has become too uncertain.
//!
//! Both go together, so that the car stays straight. If they do not come up, the front ones go too.

use crate::estimate::{Motion, Regime, Wheel};
use crate::layout::{FL, FR, RL, RR, is_front};
use crate::tuning::Tuning;
use crate::units::{Acceleration, Pressure, Ratio, Speed, count_while, ticks};

/// An error this small is tolerated at any speed.
const TOLERATED_ERROR: Speed = Speed::lit("0.1");
/// With less speed or time left, the stop is over before a better estimate would pay for the release.
const MIN_SPEED: Speed = Speed::lit("8");
const MIN_TIME_LEFT_S: Ratio = Ratio::lit("1.2");
/// Long enough to average the sensor's noise.
const READ_TICKS: i32 = ticks(40);
/// A rear wheel has come up by now, even on ice.
const REAR_ONLY_TICKS: i32 = ticks(400);
const GIVE_UP_TICKS: i32 = ticks(900);
/// Afterwards the wheels get most of their pressure back at once, without searching for it.
const REFILL_TICKS: i32 = ticks(100);
const REFILL_SHARE: Ratio = Ratio::lit("0.8");
/// The front tyres are weak once they give less than this share of their best of the last 3 s.
const WEAK: Ratio = Ratio::lit("0.65");
const FORCE_MEMORY: Ratio = Ratio::lit("0.0017");
const WEAK_TICKS: i32 = ticks(100);
/// Front wheels further apart than this have another reason, such as a faulty sensor.
const ALIKE: Speed = Speed::lit("1.5");
const SETTLED: Acceleration = Acceleration::lit("15");
/// The least braking between two releases.
const REST_TICKS: i32 = ticks(600);

#[derive(Clone, Debug, Default)]
pub struct Probe {
    release: Option<Regime>,
    front_too: bool,
    /// Since the last release began or ended.
    elapsed: i32,
    readings: i32,
    /// The recent peak of the front tyres' force, and for how long they have given much less.
    best_force: Pressure,
    weak_ticks: i32,
    /// What the tyres gave before the last release.
    forces: [Pressure; 4],
}

impl Probe {
    pub fn release(&self) -> Option<Regime> {
        self.release
    }

    pub fn releases(&self, wheel: usize) -> bool {
        self.release.is_some() && self.concerns(wheel)
    }

    /// The pressure to give back to a wheel that has just been released.
    pub fn refill(&self, wheel: usize) -> Option<Pressure> {
        let due = self.release.is_none() && self.elapsed < REFILL_TICKS && self.concerns(wheel);
        due.then(|| self.forces[wheel % 4] * REFILL_SHARE)
    }

    fn concerns(&self, wheel: usize) -> bool {
        self.front_too || !is_front(wheel)
    }

    #[inline]
    pub fn update(
        &mut self,
        tuning: &Tuning,
        motion: &Motion,
        wheels: &[Wheel; 4],
        slips: &[Ratio; 4],
    ) {
        self.elapsed = self.elapsed.saturating_add(1);
        if self.release.is_some() {
            self.readings += i32::from(motion.speed_measured || motion.rear_swinging);
            self.front_too |= self.elapsed > REAR_ONLY_TICKS && self.readings == 0;
            let read = self.readings >= READ_TICKS && !motion.rear_swinging;
            if read || self.elapsed >= GIVE_UP_TICKS {
                (self.release, self.elapsed) = (None, 0);
            }
            return;
        }
        let tolerated =
            Ratio((motion.speed * tuning.abs_speed_tolerance_share() + TOLERATED_ERROR).0);
        let force = wheels[FL].mean_force + wheels[FR].mean_force;
        self.best_force.hold_peak(force, FORCE_MEMORY);
        self.weak_ticks = count_while(force < self.best_force * WEAK, self.weak_ticks, WEAK_TICKS);
        // Wheels at their targets that lose their force have met a worse road, or the estimate is high.
        let suspect = self.weak_ticks >= WEAK_TICKS
            && (wheels[FL].mean_slip_speed - wheels[FR].mean_slip_speed).abs() < ALIKE
            && wheels
                .iter()
                .all(|wheel| wheel.acceleration.abs() < SETTLED && !wheel.is_stopped());
        if self.elapsed >= REST_TICKS
            && motion.speed > MIN_SPEED.max(-motion.acceleration.over(MIN_TIME_LEFT_S))
            && motion.speed_variance > tolerated * tolerated
            || suspect && motion.speed > MIN_SPEED / 2
        {
            let forces = wheels.map(|wheel| wheel.mean_force);
            let (force, slip) = ((forces[RL] + forces[RR]) / 2, (slips[RL] + slips[RR]) / 2);
            *self = Self {
                release: Some(Regime::RearReleased { force, slip }),
                forces,
                ..Self::default()
            };
        }
    }
}
