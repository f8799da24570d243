//! The keys of `[driver]` that make something happen in the course of a run.

use brakebench_text::Error;
use serde::Serialize;

use super::keys::{Field, Key, choose};
use crate::input::tree::Node;
use crate::{Driver, Profile};

/// One such key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct DriverInput(&'static str);

impl DriverInput {
    /// The brake pedal.
    pub const BRAKE: Self = Self("brake_bar");
    /// The steering wheel.
    pub const STEERING: Self = Self("steering_wheel_deg");
    /// The accelerator pedal.
    pub const ACCELERATOR: Self = Self("accelerator_percent");
    /// The speed that the driver keeps.
    pub const TARGET_SPEED: Self = Self("target_speed_kph");
    /// The vehicle ahead.
    pub const LEAD: Self = Self("lead");
    /// The path.
    pub const PATH: Self = Self("path");
    /// The times without power.
    pub const IGNITION: Self = Self("ignition_off_s");
    /// The end of holding the speed, with the accelerator left where it is.
    pub const KEEP_THROTTLE: Self = Self("keep_throttle_from_s");
    /// The end of holding the speed, with the accelerator released.
    pub const COAST: Self = Self("coast_from_s");
    const BRAKE_TORQUES: [Self; 4] = [
        Self("brake_fl_nm"),
        Self("brake_fr_nm"),
        Self("brake_rl_nm"),
        Self("brake_rr_nm"),
    ];
    const DRIVE_TORQUES: [Self; 4] = [
        Self("drive_fl_nm"),
        Self("drive_fr_nm"),
        Self("drive_rl_nm"),
        Self("drive_rr_nm"),
    ];

    fn all() -> impl Iterator<Item = Self> {
        let single = [
            Self::BRAKE,
            Self::STEERING,
            Self::ACCELERATOR,
            Self::TARGET_SPEED,
            Self::LEAD,
            Self::PATH,
            Self::IGNITION,
            Self::KEEP_THROTTLE,
            Self::COAST,
        ];
        (single.into_iter())
            .chain(Self::BRAKE_TORQUES)
            .chain(Self::DRIVE_TORQUES)
    }

    /// Its key under `[driver]`.
    pub fn key(self) -> &'static str {
        self.0
    }
}

impl Driver {
    /// The pedals, the steering wheel and the wheel torques.
    pub fn controls(&self) -> impl Iterator<Item = (DriverInput, &Profile)> {
        let main = [
            (DriverInput::BRAKE, &self.brake_bar),
            (DriverInput::STEERING, &self.steering_wheel_deg),
            (DriverInput::ACCELERATOR, &self.accelerator_percent),
        ];
        (main.into_iter())
            .chain(DriverInput::BRAKE_TORQUES.into_iter().zip(self.brake_nm()))
            .chain(DriverInput::DRIVE_TORQUES.into_iter().zip(self.drive_nm()))
    }

    /// The speeds that the driver follows.
    pub fn speeds(&self) -> impl Iterator<Item = (DriverInput, &Profile)> {
        let lead_kph = self.lead.as_ref().and_then(|lead| lead.speed_kph.as_ref());
        let speeds = [
            (DriverInput::TARGET_SPEED, self.target_speed_kph.as_ref()),
            (DriverInput::LEAD, lead_kph),
        ];
        (speeds.into_iter()).filter_map(|(input, speed_kph)| Some((input, speed_kph?)))
    }
}

several_named!(
    DriverInput,
    Vec::from_iter(DriverInput::all().map(|input| (input.0, input)))
);
