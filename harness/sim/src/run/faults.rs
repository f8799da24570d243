//! Faults in the rows of a run: their columns and their conditions.

use brakebench_expr::{Compiler, Output, Program, truth};
use brakebench_scenarios::{Condition, Fault, FaultKind, Scenario};

use crate::judge::Columns;
use crate::rig::Faults;

/// The column that is 1 in a tick that the controller missed. Runs that skip none lack it.
pub const SKIPPED_COLUMN: &str = "sensor.tick_skipped";

/// The columns that end the rows of a run with these faults.
pub fn columns(faults: &[Fault]) -> Vec<String> {
    let any = (!faults.is_empty()).then_some(Fault::ANY_COLUMN.into());
    let skips = faults.iter().any(|f| f.kind == FaultKind::SkippedTicks);
    any.into_iter()
        .chain(faults.iter().map(Fault::column))
        .chain(skips.then_some(SKIPPED_COLUMN.into()))
        .collect()
}

/// Writes the faults' columns, and starts the faults that wait for a condition.
pub struct Triggers {
    /// Where in a row the faults' columns begin.
    pub first_column: usize,
    program: Program,
    /// Of the faults that have not started yet.
    conditions: Vec<(usize, Output)>,
}

impl Triggers {
    /// A condition on a missing signal never holds.
    pub fn new(scenario: &Scenario, row: Columns<'_>) -> Self {
        let mut compiler = Compiler::new(row.names, row.period_us, scenario.scope());
        let waiting = scenario.fault.iter().enumerate();
        let conditions = waiting
            .filter(|(_, fault)| !fault.when.is_empty())
            .filter_map(|(index, fault)| {
                let when = Vec::from_iter(fault.when.iter().map(Condition::expression));
                Some((index, compiler.all(&when, None).ok()?))
            });
        Self {
            first_column: row.names.len() - columns(&scenario.fault).len(),
            conditions: conditions.collect(),
            program: compiler.into_program(),
        }
    }

    /// Writes the faults' columns.
    #[inline]
    pub fn mark(&self, faults: &Faults, row: &mut [f64]) {
        let flags = [faults.active().any(|active| active)].into_iter();
        let flags = flags.chain(faults.active()).chain([faults.skip_tick()]);
        for (cell, flag) in row[self.first_column..].iter_mut().zip(flags) {
            *cell = flag.into();
        }
    }

    /// Completes a `row` whose other columns are filled.
    pub fn observe(&mut self, faults: &mut Faults, row: &mut [f64]) {
        self.mark(faults, row);
        if self.conditions.is_empty() {
            return;
        }
        self.program.push(row);
        self.program.advance();
        self.conditions.retain(|&(index, when)| {
            !(truth(self.program.values(when)[0]) == Some(true) && faults.trigger(index))
        });
    }
}
