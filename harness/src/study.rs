//! Work that takes several runs: suites, comparisons and baselines.

pub mod baseline;
pub mod campaign;
pub mod fit;
mod log_conditions;
mod measured;
mod other_side;
mod period;
mod presentation;
pub mod procedure;
mod reference_stops;
pub mod replay;
mod samples;
mod statistics;
mod suite;
mod task_charts;
mod tyre_page;

pub use measured::{Judged, check_wheels, judge_logs};
pub use other_side::OtherSide;
pub use procedure::{check_names, outcome, outcomes};
pub use samples::Samples;
pub use suite::{Aim, Case, Studied, Suite};
pub use tyre_page::tyre_page;

/// The most seeds that one scenario of a suite runs with.
pub const MAX_SEEDS: usize = 10_000;
