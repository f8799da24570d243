//! Reports on a controller's source: what the scenarios reach of it, and which bugs in it they catch.

mod coverage;
mod coverage_files;
mod mutation;

pub use coverage::{CoverageReport, CoveredFile, CoveredLine};
pub use mutation::{ChangeOutcome, MutationReport, TriedChange};
