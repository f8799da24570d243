//! A copy of the working folder, in which the user's own command builds each changed controller.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use brakebench_text::Error;
use tempfile::{TempDir, TempPath};
use walkdir::{DirEntry, WalkDir};

use super::Edit;
use crate::commands::CommandError;

const MOST_BYTES: u64 = 4 << 30;
const SHOWN_LINES: usize = 12;

pub struct Workshop<'a> {
    /// Held while it builds.
    copy: Mutex<TempDir>,
    build: &'a str,
    /// From the working folder.
    library: PathBuf,
}

/// Version control and results are no part of a build.
fn is_needed(entry: &DirEntry) -> bool {
    let is_results =
        entry.file_name() == "brakebench-out" || entry.path().join(".brakebench").is_dir();
    entry.depth() == 0 || !(entry.file_name() == ".git" || is_results)
}

fn copy_working_folder(to: &Path) -> io::Result<()> {
    let mut bytes = 0;
    // Links are followed, so that nothing in the copy leads back to the user's own files.
    let entries = WalkDir::new(".").follow_links(true).into_iter();
    let outside = |entry: &DirEntry| entry.file_name() != to.file_name().unwrap_or_default();
    for entry in entries
        .filter_entry(|entry| is_needed(entry) && outside(entry))
        .flatten()
    {
        let (place, found) = (to.join(entry.path()), entry.metadata()?);
        bytes += found.len();
        if bytes > MOST_BYTES {
            return Err(io::Error::other(format!(
                "it holds more than {} GiB",
                MOST_BYTES >> 30
            )));
        } else if found.is_dir() {
            fs::create_dir_all(&place)?;
        } else if found.is_file() {
            fs::copy(entry.path(), &place)?;
            // Otherwise `make` would build everything again, or nothing.
            fs::File::open(&place)?.set_modified(found.modified()?)?;
        }
    }
    Ok(())
}

impl<'a> Workshop<'a> {
    /// `path` from the working folder, in which it must lie.
    pub fn within(path: &Path) -> Result<PathBuf, Error> {
        let [whole, here] =
            [path, Path::new(".")].map(|own| std::path::absolute(own).unwrap_or_default());
        let inside = whole
            .strip_prefix(here)
            .ok()
            .filter(|own| own.iter().all(|part| part != ".."));
        inside.map(Path::to_owned).ok_or_else(|| {
            Error::in_file(path, "is outside the working folder; run `mutate` from a folder that holds the whole build")
        })
    }

    pub fn new(build: &'a str, library: &Path) -> Result<Self, CommandError> {
        let library = Self::within(library)?;
        let copy = TempDir::new().and_then(|copy| copy_working_folder(copy.path()).map(|()| copy));
        let copy = copy.map_err(|cause| {
            CommandError::Incomplete(format!("cannot copy the working folder: {cause}"))
        })?;
        Ok(Self {
            copy: Mutex::new(copy),
            build,
            library,
        })
    }

    /// The library with `edit`, in a file of its own; or else what the build printed last.
    pub fn build(&self, edit: Option<&Edit<'_>>) -> Result<Result<TempPath, String>, CommandError> {
        let copy = self.copy.lock().expect("building cannot panic");
        let built = self.build_in(copy.path(), edit);
        let restored = edit.map_or(Ok(()), |edit| {
            replace(&copy.path().join(&edit.file.path), &edit.file.bytes)
        });
        (restored.and(built)).map_err(|cause| {
            CommandError::Incomplete(format!(
                "cannot build in {}: {cause}",
                copy.path().display()
            ))
        })
    }

    fn build_in(
        &self,
        root: &Path,
        edit: Option<&Edit<'_>>,
    ) -> io::Result<Result<TempPath, String>> {
        let library = root.join(&self.library);
        _ = fs::remove_file(&library);
        if let Some(edit) = edit {
            replace(&root.join(&edit.file.path), &edit.applied())?;
        }
        let mut shell = Command::new("sh");
        let done = shell
            .args(["-c", self.build])
            .current_dir(root)
            .stdin(Stdio::null())
            .output()?;
        // Ctrl-C ends the compiler too, which says nothing about this change.
        if done.status.code().is_none_or(|code| code == 130) {
            return Err(io::Error::other("the build was killed"));
        } else if !done.status.success() {
            let printed = String::from_utf8_lossy(&done.stderr);
            let lines = Vec::from_iter(printed.lines());
            return Ok(Err(
                lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")
            ));
        } else if !library.is_file() {
            return Ok(Err(format!(
                "it does not make {} in the folder in which it runs",
                self.library.display()
            )));
        }
        // Beside the original, so that it finds what that would load.
        let own = tempfile::Builder::new()
            .suffix(".so")
            .tempfile_in(library.parent().unwrap_or(root))?
            .into_temp_path();
        fs::rename(&library, &own)?;
        Ok(Ok(own))
    }
}

/// The file may be read-only, as generated code often is.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::remove_file(path).and_then(|()| fs::write(path, bytes))
}
