//! Which files a command has read, so that its results do not replace them.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

thread_local! {
    static WATCHING: RefCell<Option<FilesRead>> = const { RefCell::new(None) };
}

/// A list of input files that several threads add to.
#[derive(Clone, Debug, Default)]
pub struct FilesRead(Arc<Mutex<BTreeSet<PathBuf>>>);

impl FilesRead {
    /// From now on, each text file that this thread reads is added to `list`, or to none.
    pub fn watch(list: Option<&Self>) {
        WATCHING.set(list.cloned());
    }

    /// Adds a file to the list that watches this thread.
    pub fn note(path: &Path) {
        if let Some(Self(paths)) = WATCHING.with_borrow(Clone::clone) {
            (paths.lock().expect("adding cannot panic")).insert(path.to_owned());
        }
    }

    /// The files so far.
    pub fn paths(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.0.lock().expect("adding cannot panic").iter().cloned())
    }
}
