//! A scenario together with where its keys came from.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use brakebench_text::{Error, FilesRead, Kind, Origin};
use serde::{Deserialize, Serialize};

use crate::draft::{Draft, tyre_name};
use crate::input::files::Stack;
use crate::input::setting;
use crate::input::tree::{Node, Table};
use crate::parcel::Files;
use crate::{Axis, CALIBRATION_KEY, Check, Defaults, Matrix, Scenario, TyreSpec, Variant, sweep};

/// What the command line lays over every scenario, in the order of these fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Overrides {
    /// The project's files, which alone lie under the scenario.
    pub defaults: Defaults,
    /// `--vehicle`: a preset or a vehicle file. It replaces the whole `[vehicle]` table.
    pub vehicle: Option<String>,
    /// `--tyre`: a `.tir` file, or a TOML file of `[tyre]` keys.
    pub tyre: Option<PathBuf>,
    /// `--calibration`: a DCM file, or a TOML file of `name = value`.
    pub calibration: Option<PathBuf>,
    /// Each `--set`, as `KEY=VALUE`.
    pub set: Vec<String>,
    /// `--seed`.
    pub seed: Option<u64>,
    /// Is told of every file that loading asks for.
    #[serde(skip)]
    pub files_read: FilesRead,
}

impl Overrides {
    /// Each of the values of `variant` takes the place of the option that it stands for.
    pub(crate) fn apply(&self, stack: &mut Stack, variant: &Variant) -> Result<(), Error> {
        let tyre = self.tyre.as_ref().map(|path| path.to_string_lossy());
        let mut options = Table::default();
        for (name, value) in [
            ("vehicle", self.vehicle.as_deref()),
            ("tyre", tyre.as_deref()),
        ] {
            let Some(value) = value else { continue };
            let origin = Origin::new(Kind::Option, format!("--{name} {value}"), "");
            options.or_insert(name, Node::text(value, &origin));
        }
        let part = |kind| variant.parts(kind).chain(options.get(kind)).next().cloned();
        if let Some(vehicle) = part("vehicle") {
            stack.keys.remove("vehicle");
            stack.add(Table::nesting(&["vehicle", "preset"], vehicle))?;
        }
        if let Some(tyre) = part("tyre") {
            stack.add(Table::nesting(&["tyre", "file"], tyre))?;
        }
        if let Some(calibration) = &self.calibration {
            stack.add_calibration(calibration)?;
        }
        (variant.parts("calibration")).try_for_each(|file| stack.add_named_calibration(file))?;
        stack.add(variant.layer(&options, &self.set, stack)?)?;
        if let Some(seed) = self.seed {
            let origin = Origin::new(Kind::Option, format!("--seed {seed}"), "");
            let seed = i64::try_from(seed)
                .map_err(|_| origin.error(format!("the seed must be at most {}", i64::MAX)))?;
            let seed = Node::new(crate::input::tree::Value::Integer(seed), &origin);
            stack.add(Table::nesting(&["seed"], seed))?;
        }
        stack.read_recordings()
    }
}

/// A resolved scenario with its name and the origin of each key.
///
/// Keys are dotted as for `--set`: `road.patch.ice.mu`, `check.NAME.metric`,
/// `controller.calibration.NAME`. The conditions of a check are `check.NAME.when.0.signal` and on.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// Names its results; unique in a selection, and safe as a relative path.
    pub id: String,
    /// The target that selects it alone. Overrides are not part of it.
    pub target: String,
    /// The scenario.
    pub scenario: Scenario,
    /// What campaigns vary.
    pub sweep: Arc<[Axis]>,
    /// The words by which it can be selected.
    pub tags: Vec<String>,
    /// Its own `[matrix]`. Only a suite runs it.
    pub matrix: Matrix,
    /// The values of a matrix that have been laid over it.
    pub variant: Variant,
    /// Why this variant may not be the test that its id suggests.
    pub variant_warnings: Vec<String>,
    /// The built-in checks that were taken out of it, each with the reason.
    pub left_out: Vec<(Check, String)>,
    /// The places among the targets of those that selected it. The standard suite is no target.
    pub selected_by: Vec<usize>,
    /// The name of the project's tyre, if a built-in scenario has put its own in that one's place.
    pub replaced_tyre: Option<String>,
    pub(crate) source: Origin,
    pub(crate) files: Files,
    pub(crate) keys: Arc<Table>,
    /// Each `--set` that it was loaded with.
    set: Arc<[String]>,
}

impl Loaded {
    /// A warning for all that is assumed of the logs that profiles come from, such as a unit.
    pub fn assumed_units(&self) -> Vec<String> {
        crate::format::logged::assumed_units(&self.keys, "")
    }

    /// A scenario from TOML text, as if read from the file `name`.
    pub fn from_toml(name: &str, text: &str, overrides: &Overrides) -> Result<Self, Error> {
        let source = Origin::new(Kind::File, name, text);
        let stem = Path::new(name).file_stem().unwrap_or_default();
        let id = stem.to_string_lossy().into_owned();
        let (target, variant) = (name.to_owned(), Variant::default());
        Self::read(id, target, &source, overrides, Files::default(), &variant)
    }

    pub(crate) fn read(
        id: String,
        target: String,
        source: &Origin,
        overrides: &Overrides,
        files: Files,
        variant: &Variant,
    ) -> Result<Self, Error> {
        let draft = Draft::read(id, target, source, overrides, files, &mut Vec::new())?;
        Self::of(&draft, overrides, variant)
    }

    /// The scenario that `overrides` and `variant` make of `draft`.
    pub(crate) fn of(
        draft: &Draft,
        overrides: &Overrides,
        variant: &Variant,
    ) -> Result<Self, Error> {
        let (mut stack, id) = (draft.stack.clone(), variant.id(&draft.id));
        let resolved = (overrides.apply(&mut stack, variant))
            .and_then(|()| Scenario::resolve(&stack.keys, &draft.source));
        let scenario = resolved.map_err(|error| {
            let mut error = draft.explain(error);
            if id != draft.id {
                error.cause += &format!(" (in `{id}`)");
            }
            error
        })?;
        let is_replaced =
            tyre_name(&stack.keys) != draft.project_tyre && is_built_in_tyre(&stack.keys);
        Ok(Self {
            id,
            target: draft.target.clone(),
            scenario,
            sweep: sweep::read(&stack.keys)?.into(),
            tags: draft.tags.clone(),
            matrix: draft.matrix.clone(),
            variant: variant.clone(),
            variant_warnings: Vec::new(),
            left_out: Vec::new(),
            selected_by: draft.selected_by.clone(),
            replaced_tyre: draft.project_tyre.clone().filter(|_| is_replaced),
            source: draft.source.clone(),
            files: stack.files,
            keys: Arc::new(stack.keys),
            set: overrides.set.as_slice().into(),
        })
    }

    /// The same target with other `overrides` and another `variant`.
    pub fn reloaded(&self, overrides: &Overrides, variant: &Variant) -> Result<Self, Error> {
        let (id, target) = (self.scenario_id().to_owned(), self.target.clone());
        Self::read(
            id,
            target,
            &self.source,
            overrides,
            self.files.clone(),
            variant,
        )
    }

    /// The id that it has without a matrix.
    pub fn scenario_id(&self) -> &str {
        (self.id.strip_suffix(&self.variant.id(""))).unwrap_or(&self.id)
    }

    /// The scenario as if `settings` had been further `--set`s. No file is read again.
    pub fn with(&self, settings: &[impl AsRef<str>]) -> Result<Self, Error> {
        let changed = self.beneath(setting::layer(settings, &self.keys)?, &Overrides::default())?;
        // A choice such as a preset drops keys of earlier layers, but not those of its own.
        let mut all = Vec::from_iter(self.set.iter().map(String::as_str).filter(|earlier| {
            setting::is_in(earlier, &self.keys) && !setting::is_in(earlier, &changed.keys)
        }));
        if all.is_empty() {
            return Ok(changed);
        }
        all.extend(settings.iter().map(AsRef::as_ref));
        self.beneath(setting::layer(&all, &self.keys)?, &Overrides::default())
    }

    /// Which of `settings` a later one cancels, as `road.surface` does `road.mu`.
    pub fn cancelled(&self, settings: &[String]) -> Option<usize> {
        let layer = |settings| setting::layer(settings, &self.keys).ok();
        let all = layer(settings)?;
        (0..settings.len()).find(|&index| {
            let is_in = |table: &Table| setting::is_in(&settings[index], table);
            !is_in(&all) && layer(&settings[..=index]).is_some_and(|own| is_in(&own))
        })
    }

    pub(crate) fn beneath(&self, layer: Table, overrides: &Overrides) -> Result<Self, Error> {
        let mut stack = Stack::reading(self.files.clone());
        stack.keys = Table::clone(&self.keys);
        stack.add(layer)?;
        overrides.apply(&mut stack, &Variant::default())?;
        Ok(Self {
            id: self.id.clone(),
            target: self.target.clone(),
            scenario: Scenario::resolve(&stack.keys, &self.source)?,
            sweep: Arc::clone(&self.sweep),
            tags: self.tags.clone(),
            matrix: self.matrix.clone(),
            variant: self.variant.clone(),
            variant_warnings: self.variant_warnings.clone(),
            left_out: self.left_out.clone(),
            selected_by: self.selected_by.clone(),
            replaced_tyre: self.replaced_tyre.clone(),
            source: self.source.clone(),
            files: stack.files,
            set: Arc::clone(&self.set),
            keys: Arc::new(stack.keys),
        })
    }

    /// A scenario file that loads to an equal scenario, with its tags, sweep and matrix.
    pub fn to_toml(&self) -> String {
        let tags = match self.tags.is_empty() {
            true => String::new(),
            false => format!("tags = {}\n", toml::Value::from(self.tags.clone())),
        };
        tags + &self.scenario.to_toml() + &sweep::to_toml(&self.sweep) + &self.matrix.to_toml()
    }

    /// Takes out each check that is all built in and for which `why` gives a reason.
    pub fn leave_out_built_in_checks(&mut self, why: impl Fn(&Check) -> Option<String>) {
        self.scenario.check.retain(|check| {
            let is_built_in =
                |keys: &Table| (keys.0.iter()).all(|(_, node)| node.origin.kind() == Kind::BuiltIn);
            let built_in = self
                .keys
                .table(&["check", &check.name])
                .is_some_and(is_built_in);
            let Some(reason) = why(check).filter(|_| built_in) else {
                return true;
            };
            self.left_out.push((check.clone(), reason));
            if let Some(checks) = Arc::make_mut(&mut self.keys).table_mut(&["check"]) {
                checks.remove(&check.name);
            }
            false
        });
    }

    /// Whether it is one of the built-in library.
    pub fn is_built_in(&self) -> bool {
        self.source.kind() == Kind::BuiltIn
    }

    /// Where `key` was given. A default has no origin.
    pub fn origin(&self, key: &str) -> Option<&Origin> {
        // A lone condition need not be written as a list.
        let lone = || self.keys.find(&key.replace(".when.0.", ".when."));
        Some(&self.keys.find(key).or_else(lone)?.origin)
    }

    /// An error at `key`, or else at the nearest table around it, or else at the scenario.
    pub fn error(&self, key: &str, cause: impl Into<String>) -> Error {
        let tables = key.rmatch_indices('.').map(|(end, _)| &key[..end]);
        let value =
            (key.strip_prefix(CALIBRATION_KEY)).and_then(|name| self.calibration_origin(name));
        let origin = value.or_else(|| {
            [key]
                .into_iter()
                .chain(tables)
                .find_map(|key| self.origin(key))
        });
        origin.unwrap_or(&self.source).error(cause)
    }

    /// The keys of [`Scenario::to_toml`] whose value is a default or comes from a preset.
    pub fn inherited(&self) -> Vec<String> {
        let mut keys = self.scenario.keys();
        keys.retain(|key| {
            self.origin(key)
                .is_none_or(|origin| origin.kind() == Kind::Preset)
        });
        keys
    }
}

/// Whether a built-in scenario chose the tyre's curves.
fn is_built_in_tyre(keys: &Table) -> bool {
    let choices = ["tyre.model", "tyre.b"].map(|key| keys.find(key));
    (choices.into_iter().flatten()).any(|node| node.origin.kind() == Kind::BuiltIn)
}

/// A tyre alone, from a `.tir` file or a TOML file of `[tyre]` keys.
pub fn load_tyre(path: &Path, files_read: &FilesRead) -> Result<TyreSpec, Error> {
    // Names the file plainly if it cannot be read; there is no scenario line to point at.
    files_read.note(path);
    brakebench_text::open(path)?;
    let overrides = Overrides {
        tyre: Some(path.to_owned()),
        files_read: files_read.clone(),
        ..Overrides::default()
    };
    Ok(Loaded::from_toml("", "", &overrides)?.scenario.tyre)
}
