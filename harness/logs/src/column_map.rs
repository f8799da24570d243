//! Which column of a log is which signal, in what unit and with what sign.

use brakebench_text::Origin;

use crate::{Database, Unit};

/// The `[time]` and `[signals]` tables of a map file, and its DBC files.
#[derive(Clone, Debug, Default)]
pub struct ColumnMap {
    /// When the rows were recorded.
    pub time: LogTime,
    /// The signals to read. With none, every column is a signal of its own name.
    pub signals: Vec<MappedSignal>,
    /// What decodes CAN frames.
    pub database: Database,
}

/// When a log's rows were recorded, and which of them to use.
#[derive(Clone, Debug)]
pub struct LogTime {
    /// The column of time stamps.
    pub column: String,
    /// Its unit, if the map gives it.
    pub unit: Option<Unit>,
    /// Whether its numbers are clock times, such as 130509.25.
    pub is_hhmmss: bool,
    /// The time between rows, in place of a column.
    pub period_ms: Option<f64>,
    /// Whether the rows are evenly spaced, however much their stamps jitter.
    pub even: bool,
    /// The start of the part to use, counted from the first row.
    pub from_s: f64,
    /// Its end.
    pub to_s: Option<f64>,
    /// The longest time without a sample that is bridged.
    pub max_gap_s: Option<f64>,
}

/// One signal and where it comes from.
#[derive(Clone, Debug)]
pub struct MappedSignal {
    /// Its name in traces, which ends in its unit.
    pub name: String,
    /// The log's column. With none, the signal is the constant `offset`.
    pub column: Option<String>,
    /// The column's unit, if the map gives it.
    pub unit: Option<Unit>,
    /// Sign and scale, applied after converting the unit.
    pub factor: f64,
    /// Added last.
    pub offset: f64,
    /// Whether it steps from sample to sample, if the map says.
    pub hold: Option<bool>,
    /// Its line in the map.
    pub origin: Option<Origin>,
}

impl Default for LogTime {
    fn default() -> Self {
        Self {
            column: "time_s".into(),
            unit: None,
            is_hhmmss: false,
            period_ms: None,
            even: false,
            from_s: 0.0,
            to_s: None,
            max_gap_s: None,
        }
    }
}

impl MappedSignal {
    /// The signal `name`, which `column` holds as it is.
    pub fn plain(name: impl Into<String>, column: Option<String>) -> Self {
        Self {
            name: name.into(),
            column,
            unit: None,
            factor: 1.0,
            offset: 0.0,
            hold: None,
            origin: None,
        }
    }
}
