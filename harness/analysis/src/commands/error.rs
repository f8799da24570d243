//! How a command ends.

use brakebench_reports::OutputError;
use brakebench_text::Error;

use crate::campaign::CampaignError;

/// How a command ends, as its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// Everything that was applicable passed.
    Passed = 0,
    /// Something did not.
    Failed = 1,
    /// Nothing ran.
    BadInput = 2,
    /// A run or its output could not be completed.
    Incomplete = 3,
}

/// What stops a command.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// Bad input.
    #[error(transparent)]
    Input(#[from] Error),
    /// The results cannot be written.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// The context's interrupt was requested.
    #[error("the command was interrupted")]
    Interrupted,
    /// Anything else that keeps it from finishing.
    #[error("{0}")]
    Incomplete(String),
}

impl CommandError {
    /// Bad input that belongs to no file.
    pub fn usage(cause: impl Into<String>) -> Self {
        Self::Input(Error::new(cause))
    }

    /// How the command ends.
    pub fn exit(&self) -> Exit {
        match self {
            Self::Input(_) | Self::Output(OutputError::Name { .. }) => Exit::BadInput,
            Self::Output(_) | Self::Interrupted | Self::Incomplete(_) => Exit::Incomplete,
        }
    }
}

impl From<CampaignError> for CommandError {
    fn from(error: CampaignError) -> Self {
        match error {
            CampaignError::Input(error) => error.into(),
            CampaignError::Output(error) => error.into(),
            CampaignError::ControllerChanged(_) => Self::Incomplete(error.to_string()),
        }
    }
}
