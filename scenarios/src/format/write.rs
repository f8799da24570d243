//! A scenario as TOML and back.

use brakebench_text::{Error, Kind, Origin, closest};
use serde::{Deserialize, Deserializer, de::Error as _};
use toml::{Table, Value};

use super::deviation::nominal_key;
use super::keys::Key;
use crate::input::files::Stack;
use crate::input::tree;
use crate::{CALIBRATION_KEY, Scenario};

impl Scenario {
    /// A scenario file that loads to an equal value.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("every field has a TOML form")
    }

    /// Those of the format, without the controller's own calibration names.
    pub(crate) fn keys(&self) -> Vec<String> {
        let keys = self.settings().into_iter().map(|(key, _)| key);
        keys.filter(|key| !key.starts_with(CALIBRATION_KEY))
            .collect()
    }

    /// Every key of [`Self::to_toml`], dotted as for `--set`, with its value.
    pub fn settings(&self) -> Vec<(String, Value)> {
        let mut keys = Vec::new();
        let table = Table::try_from(self).expect("every field has a TOML form");
        collect_keys(&table, "", &mut keys);
        keys
    }

    /// The value of one dotted key. A true figure that is not given is the nominal one, and a
    /// factor that is not given is 1.
    pub fn setting(&self, key: &str) -> Option<Value> {
        let settings = self.settings();
        let value_of = |key: &str| Some(settings.iter().find(|(known, _)| known == key)?.1.clone());
        value_of(key).or_else(|| match nominal_key(key)? {
            (nominal, true) => value_of(nominal).and(Some(1.0.into())),
            (nominal, false) => value_of(nominal),
        })
    }
}

fn collect_keys(table: &Table, prefix: &str, keys: &mut Vec<(String, Value)>) {
    for (key, value) in table {
        let named = |entry: &'_ Value| entry.get("name").is_some();
        match value {
            Value::Table(inner) => collect_keys(inner, &format!("{prefix}{key}."), keys),
            Value::Array(entries) if entries.iter().any(named) => {
                for mut entry in entries.iter().filter_map(Value::as_table).cloned() {
                    if let Some(Value::String(name)) = entry.remove("name") {
                        collect_keys(&entry, &format!("{prefix}{key}.{name}."), keys);
                    }
                }
            }
            _ => keys.push((format!("{prefix}{key}"), value.clone())),
        }
    }
}

/// A hint for a key that is spelt right, but stands in another table than its own.
pub(crate) fn home_of(name: &str, here: Key<'_>, known_here: &[&str]) -> Option<String> {
    let alike = closest(name, known_here.iter().copied());
    if alike.is_some_and(|alike| strsim::damerau_levenshtein(name, alike) <= 2) {
        return None;
    }
    let mut keys = Scenario::default().keys();
    keys.extend(
        [
            "extends",
            "deviation.laden",
            "road.mu",
            "road.stiffness",
            "road.water_mm",
            "tyre.file",
        ]
        .map(str::to_owned),
    );
    keys.retain(|key| key.rsplit('.').next() == Some(name));
    let [key] = keys.as_slice() else {
        return None;
    };
    // Whoever writes a figure there does not mean to tell the controller of it.
    let as_true = format!("deviation.{key}");
    let key = match here.to_string().starts_with("deviation") && nominal_key(&as_true).is_some() {
        true => &as_true,
        false => key,
    };
    Some(match key.rsplit_once('.') {
        Some((table, _)) => format!("; it belongs in `[{table}]`, as `{key}`"),
        None => "; it belongs at the top, above the first table".to_owned(),
    })
}

/// The keys of a scenario that was serialised, and their origin.
pub(super) fn stacked(table: Table) -> Result<(tree::Table, Origin), Error> {
    let (source, mut stack) = (Origin::new(Kind::Value, "scenario", ""), Stack::default());
    stack.add(tree::Table::of_values(table, &source))?;
    Ok((stack.keys, source))
}

impl<'de> Deserialize<'de> for Scenario {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let keys = stacked(Table::deserialize(deserializer)?);
        let scenario = keys.and_then(|(keys, source)| Self::resolve(&keys, &source));
        scenario.map_err(|error| D::Error::custom(error.cause))
    }
}
