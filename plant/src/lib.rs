//! Vehicle, tyre, road and brake physics for the brakebench test bench.
//!
//! Axes are ISO 8855: x forward, y left, z up, a left turn positive. Slip is negative under
//! braking and −1 when locked. Per-wheel arrays are in the order of [`WHEELS`].

mod car;
mod road;
pub mod tyre;

pub use car::{Actuator, Car, Deviation, Model, Vehicle};
pub use road::{Patch, Road, Surface};

/// Wheel names, in the order of every per-wheel array.
pub const WHEELS: [&str; 4] = ["fl", "fr", "rl", "rr"];

/// Acceleration of gravity, as UN R13-H takes it.
pub const GRAVITY_MPS2: f64 = 9.81;
