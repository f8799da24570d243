//! Takes a folder for a new command, and decides what becomes of the results that it holds.

use super::earlier::Earlier;
use super::journal::{self, Journal, JournalName};
use super::kept::{Kept, MARK, RECORDS, Work, has_copy};
use super::manifest::{Entry, Manifest};
use super::{
    MANIFEST, OutputError, OutputFolder, PARTIAL_PREFIX, PRIVATE, RUN_FILES, SCENARIO_FILES,
    TracePolicy, at, names, occupied,
};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

/// Where a command's results go, and what must not be lost on the way.
#[derive(Clone)]
pub struct Destination {
    /// The folder.
    pub root: PathBuf,
    /// Which traces to write.
    pub traces: TracePolicy,
    /// What the command is, if its results take long to make.
    pub work: Option<Work>,
    /// The files that the command reads.
    pub inputs: Vec<PathBuf>,
    /// Is told of earlier results that move.
    pub on_kept: Arc<dyn Fn(&Kept) + Send + Sync>,
}

/// The files of the previous command.
struct Previous {
    entries: Vec<Entry>,
    /// Those that are still there, the last written first.
    names: Vec<String>,
    edited: Vec<String>,
    /// Those that a command has read since they were written.
    inputs: Vec<String>,
}

impl Destination {
    /// The folder `root`, for a command that is quick and reads nothing from it.
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            traces: TracePolicy::default(),
            work: None,
            inputs: Vec::new(),
            on_kept: Arc::new(|_| {}),
        }
    }

    /// Takes the folder for the scenarios `ids`. Earlier results that took long to make move to
    /// `kept`, files that this or an earlier command has read stay, and the rest waits out of sight until the new results
    /// are whole.
    ///
    /// Call it before anything runs. If it refuses, everything is where it was.
    pub fn open(
        &self,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<OutputFolder, OutputError> {
        let (mut folder, ids) = self.lock(ids)?;
        self.make_room(&mut folder, &ids, None, false)?;
        Ok(folder)
    }

    /// Like [`open`](Self::open), for work with a journal. It takes up an unfinished journal of the
    /// same work, in the folder or among those kept, if `is_sound` accepts that file.
    pub fn resume(
        &self,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
        name: JournalName,
        mut is_sound: impl FnMut(&Path) -> bool,
    ) -> Result<(OutputFolder, Journal), OutputError> {
        let (mut folder, ids) = self.lock(ids)?;
        let mut holds_it = |place: &Path| {
            journal::trimmed(place.join(&name.file)).is_ok_and(|(path, _)| is_sound(&path))
        };
        let is_here = name.is_unfinished_in(&self.root) && holds_it(&self.root);
        let mut kept = self.work.unwrap_or(Work::Sweep).kept_in(&self.root);
        kept.retain(|place| !is_here && name.is_unfinished_in(place));
        let elsewhere = kept.into_iter().find_map(|place| {
            // Another command may be finishing it where it lies.
            let manifest = Manifest::lock(&place, MANIFEST).ok()?;
            holds_it(&place).then_some((place, manifest))
        });

        self.make_room(&mut folder, &ids, Some(&name), is_here)?;
        if let Some((place, manifest)) = elsewhere {
            name.bring(&place, &folder)?;
            let Previous { names, edited, .. } = Previous::read(&place, &manifest)?;
            let spent = names.iter().filter(|name| !edited.contains(name));
            for name in spent.map(String::as_str).chain(RECORDS).chain([MANIFEST]) {
                _ = fs::remove_file(place.join(name));
                remove_empty_folders(&place, name);
            }
            _ = fs::remove_dir(&place);
        }
        let journal = Journal::open(&folder, name)?;
        Ok((folder, journal))
    }

    fn lock(
        &self,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(OutputFolder, Vec<String>), OutputError> {
        let root = &self.root;
        let ids: Vec<String> = ids.into_iter().map(|id| id.as_ref().to_owned()).collect();
        names::check_ids(&ids)?;
        fs::create_dir_all(root).map_err(at(root))?;
        occupied(root, MANIFEST)?;
        let private = root.join(PRIVATE);
        fs::create_dir_all(&private).map_err(at(&private))?;
        let folder = OutputFolder {
            root: root.clone(),
            manifest: Manifest::lock(root, MANIFEST)?,
            earlier: Earlier::of(root),
            partials: AtomicUsize::new(0),
            traces: self.traces,
            kept: None,
            replaceable: Mutex::default(),
        };
        Ok((folder, ids))
    }

    fn make_room(
        &self,
        folder: &mut OutputFolder,
        ids: &[String],
        journal: Option<&JournalName>,
        resumes: bool,
    ) -> Result<(), OutputError> {
        let root = &self.root;
        let mut previous = Previous::read(root, &folder.manifest)?;
        let journal_here = journal::file_in(root)?;
        previous.names.extend(journal_here.clone());
        self.refuse_foreign(ids, journal, &previous.names)?;
        previous
            .names
            .retain(|name| !resumes || Some(name) != journal_here.as_ref());

        let inputs: HashSet<_> = self.inputs.iter().flat_map(fs::canonicalize).collect();
        let is_read = |name: &&String| resolve(root, name).is_some_and(|at| inputs.contains(&at));
        let is_in_the_way = |name: &String| {
            let parent = name.rsplit_once('/').map(|(parent, _)| parent);
            parent.is_some_and(|parent| ids.iter().any(|id| id.eq_ignore_ascii_case(parent)))
                || RUN_FILES.contains(&name.as_str())
                || Some(name) == journal_here.as_ref()
        };
        let read = previous.names.iter().filter(is_read).cloned();
        let (displaced, mut staying): (Vec<_>, Vec<_>) = read.partition(is_in_the_way);
        // Whoever has used a result as input will look for it in the same place again.
        let read_earlier =
            (previous.inputs.iter()).filter(|name| !is_read(name) && !is_in_the_way(name));
        let read_earlier = Vec::from_iter(read_earlier.cloned());
        staying.extend_from_slice(&read_earlier);

        let has = |name: &str| previous.names.iter().any(|own| own == name);
        let costly = Work::of(root, has).filter(|_| !resumes && !previous.names.is_empty());
        let work = costly.or((!displaced.is_empty()).then_some(Work::Input));
        let leaving = previous.names.iter().filter(|name| !staying.contains(name));
        let mut leaving = Vec::from_iter(leaving.cloned());
        if let Some(work) = work {
            let kept = Kept {
                is_unfinished: journal_here.is_some() && !has(work.last_file()),
                path: work.keep(root, &previous.names, &staying, &previous.entries)?,
                work,
            };
            (self.on_kept)(&kept);
            for name in std::mem::take(&mut leaving) {
                fs::remove_file(root.join(&name)).map_err(at(&root.join(&name)))?;
                remove_empty_folders(root, &name);
            }
            folder.kept = Some(kept);
        } else if let Some(name) = leaving.iter().find(|name| previous.edited.contains(name)) {
            return Err(OutputError::Edited(root.join(name)));
        }
        if let Some(kept) = folder.earlier.rescue(&inputs)? {
            (self.on_kept)(&kept);
        }
        folder.clear(&leaving)?;

        // An input that was edited is the user's from now on.
        let is_ours = |name| staying.contains(name) && !previous.edited.contains(name);
        for entry in previous.entries.iter().filter(|entry| is_ours(&entry.name)) {
            let mut entry = entry.clone();
            entry.is_input = true;
            folder.manifest.append(&entry).map_err(at(root))?;
        }
        let is_spare = |name| is_ours(name) && read_earlier.contains(name);
        let replaceable = (staying.iter()).filter(|name| is_spare(name) || has_copy(root, name));
        folder.replaceable = Mutex::new(replaceable.cloned().collect());
        for name in RECORDS.into_iter().filter(|_| !resumes) {
            _ = fs::remove_file(root.join(name));
        }
        self.work.map_or(Ok(()), |work| {
            folder.write_record(MARK, |out| out.write_all(work.as_str().as_bytes()))
        })
    }

    /// Refuses a file that the bench did not write where a result must go.
    fn refuse_foreign(
        &self,
        ids: &[String],
        journal: Option<&JournalName>,
        ours: &[String],
    ) -> Result<(), OutputError> {
        let root = &self.root;
        let ours: HashSet<_> = ours.iter().filter_map(|name| resolve(root, name)).collect();
        let files = (SCENARIO_FILES.iter()).filter(|file| self.traces.may_write(file));
        let of_scenarios = files.flat_map(|file| ids.iter().map(move |id| format!("{id}/{file}")));
        let wanted = RUN_FILES.map(String::from).into_iter().chain(of_scenarios);
        for name in wanted.chain(journal.map(|name| name.file.clone())) {
            if occupied(root, &name)? && !resolve(root, &name).is_some_and(|at| ours.contains(&at))
            {
                return Err(OutputError::Foreign(root.join(name)));
            }
        }
        Ok(())
    }
}

impl Previous {
    fn read(root: &Path, manifest: &Manifest) -> Result<Self, OutputError> {
        let (entries, mut seen) = (manifest.entries()?, HashSet::new());
        let (mut names, mut edited, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries
            .iter()
            .rev()
            .filter(|entry| seen.insert(&entry.name))
        {
            names::check_path(&entry.name)?;
            if occupied(root, &entry.name)? {
                let path = root.join(&entry.name);
                if !entry.describes(&path).map_err(at(&path))? {
                    edited.push(entry.name.clone());
                }
                inputs.extend(entry.is_input.then(|| entry.name.clone()));
                names.push(entry.name.clone());
            }
        }
        Ok(Self {
            entries,
            names,
            edited,
            inputs,
        })
    }
}

impl OutputFolder {
    fn clear(&self, earlier: &[String]) -> Result<(), OutputError> {
        self.earlier.set_aside(earlier)?;
        for name in earlier {
            remove_empty_folders(&self.root, name);
        }
        let private = self.root.join(PRIVATE);
        for file in fs::read_dir(&private).map_err(at(&private))?.flatten() {
            if (file.file_name().to_string_lossy()).starts_with(PARTIAL_PREFIX) {
                fs::remove_file(file.path()).map_err(at(&file.path()))?;
            }
        }
        self.manifest.clear().map_err(at(&private))
    }
}

/// The resolved path, so that a file system that ignores letter case knows its own files.
fn resolve(root: &Path, name: &str) -> Option<PathBuf> {
    fs::canonicalize(root.join(name)).ok()
}

fn remove_empty_folders(root: &Path, name: &str) {
    for (end, _) in name.rmatch_indices('/') {
        // Fails, as it should, while the folder holds anything.
        _ = fs::remove_dir(root.join(&name[..end]));
    }
}
