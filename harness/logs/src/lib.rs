//! Named signals over time: the trace of a run, and measured logs with their column maps.

mod code_text;
mod column_map;
mod csv_table;
mod dbc;
mod dead_signals;
mod log;
mod name_words;
mod sampled;
pub mod statistics;
mod store;
mod trace;
mod unit;

pub use column_map::{ColumnMap, LogTime, MappedSignal};
pub use csv_table::{CsvTable, MAX_CSV_BYTES};
pub use dbc::Database;
pub use dead_signals::{DeadSignal, dead_signals};
pub use log::{Contents, Cursor, ListedSignal, Log, RecordedColumn, Signal, Timing};
pub use name_words::name_words;
pub use sampled::{Sampled, Values};
pub use store::{Column, StoredColumn};
pub use trace::{Trace, spreadsheet_text};
pub use unit::Unit;
