//! What must occur for a formula to say anything: the premise of each implication, where it is read.

use std::mem::replace;

use super::{Builder, Triggers};
use crate::compile::{Value, Wheel};
use crate::syntax::{Operator, Term};
use crate::{Unbound, of_wheel};

/// A chain of derived signals could double them with each link.
const MAX_PREMISES: usize = 1000;

/// The text of each, and in which rows it occurs.
pub(super) type Premises = Vec<(String, Value)>;

fn add_if_new(found: &mut Premises, (words, occurs): (String, Value)) -> Result<(), Unbound> {
    if found.iter().all(|(_, known)| *known != occurs) {
        found.push((words, occurs));
    }
    match found.len() {
        ..=MAX_PREMISES => Ok(()),
        _ => Err(Unbound::TooManyPremises(MAX_PREMISES)),
    }
}

impl Builder<'_, '_> {
    /// The triggers of a `term` that is judged at time 0, as sweeps.
    pub(super) fn outer_triggers(&mut self, term: &Term) -> Result<Triggers, Unbound> {
        let mut found = Vec::new();
        let mut add = |this: &mut Self, triggers: Premises, rows| {
            for (words, occurs) in triggers {
                found.push((words, this.sweep(term, [occurs, Value::TRUE], rows, false)));
            }
        };
        match term.operator {
            Operator::And | Operator::Or | Operator::Not => {
                let each = term
                    .operands
                    .iter()
                    .map(|operand| self.outer_triggers(operand));
                return Ok(each.collect::<Result<Vec<_>, _>>()?.concat());
            }
            Operator::Always | Operator::Eventually | Operator::Until => {
                for (place, operand) in term.operands.iter().enumerate() {
                    let (triggers, rows) = (
                        self.triggers(operand, self.wheel)?,
                        self.reach(term, place)?,
                    );
                    add(self, triggers, rows);
                }
            }
            _ => {
                let triggers = self.triggers(term, self.wheel)?;
                add(self, triggers, Some([0, 0]));
            }
        }
        Ok(found)
    }

    /// The rows in which the temporal `term` reads its operand at `place`.
    fn reach(&self, term: &Term, place: usize) -> Result<Option<[usize; 2]>, Unbound> {
        let is_meanwhile = place + 1 < term.operands.len();
        let rows = self.compiler.rows_of(term)?;
        Ok(rows.map(|[near, far]| [if is_meanwhile { 0 } else { near }, far]))
    }

    /// For each premise within `term`, whether it holds in some row on which the term rests.
    pub(super) fn triggers(&mut self, term: &Term, wheel: Wheel<'_>) -> Result<Premises, Unbound> {
        use Operator as O;
        let mut found = Vec::new();
        if let (O::Implies, [premise, conclusion]) = (&term.operator, &term.operands[..]) {
            let holds = self.compiler.as_condition(premise, wheel)?;
            found.push((format!("`{}`", self.expression.words_of(premise)), holds));
            for (words, occurs) in self.triggers(conclusion, wheel)? {
                found.push((words, self.compiler.and(holds, occurs)));
            }
            for inner in self.triggers(premise, wheel)? {
                add_if_new(&mut found, inner)?;
            }
            return Ok(found);
        }
        if let O::Signal(name) = &term.operator {
            return self.triggers_of_signal(of_wheel(name, wheel));
        }
        if let O::OverWheels(_) = term.operator {
            for wheel in self.compiler.scope().wheels_if(true) {
                found.extend(self.triggers(&term.operands[0], wheel)?);
            }
            return Ok(found);
        }
        if let (O::Historically, rows @ Some([(1..), _])) =
            (&term.operator, self.compiler.rows_of(term)?)
        {
            let has_rows = self.compiler.reaches([Value::TRUE; 2], rows, false);
            found.push((
                format!(
                    "a row in the window of `{}`",
                    self.expression.words_of(term)
                ),
                has_rows,
            ));
        }
        let is_temporal =
            term.looks_ahead() || matches!(term.operator, O::Once | O::Historically | O::Since);
        for (place, operand) in term.operands.iter().enumerate() {
            for (words, mut occurs) in self.triggers(operand, wheel)? {
                if is_temporal {
                    let rows = self.reach(term, place)?;
                    occurs = self
                        .compiler
                        .reaches([occurs, Value::TRUE], rows, term.looks_ahead());
                } else {
                    occurs = self.compiler.remembered(occurs, term, place, wheel)?;
                }
                add_if_new(&mut found, (words, occurs))?;
            }
        }
        Ok(found)
    }

    /// Those within a derived signal, so that naming a part of a formula changes nothing.
    fn triggers_of_signal(&mut self, name: String) -> Result<Premises, Unbound> {
        if let Some(known) = self.followed.get(&name) {
            return Ok(known.clone());
        }
        let scope = self.compiler.scope();
        let Some((place, wheel)) = scope.find(&name) else {
            return Ok(Vec::new());
        };
        // This ends a circle of signals.
        self.followed.insert(name.clone(), Vec::new());
        let definition = &scope.signals[place].expression;
        let (outer, stretch) = (
            replace(&mut self.expression, definition),
            self.compiler.stretch.take(),
        );
        let found = self.triggers(&definition.root, wheel);
        (self.expression, self.compiler.stretch) = (outer, stretch);
        found.inspect(|found| _ = self.followed.insert(name, found.clone()))
    }
}
