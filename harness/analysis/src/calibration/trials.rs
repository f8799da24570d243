//! Makes the runs of a calibration, here or on a cluster, and none of them twice.

use brakebench_reports::Verdict;
use brakebench_scenarios::Loaded;
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::Run;
use indexmap::IndexSet;

use super::cluster::{self, Cluster};
use super::trial_log::{Key, TrialLog};
use super::{Candidate, Goal, Trial, Tunable};
use crate::MAX_SEEDS;
use crate::commands::{CommandError, require_answering};
use crate::samples::seed_after;

/// Tuning uses the seeds from this far after a scenario's own, which no `--seeds` reaches.
const FIRST_TUNING_PLACE: u64 = 100 * MAX_SEEDS as u64;
/// So many runs for each thread are made between two entries in the log.
const RUNS_PER_THREAD: usize = 64;
/// The same for a whole cluster.
const RUNS_PER_ORDER: usize = 8192;

/// What is tuned, on what, and to what end.
pub struct Problem<'a> {
    /// The controller under test.
    pub software: &'a dyn Ecu,
    /// The applicable scenarios, as they are before tuning.
    pub scenarios: Vec<&'a Loaded>,
    /// The places of those that are not held out.
    pub tuned_on: Vec<usize>,
    /// The values.
    pub tunables: Vec<Tunable>,
    /// The aim.
    pub goal: Goal,
}

/// One scenario at one seed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Draw {
    /// Its place in the [`Problem`].
    pub scenario: usize,
    pub seed: u64,
}

/// The runs of one calibration.
pub struct Trials<'a> {
    /// What they are of.
    pub problem: &'a Problem<'a>,
    /// Those that have been made.
    pub log: TrialLog<'a>,
    /// Makes them, unless this machine does.
    pub cluster: Option<&'a dyn Cluster>,
    /// Is told of each number of runs that are done.
    pub progress: &'a (dyn Fn(u64) + Sync),
    /// Tells whether the controller has changed, given whether any run had an error.
    pub is_replaced: &'a (dyn Fn(bool) -> bool + Sync),
    /// How many seeds of each scenario the tuning has used.
    pub seeds_used: u64,
}

impl Problem<'_> {
    pub(super) fn run(&self, values: &Candidate, draw: Draw) -> Run {
        let mut scenario = self.scenarios[draw.scenario].scenario.clone();
        scenario.seed = draw.seed;
        let named = self.tunables.iter().zip(values);
        (scenario.controller.calibration)
            .extend(named.filter_map(|(own, value)| Some((own.name.clone(), (*value)?))));
        Run::new(scenario)
    }

    fn draw(&self, scenario: usize, place: u64) -> Draw {
        let seed = seed_after(self.scenarios[scenario].scenario.seed, place);
        Draw { scenario, seed }
    }

    /// Every scenario with so many `seeds` from its own on.
    pub(super) fn unseen_draws(&self, seeds: usize) -> Vec<Draw> {
        let of_scenario = |scenario| (0..seeds as u64).map(move |place| self.draw(scenario, place));
        (0..self.scenarios.len()).flat_map(of_scenario).collect()
    }
}

impl Trials<'_> {
    /// The scenarios that are tuned on, at each of so many `seeds` that none has had yet.
    pub(super) fn new_draws(&mut self, seeds: usize) -> Vec<Draw> {
        let (problem, used) = (self.problem, self.seeds_used);
        self.seeds_used += seeds as u64;
        // Each scenario has seeds of its own, or all would see the same errors of the sensors.
        let of_round = |round: u64| {
            let first = FIRST_TUNING_PLACE + round * problem.scenarios.len() as u64;
            (problem.tuned_on.iter())
                .map(move |&scenario| problem.draw(scenario, first + scenario as u64))
        };
        (used..self.seeds_used).flat_map(of_round).collect()
    }

    /// For each of the `candidates`, a trial of each of the `draws`.
    pub(super) fn of(
        &mut self,
        candidates: &[Candidate],
        draws: &[Draw],
    ) -> Result<Vec<Vec<Trial>>, CommandError> {
        let mut keys = Vec::new();
        for values in candidates {
            let candidate = self.log.number_of(values);
            keys.extend(draws.iter().map(|&draw| Key { candidate, draw }));
        }
        let missing = keys.iter().copied().filter(|key| !self.log.has(key));
        let missing = Vec::from_iter(IndexSet::<_>::from_iter(missing));
        (self.progress)((keys.len() - missing.len()) as u64);
        let at_once = match self.cluster {
            Some(_) => RUNS_PER_ORDER,
            None => RUNS_PER_THREAD * rayon::current_num_threads(),
        };
        for part in missing.chunks(at_once) {
            self.make(part)?;
        }
        let mut take = |keys: &[Key]| keys.iter().map(|key| self.log.take(key)).collect();
        Ok(keys.chunks(draws.len()).map(&mut take).collect())
    }

    fn make(&mut self, keys: &[Key]) -> Result<(), CommandError> {
        let Problem { software, goal, .. } = self.problem;
        let runs = Vec::from_iter(keys.iter().map(|key| self.log.run(key)));
        let trials = match self.cluster {
            Some(cluster) => cluster::order(cluster, goal, *software, &runs)?,
            None => goal.trials(*software, &runs),
        };
        require_answering(*software)?;
        if (self.is_replaced)(trials.iter().any(|own| own.verdict == Verdict::Error)) {
            return Err(CommandError::Incomplete(
                "the controller has changed during the calibration, which has stopped; the same \
                 command resumes it with the earlier controller, and starts again with another"
                    .into(),
            ));
        }
        self.log.add(keys, &trials)?;
        (self.progress)(keys.len() as u64);
        Ok(())
    }
}
