//! What the sensors say about the car: nothing here commands anything.

mod direction;
mod kalman;
mod offsets;
mod sensors;
mod sideslip;
mod speed;
mod wheel;

use crate::calibration::Calibration;
use crate::hydraulics::Hydraulics;
use crate::io::Inputs;
use crate::layout::{axle, each_wheel, is_front, towards};
use crate::units::{Acceleration, Angle, Gain, Pressure, Ratio, Speed, YawRate, is_saturated};

pub use direction::Direction;
use direction::DirectionFinder;
use offsets::Offsets;
use sideslip::{Adhesion, Sideslip};
pub use speed::Regime;
use speed::SpeedEstimator;
pub use wheel::Wheel;

/// Slip and slip angle are taken over at least this speed, to stay finite at rest.
const MIN_DIVISOR: Speed = Speed::lit("1");
/// The range of `Angle::sin_cos`, and more than a car's steering lock.
const MAX_STEER: Angle = Angle::lit("45");
/// 40 ms: takes the accelerometers' noise to a quarter.
const SMOOTHING: Ratio = Ratio::lit("0.12");

/// The car's motion and the driver's wishes, free of sensor offsets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Motion {
    /// Along the car, never negative.
    pub speed: Speed,
    /// One over `speed`.
    pub per_speed: Gain<Ratio, Speed>,
    /// The variance of `speed`, in (m/s)².
    pub speed_variance: Ratio,
    /// Whether a released wheel has just shown the true speed.
    pub speed_measured: bool,
    /// The rate of change of `speed`, smoothed.
    pub acceleration: Acceleration,
    pub direction: Direction,
    pub lateral_speed: Speed,
    /// Smoothed.
    pub lateral_acceleration: Acceleration,
    pub yaw_rate: YawRate,
    /// The angle of the front wheels.
    pub steer: Angle,
    /// Positive when the rear axle slides to the right, as in a left turn.
    pub rear_slip_angle: Angle,
    /// How fast the car's heading turns away from its path, positive to the left.
    pub slide_rate: YawRate,
    pub master: Pressure,
    pub braking: bool,
    /// Whether yaw rate, accelerations and steering are fresh.
    pub inertial_valid: bool,
}

impl Motion {
    pub fn is_reversing(&self) -> bool {
        self.direction == Direction::Backward
    }
}

#[derive(Clone, Debug, Default)]
pub struct Estimator {
    pub motion: Motion,
    pub wheels: [Wheel; 4],
    /// Inputs cut to their range and estimates found at the limit of Q16.16, since power-on.
    pub saturations: u16,
    offsets: Offsets,
    direction: DirectionFinder,
    speed: SpeedEstimator,
    sideslip: Sideslip,
}

impl Estimator {
    pub fn update(
        &mut self,
        calibration: &Calibration,
        inputs: &Inputs,
        hydraulics: &Hydraulics,
        regime: Regime,
        following: bool,
    ) {
        let Calibration { car, tuning, .. } = calibration;
        let (inputs, clipped) = sensors::clip(inputs);
        let motion = &mut self.motion;
        motion.inertial_valid = sensors::are_fresh(&inputs);
        motion.master = inputs.master_pressure.max(Pressure::ZERO);
        // Half the threshold to let go, so that noise cannot toggle it.
        motion.braking =
            motion.master * (1 + i32::from(motion.braking)) > tuning.pedal_threshold_bar();

        for (index, wheel) in self.wheels.iter_mut().enumerate() {
            let gains = &car.axles[axle(index)];
            wheel.observe(
                gains,
                &inputs.wheels[index],
                inputs.time_us,
                hydraulics.acting[index],
            );
        }

        let steer = (inputs.steering_wheel * car.steering).limit(MAX_STEER);
        let (mut ax, mut ay) = (Acceleration::ZERO, Acceleration::ZERO);
        (motion.yaw_rate, motion.steer) = (YawRate::ZERO, Angle::ZERO);
        if motion.inertial_valid {
            self.offsets
                .learn(car, motion, &self.wheels, inputs.yaw_rate, inputs.ay, steer);
            motion.yaw_rate = inputs.yaw_rate - self.offsets.yaw_rate;
            motion.steer = steer - self.offsets.steer;
            (ax, ay) = (inputs.ax, inputs.ay - self.offsets.ay);
        }
        motion.lateral_acceleration.approach(ay, SMOOTHING);

        let passive = regime == Regime::Passive;
        motion.direction = self.direction.update(motion, ax, passive);
        self.speed
            .predict(tuning, motion, &self.wheels, ax, passive);
        motion.per_speed = Gain::of(Ratio::ONE, motion.speed.max(MIN_DIVISOR));
        let adhesion = match (passive, following) {
            (true, true) => Adhesion::Gripping,
            // With unknown offsets, the integral alone would drift into a slide that is not there.
            (false, _) if self.offsets.are_known() => Adhesion::AtLimit,
            _ => Adhesion::Unknown,
        };
        self.sideslip.update(car, motion, ay, adhesion);

        let (sin, cos) = motion.steer.sin_cos();
        let front_sideways = motion.lateral_speed + car.axles[0].lever * motion.yaw_rate;
        // Wheel speeds have no sign, so in reverse it is the turn that is mirrored.
        let forward = if motion.is_reversing() { -1 } else { 1 };
        let (yaw_rate, front_sideways) = (motion.yaw_rate * forward, front_sideways * forward);
        let ground = each_wheel(|index| {
            let along = motion.speed - towards(index, car.axles[axle(index)].half_track * yaw_rate);
            if is_front(index) {
                along * cos + front_sideways * sin
            } else {
                along
            }
        });
        for (wheel, ground) in self.wheels.iter_mut().zip(ground) {
            wheel.compare(ground.max(Speed::ZERO));
        }
        self.speed.correct(motion, &self.wheels, hydraulics, regime);

        let railed = self.wheels.iter().map(|wheel| {
            u16::from(is_saturated(wheel.force)) + u16::from(is_saturated(wheel.acceleration))
        });
        self.saturations = self.saturations.saturating_add(
            clipped + railed.sum::<u16>() + u16::from(is_saturated(motion.slide_rate)),
        );
    }
}
