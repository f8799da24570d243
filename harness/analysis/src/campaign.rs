//! Many runs of one scenario with varied keys: sweeps, searches for a failure, and margins.

mod design;
mod margin;
mod merge;
mod row_statistics;
mod rows;
mod score;
mod search;
mod shrink;
mod space;
mod sweep;
mod sweep_file;
mod sweep_report;
mod sweep_result;
mod tally;

use brakebench_reports::OutputError;

pub use design::{Design, Sampling, Shard};
pub use margin::{Margin, Walk};
pub use merge::merge;
pub(crate) use rows::line as csv_line;
pub(crate) use score::{relative_margin, smallest_margin};
pub use search::{FoundFailure, Search, SearchOutcome};
pub(crate) use space::rounded;
pub use space::{Point, Space};
pub use sweep::{Progress, Sweep};
pub use sweep_file::SweepResults;

/// What keeps a campaign from its results.
#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    /// Bad input.
    #[error(transparent)]
    Input(#[from] brakebench_text::Error),
    /// The results cannot be written.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// The controller is not the one that the sweep began with. So many rows of that one stay.
    #[error(
        "the controller has changed during the sweep, is lost, or does not give the same run twice \
         (as with an uninitialised variable), so the sweep has stopped with {0} rows; the same command resumes it with the earlier controller, \
         and starts again with another"
    )]
    ControllerChanged(u64),
}
