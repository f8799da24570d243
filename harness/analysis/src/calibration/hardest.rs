//! The runs that have been hardest so far, which every later candidate must face again.
//!
//! With new seeds alone, a search settles where half of its generations meet a failure: the others
//! pull as hard towards the objective. These runs hold it to the worst that it has seen.

use std::collections::HashSet;

use super::Trial;
use super::trials::Draw;

/// The `count` of the `draws` on which the `leaders` did worst. Each is of another scenario, so that
/// one which is always near a limit cannot take every place.
pub(super) fn hardest(draws: &[Draw], leaders: &[&[Trial]], count: usize) -> Vec<Draw> {
    let hardness = |place: usize| {
        let trials = || leaders.iter().map(move |own| own[place]);
        let failed = trials().filter(Trial::has_failed).count();
        let shortfall: f64 = trials().map(|own| own.shortfall).sum();
        let margin: f64 = trials().map(|own| own.margin.unwrap_or(1.0)).sum();
        (draws[place], failed, shortfall, margin)
    };
    let mut ranked = Vec::from_iter((0..draws.len()).map(hardness));
    ranked.sort_by(|a, b| (b.1.cmp(&a.1).then(b.2.total_cmp(&a.2))).then(a.3.total_cmp(&b.3)));
    let mut taken = HashSet::new();
    let draws = ranked.into_iter().map(|(draw, ..)| draw);
    draws
        .filter(|draw| taken.insert(draw.scenario))
        .take(count)
        .collect()
}
