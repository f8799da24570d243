//! One tick, from sensor signals to valve commands.

use crate::calibration::Calibration;
use crate::io::{Inputs, Outputs};
use crate::units::{Fix, Ratio, Speed};

/// The internal signals, in the order of [`Controller::signals`].
pub const SIGNAL_NAMES: [&str; 5] = [
    "abs_active",
    "esc_active",
    "speed_mps",
    "sideslip_deg",
    "saturations",
];

/// The controller's state, with a copy of its calibration.
#[derive(Clone, Debug)]
pub struct Controller {
    calibration: Calibration,
    speed: Speed,
    abs_active: bool,
}

impl Controller {
    /// The controller at power-on. The car may already be moving.
    pub fn new(calibration: &Calibration) -> Self {
        Self {
            calibration: *calibration,
            speed: Speed::ZERO,
            abs_active: false,
        }
    }

    /// Runs one period of [`PERIOD_US`](crate::PERIOD_US).
    pub fn step(&mut self, inputs: &Inputs) -> Outputs {
        let tuning = &self.calibration.tuning;
        let speeds = inputs.wheels.map(|wheel| wheel.speed);
        let fastest = speeds.into_iter().fold(Speed::ZERO, Speed::max);
        self.speed = fastest.max(self.speed + Speed(inputs.ax.0) / 200);

        let target = self.speed - self.speed * tuning.abs_initial_slip();
        self.abs_active = self.calibration.abs
            && inputs.master_pressure > tuning.pedal_threshold_bar()
            && self.speed > tuning.abs_min_speed_mps()
            && (self.abs_active || speeds.iter().any(|&speed| speed < target));
        if !self.abs_active {
            return Outputs::PASSIVE;
        }
        let opening = speeds.map(|speed| tuning.abs_opening_per_mps() * (speed - target));
        Outputs {
            inlet: opening.map(|share| (share / 4).within(Ratio::ZERO, Ratio::ONE)),
            outlet: opening.map(|share| (-share).within(Ratio::ZERO, Ratio::ONE)),
            pump_on: true,
            ..Outputs::PASSIVE
        }
    }

    /// The values of [`SIGNAL_NAMES`] after the last step.
    pub fn signals(&self) -> [Fix; SIGNAL_NAMES.len()] {
        let abs_active = Fix::from(self.abs_active);
        [abs_active, Fix::ZERO, self.speed.0, Fix::ZERO, Fix::ZERO]
    }
}
