//! How a calibration spends its runs. All figures are ours.

use brakebench_text::Error;

use super::Problem;

/// Fewer candidates follow the noise of one generation's seeds too readily.
const LEAST_POPULATION: usize = 10;
/// A small suite runs each candidate with several seeds, to have this many runs.
const LEAST_RUNS_PER_CANDIDATE: usize = 4;
/// A basic search has so many generations, and one more for each value.
const BASE_GENERATIONS: usize = 12;
/// The usual one makes so many times its runs.
const USUAL_GROWTH: u64 = 2;
/// For so many new runs, a candidate faces one of the hardest so far.
const NEW_RUNS_PER_HARD: usize = 4;
const MOST_INFLUENCE_SEEDS: usize = 4;

/// The size of each step. Seeds are counted per scenario.
pub struct Plan {
    /// The new candidates of a generation. The best so far joins them.
    pub(super) population: usize,
    pub(super) generations: usize,
    pub(super) generation_seeds: usize,
    pub(super) hard_runs: usize,
    pub(super) influence_seeds: usize,
    /// For the finalists, and again for the verdict.
    pub(super) seeds: usize,
}

impl Plan {
    /// How many candidates the search puts forward.
    pub(super) const FINALISTS: usize = 4;

    /// For a search of at most so many `runs`, or else of the usual size.
    pub fn new(problem: &Problem<'_>, runs: Option<u64>, seeds: usize) -> Result<Self, Error> {
        let (values, scenarios) = (problem.tunables.len(), problem.tuned_on.len());
        // Hansen's default.
        let population = 4 + (3.0 * libm::log(values as f64)) as usize;
        let generation_seeds = LEAST_RUNS_PER_CANDIDATE.div_ceil(scenarios);
        let mut plan = Self {
            population: population.max(LEAST_POPULATION),
            generations: BASE_GENERATIONS + values,
            generation_seeds,
            hard_runs: (generation_seeds * scenarios).div_ceil(NEW_RUNS_PER_HARD),
            influence_seeds: seeds.min(MOST_INFLUENCE_SEEDS),
            seeds,
        };
        let runs = runs.unwrap_or(USUAL_GROWTH * plan.search_runs(problem) as u64);
        // Among noisy runs, more generations alone stop helping, so the population grows alike.
        let growth = (runs as f64 / plan.search_runs(problem) as f64).sqrt();
        plan.population = (plan.population as f64 * growth.max(1.0)) as usize;
        let generation_runs = plan.generation_runs(problem);
        plan.generations = runs as usize / generation_runs;
        match plan.generations {
            0 => Err(Error::new(format!(
                "`--runs` must be at least {generation_runs}, which is one generation of this search"
            ))),
            _ => Ok(plan),
        }
    }

    fn generation_runs(&self, problem: &Problem<'_>) -> usize {
        (self.population + 1) * (self.generation_seeds * problem.tuned_on.len() + self.hard_runs)
    }

    /// The most that the search makes.
    pub(super) fn search_runs(&self, problem: &Problem<'_>) -> usize {
        self.generations * self.generation_runs(problem)
    }

    /// The runs of all steps, at most.
    pub fn runs(&self, problem: &Problem<'_>) -> u64 {
        let influence = (problem.tunables.len() + 2) * self.influence_seeds;
        let afterwards = (Self::FINALISTS * self.seeds + influence) * problem.tuned_on.len()
            + Self::FINALISTS * self.hard_runs;
        (self.search_runs(problem) + afterwards + 2 * self.seeds * problem.scenarios.len()) as u64
    }
}
