//! Turns Python's arguments into the fields of a request.

use brakebench_analysis::commands::Request;
use brakebench_text::did_you_mean;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyTuple};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value, json};

use crate::InputError;

type Reader = fn(&Arguments<'_, '_>) -> PyResult<Request>;

/// Each command that writes results, with the fields that its positional arguments fill.
const COMMANDS: [(&str, Reader); 16] = [
    ("run", |all| all.read(&["targets"]).map(Request::Run)),
    ("compare", |all| {
        all.read(&["targets"]).map(Request::Compare)
    }),
    ("accept", |all| all.read(&["targets"]).map(Request::Accept)),
    ("sweep", |all| all.read(&["target"]).map(Request::Sweep)),
    ("merge", |all| all.read(&["folders"]).map(Request::Merge)),
    ("search", |all| all.read(&["target"]).map(Request::Search)),
    ("margin", |all| all.read(&["targets"]).map(Request::Margin)),
    ("calibrate", |all| {
        all.read(&["targets"]).map(Request::Calibrate)
    }),
    ("judge", |all| {
        all.read(&["target", "logs"]).map(Request::Judge)
    }),
    ("replay", |all| all.read(&["log"]).map(Request::Replay)),
    ("fit", |all| all.read(&["logs"]).map(Request::Fit)),
    ("inspect", |all| all.read(&["log"]).map(Request::Inspect)),
    ("history", |all| {
        all.read(&["folders"]).map(Request::History)
    }),
    ("coverage", |all| {
        all.read(&["targets"]).map(Request::Coverage)
    }),
    ("mutate", |all| all.read(&["targets"]).map(Request::Mutate)),
    ("tyre", |all| all.read(&["file"]).map(Request::Tyre)),
];

/// The arguments of one call in Python.
pub struct Arguments<'a, 'py> {
    /// What was called.
    pub name: &'a str,
    pub positional: Vec<String>,
    pub keywords: &'a Bound<'py, PyDict>,
}

impl Arguments<'_, '_> {
    /// The request of the command that was called.
    pub fn request(&self) -> PyResult<Request> {
        match COMMANDS.iter().find(|(name, _)| *name == self.name) {
            Some((_, read)) => read(self),
            None => Err(InputError::new_err(format!(
                "`{}` is no command that writes results{}",
                self.name,
                did_you_mean(self.name, COMMANDS.map(|(name, _)| name))
            ))),
        }
    }

    /// A request whose fields `operands` take the positional arguments, and all others keywords.
    pub fn read<R: Default + Serialize + DeserializeOwned>(
        &self,
        operands: &[&str],
    ) -> PyResult<R> {
        let Ok(Value::Object(mut defaults)) = serde_json::to_value(R::default()) else {
            unreachable!("a request is a structure of plain data")
        };
        let mut fields = self.operands(operands, &defaults)?;
        defaults.retain(|name, _| !operands.contains(&name.as_str()));
        for (name, given) in self.keywords {
            let name: String = name.extract()?;
            let default = defaults.get(&name).ok_or_else(|| {
                let hint = did_you_mean(&name, defaults.keys());
                InputError::new_err(format!("`{}` has no option `{name}`{hint}", self.name))
            })?;
            if !given.is_none() {
                let value = field::<R>(&name, &given, default.is_array())?;
                fields.insert(name, value);
            }
        }
        serde_json::from_value(fields.into())
            .map_err(|cause| InputError::new_err(cause.to_string()))
    }

    fn operands(
        &self,
        names: &[&str],
        defaults: &Map<String, Value>,
    ) -> PyResult<Map<String, Value>> {
        let refuse = |cause| InputError::new_err(format!("`{}` {cause}", self.name));
        let (mut given, mut fields) = (self.positional.iter().cloned(), Map::new());
        for &name in names {
            let value = match defaults[name].is_array() {
                true => Value::from_iter(&mut given),
                false => (given
                    .next()
                    .ok_or_else(|| refuse(format!("needs a {name}")))?)
                .into(),
            };
            fields.insert(name.into(), value);
        }
        match given.next() {
            Some(extra) => Err(refuse(format!(
                "takes one {}, so `{extra}` is too many",
                names[0]
            ))),
            None => Ok(fields),
        }
    }
}

/// `given` for the field `name` of `R`. It is tried alone, so that an error can name it.
fn field<R: DeserializeOwned>(
    name: &str,
    given: &Bound<'_, PyAny>,
    is_list: bool,
) -> PyResult<Value> {
    let attempt = |value: &Value| serde_json::from_value::<R>(json!({ name: value })).map(drop);
    let value = if is_list { texts(given) } else { scalar(given) };
    let cause = match value.as_ref().map(attempt) {
        Some(Ok(())) => return Ok(value.unwrap_or_default()),
        Some(Err(cause)) => format!(": {cause}"),
        None => String::new(),
    };
    let kinds = [
        (json!(true), "True or False"),
        (json!(0.5), "a finite number"),
        (json!(1), "a whole number that is not negative"),
        (json!("text"), "a name or a path"),
        (json!(["text"]), "text, or a list of texts"),
    ];
    let kind = kinds.iter().find(|(example, _)| attempt(example).is_ok());
    Err(InputError::new_err(match kind {
        Some((_, kind)) => format!("`{name}` must be {kind}, not {given:?}"),
        // A choice among names, which the cause lists.
        None => format!("`{name}` cannot be {given:?}{cause}"),
    }))
}

fn scalar(given: &Bound<'_, PyAny>) -> Option<Value> {
    if given.is_instance_of::<PyBool>() {
        return given.extract::<bool>().ok().map(Value::from);
    }
    (given.extract::<String>().ok().map(Value::from))
        .or_else(|| given.extract::<u64>().ok().map(Value::from))
        .or_else(|| Number::from_f64(given.extract().ok()?).map(Value::from))
}

/// The values of an option that may be repeated. A number stands for its text, as in a tolerance.
fn texts(given: &Bound<'_, PyAny>) -> Option<Value> {
    let text = |item: &Bound<'_, PyAny>| match scalar(item)? {
        Value::Number(number) => Some(number.to_string().into()),
        other => Some(other),
    };
    if given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>() {
        (given.try_iter().ok()?.map(|item| text(&item.ok()?))).collect()
    } else {
        Some(Value::Array(vec![text(given)?]))
    }
}
