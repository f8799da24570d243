//! TOML values that remember where they were written.

use brakebench_interface::limits::MAX_PARAMETERS;
use brakebench_text::{Error, Origin, excerpt};
use serde::{Deserialize, Serialize};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

/// The most keys in one table, or entries in one list of tables.
pub(crate) const MAX_KEYS: usize = 2000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Node {
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Value {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Table(Table),
    /// The text of a CSV file that a key names.
    File(Origin),
    /// A log of another format that a key names.
    Recording(super::recordings::Recording),
}

/// Keys in the order they were written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Table(pub Vec<(String, Node)>);

impl Node {
    pub fn new(value: Value, origin: &Origin) -> Self {
        let origin = origin.clone();
        Self { value, origin }
    }

    pub fn text(text: impl Into<String>, origin: &Origin) -> Self {
        Self::new(Value::Text(text.into()), origin)
    }

    /// Converts a parsed value whose spans point into `source`.
    pub fn parsed(parsed: &Spanned<DeValue<'_>>, source: &Origin) -> Result<Self, Error> {
        let origin = source.at(parsed.span().start);
        let unreadable = || origin.error("this number is too large, or cannot be represented");
        let value = match parsed.get_ref() {
            DeValue::Boolean(value) => Value::Bool(*value),
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Datetime(time) => Value::Text(time.to_string()),
            DeValue::Float(number) => {
                Value::Float(number.as_str().parse().map_err(|_| unreadable())?)
            }
            DeValue::Integer(number) => {
                match i64::from_str_radix(number.as_str(), number.radix()) {
                    Ok(integer) => Value::Integer(integer),
                    Err(_) if number.radix() == 10 => {
                        Value::Float(number.as_str().parse().map_err(|_| unreadable())?)
                    }
                    Err(_) => return Err(unreadable()),
                }
            }
            DeValue::Array(items) => {
                let items = items.iter().map(|item| Self::parsed(item, source));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => Value::Table(Table::parsed(table, source, MAX_KEYS)?),
        };
        Ok(Self { value, origin })
    }

    pub fn of_value(value: toml::Value, origin: &Origin) -> Self {
        let value = match value {
            toml::Value::Boolean(value) => Value::Bool(value),
            toml::Value::Integer(value) => Value::Integer(value),
            toml::Value::Float(value) => Value::Float(value),
            toml::Value::String(text) => Value::Text(text),
            toml::Value::Datetime(time) => Value::Text(time.to_string()),
            toml::Value::Array(items) => Value::List(
                items
                    .into_iter()
                    .map(|item| Self::of_value(item, origin))
                    .collect(),
            ),
            toml::Value::Table(table) => Value::Table(Table::of_values(table, origin)),
        };
        Self::new(value, origin)
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// The items of a list, or else this alone, since a lone item need not be written as a list.
    pub fn one_or_more(&self) -> &[Self] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    pub fn as_table(&self) -> Option<&Table> {
        match &self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn as_table_mut(&mut self) -> Option<&mut Table> {
        match &mut self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The error for a `key` that holds this where it should hold `what`.
    pub fn expected(&self, key: impl std::fmt::Display, what: &str) -> Error {
        let found = match &self.value {
            Value::Bool(value) => value.to_string(),
            Value::Integer(value) => value.to_string(),
            Value::Float(value) => format!("{value:?}").to_lowercase(),
            Value::Text(text) => format!("the text \"{}\"", excerpt(text)),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
            Value::File(_) | Value::Recording(_) => "a file".into(),
        };
        self.origin
            .error(format!("`{key}` must be {what}, not {found}"))
    }
}

impl Table {
    /// Parses the whole of `source` as a TOML document.
    pub fn parse(source: &Origin) -> Result<Self, Error> {
        Self::parse_up_to(source, MAX_KEYS)
    }

    /// The same, with another limit for the keys outside any table.
    pub fn parse_up_to(source: &Origin, most_keys: usize) -> Result<Self, Error> {
        let table = DeTable::parse(source.text())
            .map_err(|error| source.toml_error("invalid TOML", &error))?;
        Self::parsed(table.get_ref(), source, most_keys)
    }

    fn parsed(table: &DeTable<'_>, source: &Origin, most_keys: usize) -> Result<Self, Error> {
        let entries = table.iter().enumerate().map(|(index, (key, value))| {
            if index == most_keys {
                let origin = source.at(key.span().start);
                return Err(origin.error(format!("a table may have at most {most_keys} keys")));
            }
            let node = match value.get_ref() {
                // Nothing searches its keys one by one, so it can be long.
                DeValue::Table(inner) if key.get_ref() == "calibration" => {
                    let inner = Self::parsed(inner, source, MAX_PARAMETERS)?;
                    Node::new(Value::Table(inner), &source.at(value.span().start))
                }
                _ => Node::parsed(value, source)?,
            };
            Ok((key.get_ref().to_string(), node))
        });
        entries.collect::<Result<_, _>>().map(Self)
    }

    /// Converts values that come from no text, and so all have one `origin`.
    pub fn of_values(table: toml::Table, origin: &Origin) -> Self {
        Self(
            table
                .into_iter()
                .map(|(key, value)| (key, Node::of_value(value, origin)))
                .collect(),
        )
    }

    /// A table that holds only `node`, under the tables of `path`.
    pub fn nesting(path: &[impl AsRef<str>], node: Node) -> Self {
        let Some((first, rest)) = path.split_first() else {
            return Self::default();
        };
        let node = if rest.is_empty() {
            node
        } else {
            let origin = node.origin.clone();
            Node::new(Value::Table(Self::nesting(rest, node)), &origin)
        };
        Self(vec![(first.as_ref().to_owned(), node)])
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let entry = self.0.iter().find(|(name, _)| name == key);
        entry.map(|(_, node)| node)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let entry = self.0.iter_mut().find(|(name, _)| name == key);
        entry.map(|(_, node)| node)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The table at `path`, if all of it is tables.
    pub fn table(&self, path: &[&str]) -> Option<&Self> {
        (path.iter()).try_fold(self, |table, key| table.get(key)?.as_table())
    }

    pub fn table_mut(&mut self, path: &[&str]) -> Option<&mut Self> {
        (path.iter()).try_fold(self, |table, key| table.get_mut(key)?.as_table_mut())
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let index = self.keys().position(|name| name == key)?;
        Some(self.0.remove(index).1)
    }

    /// Adds `key` unless it is there.
    pub fn or_insert(&mut self, key: &str, node: Node) {
        if !self.has(key) {
            self.0.push((key.to_owned(), node));
        }
    }

    /// Each value that is no table, with its dotted key.
    pub fn leaves(&self) -> Vec<(String, &Node)> {
        let mut leaves = Vec::new();
        for (key, node) in &self.0 {
            let Some(table) = node.as_table() else {
                leaves.push((key.clone(), node));
                continue;
            };
            let inner = table.leaves().into_iter();
            leaves.extend(inner.map(|(name, node)| (format!("{key}.{name}"), node)));
        }
        leaves
    }

    /// The node at a dotted key. Names may hold dots, and a number picks an item of a list.
    pub fn find(&self, dotted: &str) -> Option<&Node> {
        self.get(dotted).or_else(|| {
            self.0.iter().find_map(|(key, node)| {
                let rest = dotted.strip_prefix(key.as_str())?.strip_prefix('.')?;
                let Value::List(items) = &node.value else {
                    return node.as_table()?.find(rest);
                };
                let (index, rest) = rest.split_once('.')?;
                let item = items.get(index.parse::<usize>().ok()?)?;
                item.as_table()?.find(rest)
            })
        })
    }
}
