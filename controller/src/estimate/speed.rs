//! The car's speed: the accelerometer integrated, and corrected by whichever wheels can be believed.

use super::kalman::Kalman;
use super::sensors::MAX_SPEED;
use super::{Motion, SMOOTHING, Wheel};
use crate::hydraulics::Hydraulics;
use crate::layout::{FL, FR, RL, RR};
use crate::tuning::Tuning;
use crate::units::{Acceleration, Gain, Pressure, Ratio, Speed, count_while, ticks};

/// The deviation of a free wheel's speed.
const ROLLING_NOISE: Speed = Speed::lit("0.03");
/// Slip for each m/s² that is not known, since tyre and road are not. It is the same tick after
/// tick and does not average out, so this is some ten times the true figure.
const SLIP_DOUBT: Gain<Ratio, Acceleration> = Gain::lit("0.06");
/// Slip for each m/s² on an ordinary road.
const TYPICAL_SLIP: Gain<Ratio, Acceleration> = Gain::lit("0.005");
/// Accelerations under this are drag and noise, and cause no slip.
const COASTING: Acceleration = Acceleration::lit("0.4");
/// Under this a brake only rubs; an accumulator leaves about as much.
const UNBRAKED: Pressure = Pressure::lit("2.5");
/// Slip speed this near its recent mean is not recovering from a skid, even on ice.
const STEADY: Speed = Speed::lit("0.1");
/// All wheels unbraked and steady for so long roll freely, whatever the estimate says. This is
/// what ends a release that an estimate too high has caused.
const IDLE_TICKS: i32 = ticks(60);
/// A released wheel must be faster than a braked one by this share.
const OUTRUNNING: Ratio = Ratio::lit("0.02");
/// So long a released wheel's force must have gone before its speed is read.
const SETTLE_TICKS: i32 = ticks(15);
/// The deviation of a wheel just released, as a share of speed: it rings, and still slips a little.
const RELEASED_NOISE: Ratio = Ratio::lit("0.006");
/// A braked wheel faster than the estimate by this share proves the estimate low.
const OVERTAKING: Ratio = Ratio::lit("0.003");
/// A ringing wheel overtakes too, so this is weak evidence however far ahead it is.
const OVERTAKING_NOISE: Speed = Speed::lit("0.3");
/// Slower than this a wheel rings by more than it slips.
const OVERTAKING_MIN_SPEED: Speed = Speed::lit("6");
/// A surprise this great is not the accelerometer's doing, and must not be learnt as its bias.
const GROSS_ERROR: Speed = Speed::lit("1.5");
/// The most a car is taken to slow when there is no accelerometer.
const FULL_BRAKING: Acceleration = Acceleration::lit("11");
const WALKING: Speed = Speed::lit("1.5");

/// What ABS is doing to the wheels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Regime {
    /// Nothing: the driver's pressure is below the tyres' limit.
    #[default]
    Passive,
    /// Holding them in slip.
    Slipping,
    /// It has let the rear wheels go, from this force and slip, to read the speed.
    RearReleased { force: Pressure, slip: Ratio },
}

#[derive(Clone, Debug, Default)]
pub struct SpeedEstimator {
    filter: Kalman,
    idle_ticks: i32,
    rear_up_ticks: i32,
}

impl SpeedEstimator {
    #[inline]
    pub fn predict(
        &mut self,
        tuning: &Tuning,
        motion: &mut Motion,
        wheels: &[Wheel; 4],
        ax: Acceleration,
        passive: bool,
    ) {
        let speeds = wheels.map(|wheel| wheel.speed);
        let slowest = speeds.into_iter().fold(MAX_SPEED, Speed::min);
        let fastest = speeds.into_iter().fold(Speed::ZERO, Speed::max);

        let before = self.filter.speed();
        let acceleration = if motion.inertial_valid && !motion.is_reversing() {
            self.filter
                .predict(ax + motion.lateral_speed * motion.yaw_rate)
        } else {
            // Without the accelerometer, the fastest wheel is all there is.
            let speed = fastest.max(before - FULL_BRAKING.over_tick());
            self.filter.set_speed(speed);
            Acceleration::ZERO
        };
        motion.acceleration.approach(acceleration, SMOOTHING);

        let mut speed = self.filter.speed();
        if passive && slowest > speed + GROSS_ERROR {
            speed = slowest;
            self.filter.set_speed(speed);
        } else if speed < WALKING && wheels.iter().all(Wheel::is_stopped) {
            speed = (speed.min(before) - COASTING.over_tick()).max(fastest);
            self.filter.set_speed(speed);
        } else if !(Speed::ZERO..MAX_SPEED).contains(&speed) {
            self.filter.set_speed(speed.within(Speed::ZERO, MAX_SPEED));
        }
        let unseen = motion.acceleration.over(tuning.inertial_delay_ms() / 1000);
        motion.speed = (speed + unseen).within(Speed::ZERO, MAX_SPEED);
        motion.speed_variance = self.filter.variance();
    }

    #[inline]
    pub fn correct(
        &mut self,
        motion: &mut Motion,
        wheels: &[Wheel; 4],
        hydraulics: &Hydraulics,
        regime: Regime,
    ) {
        let pressures = &hydraulics.acting;
        let least = UNBRAKED.max(hydraulics.residual() + UNBRAKED / 3);
        let idle = wheels.iter().zip(pressures).all(|(wheel, &pressure)| {
            pressure < least && (wheel.slip_speed - wheel.mean_slip_speed).abs() < STEADY
        });
        self.idle_ticks = count_while(idle, self.idle_ticks, IDLE_TICKS);
        let mut rear_up = false;
        let measurement = match regime {
            Regime::Passive => Some(rolling(motion, wheels, pressures)),
            _ if self.idle_ticks >= IDLE_TICKS => {
                Some(released_reading(motion, wheels, Speed::ZERO))
            }
            Regime::Slipping => None,
            Regime::RearReleased { force, slip } => {
                let unbraked = least + force / 6;
                let up = |wheel: usize| pressures[wheel].max(wheels[wheel].force) < unbraked;
                rear_up = up(RL) && up(RR) && rear_outruns(wheels);
                (rear_up && self.rear_up_ticks >= SETTLE_TICKS).then(|| {
                    let left = (wheels[RL].force + wheels[RR].force) / (force.max(UNBRAKED) * 2);
                    // A tyre's curve starts about three times as steeply as the line to its peak.
                    let residual = slip * left.within(Ratio::ZERO, Ratio::ONE) / 3;
                    released_reading(motion, wheels, motion.speed * residual)
                })
            }
        };
        self.rear_up_ticks = count_while(rear_up, self.rear_up_ticks, SETTLE_TICKS);
        motion.speed_measured = measurement.is_some();

        let least_slip = wheels
            .iter()
            .map(|wheel| wheel.mean_slip_speed)
            .fold(MAX_SPEED, Speed::min);
        let overtaking = -least_slip - motion.speed * OVERTAKING - ROLLING_NOISE;
        let bound =
            (motion.braking && motion.speed > OVERTAKING_MIN_SPEED && overtaking > Speed::ZERO)
                .then(|| (overtaking.min(OVERTAKING_NOISE), OVERTAKING_NOISE));
        if let Some((surprise, noise)) = measurement.or(bound) {
            if motion.speed < WALKING || !motion.inertial_valid || motion.is_reversing() {
                // Without frequent teeth and a usable accelerometer, the filter learns nothing.
                self.filter
                    .set_speed(self.filter.speed() + surprise * SMOOTHING);
                return;
            }
            if surprise.abs() > GROSS_ERROR + noise && !rear_up {
                self.filter.doubt(surprise / 8);
            }
            self.filter.correct(surprise, noise);
        }
    }
}

/// Surprise and deviation of the wheels while none is held in slip.
fn rolling(motion: &Motion, wheels: &[Wheel; 4], pressures: &[Pressure; 4]) -> (Speed, Speed) {
    let slip = |wheel: usize| wheels[wheel].slip_speed;
    let effort = motion.acceleration.beyond(COASTING);
    let braked = pressures.iter().any(|&pressure| pressure > UNBRAKED);
    let (front, rear) = ((slip(FL) + slip(FR)) / 2, (slip(RL) + slip(RR)) / 2);
    let (slip, effort) = if braked {
        let least = slip(FL).min(slip(FR)).min(slip(RL).min(slip(RR)));
        let typical = motion.speed * (TYPICAL_SLIP * -effort.min(Acceleration::ZERO));
        (
            least.max(front.min(rear) - ROLLING_NOISE) - typical,
            effort.abs() + COASTING,
        )
    } else if effort > Acceleration::ZERO {
        // The slower axle is the one that is not driven.
        (front.max(rear), effort / 8)
    } else {
        (rear, Acceleration::ZERO)
    };
    let cornering = motion.lateral_acceleration.beyond(COASTING).abs() / 50;
    (
        -slip,
        ROLLING_NOISE + motion.speed * (SLIP_DOUBT * (effort + cornering)),
    )
}

/// Surprise and deviation of the released rear wheels, which still slip by `residual`.
fn released_reading(motion: &Motion, wheels: &[Wheel; 4], residual: Speed) -> (Speed, Speed) {
    let slip = (wheels[RL].slip_speed + wheels[RR].slip_speed) / 2;
    (
        residual - slip,
        ROLLING_NOISE * 2 + motion.speed * RELEASED_NOISE + residual,
    )
}

/// A released wheel that is no faster than a braked one has not been released.
fn rear_outruns(wheels: &[Wheel; 4]) -> bool {
    let front = wheels[FL].slip_speed.max(wheels[FR].slip_speed);
    let rear = wheels[RL].slip_speed.max(wheels[RR].slip_speed);
    front - rear > wheels[RL].ground.max(wheels[RR].ground) * OUTRUNNING + ROLLING_NOISE
}
