//! True values and factors for any table. They go through the table's own reader and its own
//! written form, so no key is named here.

use std::borrow::Cow;

use brakebench_text::{Error, did_you_mean};
use serde::{Serialize, de::DeserializeOwned};
use toml::{Table, Value};

use crate::format::keys::{Field, Key, Keys, Range, Section, number};
use crate::format::schema::{self, Schema};
use crate::input::tree::{self, Node};
use crate::sweep::plain;

pub const FACTOR: &str = "factor";
const FACTORS: Range = 0.0..=100.0;
/// It would replace the nominal values that the other keys change.
const PRESET: &str = "preset";

/// By the name of each table that they change, and then by its keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Changes {
    #[serde(flatten)]
    figures: Table,
    #[serde(skip_serializing_if = "Table::is_empty")]
    factor: Table,
}

impl Changes {
    /// The true form of the table `name`.
    pub fn applied<'a, T>(&self, name: &str, nominal: &'a T) -> Cow<'a, T>
    where
        T: Clone + Serialize + DeserializeOwned,
    {
        let (figures, factors) = (self.figures.get(name), self.factor.get(name));
        if figures.is_none() && factors.is_none() {
            return Cow::Borrowed(nominal);
        }
        let mut real = Value::Table(table_of(nominal));
        if let Some(factors) = factors {
            scale(&mut real, factors);
        }
        if let Some(figures) = figures {
            lay_over(&mut real, figures);
        }
        Cow::Owned(
            real.try_into()
                .expect("the table's reader took these values"),
        )
    }

    /// The keys of the table `name` that they change.
    pub fn keys_of(&self, name: &str) -> impl Iterator<Item = &str> {
        let tables = [self.figures.get(name), self.factor.get(name)].into_iter();
        tables
            .filter_map(|table| table?.as_table())
            .flat_map(|table| table.keys().map(String::as_str))
    }

    pub fn forget(&mut self, name: &str, key: &str) {
        if let Some(Value::Table(figures)) = self.figures.get_mut(name) {
            figures.remove(key);
        }
    }

    /// Reads and checks the changes of the table `name`. `keys` is `[deviation]`.
    pub fn read<T: Section + Serialize>(
        &mut self,
        name: &str,
        nominal: &T,
        keys: &Keys<'_>,
    ) -> Result<(), Error> {
        let (key, factor_key) = (keys.key.child(name), keys.key.child(FACTOR));
        let (figures, mut real) = (keys.table.get(name), nominal.clone());
        if let Some(node) = figures {
            if let Some(preset) = Keys::of(node, key)?.table.get(PRESET) {
                let cause = format!(
                    "`{key}` takes no `{PRESET}`; give each figure that differs from `[{name}]`"
                );
                return Err(preset.origin.error(cause));
            }
            Field::read(&mut real, node, key, &())?;
            let written = as_written(node, Some(&table_of(&real).into()));
            self.figures
                .extend(written.map(|written| (name.into(), written)));
        }
        let Some(node) = keys
            .table
            .table(&[FACTOR])
            .and_then(|tables| tables.get(name))
        else {
            return Ok(());
        };
        let is_key = |key: Key<'_>| {
            let (form, key) = (nominal.schema(&()), key.to_string());
            let inner = key.split('.').skip_while(|part| *part != name).skip(1);
            (inner.fold(&form, |form, part| &form["properties"][part])).is_object()
        };
        let values = table_of(nominal).into();
        let products = read_products(node, factor_key.child(name), &values, figures, &is_key)?;
        Field::read(&mut real, &products, key, &()).map_err(|error| Error {
            cause: format!("with this factor, {}", error.cause),
            ..error
        })?;
        self.factor
            .extend(as_factors(node).map(|factors| (name.into(), factors)));
        Ok(())
    }
}

pub fn table_of(values: &impl Serialize) -> Table {
    Table::try_from(values).expect("every field has a TOML form")
}

/// The keys of `given`, spelt as in the `written` table that they were read into. `None` if it has none.
fn as_written(given: &Node, written: Option<&Value>) -> Option<Value> {
    match given.as_table() {
        Some(given) => each_of(given, |name, node| {
            as_written(node, written.and_then(|all| all.get(name)))
        }),
        None => Some(written.cloned().unwrap_or_else(|| plain(given, ""))),
    }
}

/// Floats throughout, or a campaign would take a factor of `1` for a whole number.
fn as_factors(given: &Node) -> Option<Value> {
    match given.as_table() {
        Some(given) => each_of(given, |_, node| as_factors(node)),
        None => number(given, "", &FACTORS).ok().map(Value::Float),
    }
}

fn each_of(given: &tree::Table, value: impl Fn(&str, &Node) -> Option<Value>) -> Option<Value> {
    let entries =
        (given.0.iter()).filter_map(|(name, node)| Some((name.clone(), value(name, node)?)));
    Some(Table::from_iter(entries))
        .filter(|table| !table.is_empty())
        .map(Value::Table)
}

/// The `nominal` values times `factors`, each with the origin of its factor. `is_key` also knows
/// the keys that have no value.
fn read_products(
    factors: &Node,
    key: Key<'_>,
    nominal: &Value,
    figures: Option<&Node>,
    is_key: &dyn Fn(Key<'_>) -> bool,
) -> Result<Node, Error> {
    let refuse = |cause: String| Err(factors.origin.error(cause));
    let Some(known) = nominal.as_table() else {
        let Some(product) = times(nominal, number(factors, key, &FACTORS)?) else {
            return refuse(format!(
                "`{key}` is a factor on something that is not a number"
            ));
        };
        return match figures {
            Some(figure) => refuse(format!(
                "`{key}` has no effect, as the true value is given at {}; give one or the other",
                figure.origin
            )),
            None => Ok(Node::of_value(product, &factors.origin)),
        };
    };
    let mut products = tree::Table::default();
    for (name, factor) in &Keys::of(factors, key)?.table.0 {
        let key = key.child(name);
        let Some(nominal) = known.get(name) else {
            return Err(factor.origin.error(match is_key(key) {
                true => {
                    format!("`{key}` has no nominal value to scale; give one, or the true value")
                }
                false => format!("unknown key `{key}`{}", did_you_mean(name, known.keys())),
            }));
        };
        let figure = figures.and_then(|figures| figures.as_table()?.get(name));
        products.or_insert(name, read_products(factor, key, nominal, figure, is_key)?);
    }
    Ok(Node::new(tree::Value::Table(products), &factors.origin))
}

fn scale(values: &mut Value, factors: &Value) {
    if let Some(product) = factors.as_float().and_then(|factor| times(values, factor)) {
        *values = product;
    }
    for (name, factor) in factors.as_table().into_iter().flatten() {
        if let Some(value) = values.get_mut(name) {
            scale(value, factor);
        }
    }
}

/// A factor scales a number, each number of a list, and the second of each pair of a curve.
fn times(value: &Value, factor: f64) -> Option<Value> {
    let item = |item: &Value| match item.as_array().map(Vec::as_slice) {
        Some([place, value]) => Some(vec![place.clone(), times(value, factor)?].into()),
        _ => times(item, factor),
    };
    match value {
        Value::Float(number) => Some((number * factor).into()),
        Value::Integer(whole) => Some(((*whole as f64 * factor).round() as i64).into()),
        Value::Array(items) => items
            .iter()
            .map(item)
            .collect::<Option<_>>()
            .map(Value::Array),
        _ => None,
    }
}

fn lay_over(base: &mut Value, layer: &Value) {
    match (base, layer) {
        (Value::Table(base), Value::Table(layer)) => {
            for (name, value) in layer {
                lay_over(base.entry(name).or_insert_with(|| value.clone()), value);
            }
        }
        (base, _) => base.clone_from(layer),
    }
}

/// The keys of `T` without their defaults, which here are the nominal values.
pub fn figures_schema<T: Section + Default>() -> Schema {
    let mut form = schema::without_notes(&T::default().schema(&()));
    if let Some(keys) = form["properties"].as_object_mut() {
        keys.remove(PRESET);
    }
    form
}

/// A factor for each key of these tables that can take one.
pub fn factors_schema<const N: usize>(tables: [(&str, Table); N]) -> Schema {
    fn of_table(table: &Table, prefix: &str) -> Schema {
        let form = |(name, value): (&String, &Value)| {
            let form = match value.as_table() {
                Some(inner) => of_table(inner, &format!("{prefix}{name}.")),
                None => {
                    times(value, 1.0)?;
                    let mut form = schema::number(&FACTORS);
                    form["description"] = format!("A factor on `{prefix}{name}`.").into();
                    form
                }
            };
            Some((name.clone(), form))
        };
        schema::closed(table.iter().filter_map(form).collect())
    }
    of_table(
        &Table::from_iter(tables.map(|(name, table)| (name.into(), table.into()))),
        "",
    )
}
