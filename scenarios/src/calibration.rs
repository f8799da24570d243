//! `[controller.calibration]`: single values, arrays, curves and maps, each under its label.
//!
//! A [`Scenario`](crate::Scenario) holds only single numbers, under the names that
//! [`Shape::names`] gives to those of an array.

pub(crate) mod dcm;
mod write;

use std::collections::BTreeMap;

use brakebench_interface::limits::MAX_PARAMETERS;
use brakebench_interface::{Part, Shape};
use brakebench_text::{Error, Kind, Origin, excerpt};

use crate::draft::Draft;
use crate::format::keys::{ANY, Field, Key, Keys, number};
use crate::format::schema::{Schema, json};
use crate::input::tree::{Node, Table, Value};
use crate::parcel::Files;
use crate::{Loaded, Overrides, Variant};
pub use dcm::is_dcm;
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
        Ok(Self {
            name: part.array_name(table),
            shape,
            origin: &node.origin,
            cells,
        })
    }

    /// Each of its numbers, with its name.
    fn elements(&self) -> impl Iterator<Item = (String, &'a Node)> {
        let names = match self.shape {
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

/// The calibration that the project and `--calibration` give, as a scenario with nothing else in it.
/// It has only the values and tables that `is_wanted`; the names of the others are returned too.
pub fn load_calibration(
    overrides: &Overrides,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<(Loaded, Vec<String>), Error> {
    let (source, unnamed) = (Origin::new(Kind::Option, "calibration", ""), String::new);
    let mut draft = Draft::read(
        unnamed(),
        unnamed(),
        &source,
        overrides,
        Files::default(),
        &mut Vec::new(),
    )?;
    overrides.apply(&mut draft.stack, &Variant::default())?;
    let mut left_out = Vec::new();
    if let Some(Table(entries)) = draft.stack.keys.table_mut(&PATH) {
        entries.retain(|(key, node)| {
            let (name, _) = table_and_part(key, node);
            left_out.extend((!is_wanted(name)).then(|| name.to_owned()));
            is_wanted(name)
        });
    }
    left_out.dedup();
    Ok((
        Loaded::of(&draft, &Overrides::default(), &Variant::default())?,
        left_out,
    ))
}
