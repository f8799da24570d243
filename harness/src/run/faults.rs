//! Faults in the rows of a run: their columns, their conditions, and whether they ever started.

use brakebench_reports::quantity;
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

/// The faults that no row has shown as active yet, each with its column.
pub struct Unstarted<'a>(Vec<(usize, &'a Fault)>);

impl<'a> Unstarted<'a> {
    pub fn new(faults: &'a [Fault], row: Columns<'_>) -> Self {
        let bind = |fault: &'a Fault| Some((row.find(&fault.column())?, fault));
        Self(faults.iter().filter_map(bind).collect())
    }

    pub fn observe(&mut self, row: &[f64]) {
        self.0.retain(|&(column, _)| row[column] == 0.0);
    }

    /// A run in which a fault never started has not tested what it was meant to.
    pub fn complaint(&self) -> Option<String> {
        let (_, fault) = self.0.first()?;
        let mut awaited = vec![When::describe(&fault.when)];
        awaited
            .extend((fault.at_s > 0.0).then(|| format!("time_s ≥ {}", quantity(fault.at_s, "s"))));
        awaited.retain(|part| !part.is_empty());
        Some(format!(
            "the fault `{}` was not triggered: the run ended before {}",
            fault.name,
            awaited.join(" and ")
        ))
    }
}
