//! `[[fault]]`.

mod kind;
mod target;

use brakebench_plant::CircuitSplit;
use brakebench_text::{Error, did_you_mean};
use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{
    keys::{Field, Key, Keys},
    scenario::MAX_TIME_S,
};
use crate::Condition;
use crate::input::tree::Node;
pub use kind::FaultKind;
pub use target::{FaultTarget, Part};

/// Each is a column of the trace.
const MAX_FAULTS: usize = 64;

/// What editors and the manual say of each key.
#[rustfmt::skip]
const MEANINGS: &[(&str, &str)] = &[
    ("kind", "What goes wrong. It is required."),
    ("target", "The sensor or part that fails."),
    ("at_s", "The fault starts at the first tick from this time on."),
    ("when", "Conditions on signals, as in a check. The fault starts one tick after they first hold, from `at_s` on."),
    ("duration_s", "How long the fault lasts, which is at least one tick and one sample of its sensor. Without it, the fault stays."),
    ("repeat_s", "The time from one start to the next, as for a loose contact. It needs a shorter `duration_s`."),
    ("optional", "Whether the scenario may pass although the fault never starts."),
    ("ramp_s", "The time over which the fault grows from nothing to its full size."),
    ("interval_s", "The time between spikes."),
];

/// Something that goes wrong during a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Unique in its scenario; the kind's name unless given.
    pub name: String,
    /// What goes wrong.
    pub kind: FaultKind,
    /// Where.
    pub target: FaultTarget,
    /// It starts no earlier than this.
    pub at_s: f64,
    /// It starts once all of these hold.
    pub when: Vec<Condition>,
    /// How long it lasts, if not to the end.
    pub duration_s: Option<f64>,
    /// The time from one start to the next, if it comes back.
    pub repeat_s: Option<f64>,
    /// How bad it is. Its key and unit depend on kind and target.
    pub size: Option<f64>,
    /// The time it takes to grow to that size.
    pub ramp_s: f64,
    /// The time between spikes.
    pub interval_s: f64,
    /// Whether a run may pass although it never starts.
    pub optional: bool,
}

impl Fault {
    /// The trace column that is 1 while any fault is active.
    pub const ANY_COLUMN: &str = "fault_active";

    /// The trace column that is 1 while this one is.
    pub fn column(&self) -> String {
        format!("fault.{}", self.name)
    }

    /// Whether it is a spare wheel that was on the car before time 0, and so in any warm-up.
    pub fn is_fitted(&self) -> bool {
        let throughout = self.at_s == 0.0 && self.when.is_empty() && self.duration_s.is_none();
        self.kind == FaultKind::SpareWheel && throughout
    }

    fn read(name: &str, keys: &mut Keys<'_>, earlier: &[Self]) -> Result<Self, Error> {
        keys.describe(MEANINGS);
        let Some((_, kind)) = keys.choice("kind", &FaultKind::ALL)? else {
            let hint = match earlier {
                [] => did_you_mean("", FaultKind::ALL.map(|(name, _)| name)),
                _ => did_you_mean(name, earlier.iter().map(|fault| &fault.name)),
            };
            let cause = format!(
                "the fault `{name}` has no `kind`, and no fault of that name is inherited{hint}"
            );
            return Err(keys.error(&[], cause));
        };
        let target = FaultTarget::read(keys, kind)?;
        let size = kind.size(target);
        let mut fault = Self {
            name: name.to_owned(),
            kind,
            target,
            at_s: keys.number_or("at_s", 0.0..=MAX_TIME_S, 0.0)?,
            when: Vec::new(),
            duration_s: keys.number("duration_s", 1e-6..=MAX_TIME_S)?,
            repeat_s: keys.number("repeat_s", 1e-3..=MAX_TIME_S)?,
            size: None,
            ramp_s: 0.0,
            interval_s: 0.1,
            optional: false,
        };
        keys.read("when", &mut fault.when, &())?;
        if (fault.when.iter()).any(|condition| condition.expression().per_wheel_at().is_some()) {
            let cause =
                "a fault has one start, so put `any(…)` or `all(…)` around a condition with `*`";
            return Err(keys.error(&["when"], cause));
        }
        keys.read("optional", &mut fault.optional, &())?;
        if kind.ramps() {
            keys.read("ramp_s", &mut fault.ramp_s, &(0.0..=MAX_TIME_S))?;
        }
        if kind == FaultKind::Spikes {
            keys.read("interval_s", &mut fault.interval_s, &(1e-3..=MAX_TIME_S))?;
        }
        if let Some(size) = &size {
            keys.describe(&[(size.key, kind.meaning())]);
            fault.size = size.default;
            keys.read(size.key, &mut fault.size, &size.range)?;
        }

        let what = format!("`{}` on `{}`", kind.name(), target.name);
        if let Some((key, node)) = keys.unknown() {
            let hint = did_you_mean(key, keys.known());
            let cause = format!("the fault {what} has no key `{key}`{hint}");
            return Err(node.origin.error(cause));
        }
        match (size, fault.size) {
            (Some(size), None) if kind != FaultKind::StuckValve => {
                return Err(keys.error(&[], format!("the fault {what} needs `{}`", size.key)));
            }
            (_, Some(teeth)) if kind == FaultKind::MissingTooth && teeth.fract() != 0.0 => {
                return Err(keys.error(&["teeth"], "`teeth` must be a whole number"));
            }
            _ => {}
        }
        if let Some(repeat_s) = fault.repeat_s
            && fault.duration_s.is_none_or(|lasts_s| lasts_s >= repeat_s)
        {
            return Err(keys.error(&["repeat_s"], "`repeat_s` needs a shorter `duration_s`"));
        }
        Ok(fault)
    }

    /// Refuses a fault in a circuit that a car with this `split` lacks.
    pub(crate) fn check_circuit(&self, split: CircuitSplit, keys: &Keys<'_>) -> Result<(), Error> {
        if self.target.split.is_none_or(|needed| needed == split) {
            return Ok(());
        }
        let cause = format!(
            "with this `actuator.circuit_split` the car has no `{}`, but `{}`",
            self.target.name,
            self.target.names_under(split).join("` and `")
        );
        let target_key = format!("fault.{}.target", self.name);
        Err(keys.error(&[&target_key, "actuator.circuit_split"], cause))
    }

    /// Refuses a fault in a part that the quarter car lacks, which would do nothing.
    pub(crate) fn check_on_quarter_car(&self, keys: &Keys<'_>) -> Result<(), Error> {
        if self.target.part == Part::Sensor || self.target.has(0) {
            return Ok(());
        }
        let cause = format!(
            "the quarter car has only the wheel `fl`; a fault of `{}` needs another `model`",
            self.target.name
        );
        Err(keys.error(&[&format!("fault.{}.target", self.name), "model"], cause))
    }
}

named_list!(Fault, MAX_FAULTS, "faults");

impl Serialize for Fault {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &self.name)?;
        map.serialize_entry("kind", self.kind.name())?;
        map.serialize_entry("target", self.target.name)?;
        let numbers = [
            self.kind
                .size(self.target)
                .map(|size| size.key)
                .zip(self.size),
            self.kind.ramps().then_some(("ramp_s", self.ramp_s)),
            (self.kind == FaultKind::Spikes).then_some(("interval_s", self.interval_s)),
            Some(("at_s", self.at_s)),
            Some("duration_s").zip(self.duration_s),
            Some("repeat_s").zip(self.repeat_s),
        ];
        for (key, value) in numbers.into_iter().flatten() {
            map.serialize_entry(key, &value)?;
        }
        if !self.when.is_empty() {
            map.serialize_entry("when", &self.when)?;
        }
        if self.optional {
            map.serialize_entry("optional", &true)?;
        }
        map.end()
    }
}
