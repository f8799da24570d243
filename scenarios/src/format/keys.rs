//! Reads the keys of one table into typed, range-checked fields, and refuses the rest.

mod values;

use std::{fmt, ops::RangeInclusive};

use brakebench_text::{Error, Kind, Origin, closest, did_you_mean, excerpt};
use serde::Serialize;

use super::schema::{self, Schema, Survey, json};
use crate::input::tree::{Node, Table};
pub(crate) use values::{choose, number, pairs, points, text_of};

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
        self.note(name, &|| json!({}), &["anything"]);
        self.table.get(name)
    }

    pub fn read<T: Field + Serialize>(
        &mut self,
        name: &'static str,
        field: &mut T,
        rule: &T::Rule,
    ) -> Result<(), Error> {
        let node = self.node(name);
        self.has_form(name, || field.schema(rule));
        self.has_default(name, field);
        node.map_or(Ok(()), |node| field.read(node, self.key.child(name), rule))
    }

    pub fn number(&mut self, name: &'static str, range: Range) -> Result<Option<f64>, Error> {
        let mut number = None;
        self.read(name, &mut number, &range)?;
        Ok(number)
    }

    pub fn number_or(
        &mut self,
        name: &'static str,
        range: Range,
        default: f64,
    ) -> Result<f64, Error> {
        let mut number = default;
        self.read(name, &mut number, &range)?;
        Ok(number)
    }

    /// As [`Self::choice`], with the first of `options` as the default.
    pub fn choice_or_first<T: Copy>(
        &mut self,
        name: &'static str,
        options: &[(&'static str, T)],
    ) -> Result<T, Error> {
        self.has_default(name, &options[0].0);
        Ok(self.choice(name, options)?.unwrap_or(options[0]).1)
    }

    /// The one of `options` that `name` picks, whatever its letter case.
    pub fn choice<T: Copy>(
        &mut self,
        name: &'static str,
        options: &[(&'static str, T)],
    ) -> Result<Option<(&'static str, T)>, Error> {
        let node = self.node(name);
        self.offers(name, &mut options.iter().map(|(name, _)| *name));
        node.map(|node| choose(node, self.key.child(name), options))
            .transpose()
    }

    /// Refuses any key that nothing has asked for.
    pub fn finish(&self) -> Result<(), Error> {
        let Some((name, node)) = self.unknown() else {
            return Ok(());
        };
        let home = super::write::home_of(name, self.key, &self.known);
        let is_misspelt = home.is_none() && closest(name, self.known.iter().copied()).is_some();
        let hint = home.unwrap_or_else(|| did_you_mean(name, &self.known));
        let key = self.key.child(name);
        Err(Error {
            is_foreign_key: !is_misspelt,
            ..node.origin.error(format!("unknown key `{key}`{hint}"))
        })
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
            Kind::Option => 0,
            Kind::File | Kind::Value => 1,
            Kind::BuiltIn | Kind::Preset => 2,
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

/// A list whose entries merge by name, of at most `most`. `read` is given each entry's name and
/// keys, and the entries before it.
pub(crate) fn named_entries<T>(
    node: &Node,
    key: Key<'_>,
    (most, plural): (usize, &str),
    read: impl Fn(&str, &mut Keys<'_>, &[T]) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let mut entries = Vec::new();
    for (name, entry) in &Keys::of(node, key)?.table.0 {
        if entries.len() == most {
            let cause = format!("a scenario may have at most {most} {plural}");
            return Err(entry.origin.error(cause));
        }
        entries.push(read(
            name,
            &mut Keys::of(entry, key.child(name))?,
            &entries,
        )?);
    }
    Ok(entries)
}
