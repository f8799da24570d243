//! The columns that a scenario's expressions add to a trace: its derived signals, and the `expr` of each check.

use brakebench_expr::{Compiler, Output, Program};
use brakebench_logs::Trace;
use brakebench_reports::Subject;
use brakebench_scenarios::Scenario;

use super::check::subject_name;
use super::{Columns, within_step};

/// Extends rows by those columns.
pub struct TracedExpressions {
    program: Program,
    outputs: Vec<Output>,
    /// Of the extended rows.
    pub names: Vec<String>,
    row: Vec<f64>,
}

impl TracedExpressions {
    /// What rests on a signal that the rows lack gets no column.
    pub fn new(scenario: &Scenario, columns: Columns<'_>) -> Self {
        let scope = scenario.scope();
        let mut wanted = Vec::new();
        for signal in scope.signals {
            wanted.extend(
                (scope.expand(&signal.name))
                    .map(|(name, wheel)| (name, &signal.expression, wheel, None)),
            );
        }
        for check in &scenario.check {
            if let Some(expression) = check
                .expr
                .as_ref()
                .filter(|expr| expr.as_signal().is_none())
            {
                let wheels = scope.wheels_if(check.is_per_wheel()).into_iter();
                wanted.extend(wheels.map(|wheel| {
                    (
                        subject_name(check, wheel),
                        expression,
                        wheel,
                        check.step.as_deref(),
                    )
                }));
            }
        }
        let mut compiler = Compiler::new(columns.names, columns.period_us, scope);
        let (mut names, mut outputs) = (columns.names.to_vec(), Vec::new());
        for (name, expression, wheel, step) in wanted {
            if let Ok(output) = within_step(&mut compiler, step, |within| {
                within.number(expression, wheel)
            }) {
                names.push(name);
                outputs.push(output);
            }
        }
        Self {
            program: compiler.into_program(),
            outputs,
            names,
            row: Vec::new(),
        }
    }

    /// Whether a log's column `name` is one of these, which is then worked out anew.
    pub fn replaces(scenario: &Scenario, name: &str) -> bool {
        let scope = scenario.scope();
        let mut derived = scope
            .signals
            .iter()
            .flat_map(|signal| scope.expand(&signal.name));
        name.starts_with(Subject::CHECK_COLUMN)
            || derived.any(|(own, _)| own.eq_ignore_ascii_case(name))
    }

    /// The next `row`, extended.
    pub fn extend<'a>(&'a mut self, row: &'a [f64]) -> &'a [f64] {
        if self.outputs.is_empty() {
            return row;
        }
        self.program.push(row);
        self.program.advance();
        self.row.clear();
        self.row.extend(row);
        for &output in &self.outputs {
            // A trace must read back as a log, which has a number in every row.
            let value = self.program.values(output)[0] + 0.0;
            self.row.push(if value.is_finite() { value } else { 0.0 });
        }
        &self.row
    }

    /// A whole `trace` of evenly spaced rows, extended.
    pub fn extend_trace(scenario: &Scenario, mut trace: Trace) -> Trace {
        trace.retain_columns(|name| !Self::replaces(scenario, name));
        let mut traced = Self::new(scenario, Columns::of(&trace));
        if traced.outputs.is_empty() {
            return trace;
        }
        let mut extended = Trace::new(&traced.names);
        trace
            .rows()
            .for_each(|row| extended.push_row(traced.extend(&row)));
        extended
    }
}
