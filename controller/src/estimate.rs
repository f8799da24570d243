//! What the sensors say about the car: nothing here commands anything.

mod balance;
mod direction;
mod friction;
mod kalman;
mod lateral_filter;
mod offsets;
mod overtaking;
mod radius;
mod release;
mod roughness;
mod sensors;
mod sideslip;
mod speed;
mod wheel;
mod wide;

use crate::calibration::Calibration;
use crate::car::Car;
use crate::fault::Faults;
use crate::hydraulics::Hydraulics;
use crate::io::{Inputs, WheelSensor};
use crate::layout::{axle, each_wheel, is_front, opposite, towards};
use crate::units::{Acceleration, Angle, Gain, Pressure, Ratio, Speed, YawRate};

use balance::Balance;
pub use direction::Direction;
use direction::DirectionFinder;
use friction::Friction;
use offsets::Offsets;
use radius::Radius;
use roughness::Roughness;
pub use sensors::clip;
use sideslip::{Adhesion, CORRECTION_TICKS, Sideslip};
pub use speed::Regime;
use speed::SpeedEstimator;
pub use wheel::Wheel;

/// Slip and slip angle are taken over at least this speed, to stay finite at rest.
const MIN_DIVISOR: Speed = Speed::lit("1");
/// The range of `Angle::sin_cos`, and more than a car's steering lock.
const MAX_STEER: Angle = Angle::lit("45");
/// Under this the cosine is 1 within 0.02 %.
const SMALL_STEER: Angle = Angle::lit("1");
/// 40 ms: takes the accelerometers' noise to a quarter.
const SMOOTHING: Ratio = Ratio::lit("0.12");
/// 0.5 s: grip that was shown a moment ago is still there.
const GRIP_MEMORY: Ratio = Ratio::lit("0.01");
/// Without its sensor, the pedal is taken to be down. Nothing is commanded until a wheel skids.
const ASSUMED_MASTER: Pressure = Pressure::lit("150");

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
    /// By how much that has raised the estimate.
    pub speed_step: Speed,
    /// Whether the released rear wheels have overshot, and are swinging back.
    pub rear_swinging: bool,
    /// The rate of change of `speed`, smoothed.
    pub acceleration: Acceleration,
    pub direction: Direction,
    pub lateral_speed: Speed,
    /// Smoothed.
    pub lateral_acceleration: Acceleration,
    /// The recent peak of its magnitude.
    pub recent_grip: Acceleration,
    /// From 0 on a smooth road to 1 on one that shakes every wheel.
    pub roughness: Ratio,
    pub yaw_rate: YawRate,
    /// The angle of the front wheels.
    pub steer: Angle,
    /// Positive when the rear axle slides to the right, as in a left turn.
    pub rear_slip_angle: Angle,
    /// How fast the car's heading turns away from its path, positive to the left.
    pub slide_rate: YawRate,
    pub master: Pressure,
    pub braking: bool,
    /// Whether the accelerator asks for torque.
    pub pulling: bool,
    /// The same, with the brake pedal released.
    pub driving: bool,
    /// Whether yaw rate, lateral acceleration and steering are sound. If not, all three are zero.
    pub lateral_valid: bool,
    /// Whether the longitudinal accelerometer is sound.
    pub ax_valid: bool,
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
    pub balance: Balance,
    pub friction: Friction,
    /// Counts ticks, so that slow estimates can take turns.
    tick: u8,
    lost_wheels: Faults,
    radius: Radius,
    roughness: Roughness,
    offsets: Offsets,
    direction: DirectionFinder,
    pub speed: SpeedEstimator,
    sideslip: Sideslip,
}

impl Estimator {
    /// `failed` names the signals to do without, and `following` says that the car turns as steered.
    #[inline]
    pub fn update(
        &mut self,
        calibration: &Calibration,
        inputs: &Inputs,
        hydraulics: &Hydraulics,
        failed: Faults,
        regime: Regime,
        following: bool,
    ) {
        let Calibration { car, tuning, .. } = calibration;
        self.tick = self.tick.wrapping_add(1);
        if self.speed.disproved {
            self.balance.forget();
        }
        let lost = failed & Faults::WHEELS;
        let rolling = regime == Regime::Passive && !self.motion.braking;
        if core::mem::replace(&mut self.lost_wheels, lost) != lost && rolling {
            // Until it was found, the faulty wheel was learnt as the accelerometer's bias.
            self.speed = SpeedEstimator::default();
        }
        self.observe_wheels(car, inputs, hydraulics, failed);
        let motion = &mut self.motion;
        motion.lateral_valid = !failed.any_of(Faults::LATERAL | Faults::MESSAGES);
        motion.ax_valid = !failed.any_of(Faults::AX | Faults::INERTIAL_MESSAGE);
        motion.master = if failed.any_of(Faults::PRESSURE) {
            ASSUMED_MASTER
        } else {
            inputs.master_pressure.max(Pressure::ZERO)
        };
        // Half the threshold to let go, so that noise cannot toggle it.
        motion.braking =
            motion.master * (1 + i32::from(motion.braking)) > tuning.pedal_threshold_bar();

        motion.pulling = inputs.drive.demand.iter().any(|torque| torque.sign() > 0);
        motion.driving = motion.pulling && !motion.braking;

        let passive = regime == Regime::Passive;
        let mut ay = Acceleration::ZERO;
        (motion.yaw_rate, motion.steer) = (YawRate::ZERO, Angle::ZERO);
        if motion.lateral_valid {
            let steer = (inputs.steering_wheel * car.steering).limit(MAX_STEER);
            let rolling = passive && !motion.braking;
            if rolling && self.tick.is_multiple_of(2) {
                self.offsets
                    .learn(car, motion, &self.wheels, inputs.yaw_rate, inputs.ay, steer);
            } else if rolling && self.tick % 4 == 1 && hydraulics.is_idle() {
                self.radius
                    .learn(motion, &self.wheels, -self.balance.measured);
            }
            motion.yaw_rate =
                inputs.yaw_rate - self.offsets.yaw_rate - self.sideslip.filter.yaw_offset;
            motion.steer = steer - self.offsets.steer;
            ay = inputs.ay - self.offsets.ay;
        }
        motion.lateral_acceleration.approach(ay, SMOOTHING);
        // ESC shakes the car too, and must not take that for the road's doing.
        let unbraked = hydraulics.is_idle();
        if unbraked {
            self.roughness.feel(ay - motion.lateral_acceleration);
        }
        motion
            .recent_grip
            .hold_peak(motion.lateral_acceleration.abs(), GRIP_MEMORY);

        let ax = if motion.ax_valid {
            inputs.ax
        } else {
            self.balance.substitute()
        };
        self.balance
            .update(car, motion, &self.wheels, &inputs.drive, ax);
        motion.direction =
            self.direction
                .update(motion, -self.balance.measured, &inputs.drive, passive);
        let trusted = motion.ax_valid && !self.balance.is_missing;
        let ax = if trusted {
            ax
        } else {
            self.balance.substitute()
        };
        self.speed
            .predict(tuning, motion, &self.wheels, ax, trusted, passive);
        motion.per_speed = Gain::of(Ratio::ONE, motion.speed.max(MIN_DIVISOR));
        let adhesion = match (passive, following) {
            (true, true) => Adhesion::Gripping,
            // With unknown offsets, the integral alone would drift into a slide that is not there.
            (false, _) if self.offsets.are_known() => Adhesion::AtLimit,
            _ => Adhesion::Unknown,
        };
        let due = self.tick % CORRECTION_TICKS == 3;
        self.sideslip
            .update(car, motion, ay, due.then_some(adhesion));
        if self.tick % 8 == 7 {
            if unbraked || motion.braking {
                motion.roughness = self.roughness.level(car, motion, &self.wheels);
            }
            self.friction
                .update(motion, self.balance.measured, regime == Regime::Slipping);
        }

        self.compare_wheels(car, failed);
        self.speed.correct(
            car,
            &mut self.motion,
            &self.wheels,
            &inputs.drive,
            hydraulics,
            regime,
        );
    }

    #[inline]
    fn observe_wheels(
        &mut self,
        car: &Car,
        inputs: &Inputs,
        hydraulics: &Hydraulics,
        failed: Faults,
    ) {
        for (index, wheel) in self.wheels.iter_mut().enumerate() {
            let sensor = WheelSensor {
                speed: self.radius.corrected(index, inputs.wheels[index].speed),
                ..inputs.wheels[index]
            };
            wheel.observe(
                &car.axles[axle(index)],
                &sensor,
                inputs.time_us,
                hydraulics.acting[index],
            );
        }
        self.borrow_wheels(failed);
    }

    /// A wheel without a sensor is taken to do as the one opposite.
    #[inline]
    fn borrow_wheels(&mut self, failed: Faults) {
        if failed.any_of(Faults::WHEELS) {
            self.wheels = each_wheel(|index| {
                let borrowed = failed.any_of(Faults::wheel(index));
                let mut wheel = self.wheels[if borrowed { opposite(index) } else { index }];
                wheel.borrowed = borrowed;
                wheel
            });
        }
    }

    /// Gives each wheel the speed at which it would roll freely.
    #[inline]
    fn compare_wheels(&mut self, car: &Car, failed: Faults) {
        let motion = &self.motion;
        let (sin, cos) = if motion.steer.abs() < SMALL_STEER {
            (motion.steer.radians(), Ratio::ONE)
        } else {
            motion.steer.sin_cos()
        };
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
        self.borrow_wheels(failed);
    }
}
