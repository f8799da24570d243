//! Lateral speed: `v_y′ = a_y − v_x · r`, which holds on any tyre but drifts with sensor errors
//! and banking, drawn towards a linear rear axle, which holds only while the tyres grip.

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
/// The two accelerations differ by this much through sensor errors alone.
const STEADY: Acceleration = Acceleration::lit("0.4");
const UNSTEADY: Acceleration = Acceleration::lit("0.8");
/// And by this much on a bank of 12 to 18 %, which is the likelier cause if the car follows its steering.
const BANKED: Acceleration = Acceleration::lit("1.2");
const BEYOND_BANKED: Acceleration = Acceleration::lit("1.8");
/// Agitation is remembered for about 0.4 s, to bridge the zero crossing of a slalom.
const CALMING: Ratio = Ratio::lit("0.012");
/// The pull towards the model each tick: 0.25 s, 1 s and 10 s.
const FIRM_PULL: Ratio = Ratio::lit("0.02");
const GENTLE_PULL: Ratio = Ratio::lit("0.005");
const LEAST_PULL: Ratio = Ratio::lit("0.0005");
/// Under this the tyres hardly slip, and the model is all there is.
const MIN_SPEED: Speed = Speed::lit("3");
/// Faster than any car slides.
const MAX_LATERAL_SPEED: Speed = Speed::lit("60");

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
    agitation: Acceleration,
    mismatch: Acceleration,
    /// Lateral acceleration as the estimate takes it: measured, plus the pull. Smoothed.
    turning: Acceleration,
}

impl Sideslip {
    #[inline]
    pub fn update(&mut self, car: &Car, motion: &mut Motion, ay: Acceleration, adhesion: Adhesion) {
        let centripetal = motion.speed * motion.yaw_rate;
        let smooth = motion.lateral_acceleration;
        self.agitation
            .hold_peak(centripetal.abs().max(smooth.abs()), CALMING);
        self.mismatch
            .hold_peak((smooth - centripetal).abs(), CALMING);

        let swing = car.axles[1].lever * motion.yaw_rate;
        let modelled = -swing - motion.speed * (REAR_COMPLIANCE * smooth);
        if motion.speed < MIN_SPEED || motion.is_reversing() || !motion.inertial_valid {
            (motion.lateral_speed, self.turning) = (modelled, smooth);
            motion.slide_rate = YawRate::ZERO;
        } else {
            let pulled =
                (modelled - motion.lateral_speed) * self.pull(adhesion, motion.acceleration);
            motion.lateral_speed = (motion.lateral_speed + (ay - centripetal).over_tick() + pulled)
                .limit(MAX_LATERAL_SPEED);
            self.turning
                .approach(ay + Acceleration(pulled.0) * TICKS_PER_S, SMOOTHING);
            motion.slide_rate = (centripetal - self.turning).turn_rate(motion.per_speed);
        }
        motion.rear_slip_angle = -Angle::atan(motion.per_speed * (motion.lateral_speed + swing));
    }

    #[inline]
    fn pull(&self, adhesion: Adhesion, ax: Acceleration) -> Ratio {
        let calm = FIRM_PULL * self.agitation.ramp(AGITATED, CALM);
        LEAST_PULL
            + match adhesion {
                Adhesion::Gripping => {
                    calm.max(FIRM_PULL * self.mismatch.ramp(BEYOND_BANKED, BANKED))
                }
                Adhesion::Unknown => calm + GENTLE_PULL * self.mismatch.ramp(UNSTEADY, STEADY),
                Adhesion::AtLimit => {
                    let still = STILL + ax.abs() * STILL_SHARE;
                    GENTLE_PULL * self.agitation.ramp(still + still / 2, still)
                }
            }
    }
}
