//! What describes a powertrain, and what it is asked for.

pub(crate) mod driveline;
pub(crate) mod gearbox;

use std::f64::consts::TAU;

use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

/// Radians a second in one revolution a minute.
pub const RADPS_PER_RPM: f64 = TAU / 60.0;

/// What drives the wheels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Motor {
    /// An engine, through a clutch, a gearbox and open differentials.
    Combustion,
    /// One electric motor, through open differentials.
    Electric,
    /// An electric motor for each driven wheel. The figures are those of all of them together.
    ElectricPerWheel,
}

/// Engine or motors, and all between them and the wheels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(deny_unknown_fields)]
pub struct Powertrain {
    /// What kind it is.
    pub motor: Motor,
    /// `[rpm, torque]` at full pedal, joined by straight lines. The last speed is the limiter's.
    pub torque_nm: Vec<[f64; 2]>,
    /// Braking with the pedal released: an engine's drag at its top speed, or a motor's regeneration.
    pub overrun_nm: f64,
    /// First-order lag of torque.
    pub torque_lag_ms: f64,
    /// The share of full torque that needs boost.
    pub turbo_share: f64,
    /// First-order lag of boost.
    pub turbo_lag_ms: f64,
    /// An engine's idle speed.
    pub idle_rpm: f64,
    /// Of all that turns with the engine or motors.
    pub inertia_kgm2: f64,
    /// The most that an engine's clutch passes.
    pub clutch_nm: f64,
    /// Forward gears, falling. Reverse has the ratio of first.
    pub gear_ratios: Vec<f64>,
    /// The ratio after the gearbox.
    pub final_drive: f64,
    /// How long the clutch is open in a shift.
    pub shift_s: f64,
    /// From engine to wheels, and from wheels to engine.
    pub efficiency: f64,
    /// All half-shafts together: wheel torque over their twist.
    pub shaft_nm_per_rad: f64,
    /// Their damping.
    pub shaft_nms_per_rad: f64,
}

impl Powertrain {
    /// The speed of the limiter.
    pub fn top_rpm(&self) -> f64 {
        self.torque_nm.last().map_or(0.0, |point| point[0])
    }

    /// The highest torque at any speed.
    pub fn peak_nm(&self) -> f64 {
        self.torque_nm
            .iter()
            .map(|point| point[1])
            .fold(0.0, f64::max)
    }

    /// Engine speed over wheel speed in a gear counted from 1; reverse is −1, and neutral gives 0.
    pub fn ratio(&self, gear: i8) -> f64 {
        let index = usize::from(gear.unsigned_abs()).saturating_sub(1);
        f64::from(gear.signum()) * self.gear_ratios[index] * self.final_drive
    }
}

/// The position of the gear lever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gear {
    /// The wheels are free.
    #[default]
    Neutral,
    /// Forwards, shifting by speed and pedal.
    Automatic,
    /// One gear, counted from 1. Beyond the last it is the last.
    Fixed(u8),
    /// Backwards.
    Reverse,
}

/// A controller's bounds on the drive torque at each wheel. Positive drives the way the gear does.
///
/// Where one engine drives several wheels, the strictest bound decides. `most_nm` wins over
/// `least_nm`. A `least_nm` of zero withdraws engine braking and regeneration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TorqueRequest {
    /// Raises the driver's demand to this.
    pub least_nm: [f32; 4],
    /// Lowers it to this.
    pub most_nm: [f32; 4],
}

impl TorqueRequest {
    /// Leaves the torque to the driver.
    pub const NONE: Self = Self {
        least_nm: [f32::NEG_INFINITY; 4],
        most_nm: [f32::INFINITY; 4],
    };
}
