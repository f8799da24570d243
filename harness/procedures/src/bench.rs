//! Where a procedure makes its runs, and which keeps account of them.

use brakebench_logs::{Sampled, Trace};
use brakebench_scenarios::Scenario;
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::exec;
use brakebench_sim::run::{Outcome, Run, RunFailure};
use brakebench_text::quantity;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use crate::Halt;
use crate::staged::Staged;

/// Runs whose traces are held at once, for each thread: a fast controller's are large.
const RUNS_PER_THREAD: usize = 8;
/// Long runs are fewer at once, so that together they have no more rows than this.
const MOST_ROWS: f64 = 400e3;

/// One run of a procedure, simulated or measured.
#[derive(Clone, Debug, Default)]
pub struct RunRecord {
    /// What reports call it.
    pub label: String,
    /// Its signals. Evaluation sees nothing else.
    pub trace: Trace,
    /// If it was simulated: its scenario, and its outcome without the trace.
    pub simulated: Option<Box<(Scenario, Outcome)>>,
}

impl RunRecord {
    /// One whole signal.
    pub fn signal(&self, name: &str) -> Result<Sampled, Halt> {
        Sampled::of(&self.trace, name).map_err(|cause| self.halt(cause))
    }

    /// The end of a procedure that cannot evaluate this run.
    pub fn halt(&self, cause: impl std::fmt::Display) -> Halt {
        Halt::Unmeasurable(format!("{}: {cause}", self.label))
    }
}

/// The car, road and controller of one procedure.
pub struct Bench<'a> {
    software: &'a dyn Ecu,
    /// What every run starts from: the scenario with its load, and no procedure or checks.
    pub basis: Scenario,
    hash: Xxh3Default,
    runs: usize,
    simulated_s: f64,
    failure: Option<RunFailure>,
    staged: Staged,
}

impl<'a> Bench<'a> {
    pub(super) fn new(software: &'a dyn Ecu, basis: Scenario) -> Self {
        Self {
            software,
            staged: Staged::of(&basis),
            basis,
            hash: Xxh3Default::new(),
            runs: 0,
            simulated_s: 0.0,
            failure: None,
        }
    }

    /// The seed of the run with this number. Each has its own noise, as on a track.
    pub fn seed(&self, number: usize) -> u64 {
        xxh3_64_with_seed(&(number as u64).to_le_bytes(), self.basis.seed) >> 1
    }

    /// Makes labelled runs under the controller, and returns what `evaluate` makes of each.
    ///
    /// A run that errors halts the procedure. One that overloads a tyre or rolls over fails it.
    pub fn run<T>(
        &mut self,
        runs: Vec<(String, Scenario)>,
        mut evaluate: impl FnMut(RunRecord) -> Result<T, Halt>,
    ) -> Result<Vec<T>, Halt> {
        let mut staged = std::mem::take(&mut self.staged);
        let results = self.run_with(self.software, runs, |record| {
            staged.credit(&record);
            evaluate(record)
        });
        self.staged = staged;
        results
    }

    /// As [`run`](Self::run), under other `software`, such as [`OpenLoop`] for "ABS off". What the
    /// scenario stages does not count as met in these.
    pub fn run_with<T>(
        &mut self,
        software: &dyn Ecu,
        runs: Vec<(String, Scenario)>,
        mut evaluate: impl FnMut(RunRecord) -> Result<T, Halt>,
    ) -> Result<Vec<T>, Halt> {
        let mut results = Vec::with_capacity(runs.len());
        let rows_per_s = 1e6 / f64::from(software.describe().period_us);
        let mut waiting = runs.into_iter().peekable();
        while waiting.peek().is_some() {
            let (mut labels, mut runs, mut rows) = (Vec::new(), Vec::new(), 0.0);
            while runs.len() < RUNS_PER_THREAD * rayon::current_num_threads()
                && let Some((label, scenario)) = waiting.next_if(|(_, scenario)| {
                    rows += scenario.duration_s * rows_per_s;
                    runs.is_empty() || rows <= MOST_ROWS
                })
            {
                labels.push(label);
                runs.push(Run::traced(scenario));
            }
            let outcomes = exec::run_all(software, &runs);
            for ((label, run), outcome) in labels.into_iter().zip(runs).zip(outcomes) {
                results.push(evaluate(self.account(label, run.scenario, outcome)?)?);
            }
        }
        Ok(results)
    }

    /// Does `search`, whose runs are only trials: they may go beyond the car's limits without
    /// failing the procedure, and what the scenario stages does not count as met in them.
    pub fn trying<T>(&mut self, search: impl FnOnce(&mut Self) -> T) -> T {
        let (failure, staged) = (self.failure.clone(), self.staged.clone());
        let found = search(self);
        (self.failure, self.staged) = (failure, staged);
        found
    }

    /// Makes a trial one of the runs on which the verdict rests.
    pub fn count(&mut self, trial: &RunRecord) {
        self.staged.credit(trial);
    }

    /// The controller under test.
    pub fn software(&self) -> &'a dyn Ecu {
        self.software
    }

    /// `scenario` with the initial speed from which it coasts down to `speed_kph` at `at_s`.
    pub fn arriving(
        &mut self,
        mut scenario: Scenario,
        speed_kph: f64,
        at_s: f64,
    ) -> Result<Scenario, Halt> {
        scenario.driver.speed_kph = speed_kph;
        let coast = Scenario {
            duration_s: at_s,
            ..scenario.clone()
        };
        let reached_kph = self.trying(|bench| {
            bench.run_with(&OpenLoop, vec![("coasting".into(), coast)], |record| {
                Ok(record.signal("speed_mps")?.at(at_s) * 3.6)
            })
        })?;
        scenario.driver.speed_kph += speed_kph - reached_kph[0];
        Ok(scenario)
    }

    fn account(
        &mut self,
        label: String,
        scenario: Scenario,
        mut outcome: Outcome,
    ) -> Result<RunRecord, Halt> {
        self.hash.update(&outcome.trace_hash.to_le_bytes());
        self.runs += 1;
        self.simulated_s += outcome.simulated_s;
        if let (None, Some(cause)) = (&self.failure, &outcome.failure) {
            self.failure = Some(RunFailure::InRun(label.clone(), Box::new(cause.clone())));
        }
        let error = outcome.error().map(String::from);
        let record = RunRecord {
            label,
            trace: outcome.trace.take().unwrap_or_default(),
            simulated: Some(Box::new((scenario, outcome))),
        };
        match error {
            Some(cause) => Err(Halt::RunError(cause, Box::new(record))),
            None => Ok(record),
        }
    }

    pub(super) fn disclaimer(&self) -> String {
        format!(
            "A simulated pass is not type approval. {} runs, with a payload of {}.",
            self.runs,
            quantity(self.basis.deviation.payload_kg, "kg")
        )
    }

    /// `outcome` with what is known of all runs together.
    pub(super) fn sign(self, outcome: Outcome) -> Outcome {
        Outcome {
            trace_hash: self.hash.digest(),
            simulated_s: self.simulated_s,
            failure: self.failure.or(outcome.failure),
            unmet: self.staged.unmet(),
            ..outcome
        }
    }
}
