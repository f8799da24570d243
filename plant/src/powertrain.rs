//! What describes a powertrain, and what it is asked for.

pub(crate) mod battery;
pub(crate) mod driveline;
pub(crate) mod gearbox;

use std::f64::consts::TAU;

use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

pub use battery::Battery;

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
    /// What drives the car. With `electric-per-wheel`, the figures are those of all motors
    /// together.
    pub motor: Motor,
    /// The torque curve at full pedal, as 2 to 64 pairs `[rpm, torque]`. The last speed is that of
    /// the limiter.
    pub torque_nm: Vec<[f64; 2]>,
    /// The braking torque with the pedal released: an engine's drag at the limiter, or a motor's
    /// regeneration.
    pub overrun_nm: f64,
    /// The time constant with which torque follows the demand.
    pub torque_lag_ms: f64,
    /// The share of an engine's full torque that needs boost.
    pub turbo_share: f64,
    /// The time constant of an engine's boost.
    pub turbo_lag_ms: f64,
    /// The idle speed of an engine.
    pub idle_rpm: f64,
    /// The moment of inertia of everything that turns with the engine or motors.
    pub inertia_kgm2: f64,
    /// The torque capacity of an engine's clutch.
    pub clutch_nm: f64,
    /// The ratios of the forward gears, from first to last. Reverse has the ratio of first.
    pub gear_ratios: Vec<f64>,
    /// The final drive ratio.
    pub final_drive: f64,
    /// How long the clutch is open during a gear shift.
    pub shift_s: f64,
    /// The efficiency of the drivetrain, in either direction.
    pub efficiency: f64,
    /// The torsional stiffness of all half-shafts together.
    pub shaft_nm_per_rad: f64,
    /// The torsional damping of all half-shafts together.
    pub shaft_nms_per_rad: f64,
    /// The battery of an electric car. Without it, only the motors limit regeneration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub battery: Option<Battery>,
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
