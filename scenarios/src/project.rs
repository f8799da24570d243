//! `brakebench.toml`: what all of a project's runs have in common.

use std::path::{Path, PathBuf};

use brakebench_plant::Model;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use crate::format::keys::{Field, Key, Keys, text_of};
use crate::input::files::Stack;
use crate::input::tree::{Node, Table};
use crate::requirements::RequirementsFile;
use crate::selector::Selector;
use crate::{Matrix, target};

const FILE_NAME: &str = "brakebench.toml";
const KEYS: [&str; 8] = [
    "vehicle",
    "tyre",
    "model",
    "calibration",
    "targets",
    "exclude",
    "requirements",
    "matrix",
];

/// A project file. Its paths are given from the working folder.
#[derive(Clone, Debug)]
pub struct Project {
    /// Where it is.
    pub file: PathBuf,
    /// What lies under every scenario.
    pub defaults: Defaults,
    /// What runs when no target is given.
    pub targets: Vec<String>,
    /// What is left out when no target is given.
    pub(crate) exclude: Vec<Selector>,
    /// The list that suites are held against.
    pub(crate) requirements: Option<RequirementsFile>,
    /// The variants in which every suite runs.
    pub matrix: Matrix,
}

/// The vehicle, tyre, model and calibration of scenarios that name none of their own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Defaults {
    /// The keys that name vehicle, tyre and model.
    layer: Table,
    /// A DCM file, or a TOML file of `name = value`.
    pub calibration: Option<PathBuf>,
}

impl Defaults {
    pub(crate) fn apply(&self, stack: &mut Stack) -> Result<(), Error> {
        stack.keeps_model = self.layer.has("model");
        stack.add(self.layer.clone())?;
        (self.calibration.as_ref()).map_or(Ok(()), |path| stack.add_calibration(path))
    }
}

impl Project {
    /// The nearest project at or above the working folder.
    pub fn find() -> Result<Option<Self>, Error> {
        let here = std::env::current_dir().unwrap_or_default();
        let levels = (here.ancestors()).position(|folder| folder.join(FILE_NAME).is_file());
        let folder = levels.map(|levels| PathBuf::from_iter(std::iter::repeat_n("..", levels)));
        folder.map(|folder| Self::read(&folder)).transpose()
    }

    fn read(folder: &Path) -> Result<Self, Error> {
        let file = folder.join(FILE_NAME);
        let source = brakebench_text::open(&file)?;
        let table = Table::parse(&source)?;
        let mut keys = Keys::new(&table, Key::ROOT, &source);
        let [
            vehicle,
            tyre,
            model,
            calibration,
            targets,
            exclude,
            requirements,
            _,
        ] = KEYS.map(|name| keys.node(name));
        if let Some((name, node)) = keys.unknown() {
            let cause = format!(
                "unknown key `{name}`; a project has `{}`",
                KEYS.join("`, `")
            );
            return Err(node.origin.error(cause));
        }

        let mut defaults = Defaults::default();
        for (path, node) in [(["vehicle", "preset"], vehicle), (["tyre", "file"], tyre)] {
            if let Some(node) = node {
                text_of(node, path[0])?;
                defaults
                    .layer
                    .0
                    .extend(Table::nesting(&path, node.clone()).0);
            }
        }
        if let Some(node) = model {
            Model::Planar.read(node, Key::ROOT.child("model"), &())?;
            defaults.layer.or_insert("model", node.clone());
        }
        if let Some(node) = calibration {
            let path = folder.join(text_of(node, "calibration")?);
            brakebench_text::open(&path).map_err(|error| node.origin.error(error.to_string()))?;
            defaults.calibration = Some(path);
        }

        if let Some(node) = targets.filter(|node| node.one_or_more().is_empty()) {
            return Err(node.origin.error("`targets` selects no scenario"));
        }
        let nodes = targets.map_or(&[][..], Node::one_or_more);
        let target = |node: &Node| {
            let name = text_of(node, "targets")?;
            let found = target::within(folder, &name)
                .map_err(|error| node.origin.error(error.to_string()))?;
            let cause = format!("`{name}` is no file, folder or built-in scenario");
            found.ok_or_else(|| node.origin.error(cause))
        };
        let selector = |node: &Node| Selector::parse(&text_of(node, "exclude")?, &node.origin);
        let exclude = exclude
            .map_or(&[][..], Node::one_or_more)
            .iter()
            .map(selector);
        Ok(Self {
            file,
            defaults,
            exclude: exclude.collect::<Result<_, _>>()?,
            requirements: (requirements.map(|node| RequirementsFile::new(node, folder)))
                .transpose()?,
            matrix: Matrix::read(&table)?,
            targets: nodes.iter().map(target).collect::<Result<_, _>>()?,
        })
    }
}
