//! One tick, from sensor signals to valve commands.

use crate::abs::Abs;
use crate::calibration::Calibration;
use crate::esc::Esc;
use crate::estimate::Estimator;
use crate::hydraulics::Hydraulics;
use crate::io::{Inputs, Outputs};
use crate::layout::{FL, FR, RL, RR};
use crate::units::{Angle, Fix};

/// The internal signals, in the order of [`Controller::signals`].
pub const SIGNAL_NAMES: [&str; 14] = [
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
];

/// The controller's state, with a copy of its calibration.
#[derive(Clone, Debug)]
pub struct Controller {
    calibration: Calibration,
    estimator: Estimator,
    esc: Esc,
    abs: Abs,
    hydraulics: Hydraulics,
}

impl Controller {
    /// The controller at power-on. The car may already be moving.
    pub fn new(calibration: &Calibration) -> Self {
        Self {
            calibration: *calibration,
            estimator: Estimator::default(),
            esc: Esc::default(),
            abs: Abs::new(&calibration.tuning),
            hydraulics: Hydraulics::new(&calibration.tuning),
        }
    }

    /// Runs one period of [`PERIOD_US`](crate::PERIOD_US).
    pub fn step(&mut self, inputs: &Inputs) -> Outputs {
        let calibration = &self.calibration;
        self.estimator.update(
            calibration,
            inputs,
            &self.hydraulics,
            self.abs.regime(),
            self.esc.is_following(),
        );
        let Estimator { motion, wheels, .. } = &self.estimator;
        self.esc.update(calibration, motion, self.abs.is_active());
        let correction = &self.esc.correction;
        let requests = self
            .abs
            .update(calibration, motion, wheels, &self.hydraulics, correction);
        let outputs = self.hydraulics.command(
            &calibration.tuning,
            motion.master,
            requests,
            correction.pumped,
        );
        Outputs {
            warning_lamp: !motion.inertial_valid,
            ..outputs
        }
    }

    /// The values of [`SIGNAL_NAMES`] after the last step. Slips are negative, as in traces.
    pub fn signals(&self) -> [Fix; SIGNAL_NAMES.len()] {
        let motion = &self.estimator.motion;
        let pressure = |wheel: usize| self.hydraulics.acting[wheel].0;
        let peak = |wheel: usize| (-self.abs.peaks[wheel].slip).0;
        [
            self.abs.is_active().into(),
            self.esc.is_active().into(),
            motion.speed.0,
            Angle::atan(motion.per_speed * motion.lateral_speed).0,
            Fix::saturating_from_num(self.estimator.saturations),
            self.esc.reference.0,
            pressure(FL),
            pressure(FR),
            pressure(RL),
            pressure(RR),
            peak(FL),
            peak(FR),
            peak(RL),
            peak(RR),
        ]
    }
}
