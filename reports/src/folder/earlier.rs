//! The last whole results. They wait out of sight while new ones are written, so that a failed run
//! neither loses them nor passes them off as its own.

use super::{Kept, OutputError, PRIVATE, Work, at, occupied};
use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// Exists from the start of a run until one has finished.
const KEPT: &str = "earlier";
/// Its names while it is filled and while it is emptied, either of which a kill may cut short.
const ARRIVING: &str = "arriving";
const LEAVING: &str = "leaving";

#[derive(Clone, Debug)]
pub struct Earlier {
    root: PathBuf,
}

impl Earlier {
    pub fn of(root: &Path) -> Self {
        Self { root: root.into() }
    }

    fn place(&self, name: &str) -> PathBuf {
        self.root.join(PRIVATE).join(name)
    }

    /// Takes the files `names` out of the folder. Those of a run that never finished are removed.
    pub fn set_aside(&self, names: &[String]) -> Result<(), OutputError> {
        let (arriving, kept) = (self.place(ARRIVING), self.place(KEPT));
        if kept.exists() {
            let mut paths = names.iter().map(|name| self.root.join(name));
            return paths.try_for_each(|path| fs::remove_file(&path).map_err(at(&path)));
        }
        fs::create_dir_all(&arriving).map_err(at(&arriving))?;
        let take = |name: &String| {
            // It refuses a link on the way there.
            occupied(&self.root, &format!("{PRIVATE}/{ARRIVING}/{name}"))?;
            let (from, to) = (self.root.join(name), arriving.join(name));
            fs::create_dir_all(to.parent().unwrap_or(&arriving))
                .and_then(|()| fs::rename(&from, to))
                .map_err(at(&from))
        };
        (names.iter().try_for_each(take))
            .and_then(|()| fs::rename(&arriving, &kept).map_err(at(&kept)))
            .inspect_err(|_| {
                for name in names.iter().rev() {
                    _ = fs::rename(arriving.join(name), self.root.join(name));
                }
            })
    }

    /// Moves results that wait here to `kept`, if they took long to make or hold one of the `inputs`.
    pub fn rescue(&self, inputs: &HashSet<PathBuf>) -> Result<Option<Kept>, OutputError> {
        let Ok(waiting) = self.place(KEPT).canonicalize() else {
            return Ok(None);
        };
        let is_read = inputs.iter().any(|input| input.starts_with(&waiting));
        let costly = Work::of(&waiting, |name| waiting.join(name).exists());
        let Some(work) = costly.or(is_read.then_some(Work::Input)) else {
            return Ok(None);
        };
        let path = work.new_place(&self.root)?;
        fs::rename(self.place(KEPT), &path).map_err(at(&path))?;
        Ok(Some(Kept {
            path,
            work,
            is_unfinished: false,
        }))
    }

    pub fn discard(&self) -> Result<(), OutputError> {
        let (kept, leaving) = (self.place(KEPT), self.place(LEAVING));
        // What cannot be removed now spoils no new result, and is tried again next time.
        _ = fs::remove_dir_all(&leaving);
        fs::rename(&kept, &leaving).map_err(at(&kept))?;
        _ = fs::remove_dir_all(&leaving);
        Ok(())
    }

    /// That `path` could not be written, and where the earlier results are, if there are any.
    pub fn failure(&self, path: &Path, mut cause: io::Error) -> OutputError {
        let kept = self.place(KEPT);
        if fs::read_dir(&kept).is_ok_and(|mut files| files.next().is_some()) {
            let told = format!("{cause}; the earlier results are in {}", kept.display());
            cause = io::Error::new(cause.kind(), told);
        }
        at(path)(cause)
    }
}
