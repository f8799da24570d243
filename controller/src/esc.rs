//! Stability control: one wheel is braked when the car turns otherwise than the driver steers.
//!
//! The tyres are unknown, so the reference is a corridor and not a line. It spans every
//! understeer gradient a road car may have, and every delay up to that of a slow one. A car can
//! slide while inside it, so the rear axle's slip angle is watched as well.

use crate::calibration::Calibration;
use crate::estimate::{Direction, Motion};
use crate::layout::{axle, each_wheel, is_front, towards};
use crate::tuning::Tuning;
use crate::units::{Acceleration, Angle, Gain, Pressure, Ratio, YawRate, count_while, ticks};

/// 0.2 s: the slowest that a car follows its steering.
const RESPONSE: Ratio = Ratio::lit("0.025");
/// 0.5 s: grip that was shown a moment ago is still there.
const GRIP_MEMORY: Ratio = Ratio::lit("0.01");
/// For sensor errors and banked roads.
const GRIP_MARGIN: Acceleration = Acceleration::lit("1");
/// At speed a small yaw rate is a large demand on the tyres, so the threshold is at most this.
const MAX_THRESHOLD: Acceleration = Acceleration::lit("1.6");
/// How far ahead the slip angle is judged: the time to build pressure and turn the car back.
const LOOK_AHEAD_S: Gain<Angle, YawRate> = Gain::lit("0.6");
/// A road that shows more grip allows more slip angle, and a brisker change of it.
const SLIP_ANGLE_PER_GRIP: Gain<Angle, Acceleration> = Gain::lit("0.8");
/// The rear slip angles over which a tyre leaves its linear range.
const GRIPPING: Angle = Angle::lit("3");
const SLIDING: Angle = Angle::lit("6");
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
}

#[derive(Clone, Debug, Default)]
pub struct Esc {
    pub correction: Correction,
    /// The yaw rate nearest to the measured one that the steering explains.
    pub reference: YawRate,
    lagged_steer: Angle,
    /// The recent peak of lateral acceleration.
    grip: Acceleration,
    run_on_ticks: [i32; 4],
    following_ticks: i32,
}

impl Esc {
    /// `skidding` says that ABS is holding wheels in slip.
    #[inline]
    pub fn update(&mut self, calibration: &Calibration, motion: &Motion, skidding: bool) {
        let Calibration { car, tuning, .. } = calibration;
        self.lagged_steer.approach(motion.steer, RESPONSE);
        self.grip
            .hold_peak(motion.lateral_acceleration.abs(), GRIP_MEMORY);

        let keen = car.yaw_gain(motion.speed, tuning.esc_min_understeer_deg_per_g());
        let dull = car.yaw_gain(motion.speed, tuning.esc_max_understeer_deg_per_g());
        let (right, left) = (
            motion.steer.min(self.lagged_steer),
            motion.steer.max(self.lagged_steer),
        );
        let (low, high) = (
            (keen * right).min(dull * right),
            (keen * left).max(dull * left),
        );
        self.reference = motion.yaw_rate.within(low, high);
        let following = (motion.yaw_rate - self.reference).abs() < FOLLOWING && !self.is_active();
        self.following_ticks = count_while(following, self.following_ticks, FOLLOWING_TICKS);

        let enabled = motion.inertial_valid
            && motion.direction == Direction::Forward
            && motion.speed > tuning.esc_min_speed_mps();
        let (oversteer, understeer) = if enabled {
            self.errors(tuning, motion, skidding)
        } else {
            Default::default()
        };
        self.correction.oversteer = oversteer;
        let idle = oversteer == YawRate::ZERO && understeer == YawRate::ZERO && !self.is_active();
        if idle || !calibration.esc {
            return;
        }

        let extra = each_wheel(|wheel| {
            let error = if is_front(wheel) {
                oversteer
            } else {
                understeer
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
        // Going straighter than steered is never oversteer: on split friction it is the aim.
        let explained = motion.yaw_rate.within(
            self.reference.min(YawRate::ZERO),
            self.reference.max(YawRate::ZERO),
        );
        let sustainable = (self.grip + GRIP_MARGIN).turn_rate(motion.per_speed);
        // Yaw leads lateral acceleration in any brisk turn; that matters once the rear slides.
        let loose = motion.rear_slip_angle.abs().ramp(GRIPPING, SLIDING);
        let excess = motion.yaw_rate - explained + explained.beyond(sustainable) * loose;

        let coming = motion.rear_slip_angle + LOOK_AHEAD_S * motion.slide_rate;
        let tolerated = tuning.esc_slip_angle_threshold_deg() + SLIP_ANGLE_PER_GRIP * self.grip;
        let oversteer = excess.beyond(threshold)
            + tuning.esc_slip_angle_gain_per_s() * coming.beyond(tolerated);
        if oversteer != YawRate::ZERO || motion.braking {
            return (oversteer, YawRate::ZERO);
        }
        let shortfall = (explained - self.reference).beyond(threshold + self.reference.abs() / 4);
        (
            oversteer,
            shortfall.limit(sustainable) * UNDERSTEER_SHARE * (Ratio::ONE - loose),
        )
    }

    pub fn is_active(&self) -> bool {
        self.correction.pumped != [false; 4]
    }

    /// Whether the car has for some time turned as it was steered.
    pub fn is_following(&self) -> bool {
        self.following_ticks >= FOLLOWING_TICKS
    }
}
