//! Text that users write and read: input files, errors that name file and line, and numbers in words.

mod display;
mod error;
mod file;
mod files_read;
mod suggest;
mod text_file;
pub mod xml;

pub use display::{counted, decimals, number, printable, quantity, signed, with_digits, with_unit};
pub use error::{Error, Kind, Origin, excerpt};
pub use file::{MAX_FILE_BYTES, has_extension, open, read_text};
pub use files_read::FilesRead;
pub use suggest::{closest, did_you_mean};
pub use text_file::TextFile;
