//! Vehicle, tyre, road and brake physics for the brakebench test bench.
//!
//! Axes are ISO 8855: x forward, y left, z up, a left turn positive. Slip is negative under
//! braking and −1 when locked. Per-wheel arrays are in the order of [`WHEELS`].

mod actuator;
mod batch;
mod body;
mod by_wire;
mod car;
mod deviation;
mod dynamics;
mod fleet;
mod hydraulics;
mod lanes;
mod lift;
mod limit;
mod powertrain;
mod ride;
mod road;
mod signals;
mod stance;
mod step;
mod suspension;
mod tipping;
pub mod tyre;
mod wheel;

pub use actuator::{Actuator, BrakeKind, CircuitSplit};
pub use batch::{Batch, Instructions, Shape, Width};
pub use by_wire::{Electromechanical, Plunger};
pub use car::{Car, Integrator, Model, Vehicle};
pub use deviation::Deviation;
pub use hydraulics::Orifice;
pub use lift::{Lift, LiftWatch, WheelPair};
pub use limit::Start;
pub use powertrain::{Battery, Gear, Motor, Powertrain, RADPS_PER_RPM, TorqueRequest};
pub use road::{Bump, Ground, Patch, Relief, Road, Roughness, SideWind, Surface};
pub use signals::{
    Input, Measurable, PowertrainTruth, RideTruth, Truth, Valves, WireInput, WireTruth,
};
pub use suspension::{Axle, Characteristic, Steering, Suspension, SuspensionError};

/// Wheel names, in the order of every per-wheel array.
pub const WHEELS: [&str; 4] = ["fl", "fr", "rl", "rr"];

/// Acceleration of gravity, as UN R13-H takes it.
pub const GRAVITY_MPS2: f64 = 9.81;
