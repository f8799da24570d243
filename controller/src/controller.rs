//! One tick, from sensor signals to valve commands.

use crate::abs::Abs;
use crate::calibration::Calibration;
use crate::drive::Drive;
use crate::esc::Esc;
use crate::estimate::{Estimator, Regime, Wheel, clip};
use crate::fault::{Memory, Stage};
use crate::hydraulics::Hydraulics;
use crate::io::{Inputs, Outputs, PERIOD_US};
use crate::layout::{FL, FR, RL, RR};
use crate::monitor::Monitor;
use crate::saturation;
use crate::units::{Angle, Fix, Pressure};

/// The internal signals, in the order of [`Controller::signals`].
pub const SIGNAL_NAMES: [&str; 19] = [
    "abs_active",
    "esc_active",
    "speed_mps",
    "sideslip_deg",
    "saturations",
    "yaw_reference_degps",
    "pressure_fl_bar",
    "pressure_fr_bar",
    "pressure_rl_bar",
    "pressure_rr_bar",
    "peak_slip_fl",
    "peak_slip_fr",
    "peak_slip_rl",
    "peak_slip_rr",
    "friction",
    "traction_active",
    "fallback_stage",
    "faults",
    "fault_history",
];

/// After a longer gap the last tick says nothing of the present, and the estimates recover by themselves.
const MOST_MISSED_TICKS: u32 = 40;
/// Wheels and pressures keep their course for less long than the car.
const MOST_REPEATED_TICKS: u32 = 6;

/// The controller's state, with a copy of its calibration.
#[derive(Clone, Debug)]
pub struct Controller {
    calibration: Calibration,
    estimator: Estimator,
    esc: Esc,
    abs: Abs,
    drive: Drive,
    hydraulics: Hydraulics,
    monitor: Monitor,
    saturations: u32,
    last_us: Option<u32>,
}

impl Controller {
    /// The controller at power-on. The car may already be moving.
    pub fn new(calibration: &Calibration) -> Self {
        Self::remembering(calibration, Memory::default())
    }

    /// The same, with what [`Self::memory`] gave when the ignition last went off.
    pub fn remembering(calibration: &Calibration, memory: Memory) -> Self {
        Self {
            calibration: *calibration,
            estimator: Estimator::default(),
            esc: Esc::default(),
            abs: Abs::new(&calibration.tuning),
            hydraulics: Hydraulics::new(&calibration.tuning),
            drive: Drive::default(),
            monitor: Monitor::new(memory),
            saturations: 0,
            last_us: None,
        }
    }

    /// The fault codes, to be kept in non-volatile memory.
    pub fn memory(&self) -> Memory {
        self.monitor.memory()
    }

    /// Runs one period of [`PERIOD_US`](crate::PERIOD_US).
    pub fn step(&mut self, inputs: &Inputs) -> Outputs {
        let saturations = saturation::count();
        self.catch_up(inputs.time_us);
        let calibration = &self.calibration;
        let mut inputs = clip(inputs);
        self.monitor.screen(&mut inputs);
        if self.estimator.speed.misled {
            // What ABS has learnt of the tyres was learnt from a wrong speed.
            self.abs = Abs::new(&calibration.tuning);
        }
        let regime = match self.abs.regime() {
            Regime::Passive => self.drive.regime(),
            braked => braked,
        };
        let (estimator, failed) = (&mut self.estimator, self.monitor.failed);
        estimator.update(
            calibration,
            &inputs,
            &self.hydraulics,
            failed,
            regime,
            self.esc.is_following(),
        );
        let driven = self.drive.is_slip_limited();
        self.monitor.watch(
            &calibration.car,
            &inputs,
            estimator,
            &self.hydraulics,
            driven,
        );

        let stage = self.monitor.stage();
        let (Estimator { motion, wheels, .. }, anti_lock) = (&*estimator, self.abs.is_active());
        self.esc
            .update(calibration, motion, stage == Stage::Full, anti_lock);
        let mut correction = self.esc.correction;
        let esc = (calibration.esc && stage == Stage::Full).then_some(&correction);
        self.drive.update(
            calibration,
            estimator,
            &inputs.drive,
            &self.hydraulics,
            esc,
            anti_lock,
        );
        for (wheel, pressure) in self.drive.brakes.into_iter().enumerate() {
            correction.extra[wheel] = correction.extra[wheel].max(pressure);
            correction.pumped[wheel] |= pressure > Pressure::ZERO;
        }
        let requests = self.abs.update(
            calibration,
            motion,
            wheels,
            &self.hydraulics,
            &correction,
            stage,
        );
        let outputs = self.hydraulics.command(
            &calibration.tuning,
            motion.master,
            requests,
            correction.pumped,
        );

        let saturated = saturation::count().wrapping_sub(saturations);
        self.saturations = self.saturations.saturating_add(saturated);
        Outputs {
            warning_lamp: self.monitor.is_lamp_lit(),
            drive_max: self.drive.bounds.most,
            drive_min: self.drive.bounds.least,
            ..outputs
        }
    }

    /// Advances the models over ticks that were missed, in which the last commands stayed.
    #[inline]
    fn catch_up(&mut self, time_us: u32) {
        let elapsed_us = self
            .last_us
            .replace(time_us)
            .map_or(0, |last_us| time_us.wrapping_sub(last_us));
        let periods = elapsed_us.saturating_add(PERIOD_US / 2) / PERIOD_US;
        let missed = periods.saturating_sub(1).min(MOST_MISSED_TICKS);
        if missed == 0 {
            return;
        }
        let Estimator {
            motion,
            speed,
            wheels,
            ..
        } = &mut self.estimator;
        speed.coast(motion.acceleration.over_tick() * missed.cast_signed());
        for _ in 0..missed.min(MOST_REPEATED_TICKS) {
            self.hydraulics.repeat();
            wheels.iter_mut().for_each(Wheel::coast);
        }
    }

    /// The values of [`SIGNAL_NAMES`] after the last step. Slips are negative, as in traces.
    #[inline]
    pub fn signals(&self) -> [Fix; SIGNAL_NAMES.len()] {
        let motion = &self.estimator.motion;
        let pressure = |wheel: usize| self.hydraulics.acting[wheel].0;
        let peak = |wheel: usize| (-self.abs.peaks[wheel].slip).0;
        let forward = if motion.is_reversing() { -1 } else { 1 };
        [
            self.abs.is_active().into(),
            self.esc.is_active().into(),
            motion.speed.0,
            Angle::atan(motion.per_speed * motion.lateral_speed * forward).0,
            Fix::saturating_from_num(self.saturations),
            self.esc.reference.0,
            pressure(FL),
            pressure(FR),
            pressure(RL),
            pressure(RR),
            peak(FL),
            peak(FR),
            peak(RL),
            peak(RR),
            self.estimator.friction.estimate.0,
            self.drive.is_slip_limited().into(),
            (self.monitor.stage() as u8).into(),
            Fix::saturating_from_num(self.memory().present.0),
            Fix::saturating_from_num(self.memory().history.0),
        ]
    }
}
