//! Copies of the working folder, in which the user's own command builds each changed controller.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard};

use brakebench_text::Error;
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use super::SourceFile;
use crate::commands::CommandError;

const MOST_BYTES: u64 = 4 << 30;
const SHOWN_LINES: usize = 12;

pub struct Workshop<'a> {
    /// Those that are not in use.
    copies: Mutex<Vec<TempDir>>,
    build: &'a str,
    /// From the working folder.
    library: PathBuf,
}

/// A library in the copy that it was built in, beside whatever it loads. No other build uses that copy meanwhile.
pub struct Built<'a> {
    workshop: &'a Workshop<'a>,
    copy: Option<TempDir>,
    pub library: PathBuf,
}

impl Built<'_> {
    fn root(&self) -> &Path {
        self.copy.as_ref().expect("only dropping takes it").path()
    }

    /// `text` with the copy's files named as the user's own.
    pub fn as_if_in_place(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.root().display()), "")
    }
}

impl Drop for Built<'_> {
    fn drop(&mut self) {
        self.workshop.copies().extend(self.copy.take());
    }
}

/// Version control and results are no part of a build. What CMake has generated leads back to the originals.
fn is_needed(entry: &DirEntry) -> bool {
    const CMAKE_CACHE: &str = "CMakeCache.txt";
    let holds = |name| entry.path().join(name).exists();
    let is_generated = holds(CMAKE_CACHE) && !holds("CMakeLists.txt");
    let is_left_out = [".git", "brakebench-out", CMAKE_CACHE]
        .map(OsStr::new)
        .contains(&entry.file_name());
    entry.depth() == 0 || !(is_left_out || is_generated || holds(".brakebench"))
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

    pub fn new(build: &'a str, library: &Path) -> Result<Self, Error> {
        Ok(Self {
            copies: Mutex::default(),
            build,
            library: Self::within(library)?,
        })
    }

    fn copies(&self) -> MutexGuard<'_, Vec<TempDir>> {
        self.copies.lock().expect("nothing panics with it")
    }

    /// The library as it is. A build that would overlook a change of one of `files` is refused, as
    /// every bug there would seem to have no effect.
    pub fn build_unchanged(&self, files: &[SourceFile]) -> Result<Built<'_>, CommandError> {
        let build = self.build;
        let unchanged = || -> Result<_, CommandError> {
            let refusal = |printed| {
                Error::new(format!(
                    "`{build}` fails in a copy of the working folder: {printed}"
                ))
            };
            Ok(self.build(None)?.map_err(refusal)?)
        };
        for file in files {
            drop(unchanged()?);
            if self
                .build(Some((file, b"#error \"a test of the build\"\n")))?
                .is_ok()
            {
                let cause = format!(
                    "is not compiled when it changes in a copy of the working folder. Check that `{build}` uses it, \
                     by a relative path, and that whatever includes it is built again"
                );
                return Err(Error::in_file(&file.path, cause).into());
            }
        }
        unchanged()
    }

    /// The library with other bytes in one file; or else what the build printed last.
    pub fn build(
        &self,
        changed: Option<(&SourceFile, &[u8])>,
    ) -> Result<Result<Built<'_>, String>, CommandError> {
        let failed = |what: &str, cause| {
            CommandError::Incomplete(format!("cannot {what} the working folder: {cause}"))
        };
        let idle = self.copies().pop();
        let copy = idle.map_or_else(
            || TempDir::new().and_then(|copy| copy_working_folder(copy.path()).map(|()| copy)),
            Ok,
        );
        let copy = copy.map_err(|cause| failed("copy", cause))?;
        let built = Built {
            workshop: self,
            library: copy.path().join(&self.library),
            copy: Some(copy),
        };
        let put = |file: &SourceFile, bytes| replace(&built.root().join(&file.path), bytes);
        let ended = changed
            .map_or(Ok(()), |(file, bytes)| put(file, bytes))
            .and_then(|()| self.run_build(&built));
        let restored = changed.map_or(Ok(()), |(file, _)| put(file, &file.bytes));
        let ended = restored
            .and(ended)
            .map_err(|cause| failed("build in a copy of", cause))?;
        Ok(ended.map(|()| built))
    }

    fn run_build(&self, built: &Built<'_>) -> io::Result<Result<(), String>> {
        _ = fs::remove_file(&built.library);
        let mut shell = Command::new("sh");
        let done = shell
            .args(["-c", &format!("exec 2>&1\n{}", self.build)])
            .current_dir(built.root())
            .stdin(Stdio::null())
            .output()?;
        // Ctrl-C ends the compiler too, which says nothing about this change.
        if done.status.code().is_none_or(|code| code == 130) {
            return Err(io::Error::other("the build was killed"));
        } else if !done.status.success() {
            let printed = built.as_if_in_place(&String::from_utf8_lossy(
                &[done.stdout, done.stderr].concat(),
            ));
            let lines = Vec::from_iter(printed.lines());
            return Ok(Err(
                lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")
            ));
        }
        let missing = || {
            format!(
                "it does not make {} in the folder in which it runs",
                self.library.display()
            )
        };
        Ok(built.library.is_file().then_some(()).ok_or_else(missing))
    }
}

/// The file may be read-only, as generated code often is.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::remove_file(path).and_then(|()| fs::write(path, bytes))
}
