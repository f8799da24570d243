//! The two traits that every controller goes through, and how they fail.

use std::fmt;

use crate::{Command, Description, Sensed, Setup};

/// A build of controller code. Each run starts its own [`Controller`] from it.
pub trait Software: Sync {
    /// What it is, and what it reports.
    fn describe(&self) -> &Description;

    /// A controller at power-on, which shares nothing with any other.
    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal>;
}

impl<S: Software + ?Sized> Software for Box<S> {
    fn describe(&self) -> &Description {
        (**self).describe()
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        (**self).start(setup)
    }
}

/// A running controller.
pub trait Controller {
    /// Runs one period. After a failure it is not called again.
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure>;

    /// Announces what the next steps will be given, where that is known, as in a replay. It lets a
    /// controller in another process take many steps in one round trip.
    #[doc(hidden)]
    fn foresee(&mut self, _coming: &mut dyn Iterator<Item = &Sensed>) {}

    /// Writes the values of [`Description::signals`] after the last step.
    fn signals(&self, _values: &mut [f64]) {}

    /// The ignition goes off. Returns the non-volatile memory, for the next [`Setup::memory`].
    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        Ok(Vec::new())
    }
}

/// Why a controller cannot go on, such as a crash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure(pub String);

impl From<Failure> for Refusal {
    fn from(Failure(cause): Failure) -> Self {
        let key = "controller".into();
        Self { key, cause }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.cause)
    }
}

/// Why a controller cannot start.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Refusal {
    /// The dotted scenario key at fault.
    pub key: String,
    /// What is wrong with it.
    pub cause: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Failure {}

impl std::error::Error for Refusal {}
