//! Turns the terms of expressions into the operations of one program. Equal parts are shared.

mod memory;
mod temporal;

use std::collections::HashMap;
use std::hash::BuildHasherDefault;

use rapidhash::fast::RapidHasher;

use crate::program::{Operation, Pointwise, Source};
use crate::syntax::{Operator, Term};
use crate::{Expression, Output, Program, Scope, of_wheel};

/// Why an expression cannot be evaluated on some rows.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unbound {
    /// They lack the column of this name.
    #[error("there is no `{0}` signal")]
    Missing(String),
    /// A window lies between two of them.
    #[error("the window [{from_s}, {to_s}] holds no row, as rows are {period_s} s apart")]
    EmptyWindow {
        /// Its start.
        from_s: f64,
        /// Its end.
        to_s: f64,
        /// The time between rows.
        period_s: f64,
    },
    /// The derived signal of this name is [unfounded](Scope::unfounded).
    #[error("the signal `{0}` rests on itself")]
    Unfounded(String),
    /// With its derived signals, it has more implications than this.
    #[error("it rests on more than {0} implications; split the check")]
    TooManyPremises(usize),
}

/// A number or a robustness in each row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Constant(f64),
    Stream(Output),
}

pub(crate) type Compiled = Result<Value, Unbound>;

/// What `*` stands for, if anything.
pub(crate) type Wheel<'a> = Option<&'a str>;

/// Binds expressions to the columns of evenly spaced rows.
pub struct Compiler<'a> {
    columns: &'a [String],
    period_us: i64,
    scope: Scope<'a>,
    program: Program,
    shared: HashMap<Source, Output, BuildHasherDefault<RapidHasher<'static>>>,
    derived: HashMap<String, Value>,
    /// How many derived signals are being compiled, one within the other.
    chain: usize,
    pub(crate) stretch: Option<Stretch>,
}

/// The stretches of rows to which expressions are confined.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    /// Holds in their rows.
    pub covers: Value,
    /// Holds in the first row of each, and in the row after each.
    pub changes: Value,
}

/// Whether it gives a robustness, and not a number.
fn is_condition(term: &Term) -> bool {
    use Operator as O;
    match &term.operator {
        O::Less | O::AtMost | O::Greater | O::AtLeast | O::Equal | O::Unequal => true,
        O::Not | O::And | O::Or | O::Implies | O::OverWheels(O::And | O::Or) => true,
        O::Rise | O::Fall | O::Once | O::Historically | O::Since => true,
        O::Prev => is_condition(&term.operands[0]),
        _ => term.looks_ahead(),
    }
}

impl<'a> Compiler<'a> {
    /// For rows with these `columns`.
    pub fn new(columns: &'a [String], period_us: i64, scope: Scope<'a>) -> Self {
        Self {
            columns,
            period_us,
            scope,
            program: Program::default(),
            shared: HashMap::default(),
            derived: HashMap::new(),
            chain: 0,
            stretch: None,
        }
    }

    /// The time between rows.
    pub fn period_us(&self) -> i64 {
        self.period_us
    }

    /// Its derived signals and wheels.
    pub fn scope(&self) -> Scope<'a> {
        self.scope
    }

    /// The value of `expression`, with `wheel` for each `*`. A condition is 1 or 0.
    pub fn number(
        &mut self,
        expression: &Expression,
        wheel: Option<&str>,
    ) -> Result<Output, Unbound> {
        let value = self.as_number(&expression.root, wheel)?;
        Ok(self.output(value))
    }

    /// Whether all `conditions` hold, which is unknown if any of them is.
    pub fn all(
        &mut self,
        conditions: &[Expression],
        wheel: Option<&str>,
    ) -> Result<Output, Unbound> {
        let mut all = None;
        for condition in conditions {
            let one = self.as_condition(&condition.root, wheel)?;
            all = Some(all.map_or(one, |all| self.each(Pointwise::BothKnown, [all, one])));
        }
        let covered = self.stretch.map_or(Value::TRUE, |stretch| stretch.covers);
        let all = self.and(covered, all.unwrap_or(Value::TRUE));
        Ok(self.output(all))
    }

    /// Compiles for the stretches in which the signal `flag` is set and the signal `number` stays the same.
    ///
    /// Conditions and formulas apply only there. Statistics, durations and temporal operators without a
    /// window reach no further than their stretch. Derived signals are as everywhere.
    pub fn within<T>(
        &mut self,
        [flag, number]: [&str; 2],
        compile: impl FnOnce(&mut Self) -> Result<T, Unbound>,
    ) -> Result<T, Unbound> {
        let (flag, number) = (self.signal(flag.into())?, self.signal(number.into())?);
        let before = self.delayed(number, 1, Some(0.0));
        let change = self.each(Pointwise::Subtract, [number, before]);
        let [covers, changes] = [flag, change].map(|value| self.each(Pointwise::Flag, [value]));
        self.stretch = Some(Stretch { covers, changes });
        let compiled = compile(self);
        self.stretch = None;
        compiled
    }

    /// The condition that a stretch begins, while compiling [`within`](Self::within) any.
    pub fn stretch_begins(&mut self) -> Option<Output> {
        Some(self.output(self.stretch?.changes))
    }

    /// What evaluates all that was compiled.
    pub fn into_program(self) -> Program {
        self.program
    }

    fn stream(&mut self, source: Source) -> Output {
        *(self.shared.entry(source)).or_insert_with(|| self.program.add(source))
    }

    /// `value` as a result of the program.
    pub(crate) fn output(&mut self, value: Value) -> Output {
        let stream = self.as_stream(value);
        self.program.publish(stream)
    }

    fn as_stream(&mut self, value: Value) -> Output {
        match value {
            Value::Constant(number) => self.stream(Source::Constant(number.to_bits())),
            Value::Stream(output) => output,
        }
    }

    fn operate<const N: usize>(&mut self, operation: Operation, inputs: [Value; N]) -> Value {
        let inputs = std::array::from_fn(|place| self.as_stream(inputs[place % N]));
        Value::Stream(self.stream(Source::Operation(operation, inputs)))
    }

    /// `function` in each row. Of constants it is worked out now.
    pub(crate) fn each<const N: usize>(
        &mut self,
        function: Pointwise,
        inputs: [Value; N],
    ) -> Value {
        let mut constants = [[0.0]; 3];
        for (constant, input) in constants.iter_mut().zip(inputs) {
            match input {
                Value::Constant(number) => *constant = [number],
                Value::Stream(_) => return self.operate(Operation::Pointwise(function), inputs),
            }
        }
        let mut result = Vec::new();
        function.apply(constants.each_ref().map(|one| &one[..]), &mut result);
        Value::Constant(result[0])
    }

    pub(crate) fn not(&mut self, value: Value) -> Value {
        self.each(Pointwise::Negate, [value])
    }

    pub(crate) fn and(&mut self, one: Value, other: Value) -> Value {
        match (one, other) {
            (only, always) | (always, only) if always == Value::TRUE => only,
            _ => self.each(Pointwise::Min, [one, other]),
        }
    }

    pub(crate) fn implies(&mut self, premise: Value, conclusion: Value) -> Value {
        if premise == Value::TRUE {
            return conclusion;
        }
        let excused = self.not(premise);
        self.each(Pointwise::Max, [excused, conclusion])
    }

    fn as_number(&mut self, term: &Term, wheel: Wheel<'_>) -> Compiled {
        let value = self.value(term, wheel)?;
        Ok(match is_condition(term) {
            true => self.each(Pointwise::Indicator, [value]),
            false => value,
        })
    }

    pub(crate) fn as_condition(&mut self, term: &Term, wheel: Wheel<'_>) -> Compiled {
        let value = self.value(term, wheel)?;
        Ok(match is_condition(term) {
            true => value,
            false => self.each(Pointwise::Flag, [value]),
        })
    }

    fn signal(&mut self, name: String) -> Compiled {
        if let Some(&known) = self.derived.get(&name) {
            return Ok(known);
        }
        let Some((place, wheel)) = self.scope.find(&name) else {
            let column = self.columns.iter().position(|column| *column == name);
            let source = Source::Column(column.ok_or(Unbound::Missing(name))?);
            return Ok(Value::Stream(self.stream(source)));
        };
        if self.chain == Scope::MAX_CHAIN {
            return Err(Unbound::Unfounded(name));
        }
        self.chain += 1;
        let stretch = self.stretch.take();
        let value = self.as_number(&self.scope.signals[place].expression.root, wheel);
        (self.chain, self.stretch) = (self.chain - 1, stretch);
        self.derived.insert(name, value.clone()?);
        value
    }

    /// Joins `operands` from the left with an `operator` that takes two.
    fn chained(&mut self, operator: &Operator, operands: &[(&Term, Wheel<'_>)]) -> Compiled {
        let function = match operator {
            Operator::Add => Pointwise::Add,
            Operator::Subtract => Pointwise::Subtract,
            Operator::Multiply => Pointwise::Multiply,
            Operator::Divide => Pointwise::Divide,
            Operator::Pow => Pointwise::Pow,
            Operator::Min | Operator::And => Pointwise::Min,
            Operator::Max | Operator::Or => Pointwise::Max,
            Operator::Equal | Operator::Unequal => Pointwise::Equal,
            Operator::Less | Operator::Greater => Pointwise::Less,
            _ => Pointwise::AtLeast,
        };
        let mut joined = None;
        for &(term, wheel) in operands {
            let value = match operator {
                Operator::And | Operator::Or => self.as_condition(term, wheel)?,
                _ => self.as_number(term, wheel)?,
            };
            joined = Some(joined.map_or(value, |joined| self.each(function, [joined, value])));
        }
        Ok(joined.unwrap_or(Value::Constant(f64::NAN)))
    }

    fn value(&mut self, term: &Term, wheel: Wheel<'_>) -> Compiled {
        use Operator as O;
        let (operator, operands) = (&term.operator, &term.operands);
        let in_order = || Vec::from_iter(operands.iter().map(|operand| (operand, wheel)));
        Ok(match operator {
            O::Number(number) => Value::Constant(*number),
            O::Absent => Value::Constant(1.0),
            O::Signal(name) => self.signal(of_wheel(name, wheel))?,
            O::Negate | O::Abs | O::Sqrt => {
                let function = match operator {
                    O::Negate => Pointwise::Negate,
                    O::Abs => Pointwise::Abs,
                    _ => Pointwise::Sqrt,
                };
                let operand = self.as_number(&operands[0], wheel)?;
                self.each(function, [operand])
            }
            O::Add | O::Subtract | O::Multiply | O::Divide | O::Pow | O::Min | O::Max => {
                self.chained(operator, &in_order())?
            }
            O::And | O::Or => self.chained(operator, &in_order())?,
            O::AtLeast | O::AtMost | O::Less | O::Greater | O::Equal | O::Unequal => {
                let mut sides = in_order();
                if matches!(operator, O::AtMost | O::Greater) {
                    sides.reverse();
                }
                let compared = self.chained(operator, &sides)?;
                match operator {
                    O::Unequal => self.not(compared),
                    _ => compared,
                }
            }
            O::OverWheels(joined) => {
                let wheels = self.scope.wheels_if(true).into_iter();
                self.chained(
                    joined,
                    &Vec::from_iter(wheels.map(|wheel| (&operands[0], wheel))),
                )?
            }
            O::If => {
                let condition = self.as_condition(&operands[0], wheel)?;
                let yes = self.as_number(&operands[1], wheel)?;
                let no = self.as_number(&operands[2], wheel)?;
                self.each(Pointwise::Select, [condition, yes, no])
            }
            O::Not => {
                let operand = self.as_condition(&operands[0], wheel)?;
                self.not(operand)
            }
            O::Implies => {
                let premise = self.as_condition(&operands[0], wheel)?;
                let conclusion = self.as_condition(&operands[1], wheel)?;
                self.implies(premise, conclusion)
            }
            O::Rate | O::Lowpass | O::Delay => self.filtered(term, wheel)?,
            O::Prev => {
                let operand = self.value(&operands[0], wheel)?;
                self.delayed(
                    operand,
                    1,
                    is_condition(term).then_some(crate::robustness::FALSE),
                )
            }
            O::Rise | O::Fall | O::Duration | O::At => self.of_event(term, wheel)?,
            O::Statistic(statistic) => self.statistic(*statistic, term, wheel)?,
            O::Once
            | O::Historically
            | O::Since
            | O::Next
            | O::Eventually
            | O::Always
            | O::Until => self.temporal(term, wheel)?,
        })
    }
}

impl Value {
    pub const TRUE: Self = Self::Constant(crate::robustness::TRUE);
    const FALSE: Self = Self::Constant(crate::robustness::FALSE);
}
