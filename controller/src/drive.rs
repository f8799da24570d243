//! Everything that is asked of the powertrain: less torque for a wheel that spins, less drag for
//! one that skids, and what helps ESC.

mod load;
mod lock;
mod slip;

use crate::calibration::Calibration;
use crate::esc::Correction;
use crate::estimate::{Estimator, Motion, Regime};
use crate::hydraulics::Hydraulics;
use crate::io::DriveSensor;
use crate::layout::{RL, RR, axle, each_wheel, is_front, towards};
use crate::units::{Pressure, Ratio, Speed, Torque, YawRate, ticks};

use lock::BrakeLock;
use slip::{Shared, SlipLimit};

/// Torque that ESC has taken comes back within a second.
const RECOVERY: Ratio = Ratio::lit("0.005");
/// Vectoring uses at most this share of the grip shown, at each wheel.
const VECTORING_GRIP: Ratio = Ratio::lit("0.1");
/// These keep its products in range.
const MAX_ERROR: YawRate = YawRate::lit("20");
const MAX_PRESSURE: Pressure = Pressure::lit("100");
/// With every wheel held in slip, the rear ones get this share of their grip for a moment once the
/// speed is this uncertain.
const EASED: Ratio = Ratio::lit("0.5");
const SPEED_TOLERANCE: Ratio = Ratio::lit("0.02");
const SPEED_MARGIN: Speed = Speed::lit("0.15");
/// Torque that went at once would set them ringing. They get as long again to settle.
const FADE_TICKS: i32 = ticks(150);
const EASE_TICKS: i32 = ticks(600);
const READ_TICKS: i32 = ticks(30);
const REST_TICKS: i32 = ticks(1500);
/// Slower than this, the teeth come too seldom to read a wheel.
const READABLE: Speed = Speed::lit("1.5");

/// The least and the most torque at each wheel, where there is any need for either.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub least: Option<[Torque; 4]>,
    pub most: Option<[Torque; 4]>,
}

#[derive(Clone, Debug, Default)]
pub struct Drive {
    pub bounds: Bounds,
    /// What traction control asks of the brakes.
    pub brakes: [Pressure; 4],
    limits: [SlipLimit; 4],
    lock: BrakeLock,
    /// The share of the driver's torque that ESC withholds.
    cut: Ratio,
    easing: bool,
    /// Since the rear wheels last began or ceased to be eased.
    ease_ticks: i32,
    /// Whether they now show the speed.
    readable: bool,
    readings: i32,
}

impl Drive {
    /// Whether a wheel's spin or drag is being limited.
    pub fn is_slip_limited(&self) -> bool {
        self.limits.iter().any(SlipLimit::is_active) || self.brakes != [Pressure::ZERO; 4]
    }

    pub fn regime(&self) -> Regime {
        if self.readable {
            Regime::RearCoasting
        } else if self.is_slip_limited() {
            Regime::Spinning
        } else {
            Regime::Passive
        }
    }

    /// `esc` is `None` if stability and traction control are off.
    #[inline]
    pub fn update(
        &mut self,
        calibration: &Calibration,
        estimator: &Estimator,
        sensor: &DriveSensor,
        hydraulics: &Hydraulics,
        esc: Option<&Correction>,
        anti_lock: bool,
    ) {
        let demand = sensor.demand;
        let withdrawn = anti_lock && calibration.tuning.drag_slip() < Ratio::ONE;
        let Some(esc) = esc.filter(|_| sensor.gear != 0 && !withdrawn) else {
            *self = Self::default();
            // Under ABS the brakes alone decide the slip: drag could hold a wheel that they release.
            self.bounds.least = (withdrawn && sensor.gear != 0).then_some([Torque::ZERO; 4]);
            return;
        };
        if sensor.shifting {
            (self.readable, self.brakes) = (false, [Pressure::ZERO; 4]);
            self.limits
                .iter_mut()
                .for_each(|limit| limit.load.interrupt());
            return;
        }
        let (car, motion) = (&calibration.car, &estimator.motion);
        let shared = Shared::new(calibration, estimator, sensor, hydraulics);
        let mut wanted = each_wheel(|index| {
            self.limits[index].update(&shared, index, demand[index], self.easing)
        });
        let spinning = self.is_slip_limited();
        self.brakes =
            self.lock
                .update(calibration, estimator, sensor, shared.lead_target, spinning);
        self.read_speed(calibration, motion, &mut wanted);
        self.readable &= esc.pumped == [false; 4];

        let error = esc.oversteer.abs().max(esc.running_wide.abs());
        let cut = (calibration.tuning.esc_torque_cut_per_degps() * error).min(Ratio::ONE);
        self.cut = cut.max(self.cut - RECOVERY);
        if self.cut > Ratio::ZERO {
            for (index, wanted) in wanted.iter_mut().enumerate() {
                // Drag at the rear feeds a slide as drive does; at the front it steadies the car.
                if *wanted > Torque::ZERO || !is_front(index) && esc.oversteer != YawRate::ZERO {
                    *wanted -= *wanted * self.cut;
                }
            }
        }
        if car.driveline.motor_per_wheel && error != YawRate::ZERO {
            wanted = each_wheel(|index| wanted[index] + vectoring(calibration, motion, esc, index));
        }
        let differs =
            |order| (0..4).any(|index| wanted[index % 4].cmp(&demand[index % 4]) == order);
        self.bounds = Bounds {
            least: differs(core::cmp::Ordering::Greater).then_some(wanted),
            most: differs(core::cmp::Ordering::Less).then_some(wanted),
        };
    }

    /// With no undriven wheel, the speed is known only if some are let grip now and then.
    fn read_speed(&mut self, calibration: &Calibration, motion: &Motion, wanted: &mut [Torque; 4]) {
        let car = &calibration.car;
        if car.undriven_axle().is_some() {
            return;
        }
        self.ease_ticks = self.ease_ticks.saturating_add(1);
        let spinning = self.limits.iter().all(SlipLimit::is_active);
        if self.easing {
            self.readings += i32::from(self.readable && motion.speed_measured);
            if self.readings >= READ_TICKS || self.ease_ticks >= EASE_TICKS || !spinning {
                (self.easing, self.ease_ticks) = (false, 0);
            }
            let left = Ratio::ONE * (FADE_TICKS - self.ease_ticks).max(0) / FADE_TICKS;
            let share = EASED + (Ratio::ONE - EASED) * left;
            for (index, wanted) in wanted.iter_mut().enumerate() {
                if self.easing && (!is_front(index) || !car.driveline.motor_per_wheel) {
                    *wanted = wanted.limit((self.limits[index].grip * share).abs());
                }
            }
        } else if spinning && self.ease_ticks >= REST_TICKS {
            let tolerated = Ratio((motion.speed * SPEED_TOLERANCE + SPEED_MARGIN).0);
            if motion.speed_variance > tolerated * tolerated {
                (self.easing, self.ease_ticks, self.readings) = (true, 0, 0);
            }
        }
        self.readable = self.easing && self.ease_ticks >= FADE_TICKS * 2
            || motion.speed > READABLE
                && self.limits[RL].shows_speed(motion)
                && self.limits[RR].shows_speed(motion);
    }
}

/// The torque at one wheel that turns the car against its error: drive on one side, drag on the other.
fn vectoring(calibration: &Calibration, motion: &Motion, esc: &Correction, index: usize) -> Torque {
    let Calibration { car, tuning, .. } = calibration;
    let gains = &car.axles[axle(index)];
    // The axle that slides has no grip to spare.
    let error = if is_front(index) {
        esc.oversteer
    } else {
        esc.understeer
    };
    let turn = towards(index, error).limit(MAX_ERROR) * tuning.esc_bandwidth_radps();
    let most = car.driveline.car_effort * (motion.recent_grip * VECTORING_GRIP);
    let pressure = (gains.yaw_effort * turn * tuning.esc_vectoring_share() / 2).limit(MAX_PRESSURE);
    (gains.brake * pressure).limit(most) * gains.drive_share.sign()
}
