//! Results that must outlast the next command. Each set moves to a results folder of its own in
//! `kept`, from where the bench removes nothing.

use super::journal::{CLAIM, NOTES};
use super::manifest::Entry;
use super::{MANIFEST, OutputError, OutputFolder, PRIVATE, at, occupied};
use crate::summary;
use serde::Deserialize;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

const KEPT: &str = "kept";
/// Where a set is gathered, so that it appears whole or not at all.
const GATHERING: &str = "gathering";
/// Names the [`Work`] that the folder holds.
pub(super) const MARK: &str = ".brakebench/work";
/// The bench's records that belong to one set of results.
pub(super) const RECORDS: [&str; 3] = [CLAIM, NOTES, MARK];

/// What made results that are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// A sweep, a shard or a merge.
    Sweep,
    /// A search, with the scenario that it found.
    Search,
    /// The margins of one command.
    Margin,
    /// A calibration, with its trials.
    Calibration,
    /// The bugs that `mutate` has tried.
    Mutation,
    /// A fit.
    Fit,
    /// Any other command, if a later one reads its files and writes others in their place.
    Input,
}

/// Earlier results that have moved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kept {
    /// Their folder.
    pub path: PathBuf,
    /// What made them.
    pub work: Work,
    /// Whether they are of work that can be resumed.
    pub is_unfinished: bool,
}

impl Kept {
    /// Where the result `path` is now, if it is gone and a results folder above it has kept one of
    /// that name. Of several, it is the one that was written last.
    pub fn new_place_of(path: &Path) -> Option<PathBuf> {
        if path.symlink_metadata().is_ok() {
            return None;
        }
        let roots = path.ancestors().skip(1);
        (roots.filter(|root| root.join(MANIFEST).is_file())).find_map(|root| {
            let places = places_of(root, path.strip_prefix(root).ok()?);
            places.max_by_key(|place| place.metadata().and_then(|own| own.modified()).ok())
        })
    }
}

impl OutputFolder {
    /// Refuses now what [`write_file`](Self::write_file) would refuse after long work: a file
    /// called `name` that is the user's, or of which no copy is kept.
    pub fn check_free(&self, name: &str) -> Result<(), OutputError> {
        let replaceable = self
            .replaceable
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        match occupied(&self.root, name)? && !replaceable.iter().any(|own| own == name) {
            true => Err(OutputError::Foreign(self.root.join(name))),
            false => Ok(()),
        }
    }
}

/// Each file or folder called `name` among the results that `root` keeps.
fn places_of(root: &Path, name: &Path) -> impl Iterator<Item = PathBuf> {
    let sets = fs::read_dir(root.join(KEPT)).into_iter().flatten();
    (sets.flatten().map(move |set| set.path().join(name))).filter(|place| place.exists())
}

/// Whether `root` keeps a copy of its file `name`.
pub(super) fn has_copy(root: &Path, name: &str) -> bool {
    places_of(root, Path::new(name)).any(|copy| are_equal(&root.join(name), &copy).unwrap_or(false))
}

impl Work {
    /// Its name in messages, and that of its folders in `kept`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sweep => "sweep",
            Self::Search => "search",
            Self::Margin => "margin",
            Self::Calibration => "calibration",
            Self::Mutation => "mutation",
            Self::Fit => "fit",
            Self::Input => "input",
        }
    }

    /// The file that such work writes when it has finished its journal.
    pub const fn last_file(self) -> &'static str {
        match self {
            Self::Mutation => "mutants.html",
            _ => summary::FILE,
        }
    }

    /// The folders in which `root` keeps such results, the newest first.
    pub fn kept_in(self, root: &Path) -> Vec<PathBuf> {
        let numbered = self.numbered(root).into_iter();
        numbered.map(|(_, path)| path).collect()
    }

    fn numbered(self, root: &Path) -> Vec<(u64, PathBuf)> {
        let entries = fs::read_dir(root.join(KEPT)).into_iter().flatten();
        let mut found = Vec::from_iter(entries.flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let number = name.strip_prefix(self.as_str())?.strip_prefix('-')?;
            Some((number.parse().ok()?, entry.path()))
        }));
        found.sort_by(|a, b| b.cmp(a));
        found
    }

    /// What made the results in `folder`, if they took long. `has` says whether a file is one of them.
    pub(super) fn of(folder: &Path, has: impl Fn(&str) -> bool) -> Option<Self> {
        #[derive(Deserialize)]
        struct Made {
            command: String,
        }
        // Version 0.1.0 left no mark, but its files tell.
        let unmarked = || match () {
            () if has("runs.csv") => Some(Self::Sweep.as_str().into()),
            () if has("fit.json") => Some(Self::Fit.as_str().into()),
            () if has(summary::FILE) => {
                let json = fs::read(folder.join(summary::FILE)).ok()?;
                let Made { command } = serde_json::from_slice(&json).ok()?;
                shlex::Shlex::new(&command).nth(1)
            }
            () => None,
        };
        let name = fs::read_to_string(folder.join(MARK))
            .ok()
            .or_else(unmarked)?;
        let costly = [
            Self::Sweep,
            Self::Search,
            Self::Margin,
            Self::Calibration,
            Self::Mutation,
            Self::Fit,
        ];
        costly.into_iter().find(|work| work.as_str() == name)
    }

    /// A folder in `kept` that does not exist yet.
    pub(super) fn new_place(self, root: &Path) -> Result<PathBuf, OutputError> {
        let last = self.numbered(root).first().map_or(0, |(number, _)| *number);
        let name = format!("{KEPT}/{}-{}", self.as_str(), last.saturating_add(1));
        // It refuses a link on the way there.
        occupied(root, &name)?;
        fs::create_dir_all(root.join(KEPT)).map_err(at(&root.join(KEPT)))?;
        Ok(root.join(name))
    }

    /// Makes sure that a folder in `kept` holds the files `names` of `root`, and returns it. Equal
    /// results are kept once. Those in `staying` are copied, as their originals may yet be edited.
    pub(super) fn keep(
        self,
        root: &Path,
        names: &[String],
        staying: &[String],
        manifest: &[Entry],
    ) -> Result<PathBuf, OutputError> {
        let records = RECORDS.into_iter().filter(|name| root.join(name).is_file());
        let names = Vec::from_iter(names.iter().map(String::as_str).chain(records));
        let is_twin = |place: &PathBuf| {
            let is_equal = |name: &&str| are_equal(&root.join(name), &place.join(name));
            names.iter().all(|name| is_equal(name).unwrap_or(false))
        };
        if let Some(twin) = self.kept_in(root).into_iter().find(is_twin) {
            return Ok(twin);
        }

        let (place, gathering) = (self.new_place(root)?, root.join(PRIVATE).join(GATHERING));
        let gather = || {
            _ = fs::remove_dir_all(&gathering);
            fs::create_dir_all(gathering.join(PRIVATE))?;
            let lines = manifest.iter().map(Entry::line);
            fs::write(gathering.join(MANIFEST), String::from_iter(lines))?;
            for &name in &names {
                let (from, to) = (root.join(name), gathering.join(name));
                fs::create_dir_all(to.parent().unwrap_or(&gathering))?;
                if staying.iter().any(|own| own == name) || fs::hard_link(&from, &to).is_err() {
                    fs::copy(&from, &to)?;
                }
            }
            fs::rename(&gathering, &place)
        };
        gather().map_err(at(&place))?;
        Ok(place)
    }
}

fn are_equal(a: &Path, b: &Path) -> io::Result<bool> {
    if a.metadata()?.len() != b.metadata()?.len() {
        return Ok(false);
    }
    let (mut a, mut b) = (
        BufReader::new(File::open(a)?),
        BufReader::new(File::open(b)?),
    );
    loop {
        let (ours, theirs) = (a.fill_buf()?, b.fill_buf()?);
        let count = ours.len().min(theirs.len());
        if count == 0 || ours[..count] != theirs[..count] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        a.consume(count);
        b.consume(count);
    }
}
