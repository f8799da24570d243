//! What a log holds, for those who have no map of it yet.

use std::path::Path;

use brakebench_text::Error;

use super::formats;
use crate::Database;

/// Every signal of a log that a map could name.
pub struct Contents {
    /// The name of its format.
    pub format: &'static str,
    /// Where its times are.
    pub timing: Timing,
    /// In the order of the file, or of its DBC files.
    pub signals: Vec<ListedSignal>,
    /// What could not be listed.
    pub warnings: Vec<String>,
}

/// Where the times of a log are.
#[derive(Clone, Debug, PartialEq)]
pub enum Timing {
    /// The format has them beside the signals.
    Own,
    /// In a column of a table.
    Column {
        /// As a map names it.
        name: String,
        /// The unit that its numbers suggest, if the file states none that is known.
        guessed_unit: Option<&'static str>,
    },
    /// No column looks like time.
    Missing,
}

/// One signal of [`Contents`], in the file's own unit.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedSignal {
    /// As a map names it.
    pub column: String,
    /// As the file states it.
    pub unit: Option<String>,
    /// How many valid samples it has.
    pub samples: u64,
    /// Their mean rate.
    pub rate_hz: Option<f64>,
    /// The least and the most of them.
    pub range: Option<[f64; 2]>,
}

impl Contents {
    /// Reads the whole log. CAN frames are decoded by `database`.
    pub fn read(path: &Path, database: &Database) -> Result<Self, Error> {
        (formats::of(path).list)(path, database)
    }

    pub(super) fn new(format: &'static str) -> Self {
        Self {
            format,
            timing: Timing::Own,
            signals: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// The figures of a signal's samples, which it does not keep.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    samples: u64,
    /// The first and the last, in any unit.
    stamps: [f64; 2],
    range: [f64; 2],
}

impl Tally {
    #[inline]
    pub fn add(&mut self, stamp: f64, value: f64) {
        if !value.is_finite() {
            return;
        } else if self.samples == 0 {
            (self.stamps[0], self.range) = (stamp, [value; 2]);
        }
        self.samples += 1;
        self.stamps[1] = stamp;
        self.range = [self.range[0].min(value), self.range[1].max(value)];
    }

    /// The mean time between samples, in the unit of the stamps.
    pub fn step(&self) -> Option<f64> {
        let step = (self.stamps[1] - self.stamps[0]) / (self.samples as f64 - 1.0);
        (step > 0.0 && step.is_finite()).then_some(step)
    }

    pub fn listed(&self, column: String, unit: Option<String>, stamp_s: f64) -> ListedSignal {
        ListedSignal {
            column,
            unit,
            samples: self.samples,
            rate_hz: self.step().map(|step| 1.0 / (step * stamp_s)),
            range: (self.samples > 0).then_some(self.range),
        }
    }
}
