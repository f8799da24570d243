//! Keys that hold an expression, and the names that a scenario defines with them: `[signal]` and
//! `[[metric]]`.

use std::cell::RefCell;
use std::collections::HashMap;

use brakebench_expr::{ANY_WHEEL, Definition, Expression, Scope, SyntaxError, is_name};
use brakebench_plant::WHEELS;
use brakebench_text::{Error, excerpt};
use serde::{Serialize, Serializer};

use super::keys::{Field, Key, Keys, choose};
use super::schema::{Schema, json};
use crate::input::tree::Node;
use crate::{Condition, Scenario};

const MAX_SIGNALS: usize = 256;
const MAX_METRICS: usize = 256;
const MAX_NAME_CHARS: usize = 100;

/// The cause of an error at one place in the expression that `key` holds.
pub fn in_expression(key: impl std::fmt::Display, column: usize, cause: &str) -> String {
    format!("in `{key}`, column {column}: {cause}")
}

/// A campaign reads its scenario again for each run, so each thread remembers what it has parsed.
fn parse(text: String) -> Result<Expression, SyntaxError> {
    const MOST_REMEMBERED: usize = 256;
    thread_local!(static PARSED: RefCell<HashMap<String, Expression>> = RefCell::default());
    PARSED.with_borrow_mut(|parsed| {
        if let Some(known) = parsed.get(&text) {
            return Ok(known.clone());
        } else if parsed.len() == MOST_REMEMBERED {
            parsed.clear();
        }
        let expression = Expression::parse(&text)?;
        parsed.insert(text, expression.clone());
        Ok(expression)
    })
}

/// An expression that may look ahead.
fn read_formula(node: &Node, key: Key<'_>) -> Result<Expression, Error> {
    let mut text = String::new();
    text.read(node, key, &())?;
    parse(text).map_err(|error| (node.origin).error(in_expression(key, error.column, &error.cause)))
}

/// An expression that has a value in each row as it comes.
pub(super) fn read_expression(node: &Node, key: Key<'_>) -> Result<Expression, Error> {
    let expression = read_formula(node, key)?;
    let cause =
        "only a check's `holds` can look ahead; `once`, `historically` and `since` look back";
    match expression.looks_ahead_at() {
        Some(column) => Err(node.origin.error(in_expression(key, column, cause))),
        None => Ok(expression),
    }
}

/// Which way in time an expression looks.
pub(crate) enum Looks {
    Back,
    Ahead,
}

impl Field for Option<Expression> {
    type Rule = Looks;

    fn read(&mut self, node: &Node, key: Key<'_>, looks: &Looks) -> Result<(), Error> {
        let expression = match looks {
            Looks::Back => read_expression(node, key)?,
            Looks::Ahead => read_formula(node, key)?,
        };
        if matches!(looks, Looks::Ahead) && expression.looks_ahead_at().is_none() {
            let cause = format!(
                "`{key}` would be judged at time 0 only; write `always(…)` or `eventually(…)` around it"
            );
            return Err(node.origin.error(cause));
        }
        *self = Some(expression);
        Ok(())
    }

    fn schema(&self, _: &Looks) -> Schema {
        String::new().schema(&())
    }
}

/// Why `name` cannot stand for `expression`, if it cannot.
fn misnamed(name: &str, expression: &Expression) -> Option<String> {
    let (stars, shown) = (name.matches(ANY_WHEEL).count(), excerpt(name));
    if !is_name(name) || name.contains('.') || stars > 1 || name.len() > MAX_NAME_CHARS {
        return Some(format!(
            "`{shown}` cannot be a name: use up to {MAX_NAME_CHARS} letters, digits and `_`, and at most one `_*`"
        ));
    }
    match (stars, expression.per_wheel_at()) {
        (0, Some(column)) => Some(format!(
            "`{shown}` has a value for each wheel, by the `*` in column {column}; put `_*` in its name too, \
             or join the wheels with `max`, `min`, `sum`, `any` or `all`"
        )),
        (1, None) => Some(format!(
            "`{shown}` has a `*` in its name, but none in its expression"
        )),
        _ => None,
    }
}

/// Whether two names, with each wheel for a `*`, have one in common.
fn overlap(one: &str, other: &str) -> bool {
    let names = |pattern| Scope::PLAIN.expand(pattern).map(|(name, _)| name);
    names(one).any(|name| names(other).any(|theirs| theirs == name))
}

/// The `[signal]` table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DerivedSignals(pub Vec<Definition>);

impl DerivedSignals {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for DerivedSignals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0
                .iter()
                .map(|signal| (&signal.name, &signal.expression)),
        )
    }
}

impl Field for DerivedSignals {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        let keys = Keys::of(node, key)?;
        for (name, node) in &keys.table.0 {
            let expression = read_expression(node, key.child(name))?;
            let twin = self.0.iter().find(|earlier| overlap(&earlier.name, name));
            let fault = misnamed(name, &expression)
                .or(twin.map(|twin| format!("`{}` and `{name}` name the same signal", twin.name)))
                .or((self.0.len() == MAX_SIGNALS)
                    .then(|| format!("a scenario may have at most {MAX_SIGNALS} derived signals")));
            if let Some(cause) = fault {
                return Err(node.origin.error(cause));
            }
            self.0.push(Definition {
                name: name.clone(),
                expression,
            });
        }
        let scope = Scope {
            signals: &self.0,
            ..Scope::PLAIN
        };
        match scope.unfounded() {
            Some(Definition { name, .. }) => Err(keys.error(
                &[name],
                format!(
                    "the signal `{name}` rests on signals that use each other in a circle, or in a chain of more than {}",
                    Scope::MAX_CHAIN
                ),
            )),
            None => Ok(()),
        }
    }

    fn schema(&self, (): &()) -> Schema {
        json!({ "type": "object", "additionalProperties": String::new().schema(&()) })
    }
}

/// Which way a user's metric improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Improves {
    /// Any change counts.
    Neither,
    /// Less is better.
    Lower,
    /// More is better.
    Higher,
}

named!(
    Improves,
    [
        ("neither", Self::Neither),
        ("lower", Self::Lower),
        ("higher", Self::Higher)
    ]
);

table! {
    /// A metric that the scenario defines, or one for each wheel if its name has a `*`.
    pub struct OwnMetric {
        /// The expression whose value in the last row is the metric. It is required.
        #[serde(skip_serializing_if = "Option::is_none")]
        expr: Option<Expression> = None, Looks::Back;
        /// Which way the metric improves. With `neither`, a baseline fails on a change either way.
        better: Improves = Improves::Neither;
    }
    also {
        /// Ends in its unit.
        name: String = String::new();
    }
}

impl OwnMetric {
    fn read(name: &str, keys: &mut Keys<'_>, earlier: &[Self]) -> Result<Self, Error> {
        let mut metric = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        metric.read_keys(keys)?;
        keys.finish()?;
        let twin = earlier.iter().find(|earlier| overlap(&earlier.name, name));
        let fault = match &metric.expr {
            None => Some(format!("the metric `{}` needs an `expr`", excerpt(name))),
            Some(_) if name == "metric" => {
                Some("a metric needs a `name`, which ends in its unit".into())
            }
            Some(expression) => misnamed(name, expression),
        };
        match fault
            .or(twin.map(|twin| format!("`{}` and `{name}` name the same metric", twin.name)))
        {
            Some(cause) => Err(keys.error(&[], cause)),
            None => Ok(metric),
        }
    }
}

named_list!(OwnMetric, MAX_METRICS, "metrics");

impl Scenario {
    /// Its derived signals and its wheels.
    pub fn scope(&self) -> Scope<'_> {
        Scope {
            signals: &self.signal.0,
            wheels: &WHEELS[..if self.model.has_yaw() { 4 } else { 1 }],
        }
    }

    /// The name of each metric that it defines, with a wheel for each `*`.
    pub fn own_metrics(&self) -> impl Iterator<Item = (String, &OwnMetric)> {
        (self.metric.iter())
            .flat_map(|own| (self.scope().expand(&own.name)).map(move |(name, _)| (name, own)))
    }

    /// Each place that names signals, as its dotted key and an expression.
    pub fn expressions(&self) -> Vec<(String, Expression)> {
        let mut all = Vec::new();
        let conditions = |list: String, conditions: &[Condition]| {
            Vec::from_iter(conditions.iter().enumerate().map(|(index, condition)| {
                let key = match condition {
                    Condition::Bounds(_) => format!("{list}.{index}.signal"),
                    Condition::Expression(_) => list.clone(),
                };
                (key, condition.expression())
            }))
        };
        for Definition { name, expression } in &self.signal.0 {
            all.push((format!("signal.{name}"), expression.clone()));
        }
        for OwnMetric { name, expr, .. } in &self.metric {
            all.extend(
                expr.clone()
                    .map(|expr| (format!("metric.{name}.expr"), expr)),
            );
        }
        for fault in &self.fault {
            all.extend(conditions(
                format!("fault.{}.when", fault.name),
                &fault.when,
            ));
        }
        for check in &self.check {
            let table = format!("check.{}", check.name);
            all.extend(
                check
                    .watched()
                    .map(|(key, watched)| (format!("{table}.{key}"), watched)),
            );
            all.extend(conditions(format!("{table}.when"), &check.when));
        }
        for (key, step) in self.keyed_steps() {
            all.extend(conditions(format!("{key}.until"), &step.until));
        }
        all
    }

    /// Whether `word` occurs where signals are named. It is quick enough to ask for each run.
    pub fn mentions(&self, word: &str) -> bool {
        let conditions = (self.fault.iter().map(|fault| &fault.when))
            .chain(self.check.iter().map(|check| &check.when))
            .chain(self.steps().map(|step| &step.until));
        let expressions = (self.signal.0.iter().map(|signal| &signal.expression))
            .chain(self.metric.iter().flat_map(|own| &own.expr))
            .chain((self.check.iter()).flat_map(|check| check.expr.iter().chain(&check.holds)));
        (conditions.flatten().map(Condition::text))
            .chain(expressions.map(Expression::text))
            .chain(
                self.check
                    .iter()
                    .filter_map(|check| check.signal.as_deref()),
            )
            .any(|text| text.contains(word))
    }
}
