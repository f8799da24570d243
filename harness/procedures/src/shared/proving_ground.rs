//! Where a procedure makes its simulated runs.

use brakebench_reports::LinkTiming;
use brakebench_scenarios::Scenario;
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::exec;
use brakebench_sim::run::{Outcome, Run, RunFailure};
use brakebench_text::quantity;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use super::pending_events::PendingEvents;
use super::procedure::Abort;
use super::record::RunRecord;

/// Runs whose traces are held at once, for each thread: a fast controller's are large.
const RUNS_PER_THREAD: usize = 8;
/// Long runs are fewer at once, so that together they have no more rows than this.
const MOST_ROWS: f64 = 400e3;

/// The car, road and controller of one procedure, and the totals of its runs.
pub struct ProvingGround<'a> {
    software: &'a dyn Ecu,
    /// What every run starts from: the scenario with its load, and no procedure or checks.
    pub basis: Scenario,
    hash: Xxh3Default,
    runs: usize,
    simulated_s: f64,
    failure: Option<RunFailure>,
    pending: PendingEvents,
    /// If a report will be written: each run's label and scenario, and whether it had no controller.
    made: Option<Vec<(String, Scenario, bool)>>,
    /// If a report will be written of runs in real time, which cannot be made again: all of them.
    kept: Vec<RunRecord>,
    link: Option<LinkTiming>,
}

impl<'a> ProvingGround<'a> {
    pub fn new(software: &'a dyn Ecu, basis: Scenario, is_reported: bool) -> Self {
        Self {
            software,
            pending: PendingEvents::of(&basis),
            basis,
            hash: Xxh3Default::new(),
            runs: 0,
            simulated_s: 0.0,
            failure: None,
            made: is_reported.then(Vec::new),
            kept: Vec::new(),
            link: None,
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
        mut evaluate: impl FnMut(RunRecord) -> Result<T, Abort>,
    ) -> Result<Vec<T>, Abort> {
        let mut pending = std::mem::take(&mut self.pending);
        let results = self.run_with(self.software, runs, |record| {
            pending.note_run(&record);
            evaluate(record)
        });
        self.pending = pending;
        results
    }

    /// As [`run`](Self::run), under other `software`, such as [`OpenLoop`] for "ABS off". The scenario's
    /// faults, patches and bumps do not count as met in these.
    pub fn run_with<T>(
        &mut self,
        software: &dyn Ecu,
        runs: Vec<(String, Scenario)>,
        mut evaluate: impl FnMut(RunRecord) -> Result<T, Abort>,
    ) -> Result<Vec<T>, Abort> {
        let mut results = Vec::with_capacity(runs.len());
        self.make(software, runs, &mut |record| {
            results.push(evaluate(record)?);
            Ok(())
        })?;
        Ok(results)
    }

    /// Hands `take` the record of each run. It is not generic, so that it is compiled once.
    fn make(
        &mut self,
        software: &dyn Ecu,
        runs: Vec<(String, Scenario)>,
        take: &mut dyn FnMut(RunRecord) -> Result<(), Abort>,
    ) -> Result<(), Abort> {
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
                if let Some(made) = &mut self.made {
                    made.push((label.clone(), scenario.clone(), OpenLoop::is(software)));
                }
                labels.push(label);
                runs.push(Run::traced(scenario));
            }
            let outcomes = exec::run_all(software, &runs);
            for ((label, run), outcome) in labels.into_iter().zip(runs).zip(outcomes) {
                take(self.account(label, run.scenario, outcome)?)?;
            }
        }
        Ok(())
    }

    /// Does `search`, whose runs are only trials: they may go beyond the car's limits without
    /// failing the procedure, and the scenario's faults, patches and bumps do not count as met in them.
    pub fn with_trial_runs<T>(&mut self, search: impl FnOnce(&mut Self) -> T) -> T {
        let (failure, pending) = (self.failure.clone(), self.pending.clone());
        let found = search(self);
        (self.failure, self.pending) = (failure, pending);
        found
    }

    /// Makes a trial one of the runs on which the verdict rests.
    pub fn accept_trial(&mut self, trial: &RunRecord) {
        self.pending.note_run(trial);
    }

    /// `scenario` with the initial speed from which it coasts down to `speed_kph` at `at_s`.
    pub fn coasting_to(
        &mut self,
        mut scenario: Scenario,
        speed_kph: f64,
        at_s: f64,
    ) -> Result<Scenario, Abort> {
        scenario.driver.speed_kph = speed_kph;
        let coast = Scenario {
            duration_s: at_s,
            ..scenario.clone()
        };
        let reached_kph = self.with_trial_runs(|ground| {
            ground.run_with(&OpenLoop, vec![("coasting".into(), coast)], |record| {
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
        outcome: Outcome,
    ) -> Result<RunRecord, Abort> {
        if outcome.verdict() == brakebench_reports::Verdict::NotApplicable {
            return Err(Abort::NotApplicable(outcome.cause().unwrap_or_default()));
        }
        self.hash.update(&outcome.trace_hash.to_le_bytes());
        self.runs += 1;
        self.link = LinkTiming::total([self.link, outcome.link]);
        self.simulated_s += outcome.simulated_s;
        if let Some(cause) = &outcome.failure {
            let failure = RunFailure::InRun(label.clone(), Box::new(cause.clone()));
            self.failure = Some(graver(self.failure.take(), failure));
        }
        let error = outcome.error().map(String::from);
        let record = RunRecord::simulated(label, scenario, outcome);
        if self.made.is_some() && self.software.is_real_time() {
            self.kept.push(record.clone());
        }
        match error {
            Some(cause) => Err(Abort::RunError(cause, Box::new(record))),
            None => Ok(record),
        }
    }

    /// The last run with this `label`, made again, since keeping every trace would take too much memory.
    pub fn repeat(&self, label: &str) -> Option<RunRecord> {
        if let Some(record) = self.kept.iter().rfind(|record| record.label == label) {
            return Some(record.clone());
        }
        let (label, scenario, is_open) = self.made.as_ref()?.iter().rfind(|run| run.0 == label)?;
        let software: &dyn Ecu = if *is_open { &OpenLoop } else { self.software };
        let run = Run::traced(scenario.clone());
        let outcome = exec::run_one(software, &run);
        Some(RunRecord::simulated(label.clone(), run.scenario, outcome))
    }

    /// The label of the run that failed the procedure whatever its checks say, if one did.
    pub fn failed_run(&self) -> Option<&str> {
        match &self.failure {
            Some(RunFailure::InRun(label, _)) => Some(label),
            _ => None,
        }
    }

    pub fn disclaimer(&self) -> String {
        format!(
            "A simulated pass is not type approval. {} runs, with a payload of {}.",
            self.runs,
            quantity(self.basis.deviation.payload_kg, "kg")
        )
    }

    /// `outcome` with the hash, the simulated time and the failure of all runs together.
    pub fn add_totals(self, outcome: Outcome) -> Outcome {
        Outcome {
            trace_hash: self.hash.digest(),
            simulated_s: self.simulated_s,
            failure: self.failure.or(outcome.failure),
            unmet: self.pending.unmet(),
            link: self.link,
            ..outcome
        }
    }
}

/// The earlier failure, unless only the `later` one is an accident. A tyre overload that a baseline
/// accepts must not hide a rollover in another run.
fn graver(earlier: Option<RunFailure>, later: RunFailure) -> RunFailure {
    let stands = |earlier: &RunFailure| earlier.is_accident() || !later.is_accident();
    earlier.filter(stands).unwrap_or(later)
}

#[test]
fn an_overloaded_tyre_does_not_hide_a_rollover_in_a_later_run() {
    let in_run = |label: &str, failure| RunFailure::InRun(label.into(), Box::new(failure));
    let overload = |label| {
        let (wheel, load_n, most_n) = ("fl".into(), 9000.0, 8000.0);
        in_run(
            label,
            RunFailure::TyreOverload {
                wheel,
                load_n,
                most_n,
            },
        )
    };
    let rollover = |label| in_run(label, RunFailure::Rollover { time_s: 2.0 });
    assert_eq!(graver(Some(overload("1")), rollover("2")), rollover("2"));
    assert_eq!(graver(Some(rollover("1")), overload("2")), rollover("1"));
    assert_eq!(graver(Some(overload("1")), overload("2")), overload("1"));
    assert_eq!(graver(Some(rollover("1")), rollover("2")), rollover("1"));
}
