//! `[[check]]`.

use brakebench_text::{Error, did_you_mean};

use super::schema::{self, Schema};
use super::{
    keys::{ANY, Field, Key, Keys, Section, named_entries},
    scenario::MAX_TIME_S,
};
use crate::input::tree::{Node, Value};

const MAX_CHECKS: usize = 2000;
/// The most conditions of one check.
const MAX_CONDITIONS: usize = 16;

table! {
    /// Limits on one metric or signal. It has exactly one of the two, and at least one limit.
    pub struct Check {
        /// The identifier of the requirement that the check verifies.
        #[serde(skip_serializing_if = "Option::is_none")]
        requirement: Option<String> = None;
        /// Where the limits come from, such as the clause of a regulation, or `ours`.
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<String> = None;
        /// The metric to check. Give either this or `signal`.
        #[serde(skip_serializing_if = "Option::is_none")]
        metric: Option<String> = None;
        /// The signal to check, which may be any column of the trace.
        #[serde(skip_serializing_if = "Option::is_none")]
        signal: Option<String> = None;
        /// The lowest value that passes. Give `min`, `max` or both.
        #[serde(skip_serializing_if = "Option::is_none")]
        min: Option<f64> = None, ANY;
        /// The highest value that passes.
        #[serde(skip_serializing_if = "Option::is_none")]
        max: Option<f64> = None, ANY;
        /// The longest time for which the signal may be outside its limits without a break.
        #[serde(skip_serializing_if = "Option::is_none")]
        tolerate_s: Option<f64> = None, 0.0..=MAX_TIME_S;
        /// The time that the signal has to come inside its limits, each time that `when` begins to
        /// hold.
        #[serde(skip_serializing_if = "Option::is_none")]
        within_s: Option<f64> = None, 0.0..=MAX_TIME_S;
        /// One condition `{ signal, above, below }`, or a list of them. The signal is checked only
        /// while all of them hold.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        when: Vec<Condition> = Vec::new();
    }
    also {
        /// Unique in its scenario; the metric's or signal's name unless given.
        name: String = String::new();
    }
}

table! {
    /// Holds while a signal is above one value, below another, or both.
    pub struct Condition {
        /// The column of the trace that the condition tests.
        signal: String = String::new();
        /// The condition holds only while the signal is greater than this.
        #[serde(skip_serializing_if = "Option::is_none")]
        above: Option<f64> = None, ANY;
        /// The condition holds only while the signal is less than this.
        #[serde(skip_serializing_if = "Option::is_none")]
        below: Option<f64> = None, ANY;
    }
}

impl Check {
    fn read(name: &str, keys: &mut Keys<'_>, earlier: &[Self]) -> Result<Self, Error> {
        let mut check = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        check.read_keys(keys)?;
        keys.finish()?;
        check.validate(keys, earlier)?;
        Ok(check)
    }

    fn validate(&self, keys: &Keys<'_>, earlier: &[Self]) -> Result<(), Error> {
        let refuse = |culprits: &[&str], fault: &str| {
            Err(keys.error(culprits, format!("the check `{}` {fault}", self.name)))
        };
        keys.either(&["metric"], &["signal"])?;
        if self.metric.is_none() && self.signal.is_none() {
            let hint = did_you_mean(&self.name, earlier.iter().map(|check| &check.name));
            return refuse(
                &[],
                &format!(
                    "has no `metric` or `signal`, and no check of that name is inherited{hint}"
                ),
            );
        }
        match (self.min, self.max) {
            (None, None) => return refuse(&[], "has no limit; give `min`, `max` or both"),
            (Some(min), Some(max)) if min > max => {
                let fault = format!("can never pass: `min` {min} is above `max` {max}");
                return refuse(&["min", "max"], &fault);
            }
            _ => {}
        }
        let mut timing = ["when", "tolerate_s", "within_s"].into_iter();
        if let Some(key) = timing.find(|key| self.metric.is_some() && keys.table.has(key)) {
            return refuse(
                &[key],
                &format!("is on a metric, but `{key}` needs a `signal`"),
            );
        }
        if self.within_s.is_some() && self.when.is_empty() {
            return refuse(&["within_s"], "needs a `when` for `within_s` to count from");
        }
        Ok(())
    }
}

impl Field for Vec<Check> {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        *self = named_entries(node, key, (MAX_CHECKS, "checks"), Check::read)?;
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        schema::named_list::<Self>()
    }
}

impl Section for Condition {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        self.read_keys(keys)?;
        keys.finish()?;
        let fault = match (self.above, self.below) {
            _ if self.signal.is_empty() => "needs a `signal`",
            (None, None) => "needs `above`, `below` or both",
            (Some(above), Some(below)) if above >= below => {
                "can never hold: `above` must be less than `below`"
            }
            _ => return Ok(()),
        };
        Err(keys.error(&[], format!("`{}` {fault}", keys.key)))
    }
}

impl Field for Vec<Condition> {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        let entries = match &node.value {
            Value::Table(_) => std::slice::from_ref(node),
            Value::List(entries) if entries.len() <= MAX_CONDITIONS => entries,
            _ => {
                let form =
                    format!("`{{ signal, above, below }}` or up to {MAX_CONDITIONS} of them");
                return Err(node.expected(key, &form));
            }
        };
        for entry in entries {
            let mut condition = Condition::default();
            Field::read(&mut condition, entry, key, &())?;
            self.push(condition);
        }
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        schema::one_or_more(Condition::default().schema(&()))
    }
}
