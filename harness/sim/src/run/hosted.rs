//! A run inside another simulator, which holds the controller and may drive too.

use brakebench_expr::Compiler;
use brakebench_interface::{Sensed, Software, abi};
use brakebench_plant::Lift;
use brakebench_scenarios::Loaded;
use brakebench_text::Error;

use super::by_hand::Looped;
use super::warm_up::WarmUp;
use super::{ClosedLoop, Ending, Hand, Run};
use crate::rig::Added;

/// Unlike [`ByHand`](super::ByHand), it shows the warm-up drive, judges nothing, and goes on
/// beyond the scenario's end.
pub struct Hosted<'a> {
    hand: &'a Hand,
    looped: Looped<'a>,
    warm_up: Option<WarmUp>,
    row: Vec<f64>,
    has_ended: bool,
}

impl<'a> Hosted<'a> {
    /// Refuses a fault or step that waits for what no row will show, such as a controller's own signal.
    pub fn check_conditions(loaded: &Loaded, hand: &Hand) -> Result<(), Error> {
        let (scenario, description) = (&loaded.scenario, hand.describe());
        let columns = Run::new(scenario.clone()).columns(description);
        let mut compiler = Compiler::new(&columns, description.period_us.into(), scenario.scope());
        let faults =
            (scenario.fault.iter()).map(|it| (format!("fault.{}.when", it.name), &it.when));
        let steps = (scenario.steps()).map(|it| (format!("step.{}.until", it.name), &it.until));
        for (key, conditions) in faults.chain(steps) {
            for condition in conditions {
                if let Err(cause) = compiler.all(&[condition.expression()], None) {
                    let cause =
                        format!("`{key}` cannot be watched without the controller: {cause}");
                    return Err(loaded.error(&key, cause));
                }
            }
        }
        Ok(())
    }

    /// At the first tick of the warm-up drive, or else of the run.
    pub fn new(run: &'a Run, hand: &'a Hand) -> Result<Self, Ending> {
        let mut hosted = Self {
            hand,
            looped: Looped::new(run, hand, |start| ClosedLoop::cold(run, hand, start))?,
            warm_up: WarmUp::new(&run.scenario, hand.describe()),
            row: Vec::new(),
            has_ended: false,
        };
        if hosted.warm_up.is_none() {
            hosted.looped.sense();
        }
        hosted.foresee()?;
        Ok(hosted)
    }

    fn foresee(&mut self) -> Result<(), Ending> {
        let signals = self.hand.describe().signals.len();
        let row = match &self.warm_up {
            Some(drive) => self.looped.closed_loop.foresee_warm_up(drive, signals),
            None => self.looped.foresee()?,
        };
        row.clone_into(&mut self.row);
        Ok(())
    }

    /// What the controller receives now.
    pub fn sensed(&self) -> &Sensed {
        match &self.warm_up {
            Some(drive) => &drive.sensed,
            None => self.looped.closed_loop.seen().1,
        }
    }

    /// This tick's values of [`Run::columns`]. Those that follow from its command are not yet valid.
    pub fn row(&self) -> &[f64] {
        &self.row
    }

    /// Whether the bench would have ended the run with an earlier tick.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// When the car first left the states that its model can represent, if it has.
    pub fn lift(&self) -> Option<Lift> {
        self.looped.closed_loop.lift()
    }

    /// Answers this tick, and goes on to the next. After an error or a rollover it is of no more use.
    pub fn step(&mut self, outputs: abi::Outputs, added: Added) -> Result<(), Ending> {
        self.hand.answer_with(outputs);
        if let Some(drive) = self.warm_up.take() {
            self.warm_up = self.looped.closed_loop.warm_up(drive)?;
            if self.warm_up.is_none() {
                self.looped.sense();
            }
            return self.foresee();
        }
        match self.looped.answer(|_| {}) {
            Some(ending @ (Ending::Error(_) | Ending::RolledOver)) => return Err(ending),
            ending => self.has_ended |= ending.is_some(),
        }
        self.looped.closed_loop.add_to_driver(added);
        self.looped.advance();
        self.foresee()
    }
}
