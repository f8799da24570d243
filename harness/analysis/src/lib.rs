//! The commands of the bench, and the work behind them: suites, baselines, campaigns and replay.

pub mod baseline;
mod calibration;
pub mod campaign;
pub mod commands;
mod counterpart;
mod coverage;
mod log_conditions;
mod map_draft;
mod measured;
mod mutation;
mod parallel;
mod period;
mod reference_stops;
pub mod replay;
mod run_charts;
mod run_result;
mod samples;
mod statistics;
mod suite;
mod tyre_report;

pub use counterpart::Counterpart;
pub use mutation::Gate;
pub use samples::MetricsBySeed;
pub use suite::{BaselineUse, Case, CaseResult, Suite};

/// The most seeds that one scenario of a suite runs with.
pub const MAX_SEEDS: usize = 10_000;
