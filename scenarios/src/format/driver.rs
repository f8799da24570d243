//! `[driver]`.

use super::keys::{Keys, Section};
use crate::{Error, Profile};

table! {
    /// The `[driver]` table.
    pub struct Driver {
        /// Speed at time 0; negative in reverse.
        speed_kph: f64 = 100.0, -100.0..=400.0;
        /// Heading at time 0, from world x towards y.
        heading_deg: f64 = 0.0, -360.0..=360.0;
        /// Master-cylinder pressure.
        brake_bar: Profile = Profile::Constant(0.0), 0.0..=400.0;
        /// Steering-wheel angle; positive to the left.
        steering_wheel_deg: Profile = Profile::Constant(0.0), -1080.0..=1080.0;
        /// Whether to hold the initial speed until the pedal moves.
        hold_speed: bool = false;
        /// Whether to steer against any drift from the initial line.
        correct_steering: bool = false;
        /// The correcting driver's reaction time.
        reaction_s: f64 = 0.3, 0.0..=5.0;
        /// The correcting driver's fastest steering.
        steering_rate_degps: f64 = 500.0, 1.0..=5000.0;
        /// How long the car is driven before time 0.
        warm_up_s: f64 = 0.0, 0.0..=600.0;
        /// When the controller has no power.
        ignition_off_s: crate::IgnitionOff = crate::IgnitionOff::default();
    }
}

plain_section!(Driver);
