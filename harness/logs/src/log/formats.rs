//! The file formats of logs. To add one, write a module beside `csv.rs` that defines a [`Format`],
//! and name it in [`FORMATS`]. Units, gaps and the limits of physics are handled for all alike.

mod csv;
mod mdf;

use std::path::Path;

use brakebench_text::Error;

use super::RawSignal;
use crate::{LogTime, MappedSignal};

/// The first that recognises a file reads it. CSV has no signature, so it comes last.
const FORMATS: &[Format] = &[mdf::FORMAT, csv::FORMAT];

struct Format {
    /// Whether a file is of this format, by its name or its first bytes.
    recognises: fn(&Path) -> bool,
    /// The samples as the file holds them. It adds a warning for whatever it has to assume.
    read: fn(Request<'_>, &mut Vec<String>) -> Result<Vec<RawSignal>, Error>,
}

/// What to read from a file.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub path: &'a Path,
    pub time: &'a LogTime,
    /// The signals of the map. Without a map, every column is read under its own name.
    pub mapped: Option<&'a [MappedSignal]>,
}

pub(super) fn read(
    request: Request<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<RawSignal>, Error> {
    let format = FORMATS
        .iter()
        .find(|format| (format.recognises)(request.path));
    (format.expect("any file is tried as CSV").read)(request, warnings)
}
