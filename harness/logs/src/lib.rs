//! Named signals over time: the trace of a run, and measured logs with their column maps.

mod column_map;
mod csv_table;
mod dead_signals;
mod log;
mod sampled;
pub mod statistics;
mod trace;
mod unit;

pub use column_map::{ColumnMap, LogTime, MappedSignal};
pub use csv_table::{CsvTable, MAX_CSV_BYTES};
pub use dead_signals::{DeadSignal, dead_signals};
pub use log::{Cursor, Log, Signal};
pub use sampled::Sampled;
pub use trace::{Column, Trace, spreadsheet_text};
pub use unit::Unit;
