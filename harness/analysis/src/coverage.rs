//! Which parts of a controller's C the runs have reached, as the compiler's own tools count it.

mod gcov;
mod llvm;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use brakebench_loaders::{Counters, Instrumented};
use brakebench_reports::{CoverageReport, CoveredFile};
use brakebench_text::{Error, MAX_FILE_BYTES, read_text};
use tempfile::TempDir;

use crate::commands::CommandError;

/// The counters of one library. They are kept apart from any that its user has gathered.
pub struct Counting {
    library: PathBuf,
    built: Instrumented,
    counters: Counters,
    folder: TempDir,
}

impl Counting {
    pub fn new(library: &Path) -> Result<Self, CommandError> {
        let built = Instrumented::read(library)
            .map_err(|cause| Error::in_file(library, format!("cannot be read: {cause}")))?;
        let cause = "counts no coverage; build it with gcc and `--coverage`, or with clang and \
                     `-fprofile-instr-generate -fcoverage-mapping`, and add `-fcoverage-mcdc` for MC/DC";
        let counters = built
            .counters()
            .ok_or_else(|| Error::in_file(library, cause))?;
        let folder = TempDir::new()
            .map_err(|cause| incomplete(format!("cannot keep the counts: {cause}")))?;
        Ok(Self {
            library: library.into(),
            built,
            counters,
            folder,
        })
    }

    /// What tells a worker where to add its counts.
    pub fn environment(&self) -> Vec<(OsString, OsString)> {
        let folder = self.folder.path();
        match self.counters {
            Counters::Gcov => vec![
                ("GCOV_PREFIX".into(), folder.into()),
                ("GCOV_PREFIX_STRIP".into(), "0".into()),
            ],
            Counters::Llvm => vec![("LLVM_PROFILE_FILE".into(), folder.join("%m.profraw").into())],
        }
    }

    /// The counts so far. Each source file is named from the working folder, and has its text.
    pub fn report(&self) -> Result<CoverageReport, CommandError> {
        let written = walkdir::WalkDir::new(self.folder.path())
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let written = Vec::from_iter(
            written
                .filter(|entry| entry.file_type().is_file())
                .map(|entry| entry.into_path()),
        );
        if written.is_empty() {
            return Err(incomplete("the controller wrote no counts".into()));
        }
        let found = match self.counters {
            Counters::Gcov => gcov::read(&self.built, self.folder.path(), &written)?,
            Counters::Llvm => llvm::read(&self.built, &self.library, self.folder.path(), &written)?,
        };
        let (mut report, here) = (
            CoverageReport::default(),
            std::env::current_dir().unwrap_or_default(),
        );
        for (path, file) in found {
            let path = path.canonicalize().unwrap_or(path);
            // The inline functions and macros of the system's headers and of ours are not the user's.
            let is_system = path.starts_with("/usr") && !path.starts_with(&here);
            if !is_system && !path.ends_with("brakebench.h") {
                let name = path
                    .strip_prefix(&here)
                    .unwrap_or(&path)
                    .display()
                    .to_string();
                let changed = |path: &Path| path.metadata().and_then(|own| own.modified()).ok();
                if changed(&path) > changed(&self.library) {
                    let cause = "has changed since the library was built, so its lines would be mistaken; build it again";
                    return Err(Error::in_file(Path::new(&name), cause).into());
                }
                let own = report.files.entry(name).or_default();
                own.add(file);
                own.text = read_text(&path, MAX_FILE_BYTES).unwrap_or_default();
            }
        }
        Ok(report)
    }
}

/// The counts of each source file. A header may occur several times.
type Found = Vec<(PathBuf, CoveredFile)>;

fn incomplete(cause: String) -> CommandError {
    CommandError::Incomplete(cause)
}

/// What `tool` prints.
fn output_of(tool: &mut Command) -> Result<String, CommandError> {
    let name = tool.get_program().display().to_string();
    let done = tool.output().map_err(|cause| {
        incomplete(format!(
            "cannot run `{name}`, which comes with the compiler: {cause}"
        ))
    })?;
    match done.status.success() {
        true => Ok(String::from_utf8_lossy(&done.stdout).into()),
        false => Err(incomplete(format!(
            "`{name}` failed: {}",
            String::from_utf8_lossy(&done.stderr).trim()
        ))),
    }
}
