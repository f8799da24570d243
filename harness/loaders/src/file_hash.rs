//! The hash of a controller's file. A library with debug information can take longer to read than
//! a run takes, so it is read once for all runs.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;

use xxhash_rust::xxh3::xxh3_64;

/// A file's hash, and what tells whether the file has changed since.
#[derive(Clone, Copy, Debug)]
pub struct FileHash {
    pub(super) hash: u64,
    stamp: ([u64; 3], [i64; 2]),
}

impl FileHash {
    /// `known` itself if that is still of this file, or else the hash of its content.
    pub fn of(mut file: &File, known: Option<Self>) -> io::Result<Self> {
        let now = file.metadata()?;
        let stamp = (
            [now.dev(), now.ino(), now.len()],
            [now.ctime(), now.ctime_nsec()],
        );
        if let Some(known) = known.filter(|known| known.stamp == stamp) {
            return Ok(known);
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(Self {
            hash: xxh3_64(&bytes),
            stamp,
        })
    }
}
