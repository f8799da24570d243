//! The regulation procedures: their signal processing, their limits, and whole runs.

mod braking_limits;
mod commands;
mod lamp;
mod made_up;
mod processing;
mod scope;
mod simulated;
mod steering_limits;
#[path = "../support/mod.rs"]
mod support;
mod wrong_logs;
