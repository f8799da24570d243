//! The checks and the scenario's own metrics, on one program.

use brakebench_expr::{Compiler, Output, Program, Scope, Unbound};
use brakebench_reports::{Absence, Better, CheckResult, Metric};
use brakebench_scenarios::{Check, Improves, OwnMetric, Scenario, Step};

use super::Columns;
use super::check::Monitor;

/// What a scenario asks of rows.
#[derive(Clone, Copy, Debug)]
pub struct Criteria<'a> {
    /// Its derived signals and wheels.
    pub scope: Scope<'a>,
    /// Its own metrics.
    pub metrics: &'a [OwnMetric],
    /// Its checks.
    pub checks: &'a [Check],
}

impl<'a> Criteria<'a> {
    /// All those of `scenario`.
    pub fn of(scenario: &'a Scenario) -> Self {
        Self {
            scope: scenario.scope(),
            metrics: &scenario.metric,
            checks: &scenario.check,
        }
    }

    /// Nothing but `checks`, for four wheels.
    pub fn of_checks(checks: &'a [Check]) -> Self {
        Self {
            scope: Scope::PLAIN,
            metrics: &[],
            checks,
        }
    }
}

/// The direction of a scenario's own metric, as results state it.
pub fn better(metric: &OwnMetric) -> Better {
    match metric.better {
        Improves::Lower => Better::Lower,
        Improves::Higher => Better::Higher,
        Improves::Neither => Better::Neither,
    }
}

/// Compiles for the rows of the `step` of this name, or else for all.
pub fn within_step<'a, T>(
    compiler: &mut Compiler<'a>,
    step: Option<&str>,
    compile: impl FnOnce(&mut Compiler<'a>) -> Result<T, Unbound>,
) -> Result<T, Unbound> {
    match step {
        Some(name) => compiler.within([&Step::column(name), Step::NUMBER_COLUMN], compile),
        None => compile(compiler),
    }
}

#[derive(Clone)]
pub struct Expressions {
    program: Program,
    /// The time of the first row that waits in it.
    waiting_since_us: i64,
    period_us: i64,
    monitors: Vec<Monitor>,
    /// Each with its value so far.
    metrics: Vec<(Metric, Option<Output>)>,
}

impl Expressions {
    /// For rows of which the first is at `start_us`.
    pub fn new(columns: Columns<'_>, criteria: Criteria<'_>, start_us: i64) -> Self {
        let mut compiler = Compiler::new(columns.names, columns.period_us, criteria.scope);
        let checks = criteria.checks.iter();
        let mut monitors =
            Vec::from_iter(checks.map(|check| Monitor::new(&mut compiler, check, start_us)));
        let mut metrics = Vec::new();
        for (own, expression) in
            (criteria.metrics.iter()).filter_map(|own| Some((own, own.expr.as_ref()?)))
        {
            for (name, wheel) in criteria.scope.expand(&own.name) {
                let output = compiler.number(expression, wheel);
                let value = Err(match &output {
                    Ok(_) => "there are no rows".into(),
                    Err(Unbound::Missing(signal)) => Absence::MissingSignal(signal.clone()),
                    Err(unbound) => unbound.to_string().into(),
                });
                if let Ok(output) = output {
                    monitors
                        .iter_mut()
                        .for_each(|monitor| monitor.follow(&name, output));
                }
                let better = better(own);
                metrics.push((
                    Metric {
                        name,
                        value,
                        better,
                    },
                    output.ok(),
                ));
            }
        }
        Self {
            program: compiler.into_program(),
            waiting_since_us: start_us,
            period_us: columns.period_us,
            monitors,
            metrics,
        }
    }

    #[inline]
    pub fn observe(&mut self, row: &[f64]) {
        if self.program.push(row) == Program::BLOCK {
            self.program.advance();
            self.take_block();
        }
    }

    fn take_block(&mut self) {
        for monitor in &mut self.monitors {
            monitor.observe(&self.program, self.waiting_since_us, self.period_us);
        }
        self.waiting_since_us += Program::BLOCK as i64 * self.period_us;
        for (metric, output) in &mut self.metrics {
            match output.and_then(|output| self.program.values(output).last()) {
                Some(value) if value.is_finite() => metric.value = Ok(value + 0.0),
                Some(_) => metric.value = Err("its expression has no value in the last row".into()),
                None => {}
            }
        }
    }

    /// Adds the scenario's own metrics to `metrics`, and gives each check's result.
    pub fn conclude(mut self, metrics: &mut Vec<Metric>) -> Vec<CheckResult> {
        self.program.finish();
        self.take_block();
        metrics.extend(self.metrics.into_iter().map(|(metric, _)| metric));
        (self.monitors.iter())
            .map(|monitor| monitor.conclude(metrics))
            .collect()
    }
}
