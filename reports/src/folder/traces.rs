//! Which traces the output folder holds.

use super::{TRACE, TRACE_MF4};
use crate::Verdict;
use serde::{Deserialize, Serialize};

/// Which traces are written, and in what form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TracePolicy {
    /// No trace.
    None,
    /// The `trace.csv` of each scenario that did not pass.
    Failed,
    /// Every `trace.csv`.
    #[default]
    #[serde(rename = "csv")]
    All,
    /// Every `trace.csv`, and a `trace.mf4` beside it.
    #[serde(rename = "mf4", alias = "mdf", alias = "mdf4")]
    WithMf4,
}

impl TracePolicy {
    /// Whether the trace of a scenario with this verdict is written.
    pub fn keeps(self, verdict: Verdict) -> bool {
        match self {
            Self::None => false,
            Self::Failed => verdict != Verdict::Pass,
            Self::All | Self::WithMf4 => true,
        }
    }

    /// Whether any scenario could get `file`.
    pub(super) fn may_write(self, file: &str) -> bool {
        match file {
            TRACE => self != Self::None,
            TRACE_MF4 => self == Self::WithMf4,
            _ => true,
        }
    }
}
