//! The drive torque that holds a wheel at a slip, whether it spins or drags.
//!
//! What the road takes is fed forward, and a proportional term, scaled by the inertia in the
//! present gear, trims it. At a crawl the teeth come too seldom, and a slipping clutch leaves the
//! wheel too light, to hold it near its peak. It is then given just less than made it spin.

use super::load::{Load, at_motors};
use crate::calibration::Calibration;
use crate::estimate::{Estimator, Motion};
use crate::hydraulics::Hydraulics;
use crate::io::DriveSensor;
use crate::layout::{axle, each_wheel};
use crate::units::{Acceleration, Gain, Ratio, Speed, TICKS_PER_S, Torque, count_while, ticks};

/// The least spin and drag aimed at, since at walking pace a share of speed is lost between teeth.
const LEAST_SPIN: Speed = Speed::lit("0.2");
const LEAST_DRAG: Speed = Speed::lit("0.3");
/// The least that the brakes let one driven wheel run ahead of another.
const LEAST_LEAD: Speed = Speed::lit("0.45");
/// A slippery road peaks early: the share of the calibrated spin with no grip, and its growth.
const ICE_SHARE: Ratio = Ratio::lit("0.4");
const SHARE_PER_GRIP: Gain<Ratio, Acceleration> = Gain::lit("0.5");
/// How far and how long a wheel passes its target before anything is done. Bumps and shifts move
/// it as far, but not for as long, and never as far as a wheel that runs away.
const ENTRY_MARGIN: Speed = Speed::lit("0.5");
const ENTRY_TICKS: i32 = ticks(120);
const RUNAWAY: Speed = Speed::lit("2.2");
/// Lateral over longitudinal acceleration at which the spin is halved, to keep side force.
const GENTLE_TURN: Ratio = Ratio::lit("0.3");
const FIRM_TURN: Ratio = Ratio::lit("1");
const LEAST_GRIP: Acceleration = Acceleration::lit("0.7");
/// A wheel that stays far below its target gets this share more than it has lately passed on, to
/// meet a better road quickly. One that rings is there for less long.
const BOOST: Ratio = Ratio::lit("0.2");
const BOOST_TICKS: i32 = ticks(100);
/// Grip is forgotten in 0.1 s by a wheel that spins, and in 2.5 s by one that does not test it.
const FORGETTING: Ratio = Ratio::lit("0.05");
const REMEMBERING: Ratio = Ratio::lit("0.002");
const CRAWLING: Speed = Speed::lit("2.4");
/// Past its target by these, a crawling wheel has let go, and slides outright.
const LETTING_GO: Speed = Speed::lit("0.15");
const SLIDING: Speed = Speed::lit("0.7");
/// A tyre is tried at between these multiples of its sliding force.
const LIKELY_PEAK: Ratio = Ratio::lit("1.45");
const HIGHEST_PEAK: Ratio = Ratio::lit("1.62");
/// It next gets this share of the torque at which it let go. While it grips, that grows ever
/// faster, by this share each s², from at least this much.
const RESERVE: Ratio = Ratio::lit("0.9");
const GROWTH: Ratio = Ratio::lit("0.08");
const GROWTH_SEED: Torque = Torque::lit("20");
/// A wheel that grips for less than this is only ringing.
const RINGING_TICKS: i32 = ticks(80);
const MAX_GRIPPING_TICKS: i32 = ticks(10_000);
/// A wheel that has held its torque for this long shows the car's speed.
const SETTLED_TICKS: i32 = ticks(300);
/// Engine drag of up to this share of the demand slows an engine that has raced.
const DRAG_SHARE: Ratio = Ratio::lit("0.12");
/// A greater error asks for no more, which keeps the products in range.
const MAX_ERROR: Speed = Speed::lit("4");
const NEVER: Speed = Speed::lit("1000");
/// The driver has the torque back once it has not been limited for this long.
const HAND_BACK_TICKS: i32 = ticks(400);

/// What the four limits of one tick are worked out from.
pub struct Shared<'a> {
    pub calibration: &'a Calibration,
    pub estimator: &'a Estimator,
    pub sensor: &'a DriveSensor,
    /// The brake torque at each driven wheel.
    pub brakes: [Torque; 4],
    /// The rim speed that each wheel's motor sees.
    pub rims: [Speed; 4],
    /// How far a driven wheel may run ahead of the slowest.
    pub lead_target: Speed,
    spin_target: Speed,
    drag_target: Speed,
    /// How much faster than the road each wheel's motor turns.
    spins: [Speed; 4],
}

impl<'a> Shared<'a> {
    #[inline]
    pub fn new(
        calibration: &'a Calibration,
        estimator: &'a Estimator,
        sensor: &'a DriveSensor,
        hydraulics: &Hydraulics,
    ) -> Self {
        let Estimator { motion, wheels, .. } = estimator;
        let tuning = &calibration.tuning;
        let along = motion.acceleration.abs();
        let turn = |sideways: Ratio| (along + LEAST_GRIP) * sideways;
        let turning = (motion.lateral_acceleration.abs()).ramp(turn(GENTLE_TURN), turn(FIRM_TURN));
        let speed = motion.speed - motion.speed * turning / 2;
        let target = |slip: Ratio, share: Ratio, least: Speed| {
            if slip < Ratio::ONE {
                (speed * (slip * share)).max(least)
            } else {
                NEVER
            }
        };
        let share = (ICE_SHARE + SHARE_PER_GRIP * along).min(Ratio::ONE);
        let spin_target = target(tuning.traction_slip(), share, LEAST_SPIN);
        let lead_target = (spin_target / 2).max(LEAST_LEAD);
        let mut spins = at_motors(calibration, wheels.map(|wheel| -wheel.slip_speed));
        if !calibration.car.driveline.motor_per_wheel {
            // What the brakes let a wheel spin ahead of the others is no reason to cut the engine.
            let driven = (0..4).filter(|&index| sensor.demand[index] > Torque::ZERO);
            if let Some(least) = driven.map(|index| -wheels[index].slip_speed).min() {
                spins = [least.max(spins[0] - lead_target); 4];
            }
        }
        Self {
            calibration,
            estimator,
            sensor,
            brakes: each_wheel(|index| {
                let gains = &calibration.car.axles[axle(index)];
                gains.brake * hydraulics.acting[index] * gains.drive_share.sign()
            }),
            rims: at_motors(calibration, each_wheel(|index| wheels[index].speed)),
            lead_target,
            spin_target,
            drag_target: target(tuning.drag_slip(), Ratio::ONE, LEAST_DRAG),
            spins,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SlipLimit {
    /// The most torque that the road is thought to take.
    pub grip: Torque,
    pub load: Load,
    /// Ticks for which it stays in control; 0 when the torque is the driver's.
    engaged: i32,
    /// 1 against spin and −1 against drag.
    side: i32,
    beyond_ticks: i32,
    gripping_ticks: i32,
}

impl SlipLimit {
    pub fn is_active(&self) -> bool {
        self.engaged > 0
    }

    /// Whether the wheel crawls on a torque that it holds, and so hardly slips.
    pub fn shows_speed(&self, motion: &Motion) -> bool {
        self.is_active() && self.is_crawling(motion) && self.gripping_ticks >= SETTLED_TICKS
    }

    fn is_crawling(&self, motion: &Motion) -> bool {
        self.side > 0 && motion.speed < CRAWLING
    }

    /// The torque that a wheel may have of `demand`. With `eased` it gets less, and keeps its grip in mind.
    #[inline]
    pub fn update(
        &mut self,
        shared: &Shared<'_>,
        index: usize,
        demand: Torque,
        eased: bool,
    ) -> Torque {
        let (side, motion) = (demand.sign(), &shared.estimator.motion);
        if side != self.side {
            (self.side, self.engaged, self.beyond_ticks) = (side, 0, 0);
        }
        let target = if side > 0 {
            shared.spin_target
        } else {
            shared.drag_target
        };
        let room = target - shared.spins[index % 4] * side;
        let beyond = room < -ENTRY_MARGIN && {
            // Two deviations of the speed estimate are no slip.
            let half = Ratio(room.limit(MAX_ERROR).0) / 2;
            half * half > motion.speed_variance
        };
        self.beyond_ticks = count_while(beyond, self.beyond_ticks, ENTRY_TICKS);
        let runaway = side > 0 && room < -RUNAWAY - RUNAWAY * motion.roughness * 2;
        // With the pedal down, slip is the brakes' doing and ABS's to limit.
        let braked = side < 0 && motion.braking;
        if side == 0 || braked || self.engaged == 0 && self.beyond_ticks < ENTRY_TICKS && !runaway {
            self.engaged = 0;
            return demand;
        }
        if self.engaged == 0 {
            self.load = Load::felt(shared, index);
            (self.grip, self.gripping_ticks) = (self.load.road * side, 0);
        }
        self.load.observe(shared, index);
        let wanted = self.for_road(shared, target, room.limit(MAX_ERROR), eased);
        // Without an undriven wheel, any lesser spin is too uncertain to brake for.
        let least = if runaway || side > 0 && shared.calibration.car.undriven_axle().is_some() {
            -demand * DRAG_SHARE
        } else {
            Torque::ZERO
        };
        let limited = (wanted + self.load.braked * side).within(least, demand.abs());
        self.engaged = if limited < demand.abs() {
            HAND_BACK_TICKS
        } else {
            (self.engaged - 1).max(0)
        };
        limited * side
    }

    /// The torque for a wheel that has `room` to its `target`, were it unbraked.
    fn for_road(&mut self, shared: &Shared<'_>, target: Speed, room: Speed, eased: bool) -> Torque {
        let (motion, load) = (&shared.estimator.motion, self.load.road * self.side);
        let bandwidth = shared.calibration.car.driveline.bandwidth;
        let crawling = self.is_crawling(motion);
        let gripping = room > if crawling { -LETTING_GO } else { target / 2 };
        if crawling && !gripping && self.gripping_ticks >= RINGING_TICKS {
            self.grip = self.grip * RESERVE;
        }
        self.gripping_ticks = count_while(gripping, self.gripping_ticks, MAX_GRIPPING_TICKS);
        if !crawling {
            if !eased {
                self.grip
                    .hold_peak(load, if gripping { REMEMBERING } else { FORGETTING });
            }
            let base = if eased {
                self.grip
            } else if self.gripping_ticks >= BOOST_TICKS {
                self.grip + self.grip * BOOST
            } else {
                load
            };
            base + (self.load).accelerating(bandwidth * room + motion.acceleration * self.side)
        } else if gripping {
            let growth = GROWTH * self.gripping_ticks / TICKS_PER_S;
            self.grip = self.grip.max(Torque::ZERO);
            self.grip += (self.grip + GROWTH_SEED) * growth / TICKS_PER_S;
            self.grip
        } else {
            if room < -SLIDING {
                let sliding = load.max(Torque::ZERO);
                let peak = (self.grip).within(sliding * LIKELY_PEAK, sliding * HIGHEST_PEAK);
                self.grip.approach(peak, FORGETTING);
            }
            load + self.load.accelerating(bandwidth * (room - target))
        }
    }
}
