//! Procedures: tests that derive many runs from one scenario, and give one outcome.
//!
//! To add a kind, declare its keys in the `kinds!` of the scenarios crate, implement [`Method`]
//! for them in a file beside this one, and add a line to `method`.

mod abs_check;
mod adhesion;
mod bench;
mod braking;
mod car;
mod evaluation;
mod iso;
mod lamp;
pub mod measure;
mod scope;
mod series;
mod sine_with_dwell;
mod staged;
mod stop;

use brakebench_scenarios::{Loaded, ProcedureKind, Scenario};
use brakebench_sim::ecu::Ecu;
use brakebench_text::{Error, did_you_mean};
use rayon::prelude::*;

pub use bench::{Bench, RunRecord};
use brakebench_sim::exec;
use brakebench_sim::judge::{METRICS, MetricKind};
use brakebench_sim::run::{Keep, Outcome, Run};
pub use evaluation::{Clause, Evaluation, Halt};
pub use scope::Scope;

/// What one kind of procedure does.
pub trait Method {
    /// Every metric that it measures, the most telling first. A name means one thing in all kinds.
    fn metrics(&self) -> &'static [MetricKind];

    /// The clauses that it is there for, and those of its regulation that no procedure tests.
    fn scope(&self) -> Scope {
        Scope::default()
    }

    /// Makes its runs on `bench`, and writes what they show into `evaluation`.
    fn perform(&self, bench: &mut Bench<'_>, evaluation: &mut Evaluation) -> Result<(), Halt>;

    /// Writes into `evaluation` what measured `logs` of the car in `basis` show.
    fn judge(
        &self,
        _basis: &Scenario,
        _logs: &[RunRecord],
        _: &mut Evaluation,
    ) -> Result<(), Halt> {
        Err(Halt::Error(
            "this procedure cannot be applied to logs".into(),
        ))
    }
}

fn method(kind: &ProcedureKind) -> &dyn Method {
    match kind {
        ProcedureKind::SineWithDwell(keys) => keys,
        ProcedureKind::StraightStop(keys) => keys,
        ProcedureKind::DoubleLaneChange(keys) => keys,
        ProcedureKind::ObstacleAvoidance(keys) => keys,
        ProcedureKind::StepSteer(keys) => keys,
        ProcedureKind::SineSteer(keys) => keys,
        ProcedureKind::FrequencyResponse(keys) => keys,
        ProcedureKind::ConstantRadius(keys) => keys,
        ProcedureKind::ConstantSteer(keys) => keys,
        ProcedureKind::ConstantSpeed(keys) => keys,
        ProcedureKind::BrakingInTurn(keys) => keys,
        ProcedureKind::OpenLoopSplit(keys) => keys,
        ProcedureKind::AbsStops(keys) => keys,
        ProcedureKind::Fishhook(keys) => keys,
        ProcedureKind::Adhesion(keys) => keys,
        ProcedureKind::AbsCheck(keys) => keys,
        ProcedureKind::Malfunction(keys) => keys,
        ProcedureKind::SensorFault(keys) => keys,
    }
}

/// The outcome of a scenario, whether it is a procedure or a plain run. It keeps no trace.
pub fn outcome(software: &dyn Ecu, scenario: &Scenario) -> Outcome {
    outcomes(software, &[Run::new(scenario.clone())]).swap_remove(0)
}

/// As [`exec::run_all`], but a scenario may be a procedure. Its outcome then has a representative
/// trace and its details if `keep_trace` is set.
pub fn outcomes(software: &dyn Ecu, runs: &[Run]) -> Vec<Outcome> {
    exec::in_order(runs.len(), |done| for_each_outcome(software, runs, done))
}

/// As [`exec::for_each_outcome`], but a scenario may be a procedure.
pub fn for_each_outcome(software: &dyn Ecu, runs: &[Run], done: exec::Done<'_>) {
    if runs.iter().all(|run| run.scenario.procedure.is_none()) {
        return exec::for_each_outcome(software, runs, done);
    }
    let perform = |run: &Run| {
        let Some(procedure) = &run.scenario.procedure else {
            return exec::run_one(software, run);
        };
        let method = method(&procedure.kind);
        let mut bench = Bench::new(software, run.scenario.basis());
        let mut evaluation = Evaluation::new(method, run.keep_trace != Keep::Nothing);
        let ended = match software
            .describe()
            .unfit_for(&run.scenario.controller.needs)
        {
            Some(cause) => Err(Halt::NotApplicable(cause)),
            None => method.perform(&mut bench, &mut evaluation),
        };
        evaluation.note(bench.disclaimer());
        bench.sign(evaluation.conclude(&run.scenario.check, ended))
    };
    runs.par_iter()
        .with_max_len(1)
        .enumerate()
        .for_each(|(index, run)| done(index, perform(run)));
}

/// The outcome of the procedure of `scenario`, if it has one, with measured `logs` as its runs.
pub fn judge(scenario: &Scenario, logs: &[RunRecord]) -> Option<Outcome> {
    let method = method(&scenario.procedure.as_ref()?.kind);
    let mut evaluation = Evaluation::new(method, true);
    let ended = match logs {
        [] => Err(Halt::Error("there is no log".into())),
        _ => method.judge(&scenario.basis(), logs, &mut evaluation),
    };
    evaluation
        .note("This evaluation is not type approval, and does not verify the test conditions.");
    let mut outcome = evaluation.conclude(&scenario.check, ended);
    (outcome.skipped_checks).extend(staged::Staged::of(scenario).unlogged());
    Some(outcome)
}

/// The metrics that `scenario` gives.
pub fn metrics_of(scenario: &Scenario) -> &'static [MetricKind] {
    (scenario.procedure.as_ref()).map_or(&METRICS, |own| method(&own.kind).metrics())
}

/// Each kind's name and metrics.
pub fn kinds() -> impl Iterator<Item = (&'static str, &'static [MetricKind])> {
    (ProcedureKind::ALL.iter()).map(|(name, default)| (*name, method(&default()).metrics()))
}

/// The metrics of plain runs, and then of every procedure. Names may repeat.
pub fn all_metrics() -> impl Iterator<Item = &'static MetricKind> {
    (METRICS.iter()).chain(kinds().flat_map(|(_, metrics)| metrics))
}

/// The metric called `name`, of a plain run or of any procedure.
pub fn metric_named(name: &str) -> Option<&'static MetricKind> {
    all_metrics().find(|kind| kind.name == name)
}

/// As [`run::check_names`](brakebench_sim::run::check_names), but the scenario may be a procedure.
pub fn check_names(loaded: &Loaded, software: &dyn Ecu) -> Result<(), Error> {
    if loaded.scenario.procedure.is_none() {
        return brakebench_sim::run::check_names(loaded, software);
    }
    check_metric_names(loaded)?;
    let mut basis = loaded.clone();
    basis.scenario = loaded.scenario.basis();
    brakebench_sim::run::check_names(&basis, software)
}

/// Refuses a check on a metric that the scenario does not give.
pub fn check_metric_names(loaded: &Loaded) -> Result<(), Error> {
    let names = || metrics_of(&loaded.scenario).iter().map(|kind| kind.name);
    for check in &loaded.scenario.check {
        if let Some(metric) = check.metric.as_ref().filter(|&m| names().all(|n| n != m)) {
            let hint = did_you_mean(metric, names());
            return Err(loaded.error(
                &format!("check.{}.metric", check.name),
                format!("this scenario has no metric `{metric}`{hint}"),
            ));
        }
    }
    Ok(())
}
