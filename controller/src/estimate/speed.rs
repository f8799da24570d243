//! The car's speed: the accelerometer integrated, and corrected by whichever wheels can be believed.

mod readings;

use super::kalman::Kalman;
use super::overtaking::Overtaking;
use super::release::{self, ROLLING_NOISE, Swing};
use super::sensors::MAX_SPEED;
use super::{Motion, SMOOTHING, Wheel};
use crate::car::Car;
use crate::hydraulics::Hydraulics;
use crate::io::DriveSensor;
use crate::layout::{RL, RR, axle, each_wheel};
use crate::tuning::Tuning;
use crate::units::{Acceleration, Pressure, Ratio, Speed, count_while, ticks};

use readings::{in_gear, is_steady, rear_agrees, rolling};

/// Accelerations under this are drag and noise, and cause no slip.
const COASTING: Acceleration = Acceleration::lit("0.4");
/// Under this a brake only rubs; an accumulator leaves about as much.
const UNBRAKED: Pressure = Pressure::lit("2.5");
/// Slip speed this near its recent mean is not recovering from a skid, even on ice.
const STEADY: Speed = Speed::lit("0.1");
/// Nor is a rim that gains less than this.
const FREE_RIM: Acceleration = Acceleration::lit("2");
/// All wheels unbraked and steady for so long roll freely, whatever the estimate says. This is
/// what ends a release that an estimate too high has caused.
const IDLE_TICKS: i32 = ticks(60);
/// They must do so for longer while they seem to swing back, which no wheel does for this long.
const SWING_TICKS: i32 = ticks(180);
/// If they are slower than the estimate by this, and by three deviations, it starts afresh.
const MISLED: Speed = Speed::lit("0.3");
/// A wheel further behind than this, and than half the speed, is coming up from a lock on ice.
const RUNAWAY: Speed = Speed::lit("5");
/// So long a released wheel's force must have gone before its speed is read.
const SETTLE_TICKS: i32 = ticks(15);
/// A ringing wheel looks steady for less than this.
const STEADY_TICKS: i32 = ticks(25);
/// After power-on, wheels and sensors take this long to settle, which must not be learnt as bias.
const STARTING_TICKS: i32 = ticks(80);
/// A surprise this great is not the accelerometer's doing, and must not be learnt as its bias.
const GROSS_ERROR: Speed = Speed::lit("1.5");
/// Wheels that fall this far behind the estimate are skidding, and are not believed for so long.
const SKIDDING: Speed = Speed::lit("0.5");
const DISBELIEF_TICKS: i32 = ticks(600);
/// What stands in for the accelerometer wanders, each tick, by this share of its reading.
const SUBSTITUTE_DRIFT: Ratio = Ratio::lit("0.015");
/// If every wheel is driven, their slip may have been learnt as this much bias.
const DRIVEN_BIAS: Acceleration = Acceleration::lit("0.2");
/// Wheels on half the torque that would spin them slip by about this, and ring by about this.
const EASED_SLIP: Ratio = Ratio::lit("0.015");
const EASED_NOISE: Speed = Speed::lit("0.15");
/// Wheels that have stood for this long are on a car that stands, even on ice.
const STANDING_TICKS: i32 = ticks(200);
/// The most that a car slows.
const FULL_BRAKING: Acceleration = Acceleration::lit("11");
const WALKING: Speed = Speed::lit("1.5");

/// What ABS or traction control is doing to the wheels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Regime {
    /// Nothing: the driver's pressure is below the tyres' limit.
    #[default]
    Passive,
    /// Holding them in slip.
    Slipping,
    /// It has let the rear wheels go, from this force and slip, to read the speed.
    RearReleased { force: Pressure, slip: Ratio },
    /// Traction control holds the driven wheels in slip.
    Spinning,
    /// It has let the rear wheels grip, to read the speed.
    RearCoasting,
}

#[derive(Clone, Debug, Default)]
pub struct SpeedEstimator {
    /// Whether free wheels have shown the estimate to be far higher than any sound accelerometer makes it.
    pub disproved: bool,
    /// Whether they have shown it to be too high in this tick, by less perhaps.
    pub misled: bool,
    filter: Kalman,
    swing: Swing,
    overtaking: Overtaking,
    idle_ticks: i32,
    rear_up_ticks: i32,
    rear_steady_ticks: i32,
    disbelief_ticks: i32,
    standing_ticks: i32,
    started_ticks: i32,
    gripping: bool,
    reversing: bool,
}

impl SpeedEstimator {
    /// Adds what the car has `gained` over ticks without readings.
    pub fn coast(&mut self, gained: Speed) {
        self.filter.set_speed(self.filter.speed() + gained);
    }

    #[inline]
    pub fn predict(
        &mut self,
        tuning: &Tuning,
        motion: &mut Motion,
        wheels: &[Wheel; 4],
        ax: Acceleration,
        measured: bool,
        passive: bool,
    ) {
        let speeds = wheels.map(|wheel| wheel.speed);
        let slowest = speeds.into_iter().fold(MAX_SPEED, Speed::min);
        let fastest = speeds.into_iter().fold(Speed::ZERO, Speed::max);

        let before = self.filter.speed();
        let reversing = motion.is_reversing();
        if core::mem::replace(&mut self.reversing, reversing) != reversing {
            // Faster than a walk the direction was mistaken, and the bias was learnt to suit.
            if before < WALKING {
                self.filter.mirror();
            }
            self.filter
                .doubt_bias(COASTING * before.ramp(STEADY, SKIDDING));
        }
        let along = if measured {
            let forwards = ax + motion.lateral_speed * motion.yaw_rate;
            if reversing { -forwards } else { forwards }
        } else {
            self.filter
                .doubt_bias((ax.abs() + COASTING * 4) * SUBSTITUTE_DRIFT);
            ax + motion.lateral_speed * motion.yaw_rate
        };
        let acceleration = self.filter.predict(along);
        motion.acceleration.approach(acceleration, SMOOTHING);

        let mut speed = self.filter.speed();
        if passive && slowest > speed + GROSS_ERROR && !(motion.driving && self.started_ticks > 0) {
            speed = slowest;
            self.filter.set_speed(speed);
        } else if speed < WALKING && !motion.pulling && wheels.iter().all(Wheel::is_stopped) {
            speed = (speed.min(before) - COASTING.over_tick()).max(fastest);
            self.filter.set_speed(speed);
        } else if !(Speed::ZERO..MAX_SPEED).contains(&speed) {
            self.filter.set_speed(speed.within(Speed::ZERO, MAX_SPEED));
        }
        if self.started_ticks < STARTING_TICKS {
            self.started_ticks += 1;
            self.filter.doubt(ROLLING_NOISE);
        }
        let unseen = motion.acceleration.over(tuning.inertial_delay_ms() / 1000);
        motion.speed = (speed + unseen).within(Speed::ZERO, MAX_SPEED);
        motion.speed_variance = self.filter.variance();
    }

    #[inline]
    pub fn correct(
        &mut self,
        car: &Car,
        motion: &mut Motion,
        wheels: &[Wheel; 4],
        drive: &DriveSensor,
        hydraulics: &Hydraulics,
        regime: Regime,
    ) {
        (self.misled, motion.speed_step) = (false, Speed::ZERO);
        let pressures = &hydraulics.acting;
        let least = UNBRAKED.max(hydraulics.residual() + UNBRAKED / 3);
        // An engine's inertia makes a wheel that is still coming up look free of force.
        let coupled = drive.gear != 0 && car.axles[1].drive_share > Ratio::ZERO;
        // This must hardly depend on the estimate, which may be running away.
        let most_lag = (motion.speed / 2).max(RUNAWAY);
        let free = |index: usize, slowing: Acceleration| {
            let imbalance = wheels[index].mean_force - pressures[index];
            pressures[index] < least
                && wheels[index].slip_speed < most_lag
                && (-slowing..FREE_RIM).contains(&(car.axles[axle(index)].rim_response * imbalance))
        };
        let rear_steady = is_steady(&wheels[RL]) && is_steady(&wheels[RR]);
        // The rear wheels are the first that such an estimate releases.
        let idle = regime != Regime::Passive
            && [RL, RR]
                .into_iter()
                .all(|index| free(index % 4, FULL_BRAKING))
            && (motion.braking && (!coupled || rear_steady) && rear_agrees(wheels)
                || (0..4).all(|index| free(index % 4, FREE_RIM)));
        self.idle_ticks = count_while(idle, self.idle_ticks, SWING_TICKS);
        let needed = if self.swing.is_under_way() {
            SWING_TICKS
        } else {
            IDLE_TICKS
        };
        let idle = self.idle_ticks >= needed;
        let gripping = regime == Regime::Passive;
        if core::mem::replace(&mut self.gripping, gripping)
            && !gripping
            && motion.pulling
            && motion.speed > WALKING * 2
            && car.undriven_axle().is_none()
        {
            self.filter.doubt_bias(DRIVEN_BIAS);
        }
        let mut rear_up = false;
        if !matches!(regime, Regime::RearReleased { .. }) || idle {
            self.swing = Swing::default();
        }
        let measurement = match regime {
            Regime::Passive | Regime::Spinning if drive.gear != 0 && !motion.braking => in_gear(
                car,
                motion,
                wheels,
                pressures,
                drive,
                regime == Regime::Spinning,
            ),
            Regime::Passive => Some(rolling(motion, wheels, pressures)),
            Regime::Spinning => None,
            Regime::RearCoasting => {
                rear_up = rear_steady;
                (self.rear_up_ticks >= SETTLE_TICKS).then(|| {
                    // Behind a centre differential, it may be the front wheels that grip.
                    let [fl, fr, rl, rr] = each_wheel(|index| wheels[index].mean_slip_speed);
                    let side = if motion.driving { -1 } else { 1 };
                    let least = ((fl + fr) * side).min((rl + rr) * side) / 2;
                    let residual = motion.speed * EASED_SLIP;
                    ((residual - least) * side, EASED_NOISE + residual * 2)
                })
            }
            _ if idle => Some(release::reading(motion, wheels, Speed::ZERO)),
            Regime::Slipping => None,
            Regime::RearReleased { force, slip } => {
                let unbraked = least + force / 6;
                let up = |wheel: usize| pressures[wheel].max(wheels[wheel].force) < unbraked;
                // Once begun, the reading goes on, or a ringing wheel would be read at its crests alone.
                rear_up = self.rear_up_ticks >= SETTLE_TICKS
                    || up(RL)
                        && up(RR)
                        && release::rear_outruns(wheels)
                        && (!coupled || rear_steady);
                let swung = self.swing.follow(motion, wheels, rear_up);
                if swung.is_some() {
                    self.idle_ticks = 0;
                }
                let settled = self.rear_up_ticks >= SETTLE_TICKS && !self.swing.is_under_way();
                swung.or_else(|| {
                    settled.then(|| {
                        let left =
                            (wheels[RL].force + wheels[RR].force) / (force.max(UNBRAKED) * 2);
                        // A tyre's curve starts about three times as steeply as the line to its peak.
                        let residual = slip * left.within(Ratio::ZERO, Ratio::ONE) / 3;
                        release::reading(motion, wheels, motion.speed * residual)
                    })
                })
            }
        };
        self.rear_up_ticks = count_while(rear_up, self.rear_up_ticks, SETTLE_TICKS);
        let steady = rear_up && rear_steady;
        self.rear_steady_ticks = count_while(steady, self.rear_steady_ticks, STEADY_TICKS);
        let skidding = regime == Regime::Passive
            && measurement.is_some_and(|(surprise, noise)| surprise < -SKIDDING - noise);
        self.disbelief_ticks = count_while(skidding, self.disbelief_ticks, DISBELIEF_TICKS);
        let measurement =
            measurement.filter(|_| !skidding || self.disbelief_ticks >= DISBELIEF_TICKS);
        motion.speed_measured = measurement.is_some();
        motion.rear_swinging = self.swing.is_under_way();

        let ahead = self
            .overtaking
            .watch(motion, wheels, measurement.is_none() && !rear_up);
        let Some((surprise, noise)) = measurement.or(ahead) else {
            return;
        };
        let certain = idle || self.rear_steady_ticks >= STEADY_TICKS;
        let third = Ratio((surprise / 3).0);
        self.misled = certain
            && motion.braking
            && surprise < -MISLED
            && third * third > motion.speed_variance
            && !wheels.iter().any(Wheel::is_stopped);
        if self.misled {
            // A direction that was found late explains as much.
            self.disproved |= surprise < -GROSS_ERROR && !motion.is_reversing();
            return self.filter.restart(surprise, !self.disproved);
        }
        let standing = motion.speed < WALKING
            && !motion.pulling
            && wheels.iter().all(|wheel| wheel.speed < STEADY);
        self.standing_ticks = count_while(standing, self.standing_ticks, STANDING_TICKS);
        if self.standing_ticks >= STANDING_TICKS {
            self.filter.stand();
        } else if motion.speed < WALKING {
            // Without frequent teeth, the filter learns nothing.
            self.filter
                .set_speed(self.filter.speed() + surprise * SMOOTHING);
        } else {
            if !rear_up && surprise.abs() > GROSS_ERROR + noise {
                self.filter.doubt(surprise / 8);
            }
            let before = self.filter.speed();
            self.filter.correct(surprise, noise);
            motion.speed_step = (self.filter.speed() - before).max(Speed::ZERO);
        }
    }
}
