//! A JSON Schema of scenario files, found by watching the code that reads them.
//!
//! A table's reader is run on an empty table, and then on each choice that it turns out to offer.
//! Every key it asks for is noted, so the schema has no list of keys to keep up to date. No key is
//! required, and none depends on a choice, because either may be inherited through `extends`.

use std::cell::RefCell;

use brakebench_text::{Error, Kind, Origin};
use serde::Serialize;
pub(crate) use serde_json::{Value as Schema, json};

use super::keys::{ANY, Field, Key, Keys, Range};
use crate::Scenario;
use crate::input::tree::{Node, Table, Value};

/// The schema of scenario files, in JSON Schema draft 7, which TOML editors read.
pub fn scenario_schema() -> String {
    let mut schema = table(&|node, key| Scenario::default().read_top(&mut Keys::of(node, key)?));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "brakebench scenario".into();
    format!("{schema:#}\n")
}

/// The keys that the dotted `table` takes, in the order in which they are declared, each with its
/// schema. Which keys there are may depend on the choices `given` there, such as a `kind`.
pub fn keys_of(table: &str, given: &[(&str, &str)]) -> Vec<(&'static str, Schema)> {
    let origin = Origin::new(Kind::Value, "schema", "");
    let mut choices = Table::default();
    for (name, value) in given {
        choices.or_insert(name, Node::text(*value, &origin));
    }
    let path = Vec::from_iter(table.split_terminator('.'));
    let top = Table::nesting(&path, Node::new(Value::Table(choices), &origin));
    let survey = Survey::default();
    _ = Scenario::default().read_top(&mut Keys::new(&top, Key::surveyed(&survey), &origin));
    let own = survey.into_keys().filter(|asked| asked.table == table);
    own.map(|asked| (asked.name, asked.form)).collect()
}

/// What one run of a reader said about its keys.
#[derive(Default)]
pub(crate) struct Survey {
    asked: RefCell<Vec<Asked>>,
    annotations: RefCell<Vec<Annotation>>,
}

struct Asked {
    table: String,
    name: &'static str,
    form: Schema,
    /// Values that may lead the reader on to further keys.
    leads: Vec<&'static str>,
}

/// A key's description or default. It may be stated before the key is asked for.
struct Annotation {
    table: String,
    name: &'static str,
    keyword: &'static str,
    value: Schema,
}

impl Survey {
    fn into_keys(self) -> impl Iterator<Item = Asked> {
        let annotations = self.annotations.into_inner();
        self.asked.into_inner().into_iter().map(move |mut asked| {
            for each in &annotations {
                if each.name == asked.name && each.table == asked.table {
                    asked.form[each.keyword] = each.value.clone();
                }
            }
            asked
        })
    }
}

impl Keys<'_> {
    /// Tells the schema what the key `name` holds, in place of what it was told before.
    pub fn has_form(&self, name: &'static str, form: impl Fn() -> Schema) {
        self.note(name, &form, &[]);
    }

    /// Tells the schema that `name` is one of `options`.
    pub fn offers(&self, name: &'static str, options: &mut dyn Iterator<Item = &'static str>) {
        if self.key.survey.is_some() {
            let options = Vec::from_iter(options);
            self.note(name, &|| enumeration(&options), &options);
        }
    }

    pub(super) fn note(
        &self,
        name: &'static str,
        form: &dyn Fn() -> Schema,
        leads: &[&'static str],
    ) {
        if let Some(Survey { asked: all, .. }) = self.key.survey {
            let (table, form, leads) = (self.key.to_string(), form(), leads.to_vec());
            all.borrow_mut()
                .retain(|asked| asked.name != name || asked.table != table);
            all.borrow_mut().push(Asked {
                table,
                name,
                form,
                leads,
            });
        }
    }

    /// Tells editors and the manual what each of these keys means.
    pub fn describe(&self, meanings: &[(&'static str, &str)]) {
        for (name, meaning) in meanings {
            self.annotate(name, "description", &|| {
                Vec::from_iter(meaning.split_whitespace()).join(" ").into()
            });
        }
    }

    /// Tells them the value that `name` has unless it is given.
    pub fn has_default(&self, name: &'static str, default: &impl Serialize) {
        self.annotate(name, "default", &|| json!(default));
    }

    fn annotate(&self, name: &'static str, keyword: &'static str, value: &dyn Fn() -> Schema) {
        if let Some(survey) = self.key.survey
            && let value = value()
            && !value.is_null()
            && !value.is_object()
        {
            let table = self.key.to_string();
            survey.annotations.borrow_mut().push(Annotation {
                table,
                name,
                keyword,
                value,
            });
        }
    }
}

/// Reads a table for the sake of the keys that it asks for.
type Reader<'a> = dyn Fn(&Node, Key<'_>) -> Result<(), Error> + 'a;

/// The table that `read` reads.
pub(crate) fn table(read: &Reader<'_>) -> Schema {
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
        let (all, earlier) = (Vec::from_iter(survey.into_keys()), followed.clone());
        followed.extend(all.iter().map(|asked| asked.name));
        for Asked {
            name, form, leads, ..
        } in all
        {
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
pub(crate) fn without_notes(schema: &Schema) -> Schema {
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
    table(&|node, key| field.clone().read(node, key, rule))
}

/// A list of tables that merge by name. It may also be written as a table of them.
pub(crate) fn named_list<T: Field<Rule = ()> + Default>() -> Schema {
    list_read_by(&|node, key| T::default().read(node, key, &()))
}

fn list_read_by(read: &Reader<'_>) -> Schema {
    let mut entry = table(&|node, key| {
        let list = Value::Table(Table::nesting(&["entry"], node.clone()));
        read(&Node::new(list, &node.origin), key)
    });
    entry["properties"]["name"] = json!({ "type": "string", "description": "The name of this entry. It merges with an inherited entry of the same name." });
    entry["properties"]["remove"] = json!({ "type": "boolean", "description": "Whether to delete the inherited entry of this name." });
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
    enumeration(&Vec::from_iter(names))
}

fn enumeration(names: &[&str]) -> Schema {
    let spellings = names.iter().flat_map(|name| {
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
