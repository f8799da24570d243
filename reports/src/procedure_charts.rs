//! The charts of regulation and ISO procedures.
//!
//! A procedure hands over what it measured: labelled curves, results, limits and readings. The
//! colours, line styles and axes are chosen here.

mod braking;
mod figure;
mod overlay;
mod sides;
mod warning_lamp;

pub use braking::{AxleStops, RepeatedStops, StopCurves};
pub use figure::{Curve, Figure, Reading};
pub use overlay::{is_overlaid, overlay};
pub use sides::{Direction, RunsPerSide};
pub use warning_lamp::LampDrive;
