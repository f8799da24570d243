//! What a scenario needs of a controller, and when that has power.

use brakebench_interface::Function;
use brakebench_text::Error;
use serde::Serialize;

use super::schema::{self, Schema};
use super::{
    keys::{Field, Key, choose, points},
    scenario::MAX_TIME_S,
};
use crate::input::tree::{Node, Value};

const MAX_IGNITION_CYCLES: usize = 100;

several_named!(
    Function,
    Function::ALL.map(|function| (function.name(), function))
);

/// When the ignition is off, as `[from_s, to_s]` in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct IgnitionOff(pub Vec<[f64; 2]>);

impl Field for IgnitionOff {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        self.0 = match &node.value {
            Value::List(spans) if spans.is_empty() => Vec::new(),
            _ => {
                let time_s = &(0.0..=MAX_TIME_S);
                let columns = [("from_s", time_s), ("to_s", time_s)];
                points(node, key, columns, MAX_IGNITION_CYCLES)?
            }
        };
        if !self.0.as_flattened().is_sorted_by(|a, b| a < b) {
            let cause = format!(
                "each span of `{key}` must end after it starts, and before the next one starts"
            );
            return Err(node.origin.error(cause));
        }
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        schema::list(schema::pair([&(0.0..=MAX_TIME_S); 2]))
    }
}
