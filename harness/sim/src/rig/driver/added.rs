//! Pedals and steering from outside the scenario.

use brakebench_scenarios::Scenario;

use super::Controls;

/// What another simulator adds to the actions of the scenario's driver.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Added {
    /// Master-cylinder pressure.
    pub brake_bar: f64,
    /// Positive to the left.
    pub steering_wheel_deg: f64,
    /// Of the pedal's travel.
    pub accelerator_percent: f64,
}

impl Added {
    /// The ends of each control's travel, as far as a scenario's own keys may go.
    pub fn most(scenario: &Scenario) -> Self {
        Self {
            brake_bar: 400.0,
            steering_wheel_deg: (90.0 * scenario.true_vehicle().steering_ratio).min(1080.0),
            accelerator_percent: 100.0,
        }
    }

    pub(super) fn to_controls(self, own: Controls, most: &Self) -> Controls {
        Controls {
            steering_wheel_deg: (own.steering_wheel_deg + self.steering_wheel_deg)
                .clamp(-most.steering_wheel_deg, most.steering_wheel_deg),
            master_pressure_bar: (own.master_pressure_bar + self.brake_bar).min(most.brake_bar),
        }
    }

    pub(super) fn to_accelerator(self, own: f32) -> f32 {
        (own + (self.accelerator_percent / 100.0) as f32).min(1.0)
    }
}
