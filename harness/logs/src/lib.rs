//! Named signals over time: the trace of a run, and measured logs with their column maps.

mod column_map;
mod log;
mod sampled;
mod sheet;
pub mod statistics;
mod trace;
mod unit;

pub use column_map::{ColumnMap, LogTime, MappedSignal};
pub use log::{Cursor, Log, Signal};
pub use sampled::Sampled;
pub use sheet::{MAX_SHEET_BYTES, Sheet};
pub use trace::{Column, Trace, spreadsheet_text};
pub use unit::Unit;
