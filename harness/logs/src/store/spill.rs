//! The temporary file of one trace or log.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Over a minute of a run at 5 ms, so that ordinary runs and logs need no file.
const HELD_BYTES: usize = 16 << 20;

/// A file without a name, which is made when it is first needed and goes with its last user.
///
/// It is read and not mapped, since mapped pages count as the memory of the process.
#[derive(Debug)]
pub struct Spill {
    /// How much more its stores may keep in memory.
    room_bytes: AtomicUsize,
    file: Mutex<Option<File>>,
    fault: OnceLock<String>,
}

impl Spill {
    pub fn new() -> Arc<Self> {
        Self::after(HELD_BYTES)
    }

    /// One that is used once its stores have `held_bytes` together.
    pub(super) fn after(held_bytes: usize) -> Arc<Self> {
        Arc::new(Self {
            room_bytes: held_bytes.into(),
            file: Mutex::default(),
            fault: OnceLock::new(),
        })
    }

    /// Whether `bytes` more stay in memory.
    pub(super) fn may_hold(&self, bytes: usize) -> bool {
        let take = |room: usize| room.checked_sub(bytes);
        (self.room_bytes)
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
            .is_ok()
    }

    /// Where the `bytes` went, unless the file could not take them.
    pub(super) fn append(&self, bytes: &[u8]) -> Option<u64> {
        let explained = |cause| {
            format!(
                "its signals cannot be kept in a temporary file in {}: {cause}; make room there, \
                 or name another folder in `{}`",
                std::env::temp_dir().display(),
                if cfg!(windows) { "TMP" } else { "TMPDIR" }
            )
        };
        let note = |cause| _ = self.fault.set(explained(cause));
        self.write(bytes).map_err(note).ok()
    }

    fn write(&self, bytes: &[u8]) -> io::Result<u64> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &mut *file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).map(|()| offset)
    }

    /// # Panics
    /// If the disk does not give back what it took, as no result could then be trusted.
    pub(super) fn read(&self, offset: u64, bytes: &mut [u8]) {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = file.as_mut().expect("a block was written");
        (file.seek(SeekFrom::Start(offset)))
            .and_then(|_| file.read_exact(bytes))
            .expect("a temporary file can be read back");
    }

    /// Makes all further writing fail.
    #[cfg(test)]
    pub(super) fn make_read_only(&self) {
        let mut file = self.file.lock().unwrap();
        let (written, mut copy) = (
            file.as_mut().unwrap(),
            tempfile::NamedTempFile::new().unwrap(),
        );
        written.rewind().unwrap();
        io::copy(written, &mut copy).unwrap();
        *file = Some(File::open(copy.path()).unwrap());
    }

    /// Why the file took no more, if that happened.
    #[inline]
    pub fn check(&self) -> Result<(), String> {
        self.fault.get().map_or(Ok(()), |cause| Err(cause.clone()))
    }
}
