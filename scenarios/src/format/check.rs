//! `[[check]]`.

use brakebench_expr::{ANY_WHEEL, Expression};
use brakebench_text::{Error, did_you_mean};

use super::{
    expression::Looks,
    keys::{ANY, Field, Key, Keys},
    scenario::MAX_TIME_S,
};
use crate::input::tree::Node;
use crate::{Condition, Scenario};

const MAX_CHECKS: usize = 2000;
/// The keys that say what a check is on.
const SUBJECTS: [&str; 4] = ["metric", "signal", "expr", "holds"];

table! {
    /// Limits on one metric, signal or expression, or else a temporal formula.
    pub struct Check {
        /// The identifier of the requirement that the check verifies.
        #[serde(skip_serializing_if = "Option::is_none")]
        requirement: Option<String> = None;
        /// Where the limits come from, such as the clause of a regulation, or `ours`.
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<String> = None;
        /// The metric to check. Give one of `metric`, `signal`, `expr` and `holds`.
        #[serde(skip_serializing_if = "Option::is_none")]
        metric: Option<String> = None;
        /// The signal to check, which may be any column of the trace.
        #[serde(skip_serializing_if = "Option::is_none")]
        signal: Option<String> = None;
        /// An expression to check in the place of a signal.
        #[serde(skip_serializing_if = "Option::is_none")]
        expr: Option<Expression> = None, Looks::Back;
        /// A temporal formula that must hold. It takes no limits and no `when`.
        #[serde(skip_serializing_if = "Option::is_none")]
        holds: Option<Expression> = None, Looks::Ahead;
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
        /// A condition, as an expression or `{ signal, above, below }`, or a list of them. The signal
        /// is checked only while all of them hold.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        when: Vec<Condition> = Vec::new();
        /// The name of the step during which the check applies. A `[[step.check]]` has that of its step.
        #[serde(skip_serializing_if = "Option::is_none")]
        step: Option<String> = None;
    }
    also {
        /// Unique in its scenario; the metric's or signal's name unless given.
        name: String = String::new();
    }
}

impl Scenario {
    /// Whether it has checks, or a procedure, which brings its own.
    pub fn is_checked(&self) -> bool {
        !self.check.is_empty() || self.procedure.is_some()
    }
}

impl Check {
    /// Unless it is on a metric, the key that says what it watches, and that as an expression.
    pub fn watched(&self) -> Option<(&'static str, Expression)> {
        (self
            .signal
            .as_deref()
            .map(|name| ("signal", Expression::signal(name))))
        .or_else(|| Some(("expr", self.expr.clone()?)))
        .or_else(|| Some(("holds", self.holds.clone()?)))
    }

    /// What it watches, and its conditions.
    pub fn expressions(&self) -> impl Iterator<Item = Expression> {
        let watched = self.watched().map(|(_, watched)| watched);
        (watched.into_iter()).chain(self.when.iter().map(Condition::expression))
    }

    /// Whether it is judged for each wheel.
    pub fn is_per_wheel(&self) -> bool {
        self.metric.iter().any(|name| name.contains(ANY_WHEEL))
            || self.expressions().any(|each| each.per_wheel_at().is_some())
    }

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
        (1..SUBJECTS.len())
            .try_for_each(|rest| keys.either(&SUBJECTS[..rest], &SUBJECTS[rest..]))?;
        if !SUBJECTS.iter().any(|key| keys.table.has(key)) {
            let hint = did_you_mean(&self.name, earlier.iter().map(|check| &check.name));
            return refuse(
                &[],
                &format!(
                    "has no `metric`, `signal`, `expr` or `holds`, and no check of that name is inherited{hint}"
                ),
            );
        }
        if self.holds.is_some() {
            let mut foreign = ["min", "max", "when", "tolerate_s", "within_s"].into_iter();
            return foreign
                .find(|key| keys.table.has(key))
                .map_or(Ok(()), |key| {
                    refuse(
                        &[key],
                        &format!(
                            "has `holds`, which takes no `{key}`; make it part of the formula"
                        ),
                    )
                });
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
        if self.metric.is_some() && self.step.is_some() {
            return refuse(
                &["step"],
                "is on a metric, which covers the whole run, so it cannot belong to a step",
            );
        }
        if self.within_s.is_some() && self.when.is_empty() && self.step.is_none() {
            return refuse(&["within_s"], "needs a `when` for `within_s` to count from");
        }
        Ok(())
    }
}

named_list!(Check, MAX_CHECKS, "checks");
