//! How far one key can move before the first failure.

mod result;

use brakebench_reports::SkippedCheck;
use brakebench_scenarios::{Axis, Loaded, Spread};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::Outcome;
use brakebench_text::Error;
use indexmap::IndexMap;

use super::score::{distinct, fails, is_untested, relative_margin};
use super::shrink::roundest_between;
use super::space::{Space, as_number};
use crate::samples::seed_after;

/// The whole way is first walked in this many even steps.
const STEPS: usize = 24;
/// A controller can pass beyond a value at which it fails, so every round value before the first
/// failure is tried too. The grid is the finest power of ten with at most so many values.
const GRID_VALUES: f64 = 250.0;
/// Whole numbers are on the grid as long as there are no more than this.
const MOST_WHOLE_VALUES: f64 = 1000.0;
/// Stray failures crowd near the limit, so this many steps before it are tried in tenths.
const LAST_STEPS: f64 = 5.0;
/// The last step is then halved until it is this share of the way.
const FINEST_SHARE: f64 = 0.001;
/// Values that run at once. Those beyond a failure are wasted.
const VALUES_AT_ONCE: usize = 16;

/// Which key to move, and how far.
pub struct Walk {
    /// Dotted as for `--set`.
    pub key: String,
    /// Where to start, if not at the scenario's own value.
    pub from: Option<f64>,
    /// Where to give up.
    pub to: f64,
    /// What must be tolerated, if more than the start.
    pub required: Option<f64>,
    /// How many seeds must pass at each value.
    pub seeds: u64,
}

/// A walk, checked against its scenario and controller.
pub struct Margin<'a> {
    space: Space<'a>,
    walk: Walk,
    from: f64,
}

/// All seeds at one value.
struct Level {
    value: f64,
    /// The lowest of each check.
    margins: IndexMap<String, f64>,
    /// Of each seed.
    trace_hashes: Vec<u64>,
    /// What keeps it from being tolerated.
    rejection: Option<Rejection>,
    skipped_checks: Vec<SkippedCheck>,
}

/// The first seed that failed at a value or, if none did, that tested nothing.
struct Rejection {
    is_failure: bool,
    seed: u64,
    why: String,
}

/// Every level that was tried, from the start onwards.
struct Walked {
    levels: Vec<Level>,
    /// Every multiple of ten to this power was tried, up to the first rejection.
    grid_power: i32,
}

impl<'a> Margin<'a> {
    /// Refuses a key, or ends, that the scenario cannot take.
    pub fn new(software: &'a dyn Ecu, nominal: &'a Loaded, walk: Walk) -> Result<Self, Error> {
        let key = &walk.key;
        if key == "seed" {
            return Err(Error::new("`seed` has no margin; vary it with `sweep`"));
        }
        nominal.with(&[format!("{key}={}", walk.to)])?;
        let own = nominal.scenario.setting(key).as_ref().and_then(as_number);
        let from = walk.from.or(own).ok_or_else(|| {
            Error::new(format!(
                "the scenario has no number for `{key}` to start from; give --from"
            ))
        })?;
        let range = [from.min(walk.to), from.max(walk.to)];
        if from == walk.to || !from.is_finite() {
            return Err(Error::new(format!(
                "`{key}` must go from one finite value to another value, but would go from {from} to {}",
                walk.to
            )));
        }
        if let Some(required) = (walk.required).filter(|own| !(range[0]..=range[1]).contains(own)) {
            return Err(Error::new(format!(
                "the required value {required} is not on the way of `{key}` from {from} to {}",
                walk.to
            )));
        }
        let axis = Axis {
            key: key.clone(),
            spread: Spread::Uniform(range),
            steps: None,
        };
        let space = Space::new(software, nominal, vec![axis])?;
        space.require_checks()?;
        Ok(Self { space, walk, from })
    }

    fn scenario(&self, value: f64, seed: u64) -> Result<Loaded, Error> {
        self.space.scenario(
            &vec![Some(self.space.as_key_takes(0, value.into()))],
            Some(seed),
        )
    }

    fn levels(&self, values: &[f64]) -> Result<Vec<Level>, Error> {
        let seeds =
            || (0..self.walk.seeds).map(|more| seed_after(self.space.nominal.scenario.seed, more));
        let scenarios = values
            .iter()
            .flat_map(|&value| seeds().map(move |seed| self.scenario(value, seed)));
        let outcomes = self
            .space
            .outcomes(scenarios)
            .into_iter()
            .collect::<Result<Vec<Outcome>, _>>()?;
        let level = |(&value, outcomes): (&f64, &[Outcome])| {
            let mut margins = IndexMap::new();
            let tested = outcomes.iter().filter(|outcome| !is_untested(outcome));
            for check in tested.flat_map(|outcome| &outcome.checks) {
                if let Some(margin) = relative_margin(check) {
                    margins
                        .entry(check.name.clone())
                        .and_modify(|lowest: &mut f64| *lowest = lowest.min(margin))
                        .or_insert(margin);
                }
            }
            let first = |is: fn(&Outcome) -> bool| seeds().zip(outcomes).find(|(_, own)| is(own));
            let rejection = first(fails)
                .or(first(is_untested))
                .map(|(seed, outcome)| Rejection {
                    is_failure: fails(outcome),
                    seed,
                    why: outcome.complaints().join("; "),
                });
            Level {
                value: self.as_key_takes(value),
                margins,
                trace_hashes: Vec::from_iter(outcomes.iter().map(|own| own.trace_hash)),
                rejection,
                skipped_checks: distinct(outcomes.iter().flat_map(|own| &own.skipped_checks)),
            }
        };
        Ok(values
            .iter()
            .zip(outcomes.chunks(self.walk.seeds as usize))
            .map(level)
            .collect())
    }

    fn as_key_takes(&self, value: f64) -> f64 {
        as_number(&self.space.as_key_takes(0, value.into())).unwrap_or(value)
    }

    fn distance(&self, value: f64) -> f64 {
        (value - self.from).abs()
    }

    /// Adds those of `values` that are new to `levels`, from the start onwards, until one is rejected.
    /// Returns whether any was new.
    fn try_values(&self, levels: &mut Vec<Level>, mut values: Vec<f64>) -> Result<bool, Error> {
        values
            .iter_mut()
            .for_each(|value| *value = self.as_key_takes(*value));
        values.sort_by(|a, b| self.distance(*a).total_cmp(&self.distance(*b)));
        values.dedup();
        values.retain(|&value| levels.iter().all(|level| level.value != value));
        for some in values.chunks(VALUES_AT_ONCE) {
            let new = self.levels(some)?;
            let is_rejected = first_rejection(&new).is_some();
            levels.extend(new);
            if is_rejected {
                break;
            }
        }
        levels.sort_by(|a, b| self.distance(a.value).total_cmp(&self.distance(b.value)));
        Ok(!values.is_empty())
    }

    /// `None` if the key makes no difference to any run.
    fn walk(&self) -> Result<Option<Walked>, Error> {
        let (from, Walk { to, required, .. }) = (self.from, &self.walk);
        let at = |step: f64| from + (to - from) * step / STEPS as f64;
        let between =
            (1..STEPS).map(|step| roundest_between(at(step as f64 - 1.0), at(step as f64 + 1.0)));
        let values = [from].into_iter().chain(between).chain([*to]);
        let mut values = Vec::from_iter(values.chain(*required));
        values.sort_by(|a, b| self.distance(*a).total_cmp(&self.distance(*b)));
        let mut levels = self.levels(&values)?;
        if changes_nothing(&levels) {
            return Ok(None);
        }
        let finest = FINEST_SHARE * self.distance(*to);
        loop {
            let first = first_rejection(&levels);
            let end = first.map_or(*to, |first| levels[first].value);
            let grid_power = grid_power(self.distance(end).max(finest * GRID_VALUES / 10.0));
            let mut goes_on = self.try_values(&mut levels, multiples(grid_power, from, end))?;
            if let Some(first @ 1..) = first.filter(|_| !goes_on) {
                let last = (LAST_STEPS * libm::exp10(grid_power.into())).min(self.distance(end));
                let near = end - last.copysign(to - from);
                goes_on = self.try_values(&mut levels, multiples(grid_power - 1, near, end))?;
                let passed = levels[first - 1].value;
                if !goes_on && (end - passed).abs() > finest {
                    goes_on = self.try_values(&mut levels, vec![roundest_between(passed, end)])?;
                }
            }
            if !goes_on {
                return Ok(Some(Walked { levels, grid_power }));
            }
        }
    }
}

fn changes_nothing(levels: &[Level]) -> bool {
    let is_alike = |level: &Level| {
        level.trace_hashes == levels[0].trace_hashes && level.margins == levels[0].margins
    };
    first_rejection(levels).is_none() && levels.iter().all(is_alike)
}

fn first_rejection(levels: &[Level]) -> Option<usize> {
    levels.iter().position(|level| level.rejection.is_some())
}

/// The power of ten that is the grid's step over `distance`.
fn grid_power(distance: f64) -> i32 {
    let power = libm::log10(distance / GRID_VALUES).ceil() as i32;
    if distance <= MOST_WHOLE_VALUES {
        power.min(0)
    } else {
        power
    }
}

/// The multiples of ten to the `power` between `a` and `b`, each as it would be typed.
fn multiples(power: i32, a: f64, b: f64) -> Vec<f64> {
    let (least, most) = (a.min(b), a.max(b));
    let [first, last] = [least, most].map(|end| (end / libm::exp10(power.into())).round() as i64);
    let typed = (first..=last).filter_map(|count| format!("{count}e{power}").parse().ok());
    typed
        .filter(|value| least < *value && *value < most)
        .collect()
}
