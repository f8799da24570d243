//! What passes between rig and controller, and how it all becomes the rows of a trace.

mod clock;
mod columns;
mod interface;
mod tracking;

pub use clock::{Clock, PERIOD_GRAIN_US, seconds};
pub use columns::{Frame, Layout, sideslip_rad};
pub use interface::{Command, DriveSensed, Sensed, WheelSensed};
pub use tracking::{Tracking, task_for};
