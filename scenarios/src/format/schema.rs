//! A JSON Schema of scenario files, found by watching the code that reads them.
//!
//! A table's reader is run on an empty table, and then on each choice that it turns out to offer.
//! Every key it asks for is noted, so the schema has no list of keys to keep up to date. No key is
//! required, and none depends on a choice, because either may be inherited through `extends`.

use std::cell::RefCell;

use serde::Serialize;
pub(crate) use serde_json::{Value as Schema, json};

use super::keys::{ANY, Field, Key, Keys, Range};
use crate::Scenario;
use crate::input::tree::{Node, Table, Value};
use brakebench_text::Kind;
use brakebench_text::{Error, Origin};

/// The schema of scenario files, in JSON Schema draft 7, which TOML editors read.
pub fn scenario_schema() -> String {
    let mut schema = table(|node, key| Scenario::default().read_top(&mut Keys::of(node, key)?));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "brakebench scenario".into();
    format!("{schema:#}\n")
}

/// The keys that one run of a reader asked for.
#[derive(Default)]
pub(crate) struct Survey(RefCell<Vec<Asked>>);

struct Asked {
    name: &'static str,
    form: Schema,
    /// Values that may lead the reader on to further keys.
    leads: Vec<&'static str>,
}

impl Keys<'_> {
    /// Tells the schema what the key `name` holds, in place of what it was told before.
    pub fn has_form(&self, name: &'static str, form: impl FnOnce() -> Schema) {
        self.note(name, form, []);
    }

    /// Tells the schema that `name` is one of `options`.
    pub fn offers(&self, name: &'static str, options: impl Iterator<Item = &'static str> + Clone) {
        self.note(name, || one_of(options.clone()), options.clone());
    }

    pub(super) fn note(
        &self,
        name: &'static str,
        form: impl FnOnce() -> Schema,
        leads: impl IntoIterator<Item = &'static str>,
    ) {
        if let Some(Survey(all)) = self.key.survey {
            let (form, leads) = (form(), leads.into_iter().collect());
            all.borrow_mut().retain(|asked| asked.name != name);
            all.borrow_mut().push(Asked { name, form, leads });
        }
    }

    /// Adds its comment and default to the key that was read last.
    pub fn explain(&self, comment: &str, default: &impl Serialize) {
        if let Some(Survey(all)) = self.key.survey
            && let Some(Asked { form, .. }) = all.borrow_mut().last_mut()
        {
            if !comment.is_empty() {
                form["description"] = comment.trim().into();
            }
            let default = json!(default);
            if !default.is_null() && !default.is_object() {
                form["default"] = default;
            }
        }
    }
}

/// The table that `read` reads.
pub(crate) fn table<T>(read: impl Fn(&Node, Key<'_>) -> Result<T, Error>) -> Schema {
    let origin = Origin::new(Kind::Value, "schema", "");
    let mut properties = serde_json::Map::new();
    // Each table to try, and the keys whose leads have been followed on the way to it.
    let mut trials = vec![(Table::default(), Vec::new())];
    while let Some((given, mut followed)) = trials.pop() {
        let survey = Survey::default();
        // It may well refuse so bare a table, but only after asking for its keys.
        _ = read(
            &Node::new(Value::Table(given.clone()), &origin),
            Key::surveyed(&survey),
        );
        let (all, earlier) = (survey.0.into_inner(), followed.clone());
        followed.extend(all.iter().map(|asked| asked.name));
        for Asked { name, form, leads } in all {
            for lead in leads.into_iter().filter(|_| !earlier.contains(&name)) {
                let mut given = given.clone();
                given.or_insert(name, Node::text(lead, &origin));
                trials.push((given, followed.clone()));
            }
            widen(properties.entry(name).or_insert_with(|| form.clone()), form);
        }
    }
    closed(properties)
}

/// Lets `known` accept what `other` does: the same key under another choice.
fn widen(known: &mut Schema, other: Schema) {
    if without_notes(known) == without_notes(&other) {
        return;
    }
    let (list, more) = match other["enum"].as_array() {
        Some(names) if known["enum"].is_array() => ("enum", names.clone()),
        _ => ("anyOf", vec![other]),
    };
    if !known[list].is_array() {
        *known = json!({ list: [known] });
    }
    let all = known[list].as_array_mut().expect("it was made a list");
    for one in more {
        if !all
            .iter()
            .any(|each| without_notes(each) == without_notes(&one))
        {
            all.push(one);
        }
    }
}

/// Defaults differ between presets, at any depth.
fn without_notes(schema: &Schema) -> Schema {
    let Some(keywords) = schema.as_object() else {
        return schema.clone();
    };
    let kept = keywords.iter().filter(|(keyword, _)| *keyword != "default");
    kept.map(|(keyword, inner)| (keyword, without_notes(inner)))
        .collect()
}

/// A table with these keys and no others.
pub(crate) fn closed(properties: serde_json::Map<String, Schema>) -> Schema {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// The table that `field` reads.
pub(crate) fn table_of<T: Field + Clone>(field: &T, rule: &T::Rule) -> Schema {
    table(|node, key| field.clone().read(node, key, rule))
}

/// A list of tables that merge by name. It may also be written as a table of them.
pub(crate) fn named_list<T: Field<Rule = ()> + Default>() -> Schema {
    let mut entry = table(|node, key| {
        let list = Value::Table(Table::nesting(&["entry"], node.clone()));
        T::default().read(&Node::new(list, &node.origin), key, &())
    });
    entry["properties"]["name"] =
        json!({ "type": "string", "description": "Entries of one name are merged." });
    entry["properties"]["remove"] =
        json!({ "type": "boolean", "description": "Deletes the inherited entry of this name." });
    json!({ "type": ["array", "object"], "items": entry, "additionalProperties": entry })
}

pub(crate) fn number(range: &Range) -> Schema {
    match *range == ANY {
        true => json!({ "type": "number" }),
        false => json!({ "type": "number", "minimum": range.start(), "maximum": range.end() }),
    }
}

/// One of these names. One that is a number, such as a version, needs no quotes.
pub(crate) fn one_of(names: impl Iterator<Item = &'static str>) -> Schema {
    let spellings = names.flat_map(|name| {
        [
            Some(json!(name)),
            name.parse().ok().map(|number: f64| json!(number)),
        ]
    });
    json!({ "enum": Vec::from_iter(spellings.flatten()) })
}

pub(crate) fn list(item: Schema) -> Schema {
    json!({ "type": "array", "items": item })
}

pub(crate) fn pair(ranges: [&Range; 2]) -> Schema {
    json!({ "type": "array", "items": ranges.map(number), "minItems": 2, "maxItems": 2 })
}

pub(crate) fn one_or_more(item: Schema) -> Schema {
    json!({ "anyOf": [item, list(item.clone())] })
}
