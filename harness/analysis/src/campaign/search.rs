//! Looks for a failing point by minimising the smallest check margin with CMA-ES.
//!
//! Margins in different units are compared by how much each varies: a check that is two of its own
//! standard deviations from failing is nearer than one that never moves.

mod result;
mod trial;

use std::sync::Mutex;

use brakebench_reports::SkippedCheck;
use brakebench_scenarios::Loaded;
use brakebench_text::Error;
use cmaes::{CMAESOptions, DVector};

use super::design::{Design, Sampling};
use super::score::distinct;
use super::shrink::{confirmed, shrink};
use super::space::{Point, Space};
use trial::{Trial, scales};

/// Runs that survey the space before optimising, beside four per axis.
const SURVEY_RUNS: usize = 16;
/// The optimiser's first step, as a share of each range.
const FIRST_STEP: f64 = 0.25;
/// Generations without a better margin before starting again elsewhere.
const PATIENCE: usize = 10;

/// A search of one space, at the scenario's own seed.
pub struct Search<'a> {
    /// Where to look.
    pub space: Space<'a>,
    /// About the most runs to spend on looking. Confirming and shrinking come on top.
    budget: u64,
}

/// A failure that also fails at half the integration step.
pub struct FoundFailure {
    /// Where it was found.
    pub first: Point,
    /// As near to nominal as it still fails.
    pub shrunk: Point,
    /// The scenario there.
    pub loaded: Loaded,
}

/// What came of a search.
pub struct SearchOutcome {
    /// The failure, if there is one.
    pub found: Option<FoundFailure>,
    /// The runs that looking took.
    pub runs: u64,
    /// Failures that went away at half the integration step.
    pub unconfirmed: u64,
    /// How many runs tested nothing, and why the first did not.
    untested: Option<(usize, String)>,
    /// The clauses that its runs did not test.
    skipped_checks: Vec<SkippedCheck>,
    /// The smallest margin of each run.
    margins: Vec<Option<f64>>,
    /// The run that came nearest to failing.
    nearest: Option<Point>,
}

impl<'a> Search<'a> {
    /// Refuses a space with nothing to vary or nothing to break.
    pub fn new(space: Space<'a>, budget: u64) -> Result<Self, Error> {
        if space.axes.is_empty() {
            return Err(space.nominal.error(
                "sweep",
                "a search needs ranges: give a [sweep] table or --vary",
            ));
        }
        space.require_checks()?;
        Ok(Self { space, budget })
    }

    /// Calls `progress` with each number of new runs.
    pub fn run(&self, progress: impl Fn(u64)) -> Result<SearchOutcome, Error> {
        let (space, nominal) = (&self.space, self.space.nominal);
        let mut state = SearchState {
            search: self,
            trials: Vec::new(),
            first: None,
            unconfirmed: 0,
            progress: &progress,
        };
        for round in 0.. {
            let seed = nominal.scenario.seed.wrapping_add(round as u64);
            let surveyed = state.trials.len();
            state.survey(seed)?;
            // All checks together first. Then each alone, since one with a floor can mask the rest.
            let all = scales(&state.trials);
            let aim = if round == 0 || all.is_empty() {
                &all[..]
            } else {
                &all[(round - 1) % all.len()..][..1]
            };
            if !state.is_over() && !aim.is_empty() {
                state.descend(aim, surveyed, seed);
            }
            if state.is_over() {
                break;
            }
        }

        let SearchState {
            trials,
            first,
            unconfirmed,
            ..
        } = state;
        let nearest = trials
            .iter()
            .filter(|trial| trial.smallest.is_some())
            .min_by(Trial::by_margin);
        let found = first.map(|first| {
            let shrunk = shrink(space, &first);
            Ok::<_, Error>(FoundFailure {
                loaded: space.scenario(&shrunk, None)?,
                first,
                shrunk,
            })
        });
        let mut untested = trials.iter().filter_map(|trial| trial.untested.as_ref());
        Ok(SearchOutcome {
            untested: (untested.next()).map(|why| (1 + untested.count(), why.clone())),
            skipped_checks: distinct(trials.iter().flat_map(|trial| &trial.skipped_checks)),
            found: found.transpose()?,
            runs: trials.len() as u64,
            unconfirmed,
            nearest: nearest.map(|trial| space.point(&trial.coordinates)),
            margins: trials.iter().map(|trial| trial.smallest).collect(),
        })
    }
}

struct SearchState<'a> {
    search: &'a Search<'a>,
    trials: Vec<Trial>,
    first: Option<Point>,
    unconfirmed: u64,
    progress: &'a dyn Fn(u64),
}

fn tried(space: &Space<'_>, points: Vec<Vec<f64>>) -> Vec<Trial> {
    let outcomes = space.outcomes(
        points
            .iter()
            .map(|coordinates| space.scenario(&space.point(coordinates), None)),
    );
    points
        .into_iter()
        .zip(outcomes)
        .map(|(coordinates, outcome)| Trial::new(coordinates, outcome))
        .collect()
}

impl SearchState<'_> {
    fn is_over(&self) -> bool {
        self.first.is_some() || self.trials.len() as u64 >= self.search.budget
    }

    /// Takes in new trials, and tries to confirm their failures, the deepest first.
    fn absorb(&mut self, new: Vec<Trial>) {
        let space = &self.search.space;
        let mut failures: Vec<&Trial> = new.iter().filter(|trial| trial.failed).collect();
        failures.sort_by(Trial::by_margin);
        let unconfirmed = &mut self.unconfirmed;
        self.first = failures
            .iter()
            .map(|trial| space.point(&trial.coordinates))
            .find(|point| {
                let holds = confirmed(space, point).is_some();
                *unconfirmed += u64::from(!holds);
                holds
            });
        (self.progress)(new.len() as u64);
        self.trials.extend(new);
    }

    fn survey(&mut self, seed: u64) -> Result<(), Error> {
        let space = &self.search.space;
        let runs = ((SURVEY_RUNS + 4 * space.axes.len()) as u64)
            .min(self.search.budget - self.trials.len() as u64);
        let design = Design::new(
            space.axes.clone(),
            Some(Sampling::LatinHypercube),
            Some(runs),
            seed,
        )?;
        self.absorb(tried(
            space,
            (1..=runs).map(|run| design.coordinates(run)).collect(),
        ));
        Ok(())
    }

    /// Optimises from the best of the trials since `from`, until it fails or stalls.
    fn descend(&mut self, aim: &[(String, f64)], from: usize, seed: u64) {
        let space = &self.search.space;
        let start = self.trials[from..]
            .iter()
            .min_by(|a, b| a.objective(aim).total_cmp(&b.objective(aim)))
            .expect("a survey has runs");
        let (mut best, mut stalled, generation) = (start.objective(aim), 0, Mutex::new(Vec::new()));
        let objective = |x: &DVector<f64>| {
            // Beyond a bound counts as on it, so corners are reached; the excess steers back inside.
            let coordinates: Vec<f64> = x.iter().map(|x| x.clamp(0.0, 1.0)).collect();
            let excess: f64 = x
                .iter()
                .zip(&coordinates)
                .map(|(x, inside)| (x - inside) * (x - inside))
                .sum();
            let trial = tried(space, vec![coordinates]).swap_remove(0);
            let value = trial.objective(aim) + excess;
            generation.lock().expect("pushing cannot panic").push(trial);
            value
        };
        let mut optimiser = CMAESOptions::new(start.coordinates.clone(), FIRST_STEP)
            .seed(seed)
            .build(objective)
            .expect("the options are valid");
        while !self.is_over() && stalled < PATIENCE {
            let converged = optimiser.next_parallel().is_some();
            let mut new: Vec<Trial> =
                std::mem::take(&mut generation.lock().expect("pushing cannot panic"));
            // Threads finish in any order.
            new.sort_by(|a, b| {
                a.coordinates
                    .partial_cmp(&b.coordinates)
                    .unwrap_or(std::cmp::Ordering::Equal)
            });
            let lowest = new
                .iter()
                .map(|trial| trial.objective(aim))
                .fold(best, f64::min);
            stalled = if converged {
                PATIENCE
            } else if lowest < best - 0.01 * best.abs() {
                0
            } else {
                stalled + 1
            };
            best = lowest;
            self.absorb(new);
        }
    }
}
