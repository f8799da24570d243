//! What a scenario needs of a controller, and when that has power.

use serde::{Deserialize, Serialize};

use super::schema::{self, Schema};
use super::{
    keys::{Field, Key, choose, points},
    scenario::MAX_TIME_S,
};
use crate::{
    Error,
    input::tree::{Node, Value},
};

const MAX_IGNITION_CYCLES: usize = 100;

/// Something that a controller may be able to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Function {
    /// Keeps braked wheels from locking.
    Abs,
    /// Keeps the car on the course that is steered.
    Esc,
    /// Keeps driven wheels from spinning or dragging.
    Traction,
    /// Detects faults, and lights the warning lamp.
    FaultMonitoring,
}

impl Function {
    /// Every function, in the order of their bits in the C interface.
    pub const ALL: [Self; 4] = [Self::Abs, Self::Esc, Self::Traction, Self::FaultMonitoring];

    /// As a scenario spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Abs => "abs",
            Self::Esc => "esc",
            Self::Traction => "traction",
            Self::FaultMonitoring => "fault-monitoring",
        }
    }
}

impl Field for Vec<Function> {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        let options = Function::ALL.map(|function| (function.name(), function));
        let nodes = node.one_or_more();
        let named = nodes.iter().map(|node| Ok(choose(node, key, &options)?.1));
        *self = named.collect::<Result<_, Error>>()?;
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        schema::one_or_more(schema::one_of(
            Function::ALL.into_iter().map(Function::name),
        ))
    }
}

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
            let cause =
                format!("each span of `{key}` must end after it starts, and before the next");
            return Err(node.origin.error(cause));
        }
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        schema::list(schema::pair([&(0.0..=MAX_TIME_S); 2]))
    }
}
