//! Which values mattered: each in turn is put back to what it was, with the same noise.

use brakebench_reports::Influence;

use super::{Candidate, Trial, Trials};
use crate::commands::CommandError;
use crate::statistics::Mean;

/// Ours: the chance that noise alone makes one figure of a value seem to matter.
const CHANCE: f64 = 0.025;

/// Returns the `winner` without the changes that alter no run, and the influence of each value.
pub fn measure(
    trials: &mut Trials<'_>,
    winner: &Candidate,
    seeds: usize,
) -> Result<(Candidate, Vec<Influence>), CommandError> {
    let problem = trials.problem;
    let is_changed =
        |&index: &usize| winner[index].is_some() && winner[index] != problem.tunables[index].before;
    let changed = Vec::from_iter((0..winner.len()).filter(is_changed));
    let without = |indices: &[usize]| {
        let mut candidate = winner.clone();
        indices.iter().for_each(|&index| candidate[index] = None);
        candidate
    };
    let singly = changed.iter().map(|&index| without(&[index]));
    let candidates = Vec::from_iter([winner.clone()].into_iter().chain(singly));
    let draws = trials.new_draws(seeds);
    let results = trials.of(&candidates, &draws)?;
    let (tuned, put_back) = results.split_first().expect("the winner has run");

    let (mut influences, mut idle) = (vec![Influence::Unchanged; winner.len()], Vec::new());
    for (&index, runs) in changed.iter().zip(put_back) {
        influences[index] = compare(tuned, runs, problem.tuned_on.len(), problem.goal.sign());
        if runs == tuned && problem.tunables[index].least_change().is_none() {
            idle.push(index);
        }
    }
    // Of two limits, each may be idle only while the other is changed.
    let tidied = without(&idle);
    if trials.of(std::slice::from_ref(&tidied), &draws)?[0] != *tuned {
        return Ok((winner.clone(), influences));
    }
    idle.iter()
        .for_each(|&index| influences[index] = Influence::NoEffect);
    Ok((tidied, influences))
}

/// Both sides have so many `scenarios` at each seed. With the `sign`, more of the objective is worse.
fn compare(tuned: &[Trial], put_back: &[Trial], scenarios: usize, sign: f64) -> Influence {
    // Scenarios differ for other reasons than noise, so each seed gives one sample.
    let change = |figure: fn(&Trial) -> Option<f64>| {
        let seeds = tuned.chunks(scenarios).zip(put_back.chunks(scenarios));
        Mean::of(seeds.filter_map(|(tuned, put_back)| {
            let pairs = tuned.iter().zip(put_back);
            Some(
                Mean::of(
                    pairs.filter_map(|(tuned, put_back)| Some(figure(put_back)? - figure(tuned)?)),
                )?
                .value,
            )
        }))
    };
    let is_worse = |change: Option<Mean>, sign: f64| {
        change.is_some_and(|own| own.count > 1 && sign * own.value > own.bound(CHANCE))
    };
    let objective = change(|trial| trial.objective);
    let failed = |trials| Trial::figures(trials).failed as i64;
    let widens_margin = objective.is_none() && is_worse(change(|trial| trial.margin), -1.0);
    Influence::Measured {
        more_failures: failed(put_back) - failed(tuned),
        runs: tuned.len(),
        objective: objective.map(|mean| (mean.value, mean.half_width())),
        matters: is_worse(change(|trial| Some(trial.has_failed().into())), 1.0)
            || is_worse(change(|trial| Some(trial.shortfall)), 1.0)
            || is_worse(objective, sign)
            || widens_margin,
    }
}
