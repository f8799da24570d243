//! What the handling tests after ISO standards, and the fishhook, have in common.

pub mod pedal_steps;
pub mod runs;
pub mod signals;
pub mod steering_run;
