//! A result file that grows line by line, and that the same work can take up again after a kill.

use super::earlier::Earlier;
use super::manifest::Entry;
use super::{OutputError, OutputFolder, at, occupied};
use crate::summary;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

/// Says whose journal the folder holds.
pub(super) const CLAIM: &str = ".brakebench/journal";
/// Until the work ends, a line for each of the journal's, with what that has no place for.
pub(super) const NOTES: &str = ".brakebench/notes";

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

/// An open journal.
#[derive(Debug)]
pub struct Journal {
    name: JournalName,
    /// The notes, and the journal itself.
    files: [(PathBuf, File); 2],
    earlier: Earlier,
}

impl Claim {
    fn read(root: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(root.join(CLAIM)).ok()?).ok()
    }

    fn write(&self, folder: &OutputFolder) -> Result<(), OutputError> {
        folder.write_record(CLAIM, |out| Ok(serde_json::to_writer(out, self)?))
    }
}

/// The name of the journal that `root` holds.
pub(super) fn file_in(root: &Path) -> Result<Option<String>, OutputError> {
    let Some(Claim { name, .. }) = Claim::read(root) else {
        return Ok(None);
    };
    super::names::check_path(&name.file)?;
    Ok(occupied(root, &name.file)?.then_some(name.file))
}

impl JournalName {
    /// Whether `root` holds this journal, from a command that did not reach its end.
    pub(super) fn is_unfinished_in(&self, root: &Path) -> bool {
        let is_intact = |entry: Entry| entry.describes(&root.join(&self.file)).unwrap_or(false);
        !root.join(summary::FILE).exists()
            && occupied(root, &self.file).unwrap_or(false)
            && Claim::read(root)
                .is_some_and(|claim| claim.name == *self && claim.completed.is_none_or(is_intact))
    }

    /// Moves it from `place` into `folder`.
    pub(super) fn bring(&self, place: &Path, folder: &OutputFolder) -> Result<(), OutputError> {
        self.claim(folder, None)?;
        _ = fs::rename(place.join(NOTES), folder.root.join(NOTES));
        let from = place.join(&self.file);
        fs::rename(&from, folder.root.join(&self.file)).map_err(at(&from))
    }

    fn claim(&self, folder: &OutputFolder, completed: Option<Entry>) -> Result<(), OutputError> {
        let name = self.clone();
        Claim { name, completed }.write(folder)
    }
}

/// Opens or creates a file to add to, without the half line that a kill may have left.
pub(super) fn trimmed(path: PathBuf) -> Result<(PathBuf, File), OutputError> {
    let open = || {
        let (mut whole_bytes, mut line) = (0, Vec::new());
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let existing = options.open(&path)?;
        let mut reader = BufReader::new(&existing);
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            whole_bytes += line.len() as u64;
            line.clear();
        }
        existing.set_len(whole_bytes)?;
        File::options().append(true).open(&path)
    };
    let file = open().map_err(at(&path))?;
    Ok((path, file))
}

impl Journal {
    pub(super) fn open(folder: &OutputFolder, name: JournalName) -> Result<Self, OutputError> {
        name.claim(folder, None)?;
        occupied(&folder.root, NOTES)?;
        let [notes, own] = [NOTES, &name.file].map(|file| trimmed(folder.root.join(file)));
        Ok(Self {
            files: [notes?, own?],
            earlier: folder.earlier.clone(),
            name,
        })
    }

    /// Where it is, for reading it back.
    pub fn path(&self) -> &Path {
        &self.files[1].0
    }

    /// The note of each line, in their order. After a kill, they may be out of step with the lines.
    pub fn notes(&self) -> impl Iterator<Item = String> + use<> {
        let file = File::open(&self.files[0].0).into_iter();
        file.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok))
    }

    /// Hands one whole `note` and one whole `line` to the system at once.
    pub fn append(&mut self, note: &[u8], line: &[u8]) -> Result<(), OutputError> {
        for ((path, file), bytes) in self.files.iter_mut().zip([note, line]) {
            (file.write_all(bytes)).map_err(|cause| self.earlier.failure(path, cause))?;
        }
        Ok(())
    }

    /// Replaces the notes and the lines with those that `content` writes.
    pub fn rewrite(
        &mut self,
        folder: &OutputFolder,
        content: impl FnOnce(&mut dyn Write, &mut dyn Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        let mut lines = Ok(());
        let notes = folder.write_record(NOTES, |notes| {
            lines = folder.write_record(&self.name.file, |lines| content(notes, lines));
            (lines.as_ref().copied()).map_err(|_| io::ErrorKind::Other.into())
        });
        lines.and(notes)?;
        *self = Self::open(folder, self.name.clone())?;
        Ok(())
    }

    /// Replaces it with its final `content`.
    pub fn complete(
        self,
        folder: &OutputFolder,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        let [notes, path] = self.files.map(|(path, _)| path);
        let entry = folder.replace(&path, &self.name.file, content, |_| Ok(()))?;
        _ = fs::remove_file(notes);
        self.name.claim(folder, Some(entry))
    }
}
