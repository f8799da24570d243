//! Carrying out a procedure, in simulation or on measured logs.

use brakebench_scenarios::Scenario;
use brakebench_sim::ecu::Ecu;
use brakebench_sim::exec;
use brakebench_sim::run::{Keep, Outcome, Run};
use rayon::prelude::*;

use crate::catalogue::procedure_of;
use crate::shared::copies::refuse_copies;
use crate::shared::pending_events::PendingEvents;
use crate::shared::{Abort, Evaluation, ProvingGround, RunRecord};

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
    let simulate = |run: &Run| {
        let Some(table) = &run.scenario.procedure else {
            return exec::run_one(software, run);
        };
        let procedure = procedure_of(&table.kind);
        let is_reported = run.keep_trace != Keep::Nothing;
        let mut ground = ProvingGround::new(software, run.scenario.basis(), is_reported);
        let mut evaluation = Evaluation::new(procedure, is_reported);
        let ended = match run.scenario.why_not_applicable(software.describe()) {
            Some(cause) => Err(Abort::NotApplicable(cause)),
            None => procedure.simulate(&mut ground, &mut evaluation),
        };
        evaluation.note(ground.disclaimer());
        if let Some(label) = ground.failed_run() {
            evaluation.show_run(label);
        }
        let outcome =
            evaluation.conclude(&run.scenario.check, ended, &|label| ground.repeat(label));
        ground.add_totals(outcome)
    };
    runs.par_iter()
        .with_max_len(1)
        .enumerate()
        .for_each(|(index, run)| done(index, simulate(run)));
}

/// The outcome of the procedure of `scenario`, if it has one, with measured `logs` as its runs.
pub fn judge(scenario: &Scenario, logs: &[RunRecord]) -> Option<Outcome> {
    let procedure = procedure_of(&scenario.procedure.as_ref()?.kind);
    let mut evaluation = Evaluation::new(procedure, true);
    let ended = match logs {
        [] => Err(Abort::Error("there is no log".into())),
        _ => refuse_copies(logs)
            .and_then(|()| procedure.evaluate(&scenario.basis(), logs, &mut evaluation)),
    };
    evaluation
        .note("This evaluation is not type approval, and does not verify the test conditions.");
    let log_of = |label: &str| logs.iter().find(|log| log.label == label).cloned();
    let mut outcome = evaluation.conclude(&scenario.check, ended, &log_of);
    (outcome.skipped_checks).extend(PendingEvents::of(scenario).skipped_for_logs());
    Some(outcome)
}
