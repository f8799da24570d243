//! Looks for a failing point by minimising the smallest check margin with CMA-ES.
//!
//! Margins in different units are compared by how much each varies: a check that is two of its own
//! standard deviations from failing is nearer than one that never moves.

use std::collections::BTreeMap;
use std::sync::Mutex;

use brakebench_reports::{Better, Chart, Metric, ScenarioResult, Series, Style, Verdict};
use brakebench_scenarios::{Error, Loaded};
use cmaes::{CMAESOptions, DVector};

use super::design::{Design, Sampling};
use super::score::{fails, relative_margin, smallest_margin};
use super::shrink::{confirmed, shrink};
use super::space::{Point, Space, label};
use super::sweep_page::{limit_line, table};
use crate::run::Outcome;
use crate::study::presentation;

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

/// A failure that also fails at half the step.
pub struct Found {
    /// Where it was found.
    pub first: Point,
    /// As near to nominal as it still fails.
    pub shrunk: Point,
    /// The scenario there.
    pub loaded: Loaded,
}

/// What came of a search.
pub struct Searched {
    /// The failure, if there is one.
    pub found: Option<Found>,
    /// The runs that looking took.
    pub runs: u64,
    /// Failures that went away at half the step.
    pub unconfirmed: u64,
    /// The smallest margin of each run.
    margins: Vec<Option<f64>>,
    /// The run that came nearest to failing.
    nearest: Option<Point>,
}

struct Trial {
    coordinates: Vec<f64>,
    failed: bool,
    smallest: Option<f64>,
    /// Relative margins, by check.
    margins: BTreeMap<String, f64>,
}

impl Trial {
    /// A point that the scenario format refuses neither fails nor has margins.
    fn new(coordinates: Vec<f64>, outcome: Option<&Outcome>) -> Self {
        let checks = outcome.iter().flat_map(|outcome| &outcome.checks);
        Self {
            coordinates,
            failed: outcome.is_some_and(fails),
            smallest: outcome.and_then(smallest_margin).map(|(margin, _)| margin),
            margins: checks
                .filter_map(|check| Some((check.name.clone(), relative_margin(check)?)))
                .collect(),
        }
    }

    /// The smallest of the margins that `scales` names, each over its scale.
    fn objective(&self, scales: &[(String, f64)]) -> f64 {
        let scaled = scales
            .iter()
            .filter_map(|(name, scale)| Some(self.margins.get(name)? / scale));
        // Finite, as the optimiser needs, and worse than any real margin.
        scaled.fold(1e12, f64::min)
    }
}

/// Each check that varies with its standard deviation, the nearest to failing first.
fn scales(trials: &[Trial]) -> Vec<(String, f64)> {
    let mut by_check: BTreeMap<&String, Vec<f64>> = BTreeMap::new();
    for (name, &margin) in trials.iter().flat_map(|trial| &trial.margins) {
        by_check.entry(name).or_default().push(margin);
    }
    let mut ranked: Vec<(f64, String, f64)> = Vec::new();
    for (name, margins) in by_check {
        let mean = margins.iter().sum::<f64>() / margins.len() as f64;
        let deviation = (margins
            .iter()
            .map(|margin| (margin - mean) * (margin - mean))
            .sum::<f64>()
            / margins.len() as f64)
            .sqrt();
        if deviation > 1e-9 {
            ranked.push((
                margins.into_iter().fold(f64::INFINITY, f64::min) / deviation,
                name.clone(),
                deviation,
            ));
        }
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked
        .into_iter()
        .map(|(_, name, deviation)| (name, deviation))
        .collect()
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
    pub fn run(&self, progress: impl Fn(u64)) -> Result<Searched, Error> {
        let (space, nominal) = (&self.space, self.space.nominal);
        let mut hunt = Hunt {
            search: self,
            trials: Vec::new(),
            first: None,
            unconfirmed: 0,
            progress: &progress,
        };
        for round in 0.. {
            let seed = nominal.scenario.seed.wrapping_add(round as u64);
            let surveyed = hunt.trials.len();
            hunt.survey(seed)?;
            // All checks together first. Then each alone, since one with a floor can mask the rest.
            let all = scales(&hunt.trials);
            let aim = if round == 0 || all.is_empty() {
                &all[..]
            } else {
                &all[(round - 1) % all.len()..][..1]
            };
            if !hunt.is_over() && !aim.is_empty() {
                hunt.descend(aim, surveyed, seed);
            }
            if hunt.is_over() {
                break;
            }
        }

        let Hunt {
            trials,
            first,
            unconfirmed,
            ..
        } = hunt;
        let nearest = trials
            .iter()
            .filter(|trial| trial.smallest.is_some())
            .min_by(|a, b| {
                a.smallest
                    .unwrap_or(0.0)
                    .total_cmp(&b.smallest.unwrap_or(0.0))
            });
        let found = first.map(|first| {
            let shrunk = shrink(space, &first);
            Ok::<_, Error>(Found {
                loaded: space.scenario(&shrunk, None)?,
                first,
                shrunk,
            })
        });
        Ok(Searched {
            found: found.transpose()?,
            runs: trials.len() as u64,
            unconfirmed,
            nearest: nearest.map(|trial| space.point(&trial.coordinates)),
            margins: trials.iter().map(|trial| trial.smallest).collect(),
        })
    }

    /// The search's own page.
    pub fn present(&self, searched: &Searched, command: String) -> (ScenarioResult, Vec<Chart>) {
        let Searched {
            found,
            runs,
            unconfirmed,
            ..
        } = searched;
        let mut result = presentation::result(
            self.space.nominal,
            self.space.software,
            &Outcome::default(),
            command,
        );
        result.trace_hash = String::new();
        (result.verdict, result.cause) = match found {
            Some(_) => (
                Verdict::Fail,
                Some(format!(
                    "found a failure in {runs} runs, and confirmed it at half the step"
                )),
            ),
            None if *unconfirmed > 0 => (
                Verdict::Fail,
                Some(format!(
                    "{unconfirmed} of {runs} runs failed, but none of them at half the step"
                )),
            ),
            None if searched.nearest.is_none() => (
                Verdict::Fail,
                Some(format!("none of {runs} runs had a check with a margin")),
            ),
            None => (Verdict::Pass, None),
        };
        let smallest = searched
            .margins
            .iter()
            .flatten()
            .copied()
            .reduce(f64::min)
            .ok_or("no run had one".into());
        result.metrics = vec![
            Metric {
                name: "runs".into(),
                value: Ok(*runs as f64),
                better: Better::Neither,
            },
            Metric {
                name: "smallest_margin".into(),
                value: smallest,
                better: Better::Higher,
            },
        ];
        result.notes = Vec::from_iter((result.verdict == Verdict::Pass).then(|| {
            format!("No failure in {runs} runs. That does not prove that there is none.")
        }));

        let columns = match found {
            Some(found) => vec![("Found", &found.first), ("Shrunk", &found.shrunk)],
            None => Vec::from_iter(
                searched
                    .nearest
                    .as_ref()
                    .map(|nearest| ("Nearest to failing", nearest)),
            ),
        };
        let header: Vec<&str> = ["Input", "Nominal"]
            .into_iter()
            .chain(columns.iter().map(|(heading, _)| *heading))
            .collect();
        let rows = self.space.axes.iter().enumerate().map(|(index, axis)| {
            let values = columns
                .iter()
                .map(|(_, point)| point[index].as_ref().map_or("nominal".into(), label));
            [
                axis.key.clone(),
                self.space.nominal_values[index]
                    .as_ref()
                    .map_or("-".into(), label),
            ]
            .into_iter()
            .chain(values)
            .collect()
        });
        result.tables = vec![table("Inputs", &header, rows)];

        let margins = || {
            searched
                .margins
                .iter()
                .zip(1_u32..)
                .filter_map(|(margin, run)| Some([f64::from(run), (*margin)?]))
        };
        let lowest = margins().scan(f64::INFINITY, |lowest, [run, margin]| {
            *lowest = lowest.min(margin);
            Some([run, *lowest])
        });
        let chart = Chart {
            wide: true,
            limits: vec![limit_line()],
            ..Chart::new("Progress", "Run", "Smallest check margin")
        };
        (
            result,
            vec![
                chart
                    .with(Series::line("lowest so far", lowest))
                    .with(Series::line("each run", margins()).styled(Style::Dots)),
            ],
        )
    }
}

struct Hunt<'a> {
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
        .map(|(coordinates, outcome)| Trial::new(coordinates, outcome.as_ref().ok()))
        .collect()
}

impl Hunt<'_> {
    fn is_over(&self) -> bool {
        self.first.is_some() || self.trials.len() as u64 >= self.search.budget
    }

    /// Takes in new trials, and tries to confirm their failures, the deepest first.
    fn absorb(&mut self, new: Vec<Trial>) {
        let space = &self.search.space;
        let mut failures: Vec<&Trial> = new.iter().filter(|trial| trial.failed).collect();
        failures.sort_by(|a, b| {
            a.smallest
                .unwrap_or(0.0)
                .total_cmp(&b.smallest.unwrap_or(0.0))
        });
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
