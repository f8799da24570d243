//! A temporal formula, judged at time 0.
//!
//! Its outermost temporal operators are needed at that time only. So they are no streams but
//! [`Sweep`]s, which keep no rows and note where they were decided.

mod sweep;
mod triggers;

use std::collections::HashMap;

use crate::compile::{Stretch, Value, Wheel};
use crate::robustness::{self, TRUE, UNKNOWN, greater, lesser};
use crate::syntax::{Operator, Term};
use crate::{Compiler, Expression, Output, Program, Unbound};
use sweep::Sweep;
use triggers::Premises;

/// How a formula ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// It holds.
    Holds {
        /// Its robustness.
        margin: f64,
    },
    /// It does not hold.
    Broken {
        /// Its robustness.
        margin: f64,
        /// The text of the part that failed first.
        part: String,
        /// When that was due.
        time_us: i64,
    },
    /// It holds, but only because this never occurred.
    Untriggered(String),
    /// The rows do not decide it.
    Undecided {
        /// The text of the part that is open first.
        part: String,
        /// When that was due.
        time_us: i64,
        /// Whether its window reaches beyond the rows. If not, a signal had no value.
        is_cut_short: bool,
    },
}

/// The state of one formula, whose streams a [`Program`] evaluates.
#[derive(Clone, Debug)]
pub struct Formula {
    sweeps: Vec<Sweep>,
    logic: Logic,
    triggers: Triggers,
}

/// What must occur for a formula to say anything, as text and as the place of a sweep.
type Triggers = Vec<(String, usize)>;

/// How the sweeps' results combine.
#[derive(Clone, Debug)]
enum Logic {
    Sweep(usize),
    /// Of a part that looks ahead, and so fails later than the row in which it is asked.
    Ahead(usize, Due),
    Not(Box<Self>, String),
    All(Vec<Self>),
    Any(Vec<Self>),
}

/// When a part that looks ahead is seen to fail.
#[derive(Clone, Copy, Debug)]
enum Due {
    /// At the end of its window.
    AfterUs(i64),
    /// Where this sweep first meets its goal, if it does.
    At(usize),
}

/// A robustness, with the part and time that account for it unless it holds.
struct Account<'a> {
    robustness: f64,
    part: &'a str,
    time_us: i64,
    is_cut_short: bool,
}

struct Builder<'a, 'b: 'a> {
    compiler: &'a mut Compiler<'b>,
    expression: &'a Expression,
    wheel: Wheel<'a>,
    start_us: i64,
    sweeps: Vec<Sweep>,
    /// Those of each derived signal so far, as a chain may name its last any number of times.
    followed: HashMap<String, Premises>,
}

impl Formula {
    /// `expression` with `wheel` for each `*`, on rows of which the first is at `start_us`.
    pub fn new(
        compiler: &mut Compiler<'_>,
        expression: &Expression,
        wheel: Option<&str>,
        start_us: i64,
    ) -> Result<Self, Unbound> {
        let mut builder = Builder::new(compiler, expression, wheel, start_us);
        let root = &expression.root;
        let (logic, triggers) = match builder.compiler.stretch {
            Some(stretch) => builder.in_each(stretch, root)?,
            None => (builder.logic(root)?, builder.outer_triggers(root)?),
        };
        Ok(Self {
            sweeps: builder.sweeps,
            logic,
            triggers,
        })
    }

    /// What holds unless an implication in `expression` is never triggered in the `judged` rows,
    /// if it has one.
    pub fn of_premises(
        compiler: &mut Compiler<'_>,
        expression: &Expression,
        wheel: Option<&str>,
        judged: Output,
    ) -> Result<Option<Self>, Unbound> {
        let (mut builder, root) = (
            Builder::new(compiler, expression, wheel, 0),
            &expression.root,
        );
        let premises = builder.triggers(root, wheel)?;
        if premises.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            triggers: builder.under(Value::Stream(judged), root, premises),
            logic: Logic::Sweep(builder.sweep(root, [Value::TRUE; 2], None, false)),
            sweeps: builder.sweeps,
        }))
    }

    /// Takes in what `program` gave in its last advance.
    pub fn observe(&mut self, program: &Program) {
        (self.sweeps.iter_mut()).for_each(|sweep| sweep.observe(program));
    }

    /// The result, once it has observed the program's finish.
    pub fn conclude(&self) -> Finding {
        let account = self.account(&self.logic);
        let (margin, part, time_us) = (
            robustness::margin(account.robustness),
            account.part.to_owned(),
            account.time_us,
        );
        let mut triggers = self.triggers.iter();
        let idle = triggers.find(|(_, sweep)| self.sweeps[*sweep].account().robustness <= UNKNOWN);
        match (robustness::truth(account.robustness), idle) {
            (Some(true), None) => Finding::Holds { margin },
            (Some(true), Some((trigger, _))) => Finding::Untriggered(trigger.clone()),
            (Some(false), _) => Finding::Broken {
                margin,
                part,
                time_us,
            },
            (None, _) => Finding::Undecided {
                part,
                time_us,
                is_cut_short: account.is_cut_short,
            },
        }
    }

    fn account_when<'a>(&self, due: Due, asked: Account<'a>) -> Account<'a> {
        let time_us = match due {
            _ if asked.robustness >= UNKNOWN => asked.time_us,
            Due::AfterUs(window_us) => asked.time_us + window_us,
            Due::At(place) => match self.sweeps[place].account() {
                seen if seen.robustness > UNKNOWN => seen.time_us,
                _ => asked.time_us,
            },
        };
        Account { time_us, ..asked }
    }

    fn account<'a>(&'a self, logic: &'a Logic) -> Account<'a> {
        let (parts, start, join): (_, _, fn(f64, f64) -> f64) = match logic {
            Logic::Sweep(place) => return self.sweeps[*place].account(),
            Logic::Ahead(place, due) => {
                return self.account_when(*due, self.sweeps[*place].account());
            }
            Logic::Not(inner, part) => {
                let inner = self.account(inner);
                return Account {
                    robustness: -inner.robustness,
                    part,
                    ..inner
                };
            }
            Logic::All(parts) => (parts, TRUE, lesser),
            Logic::Any(parts) => (parts, -TRUE, greater),
        };
        let accounts = Vec::from_iter(parts.iter().map(|part| self.account(part)));
        let robustness = accounts
            .iter()
            .map(|part| part.robustness)
            .fold(start, join);
        let truth = robustness::truth;
        let alike =
            (accounts.into_iter()).filter(|part| truth(part.robustness) == truth(robustness));
        // All fail with the first of them, and alternatives with the last.
        let culprit = match logic {
            Logic::All(_) => alike.min_by_key(|part| part.time_us),
            _ => alike.max_by_key(|part| part.time_us),
        };
        Account {
            robustness,
            ..culprit.expect("the result is that of some part")
        }
    }
}

impl<'a, 'b> Builder<'a, 'b> {
    fn new(
        compiler: &'a mut Compiler<'b>,
        expression: &'a Expression,
        wheel: Wheel<'a>,
        start_us: i64,
    ) -> Self {
        Self {
            compiler,
            expression,
            wheel,
            start_us,
            sweeps: Vec::new(),
            followed: HashMap::new(),
        }
    }

    fn condition(&mut self, term: &Term) -> Result<Value, Unbound> {
        self.compiler.as_condition(term, self.wheel)
    }

    /// Adds a sweep for `part`, and returns its place.
    fn sweep(
        &mut self,
        part: &Term,
        values: [Value; 2],
        rows: Option<[usize; 2]>,
        is_negated: bool,
    ) -> usize {
        let words = self.expression.words_of(part);
        let sweep = Sweep::new(self.compiler, values, rows, self.start_us);
        let lag = self.lag(part);
        self.sweeps.push(sweep.of_part(words, lag, is_negated));
        self.sweeps.len() - 1
    }

    /// How many rows `term` may look ahead in windows that the end of the run can cut short.
    fn lag(&self, term: &Term) -> usize {
        let inner = term.operands.iter().map(|operand| self.lag(operand));
        match (inner.max().unwrap_or(0), self.compiler.rows_of(term)) {
            (inner, _) if !term.looks_ahead() => inner,
            (inner, Ok(Some([_, far]))) => inner.saturating_add(far),
            (0, _) => 0,
            _ => usize::MAX,
        }
    }

    fn logic(&mut self, term: &Term) -> Result<Logic, Unbound> {
        let (operands, rows) = (&term.operands, self.compiler.rows_of(term)?);
        let looks_ahead = term.all().into_iter().any(Term::looks_ahead);
        Ok(match term.operator {
            Operator::And if looks_ahead => {
                Logic::All(vec![self.logic(&operands[0])?, self.logic(&operands[1])?])
            }
            Operator::Or if looks_ahead => {
                Logic::Any(vec![self.logic(&operands[0])?, self.logic(&operands[1])?])
            }
            Operator::Not if looks_ahead => self.negation(&operands[0], term)?,
            Operator::Implies if looks_ahead => Logic::Any(vec![
                self.negation(&operands[0], term)?,
                self.logic(&operands[1])?,
            ]),
            Operator::Always => self.always(&operands[0], Value::TRUE, rows)?,
            Operator::Eventually => {
                let goal = self.condition(&operands[0])?;
                Logic::Sweep(self.sweep(term, [goal, Value::TRUE], rows, false))
            }
            Operator::Until => {
                let values = [self.condition(&operands[1])?, self.condition(&operands[0])?];
                Logic::Sweep(self.sweep(term, values, rows, false))
            }
            _ => {
                let now = self.condition(term)?;
                Logic::Sweep(self.sweep(term, [now, Value::TRUE], Some([0, 0]), false))
            }
        })
    }

    /// That `term` holds in each of the `rows` in which `premise` does.
    fn always(
        &mut self,
        term: &Term,
        premise: Value,
        rows: Option<[usize; 2]>,
    ) -> Result<Logic, Unbound> {
        let mut all = Vec::new();
        for (part, premise) in self.parts(term, premise)? {
            let holds = self.condition(part)?;
            let holds = self.compiler.implies(premise, holds);
            let broken = self.compiler.not(holds);
            let place = self.sweep(part, [broken, Value::TRUE], rows, true);
            all.push(match self.due(part, premise, rows.is_none())? {
                Some(due) => Logic::Ahead(place, due),
                None => Logic::Sweep(place),
            });
        }
        Ok(Logic::All(all))
    }

    /// When `part` fails, if it is asked where `premise` holds: in the whole run, or in some window.
    fn due(&mut self, part: &Term, premise: Value, is_whole: bool) -> Result<Option<Due>, Unbound> {
        let (operands, rows) = (&part.operands, self.compiler.rows_of(part)?);
        let binds = match (&part.operator, rows) {
            (Operator::Eventually | Operator::Next, Some([_, far])) => {
                return Ok(Some(Due::AfterUs(far as i64 * self.compiler.period_us())));
            }
            (Operator::Always, _) if is_whole => {
                self.compiler.reaches([premise, Value::TRUE], rows, false)
            }
            (Operator::Until, None) if is_whole => {
                let goal = self.condition(&operands[1])?;
                let waits = self.compiler.not(goal);
                let begins = self.compiler.and(premise, waits);
                self.compiler.reaches([begins, waits], None, false)
            }
            _ => return Ok(None),
        };
        let kept = self.condition(&operands[0])?;
        let lapses = self.compiler.not(kept);
        let fails = self.compiler.and(binds, lapses);
        Ok(Some(Due::At(self.sweep(
            part,
            [fails, Value::TRUE],
            None,
            false,
        ))))
    }

    /// The logic and the triggers of a `term` that is judged in the first row of each stretch.
    fn in_each(&mut self, stretch: Stretch, term: &Term) -> Result<(Logic, Triggers), Unbound> {
        let (body, premise) = match (&term.operator, term.window_s) {
            // Judged row by row, it can say in which it failed.
            (Operator::Always, None) => (&term.operands[0], stretch.covers),
            _ => (term, self.compiler.and(stretch.covers, stretch.changes)),
        };
        let mut triggers = vec![("its step".to_owned(), Value::TRUE)];
        triggers.extend(self.triggers(body, self.wheel)?);
        let triggers = self.under(premise, body, triggers);
        Ok((self.always(body, premise, None)?, triggers))
    }

    /// Sweeps for whether each of the `triggers` of `term` ever occurs together with `premise`.
    fn under(&mut self, premise: Value, term: &Term, triggers: Vec<(String, Value)>) -> Triggers {
        Vec::from_iter(triggers.into_iter().map(|(words, occurs)| {
            let occurs = self.compiler.and(premise, occurs);
            (words, self.sweep(term, [occurs, Value::TRUE], None, false))
        }))
    }

    fn negation(&mut self, inner: &Term, part: &Term) -> Result<Logic, Unbound> {
        Ok(Logic::Not(
            self.logic(inner)?.into(),
            self.expression.words_of(part),
        ))
    }

    /// The parts of `term` that must each hold, with their premises, so that a failure can name its own.
    fn parts<'t>(
        &mut self,
        term: &'t Term,
        premise: Value,
    ) -> Result<Vec<(&'t Term, Value)>, Unbound> {
        Ok(match (&term.operator, &term.operands[..]) {
            (Operator::And, [one, other]) => {
                [self.parts(one, premise)?, self.parts(other, premise)?].concat()
            }
            (Operator::Implies, [further, conclusion]) => {
                let further = self.condition(further)?;
                let premise = self.compiler.and(premise, further);
                self.parts(conclusion, premise)?
            }
            _ => vec![(term, premise)],
        })
    }
}
