//! Which files a command has read, so that its results do not replace them.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

/// A list of input files that its clones share. A file is listed even if it cannot be read.
#[derive(Clone, Debug, Default)]
pub struct FilesRead(Arc<Mutex<BTreeSet<PathBuf>>>);

impl FilesRead {
    /// Adds a file.
    pub fn note(&self, path: &Path) {
        (self.0.lock().expect("adding cannot panic")).insert(path.to_owned());
    }

    /// The files so far.
    pub fn paths(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.0.lock().expect("adding cannot panic").iter().cloned())
    }
}
