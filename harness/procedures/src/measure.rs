//! The figures that the standards define, from the signals of a run or a log.

pub mod adhesion;
pub mod handling;
pub mod steer;

const AGAINST_STEERING: &str = "the car turns against its steering; steering, yaw rate and lateral acceleration must all be positive to the left";
