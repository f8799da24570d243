//! Reads the keys of one table into typed, range-checked fields, and refuses the rest.

use std::{fmt, ops::RangeInclusive};

use serde::Serialize;

use super::schema::{self, Schema, Survey, json};
use crate::{
    Error, Origin, did_you_mean,
    error::excerpt,
    input::tree::{Node, Table, Value},
};

pub(crate) type Range = RangeInclusive<f64>;

/// Every finite number.
pub(crate) const ANY: Range = f64::MIN..=f64::MAX;

/// A dotted key, spelt out only when a message needs it.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    parent: Option<&'a Key<'a>>,
    name: &'a str,
    /// While the schema is being found, where to note the keys that are asked for.
    pub survey: Option<&'a Survey>,
}

impl Key<'_> {
    pub const ROOT: Key<'static> = Key {
        parent: None,
        name: "",
        survey: None,
    };

    pub fn surveyed(survey: &Survey) -> Key<'_> {
        Key {
            survey: Some(survey),
            ..Key::ROOT
        }
    }

    pub fn child<'a>(&'a self, name: &'a str) -> Key<'a> {
        let parent = Some(self);
        Key {
            parent,
            name,
            ..*self
        }
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(parent) = self.parent.filter(|parent| parent.parent.is_some()) {
            write!(f, "{parent}.")?;
        }
        f.write_str(&excerpt(self.name))
    }
}

/// A type that one key can hold.
pub(crate) trait Field {
    /// What limits its values.
    type Rule;

    /// Replaces the default in `self` with the value of `node`.
    fn read(&mut self, node: &Node, key: Key<'_>, rule: &Self::Rule) -> Result<(), Error>;

    /// What [`Self::read`] accepts, for editors.
    fn schema(&self, rule: &Self::Rule) -> Schema;
}

/// A type that a whole table fills.
pub(crate) trait Section: Clone {
    /// Reads its keys over its defaults. It calls [`Keys::finish`] before relating keys to one
    /// another, so that a misspelt key is reported as such and not as a missing one.
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error>;
}

/// One table being read.
pub(crate) struct Keys<'a> {
    pub table: &'a Table,
    pub key: Key<'a>,
    origin: &'a Origin,
    known: Vec<&'static str>,
}

impl<'a> Keys<'a> {
    pub fn new(table: &'a Table, key: Key<'a>, origin: &'a Origin) -> Self {
        Self {
            table,
            key,
            origin,
            known: Vec::new(),
        }
    }

    pub fn of(node: &'a Node, key: Key<'a>) -> Result<Self, Error> {
        let table = node
            .as_table()
            .ok_or_else(|| node.expected(key, "a table"))?;
        Ok(Self::new(table, key, &node.origin))
    }

    /// Accepts `name` as a key of this table, and returns its value if it has one.
    pub fn node(&mut self, name: &'static str) -> Option<&'a Node> {
        self.known.push(name);
        self.note(name, || json!({}), ["anything"]);
        self.table.get(name)
    }

    pub fn read<T: Field>(
        &mut self,
        name: &'static str,
        field: &mut T,
        rule: &T::Rule,
    ) -> Result<(), Error> {
        let node = self.node(name);
        self.has_form(name, || field.schema(rule));
        node.map_or(Ok(()), |node| field.read(node, self.key.child(name), rule))
    }

    pub fn number(&mut self, name: &'static str, range: Range) -> Result<Option<f64>, Error> {
        let mut number = None;
        self.read(name, &mut number, &range)?;
        Ok(number)
    }

    /// The one of `options` that `name` picks, whatever its letter case.
    pub fn choice<T: Copy>(
        &mut self,
        name: &'static str,
        options: &[(&'static str, T)],
    ) -> Result<Option<(&'static str, T)>, Error> {
        let node = self.node(name);
        self.offers(name, options.iter().map(|(name, _)| *name));
        node.map(|node| choose(node, self.key.child(name), options))
            .transpose()
    }

    /// Refuses any key that nothing has asked for.
    pub fn finish(&self) -> Result<(), Error> {
        let Some((name, node)) = self.unknown() else {
            return Ok(());
        };
        let hint = super::write::home_of(name, &self.known)
            .unwrap_or_else(|| did_you_mean(name, &self.known));
        let key = self.key.child(name);
        Err(node.origin.error(format!("unknown key `{key}`{hint}")))
    }

    /// The first key that nothing has asked for.
    pub fn unknown(&self) -> Option<&'a (String, Node)> {
        let mut entries = self.table.0.iter();
        entries.find(|(name, _)| !self.knows(name))
    }

    /// The keys that have been asked for.
    pub fn known(&self) -> &[&'static str] {
        &self.known
    }

    pub fn knows(&self, name: &str) -> bool {
        self.known.contains(&name)
    }

    /// An error at the first of the dotted `names` that was given, else at the table.
    pub fn error(&self, names: &[&str], cause: impl Into<String>) -> Error {
        let given = names.iter().filter_map(|name| self.table.find(name));
        // What the user has just typed is the likeliest culprit, and a built-in the least likely.
        let node = given.min_by_key(|node| match node.origin.kind() {
            crate::error::Kind::Option => 0,
            crate::error::Kind::File | crate::error::Kind::Value => 1,
            crate::error::Kind::BuiltIn | crate::error::Kind::Preset => 2,
        });
        node.map_or(self.origin, |node| &node.origin).error(cause)
    }

    /// Refuses keys from both of two alternatives.
    pub fn either(&self, one: &[&str], other: &[&str]) -> Result<(), Error> {
        let given = |names: &[&str]| self.table.keys().find(|key| names.contains(key));
        let (Some(one), Some(other)) = (given(one), given(other)) else {
            return Ok(());
        };
        let cause = format!("`{}` takes `{one}` or `{other}`, not both", self.key);
        Err(self.error(&[other], cause))
    }
}

impl<T: Section> Field for T {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        let mut keys = Keys::of(node, key)?;
        Section::read(self, &mut keys)?;
        keys.finish()
    }

    fn schema(&self, (): &()) -> Schema {
        schema::table_of(self, &())
    }
}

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
        Value::Float(float) => Ok(format!("{float:?}")),
        _ => Err(node.expected(key, &format!("text of at most {MAX_CHARS} characters"))),
    }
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
    let given = text(node, key)?;
    let found = options
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(&given));
    found.copied().ok_or_else(|| {
        let hint = did_you_mean(&given, options.iter().map(|(name, _)| name));
        let cause = format!("`{key}` cannot be `{}`{hint}", excerpt(&given));
        node.origin.error(cause)
    })
}

/// Rows of `[x, y]` whose `x` rises. Each column is given as its name and range.
pub(crate) fn points(
    node: &Node,
    key: Key<'_>,
    [x, y]: [(&str, &Range); 2],
    max_rows: usize,
) -> Result<Vec<[f64; 2]>, Error> {
    let form = |node: &Node| {
        let form = format!("a list of 1 to {max_rows} pairs `[{}, {}]`", x.0, y.0);
        node.expected(key, &form)
    };
    let rows = match &node.value {
        Value::List(rows) if (1..=max_rows).contains(&rows.len()) => rows,
        _ => return Err(form(node)),
    };
    let mut points: Vec<[f64; 2]> = Vec::with_capacity(rows.len());
    for row in rows {
        let Value::List(pair) = &row.value else {
            return Err(form(row));
        };
        let [first, second] = pair.as_slice() else {
            return Err(form(row));
        };
        let point = [
            number(first, key.child(x.0), x.1)?,
            number(second, key, y.1)?,
        ];
        if let Some(&[before, _]) = points.last().filter(|last| last[0] >= point[0]) {
            return Err(row.origin.error(format!(
                "`{key}` must be sorted by increasing {}, but {} follows {before}",
                x.0, point[0]
            )));
        }
        points.push(point);
    }
    Ok(points)
}

/// The grade of a part of the test rig.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rig {
    /// As fitted to cars: the standard rig.
    Production,
    /// Without noise, error or delay.
    Ideal,
}

impl Rig {
    pub(crate) fn read(keys: &mut Keys<'_>) -> Result<Self, Error> {
        let options = [("production", Self::Production), ("ideal", Self::Ideal)];
        let choice = keys.choice("preset", &options)?;
        Ok(choice.map_or(Self::Production, |(_, rig)| rig))
    }
}
