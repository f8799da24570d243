//! Reading a user's text file.

use std::{fs, io, path::Path};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::{Error, Kind, Origin};

/// The size limit of scenario, vehicle, tyre and calibration files.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// Detection is slow, and a long log with one `°` in its header need not all go through it.
const SAMPLE_BYTES: usize = 256 << 10;

/// The text of a file of at most `max_bytes`, in UTF-8, UTF-16 or a Windows code page.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, Error> {
    let bytes = read_bytes(path, max_bytes)
        .map_err(|cause| Error::in_file(path, format!("cannot be read: {cause}")))?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let sample = bytes
        .len()
        .min(Encoding::ascii_valid_up_to(&bytes) + SAMPLE_BYTES);
    detector.feed(&bytes[..sample], sample == bytes.len());
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(&bytes);
    // Spreadsheets on a Mac may end lines with a carriage return alone.
    Ok(match text.contains('\n') {
        true => text.into_owned(),
        false => text.replace('\r', "\n"),
    })
}

fn read_bytes(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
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
    fs::read(path)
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
