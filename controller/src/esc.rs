//! Stability control: one wheel is braked when the car turns otherwise than the driver steers.
//!
//! The tyres are unknown, so the reference is a corridor and not a line. It spans every
//! understeer gradient a road car may have, and every delay up to that of a slow one. A car can
//! slide while inside it, so the rear axle's slip angle is watched as well.

mod rollover;

use crate::calibration::Calibration;
use crate::estimate::{Direction, Motion};
use crate::layout::{axle, each_wheel, is_front, towards};
use crate::tuning::Tuning;
use crate::units::{
    Acceleration, Angle, Gain, Pressure, Ratio, Speed, YawRate, count_while, ticks,
};

use rollover::Rollover;

/// The corridor is worked out again once the speed has changed by this much.
const SPEED_STEP: Speed = Speed::lit("0.15");
/// 0.2 s: the slowest that a car follows its steering.
const RESPONSE: Ratio = Ratio::lit("0.025");
/// For sensor errors and banked roads.
const GRIP_MARGIN: Acceleration = Acceleration::lit("1");
/// At speed a small yaw rate is a large demand on the tyres, so the threshold is at most this.
const MAX_THRESHOLD: Acceleration = Acceleration::lit("1.6");
/// How far ahead the slip angle is judged: the time to build pressure and turn the car back.
const LOOK_AHEAD_S: Gain<Angle, YawRate> = Gain::lit("0.6");
/// Less far under this speed, where any turn-in moves the car sideways before it has yawed.
const FULL_LOOK_AHEAD: Speed = Speed::lit("11");
/// A road that shows more grip allows more slip angle, and a brisker change of it.
const SLIP_ANGLE_PER_GRIP: Gain<Angle, Acceleration> = Gain::lit("1");
/// The tyres damp yaw less at speed, so between these that allowance loses this share.
const MODERATE: Speed = Speed::lit("23");
const FAST: Speed = Speed::lit("45");
const FAST_LOSS: Ratio = Ratio::lit("0.75");
const ROUGH_SLIP_ANGLE: Angle = Angle::lit("4");
/// The rear slip angles over which a tyre leaves its linear range.
const GRIPPING: Angle = Angle::lit("3");
const SLIDING: Angle = Angle::lit("6");
/// Speed times yaw rate beyond the lateral acceleration, by which the rear has let go too.
const OVERTURNING: [Acceleration; 2] = [Acceleration::lit("0.1"), Acceleration::lit("0.35")];
/// Braking the inner rear wheel spends the grip that keeps the car stable, so do it gently.
const UNDERSTEER_SHARE: Ratio = Ratio::lit("0.15");
/// The most that the pump is asked for.
const MAX_PRESSURE: Pressure = Pressure::lit("150");
/// Less than this is not worth starting the pump for.
const MIN_PRESSURE: Pressure = Pressure::lit("3");
/// A wheel stays under control this long after its last demand, so that valves do not chatter.
const RUN_ON_TICKS: i32 = ticks(100);
/// So near the corridor for so long, the car is doing as it is steered.
const FOLLOWING: YawRate = YawRate::lit("1");
const ROUGH_FOLLOWING: YawRate = YawRate::lit("4");
const FOLLOWING_TICKS: i32 = ticks(600);

/// What ESC asks of each wheel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Correction {
    /// Pressure on top of the driver's.
    pub extra: [Pressure; 4],
    /// Whether the pump feeds the wheel.
    pub pumped: [bool; 4],
    /// How much faster the car turns than it should, positive to the left.
    pub oversteer: YawRate,
    /// The same for a car that turns too little, so that it is negative in a left turn.
    pub running_wide: YawRate,
    /// The part of that which a yaw moment may mend: none once the rear axle slides too.
    pub understeer: YawRate,
}

#[derive(Clone, Debug, Default)]
pub struct Esc {
    pub correction: Correction,
    /// The yaw rate nearest to the measured one that the steering explains.
    pub reference: YawRate,
    lagged_steer: Angle,
    /// The corridor's yaw gains, keen and dull, which change only as fast as the speed.
    gains: [Gain<YawRate, Angle>; 2],
    gains_speed: Speed,
    /// The share of the allowances of slip angle that this speed leaves.
    allowance: Ratio,
    /// And its share of the look-ahead.
    foresight: Ratio,
    rollover: Rollover,
    run_on_ticks: [i32; 4],
    following_ticks: i32,
    resting: bool,
}

/// From 0 while the car turns no faster than its path to 1 once it does. On ice that shows a slide
/// long before the slip angle's estimate can.
fn overturning(motion: &Motion) -> Ratio {
    let lead = (motion.speed * motion.yaw_rate).abs() - motion.lateral_acceleration.abs();
    lead.ramp(OVERTURNING[0], OVERTURNING[1])
}

/// From 0 while the rear axle grips to 1 once it slides.
fn looseness(motion: &Motion) -> Ratio {
    motion.rear_slip_angle.abs().ramp(GRIPPING, SLIDING)
}

impl Esc {
    /// `available` says that no fault forbids it, and `skidding` that ABS is holding wheels in slip.
    #[inline]
    pub fn update(
        &mut self,
        calibration: &Calibration,
        motion: &Motion,
        available: bool,
        skidding: bool,
    ) {
        let Calibration { car, tuning, .. } = calibration;
        self.lagged_steer.approach(motion.steer, RESPONSE);

        if (motion.speed - self.gains_speed).abs() > SPEED_STEP {
            let gradients = [
                tuning.esc_min_understeer_deg_per_g(),
                tuning.esc_max_understeer_deg_per_g(),
            ];
            self.gains = gradients.map(|gradient| car.yaw_gain(motion.speed, gradient));
            self.allowance = Ratio::ONE - FAST_LOSS * motion.speed.ramp(MODERATE, FAST);
            self.foresight = motion.speed.ramp(Speed::ZERO, FULL_LOOK_AHEAD);
            self.gains_speed = motion.speed;
        }
        let [keen, dull] = self.gains;
        let (right, left) = (
            motion.steer.min(self.lagged_steer),
            motion.steer.max(self.lagged_steer),
        );
        let (low, high) = (
            (keen * right).min(dull * right),
            (keen * left).max(dull * left),
        );
        self.reference = motion.yaw_rate.within(low, high);
        let near = FOLLOWING + ROUGH_FOLLOWING * motion.roughness;
        let following = (motion.yaw_rate - self.reference).abs() < near && !self.is_active();
        self.following_ticks = count_while(following, self.following_ticks, FOLLOWING_TICKS);

        let enabled = available
            && motion.direction == Direction::Forward
            && motion.speed > tuning.esc_min_speed_mps();
        let (oversteer, understeer) = if enabled {
            // Its signals come every other tick, which is often enough while there is nothing to do.
            let Correction {
                oversteer,
                running_wide,
                ..
            } = self.correction;
            self.resting =
                !self.resting && oversteer == YawRate::ZERO && running_wide == YawRate::ZERO;
            let (oversteer, understeer) = if self.resting {
                Default::default()
            } else {
                self.errors(tuning, motion, skidding)
            };
            let tipping = self.rollover.update(calibration, motion);
            if tipping.abs() > oversteer.abs() {
                (tipping, YawRate::ZERO)
            } else {
                (oversteer, understeer)
            }
        } else {
            Default::default()
        };
        self.correction.running_wide = understeer;
        let understeer = if understeer == YawRate::ZERO {
            understeer
        } else {
            understeer * (Ratio::ONE - looseness(motion).max(overturning(motion)))
        };
        (self.correction.oversteer, self.correction.understeer) = (oversteer, understeer);
        let idle = oversteer == YawRate::ZERO && understeer == YawRate::ZERO && !self.is_active();
        if idle || !calibration.esc {
            return;
        }

        let extra = each_wheel(|wheel| {
            let error = if is_front(wheel) {
                oversteer
            } else {
                understeer.beyond(self.reference.abs() / 4) * UNDERSTEER_SHARE
            };
            let turn = towards(wheel, -error) * tuning.esc_bandwidth_radps();
            (car.axles[axle(wheel)].yaw_effort * turn).within(Pressure::ZERO, MAX_PRESSURE)
        });
        self.run_on_ticks = each_wheel(|wheel| {
            if extra[wheel] > MIN_PRESSURE {
                RUN_ON_TICKS
            } else {
                (self.run_on_ticks[wheel] - 1).max(0)
            }
        });
        let pumped = self.run_on_ticks.map(|count| count > 0);
        self.correction.pumped = pumped;
        self.correction.extra = each_wheel(|wheel| {
            if pumped[wheel] {
                extra[wheel]
            } else {
                Pressure::ZERO
            }
        });
    }

    /// Yaw rate in excess to the left: that of oversteer, and that of understeer.
    #[inline]
    fn errors(&self, tuning: &Tuning, motion: &Motion, skidding: bool) -> (YawRate, YawRate) {
        let threshold = tuning
            .esc_yaw_threshold_degps()
            .min(MAX_THRESHOLD.turn_rate(motion.per_speed));
        // Wheels held in slip have little side force to spare, and the driver is not disturbed.
        let threshold = if skidding { threshold / 2 } else { threshold };
        // A rough road yaws the car by itself.
        let threshold = threshold + threshold * motion.roughness;
        // Going straighter than steered is never oversteer: on split friction it is the aim.
        let explained = motion.yaw_rate.within(
            self.reference.min(YawRate::ZERO),
            self.reference.max(YawRate::ZERO),
        );
        let sustainable = (motion.recent_grip + GRIP_MARGIN).turn_rate(motion.per_speed);
        // Yaw leads lateral acceleration in any brisk turn; that matters once the rear slides.
        let excess =
            motion.yaw_rate - explained + explained.beyond(sustainable) * looseness(motion);

        let coming = motion.rear_slip_angle + LOOK_AHEAD_S * (motion.slide_rate * self.foresight);
        let tolerated = tuning.esc_slip_angle_threshold_deg()
            + SLIP_ANGLE_PER_GRIP * (motion.recent_grip * self.allowance)
            + ROUGH_SLIP_ANGLE * (motion.roughness * self.allowance);
        let tolerated = if skidding {
            tolerated - tolerated / 4
        } else {
            tolerated
        };
        let oversteer = excess.beyond(threshold)
            + tuning.esc_slip_angle_gain_per_s() * coming.beyond(tolerated);
        if oversteer != YawRate::ZERO || motion.braking {
            return (oversteer, YawRate::ZERO);
        }
        let shortfall = (explained - self.reference).beyond(threshold);
        (oversteer, shortfall.limit(sustainable))
    }

    pub fn is_active(&self) -> bool {
        self.correction.pumped != [false; 4]
    }

    /// Whether the car has for some time turned as it was steered.
    pub fn is_following(&self) -> bool {
        self.following_ticks >= FOLLOWING_TICKS
    }
}
