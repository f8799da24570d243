//! How far one key can move before the first failure.

mod page;

use brakebench_scenarios::{Axis, Error, Loaded, Spread};
use indexmap::IndexMap;

use super::score::{fails, relative_margin};
use super::shrink::roundest_between;
use super::space::{Space, as_number};
use crate::ecu::Software;
use crate::run::Outcome;
use crate::study::samples::seed_after;

/// The way is first walked in this many even steps, so a failure narrower than one can be missed.
const STEPS: usize = 24;
/// Halvings of the step in which it first fails, which end within 0.1 % of the way.
const HALVINGS: usize = 6;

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
    /// The first seed that failed, and why.
    failure: Option<(u64, String)>,
}

impl<'a> Margin<'a> {
    /// Refuses a key, or ends, that the scenario cannot take.
    pub fn new(software: &'a dyn Software, nominal: &'a Loaded, walk: Walk) -> Result<Self, Error> {
        let key = &walk.key;
        if key == "seed" {
            return Err(Error::new("`seed` has no margin; vary it with `sweep`"));
        }
        nominal.with(&[format!("{key}={}", walk.to)])?;
        let own = nominal
            .scenario
            .settings()
            .into_iter()
            .find(|(name, _)| name == key)
            .and_then(|(_, value)| as_number(&value));
        let from = walk.from.or(own).ok_or_else(|| {
            Error::new(format!(
                "the scenario has no number for `{key}` to start from; give --from"
            ))
        })?;
        let range = [from.min(walk.to), from.max(walk.to)];
        if from == walk.to
            || !from.is_finite()
            || walk
                .required
                .is_some_and(|required| !(range[0]..=range[1]).contains(&required))
        {
            return Err(Error::new(format!(
                "`{key}` must go from {from} to another value, and through any that is required"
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
            for check in outcomes.iter().flat_map(|outcome| &outcome.checks) {
                if let Some(margin) = relative_margin(check) {
                    margins
                        .entry(check.name.clone())
                        .and_modify(|lowest: &mut f64| *lowest = lowest.min(margin))
                        .or_insert(margin);
                }
            }
            let failed = seeds().zip(outcomes).find(|(_, outcome)| fails(outcome));
            let value = as_number(&self.space.as_key_takes(0, value.into())).unwrap_or(value);
            Level {
                value,
                margins,
                failure: failed.map(|(seed, outcome)| (seed, outcome.complaints().join("; "))),
            }
        };
        Ok(values
            .iter()
            .zip(outcomes.chunks(self.walk.seeds as usize))
            .map(level)
            .collect())
    }

    /// Every level that was tried, from the start onwards.
    fn walk(&self) -> Result<Vec<Level>, Error> {
        let (from, Walk { to, required, .. }) = (self.from, &self.walk);
        let at = |step: f64| from + (to - from) * step / STEPS as f64;
        let between =
            (1..STEPS).map(|step| roundest_between(at(step as f64 - 1.0), at(step as f64 + 1.0)));
        let mut values: Vec<f64> = [from]
            .into_iter()
            .chain(between)
            .chain([*to])
            .chain(*required)
            .collect();
        values.sort_by(|a, b| (a - from).abs().total_cmp(&(b - from).abs()));
        let mut levels = self.levels(&values)?;
        for _ in 0..HALVINGS {
            let Some(failing @ 1..) = first_failure(&levels) else {
                break;
            };
            let middle = self.levels(&[roundest_between(
                levels[failing - 1].value,
                levels[failing].value,
            )])?;
            levels.splice(failing..failing, middle);
        }
        Ok(levels)
    }
}

fn first_failure(levels: &[Level]) -> Option<usize> {
    levels.iter().position(|level| level.failure.is_some())
}
