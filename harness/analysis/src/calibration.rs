//! Tunes calibration values over a suite, and judges them on runs that the tuning did not use.
//!
//! Each generation of the search has new seeds, so that luck at one seed is not inherited; only the
//! hardest runs come back. The choice among the finalists has new ones too, and so has the test of
//! what mattered. The verdict rests on the seeds that `run --seeds` uses, which none of these sees.

mod cluster;
mod file;
mod goal;
mod hardest;
mod held_out;
mod influence;
mod optimiser;
mod plan;
mod result;
mod trial_log;
mod trials;
mod tunable;

use brakebench_reports::{Generation, Influence};

use crate::commands::CommandError;
pub use cluster::{Cluster, answer_order};
pub use file::{FILES, shared_values};
pub use goal::{Goal, Objective};
use goal::{Score, Trial};
use hardest::hardest;
pub use held_out::usual_held_out;
use optimiser::Optimiser;
pub use plan::Plan;
pub use trial_log::TrialLog;
pub use trials::{Problem, Trials};
pub use tunable::{Candidate, Tunable};

/// What a candidate pays for each squared range that it lies beyond a bound. It runs as if on the
/// bound, so that bounds are reached, and this steers the search back.
const COST_BEYOND_BOUND: f64 = 0.1;
/// What it pays for moving every value across its whole range: 0.2 % of the objective. Values that
/// make no difference would otherwise wander.
const COST_OF_MOVING: f64 = 0.002;

/// What came of a calibration.
pub struct Calibrated {
    /// The values that were chosen.
    pub values: Candidate,
    /// Whether each mattered.
    influences: Vec<Influence>,
    generations: Vec<Generation>,
    /// Before and after, every scenario at each of its unseen seeds in turn.
    unseen: [Vec<Trial>; 2],
}

/// Searches, chooses among the finalists, finds what mattered, and runs the unseen seeds.
pub fn calibrate(trials: &mut Trials<'_>, plan: &Plan) -> Result<Calibrated, CommandError> {
    let problem = trials.problem;
    let (winner, generations) = search(trials, plan)?;
    let (values, influences) = influence::measure(trials, &winner, plan.influence_seeds)?;
    let sides = [vec![None; values.len()], values.clone()];
    let unseen = trials.of(&sides, &problem.unseen_draws(plan.seeds))?;
    Ok(Calibrated {
        values,
        influences,
        generations,
        unseen: unseen.try_into().expect("there are two sides"),
    })
}

/// The places of `scores`. Of equal ones, the earlier comes first.
fn best_first(scores: &[Score]) -> Vec<usize> {
    let mut places = Vec::from_iter(0..scores.len());
    places.sort_by(|&a, &b| scores[a].order(&scores[b]));
    places
}

/// Returns the best of the finalists, of which the start is one, and the course of the search.
fn search(
    trials: &mut Trials<'_>,
    plan: &Plan,
) -> Result<(Candidate, Vec<Generation>), CommandError> {
    let Problem {
        tunables,
        goal,
        tuned_on,
        scenarios,
        ..
    } = trials.problem;
    let candidate = |point: &Vec<f64>| {
        let values = tunables.iter().zip(point);
        Candidate::from_iter(
            values.map(|(tunable, &coordinate)| Some(tunable.value_at(coordinate))),
        )
    };
    let start = Vec::from_iter(tunables.iter().map(Tunable::start_coordinate));
    let mut optimiser = Optimiser::new(start.clone(), plan.population, scenarios[0].scenario.seed);
    let (mut generations, mut means, mut champion) = (Vec::new(), Vec::new(), start.clone());
    let mut hard = Vec::new();
    loop {
        let (mean, mut points) = optimiser.ask();
        means.push(mean);
        if generations.len() == plan.generations || points.len() < plan.population {
            break;
        }
        // The optimiser forgets its best points. This one stays for as long as it wins at new seeds.
        points.push(champion);
        let candidates = Vec::from_iter(points.iter().map(candidate));
        let new = trials.new_draws(plan.generation_seeds);
        let draws = [&new[..], &hard].concat();
        let rounds = trials.of(&candidates, &draws)?;
        let mut scores = goal.scores(&rounds, tuned_on.len(), plan.generation_seeds);
        for (score, point) in scores.iter_mut().zip(&points) {
            score.cost += cost_of_place(point, &start);
        }
        let ranking = best_first(&scores);
        let drawn = ranking
            .iter()
            .copied()
            .filter(|&place| place < plan.population);
        optimiser.tell(&Vec::from_iter(drawn));
        champion = points.swap_remove(ranking[0]);
        let leaders = ranking[..ranking.len() / 2].iter();
        let leaders = Vec::from_iter(leaders.map(|&place| &rounds[place][..]));
        hard = hardest(&draws, &leaders, plan.hard_runs);
        let figures = ranking
            .iter()
            .map(|&place| Trial::figures(&rounds[place][..new.len()]));
        generations.push(Generation {
            candidates: figures.collect(),
        });
    }

    // The mean still jumps with each generation's seeds, and its average does so less.
    let late = &means[means.len() - means.len().div_ceil(4)..];
    let average = |axis: usize| late.iter().map(|mean| mean[axis]).sum::<f64>() / late.len() as f64;
    let finalists: [_; Plan::FINALISTS] = [
        tunables.iter().map(Tunable::least_change).collect(),
        candidate(&(0..start.len()).map(average).collect()),
        candidate(&late[late.len() - 1]),
        candidate(&champion),
    ];
    let draws = [trials.new_draws(plan.seeds), hard].concat();
    let scores = goal.scores(&trials.of(&finalists, &draws)?, tuned_on.len(), plan.seeds);
    Ok((finalists[best_first(&scores)[0]].clone(), generations))
}

fn cost_of_place(point: &[f64], start: &[f64]) -> f64 {
    let cost = |(&coordinate, from): (&f64, &f64)| {
        let inside = coordinate.clamp(0.0, 1.0);
        let (beyond, moved) = (coordinate - inside, inside - from);
        COST_BEYOND_BOUND * beyond * beyond + COST_OF_MOVING * moved * moved / point.len() as f64
    };
    point.iter().zip(start).map(cost).sum()
}
