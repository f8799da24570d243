//! Reading a user's text file.

use std::fs::{self, File};
use std::io::{self, BufRead, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::{Error, Kind, Origin};

/// The size limit of scenario, vehicle, tyre and calibration files.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// Detection is slow, and a long log with one `°` in its header need not all go through it.
const SAMPLE_BYTES: u64 = 256 << 10;

/// The text of a file of at most `max_bytes`, in UTF-8, UTF-16 or a Windows code page.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, Error> {
    let read = || {
        let mut bytes = Vec::new();
        open_within(path, max_bytes)?.read_to_end(&mut bytes)?;
        Ok(with_line_feeds(
            encoding_of(&bytes[..])?.decode(&bytes).0.into_owned(),
        ))
    };
    read().map_err(|cause| unreadable(path, &cause))
}

pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::in_file(path, format!("cannot be read: {cause}"))
}

/// The likeliest encoding, which a byte order mark overrules.
pub(crate) fn encoding_of(mut bytes: impl BufRead) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut sample = Vec::new();
    loop {
        let piece = bytes.fill_buf()?;
        let ascii = Encoding::ascii_valid_up_to(piece);
        if ascii == 0 {
            break;
        }
        // The detector looks back two letters.
        sample.extend(&piece[ascii.saturating_sub(2)..ascii]);
        sample.drain(..sample.len().saturating_sub(2));
        bytes.consume(ascii);
    }
    (&mut bytes).take(SAMPLE_BYTES).read_to_end(&mut sample)?;
    detector.feed(&sample, bytes.fill_buf()?.is_empty());
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// Spreadsheets on a Mac may end lines with a carriage return alone.
pub(crate) fn with_line_feeds(text: String) -> String {
    match text.contains('\n') {
        true => text,
        false => text.replace('\r', "\n"),
    }
}

pub(crate) fn open_within(path: &Path, max_bytes: u64) -> io::Result<File> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    if metadata.len() > max_bytes {
        let size = metadata.len();
        return Err(io::Error::other(format!(
            "it has {size} bytes, and the limit is {max_bytes}"
        )));
    }
    File::open(path)
}

/// Whether the name of `path` ends in a dot and `extension`, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// A whole input file, ready to be pointed into.
pub fn open(path: &Path) -> Result<Origin, Error> {
    Origin::read(path, MAX_FILE_BYTES)
}

impl Origin {
    /// A whole file of at most `max_bytes`, ready to be pointed into.
    pub fn read(path: &Path, max_bytes: u64) -> Result<Self, Error> {
        Ok(Self::of_text(path, read_text(path, max_bytes)?))
    }

    /// The same for a `text` that was read already, such as from within an archive.
    pub fn of_text(path: &Path, text: String) -> Self {
        Self::new(Kind::File, path, text)
    }
}
