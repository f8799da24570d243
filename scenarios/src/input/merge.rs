//! Laying one set of keys over another, so that a later choice wins cleanly.

use std::collections::HashSet;

use super::tree::{Node, Table, Value};
use crate::format::tyre::FITTED_FOR;

/// What naming a key in a later layer does to the keys of earlier ones.
enum Rule {
    /// A key of either group drops the keys of the other.
    Rivals(&'static [&'static str], &'static [&'static str]),
    /// The key drops these.
    Clears(&'static str, &'static [&'static str]),
    /// Another value for the key drops all keys but these.
    Restarts(&'static str, &'static [&'static str]),
    /// The key drops all keys of a table that has the other.
    Discards(&'static str, &'static str),
}

use Rule::{Clears, Discards, Restarts, Rivals};

const FORMULA: &[&str] = &["file", "coefficients", "version", "side"];
const FAULT_PLACE_AND_TIME: &[&str] = &[
    "target",
    "at_s",
    "when",
    "duration_s",
    "repeat_s",
    "optional",
];
const COURSE: &[&str] = &[
    "course",
    "side",
    "run_up_m",
    "radius_m",
    "lane_offset_m",
    "free_line",
];
const BCDE: &[&str] = &[
    "b",
    "c",
    "d",
    "e",
    "lateral_b",
    "lateral_c",
    "lateral_d",
    "lateral_e",
];

/// The rules of the table at `path`.
fn rules(path: &[&str]) -> &'static [Rule] {
    match path {
        ["vehicle"] => &[Restarts("preset", &[])],
        // A preset is a grade of the parts, and does not say which the car has.
        ["sensors"] => &[Restarts("preset", &["optional"])],
        ["actuator"] => &[Restarts("preset", &["kind"])],
        ["road"] | ["road", "patch", _] => &[
            Rivals(&["surface"], &["mu"]),
            Clears("surface", &["stiffness", "plough", "water_mm"]),
            Rivals(&["roughness"], &["roughness_m3"]),
        ],
        ["deviation"] => &[Clears("payload_kg", &["laden"])],
        ["procedure"] => &[Restarts("kind", &["laden"])],
        ["tyre"] => &[
            Restarts("file", &["relaxation", "belt_modes"]),
            Restarts("model", &["relaxation"]),
            Clears("model", FORMULA),
            Clears("model", &FITTED_FOR),
            Clears("b", &FITTED_FOR),
            Clears("model", &["name"]),
            Clears("b", &["name"]),
            Clears("curve", &["name"]),
            Clears("c1", &["name"]),
            Clears("points", &["name"]),
            Clears("peak_slip", &["name"]),
            // Scale factors or a `mu` alone would change a curve, so they never stand in for another.
            Rivals(&["file", "coefficients.FNOMIN", "version", "side"], BCDE),
            Clears("b", &["coefficients"]),
            Rivals(&["curve"], &["c1", "c2", "c3"]),
            Rivals(&["points"], &["peak_slip"]),
            Clears("points", &["mu", "shape"]),
        ],
        ["driver", "path"] | ["step", .., _, "path"] => &[
            Restarts("course", &["follower", "side", "run_up_m"]),
            Rivals(&["points", "file"], COURSE),
            Rivals(&["points"], &["file", "x_column", "y_column"]),
        ],
        ["driver", _] | ["driver", "lead", _] | ["step", _, _] | ["step", _, "step", _, _] => &[
            Restarts("shape", &["amplitude", "start_s"]),
            Discards("file", "shape"),
        ],
        ["check", _] => &[
            Rivals(&["metric"], &["signal", "expr", "holds"]),
            Rivals(&["signal"], &["expr", "holds"]),
            Rivals(&["expr"], &["holds"]),
            Clears("holds", &["min", "max", "when", "tolerate_s", "within_s"]),
            Clears("metric", &["when", "tolerate_s", "within_s", "step"]),
        ],
        ["fault", _] => &[Restarts("kind", FAULT_PLACE_AND_TIME)],
        ["check" | "fault", _, "when"] => &[Clears("signal", &["above", "below"])],
        ["sweep", ..] => &[
            Rivals(&["values"], &["uniform", "log_uniform", "normal", "steps"]),
            Rivals(&["uniform"], &["log_uniform", "normal"]),
            Rivals(&["log_uniform"], &["normal"]),
        ],
        _ => &[],
    }
}

/// How far the keys of one layer displace those beneath.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Displace {
    /// A later layer: every rule applies.
    Choices,
    /// One `--set` after another: only a direct rival goes, so their order does not matter otherwise.
    Rivals,
    /// Keys beside a file that they modify.
    Nothing,
}

/// Lays `layer` over `base`. Tables merge; any other value replaces the one beneath.
pub(crate) fn merge(base: &mut Table, layer: Table, displace: Displace) {
    merge_at(base, layer, displace, &[]);
}

fn merge_at(base: &mut Table, layer: Table, displace: Displace, path: &[&str]) {
    if path == crate::calibration::PATH {
        // An array and its elements have different keys, so their order says which came later.
        let later = HashSet::<_>::from_iter(layer.keys());
        base.0.retain(|(key, _)| !later.contains(key.as_str()));
        return base.0.extend(layer.0);
    }
    for rule in rules(path) {
        match (rule, displace) {
            (Rivals(..), Displace::Rivals) | (_, Displace::Choices) => rule.apply(base, &layer),
            _ => {}
        }
    }
    for (key, node) in layer.0 {
        let Some(earlier) = base.get_mut(&key) else {
            base.0.push((key, node));
            continue;
        };
        match (&mut earlier.value, node.value) {
            (Value::Table(inner), Value::Table(later)) => {
                merge_at(inner, later, displace, &[path, &[&key]].concat());
                earlier.origin = node.origin;
            }
            (_, value) => *earlier = Node::new(value, &node.origin),
        }
    }
}

impl Rule {
    fn apply(&self, base: &mut Table, layer: &Table) {
        let mut clear = |triggers: &[&str], keys: &[&str]| {
            if triggers.iter().any(|key| layer.find(key).is_some()) {
                base.0.retain(|(key, _)| !keys.contains(&key.as_str()));
            }
        };
        match *self {
            Rivals(one, other) => {
                clear(one, other);
                clear(other, one);
            }
            Clears(key, keys) => clear(&[key], keys),
            Discards(key, other) if layer.has(key) && base.has(other) => base.0.clear(),
            Discards(..) => {}
            Restarts(key, kept) => {
                let choice = |table: &Table| Some(table.get(key)?.as_text()?.to_lowercase());
                if layer.has(key) && choice(layer) != choice(base) {
                    base.0.retain(|(key, _)| kept.contains(&key.as_str()));
                }
            }
        }
    }
}
