//! The `[sweep]` table: which keys a campaign varies, and over what. It is no part of a run.

use brakebench_text::{Error, Origin};
use serde::{Deserialize, Serialize};

use crate::format::keys::{ANY, Key, Keys, number};
use crate::format::schema::{self, Schema, json};
use crate::input::tree::{Node, Table, Value};

/// The keys that say how an input varies.
const SPREADS: [&str; 4] = ["uniform", "log_uniform", "normal", "values"];
const MAX_AXES: usize = 64;
const MAX_LEVELS: usize = 1000;

/// One key that a campaign varies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// Dotted as for `--set`.
    pub key: String,
    /// Its values.
    pub spread: Spread,
    /// How many evenly spread values it takes, if not any in its range.
    pub steps: Option<usize>,
}

/// The values of an [`Axis`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spread {
    /// From and to.
    Uniform([f64; 2]),
    /// From and to, with equal ratios equally likely.
    LogUniform([f64; 2]),
    /// Mean and standard deviation, cut off at three of them.
    Normal([f64; 2]),
    /// Any values that the key can take.
    Values(Vec<toml::Value>),
}

/// The axes of the whole scenario `keys`.
pub(crate) fn read(keys: &Table) -> Result<Vec<Axis>, Error> {
    let mut axes = Vec::new();
    if let Some(node) = keys.get("sweep") {
        collect(node, "", &mut axes)?;
    }
    Ok(axes)
}

/// Keys may be quoted whole, or be written with bare dots, which nest.
fn collect(node: &Node, key: &str, axes: &mut Vec<Axis>) -> Result<(), Error> {
    let form = "a table such as `{ uniform = [0.1, 1.1] }` or `{ values = [2, 5] }`";
    let table = node
        .as_table()
        .ok_or_else(|| node.expected(format!("sweep.{key}").trim_end_matches('.'), form))?;
    if key.is_empty()
        || table.0.iter().all(|(_, inner)| inner.as_table().is_some()) && !table.0.is_empty()
    {
        let within = |name| {
            if key.is_empty() {
                String::from(name)
            } else {
                format!("{key}.{name}")
            }
        };
        return table
            .0
            .iter()
            .try_for_each(|(name, inner)| collect(inner, &within(name), axes));
    }
    let fault = match key {
        "seed" => "cannot be swept: every run has its own seed already",
        _ if axes.iter().any(|axis| axis.key == key) => "is swept twice",
        _ if axes.len() == MAX_AXES => "is one too many: a sweep may vary 64 keys",
        _ => return axis(node, key, Key::ROOT).map(|axis| axes.push(axis)),
    };
    Err(node.origin.error(format!("`{key}` {fault}")))
}

/// The table holds axes, or more such tables.
pub(crate) fn schema() -> Schema {
    let axis = schema::table(&|node, root| axis(node, "", root).map(drop));
    json!({ "type": "object", "additionalProperties": { "anyOf": [axis, { "$ref": "#/properties/sweep" }] } })
}

fn axis(node: &Node, key: &str, root: Key<'_>) -> Result<Axis, Error> {
    let mut keys = Keys::of(node, root.child(key))?;
    let given: Vec<_> = SPREADS
        .into_iter()
        .filter_map(|name| Some((name, keys.node(name)?)))
        .collect();
    let mut steps: Option<u64> = None;
    keys.read("steps", &mut steps, &(2..=MAX_LEVELS as u64))?;
    keys.finish()?;
    let refuse = |fault: &str| Err(node.origin.error(format!("the sweep of `{key}` {fault}")));
    let [
        (
            name,
            Node {
                value: Value::List(items),
                ..
            },
        ),
    ] = given[..]
    else {
        return refuse("needs one list: `uniform`, `log_uniform`, `normal` or `values`");
    };
    let spread = match (name, &items[..]) {
        ("values", _) if steps.is_some() => return refuse("has `values`, so it takes no `steps`"),
        ("values", items) if (1..=MAX_LEVELS).contains(&items.len()) => {
            Spread::Values(items.iter().map(|item| plain(item, key)).collect())
        }
        ("values", _) => return refuse("needs from 1 to 1000 values"),
        (_, [first, second]) => match (
            name,
            [number(first, key, &ANY)?, number(second, key, &ANY)?],
        ) {
            ("normal", [mean, deviation]) if deviation > 0.0 => Spread::Normal([mean, deviation]),
            ("normal", _) => return refuse("needs a mean and a positive standard deviation"),
            (_, [from, to]) if from >= to => return refuse("needs its lower bound first"),
            ("uniform", range) => Spread::Uniform(range),
            (_, [from, to]) if from > 0.0 => Spread::LogUniform([from, to]),
            _ => return refuse("needs positive bounds to be logarithmic"),
        },
        _ => return refuse("needs two numbers"),
    };
    Ok(Axis {
        key: key.into(),
        spread,
        steps: steps.map(|steps| steps as usize),
    })
}

/// A value as `--set` takes it, where paths start at the working folder.
pub(crate) fn plain(node: &Node, key: &str) -> toml::Value {
    match &node.value {
        Value::Bool(value) => (*value).into(),
        Value::Integer(value) => (*value).into(),
        Value::Float(value) => (*value).into(),
        Value::Text(text) => beside(&node.origin, text)
            .filter(|_| names_file(key))
            .unwrap_or_else(|| text.clone())
            .into(),
        Value::File(source) => source.to_string().into(),
        Value::Recording(log) => log.path.display().to_string().into(),
        Value::List(items) => items
            .iter()
            .map(|item| plain(item, key))
            .collect::<Vec<_>>()
            .into(),
        Value::Table(table) => toml::Value::Table(
            table
                .0
                .iter()
                .map(|(name, inner)| (name.clone(), plain(inner, &child(key, name))))
                .collect(),
        ),
    }
}

/// The key of a table's entry, as far as [`names_file`] needs it.
fn child(table: &str, name: &str) -> String {
    match (table, name) {
        ("vehicle", "preset") => "vehicle.preset".into(),
        _ => name.into(),
    }
}

/// Whether text under `key` may be a path.
pub(crate) fn names_file(key: &str) -> bool {
    key.ends_with("file") || ["vehicle.preset", "vehicle", "tyre", "calibration"].contains(&key)
}

fn beside(origin: &Origin, name: &str) -> Option<String> {
    Some(origin.file()?.parent()?.join(name))
        .filter(|path| path.is_file())?
        .to_str()
        .map(String::from)
}

/// The table again, as valid input.
pub(crate) fn to_toml(axes: &[Axis]) -> String {
    let line = |axis: &Axis| {
        let mut keys = toml::Table::try_from(&axis.spread).expect("a spread is a table of one key");
        keys.extend(
            axis.steps
                .map(|steps| ("steps".to_owned(), (steps as i64).into())),
        );
        format!(
            "{} = {}\n",
            toml::Value::from(axis.key.as_str()),
            toml::Value::Table(keys)
        )
    };
    if axes.is_empty() {
        String::new()
    } else {
        axes.iter()
            .map(line)
            .fold("\n[sweep]\n".into(), |text, line| text + &line)
    }
}
