//! Confirms a failure, and moves it towards the nominal scenario while it stays the same failure.

use brakebench_scenarios::Spread;
use brakebench_sim::run::Outcome;

use super::score::{fails, smallest_margin};
use super::space::{Point, Space, as_number};

/// The shortest step that scenarios allow.
const LEAST_STEP_MS: f64 = 0.1;
/// Halvings of the way back to nominal, which end within 1 % of it.
const HALVINGS: usize = 7;

/// The outcomes at `point`, at the scenario's step and at half of it, if both fail.
pub fn confirmed(space: &Space<'_>, point: &Point) -> Option<[Outcome; 2]> {
    let whole = space.scenario(point, None).ok()?;
    let mut halved = whole.clone();
    halved.scenario.step_ms = (whole.scenario.step_ms / 2.0).max(LEAST_STEP_MS);
    let outcomes: Vec<Outcome> = space
        .outcomes([Ok(whole), Ok(halved)])
        .into_iter()
        .flatten()
        .filter(fails)
        .collect();
    outcomes.try_into().ok()
}

/// `point` must be a confirmed failure.
pub fn shrink(space: &Space<'_>, point: &Point) -> Point {
    let Some([original, _]) = confirmed(space, point) else {
        return point.clone();
    };
    // A cause in words is no check, and then any failure of the same verdict will do.
    let culprit = smallest_margin(&original)
        .and_then(|(_, name)| original.checks.iter().find(|check| check.name == name));
    let same = |outcome: &Outcome| match culprit {
        Some(culprit) => outcome
            .checks
            .iter()
            .any(|check| check.name == culprit.name && check.status == culprit.status),
        None => outcome.verdict() == original.verdict(),
    };
    let mut shrunk = point.clone();
    let try_value = |shrunk: &mut Point, index: usize, value| {
        let mut candidate = shrunk.clone();
        candidate[index] = value;
        let holds = confirmed(space, &candidate).is_some_and(|outcomes| outcomes.iter().all(same));
        if holds {
            *shrunk = candidate;
        }
        holds
    };

    // Inputs that play no part go first, so that those that do are not left to make up for them.
    for index in 0..shrunk.len() {
        try_value(&mut shrunk, index, None);
    }
    for (index, axis) in space.axes.iter().enumerate() {
        let Some(mut failing) = shrunk[index].as_ref().and_then(as_number) else {
            continue;
        };
        let nominal = space.nominal_values[index].as_ref().and_then(as_number);
        let Some(mut passing) = nominal.or(as_number(&space.value(index, 0.5))) else {
            continue;
        };
        if let Spread::Values(values) = &axis.spread {
            let mut nearer: Vec<_> = values
                .iter()
                .filter_map(|value| Some(((as_number(value)? - passing).abs(), value)))
                .collect();
            nearer.retain(|(distance, _)| *distance < (failing - passing).abs());
            nearer.sort_by(|a, b| a.0.total_cmp(&b.0));
            nearer
                .into_iter()
                .any(|(_, value)| try_value(&mut shrunk, index, Some(value.clone())));
            continue;
        }
        // Nominal may lie outside the range, but the failure must stay within it.
        let [least, most] =
            [0.0, 1.0].map(|end| as_number(&space.value(index, end)).unwrap_or(passing));
        passing = passing.clamp(least, most);
        for _ in 0..HALVINGS {
            let middle = roundest_between(passing, failing);
            *if try_value(
                &mut shrunk,
                index,
                Some(space.as_key_takes(index, middle.into())),
            ) {
                &mut failing
            } else {
                &mut passing
            } = middle;
        }
    }
    shrunk
}

/// A number of few digits near the middle of `a` and `b`.
pub fn roundest_between(a: f64, b: f64) -> f64 {
    let middle = a.midpoint(b);
    let rounded = (0..16).map(|digits| {
        format!("{middle:.digits$e}")
            .parse()
            .expect("a printed number parses")
    });
    rounded
        .into_iter()
        .find(|rounded: &f64| (rounded - middle).abs() <= (a - b).abs() / 10.0)
        .unwrap_or(middle)
}
