//! Reads one plain value: a number, a switch, text, a choice or a list of pairs.

use std::{fmt, ops::RangeInclusive};

use brakebench_text::{Error, did_you_mean, excerpt};

use super::{Field, Key, Range};
use crate::format::schema::{self, Schema, json};
use crate::input::tree::{Node, Value};

pub(crate) fn number(node: &Node, key: impl fmt::Display, range: &Range) -> Result<f64, Error> {
    let number = match node.value {
        Value::Integer(integer) => integer as f64,
        Value::Float(float) if float.is_finite() => float,
        Value::Float(_) => return Err(node.expected(key, "a finite number")),
        _ => return Err(node.expected(key, "a number")),
    };
    if !range.contains(&number) {
        let limits = format!("from {} to {}", range.start(), range.end());
        return Err(node.expected(key, &limits));
    }
    Ok(number)
}

impl Field for f64 {
    type Rule = Range;

    fn read(&mut self, node: &Node, key: Key<'_>, range: &Range) -> Result<(), Error> {
        *self = number(node, key, range)?;
        Ok(())
    }

    fn schema(&self, range: &Range) -> Schema {
        schema::number(range)
    }
}

impl Field for Option<f64> {
    type Rule = Range;

    fn read(&mut self, node: &Node, key: Key<'_>, range: &Range) -> Result<(), Error> {
        *self = Some(number(node, key, range)?);
        Ok(())
    }

    fn schema(&self, range: &Range) -> Schema {
        schema::number(range)
    }
}

impl Field for u64 {
    type Rule = RangeInclusive<u64>;

    fn read(&mut self, node: &Node, key: Key<'_>, range: &Self::Rule) -> Result<(), Error> {
        /// Up to here a float holds every whole number.
        const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let whole = match node.value {
            Value::Integer(integer) => u64::try_from(integer).ok(),
            Value::Float(float) if float.fract() == 0.0 && (0.0..EXACT).contains(&float) => {
                Some(float as u64)
            }
            _ => None,
        };
        *self = whole.filter(|whole| range.contains(whole)).ok_or_else(|| {
            let limits = format!("a whole number from {} to {}", range.start(), range.end());
            node.expected(key, &limits)
        })?;
        Ok(())
    }

    fn schema(&self, range: &Self::Rule) -> Schema {
        json!({ "type": "integer", "minimum": range.start(), "maximum": range.end() })
    }
}

impl Field for Option<u64> {
    type Rule = RangeInclusive<u64>;

    fn read(&mut self, node: &Node, key: Key<'_>, range: &Self::Rule) -> Result<(), Error> {
        self.insert(0).read(node, key, range)
    }

    fn schema(&self, range: &Self::Rule) -> Schema {
        0_u64.schema(range)
    }
}

impl Field for bool {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        let Value::Bool(value) = node.value else {
            return Err(node.expected(key, "true or false"));
        };
        *self = value;
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        json!({ "type": "boolean" })
    }
}

/// Numbers count as text too, since `--set` cannot tell `version=5.2` from a number.
fn text(node: &Node, key: Key<'_>) -> Result<String, Error> {
    const MAX_CHARS: usize = 2000;
    match &node.value {
        Value::Text(text) if text.chars().count() <= MAX_CHARS => Ok(text.clone()),
        Value::Integer(integer) => Ok(integer.to_string()),
        // As it was typed, or the requirement 5.10 would become 5.1.
        Value::Float(float) => Ok(match node.origin.word() {
            typed if typed.parse() == Ok(*float) => excerpt(typed),
            _ => format!("{float:?}"),
        }),
        _ => Err(node.expected(key, &format!("text of at most {MAX_CHARS} characters"))),
    }
}

/// The same for a key outside any scenario table.
pub(crate) fn text_of(node: &Node, key: &str) -> Result<String, Error> {
    text(node, Key::ROOT.child(key))
}

impl Field for String {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        *self = text(node, key)?;
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        json!({ "type": ["string", "number"] })
    }
}

impl Field for Option<String> {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        *self = Some(text(node, key)?);
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        String::new().schema(&())
    }
}

pub(crate) fn choose<T: Copy>(
    node: &Node,
    key: Key<'_>,
    options: &[(&'static str, T)],
) -> Result<(&'static str, T), Error> {
    let place = place_among(node, key, options.len(), &|place| options[place].0)?;
    Ok(options[place])
}

/// Apart from its generic caller, so that it is compiled once.
fn place_among(
    node: &Node,
    key: Key<'_>,
    count: usize,
    name_at: &dyn Fn(usize) -> &'static str,
) -> Result<usize, Error> {
    let (given, names) = (text(node, key)?, || (0..count).map(name_at));
    let found = names().position(|name| name.eq_ignore_ascii_case(&given));
    found.ok_or_else(|| {
        let hint = did_you_mean(&given, names());
        let cause = format!("`{key}` cannot be `{}`{hint}", excerpt(&given));
        node.origin.error(cause)
    })
}

/// Rows of `[x, y]`. Each column is given as its name and range.
pub(crate) fn pairs(
    node: &Node,
    key: Key<'_>,
    [x, y]: [(&str, &Range); 2],
    max_rows: usize,
) -> Result<Vec<[f64; 2]>, Error> {
    let form = |node: &Node| {
        let form = format!("a list of 1 to {max_rows} pairs `[{}, {}]`", x.0, y.0);
        node.expected(key, &form)
    };
    let pair = |row: &Node| match row.as_list() {
        Some([first, second]) => Ok([
            number(first, key.child(x.0), x.1)?,
            number(second, key, y.1)?,
        ]),
        _ => Err(form(row)),
    };
    let rows = node
        .as_list()
        .filter(|rows| (1..=max_rows).contains(&rows.len()));
    rows.ok_or_else(|| form(node))?.iter().map(pair).collect()
}

/// The same, with an `x` that rises.
pub(crate) fn points(
    node: &Node,
    key: Key<'_>,
    columns: [(&str, &Range); 2],
    max_rows: usize,
) -> Result<Vec<[f64; 2]>, Error> {
    let points = pairs(node, key, columns, max_rows)?;
    let later_rows = &node.one_or_more()[1..];
    for ([[before, _], [x, _]], row) in points.array_windows().zip(later_rows) {
        if before >= x {
            let name = columns[0].0;
            let cause =
                format!("`{key}` must be sorted by increasing {name}, but {x} follows {before}");
            return Err(row.origin.error(cause));
        }
    }
    Ok(points)
}
