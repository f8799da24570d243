//! Files that are no log that the bench reads. They are named as such, and not tried as CSV.

use std::path::Path;

use brakebench_text::Error;

use super::{Format, is_utf16, start_of};

pub(super) const FORMAT: Format = Format {
    recognises: |_, start| kind(start).is_some() || is_binary(start),
    read: |request, _| Err(refusal(request.path)),
    list: |path, _| Err(refusal(path)),
};

/// What engineers try, by its first bytes.
const KINDS: [(&[u8], &str); 11] = [
    (b"PK\x03\x04", "a ZIP archive or an Excel workbook"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"\x1f\x8b", "packed with gzip"),
    (b"7z\xbc\xaf", "a 7-Zip archive"),
    (b"MATLAB 5.0 MAT", "a MATLAB file"),
    (b"MATLAB 7.3 MAT", "a MATLAB file"),
    (b"\x89HDF", "an HDF5 file"),
    (b"TDSm", "a TDMS file"),
    (b"PAR1\x15", "a Parquet file"),
    (b"#ROSBAG", "a ROS bag"),
    (b"\xd4\xc3\xb2\xa1", "a packet capture"),
];

fn kind(start: &[u8]) -> Option<&'static str> {
    let known = KINDS.iter().find(|(bytes, _)| start.starts_with(bytes));
    known.map(|&(_, kind)| kind)
}

/// Random bytes have one such code in ten. A text may have a few, and zeros where its logger stopped.
fn is_binary(start: &[u8]) -> bool {
    let written = start.iter().rposition(|&byte| byte != 0);
    let start = &start[..written.map_or(start.len(), |last| last + 1)];
    let is_code = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    !is_utf16(start) && 20 * start.iter().filter(is_code).count() > start.len().max(40)
}

pub(super) fn refusal(path: &Path) -> Error {
    let start = start_of(path);
    let what = match kind(&start) {
        Some(kind) => format!("it is {kind}"),
        None if start.trim_ascii().is_empty() => "it is empty".into(),
        None if is_binary(&start) => "its format is unknown".into(),
        None => "its format is unknown, as it has no frames and no table of numbers".into(),
    };
    let known = "CSV, VBOX, MDF, candump, ASC, BLF and TRC";
    Error::in_file(path, format!("{what}; the bench reads logs as {known}"))
}
