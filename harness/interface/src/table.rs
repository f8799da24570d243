//! Arrays, curves and maps of calibration values.
//!
//! Each number in one is a [`Parameter`] of its own, so that it is set, swept and tuned as any other.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use crate::Parameter;
use crate::description::limited;
use crate::limits::{MAX_PARAMETERS, check_count};

/// How many values an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Shape {
    /// `None` if it has one dimension.
    pub rows: Option<usize>,
    /// In each row.
    pub columns: usize,
}

impl Shape {
    /// That of one dimension.
    pub fn list(columns: usize) -> Self {
        Self {
            rows: None,
            columns,
        }
    }

    /// That of one `part` of a table whose values have this shape.
    fn of_part(self, part: Part) -> Self {
        match part {
            Part::X => Self::list(self.columns),
            Part::Y => Self::list(self.rows.unwrap_or(0)),
            Part::Values => self,
        }
    }

    /// That of a declared table. One row is a list unless it is a map, as in a DCM file.
    pub fn declared(rows: usize, columns: usize, has_y: bool) -> Result<Self, String> {
        check_count(
            "calibration value",
            rows.max(1).saturating_mul(columns.max(1)),
            MAX_PARAMETERS,
        )?;
        Ok(Self {
            rows: Some(rows).filter(|&rows| rows > 1 || has_y),
            columns,
        })
    }

    /// The number of values.
    pub fn count(self) -> usize {
        self.columns.saturating_mul(self.rows.unwrap_or(1))
    }

    /// The names of the elements of `array`, row by row. They count from 1, as `gain_2` and `gain_2_5` do.
    pub fn names(self, array: &str) -> impl Iterator<Item = String> {
        (0..self.count()).map(move |place| {
            let (row, column) = (place / self.columns + 1, place % self.columns + 1);
            match self.rows {
                Some(_) => format!("{array}_{row}_{column}"),
                None => format!("{array}_{column}"),
            }
        })
    }

    /// The place in [`Self::names`] and the value of each element of `array` that `calibration` sets.
    ///
    /// Every run asks this, and reading the names that are there is far quicker than spelling each.
    fn set_in<'a>(
        self,
        array: &str,
        calibration: &'a BTreeMap<String, f64>,
    ) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let start = array.len() + 1;
        // The colon follows the digits.
        let numbered = calibration.range(format!("{array}_1")..format!("{array}_:"));
        numbered.filter_map(move |(name, &value)| Some((self.place_of(&name[start..])?, value)))
    }

    /// The place of the element whose name ends in `indices`, such as `2` or `2_5`.
    fn place_of(self, indices: &str) -> Option<usize> {
        let index = |text: &str, count: usize| {
            let from_one: usize = text.parse().ok()?;
            // `parse` also takes `+2` and `02`, which name no element.
            (!text.starts_with(['+', '0']) && from_one <= count).then(|| from_one - 1)
        };
        let Some(rows) = self.rows else {
            return index(indices, self.columns);
        };
        let (row, column) = indices.split_once('_')?;
        (index(row, rows)?.checked_mul(self.columns)?).checked_add(index(column, self.columns)?)
    }

    /// That of `array`, as far as the names of its elements are `known`.
    pub fn of_named(array: &str, is_known: impl Fn(&str) -> bool) -> Option<Self> {
        let count = |before: &str, after: &str| {
            let is_there = |index: &usize| is_known(&format!("{array}_{before}{index}{after}"));
            Some((1..).take_while(is_there).count()).filter(|&count| count > 0)
        };
        let grid = || {
            Some(Self {
                rows: count("", "_1"),
                columns: count("1_", "")?,
            })
        };
        count("", "").map(Self::list).or_else(grid)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = |count| if count == 1 { "" } else { "s" };
        if let Some(rows) = self.rows {
            write!(f, "{rows} row{} of ", ending(rows))?;
        }
        write!(f, "{} value{}", self.columns, ending(self.columns))
    }
}

/// One of the lists of numbers in a [`Table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub enum Part {
    /// The breakpoints of the columns.
    X,
    /// The breakpoints of the rows.
    Y,
    /// What is looked up.
    Values,
}

impl Part {
    /// Each, with its key in a TOML file.
    pub const NAMED: [(&str, Self); 3] = [("x", Self::X), ("y", Self::Y), ("values", Self::Values)];

    /// The name under which this part of `table` is an array.
    pub fn array_name(self, table: &str) -> String {
        match self {
            Self::X => format!("{table}_x"),
            Self::Y => format!("{table}_y"),
            Self::Values => table.into(),
        }
    }
}

/// Says that a [`Parameter`] is a number in a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Member {
    /// The table's name.
    pub table: String,
    /// That of the table's values.
    pub shape: Shape,
    /// Where in the table it is.
    pub part: Part,
}

impl Member {
    /// The names of all numbers of its part, in order.
    pub fn names(&self) -> Vec<String> {
        let shape = self.shape.of_part(self.part);
        shape.names(&self.part.array_name(&self.table)).collect()
    }
}

/// An array, a curve or a map.
///
/// Put its [`parameters`](Self::parameters) in the description, and look values up in its
/// [`calibrated`](Self::calibrated) copy.
///
/// ```
/// # use brakebench_interface::Table;
/// let slip = Table::curve("slip", &[0.0, 20.0], &[0.25, 0.125]);
/// let calibration = [("slip_2".to_owned(), 0.75)].into();
/// assert_eq!(slip.calibrated(&calibration).at(10.0), 0.5);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// Its key under `[controller.calibration]`.
    pub name: String,
    /// That of its values.
    pub shape: Shape,
    /// A breakpoint for each column, or none in an array.
    pub x: Vec<f64>,
    /// In a map, a breakpoint for each row.
    pub y: Vec<f64>,
    /// Row by row.
    pub values: Vec<f64>,
    /// The least value allowed.
    pub min: f64,
    /// The most allowed.
    pub max: f64,
    /// What it does, in one line.
    pub description: String,
}

impl Table {
    /// An array of one dimension, whose values may be any.
    pub fn array(name: &str, values: &[f64]) -> Self {
        Self {
            name: name.into(),
            shape: Shape::list(values.len()),
            x: Vec::new(),
            y: Vec::new(),
            values: values.into(),
            min: f64::MIN,
            max: f64::MAX,
            description: String::new(),
        }
    }

    /// A curve with a value for each of `x`.
    pub fn curve(name: &str, x: &[f64], values: &[f64]) -> Self {
        Self {
            x: x.into(),
            ..Self::array(name, values)
        }
    }

    /// A map with a row of `values` for each of `y`.
    pub fn map(name: &str, x: &[f64], y: &[f64], values: &[f64]) -> Self {
        Self {
            shape: Shape {
                rows: Some(y.len()),
                columns: x.len(),
            },
            y: y.into(),
            ..Self::curve(name, x, values)
        }
    }

    /// The numbers of `part`, which are none if it has no such axis.
    pub fn part(&self, part: Part) -> &[f64] {
        match part {
            Part::X => &self.x,
            Part::Y => &self.y,
            Part::Values => &self.values,
        }
    }

    pub(crate) fn part_mut(&mut self, part: Part) -> &mut Vec<f64> {
        match part {
            Part::X => &mut self.x,
            Part::Y => &mut self.y,
            Part::Values => &mut self.values,
        }
    }

    fn member(&self, part: Part) -> Member {
        Member {
            table: self.name.clone(),
            shape: self.shape,
            part,
        }
    }

    /// Each of its numbers, with its name and its part.
    pub fn numbers(&self) -> impl Iterator<Item = (String, f64, Part)> {
        Part::NAMED.into_iter().flat_map(|(_, part)| {
            let named = self.member(part).names().into_iter().zip(self.part(part));
            named.map(move |(name, &number)| (name, number, part))
        })
    }

    /// Its numbers as a [`Description`](crate::Description) lists them.
    pub fn parameters(&self) -> Result<Vec<Parameter>, String> {
        (self.check()).map_err(|fault| format!("its table `{}` {fault}", self.name))?;
        let declare = |(name, initial, part)| {
            let range = match part {
                Part::Values => [self.min, self.max],
                _ => [f64::MIN, f64::MAX],
            };
            Ok(Parameter {
                member: Some(self.member(part)),
                ..Parameter::declared(name, initial, range, self.description.clone())?
            })
        };
        self.numbers().map(declare).collect()
    }

    /// Says what is wrong with it, in words that follow its name.
    pub fn check(&self) -> Result<(), String> {
        let Self {
            shape,
            x,
            y,
            values,
            ..
        } = self;
        let has_axes = !x.is_empty() || !y.is_empty();
        let fault = if values.is_empty() {
            "has no values".into()
        } else if values.len() != shape.count() {
            format!("needs {shape}, but has {}", values.len())
        } else if has_axes && (x.len(), y.len()) != (shape.columns, shape.rows.unwrap_or(0)) {
            format!(
                "has {shape}, but {} breakpoints in `x` and {} in `y`",
                x.len(),
                y.len()
            )
        } else if !(x.iter().chain(y).chain(values)).all(|number| number.is_finite()) {
            "has a number that is not finite".into()
        } else if !(x.is_sorted() && y.is_sorted()) {
            "has breakpoints that fall".into()
        } else {
            return Ok(());
        };
        Err(fault)
    }

    /// Those that `parameters` make up, in order. A number without an initial value is NaN.
    pub fn all_among(parameters: &[Parameter]) -> Vec<Self> {
        let by_name = HashMap::<_, _>::from_iter(parameters.iter().map(|own| (&own.name, own)));
        let (mut tables, mut places, mut seen) = (Vec::new(), HashMap::new(), HashSet::new());
        for parameter in parameters {
            let Some(member) = &parameter.member else {
                continue;
            };
            if !seen.insert((&member.table, member.part as u8)) {
                continue;
            }
            let place = *places.entry(&member.table).or_insert_with(|| {
                tables.push(Self {
                    shape: member.shape,
                    ..Self::array(&member.table, &[])
                });
                tables.len() - 1
            });
            let table = &mut tables[place];
            let initial = |name| by_name.get(name).and_then(|own| own.initial);
            let names = member.names();
            *table.part_mut(member.part) = names
                .iter()
                .map(|name| initial(name).unwrap_or(f64::NAN))
                .collect();
            if member.part == Part::Values {
                (table.min, table.max) = (parameter.min, parameter.max);
                table.description.clone_from(&parameter.description);
            }
        }
        tables
    }

    /// The place and the value of each number of `part` that `calibration` sets.
    fn set_in(
        &self,
        part: Part,
        calibration: &BTreeMap<String, f64>,
    ) -> impl Iterator<Item = (usize, f64)> {
        let (shape, count) = (self.shape.of_part(part), self.part(part).len());
        let set = shape.set_in(&part.array_name(&self.name), calibration);
        set.filter(move |&(place, _)| place < count)
    }

    /// Whether `calibration` sets each of its [`numbers`](Self::numbers).
    pub fn is_all_set_in(&self, calibration: &BTreeMap<String, f64>) -> bool {
        Part::NAMED.into_iter().all(|(_, part)| {
            let named = self.shape.of_part(part).count().min(self.part(part).len());
            self.set_in(part, calibration).count() == named
        })
    }

    /// The same with those of its numbers that `calibration` sets.
    #[must_use]
    pub fn calibrated(&self, calibration: &BTreeMap<String, f64>) -> Self {
        let mut table = self.clone();
        for (_, part) in Part::NAMED {
            let numbers = table.part_mut(part);
            for (place, value) in self.set_in(part, calibration) {
                numbers[place] = value;
            }
        }
        for value in &mut table.values {
            *value = limited(*value, self.min, self.max);
        }
        table
    }

    /// A curve's value at `x`, as `brakebench_curve` gives it.
    pub fn at(&self, x: f64) -> f64 {
        interpolate(&self.x, x, |column| self.values[column])
    }

    /// A map's value at `x` and `y`, as `brakebench_map` gives it.
    pub fn at_xy(&self, x: f64, y: f64) -> f64 {
        interpolate(&self.y, y, |row| {
            interpolate(&self.x, x, |column| {
                self.values[row * self.shape.columns + column]
            })
        })
    }
}

/// Linear between breakpoints, and level beyond the first and the last.
fn interpolate(axis: &[f64], at: f64, value: impl Fn(usize) -> f64) -> f64 {
    match axis.iter().position(|&point| point > at) {
        None => value(axis.len().saturating_sub(1)),
        Some(0) => value(0),
        Some(high) => {
            let (low, from) = (high - 1, value(high - 1));
            from + (at - axis[low]) / (axis[high] - axis[low]) * (value(high) - from)
        }
    }
}
