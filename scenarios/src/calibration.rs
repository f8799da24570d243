//! `[controller.calibration]`: single values, arrays, curves and maps, each under its label.
//!
//! A [`Scenario`](crate::Scenario) holds only single numbers, under the names that
//! [`Shape::names`] gives to those of an array.

pub(crate) mod dcm;
mod write;

use std::collections::{BTreeMap, HashSet};

use brakebench_interface::limits::{MAX_PARAMETERS, plain_name};
use brakebench_interface::{Part, Shape};
use brakebench_text::{Error, Kind, Origin, excerpt, has_extension};

use crate::draft::Draft;
use crate::format::keys::{ANY, Field, Key, Keys, number};
use crate::format::schema::{Schema, json};
use crate::input::files::Stack;
use crate::input::tree::{Node, Table, Value};
use crate::{Loaded, Overrides, Variant};

pub use write::CalibrationFormat;

/// Where a scenario's keys hold it.
pub(crate) const PATH: [&str; 2] = ["controller", "calibration"];
/// The same, as its dotted keys begin.
pub const CALIBRATION_KEY: &str = "controller.calibration.";

/// One value or array, as a file or an option gives it. Each axis of a curve or map is one too.
pub struct Label<'a> {
    /// The controller's name for it.
    pub name: String,
    /// `None` for a single value.
    pub shape: Option<Shape>,
    /// Where it is given.
    pub origin: &'a Origin,
    /// Whether a DCM file gives it.
    pub is_of_dcm: bool,
    /// Whether a DCM file spells it with an index, which may count from 0.
    pub is_indexed: bool,
    /// Whether it is an axis that curves and maps of a DCM file name. It sets nothing itself.
    pub is_shared_axis: bool,
    cells: Vec<&'a Node>,
}

/// `slip` and the part, for the list `slip.x`, `slip.y` or `slip.values`.
fn table_and_part<'a>(key: &'a str, node: &Node) -> (&'a str, Part) {
    let split = key.rsplit_once('.').filter(|_| node.as_list().is_some());
    let named = split.and_then(|(table, last)| {
        let (_, part) = Part::NAMED.into_iter().find(|(name, _)| *name == last)?;
        Some((table, part))
    });
    named.unwrap_or((key, Part::Values))
}

impl<'a> Label<'a> {
    fn new((key, node): &'a (String, Node)) -> Result<Self, Error> {
        let (table, part) = table_and_part(key, node);
        let (shape, cells) = match node.as_list() {
            None => (None, vec![node]),
            Some([]) => {
                return Err(node.expected(excerpt(key), "a number, or a list with numbers in it"));
            }
            Some(rows @ [first, ..]) if let Some(first) = first.as_list() => {
                let (columns, mut cells) = (first.len(), Vec::new());
                for row in rows {
                    let fitting = row
                        .as_list()
                        .filter(|row| row.len() == columns && columns > 0);
                    let wanted = || format!("a list of rows with {} numbers each", columns.max(1));
                    cells.extend(fitting.ok_or_else(|| row.expected(excerpt(key), &wanted()))?);
                }
                (
                    Some(Shape {
                        rows: Some(rows.len()),
                        columns,
                    }),
                    cells,
                )
            }
            Some(cells) => (Some(Shape::list(cells.len())), cells.iter().collect()),
        };
        let is_of_dcm = (node.origin.file()).is_some_and(|path| has_extension(path, "dcm"));
        let is_shared_axis = is_of_dcm && key.starts_with(dcm::SHARED_AXIS);
        Ok(Self {
            name: part.array_name(&if is_of_dcm {
                plain_name(table)
            } else {
                table.into()
            }),
            is_of_dcm,
            is_indexed: is_of_dcm && key.contains(dcm::BRACKETS),
            is_shared_axis,
            shape,
            origin: &node.origin,
            cells,
        })
    }

    /// Each of its numbers, with its name.
    fn elements(&self) -> impl Iterator<Item = (String, &'a Node)> {
        let names = match self.shape {
            _ if self.is_shared_axis => Vec::new(),
            Some(shape) => shape.names(&self.name).collect(),
            None => vec![self.name.clone()],
        };
        names.into_iter().zip(self.cells.iter().copied())
    }
}

/// A switch may be written as `true` or `false`. Of two labels for one number, the later wins.
impl Field for BTreeMap<String, f64> {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        for entry in &Keys::of(node, key)?.table.0 {
            let label = Label::new(entry)?;
            for (name, cell) in label.elements() {
                let value = match cell.value {
                    Value::Bool(on) => f64::from(u8::from(on)),
                    _ => number(cell, key.child(&name), &ANY)?,
                };
                self.insert(name, value);
            }
            if self.len() > MAX_PARAMETERS {
                let cause = format!("a calibration may have at most {MAX_PARAMETERS} numbers");
                return Err(label.origin.error(cause));
            }
        }
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        json!({ "type": "object", "additionalProperties": { "type": ["number", "boolean", "array", "object"] } })
    }
}

impl Loaded {
    /// Those of its calibration, the earliest layer's first.
    pub fn calibration_labels(&self) -> impl DoubleEndedIterator<Item = Label<'_>> {
        let entries = self
            .keys
            .table(&PATH)
            .into_iter()
            .flat_map(|table| &table.0);
        entries.filter_map(|entry| Label::new(entry).ok())
    }

    /// Where the calibration value `name` was last set, alone or in an array.
    pub(crate) fn calibration_origin(&self, name: &str) -> Option<&Origin> {
        let labels = self.calibration_labels().rev();
        labels
            .filter(|label| name.starts_with(&label.name))
            .find_map(|label| {
                let (_, cell) = label.elements().find(|(own, _)| own == name)?;
                Some(&cell.origin)
            })
    }
}

/// Takes one controller's labels from files that hold others too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sieve {
    /// With `None`, all pass.
    known: Option<HashSet<String>>,
    left_out: Vec<String>,
}

impl Sieve {
    fn knows(&self, name: &str) -> bool {
        (self.known.as_ref()).is_some_and(|known| known.contains(name))
    }

    fn passes(&mut self, name: &str) -> bool {
        let passes = self.known.is_none() || self.knows(name);
        self.left_out.extend((!passes).then(|| name.to_owned()));
        passes
    }
}

/// The calibration that the project and `--calibration` give, as a scenario with nothing else in it.
/// It has only the labels that are `known`, if any are; the others are returned too.
pub fn load_calibration(
    overrides: &Overrides,
    known: Option<HashSet<String>>,
) -> Result<(Loaded, Vec<String>), Error> {
    let mut stack = Stack::default();
    stack.sieve.known = known;
    for path in [&overrides.defaults.calibration, &overrides.calibration]
        .into_iter()
        .flatten()
    {
        stack.add_calibration(path)?;
    }
    let mut sieve = std::mem::take(&mut stack.sieve);
    if let Some(Table(entries)) = stack.keys.table_mut(&PATH) {
        entries.retain(|entry| {
            Label::new(entry).map_or(true, |label| {
                label.is_shared_axis || sieve.passes(&label.name)
            })
        });
    }
    let (source, nothing) = (
        Origin::new(Kind::Option, "calibration", ""),
        Overrides::default(),
    );
    let empty = Draft::read(
        String::new(),
        String::new(),
        &source,
        &nothing,
        stack.files.clone(),
        &mut Vec::new(),
    )?;
    let loaded = Loaded::of(&Draft { stack, ..empty }, &nothing, &Variant::default())?;
    sieve.left_out.dedup();
    Ok((loaded, sieve.left_out))
}
