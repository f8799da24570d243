//! The file formats of logs. To add one, write a module beside `csv.rs` that defines a [`Format`],
//! and name it in [`FORMATS`]. Units, gaps and the limits of physics are handled for all alike.

mod can;
mod csv;
mod mdf;
mod unknown;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use brakebench_text::{Error, has_extension};

use super::{Contents, RawSignal};
use crate::store::Spill;
use crate::{Database, LogTime, MappedSignal};

/// The first that recognises a file reads it. CSV has no signature, so it takes what is left.
const FORMATS: &[Format] = &[
    mdf::FORMAT,
    can::BLF,
    can::TRC,
    can::ASC,
    can::CANDUMP,
    unknown::FORMAT,
];

/// A format shows within this much of a file.
const START_BYTES: u64 = 16 << 10;

pub(super) struct Format {
    /// Whether a file is of this format, by its name or its first bytes.
    recognises: fn(&Path, &[u8]) -> bool,
    /// The samples as the file holds them. It adds a warning for whatever it has to assume.
    pub read: fn(Request<'_>, &mut Vec<String>) -> Result<Recording, Error>,
    /// Every signal that a map could name.
    pub list: fn(&Path, &Database) -> Result<Contents, Error>,
}

/// What to read from a file.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub path: &'a Path,
    pub time: &'a LogTime,
    /// The signals of the map. Without a map, every column is read under its own name.
    pub mapped: Option<&'a [MappedSignal]>,
    pub database: &'a Database,
    /// Where the samples of a long log go.
    pub spill: &'a Arc<Spill>,
}

/// What was read.
#[derive(Default)]
pub(super) struct Recording {
    pub signals: Vec<RawSignal>,
    /// How long after the first frame of a CAN log their time 0 is.
    pub lead_s: f64,
    /// The time of the first sample on the clock of an MDF file.
    pub first_row_s: f64,
}

/// Nothing, if the file cannot be read. Its reader then says why.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start));
    }
    start
}

/// The format of a file that is no table.
pub(super) fn recognised(path: &Path) -> Option<&'static Format> {
    let start = start_of(path);
    (FORMATS.iter()).find(|format| path.is_file() && (format.recognises)(path, &start))
}

pub(super) fn of(path: &Path) -> &'static Format {
    recognised(path).unwrap_or(&csv::FORMAT)
}

fn is_utf16(start: &[u8]) -> bool {
    start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff")
}

/// The little-endian number in the `N` bytes from `offset`, or zero.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> u64 {
    let mut word = [0; 8];
    word[..N].copy_from_slice(bytes.get(offset..offset + N).unwrap_or(&[0; N]));
    u64::from_le_bytes(word)
}

fn unreadable(cause: std::io::Error) -> String {
    format!("cannot be read: {cause}")
}

/// An error about one signal of the log at `path`, at its line in the map if it has one.
fn signal_error(path: &Path, signal: &MappedSignal, cause: String) -> Error {
    match &signal.origin {
        Some(origin) => origin.error(format!("{}: {cause}", path.display())),
        None => Error::in_file(path, cause),
    }
}

/// Leaves of `all` those that are preferred, if any are.
fn prefer<T>(all: &mut Vec<T>, is_preferred: impl Fn(&T) -> bool) {
    if all.iter().any(&is_preferred) {
        all.retain(is_preferred);
    }
}
