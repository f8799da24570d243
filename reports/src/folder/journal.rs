//! A result file that grows line by line, and that the same work can take up again after a kill.

use super::earlier::Earlier;
use super::manifest::Entry;
use super::{OutputError, OutputFolder, PRIVATE, at, occupied};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

/// Says whose journal the folder holds.
const CLAIM: &str = "journal";

/// Which file is a journal, and of what work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JournalName {
    /// The file, in the folder.
    pub file: String,
    /// Equal for work that writes equal lines.
    pub work: String,
}

#[derive(Serialize, Deserialize)]
struct Claim {
    name: JournalName,
    /// The file as it was when the work ended.
    completed: Option<Entry>,
}

/// An open journal. Several threads may append to it at once.
#[derive(Debug)]
pub struct Journal {
    name: JournalName,
    path: PathBuf,
    file: File,
    earlier: Earlier,
}

impl OutputFolder {
    /// The journal that is in the folder, and whether it is to be kept for the `wanted` work.
    /// One that cannot be replaced without loss is refused.
    pub(super) fn earlier_journal(
        &self,
        wanted: Option<&JournalName>,
    ) -> Result<Option<(String, bool)>, OutputError> {
        let claim = fs::read(self.root.join(PRIVATE).join(CLAIM)).ok();
        let Some(Claim { name, completed }) =
            claim.and_then(|json| serde_json::from_slice(&json).ok())
        else {
            return Ok(None);
        };
        super::names::check_path(&name.file)?;
        if !occupied(&self.root, &name.file)? {
            return Ok(None);
        }
        let (path, keep) = (self.root.join(&name.file), wanted == Some(&name));
        match completed {
            Some(entry) if !entry.describes(&path).map_err(at(&path))? => {
                Err(OutputError::Edited(path))
            }
            None if !keep => Err(OutputError::Unfinished(path)),
            _ => Ok(Some((name.file, keep))),
        }
    }

    pub(super) fn drop_claim(&self) {
        _ = fs::remove_file(self.root.join(PRIVATE).join(CLAIM));
    }

    fn claim(&self, claim: &Claim) -> Result<(), OutputError> {
        let path = self.root.join(PRIVATE).join(CLAIM);
        self.replace(
            &path,
            CLAIM,
            |out| Ok(serde_json::to_writer(out, claim)?),
            |_| Ok(()),
        )
        .map(drop)
    }
}

impl Journal {
    /// Opens or creates the file, without the half line that a kill may have left.
    pub(super) fn open(folder: &OutputFolder, name: JournalName) -> Result<Self, OutputError> {
        folder.claim(&Claim {
            name: name.clone(),
            completed: None,
        })?;
        let path = folder.root.join(&name.file);
        let trimmed = || {
            let (mut whole_bytes, mut line) = (0, Vec::new());
            let existing = File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(&path)?;
            let mut reader = BufReader::new(&existing);
            while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                whole_bytes += line.len() as u64;
                line.clear();
            }
            existing.set_len(whole_bytes)?;
            File::options().append(true).open(&path)
        };
        Ok(Self {
            file: trimmed().map_err(at(&path))?,
            earlier: folder.earlier.clone(),
            name,
            path,
        })
    }

    /// Where it is, for reading it back.
    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    /// Hands one whole line to the system at once.
    pub fn append(&self, line: &[u8]) -> Result<(), OutputError> {
        (&self.file)
            .write_all(line)
            .map_err(|cause| self.earlier.failure(&self.path, cause))
    }

    /// Replaces it with its final `content`. From then on, other work may replace it.
    pub fn complete(
        self,
        folder: &OutputFolder,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        drop(self.file);
        let entry = folder.replace(&self.path, &self.name.file, content, |_| Ok(()))?;
        folder.claim(&Claim {
            name: self.name,
            completed: Some(entry),
        })
    }
}
