//! One signal of a log that is no table, for a driver's profile.

use std::path::Path;

use brakebench_interface::seconds;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use super::formats::{self, Request};
use super::time_stamps::spread_rounded;
use crate::store::Spill;
use crate::{Database, LogTime, MappedSignal};

/// The samples of one signal in an MDF file or a CAN log, in the file's own unit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RecordedColumn {
    /// The unit that the file states.
    pub unit: Option<String>,
    /// `[time_s, value]`, with rising times. A CAN log's count from its first frame, so that the
    /// signals of one log stay in step.
    pub points: Vec<[f64; 2]>,
    /// The time of that frame, or of a channel's first sample.
    pub first_row_s: f64,
    /// What was assumed or left out.
    pub warnings: Vec<String>,
}

impl RecordedColumn {
    /// Whether the file at `path` is to be read in this way, and not as a table.
    pub fn is_needed_for(path: &Path) -> bool {
        formats::recognised(path).is_some()
    }

    /// Reads the `column` of `signal`.
    pub fn read(path: &Path, signal: MappedSignal, database: &Database) -> Result<Self, Error> {
        let request = Request {
            path,
            time: &LogTime::default(),
            mapped: Some(&[signal]),
            database,
            spill: &Spill::new(),
        };
        let mut warnings = Vec::new();
        let mut recording = (formats::of(path).read)(request, &mut warnings)?;
        let spread = spread_rounded(&mut recording.signals);
        warnings.extend(spread.map_err(|cause| Error::in_file(path, cause))?);
        let mut raw = recording.signals.remove(0);
        warnings.extend(raw.drop_infinite());

        let zero_s = recording.first_row_s + recording.lead_s;
        let times_s = (raw.times_us.iter()).map(|time_us| zero_s + seconds(time_us));
        let mut points = Vec::from_iter(times_s.zip(raw.values.iter()).map(<[f64; 2]>::from));
        points.dedup_by_key(|[time_s, _]| *time_s);
        Ok(Self {
            unit: raw.unit,
            points,
            first_row_s: recording.first_row_s,
            warnings,
        })
    }
}
