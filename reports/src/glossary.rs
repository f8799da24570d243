//! The words for metrics, signals and clauses, which reports and the manual share.

mod clauses;
mod metrics;
mod signals;

pub use clauses::requirement_title;
pub(crate) use metrics::is_effort;
pub use metrics::{MetricTerm, title_of};
pub use signals::TRUE_SIGNALS;
pub(crate) use signals::signal_meanings;
