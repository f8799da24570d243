//! What a procedure must provide, and why one may end early.

use brakebench_scenarios::Scenario;
use brakebench_sim::judge::MetricKind;

use super::clauses::Coverage;
use super::evaluation::Evaluation;
use super::proving_ground::ProvingGround;
use super::record::RunRecord;

/// What one kind of procedure does. It is implemented for the table of that kind's keys.
pub trait TestProcedure {
    /// Every metric that it measures, the most important first. A name means one thing in all kinds.
    fn metrics(&self) -> &'static [MetricKind];

    /// The clauses that it is there for, and those of its regulation that no procedure tests.
    fn coverage(&self) -> Coverage {
        Coverage::default()
    }

    /// Simulates its runs on `ground`, and writes what they show into `evaluation`.
    fn simulate(
        &self,
        ground: &mut ProvingGround<'_>,
        evaluation: &mut Evaluation,
    ) -> Result<(), Abort>;

    /// Writes into `evaluation` what measured `logs` of the car in `basis` show.
    fn evaluate(
        &self,
        _basis: &Scenario,
        _logs: &[RunRecord],
        _: &mut Evaluation,
    ) -> Result<(), Abort> {
        Err(Abort::Error(
            "this procedure cannot be applied to logs".into(),
        ))
    }
}

/// Why a procedure ends early.
#[derive(Debug)]
pub enum Abort {
    /// This run could not be completed, which makes the procedure an error.
    RunError(String, Box<RunRecord>),
    /// The procedure cannot be carried out at all; also an error.
    Error(String),
    /// The runs do not show what the procedure needs, which fails it.
    InvalidTest(String),
    /// The procedure says nothing about this car or controller.
    NotApplicable(String),
}
