//! The list of files the bench wrote. Locking it is what holds the folder.

use super::{OutputError, at};
use serde::{Deserialize, Serialize};
use std::fs::{File, TryLockError};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const BUFFER_BYTES: usize = 1 << 16;

/// One file, with enough about its content to tell if someone has changed it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    bytes: u64,
    crc32: u32,
    /// A later command has read it, so it stays until a result needs its place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_input: bool,
}

impl Entry {
    /// Writes `content` to `out` and describes it.
    pub fn of(
        name: &str,
        out: impl Write,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        let tally = Tally {
            out,
            bytes: 0,
            crc: crc32fast::Hasher::new(),
        };
        let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, tally);
        content(&mut buffered)?;
        let Tally { bytes, crc, .. } = buffered.into_inner().map_err(|error| error.into_error())?;
        Ok(Self {
            name: name.to_owned(),
            bytes,
            crc32: crc.finalize(),
            is_input: false,
        })
    }

    /// The break comes first, as another thread's line may have been cut short.
    pub fn line(&self) -> String {
        format!(
            "\n{}",
            serde_json::to_string(self).expect("it is plain data")
        )
    }

    /// Whether the file at `path` is as it was written.
    pub fn describes(&self, path: &Path) -> io::Result<bool> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
        let found = Self::of(&self.name, io::sink(), |out| {
            io::copy(&mut file, out).map(drop)
        })?;
        Ok((found.bytes, found.crc32) == (self.bytes, self.crc32))
    }
}

struct Tally<W> {
    out: W,
    bytes: u64,
    crc: crc32fast::Hasher,
}

impl<W: Write> Write for Tally<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = self.out.write(bytes)?;
        self.crc.update(&bytes[..taken]);
        self.bytes += taken as u64;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// One line of JSON per file, in the order written.
#[derive(Debug)]
pub struct Manifest {
    path: PathBuf,
    file: Mutex<File>,
}

impl Manifest {
    /// Holds the lock until dropped, or until the process ends in any way.
    pub fn lock(root: &Path, name: &str) -> Result<Self, OutputError> {
        let path = root.join(name);
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let file = options.open(&path).map_err(at(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Self {
                path,
                file: Mutex::new(file),
            }),
            Err(TryLockError::WouldBlock) => Err(OutputError::Busy(root.to_owned())),
            Err(TryLockError::Error(error)) => Err(at(&path)(error)),
        }
    }

    /// A line cut short by a kill or a full disk is left out: its file never appeared.
    pub fn entries(&self) -> Result<Vec<Entry>, OutputError> {
        let mut lines = Vec::new();
        let mut file = self.file();
        (file.rewind().and_then(|()| file.read_to_end(&mut lines))).map_err(at(&self.path))?;
        let entries = lines
            .split(|&byte| byte == b'\n')
            .map(serde_json::from_slice);
        Ok(entries.flatten().collect())
    }

    pub fn append(&self, entry: &Entry) -> io::Result<()> {
        self.file().write_all(entry.line().as_bytes())
    }

    pub fn clear(&self) -> io::Result<()> {
        let mut file = self.file();
        file.set_len(0)?;
        file.rewind()
    }

    fn file(&self) -> MutexGuard<'_, File> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Manifest {
    /// Closing is not enough: a worker process that is just starting shares the open file.
    fn drop(&mut self) {
        _ = self.file().unlock();
    }
}
