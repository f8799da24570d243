//! Stacks layers, following the files and built-ins that they name.

use std::path::{Path, PathBuf};

use brakebench_interface::limits::MAX_PARAMETERS;
use brakebench_text::{Error, Kind, MAX_FILE_BYTES, Origin, did_you_mean, has_extension};

use super::{
    lists::{normalise, remove_entries},
    merge::{Displace, merge},
    recordings::{Recording, read_columns},
    tree::{Node, Table, Value},
};
use crate::calibration::{self, dcm};
use crate::parcel::Files;
use crate::{library, tir};

/// The longest chain of files that name one another.
const MAX_DEPTH: usize = 32;

const WITH_PROFILES: [&str; 2] = ["driver", "step"];

/// The keys of all layers so far, with every named file read in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stack {
    pub keys: Table,
    /// The vehicle, tyre and calibration files that were read, as canonical paths.
    pub parts: Vec<PathBuf>,
    pub files: Files,
    pub sieve: calibration::Sieve,
    /// Whether the project has chosen the model, in place of that of any built-in.
    pub keeps_model: bool,
    /// Whether a layer has described the car, so that no `default_vehicle` applies.
    has_vehicle: bool,
    /// The files being read, outermost first, each with what identifies it.
    chain: Vec<(PathBuf, Origin)>,
}

impl Stack {
    pub fn reading(files: Files) -> Self {
        Self {
            files,
            ..Self::default()
        }
    }

    /// Adds a scenario, after all that it extends.
    pub fn add_scenario(&mut self, source: &Origin, named_at: &Origin) -> Result<(), Error> {
        self.within(source, named_at, |stack, mut layer| {
            if let Some(parent) = layer.remove("extends") {
                let names = library::scenario_names;
                let source = locate(&stack.files, &parent, "extends", library::extendable, names)?;
                stack.add_scenario(&source, &parent.origin)?;
            }
            if stack.keeps_model && source.kind() == Kind::BuiltIn {
                layer.remove("model");
            }
            if let Some(vehicle) = layer.remove("default_vehicle") {
                stack.add_default_vehicle(vehicle)?;
            }
            stack.add(layer)
        })
    }

    fn add_default_vehicle(&mut self, vehicle: Node) -> Result<(), Error> {
        if vehicle.as_table().is_none() {
            return Err(
                vehicle.expected("default_vehicle", "a table, such as `{ preset = \"van\" }`")
            );
        }
        if !self.has_vehicle {
            self.add(Table::nesting(&["vehicle"], vehicle))?;
            self.has_vehicle = false;
        }
        Ok(())
    }

    /// Adds a DCM file, or one of `name = value` lines, to the calibration.
    pub fn add_calibration(&mut self, path: &Path) -> Result<(), Error> {
        let source = filled(self.files.open(path, MAX_FILE_BYTES)?)?;
        self.parts.extend(path.canonicalize());
        let values = match has_extension(path, "dcm") {
            true => dcm::read_keys(&source, &mut self.sieve)?,
            false => unwrapped(
                unwrapped(Table::parse_up_to(&source, MAX_PARAMETERS)?, "controller"),
                "calibration",
            ),
        };
        let values = Node::new(Value::Table(values), &source);
        self.add(Table::nesting(&calibration::PATH, values))
    }

    /// The same for the file that `node` names.
    pub fn add_named_calibration(&mut self, node: &Node) -> Result<(), Error> {
        let source = locate(&self.files, node, "calibration", |_| None, Vec::new)?;
        self.add_calibration(source.file().unwrap_or(Path::new("")))
    }

    /// Lays `layer` over the keys so far.
    pub fn add(&mut self, mut layer: Table) -> Result<(), Error> {
        normalise(&mut layer, &[&self.keys])?;
        remove_entries(&mut self.keys, &mut layer)?;
        self.has_vehicle |= layer.has("vehicle");
        let (preset, file) = (
            layer.find("vehicle.preset").cloned(),
            layer.find("tyre.file").cloned(),
        );
        for table in WITH_PROFILES {
            if let Some(keys) = layer.table_mut(&[table]) {
                read_sheets(&self.files, keys)?;
            }
        }
        merge(&mut self.keys, layer, Displace::Choices);
        if let Some(preset) = preset {
            let keys = self.read_vehicle(&preset)?;
            if let Some(vehicle) = self.keys.table_mut(&["vehicle"]) {
                // A preset's name stays, so that a later layer may repeat it. A path does not.
                if preset.as_text().and_then(library::vehicle).is_none() {
                    vehicle.remove("preset");
                }
                lay_under(vehicle, keys);
            }
        }
        if let Some(file) = file {
            let keys = self.read_tyre(&file)?;
            if let Some(tyre) = self.keys.table_mut(&["tyre"]) {
                inline_tyre(tyre, keys)?;
            }
        }
        Ok(())
    }

    /// Reads the columns of MDF files and CAN logs, once no layer can name others.
    pub fn read_recordings(&mut self) -> Result<(), Error> {
        for table in WITH_PROFILES {
            if let Some(keys) = self.keys.table_mut(&[table]) {
                read_columns(&self.files, keys)?;
            }
        }
        Ok(())
    }

    fn read_vehicle(&mut self, preset: &Node) -> Result<Table, Error> {
        let names = library::vehicle_presets;
        let source = locate(
            &self.files,
            preset,
            "vehicle.preset",
            library::vehicle,
            names,
        )?;
        let name = match source.file() {
            Some(path) => self.note_part(path),
            None => preset.as_text().unwrap_or_default().to_lowercase(),
        };
        self.within(&source, &preset.origin, |stack, keys| {
            let mut keys = unwrapped(keys, "vehicle");
            keys.or_insert("name", Node::text(name, &preset.origin));
            if let Some(parent) = keys.remove("preset") {
                lay_under(&mut keys, stack.read_vehicle(&parent)?);
            }
            Ok(keys)
        })
    }

    fn read_tyre(&mut self, file: &Node) -> Result<Table, Error> {
        let source = locate(&self.files, file, "tyre.file", |_| None, Vec::new)?;
        let path = source.file().unwrap_or(Path::new(""));
        let name = Node::text(self.note_part(path), &file.origin);
        if !has_extension(path, "toml") {
            let mut keys = tir::read_keys(&source)?;
            keys.or_insert("name", name);
            return Ok(keys);
        }
        self.within(&source, &file.origin, |stack, keys| {
            let keys = Node::new(Value::Table(unwrapped(keys, "tyre")), &source);
            let mut layer = Table::nesting(&["tyre"], keys);
            normalise(&mut layer, &[])?;
            let mut keys = unwrapped(layer, "tyre");
            keys.or_insert("name", name);
            if let Some(inner) = keys.get("file").cloned() {
                inline_tyre(&mut keys, stack.read_tyre(&inner)?)?;
            }
            Ok(keys)
        })
    }

    /// Records that `path` is a part of a scenario, and returns its name for reports.
    fn note_part(&mut self, path: &Path) -> String {
        self.parts.extend(path.canonicalize());
        let stem = path.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    /// Parses `source` and hands its keys to `read`, unless that would never end.
    fn within<T>(
        &mut self,
        source: &Origin,
        named_at: &Origin,
        read: impl FnOnce(&mut Self, Table) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let canonical = source.file().and_then(|path| path.canonicalize().ok());
        let identity = canonical.unwrap_or_else(|| source.to_string().into());
        if let Some(start) = self.chain.iter().position(|(seen, _)| *seen == identity) {
            let links = self.chain[start..].iter();
            let cycle: String = links.map(|(_, link)| format!("{link} -> ")).collect();
            return Err(named_at.error(format!("these files form a cycle: {cycle}{source}")));
        }
        if self.chain.len() == MAX_DEPTH {
            let cause = format!(
                "a chain of files that extend or name one another may be at most {MAX_DEPTH} long"
            );
            return Err(named_at.error(cause));
        }
        let keys = Table::parse(source)?;
        self.chain.push((identity, source.clone()));
        let result = read(self, keys);
        self.chain.pop();
        result
    }
}

/// Reads in each CSV file that a table under `keys` names.
fn read_sheets(files: &Files, keys: &mut Table) -> Result<(), Error> {
    for table in keys
        .0
        .iter_mut()
        .filter_map(|(_, node)| node.as_table_mut())
    {
        read_sheets(files, table)?;
        let named = |file: &&mut Node| file.origin.kind() != Kind::Value;
        if let Some(file) = table.get_mut("file").filter(named)
            && let Some(name) = file.as_text()
        {
            let path = beside(file, name);
            if files.is_recording(&path) {
                let column = Default::default();
                file.value = Value::Recording(Recording { path, column });
                continue;
            }
            let source = files.open(&path, brakebench_logs::MAX_CSV_BYTES);
            let unread = |error: Error| {
                file.origin
                    .error(format!("`{}` {}", path.display(), error.cause))
            };
            file.value = Value::File(source.map_err(unread)?);
        }
    }
    Ok(())
}

/// Paths start at the file that holds `node`.
pub(super) fn beside(node: &Node, name: &str) -> PathBuf {
    let folder = node.origin.file().and_then(Path::parent);
    folder.unwrap_or(Path::new("")).join(name)
}

/// The built-in or the file that `node` names.
fn locate(
    files: &Files,
    node: &Node,
    key: &str,
    built_in: fn(&str) -> Option<Origin>,
    built_in_names: fn() -> Vec<&'static str>,
) -> Result<Origin, Error> {
    let name = node.as_text().filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| node.expected(key, "a name or path in quotes"))?;
    if let Some(source) = built_in(name) {
        return Ok(source);
    }
    if node.origin.kind() == Kind::Value {
        return Err(node.expected(key, "a built-in name"));
    }
    let path = beside(node, name);
    let source = files.open(&path, MAX_FILE_BYTES).and_then(filled);
    source.map_err(|error| {
        let hint = if path.exists() || path.extension().is_some() {
            String::new()
        } else {
            did_you_mean(name, built_in_names())
        };
        let (path, cause) = (path.display(), error.cause);
        node.origin.error(format!("`{path}` {cause}{hint}"))
    })
}

/// A failed export leaves an empty file, for which the defaults would stand in unnoticed.
fn filled(source: Origin) -> Result<Origin, Error> {
    match source.text().trim().is_empty() {
        true => Err(source.error("this file is empty; if that is intended, write a comment in it")),
        false => Ok(source),
    }
}

/// A part's keys may stand alone in their file, or under the heading they have in a scenario.
fn unwrapped(mut keys: Table, heading: &str) -> Table {
    match keys.0.len() {
        1 if keys.table(&[heading]).is_some() => {
            std::mem::take(keys.table_mut(&[heading]).unwrap_or(&mut Table::default()))
        }
        _ => keys,
    }
}

fn lay_under(keys: &mut Table, beneath: Table) {
    let own = std::mem::replace(keys, beneath);
    merge(keys, own, Displace::Nothing);
}

/// Replaces the `file` key of `tyre` with what the file holds.
fn inline_tyre(tyre: &mut Table, file: Table) -> Result<(), Error> {
    tyre.remove("file");
    if let (Some(own), Some(model)) = (tyre.get("model"), file.get("model"))
        && own.as_text().map(str::to_lowercase) != model.as_text().map(str::to_lowercase)
    {
        let cause = "`tyre.file` holds another `model`; give one or the other";
        return Err(own.origin.error(cause));
    }
    lay_under(tyre, file);
    Ok(())
}
