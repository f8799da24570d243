//! The output folder: whole files only, this run's only, and never at the cost of a user's.

mod earlier;
mod journal;
mod manifest;
mod names;
mod traces;

use crate::{Chart, ScenarioResult, Summary, Trace, html, junit_xml, report_svg, summary};
use earlier::Earlier;
pub use journal::{Journal, JournalName};
use manifest::{Entry, Manifest};
use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
pub use traces::TracePolicy;

/// The bench's own subfolder, for the manifest and for files still being written.
const PRIVATE: &str = ".brakebench";
const PARTIAL_PREFIX: &str = "partial-";
const INDEX: &str = "index.html";
const JUNIT: &str = "junit.xml";
const REPORT: &str = "report.svg";
const TRACE: &str = "trace.csv";
const TRACE_MF4: &str = "trace.mf4";
const SCENARIO: &str = "scenario.toml";
const RUN_FILES: [&str; 3] = [summary::FILE, JUNIT, INDEX];
const SCENARIO_FILES: [&str; 4] = [REPORT, TRACE, TRACE_MF4, SCENARIO];

/// Why results cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    /// A scenario's id, or a file's name, cannot be used in the folder.
    #[error("{name:?} cannot name a result: {cause}")]
    Name {
        /// The id or name.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Another run holds the folder.
    #[error("another run is writing to {}; wait for it, or choose another --out", .0.display())]
    Busy(PathBuf),
    /// Something the bench did not write is where a result must go.
    #[error("{} is in the way, and brakebench did not write it; move it, or choose another --out", .0.display())]
    Foreign(PathBuf),
    /// An earlier result was changed, so it can neither stay nor be removed.
    #[error("{} was changed after brakebench wrote it; move it, or choose another --out", .0.display())]
    Edited(PathBuf),
    /// Interrupted work is in the folder, and other work would replace it.
    #[error("{} holds an interrupted sweep; repeat that command to finish it, delete the file, or choose another --out", .0.display())]
    Unfinished(PathBuf),
    /// The file system refused.
    #[error("cannot write {}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> OutputError {
    |cause| OutputError::Io {
        path: path.to_owned(),
        cause,
    }
}

/// A folder held for one run's results. Several threads may write to it at once.
#[derive(Debug)]
pub struct OutputFolder {
    root: PathBuf,
    manifest: Manifest,
    earlier: Earlier,
    partials: AtomicUsize,
    traces: TracePolicy,
}

impl OutputFolder {
    /// Takes the folder for the scenarios `ids` and sets the previous run's results aside until
    /// [`finish`](Self::finish) or [`close`](Self::close).
    ///
    /// Call it before anything runs. If it refuses, they are where they were.
    pub fn open(
        root: &Path,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, OutputError> {
        Self::open_with(root, ids, TracePolicy::default())
    }

    /// Like [`open`](Self::open). It writes the traces that `traces` asks for.
    pub fn open_with(
        root: &Path,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
        traces: TracePolicy,
    ) -> Result<Self, OutputError> {
        Self::take(root, ids, None, traces)
    }

    /// Like [`open`](Self::open), but keeps the journal that the same work left there.
    pub fn resume(
        root: &Path,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
        name: JournalName,
        traces: TracePolicy,
    ) -> Result<(Self, Journal), OutputError> {
        let folder = Self::take(root, ids, Some(&name), traces)?;
        let journal = Journal::open(&folder, name)?;
        Ok((folder, journal))
    }

    fn take(
        root: &Path,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
        journal: Option<&JournalName>,
        traces: TracePolicy,
    ) -> Result<Self, OutputError> {
        let ids: Vec<String> = ids.into_iter().map(|id| id.as_ref().to_owned()).collect();
        names::check_ids(&ids)?;
        fs::create_dir_all(root).map_err(at(root))?;
        let manifest_name = format!("{PRIVATE}/manifest");
        occupied(root, &manifest_name)?;
        let private = root.join(PRIVATE);
        fs::create_dir_all(&private).map_err(at(&private))?;
        let folder = Self {
            root: root.to_owned(),
            manifest: Manifest::lock(root, &manifest_name)?,
            earlier: Earlier::of(root),
            partials: AtomicUsize::new(0),
            traces,
        };

        let mut earlier = folder.earlier_results()?;
        let (earlier_journal, keep_journal) = folder.earlier_journal(journal)?.unzip();
        earlier.extend(earlier_journal);
        let journal_file = journal.map(|name| name.file.clone());
        let files = (SCENARIO_FILES.iter()).filter(|&&file| traces.may_write(file));
        let of_scenarios = files.flat_map(|file| ids.iter().map(move |id| format!("{id}/{file}")));
        // Resolved paths, so that a file system that ignores letter case knows its own files.
        let resolve = |name: &String| fs::canonicalize(root.join(name)).ok();
        let ours: HashSet<_> = earlier.iter().filter_map(resolve).collect();
        for name in RUN_FILES
            .map(String::from)
            .into_iter()
            .chain(of_scenarios)
            .chain(journal_file)
        {
            if occupied(root, &name)? && !resolve(&name).is_some_and(|path| ours.contains(&path)) {
                return Err(OutputError::Foreign(root.join(name)));
            }
        }
        if keep_journal == Some(true) {
            earlier.pop();
        }
        folder.clear(&earlier)?;
        if keep_journal != Some(true) {
            folder.drop_claim();
        }
        Ok(folder)
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// Which traces it writes.
    pub fn traces(&self) -> TracePolicy {
        self.traces
    }

    /// Writes a scenario's `report.svg`, its `scenario.toml` if given, and its trace if wanted.
    ///
    /// `result` must be final: the one that [`finish`](Self::finish) will be given.
    pub fn write_scenario(
        &self,
        result: &ScenarioResult,
        charts: &[Chart],
        trace: Option<&Trace>,
        scenario_toml: Option<&str>,
    ) -> Result<(), OutputError> {
        let name = |file| format!("{}/{file}", result.id);
        if let Some(toml) = scenario_toml {
            self.write_file(&name(SCENARIO), toml.as_bytes())?;
        }
        if let Some(trace) = trace.filter(|_| self.traces.keeps(result.verdict)) {
            self.write_with(&name(TRACE), |out| trace.write_csv(out))?;
            if self.traces == TracePolicy::WithMf4 {
                self.write_with(&name(TRACE_MF4), |out| trace.write_mf4(out))?;
            }
        }
        self.write_file(&name(REPORT), report_svg(result, charts).as_bytes())
    }

    /// Writes any other file, once. `name` is relative to the folder, with `/` between its parts.
    pub fn write_file(&self, name: &str, bytes: &[u8]) -> Result<(), OutputError> {
        self.write_with(name, |out| out.write_all(bytes))
    }

    /// Like [`write_file`](Self::write_file), for content too large to hold in memory.
    pub fn write_with(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn io::Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        names::check_path(name)?;
        let path = self.root.join(name);
        if occupied(&self.root, name)? {
            return Err(OutputError::Foreign(path));
        }
        // Listed before it appears, so that a kill never leaves a result unaccounted for.
        self.replace(&path, name, content, |entry| self.manifest.append(entry))
            .map(drop)
    }

    /// Puts `content` at `path` whole or not at all, calling `announce` just before.
    fn replace(
        &self,
        path: &Path,
        name: &str,
        content: impl FnOnce(&mut dyn io::Write) -> io::Result<()>,
        announce: impl FnOnce(&Entry) -> io::Result<()>,
    ) -> Result<Entry, OutputError> {
        let number = self.partials.fetch_add(1, Ordering::Relaxed);
        let partial = self
            .root
            .join(PRIVATE)
            .join(format!("{PARTIAL_PREFIX}{number}"));
        let written = fs::File::create_new(&partial).and_then(|file| {
            let entry = Entry::of(name, file, content)?;
            announce(&entry)?;
            fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
            fs::rename(&partial, path)?;
            Ok(entry)
        });
        if written.is_err() {
            _ = fs::remove_file(&partial);
        }
        written.map_err(|cause| self.earlier.failure(path, cause))
    }

    /// Writes `index.html`, `junit.xml` and, last of all, `summary.json`; then frees the folder.
    pub fn finish(self, summary: &Summary) -> Result<(), OutputError> {
        let written: HashSet<_> = (self.manifest.entries()?.into_iter())
            .map(|entry| entry.name)
            .collect();
        // Reports are read back, so that none need stay in memory while the others run.
        let index = html::index_html(summary, |id| {
            let mut files = SCENARIO_FILES.to_vec();
            files.retain(|file| written.contains(&format!("{id}/{file}")));
            let path = files
                .contains(&REPORT)
                .then(|| self.root.join(id).join(REPORT));
            let report = path.and_then(|path| fs::read_to_string(path).ok());
            html::Written { files, report }
        });
        self.write_file(INDEX, index.as_bytes())?;
        self.write_file(JUNIT, junit_xml(summary).as_bytes())?;
        self.write_file(summary::FILE, summary.to_json().as_bytes())?;
        self.close()
    }

    /// Ends work that has no summary: the new results are whole, so the earlier ones go.
    pub fn close(self) -> Result<(), OutputError> {
        self.earlier.discard()
    }

    /// The files of the previous run that are still there, the last written first.
    fn earlier_results(&self) -> Result<Vec<String>, OutputError> {
        let mut found = Vec::new();
        for entry in self.manifest.entries()?.into_iter().rev() {
            names::check_path(&entry.name)?;
            if occupied(&self.root, &entry.name)? {
                let path = self.root.join(&entry.name);
                if !entry.describes(&path).map_err(at(&path))? {
                    return Err(OutputError::Edited(path));
                }
                found.push(entry.name);
            }
        }
        Ok(found)
    }

    fn clear(&self, earlier: &[String]) -> Result<(), OutputError> {
        self.earlier.set_aside(earlier)?;
        for name in earlier {
            for (end, _) in name.rmatch_indices('/') {
                // Fails, as it should, while the folder holds anything.
                _ = fs::remove_dir(self.root.join(&name[..end]));
            }
        }
        let private = self.root.join(PRIVATE);
        for file in fs::read_dir(&private).map_err(at(&private))?.flatten() {
            if file
                .file_name()
                .to_string_lossy()
                .starts_with(PARTIAL_PREFIX)
            {
                fs::remove_file(file.path()).map_err(at(&file.path()))?;
            }
        }
        self.manifest.clear().map_err(at(&private))
    }
}

/// Whether a file called `name` exists. Refuses links, which could lead out of the folder, and a
/// file where a folder must be or the reverse.
fn occupied(root: &Path, name: &str) -> Result<bool, OutputError> {
    let mut path = root.to_owned();
    let mut parts = name.split('/').peekable();
    while let Some(part) = parts.next() {
        path.push(part);
        let is_last = parts.peek().is_none();
        match fs::symlink_metadata(&path) {
            Ok(found) if is_last && found.is_file() || !is_last && found.is_dir() => {}
            Ok(_) => return Err(OutputError::Foreign(path)),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            Err(error) => return Err(at(&path)(error)),
        }
    }
    Ok(true)
}
