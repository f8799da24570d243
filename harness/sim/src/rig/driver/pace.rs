//! Chooses an acceleration: to keep a target speed, and a gap to the vehicle ahead.

use brakebench_plant::Truth;
use brakebench_scenarios::{Driver, Lead, Profile};

use super::view::{LOOK_S, View};
use crate::columns::Tracking;

/// A speed error dies away at this rate.
const SPEED_PER_S: f64 = 1.0;
/// And a gap error at this.
const GAP_PER_S: f64 = 0.4;
/// The driver reads a target speed this far ahead, which is about what the pedals lag.
const ANTICIPATION_S: f64 = 0.1;
/// The most that a driver in traffic asks of the engine.
const BRISK_MPS2: f64 = 2.5;
/// Once avoiding the vehicle ahead takes this much, the driver brakes for it.
const NOTICEABLE_MPS2: f64 = 1.5;
/// More than tyres give, so a driver who asks for it presses fully.
const PANIC_MPS2: f64 = 15.0;
/// At a crawl with nowhere to go, the driver stops the car and holds it.
const CRAWL_MPS: f64 = 0.5;
const HOLDING_MPS2: f64 = 1.0;
/// A stop this near its mark is good enough.
const NEAR_ENOUGH_M: f64 = 0.5;

struct Ahead {
    spec: Lead,
    speed_kph: Profile,
    reaction_s: f64,
    /// Its tail, as the distance that the car would have covered on touching it.
    tail_m: f64,
    /// The same, one reaction time ago.
    seen_tail_m: f64,
}

impl Ahead {
    fn new(driver: &Driver, spec: &Lead) -> Self {
        let speed_kph = (spec.speed_kph.clone()).unwrap_or(Profile::Constant(driver.speed_kph));
        let wanted_m = spec.standstill_gap_m + spec.time_gap_s * driver.speed_kph / 3.6;
        let tail_m = spec.gap_m.unwrap_or(wanted_m);
        Self {
            spec: spec.clone(),
            reaction_s: driver.reaction_s,
            tail_m,
            seen_tail_m: tail_m - speed_kph.at(0.0) / 3.6 * driver.reaction_s,
            speed_kph,
        }
    }

    fn speed_mps(&self, time_s: f64) -> f64 {
        self.speed_kph.at(time_s.max(0.0)) / 3.6
    }

    /// The driver knows what the vehicle did a reaction time ago, and assumes that it went on so.
    fn wanted_mps2(&self, time_s: f64, view: &View) -> f64 {
        let seen_s = time_s - self.reaction_s;
        let (own_mps, seen_mps) = (view.vx_mps, self.speed_mps(seen_s));
        let slowing_mps2 = ((self.speed_mps(seen_s - LOOK_S) - seen_mps) / LOOK_S).max(0.0);
        let its_mps = (seen_mps - slowing_mps2 * self.reaction_s).max(0.0);
        let tail_m = self.seen_tail_m + 0.5 * (seen_mps + its_mps) * self.reaction_s;
        let room_m = tail_m - view.distance_m - self.spec.standstill_gap_m;
        if its_mps == 0.0 && own_mps < CRAWL_MPS && room_m < NEAR_ENOUGH_M {
            return -HOLDING_MPS2;
        }

        let (closing_mps, time_gap_s) = (own_mps - its_mps, self.spec.time_gap_s);
        let keeping_mps2 = (GAP_PER_S * (room_m - time_gap_s * own_mps) - closing_mps) / time_gap_s;
        // The steady braking that just uses the room, whether the other has stopped by then or not.
        let room_m = room_m.max(0.1 * NEAR_ENOUGH_M);
        let avoiding_mps2 = if 2.0 * room_m * slowing_mps2 > its_mps * closing_mps.max(0.0) {
            own_mps * own_mps / (2.0 * room_m + its_mps * its_mps / slowing_mps2)
        } else {
            slowing_mps2 + closing_mps.max(0.0) * closing_mps / (2.0 * room_m)
        };
        if its_mps == 0.0 && keeping_mps2 < 0.0 {
            // Keeping a time gap would approach the mark for ever.
            -avoiding_mps2
        } else if avoiding_mps2 > NOTICEABLE_MPS2 {
            keeping_mps2.min(-avoiding_mps2)
        } else {
            keeping_mps2
        }
    }
}

pub struct Pace {
    target_kph: Option<Profile>,
    ahead: Option<Ahead>,
    wanted_mps2: f64,
}

impl Pace {
    pub fn new(driver: &Driver) -> Option<Self> {
        driver.works_pedals().then(|| Self {
            target_kph: driver.target_speed_kph.clone(),
            ahead: driver.lead.as_ref().map(|lead| Ahead::new(driver, lead)),
            wanted_mps2: 0.0,
        })
    }

    /// The acceleration wanted until the next look.
    pub fn look(&mut self, time_s: f64, view: &View) -> f64 {
        let for_speed = self.target_kph.as_ref().map(|target_kph| {
            let at_mps = |later_s: f64| target_kph.at(time_s + later_s) / 3.6;
            if at_mps(0.0) + at_mps(ANTICIPATION_S) == 0.0 && view.vx_mps < CRAWL_MPS {
                return -HOLDING_MPS2;
            }
            let rise_mps2 = (at_mps(ANTICIPATION_S) - at_mps(0.0)) / ANTICIPATION_S;
            rise_mps2 + SPEED_PER_S * (at_mps(0.0) - view.vx_mps)
        });
        let for_gap =
            (self.ahead.as_ref()).map(|ahead| ahead.wanted_mps2(time_s, view).min(BRISK_MPS2));
        let each = for_speed.into_iter().chain(for_gap);
        self.wanted_mps2 = each.fold(PANIC_MPS2, f64::min).max(-PANIC_MPS2);
        self.wanted_mps2
    }

    /// Moves the vehicle ahead through the step whose middle is `time_s`.
    pub fn step(&mut self, time_s: f64, step_s: f64) {
        if let Some(ahead) = &mut self.ahead {
            ahead.tail_m += ahead.speed_mps(time_s) * step_s;
            ahead.seen_tail_m += ahead.speed_mps(time_s - ahead.reaction_s) * step_s;
        }
    }

    pub fn measure(&self, time_s: f64, truth: &Truth, tracking: &mut Tracking) {
        tracking.target_ax_mps2 = self.wanted_mps2;
        if let Some(target_kph) = &self.target_kph {
            tracking.target_speed_mps = target_kph.at(time_s) / 3.6;
        }
        if let Some(ahead) = &self.ahead {
            let wanted_m = ahead.spec.standstill_gap_m + ahead.spec.time_gap_s * truth.vx_mps;
            tracking.lead_speed_mps = ahead.speed_mps(time_s);
            tracking.gap_m = ahead.tail_m - truth.distance_m;
            tracking.gap_error_m = tracking.gap_m - wanted_m;
        }
    }
}
