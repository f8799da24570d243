//! Steps in the rows of a run: their columns, and when each gives way to the next.

use brakebench_expr::{Compiler, Output, Program, truth};
use brakebench_interface::{Clock, seconds};
use brakebench_logs::Trace;
use brakebench_scenarios::{Condition, Scenario, Step};

use crate::judge::{Columns, within_step};

/// The columns of a run with the steps of `scenario`.
pub fn columns(scenario: &Scenario) -> Vec<String> {
    let common = [Step::NUMBER_COLUMN, Step::TIME_COLUMN].map(String::from);
    (common.into_iter().filter(|_| !scenario.step.is_empty()))
        .chain(scenario.steps().map(|step| Step::column(&step.name)))
        .collect()
}

/// The rows of `log` up to the end of the last step, with the steps' columns, and whether it has that end.
///
/// The first step begins with the first row, and each ends as it would in a run.
pub fn mark_steps(scenario: &Scenario, mut log: Trace) -> (Trace, bool) {
    let own = columns(scenario);
    if own.is_empty() {
        return (log, true);
    }
    log.retain_columns(|name| !own.iter().any(|own| own == name));
    let names = [log.columns(), &own].concat();
    let period_us = Columns::of(&log).period_us;
    let row_of = Columns {
        names: &names,
        period_us,
    };
    let mut sequence = Sequence::new(scenario, row_of).expect("there are steps");
    let (mut marked, mut row) = (Trace::new(&names), vec![0.0; names.len()]);
    for (logged, time_us) in log.rows().zip((0..).map(|row| row * period_us)) {
        sequence.fill(time_us, &mut row).copy_from_slice(&logged);
        marked.push_row(&row);
        if sequence.ends_with(time_us, &row) && sequence.move_on(time_us).is_none() {
            return (marked, true);
        }
    }
    (marked, false)
}

/// Where a run stands in its steps.
pub struct Sequence<'a> {
    /// Each step and group, with its `until` if it has one that the rows can show.
    declared: Vec<(&'a Step, Option<Output>)>,
    /// The places among those of each step of the run, and of its group.
    order: Vec<[usize; 2]>,
    program: Program,
    running: usize,
    began_us: i64,
}

impl<'a> Sequence<'a> {
    /// At the first step, if there is one.
    pub fn new(scenario: &'a Scenario, row: Columns<'_>) -> Option<Box<Self>> {
        scenario.step.first()?;
        let mut compiler = Compiler::new(row.names, row.period_us, scenario.scope());
        let mut until = |step: &Step| {
            step.until.first()?;
            let conditions = Vec::from_iter(step.until.iter().map(Condition::expression));
            within_step(&mut compiler, Some(&step.name), |compiler| {
                compiler.all(&conditions, None)
            })
            .ok()
        };
        let declared = Vec::from_iter(scenario.steps().map(|step| (step, until(step))));
        let place = |step: &Step| {
            let place = declared
                .iter()
                .position(|(known, _)| std::ptr::eq(*known, step));
            place.expect("a run has only declared steps")
        };
        Some(Box::new(Self {
            order: scenario.sequence().map(|pair| pair.map(place)).collect(),
            declared,
            program: compiler.into_program(),
            running: 0,
            began_us: 0,
        }))
    }

    /// The step that runs.
    pub fn step(&self) -> &'a Step {
        self.declared[self.order[self.running][0]].0
    }

    /// Fills the end of `row`, and returns what comes before.
    pub fn fill<'r>(&self, time_us: i64, row: &'r mut [f64]) -> &'r mut [f64] {
        let (before, own) = row.split_at_mut(row.len() - 2 - self.declared.len());
        own.fill(0.0);
        (own[0], own[1]) = ((self.running + 1) as f64, seconds(time_us - self.began_us));
        for place in self.order[self.running] {
            own[2 + place] = 1.0;
        }
        before
    }

    /// Takes each whole `row`, and says whether it is the last of its step.
    pub fn ends_with(&mut self, time_us: i64, row: &[f64]) -> bool {
        self.program.push(row);
        self.program.advance();
        let (step, until) = self.declared[self.order[self.running][0]];
        until.is_some_and(|until| truth(self.program.values(until)[0]) == Some(true))
            || (step.for_s).is_some_and(|for_s| time_us - self.began_us >= Clock::micros(for_s))
    }

    /// Begins the next step, unless that was the last.
    pub fn move_on(&mut self, time_us: i64) -> Option<&'a Step> {
        self.order.get(self.running + 1)?;
        (self.running, self.began_us) = (self.running + 1, time_us);
        Some(self.step())
    }
}
