//! Gives a layer one spelling, so that merging and dotted keys need no special cases.
//!
//! Lists of steps, checks, metrics, faults, patches and bumps become tables keyed by name.

use std::collections::{HashMap, HashSet};
use std::mem;

use brakebench_text::{Error, did_you_mean};

use super::tree::{MAX_KEYS, Node, Table, Value};

/// A list of tables whose entries merge by name.
struct NamedList {
    /// The table that holds it.
    parent: &'static [&'static str],
    key: &'static str,
    /// An entry without a name is named after the first of these that it has, else after `key`.
    named_after: &'static [&'static str],
}

/// Checks on the reference controller's own signals, which the built-ins of version 0.1.0 had. Files
/// for other controllers remove them.
const RETIRED_CHECKS: [&str; 4] = ["saturations", "speed-estimate", "stage", "history"];

/// A step without a name is called by its number, and one in a group by the group's name and its number.
const STEPS: NamedList = NamedList {
    parent: &[],
    key: "step",
    named_after: &[],
};

const CHECKS: NamedList = NamedList {
    parent: &[],
    key: "check",
    named_after: &["metric", "signal"],
};

const NAMED_LISTS: [NamedList; 6] = [
    STEPS,
    NamedList {
        parent: &[],
        key: "metric",
        named_after: &[],
    },
    NamedList {
        parent: &[],
        key: "fault",
        named_after: &["kind"],
    },
    CHECKS,
    NamedList {
        parent: &["road"],
        key: "patch",
        named_after: &[],
    },
    NamedList {
        parent: &["road"],
        key: "bump",
        named_after: &[],
    },
];

/// Respells `layer`. Entries without a name get one that no table of `earlier` uses.
pub(crate) fn normalise(layer: &mut Table, earlier: &[&Table]) -> Result<(), Error> {
    for list in &NAMED_LISTS {
        list.key_by_name(layer, earlier, "")?;
    }
    open_steps(layer, earlier)?;
    if let Some(calibration) = layer.table_mut(&crate::calibration::PATH) {
        flatten(mem::take(calibration), "", calibration);
        let mut firsts = HashMap::new();
        for (name, node) in &calibration.0 {
            (firsts.insert(name, node))
                .map_or(Ok(()), |first| Err(given_twice(name, first, node)))?;
        }
    }
    if let Some(coefficients) = layer.table_mut(&["tyre", "coefficients"]) {
        for (name, node) in mem::take(coefficients).0 {
            insert_once(coefficients, name.to_uppercase(), node)?;
        }
    }
    Ok(())
}

/// Refuses `step.NAME.KEY` for a step that no table of `earlier` has. A misspelt name would add a step.
pub(crate) fn check_steps_exist(keys: &Table, earlier: &[&Table]) -> Result<(), Error> {
    let known = Vec::from_iter(earlier.iter().filter_map(|table| table.table(&["step"])));
    for (name, step) in keys.table(&["step"]).iter().flat_map(|steps| &steps.0) {
        let namesakes = Vec::from_iter(known.iter().filter_map(|steps| steps.table(&[name])));
        if namesakes.is_empty() {
            let hint = did_you_mean(name, known.iter().flat_map(|steps| steps.keys()));
            return Err(step
                .origin
                .error(format!("there is no step `{name}`{hint}")));
        }
        (step.as_table()).map_or(Ok(()), |members| check_steps_exist(members, &namesakes))?;
    }
    Ok(())
}

/// Names the members of groups, and moves each step's checks among those of the scenario.
fn open_steps(layer: &mut Table, earlier: &[&Table]) -> Result<(), Error> {
    let mut checks = layer.table(&["check"]).cloned().unwrap_or_default();
    let Some(steps) = layer.get_mut("step") else {
        return Ok(());
    };
    let (origin, before) = (steps.origin.clone(), checks.0.len());
    let mut take_checks = |name: &str, step: &mut Table| {
        if !step.has("check") {
            return Ok(());
        }
        let known = Table::nesting(&["check"], Node::new(Value::Table(checks.clone()), &origin));
        CHECKS.key_by_name(step, &[earlier, &[&known]].concat(), "")?;
        let own = step.remove("check");
        for (check_name, mut check) in own
            .iter()
            .filter_map(Node::as_table)
            .flat_map(|own| own.0.clone())
        {
            let step = Node::text(name, &check.origin);
            check
                .as_table_mut()
                .into_iter()
                .for_each(|keys| keys.or_insert("step", step.clone()));
            insert_once(&mut checks, check_name, check)?;
        }
        Ok::<(), Error>(())
    };
    for (name, step) in tables_in(steps) {
        let inherited = Vec::from_iter(
            earlier
                .iter()
                .filter_map(|table| table.table(&["step", name])),
        );
        STEPS.key_by_name(step, &inherited, &format!("{name}-"))?;
        take_checks(name, step)?;
        for (name, member) in step.get_mut("step").into_iter().flat_map(tables_in) {
            take_checks(name, member)?;
        }
    }
    if checks.0.len() > before {
        layer.remove("check");
        layer.or_insert("check", Node::new(Value::Table(checks), &origin));
    }
    Ok(())
}

fn tables_in(node: &mut Node) -> impl Iterator<Item = (&str, &mut Table)> {
    let entries = node
        .as_table_mut()
        .into_iter()
        .flat_map(|table| &mut table.0);
    entries.filter_map(|(name, node)| Some((name.as_str(), node.as_table_mut()?)))
}

/// Takes the entries that say `remove = true` out of `layer`, and their namesakes out of `base`.
pub(crate) fn remove_entries(base: &mut Table, layer: &mut Table) -> Result<(), Error> {
    for list in &NAMED_LISTS {
        let path = list.path();
        let Some(entries) = layer.table_mut(&path) else {
            continue;
        };
        for (name, mut entry) in mem::take(entries).0 {
            let Some(flag) = entry.as_table_mut().and_then(|keys| keys.remove("remove")) else {
                entries.0.push((name, entry));
                continue;
            };
            match flag.value {
                Value::Bool(false) => entries.0.push((name, entry)),
                Value::Bool(true) => {
                    let inherited = base.table_mut(&path);
                    let is_retired = list.key == "check" && RETIRED_CHECKS.contains(&&*name);
                    if inherited.and_then(|table| table.remove(&name)).is_none() && !is_retired {
                        let known = base.table(&path).into_iter().flat_map(Table::keys);
                        let (what, hint) = (list.key, did_you_mean(&name, known));
                        let cause = format!("there is no {what} `{name}` to remove{hint}");
                        return Err(flag.origin.error(cause));
                    }
                }
                _ => return Err(flag.expected("remove", "true or false")),
            }
        }
    }
    Ok(())
}

impl NamedList {
    fn path(&self) -> Vec<&'static str> {
        [self.parent, &[self.key]].concat()
    }

    /// `group` begins the name of a step that has none.
    fn key_by_name(&self, layer: &mut Table, earlier: &[&Table], group: &str) -> Result<(), Error> {
        let parent = layer.table_mut(self.parent);
        let Some(list) = parent.and_then(|table| table.get_mut(self.key)) else {
            return Ok(());
        };
        let path = self.path();
        let dotted = path.join(".");
        let mut entries = match &mut list.value {
            Value::List(entries) if entries.len() <= MAX_KEYS => mem::take(entries),
            Value::Table(named) if named.0.iter().all(|(_, node)| node.as_table().is_some()) => {
                return Ok(());
            }
            _ => {
                return Err(list.origin.error(format!(
                    "`{dotted}` must be a list of at most {MAX_KEYS} tables: head each with \
                     `[[{dotted}]]`, or address one as `{dotted}.NAME.KEY`"
                )));
            }
        };
        let names = entries.iter_mut().map(|entry| take_name(entry, &dotted));
        let names = names.collect::<Result<Vec<_>, _>>()?;
        let inherited = earlier.iter().filter_map(|table| table.table(&path));
        let inherited = HashSet::<&str>::from_iter(inherited.flat_map(Table::keys));
        let mut taken: HashSet<String> = (inherited.iter().map(|&name| name.to_owned()))
            .chain(names.iter().flatten().cloned())
            .collect();
        let mut named = Table::default();
        let mut number = inherited.len();
        for (name, entry) in names.into_iter().zip(entries) {
            number += usize::from(name.as_deref().is_none_or(|name| !inherited.contains(name)));
            let name = name.unwrap_or_else(|| {
                let stem = match self.key == STEPS.key {
                    true => format!("{group}{number}"),
                    false => self.stem(&entry).to_owned(),
                };
                let (mut name, mut count) = (stem.clone(), 1);
                while !taken.insert(name.clone()) {
                    count += 1;
                    name = format!("{stem}-{count}");
                }
                name
            });
            insert_once(&mut named, name, entry)?;
        }
        list.value = Value::Table(named);
        Ok(())
    }

    fn stem<'a>(&self, entry: &'a Node) -> &'a str {
        let mut keys = self.named_after.iter();
        let subject = keys.find_map(|key| entry.as_table()?.get(key)?.as_text());
        subject.unwrap_or(self.key)
    }
}

fn take_name(entry: &mut Node, list: &str) -> Result<Option<String>, Error> {
    let Some(keys) = entry.as_table_mut() else {
        return Err(entry.expected(list, "a list of tables"));
    };
    let Some(node) = keys.remove("name") else {
        return Ok(None);
    };
    match node.as_text() {
        Some(name) if !name.trim().is_empty() => Ok(Some(name.to_owned())),
        _ => Err(node.expected(format_args!("{list}.name"), "a name in quotes")),
    }
}

/// Joins nested names with dots, so that `a.b = 1` and `"a.b" = 1` are the same.
fn flatten(table: Table, prefix: &str, flat: &mut Table) {
    for (key, node) in table.0 {
        match node.value {
            Value::Table(inner) => flatten(inner, &format!("{prefix}{key}."), flat),
            _ => flat.0.push((format!("{prefix}{key}"), node)),
        }
    }
}

fn given_twice(name: &str, first: &Node, second: &Node) -> Error {
    (second.origin).error(format!(
        "`{name}` is given twice; the first is at {}",
        first.origin
    ))
}

fn insert_once(table: &mut Table, name: String, node: Node) -> Result<(), Error> {
    if let Some(first) = table.get(&name) {
        return Err(given_twice(&name, first, &node));
    }
    if table.0.len() == MAX_KEYS {
        let cause = format!("a table may have at most {MAX_KEYS} keys");
        return Err(node.origin.error(cause));
    }
    table.0.push((name, node));
    Ok(())
}
