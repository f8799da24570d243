//! Sideslip: what the lateral filter is told of the rear tyres, and how far it may believe that.
//!
//! Their stiffness and the road's grip are unknown. While the car is calm or follows its steering
//! they are taken to be linear. Otherwise they may be near their limit, at the grip just shown.

use super::lateral_filter::{LateralFilter, Measurement};
use super::{Motion, SMOOTHING};
use crate::car::Car;
use crate::units::{Acceleration, Angle, Gain, Ratio, Speed, TICKS_PER_S, YawRate};

/// Rear slip angle in radians for each m/s²: 4° per g, an ordinary tyre on a dry road.
const REAR_COMPLIANCE: Gain<Ratio, Acceleration> = Gain::lit("0.007");
/// Lateral acceleration, measured or implied by the yaw rate, over which trust in the model fades.
const CALM: Acceleration = Acceleration::lit("0.5");
const AGITATED: Acceleration = Acceleration::lit("1.5");
/// At the tyres' limit, a slide turns part of the braking force sideways. Under this and a share
/// of the deceleration, there is none.
const STILL: Acceleration = Acceleration::lit("0.2");
const STILL_SHARE: Ratio = Ratio::lit("0.15");
/// The force of a linear tyre at 1.6°.
const CONTRARY: Acceleration = Acceleration::lit("4");
/// The two accelerations differ by this much through sensor errors alone.
const STEADY: Acceleration = Acceleration::lit("0.4");
const UNSTEADY: Acceleration = Acceleration::lit("0.8");
/// And by this much on a bank of 12 to 18 %, which is the likelier cause if the car follows its steering.
const BANKED: Acceleration = Acceleration::lit("1.2");
const BEYOND_BANKED: Acceleration = Acceleration::lit("1.8");
/// Agitation is remembered for about 0.4 s, to bridge the zero crossing of a slalom.
const CALMING: Ratio = Ratio::lit("0.047");
/// The trust in linear tyres that steadiness alone gives, and the least in a curve that saturates.
const SOME_TRUST: Ratio = Ratio::lit("0.25");
const LEAST_TRUST: Ratio = Ratio::lit("0.1");
/// The deviation of one measurement at full trust, as a lateral speed. It is greater in a turn,
/// since the stiffness is a guess.
const NOISE: Speed = Speed::lit("0.15");
/// At the limit it is at most this share of the speed, or a drift would end a stop as a wide angle.
const NOISE_SHARE: Ratio = Ratio::lit("0.008");
const NOISE_PER_FORCE: Gain<Ratio, Acceleration> = Gain::lit("0.4");
/// The grip of tyres that are taken to be linear, and the reserve of those that are not.
const AMPLE_GRIP: Acceleration = Acceleration::lit("25");
const GRIP_RESERVE: Acceleration = Acceleration::lit("0.5");
const GRIP_RESERVE_SHARE: Ratio = Ratio::lit("0.15");
/// So far beyond its limit, the curve is flat.
const MOST_USED: Ratio = Ratio::lit("30");
/// The filter is corrected every so many ticks.
pub const CORRECTION_TICKS: u8 = 4;
/// Under this the tyres hardly slip, and the model is all there is.
const MIN_SPEED: Speed = Speed::lit("3");

/// What is known of the tyres from elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adhesion {
    /// The car turns as it is steered.
    Gripping,
    Unknown,
    /// Wheels are held in slip, so that even a gentle motion may be a slide.
    AtLimit,
}

#[derive(Clone, Debug, Default)]
pub struct Sideslip {
    pub filter: LateralFilter,
    agitation: Acceleration,
    mismatch: Acceleration,
    /// The last correction, spread over its ticks.
    pull: Acceleration,
    /// Lateral acceleration as the estimate takes it: measured, plus the pull. Smoothed.
    turning: Acceleration,
}

impl Sideslip {
    /// `adhesion` is given in the ticks in which the filter is to be corrected.
    #[inline]
    pub fn update(
        &mut self,
        car: &Car,
        motion: &mut Motion,
        ay: Acceleration,
        adhesion: Option<Adhesion>,
    ) {
        let centripetal = motion.speed * motion.yaw_rate;
        let smooth = motion.lateral_acceleration;
        let swing = car.axles[1].lever * motion.yaw_rate;
        if motion.speed < MIN_SPEED || motion.is_reversing() || !motion.lateral_valid {
            self.filter
                .reset(-swing - motion.speed * (REAR_COMPLIANCE * smooth));
            (motion.slide_rate, self.turning) = (YawRate::ZERO, smooth);
        } else {
            let ay = ay - ay * self.filter.gain_error;
            self.filter.integrate(ay - centripetal);
            if let Some(adhesion) = adhesion {
                self.correct(motion, centripetal, swing, adhesion);
            }
            self.turning.approach(ay + self.pull, SMOOTHING);
            motion.slide_rate = (centripetal - self.turning).turn_rate(motion.per_speed);
        }
        motion.lateral_speed = self.filter.lateral_speed;
        motion.rear_slip_angle = -Angle::atan(motion.per_speed * (motion.lateral_speed + swing));
    }

    fn correct(
        &mut self,
        motion: &Motion,
        centripetal: Acceleration,
        swing: Speed,
        adhesion: Adhesion,
    ) {
        let reading = motion.lateral_acceleration;
        let force = reading - reading * self.filter.gain_error;
        self.agitation
            .hold_peak(centripetal.abs().max(force.abs()), CALMING);
        self.mismatch
            .hold_peak((force - centripetal).abs(), CALMING);
        self.filter.spread(motion.speed, reading);

        let trust = self.trust(adhesion, motion.acceleration);
        self.pull = Acceleration::ZERO;
        // The linear tyre's force for each m/s of sideways speed, and at the estimated slip.
        let stiffness = (motion.per_speed * Speed(Ratio::ONE.0))
            / (REAR_COMPLIANCE * Acceleration(Ratio::ONE.0));
        let linear = Acceleration((-(self.filter.lateral_speed + swing) * stiffness).0);
        // No tyre gives a firm force at much less slip than that, braked or not.
        let too_little = force.abs() > AGITATED && linear * force.sign() < force.abs() / 3
            // Nor does any push the way that it slides.
            || force.abs() > STILL && linear * force.sign() < -CONTRARY;
        if adhesion == Adhesion::AtLimit && trust < LEAST_TRUST && !too_little {
            return;
        }
        let shown = motion.recent_grip + motion.recent_grip * GRIP_RESERVE_SHARE + GRIP_RESERVE;
        let grip = shown
            + if too_little {
                AMPLE_GRIP
            } else {
                AMPLE_GRIP * trust
            };
        let used = (linear / grip).limit(MOST_USED);
        let softening = Ratio::ONE / (Ratio::ONE + used * used).root();
        let noise = if adhesion == Adhesion::AtLimit {
            NOISE.min(motion.speed * NOISE_SHARE)
        } else {
            NOISE
        };
        let noise = (noise + noise * (NOISE_PER_FORCE * force.abs()))
            * (Ratio::ONE / trust.max(LEAST_TRUST));
        let moved = self.filter.correct(Measurement {
            surprise: force - grip * (used * softening),
            slope: stiffness * softening * softening * softening,
            noise: Acceleration((noise * stiffness).0),
        });
        // A correction may explain away what looks like a slide, but is no slide itself.
        let pull =
            Acceleration(moved.0).limit(AMPLE_GRIP) * (TICKS_PER_S / i32::from(CORRECTION_TICKS));
        let gap = centripetal - force;
        self.pull = pull.within(gap.min(Acceleration::ZERO), gap.max(Acceleration::ZERO));
    }

    /// From 0 to 1, that the rear tyres are in their linear range.
    fn trust(&self, adhesion: Adhesion, ax: Acceleration) -> Ratio {
        let calm = self.agitation.ramp(AGITATED, CALM);
        match adhesion {
            Adhesion::Gripping => calm.max(self.mismatch.ramp(BEYOND_BANKED, BANKED)),
            Adhesion::Unknown => calm.max(SOME_TRUST * self.mismatch.ramp(UNSTEADY, STEADY)),
            Adhesion::AtLimit => {
                let still = STILL + ax.abs() * STILL_SHARE;
                SOME_TRUST * self.agitation.ramp(still + still / 2, still)
            }
        }
    }
}
