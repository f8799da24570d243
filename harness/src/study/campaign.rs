//! Many runs of one scenario with varied keys: sweeps, searches for a failure, and margins.

mod design;
mod digest;
mod finished;
mod margin;
mod merge;
mod rows;
mod score;
mod search;
mod shrink;
mod space;
mod sweep;
mod sweep_page;

use brakebench_reports::OutputError;

pub use design::{Design, Sampling, Shard};
pub use margin::{Margin, Walk};
pub use merge::merge;
pub use search::{Found, Search, Searched};
pub use space::{Point, Space};
pub use sweep::Sweep;

/// What keeps a campaign from its results.
#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    /// Bad input.
    #[error(transparent)]
    Input(#[from] brakebench_scenarios::Error),
    /// The results cannot be written.
    #[error(transparent)]
    Output(#[from] OutputError),
}
