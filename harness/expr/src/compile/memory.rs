//! The functions that remember: filters, edges and statistics over time.

use std::f64::consts::TAU;

use super::{Compiled, Compiler, Unbound, Value, Wheel};
use crate::program::{Fold, Operation, Pointwise};
use crate::robustness::FALSE;
use crate::syntax::{Operator, Statistic, Term};

/// The rows that a statistic covers.
#[derive(Clone, Copy)]
struct Coverage {
    /// Whether a row counts.
    counts: Value,
    restarts: Value,
    /// The nearest and the farthest row back.
    window: Option<[usize; 2]>,
}

impl Compiler<'_> {
    pub(super) fn period_s(&self) -> f64 {
        self.period_us as f64 / 1e6
    }

    /// A number of rows, or a sum over rows, times the period. Whole microseconds keep 40 rows of
    /// 5 ms equal to the 0.2 that a user types.
    fn over_time(&mut self, rows: Value) -> Value {
        let micros = self.each(
            Pointwise::Multiply,
            [rows, Value::Constant(self.period_us as f64)],
        );
        self.each(Pointwise::Divide, [micros, Value::Constant(1e6)])
    }

    pub(super) fn delayed(&mut self, value: Value, rows: usize, before: Option<f64>) -> Value {
        let before = before.map(f64::to_bits);
        match rows {
            0 => value,
            _ => self.operate(Operation::Delay { rows, before }, [value]),
        }
    }

    /// The second argument of a filter, or else one period, and as many rows.
    fn setting_and_rows(&self, term: &Term) -> (f64, usize) {
        let setting = match term.operands.get(1).map(|setting| &setting.operator) {
            Some(&Operator::Number(setting)) => setting,
            _ => self.period_s(),
        };
        (setting, (setting / self.period_s()).round() as usize)
    }

    pub(super) fn filtered(&mut self, term: &Term, wheel: Wheel<'_>) -> Compiled {
        let value = self.as_number(&term.operands[0], wheel)?;
        let (setting, rows) = self.setting_and_rows(term);
        Ok(match term.operator {
            Operator::Lowpass => {
                let gain = (1.0 - libm::exp(-TAU * setting * self.period_s())).to_bits();
                self.operate(Operation::Lowpass { gain }, [value])
            }
            Operator::Delay => self.delayed(value, rows, None),
            _ => {
                let earlier = self.delayed(value, rows.max(1), None);
                let change = self.each(Pointwise::Subtract, [value, earlier]);
                let span_s = self.over_time(Value::Constant(rows.max(1) as f64));
                self.each(Pointwise::Divide, [change, span_s])
            }
        })
    }

    /// Nothing holds before the first row, so a condition can rise there but not fall.
    fn edge(&mut self, condition: Value, is_rising: bool) -> Value {
        let before = self.delayed(condition, 1, Some(FALSE));
        let [holds, lacks] = match is_rising {
            true => [condition, before],
            false => [before, condition],
        };
        let lacks = self.not(lacks);
        self.and(holds, lacks)
    }

    pub(super) fn of_event(&mut self, term: &Term, wheel: Wheel<'_>) -> Compiled {
        let [subject, event] = [&term.operands[0], &term.operands[term.operands.len() - 1]];
        let event = self.as_condition(event, wheel)?;
        Ok(match term.operator {
            Operator::Rise => self.edge(event, true),
            Operator::Fall => self.edge(event, false),
            Operator::Duration => {
                let before = self.delayed(event, 1, Some(FALSE));
                let before = self.unless_changed(before, false);
                let lasts = self.and(event, before);
                let (ones, restarts) = (self.each(Pointwise::Indicator, [lasts]), self.not(lasts));
                let rows = self.folded(Fold::Sum, [ones, restarts], None);
                self.over_time(rows)
            }
            _ => {
                let value = self.as_number(subject, wheel)?;
                let known = self.each(Pointwise::Select, [event, value, value]);
                self.folded(Fold::Held, [known, event], None)
            }
        })
    }

    /// `fold` over the last `rows`, or all so far, as they stand `ahead` rows later.
    pub(super) fn slid(
        &mut self,
        fold: Fold,
        [value, condition]: [Value; 2],
        rows: Option<usize>,
        ahead: usize,
    ) -> Value {
        let has_conditions = condition != Value::Constant(fold.empty()[1]);
        let operation = Operation::Window {
            fold,
            rows,
            ahead,
            has_conditions,
        };
        self.operate(
            operation,
            [value, if has_conditions { condition } else { value }],
        )
    }

    /// `fold` over the rows from `window[1]` to `window[0]` back, or over all so far.
    pub(super) fn folded(
        &mut self,
        fold: Fold,
        items: [Value; 2],
        window: Option<[usize; 2]>,
    ) -> Value {
        let rows = window.map(|[near, far]| far - near + 1);
        let folded = self.slid(fold, items, rows, 0);
        self.delayed(
            folded,
            window.map_or(0, |[near, _]| near),
            Some(fold.empty()[0]),
        )
    }

    fn covered(&mut self, fold: Fold, value: Value, coverage: Coverage) -> Value {
        let value = match coverage.counts == Value::TRUE {
            true => value,
            false => {
                let nothing = Value::Constant(fold.empty()[0]);
                self.each(Pointwise::Select, [coverage.counts, value, nothing])
            }
        };
        // A row stands for one period, so a sum leaves out the far end to cover the window's length.
        let window = (coverage.window)
            .map(|[near, far]| [near, far - usize::from(fold == Fold::Sum && far > near)]);
        self.folded(fold, [value, coverage.restarts], window)
    }

    fn coverage(&mut self, term: &Term, wheel: Wheel<'_>) -> Result<Coverage, Unbound> {
        let [when, from] = [1, 2].map(|place| &term.operands[place]);
        let mut coverage = Coverage {
            counts: self.as_condition(when, wheel)?,
            restarts: Value::FALSE,
            window: self.rows_of(term)?,
        };
        if let (Some(stretch), None) = (self.stretch, coverage.window) {
            coverage.restarts = stretch.changes;
        }
        if from.operator != Operator::Absent {
            let from = self.as_condition(from, wheel)?;
            let has_begun = self.once(from, None);
            let begins = self.edge(from, true);
            coverage.restarts = self.each(Pointwise::Max, [coverage.restarts, begins]);
            // A start that is unknown leaves the result unknown until the next.
            let either = self.each(Pointwise::Abs, [coverage.restarts]);
            let counts = self.and(coverage.counts, has_begun);
            coverage.counts = self.each(Pointwise::BothKnown, [counts, either]);
        }
        Ok(coverage)
    }

    /// Whether `occurs` holds in any of the rows from which `term` remembers its operand at `place`.
    pub(crate) fn remembered(
        &mut self,
        occurs: Value,
        term: &Term,
        place: usize,
        wheel: Wheel<'_>,
    ) -> Compiled {
        use Operator as O;
        let (_, rows) = self.setting_and_rows(term);
        Ok(match (&term.operator, place) {
            (O::Delay | O::Prev, _) => self.delayed(occurs, rows, None),
            (O::Rate | O::Rise | O::Fall, _) => {
                let earlier = self.delayed(occurs, rows.max(1), None);
                self.each(Pointwise::Max, [occurs, earlier])
            }
            (O::Duration, _) => {
                let lasts = self.as_condition(&term.operands[0], wheel)?;
                self.reaches([occurs, lasts], None, false)
            }
            (O::At, 0) => {
                let event = self.as_condition(&term.operands[1], wheel)?;
                let since = [self.and(occurs, event), self.not(event)];
                self.folded(Fold::Since, since, None)
            }
            (O::Statistic(_), 0) => {
                let coverage = self.coverage(term, wheel)?;
                let since = [
                    self.and(occurs, coverage.counts),
                    self.not(coverage.restarts),
                ];
                self.folded(Fold::Since, since, coverage.window)
            }
            (O::Statistic(_) | O::At | O::Lowpass, _) => self.once(occurs, self.rows_of(term)?),
            _ => occurs,
        })
    }

    pub(super) fn statistic(
        &mut self,
        statistic: Statistic,
        term: &Term,
        wheel: Wheel<'_>,
    ) -> Compiled {
        let (subject, coverage) = (&term.operands[0], self.coverage(term, wheel)?);
        let value = match statistic {
            Statistic::Count | Statistic::Frequency => {
                let event = self.as_condition(subject, wheel)?;
                let rise = self.edge(event, true);
                self.each(Pointwise::Indicator, [rise])
            }
            _ => self.as_number(subject, wheel)?,
        };
        // A sum per unit, where so many `units` make so many `rows`.
        let mean = |this: &mut Self, value, [units, rows]: [f64; 2]| {
            let sum = this.covered(Fold::Sum, value, coverage);
            let covered = this.covered(Fold::Sum, Value::Constant(1.0), coverage);
            let sum = this.each(Pointwise::Multiply, [sum, Value::Constant(rows)]);
            let covered = this.each(Pointwise::Multiply, [covered, Value::Constant(units)]);
            this.each(Pointwise::Divide, [sum, covered])
        };
        // The highest of no rows is infinite, which arithmetic could turn into a number again.
        let highest = |this: &mut Self, value| {
            let highest = this.covered(Fold::Highest, value, coverage);
            let is_finite = this.each(Pointwise::Flag, [highest]);
            this.each(Pointwise::Select, [is_finite, highest, highest])
        };
        Ok(match statistic {
            Statistic::Highest => highest(self, value),
            Statistic::Lowest => {
                let negated = self.each(Pointwise::Negate, [value]);
                let highest = highest(self, negated);
                self.each(Pointwise::Negate, [highest])
            }
            Statistic::Mean => mean(self, value, [1.0; 2]),
            // A full window has its stated length, so that 12 in a second is 12 Hz at any period.
            Statistic::Frequency => match term.window_s.zip(coverage.window) {
                Some(([from_s, to_s], [near, far])) if near < far => {
                    mean(self, value, [to_s - from_s, (far - near) as f64])
                }
                _ => mean(self, value, [self.period_us as f64, 1e6]),
            },
            Statistic::Rms => {
                let square = self.each(Pointwise::Multiply, [value, value]);
                let mean = mean(self, square, [1.0; 2]);
                self.each(Pointwise::Sqrt, [mean])
            }
            Statistic::Count => self.covered(Fold::Sum, value, coverage),
            Statistic::Integral => {
                let sum = self.covered(Fold::Sum, value, coverage);
                self.over_time(sum)
            }
        })
    }
}
