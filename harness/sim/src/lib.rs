//! One closed loop: a scenario and a controller go in, and an outcome comes out.

pub mod columns;
pub mod driver_task;
pub mod ecu;
pub mod exec;
pub mod judge;
pub mod rig;
pub mod run;
