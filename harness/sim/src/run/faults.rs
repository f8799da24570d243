//! Faults in the rows of a run: their columns and their conditions.

use brakebench_scenarios::{Fault, FaultKind};

use crate::judge::{Columns, When};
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
    conditions: Vec<(usize, When)>,
}

impl Triggers {
    /// A condition on a missing signal never holds.
    pub fn new(faults: &[Fault], row: Columns<'_>) -> Self {
        let waiting = faults.iter().enumerate();
        let waiting = waiting.filter(|(_, fault)| !fault.when.is_empty());
        Self {
            first_column: row.names.len() - columns(faults).len(),
            conditions: waiting
                .filter_map(|(index, fault)| Some((index, When::new(row, &fault.when).ok()?)))
                .collect(),
        }
    }

    /// Completes a `row` whose other columns are filled.
    pub fn observe(&self, faults: &mut Faults, row: &mut [f64]) {
        let flags = [faults.active().any(|active| active)].into_iter();
        let flags = flags.chain(faults.active()).chain([faults.skip_tick()]);
        for (cell, flag) in row[self.first_column..].iter_mut().zip(flags) {
            *cell = flag.into();
        }
        for (index, when) in &self.conditions {
            if when.holds(row) == Some(true) {
                faults.trigger(*index);
            }
        }
    }
}
