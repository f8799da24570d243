//! A car that its caller steps: bare, or within the rig and in the place of a controller.

use std::sync::{Arc, Mutex};

use brakebench_interface::{
    Clock, Command, CommandKind, Commander, Controller, Description, Failure, Function, Refusal,
    Sensed, Setup, Software, abi, seconds,
};
use brakebench_plant::{Batch, Input, Measurable, Truth};
use brakebench_scenarios::Scenario;

use super::{ClosedLoop, Ending, Outcome, Recorder, Run};
use crate::columns::{Frame, Layout, Tracking};
use crate::rig::Controls;

/// One car, whose true state has the names and units of a trace.
struct Gauged {
    batch: Batch,
    truth: [Truth; 1],
    layout: Layout,
    names: Vec<String>,
}

impl Gauged {
    fn new(scenario: &Scenario, step_us: i64) -> Self {
        let (batch, mut truth) = (
            Batch::single(&scenario.car(seconds(step_us))),
            [Truth::default()],
        );
        batch.read(&mut truth);
        let layout = Layout::of(scenario).without_tasks();
        let names = layout.names(&[]);
        Self {
            batch,
            truth,
            layout,
            names,
        }
    }

    fn advance(&mut self, inputs: &[Input], measured: &mut [Measurable]) {
        self.batch.advance(inputs, measured);
        self.batch.read(&mut self.truth);
    }

    fn state(&self, time_us: i64, controls: Controls) -> Vec<(&str, f64)> {
        let frame = Frame {
            time_us,
            truth: &self.truth[0],
            steering_wheel_deg: controls.steering_wheel_deg,
            master_pressure_bar: controls.master_pressure_bar,
            tracking: &Tracking::default(),
            sensed: &Sensed::default(),
            command: &Command::PASSIVE,
        };
        let mut row = vec![0.0; self.names.len()];
        self.layout.fill(&frame, &mut row);
        let columns = self.names.iter().map(String::as_str).zip(row);
        columns
            .take_while(|(name, _)| *name != "intervention")
            .collect()
    }
}

/// The car and road of a scenario, with no driver, sensors, faults or dead time.
pub struct BareCar {
    car: Gauged,
    /// The length of a step.
    pub step_us: i64,
    time_us: i64,
    controls: Controls,
    road_rad_per_wheel_deg: f64,
}

impl BareCar {
    /// At time 0.
    pub fn new(scenario: &Scenario) -> Self {
        let step_us = Clock::micros(scenario.step_ms / 1e3);
        Self {
            car: Gauged::new(scenario, step_us),
            step_us,
            time_us: 0,
            controls: Controls {
                steering_wheel_deg: 0.0,
                master_pressure_bar: 0.0,
            },
            road_rad_per_wheel_deg: 1.0_f64.to_radians() / scenario.true_vehicle().steering_ratio,
        }
    }

    /// Takes one step. `controls` give the pedal and steering of `input`.
    pub fn step(&mut self, controls: Controls, input: Input) {
        let input = Input {
            master_bar: [controls.master_pressure_bar as f32; 2],
            steer_rad: (controls.steering_wheel_deg * self.road_rad_per_wheel_deg) as f32,
            ..input
        };
        self.car.advance(&[input], &mut [Measurable::default()]);
        (self.controls, self.time_us) = (controls, self.time_us + self.step_us);
    }

    /// Its true state now.
    pub fn state(&self) -> Vec<(&str, f64)> {
        self.car.state(self.time_us, self.controls)
    }
}

/// Software that answers with whatever [`ByHand::step`] was given.
pub struct Hand {
    description: Description,
    kind: CommandKind,
    spellings: [&'static str; 3],
    answer: Arc<Mutex<Option<abi::Outputs>>>,
}

impl Hand {
    /// The arguments are those of a [`Commander`].
    pub fn new(period_us: u32, kind: CommandKind, spellings: [&'static str; 3]) -> Self {
        Self {
            description: Description {
                name: "by hand".into(),
                hash: "none".into(),
                period_us,
                functions: Function::ALL.into(),
                signals: Commander::signal_names(kind).collect(),
                parameters: Vec::new(),
            },
            kind,
            spellings,
            answer: Arc::default(),
        }
    }

    pub(super) fn answer_with(&self, outputs: abi::Outputs) {
        *self.answer.lock().expect("storing cannot panic") = Some(outputs);
    }
}

impl Software for Hand {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let period_us = self.description.period_us;
        Ok(Box::new(Answering {
            answer: Arc::clone(&self.answer),
            commander: Commander::new(setup, period_us, self.kind, self.spellings),
            signals: vec![0.0; self.description.signals.len()],
        }))
    }
}

struct Answering {
    answer: Arc<Mutex<Option<abi::Outputs>>>,
    commander: Commander,
    signals: Vec<f64>,
}

impl Controller for Answering {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        // There is none during a warm-up drive.
        let answer = self.answer.lock().expect("taking cannot panic").take();
        let outputs = answer.unwrap_or_else(|| abi::Outputs::new(&Command::PASSIVE, sensed));
        self.commander.command(sensed, &outputs, &mut self.signals)
    }

    fn signals(&self, values: &mut [f64]) {
        values.copy_from_slice(&self.signals);
    }
}

/// One car within its loop.
pub(super) struct Looped<'a> {
    car: Gauged,
    pub closed_loop: ClosedLoop<'a>,
    inputs: Vec<Input>,
    measured: Vec<Measurable>,
}

impl<'a> Looped<'a> {
    /// At time 0, where nothing has been sensed yet. `close` makes the loop around the car.
    pub fn new(
        run: &Run,
        hand: &Hand,
        close: impl FnOnce(&Truth) -> Result<ClosedLoop<'a>, Ending>,
    ) -> Result<Self, Ending> {
        let clock = run.clock(hand.describe());
        let car = Gauged::new(&run.scenario, clock.step_us);
        Ok(Self {
            closed_loop: close(&car.truth[0])?,
            car,
            inputs: vec![Input::default(); clock.steps()],
            measured: vec![Measurable::default(); clock.steps()],
        })
    }

    pub fn sense(&mut self) {
        self.closed_loop.sense(&self.car.truth[0]);
    }

    pub fn foresee(&mut self) -> Result<&[f64], Ending> {
        self.closed_loop.foresee(&self.car.truth[0])
    }

    /// Takes the hand's answer, and gives `record` the row.
    pub fn answer(&mut self, record: impl FnOnce(&[f64])) -> Option<Ending> {
        self.closed_loop.control();
        self.closed_loop.observe(&self.car.truth[0]);
        self.closed_loop.report(&self.car.truth[0], record)
    }

    /// Goes on to the next tick, and senses it.
    pub fn advance(&mut self) {
        self.closed_loop.plan(&self.car.truth[0], &mut self.inputs);
        self.car.advance(&self.inputs, &mut self.measured);
        self.closed_loop.absorb(&self.measured);
        self.sense();
    }
}

/// A whole run, a tick at a time. Equal answers give the outcome that a controller would get.
pub struct ByHand<'a> {
    hand: &'a Hand,
    looped: Looped<'a>,
    /// Until the run ends.
    recorder: Option<Recorder<'a>>,
}

impl<'a> ByHand<'a> {
    /// At the first tick.
    pub fn new(run: &'a Run, hand: &'a Hand) -> Result<Self, Ending> {
        let mut looped = Looped::new(run, hand, |start| ClosedLoop::new(run, hand, start))?;
        looped.sense();
        Ok(Self {
            hand,
            looped,
            recorder: Some(Recorder::new(run, hand.describe())),
        })
    }

    /// What a controller receives now.
    pub fn sensed(&self) -> &Sensed {
        self.looped.closed_loop.seen().1
    }

    /// The car's true state now.
    pub fn state(&self) -> Vec<(&str, f64)> {
        let (rig, _) = self.looped.closed_loop.seen();
        self.looped.car.state(rig.time_us(), rig.controls())
    }

    /// Answers this tick, and goes on to the next. The last tick gives the outcome, and later
    /// calls do nothing.
    pub fn step(&mut self, outputs: abi::Outputs) -> Option<Outcome> {
        let recorder = self.recorder.as_mut()?;
        self.hand.answer_with(outputs);
        if let Some(ending) = self.looped.answer(|row| recorder.record(row)) {
            return Some(self.recorder.take()?.finish(ending));
        }
        self.looped.advance();
        None
    }
}
