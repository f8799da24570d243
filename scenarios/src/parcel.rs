//! A scenario with every file that it reads, for loading on another machine.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use brakebench_logs::RecordedColumn;
use brakebench_text::{Error, FilesRead, Origin};
use serde::{Deserialize, Serialize};

use crate::{Axis, Loaded, Overrides, Variant};

/// The columns that were read of each MDF file or CAN log, by all that chose them.
type Columns = BTreeMap<PathBuf, BTreeMap<String, RecordedColumn>>;

/// The files that a scenario and its variations have named. Each is read once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    read: Arc<Mutex<BTreeMap<PathBuf, Origin>>>,
    columns: Arc<Mutex<Columns>>,
    /// They came from another machine, so this one's disk says nothing about them.
    travelled: bool,
    /// The list of the command that loads the scenario.
    pub noted: FilesRead,
}

impl Files {
    pub fn open(&self, path: &Path, max_bytes: u64) -> Result<Origin, Error> {
        let mut read = self.read.lock().expect("reading cannot panic");
        if let Some(source) = read.get(path) {
            return Ok(source.clone());
        }
        if self.travelled {
            return Err(Error::in_file(path, "was not sent with the scenario"));
        }
        self.noted.note(path);
        let source = Origin::read(path, max_bytes)?;
        read.insert(path.to_owned(), source.clone());
        Ok(source)
    }

    /// Whether the log at `path` is one for [`Self::column`], and not a table.
    pub fn is_recording(&self, path: &Path) -> bool {
        let is_table = (self.read.lock().expect("reading cannot panic")).contains_key(path);
        (self.columns.lock().expect("reading cannot panic")).contains_key(path)
            || !is_table && !self.travelled && RecordedColumn::is_needed_for(path)
    }

    /// The column of such a log that `choice` describes, which is `read` only the first time.
    pub fn column(
        &self,
        path: &Path,
        choice: String,
        read: impl FnOnce() -> Result<RecordedColumn, Error>,
    ) -> Result<RecordedColumn, Error> {
        let mut all = self.columns.lock().expect("reading cannot panic");
        let known = all.entry(path.to_owned()).or_default();
        if let Some(column) = known.get(&choice) {
            return Ok(column.clone());
        } else if self.travelled {
            return Err(Error::in_file(path, "was not sent with the scenario"));
        }
        self.noted.note(path);
        Ok(known.entry(choice).or_insert(read()?).clone())
    }
}

/// All that it takes to load a scenario again without a disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parcel {
    id: String,
    target: String,
    source: Origin,
    overrides: Overrides,
    sweep: Vec<Axis>,
    files: BTreeMap<PathBuf, Origin>,
    columns: Columns,
}

impl Parcel {
    /// Packs `loaded`, which was loaded with `overrides`, and the files that [`Loaded::with`] has
    /// read for it so far.
    pub fn new(loaded: &Loaded, overrides: Overrides) -> Self {
        Self {
            id: loaded.id.clone(),
            target: loaded.target.clone(),
            source: loaded.source.clone(),
            overrides,
            sweep: loaded.sweep.to_vec(),
            columns: (loaded.files.columns.lock().expect("reading cannot panic")).clone(),
            files: loaded
                .files
                .read
                .lock()
                .expect("reading cannot panic")
                .clone(),
        }
    }

    /// The scenario that was packed.
    pub fn open(self) -> Result<Loaded, Error> {
        let files = Files {
            read: Arc::new(self.files.into()),
            columns: Arc::new(self.columns.into()),
            travelled: true,
            ..Files::default()
        };
        let (source, overrides, variant) = (&self.source, &self.overrides, &Variant::default());
        let mut loaded = Loaded::read(self.id, self.target, source, overrides, files, variant)?;
        // Whether a swept value names a file was decided by looking for it.
        loaded.sweep = self.sweep.into();
        Ok(loaded)
    }
}
