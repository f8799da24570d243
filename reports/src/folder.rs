//! The output folder: whole files only, and never at the cost of a user's, an input or long work.

mod earlier;
mod journal;
mod kept;
mod manifest;
mod names;
mod taking;
mod traces;

use crate::html::{ScenarioPage, index_html};
use crate::markdown::summary_markdown;
use crate::overview::Overview;
use crate::viewer::Signals;
use crate::{Chart, ScenarioResult, ShownRun, Summary, Verdict, junit_xml, report_svg, summary};
use earlier::Earlier;
pub use journal::{Journal, JournalName};
pub use kept::{Kept, Work};
use manifest::{Entry, Manifest};
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
pub use taking::Destination;
pub use traces::TracePolicy;

/// The bench's own subfolder, for the manifest and for files still being written.
const PRIVATE: &str = ".brakebench";
const MANIFEST: &str = ".brakebench/manifest";
const PARTIAL_PREFIX: &str = "partial-";
const INDEX: &str = "index.html";
const JUNIT: &str = "junit.xml";
const REPORT: &str = "report.svg";
const TRACE: &str = "trace.csv";
const TRACE_MF4: &str = "trace.mf4";
const SCENARIO: &str = "scenario.toml";
const MARKDOWN: &str = "summary.md";
const PAGE: &str = "page.js";
const RUN_FILES: [&str; 4] = [summary::FILE, JUNIT, INDEX, MARKDOWN];
const SCENARIO_FILES: [&str; 5] = [REPORT, TRACE, TRACE_MF4, SCENARIO, PAGE];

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
    kept: Option<Kept>,
    /// Inputs that stayed in the folder, and that a result may replace: `kept` has a copy, or they
    /// are unedited results that only an earlier command read.
    replaceable: Mutex<Vec<String>>,
}

impl OutputFolder {
    /// [`Destination::open`] for a command that is quick and reads nothing from the folder.
    pub fn open(
        root: &Path,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, OutputError> {
        Destination::new(root).open(ids)
    }

    /// Where the results that the folder held have moved, if they were kept.
    pub fn kept(&self) -> Option<&Kept> {
        self.kept.as_ref()
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// Which traces it writes.
    pub fn traces(&self) -> TracePolicy {
        self.traces
    }

    /// Writes a scenario's `report.svg` and `page.js`, its `scenario.toml` if given, and its trace if wanted.
    ///
    /// `result` must be final: the one that [`finish`](Self::finish) will be given.
    pub fn write_scenario(
        &self,
        result: &ScenarioResult,
        charts: &[Chart],
        run: Option<ShownRun<'_>>,
        scenario_toml: Option<&str>,
    ) -> Result<(), OutputError> {
        let name = |file| format!("{}/{file}", result.id);
        if let Some(toml) = scenario_toml {
            self.write_file(&name(SCENARIO), toml.as_bytes())?;
        }
        let is_traced = self.traces.keeps(result.verdict);
        if let Some(ShownRun { trace, .. }) = run.as_ref().filter(|_| is_traced) {
            self.write_with(&name(TRACE), |out| trace.write_csv(out))?;
            if self.traces == TracePolicy::WithMf4 {
                self.write_with(&name(TRACE_MF4), |out| trace.write_mf4(out))?;
            }
        }
        let signals = match is_traced || result.verdict <= Verdict::Fail {
            true => Signals::All,
            false => Signals::Drawn,
        };
        let page = ScenarioPage::new(result, charts, run.as_ref(), signals);
        self.write_with(&name(PAGE), |out| page.write_script(out))?;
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
            let mut inputs = self
                .replaceable
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            let Some(place) = inputs.iter().position(|input| input == name) else {
                return Err(OutputError::Foreign(path));
            };
            inputs.swap_remove(place);
            fs::remove_file(&path).map_err(at(&path))?;
        }
        // Listed before it appears, so that a kill never leaves a result unaccounted for.
        self.replace(&path, name, content, |entry| self.manifest.append(entry))
            .map(drop)
    }

    /// Writes or replaces a file that the manifest does not list.
    fn write_record(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn io::Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        (self.replace(&self.root.join(name), name, content, |_| Ok(()))).map(drop)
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

    /// Writes `index.html`, `summary.md`, `junit.xml` and, last of all, `summary.json`; then frees the folder.
    pub fn finish(self, summary: &Summary) -> Result<(), OutputError> {
        self.finish_counting(summary, None)
    }

    /// Like [`finish`](Self::finish). The headline counts a sweep's `runs`, if given, and not scenarios.
    pub fn finish_counting(
        self,
        summary: &Summary,
        runs: Option<&BTreeMap<Verdict, u64>>,
    ) -> Result<(), OutputError> {
        let written: HashSet<_> = (self.manifest.entries()?.into_iter())
            .map(|entry| entry.name)
            .collect();
        let files_of = |id: &str| {
            let mut files = SCENARIO_FILES.to_vec();
            files.retain(|file| written.contains(&format!("{id}/{file}")));
            files
        };
        // Pages are read back, so that none need stay in memory while the others run.
        let page_of = |id: &str| {
            let path = files_of(id)
                .contains(&PAGE)
                .then(|| self.root.join(id).join(PAGE))?;
            ScenarioPage::read_script(&path)
        };
        let overview = Overview::new(summary, runs);
        self.write_file(INDEX, index_html(&overview, files_of, page_of).as_bytes())?;
        self.write_file(MARKDOWN, summary_markdown(&overview).as_bytes())?;
        self.write_file(JUNIT, junit_xml(summary).as_bytes())?;
        self.write_file(summary::FILE, summary.to_json().as_bytes())?;
        self.close()
    }

    /// Ends work that has no summary: the new results are whole, so the earlier ones go.
    pub fn close(self) -> Result<(), OutputError> {
        self.earlier.discard()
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
