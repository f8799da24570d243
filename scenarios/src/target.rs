//! Turns targets into scenarios with distinct ids.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsStr,
    path::{Path, PathBuf},
};

use brakebench_text::{Error, did_you_mean, has_extension};
use walkdir::{DirEntry, WalkDir};

use crate::draft::Draft;
use crate::{Loaded, Matrix, Overrides, Variant, library, selector};

/// TOML files of other tools, and the project file.
const NEVER_SCENARIOS: [&str; 3] = ["brakebench.toml", "cargo.toml", "pyproject.toml"];

/// Ids name folders beside these files.
const RESERVED_IDS: [&str; 6] = [
    ".",
    "..",
    "index.html",
    "summary.json",
    "junit.xml",
    "runs.csv",
];

enum Choice {
    BuiltIn(&'static str),
    File {
        path: PathBuf,
        canonical: PathBuf,
        /// Whether it was only found in a folder, and so may prove to be no scenario.
        found: bool,
    },
}

/// The scenarios that `targets` select, in order and each once; with none, the standard suite.
///
/// A target is a file, a folder, a built-in name or group, or a pattern. Nothing is returned unless all load.
pub fn load(targets: &[impl AsRef<str>], overrides: &Overrides) -> Result<Vec<Loaded>, Error> {
    let drafts = drafts(targets, overrides, &[])?;
    let load = |draft| Loaded::of(draft, overrides, &Variant::default());
    drafts.iter().map(load).collect()
}

/// The same, as their files give them. A file that any of the `matrices` names is no scenario.
pub(crate) fn drafts(
    targets: &[impl AsRef<str>],
    overrides: &Overrides,
    matrices: &[&Matrix],
) -> Result<Vec<Draft>, Error> {
    let mut choices = Vec::new();
    if targets.is_empty() {
        choices.extend(library::STANDARD_SUITE.into_iter().flat_map(built_in));
    }
    let mut selected_by = HashMap::<PathBuf, Vec<usize>>::new();
    for (place, target) in targets.iter().enumerate() {
        overrides.files_read.note(Path::new(target.as_ref()));
        for choice in choose(target.as_ref())? {
            let places = selected_by.entry(choice.identity()).or_default();
            if places.is_empty() {
                choices.push(choice);
            }
            places.push(place);
        }
    }

    let mut parts = Vec::new();
    let results: Vec<_> = (choices.iter())
        .map(|choice| choice.read(overrides, &mut parts))
        .collect();
    if (choices.iter()).any(|choice| matches!(choice, Choice::File { found: true, .. })) {
        for draft in results.iter().flatten() {
            let values = (matrices.iter().copied().chain([&draft.matrix])).flat_map(Matrix::values);
            let each_alone = values.map(|value| Variant::default().with(value));
            for variant in each_alone.chain([Variant::default()]) {
                parts.extend(draft.parts_with(overrides, &variant));
            }
        }
    }
    let parts: HashSet<_> = parts.into_iter().collect();
    let (mut chosen, mut scenarios) = (Vec::new(), Vec::new());
    for (choice, result) in choices.iter().zip(results) {
        if !matches!(choice, Choice::File { canonical, found: true, .. } if parts.contains(canonical))
        {
            scenarios.push(Draft {
                selected_by: selected_by.remove(&choice.identity()).unwrap_or_default(),
                is_found: matches!(choice, Choice::File { found: true, .. }),
                ..result?
            });
            chosen.push(choice);
        }
    }
    if scenarios.is_empty() {
        return Err(Error::new("the targets select no scenario"));
    }
    separate_ids(&mut scenarios, &chosen)?;
    Ok(scenarios)
}

/// The one scenario that `target` selects.
pub fn load_one(target: &str, overrides: &Overrides) -> Result<Loaded, Error> {
    let mut scenarios = load(&[target], overrides)?;
    match scenarios.len() {
        1 => Ok(scenarios.remove(0)),
        count => Err(Error::new(format!(
            "`{target}` selects {count} scenarios; name one, such as `{}`",
            scenarios[0].target
        ))),
    }
}

/// What is on disk comes before a built-in of the same name.
fn choose(target: &str) -> Result<Vec<Choice>, Error> {
    let path = Path::new(target);
    if path.exists() && !path.is_dir() {
        return Ok(vec![Choice::file(path.to_owned(), false)?]);
    }
    let mut choices = if path.is_dir() {
        search(path)?
    } else {
        on_disk(target)?
    };
    if choices.is_empty() {
        choices = built_in(target.trim_end_matches('/'));
    }
    if !choices.is_empty() {
        return Ok(choices);
    }
    if path.is_dir() {
        return Err(Error::in_file(path, "this folder holds no scenario"));
    }
    if selector::is_pattern(target) {
        let cause = format!("`{target}` matches no scenario file and no built-in scenario");
        return Err(Error::new(cause));
    }
    let file = format!("{target}.toml");
    let hint = if Path::new(&file).is_file() {
        did_you_mean(target, [file])
    } else if has_extension(path, "toml") {
        String::new()
    } else {
        let names = library::scenario_names();
        let groups = names
            .iter()
            .filter_map(|name| Some(name.split_once('/')?.0));
        did_you_mean(target, groups.chain(names.iter().copied()))
    };
    Err(Error::new(format!(
        "`{target}` is not a file, a folder or a built-in scenario{hint}"
    )))
}

/// The target that `name` stands for in a project's `folder`, if there is one.
pub(crate) fn within(folder: &Path, name: &str) -> Result<Option<String>, Error> {
    let path = folder.join(name).to_string_lossy().into_owned();
    Ok(
        match Path::new(&path).exists() || !on_disk(&path)?.is_empty() {
            true => Some(path),
            false => (!built_in(name.trim_end_matches('/')).is_empty()).then(|| name.to_owned()),
        },
    )
}

fn built_in(target: &str) -> Vec<Choice> {
    let pattern = selector::pattern(target)
        .ok()
        .filter(|_| selector::is_pattern(target));
    let selected = library::scenario_names().into_iter().filter(|name| {
        *name == target
            || name
                .split_once('/')
                .is_some_and(|(group, _)| group == target)
            || (pattern.as_ref()).is_some_and(|pattern| selector::matches(pattern, name))
    });
    selected.map(Choice::BuiltIn).collect()
}

/// The scenarios in the files and folders that `target` matches, if it is a pattern.
fn on_disk(target: &str) -> Result<Vec<Choice>, Error> {
    let mut choices = Vec::new();
    if selector::is_pattern(target) {
        let paths = glob::glob(selector::pattern(target)?.as_str());
        for path in paths.map_err(|error| Error::new(error.to_string()))? {
            let path = path.map_err(|error| Error::new(error.to_string()))?;
            // As in a folder, these count only if they are named.
            let is_named = |part| Path::new(target).iter().any(|own| own == part);
            if path.iter().all(|part| !is_hidden(part) || is_named(part)) {
                choices.extend(search(&path)?);
            }
        }
    }
    Ok(choices)
}

fn is_hidden(name: &OsStr) -> bool {
    name.to_string_lossy().starts_with(['.', '_'])
}

fn search(folder: &Path) -> Result<Vec<Choice>, Error> {
    let visible = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.file_name());
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut choices = Vec::new();
    for entry in walk.into_iter().filter_entry(visible) {
        let entry = entry.map_err(|error| Error::in_file(folder, error.to_string()))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_result = RESULT_SCENARIOS.contains(&name.as_str()) && lies_in_results(entry.path());
        let is_toml = has_extension(entry.path(), "toml");
        let is_foreign = NEVER_SCENARIOS.contains(&name.as_str());
        if entry.file_type().is_file() && is_toml && !is_result && !is_foreign {
            choices.push(Choice::file(entry.into_path(), true)?);
        }
    }
    Ok(choices)
}

/// The scenarios that are saved with a result.
const RESULT_SCENARIOS: [&str; 2] = ["scenario.toml", "trace.toml"];

/// A result that was copied out of its results folder is there to be run, as a found failure is.
fn lies_in_results(file: &Path) -> bool {
    let beside = |output| file.with_file_name(output).exists();
    let holds_results =
        |folder: &Path| [".brakebench", "summary.json"].map(|mark| folder.join(mark).exists());
    (beside("report.svg") || beside("trace.csv"))
        && (file.ancestors().flat_map(holds_results)).any(|found| found)
}

impl Choice {
    fn file(path: PathBuf, found: bool) -> Result<Self, Error> {
        let canonical = (path.canonicalize())
            .map_err(|cause| Error::in_file(&path, format!("cannot be read: {cause}")))?;
        Ok(Self::File {
            path,
            canonical,
            found,
        })
    }

    /// Equal for two names of one scenario.
    fn identity(&self) -> PathBuf {
        match self {
            Self::BuiltIn(name) => PathBuf::from(name),
            Self::File { canonical, .. } => canonical.clone(),
        }
    }

    fn read(&self, overrides: &Overrides, parts: &mut Vec<PathBuf>) -> Result<Draft, Error> {
        let (source, target) = match self {
            Self::BuiltIn(name) => {
                let missing = || Error::new(format!("the built-in `{name}` is not text"));
                (
                    library::extendable(name).ok_or_else(missing)?,
                    (*name).to_owned(),
                )
            }
            Self::File { path, .. } => {
                overrides.files_read.note(path);
                (
                    brakebench_text::open(path)?,
                    path.to_string_lossy().into_owned(),
                )
            }
        };
        let files = Default::default();
        Draft::read(self.id(0), target, &source, overrides, files, parts)
    }

    /// A file's stem, after as many of its `folders` as it has.
    fn id(&self, folders: usize) -> String {
        match self {
            Self::BuiltIn(name) => (*name).to_owned(),
            Self::File {
                path, canonical, ..
            } => {
                let above = canonical.ancestors().skip(1).filter_map(Path::file_name);
                let names = path.file_stem().into_iter().chain(above.take(folders));
                let mut names: Vec<_> = names.map(|name| name.to_string_lossy()).collect();
                names.reverse();
                names.join("/")
            }
        }
    }
}

/// Puts folder names before ids that would share a results folder, even on a case-blind disk.
fn separate_ids(scenarios: &mut [Draft], choices: &[&Choice]) -> Result<(), Error> {
    let refuse = |draft: &Draft| {
        let cause = "its results would overwrite others of the same name; rename the file";
        Err(Error::in_file(Path::new(&draft.target), cause))
    };
    let folded = |draft: &Draft| draft.id.to_lowercase();
    if let Some(draft) = scenarios
        .iter()
        .find(|draft| RESERVED_IDS.contains(&&*folded(draft)))
    {
        return refuse(draft);
    }
    for folders in 1.. {
        let mut uses = HashMap::<String, usize>::new();
        for draft in scenarios.iter() {
            *uses.entry(folded(draft)).or_default() += 1;
        }
        let clashes = (0..scenarios.len()).filter(|&index| uses[&folded(&scenarios[index])] > 1);
        let clashes: Vec<_> = clashes
            .map(|index| (index, choices[index].id(folders)))
            .collect();
        let Some(&(last, _)) = clashes.last() else {
            break;
        };
        if clashes
            .iter()
            .all(|(index, longer)| scenarios[*index].id == *longer)
        {
            return refuse(&scenarios[last]);
        }
        for (index, longer) in clashes {
            scenarios[index].id = longer;
        }
    }
    Ok(())
}
