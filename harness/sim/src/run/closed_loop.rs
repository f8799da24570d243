//! Rig and controller around one car, a tick at a time. Whoever owns it steps the plant.

mod hosting;

use brakebench_interface::{Clock, Command, Controller, Failure, Sensed, seconds};
use brakebench_plant::{Input, Lift, LiftWatch, Measurable, Truth};
use brakebench_scenarios::Step;
use serde::{Deserialize, Serialize};

use super::faults::Triggers;
use super::on_request::OnRequest;
use super::steps::Sequence;
use super::warm_up::prepare;
use super::{Ignition, Run};
use crate::columns::{Frame, Layout, Tracking};
use crate::ecu::Ecu;
use crate::judge::{Columns, Rest};
use crate::rig::Rig;

/// No car or wheel is this fast. Beyond it the numbers have run away.
const ABSURD_MPS: f64 = 1e4;

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// Braking brought the car to rest.
    AtRest,
    /// The last step has ended.
    StepsDone,
    /// `duration_s` is over.
    TimeUp,
    /// The car has rolled over.
    RolledOver,
    /// It came to its end, but through a state that its model cannot represent.
    Lifted(Lift),
    /// It cannot go on, for this cause.
    Error(String),
    /// It never began, because controller or car is not of the kind that it needs.
    NotApplicable(String),
}

impl Ending {
    /// An error that names its tick, counted from 0.
    pub fn error_at(cause: &str, tick: i64, period_us: i64) -> Self {
        let time_s = seconds(tick * period_us);
        Self::Error(format!("{cause}, at {time_s} s (tick {tick})"))
    }
}

/// The loop of one run.
pub struct ClosedLoop<'a> {
    rig: Rig,
    controller: Ignition<'a>,
    sequence: Option<Box<Sequence<'a>>>,
    layout: Layout,
    on_request: OnRequest,
    row: Vec<f64>,
    period_us: i64,
    triggers: Triggers,
    sensed: Sensed,
    /// This tick's figures, if they were taken before the controller ran.
    foreseen: Option<Tracking>,
    /// Why this tick has no row.
    broken: Option<Ending>,
    /// It stays in force through a skipped tick.
    command: Command,
    last_tick_us: i64,
    /// From when coming to rest ends the run.
    rest_ends_from_us: Option<i64>,
    rest: Rest,
    lift: LiftWatch,
}

impl<'a> ClosedLoop<'a> {
    /// The loop at time 0, around a car in the state `start`.
    pub fn new(run: &'a Run, software: &'a dyn Ecu, start: &Truth) -> Result<Self, Ending> {
        Self::after(|| prepare(&run.scenario, software), run, software, start)
    }

    /// `prepare` gives the controller, and the rig of any drive that came before.
    fn after(
        prepare: impl FnOnce() -> Result<(Ignition<'a>, Option<Rig>), Failure>,
        run: &'a Run,
        software: &'a dyn Ecu,
        start: &Truth,
    ) -> Result<Self, Ending> {
        let (scenario, description) = (&run.scenario, software.describe());
        let (clock, names) = (run.clock(description), run.columns(description));
        if let Some(cause) = scenario.why_not_applicable(description) {
            return Err(Ending::NotApplicable(cause));
        }
        if scenario.procedure.is_some() {
            let cause = "a procedure is many runs, and cannot be stepped as one";
            return Err(Ending::Error(cause.into()));
        }
        let (controller, warmed_up) = prepare().map_err(|failure| Ending::Error(failure.0))?;
        let mut rig = Rig::new(scenario, clock, start);
        if let Some(earlier) = warmed_up {
            rig.follow(earlier);
        }
        let columns = Columns {
            names: &names,
            period_us: clock.period_us,
        };
        let mut closed_loop = Self {
            rig,
            controller,
            sequence: Sequence::new(scenario, columns),
            layout: Layout::of(scenario),
            on_request: OnRequest::of(scenario),
            period_us: clock.period_us,
            row: vec![0.0; names.len()],
            triggers: Triggers::new(scenario, columns),
            sensed: Sensed::default(),
            foreseen: None,
            broken: None,
            command: Command::PASSIVE,
            last_tick_us: Clock::micros(scenario.duration_s) / clock.period_us * clock.period_us,
            rest_ends_from_us: scenario
                .driver
                .brake_start_s()
                .or(scenario.driver.works_pedals().then_some(0.0))
                .filter(|_| scenario.stop_at_rest)
                .map(Clock::micros),
            rest: Rest::default(),
            lift: LiftWatch::new(&scenario.car(scenario.step_ms / 1e3)),
        };
        if let Some(first) = closed_loop.sequence.as_ref().map(|steps| steps.step()) {
            closed_loop.begin(first, true, start);
        }
        Ok(closed_loop)
    }

    fn begin(&mut self, step: &Step, is_first: bool, truth: &Truth) {
        self.rig.begin(step, is_first, truth);
        if let Some(is_on) = step.ignition {
            self.controller.switch(is_on);
        }
    }

    /// Goes on to the next step if this row ends one. Returns whether it ends the last.
    fn follow_steps(&mut self, truth: &Truth) -> bool {
        let time_us = self.rig.time_us();
        let Some(sequence) = self.sequence.as_mut() else {
            return false;
        };
        if !sequence.ends_with(time_us, &self.row) {
            return false;
        }
        let next = sequence.move_on(time_us);
        next.inspect(|step| self.begin(step, false, truth))
            .is_none()
    }

    /// Runs the controller once and hands `record` the row. Unless the run ends here, `inputs`
    /// then holds the plant's next steps.
    pub fn tick(
        &mut self,
        truth: &Truth,
        inputs: &mut [Input],
        record: impl FnOnce(&[f64]),
    ) -> Option<Ending> {
        self.sense(truth);
        self.control();
        self.observe(truth);
        let ending = self.report(truth, record);
        if ending.is_none() {
            self.plan(truth, inputs);
        }
        ending
    }

    fn error(&self, cause: &str) -> Option<Ending> {
        let tick = self.rig.time_us() / self.period_us;
        Some(Ending::error_at(cause, tick, self.period_us))
    }

    /// The first stage of a [`Self::tick`]. Several cars are quicker stage by stage, because a
    /// stage's code fits the processor's caches and a whole tick's does not.
    pub(crate) fn sense(&mut self, truth: &Truth) {
        let wheels = truth.measurable.wheel_speed_mps;
        let wheels_mps: f32 = wheels.iter().map(|speed| speed.abs()).sum();
        let speeds = truth.speed_mps() + truth.yaw_rate_radps.abs() + f64::from(wheels_mps);
        if (..ABSURD_MPS).contains(&speeds) {
            self.rig.sense_into(truth, &mut self.sensed);
        } else {
            self.broken = self.error("the car's state has run away or is not finite");
        }
    }

    /// The rig, and what it sensed in the first stage.
    pub(super) fn seen(&self) -> (&Rig, &Sensed) {
        (&self.rig, &self.sensed)
    }

    /// Whether the controller is to run in this tick.
    #[inline]
    fn is_due(&mut self) -> bool {
        self.broken.is_none() && !self.rig.faults().is_some_and(|faults| faults.skip_tick())
    }

    /// The second stage.
    pub(crate) fn control(&mut self) {
        if !self.is_due() {
            return;
        }
        match self.controller.step(&self.sensed) {
            Ok(command) => self.command = command,
            Err(failure) => self.broken = self.error(&failure.0),
        }
    }

    /// Fills in all of this tick's row but the faults' columns.
    #[inline(always)]
    fn fill_row(&mut self, truth: &Truth, tracking: &Tracking) {
        let (time_us, controls) = (self.rig.time_us(), self.rig.controls());
        let frame = Frame {
            time_us,
            truth,
            steering_wheel_deg: controls.steering_wheel_deg,
            master_pressure_bar: controls.master_pressure_bar,
            tracking,
            sensed: &self.sensed,
            command: &self.command,
        };
        let mut sound = &mut self.row[..self.triggers.first_column];
        if let Some(sequence) = &self.sequence {
            sound = sequence.fill(time_us, sound);
        }
        let sound = self
            .on_request
            .fill(self.controller.has_power(), truth, sound);
        self.controller.signals(self.layout.fill(&frame, sound));
    }

    /// The third stage: the row.
    pub(crate) fn observe(&mut self, truth: &Truth) {
        if self.broken.is_some() {
            return;
        }
        let tracking = (self.foreseen.take()).unwrap_or_else(|| self.rig.tracking(truth));
        self.fill_row(truth, &tracking);
        if let Some(faults) = self.rig.faults() {
            self.triggers.observe(faults, &mut self.row);
        }
    }

    /// The fourth stage: hands over the row, and tells whether it is the last.
    pub(crate) fn report(&mut self, truth: &Truth, record: impl FnOnce(&[f64])) -> Option<Ending> {
        if self.broken.is_some() {
            return self.broken.take();
        }
        let time_us = self.rig.time_us();
        record(&self.row);

        if let Some(fault) = self.rig.refusal(&self.command) {
            return self.error(&fault);
        }
        if truth.rolled_over {
            return Some(Ending::RolledOver);
        }
        self.lift.follow(truth, time_us);
        let is_done = self.follow_steps(truth);
        let unless_lifted = |ending| self.lift.lift().map_or(ending, Ending::Lifted);
        if is_done {
            return Some(unless_lifted(Ending::StepsDone));
        }
        if self.rest.reached(truth.speed_mps(), truth.vx_mps)
            && self
                .rest_ends_from_us
                .is_some_and(|from_us| time_us >= from_us)
        {
            return Some(unless_lifted(Ending::AtRest));
        }
        (time_us >= self.last_tick_us).then(|| unless_lifted(Ending::TimeUp))
    }

    /// The last stage, for a run that goes on.
    pub(crate) fn plan(&mut self, truth: &Truth, inputs: &mut [Input]) {
        self.rig.plan(&self.command, truth, inputs);
    }

    /// Takes in what the plant did in those steps.
    pub fn absorb(&mut self, measured: &[Measurable]) {
        self.rig.absorb(measured);
    }
}
