//! Feeds a recorded log to a controller, in open loop, and judges what it says.

mod back_to_back;
mod feed;
mod motion;
mod result;
mod tolerance;

use std::collections::VecDeque;

use brakebench_interface::{Command, Controller};
use brakebench_logs::{Log, Trace};
use brakebench_plant::Truth;
use brakebench_scenarios::Loaded;
use brakebench_sim::columns::{Frame, Layout, Tracking};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::judge::TracedExpressions;
use brakebench_sim::run::{Ending, Outcome, Recorder, Run, check_names_with, power_on};
use brakebench_text::Error;

use feed::Feed;
pub use motion::check_motion;
pub use result::ReplayResults;
pub use tolerance::{Tolerance, Tolerances};

/// What begins the name of all that a controller says.
const OUTPUT: &str = "controller.";
/// How many ticks are read at once, which a controller in another process then takes in few round trips.
const TICKS_AHEAD: usize = 256;

/// One controller, set up by a scenario, ready to be fed a log.
pub struct Replay<'a> {
    log: &'a Log,
    software: &'a dyn Ecu,
    loaded: Loaded,
    is_as_received: bool,
}

/// What a controller's outputs are compared with.
pub enum ComparedOutputs<'a> {
    /// The `controller.` columns of the log.
    Recorded,
    /// Another controller or calibration on the same log, and its name in reports.
    Live(String, Box<Replay<'a>>),
}

/// Where a column of the replay's rows comes from.
enum Source<'a> {
    Log(Box<brakebench_logs::Cursor<'a>>),
    Controller(usize),
}

impl<'a> Replay<'a> {
    /// Refuses a log that lacks a sensor, and names in the scenario that nothing answers to.
    pub fn new(log: &'a Log, mut loaded: Loaded, software: &'a dyn Ecu) -> Result<Self, Error> {
        let scenario = &loaded.scenario;
        let is_as_received =
            Feed::new(log, scenario, software.describe().period_us.into())?.is_as_received();
        if let Some(fault) = scenario
            .fault
            .iter()
            .find(|fault| log.signal(&fault.column()).is_none())
        {
            let cause = "a replay injects no faults, and the log was not recorded with this one";
            return Err(loaded.error(&format!("fault.{}", fault.name), cause));
        }
        let logged = log.signals().iter().map(|signal| signal.name.clone());
        let logged = Vec::from_iter(logged.filter(|name| !name.starts_with(OUTPUT)));
        check_names_with(&loaded, software, &logged)?;
        if !is_as_received {
            // Its clock and edge counts would not carry on from those of a warm-up drive.
            loaded.scenario.driver.warm_up_s = 0.0;
            motion::take_pedal(log, &mut loaded.scenario);
        }
        Ok(Self {
            log,
            software,
            loaded,
            is_as_received,
        })
    }

    /// The scenario as it is used.
    pub fn loaded(&self) -> &Loaded {
        &self.loaded
    }

    /// Whether the log has anything that this controller says.
    pub fn has_recorded_outputs(&self) -> bool {
        !self.shared_with(&ComparedOutputs::Recorded).is_empty()
    }

    /// The columns of all that the controller says and `other` does too.
    pub fn shared_with(&self, other: &ComparedOutputs<'_>) -> Vec<String> {
        let mut names = self.outputs();
        match other {
            ComparedOutputs::Recorded => names.retain(|name| self.log.signal(name).is_some()),
            ComparedOutputs::Live(_, other) => {
                let theirs = other.outputs();
                names.retain(|name| theirs.contains(name));
            }
        }
        names
    }

    fn period_us(&self) -> i64 {
        self.software.describe().period_us.into()
    }

    /// The columns of a simulated run, which [`Self::feed`] fills as far as no plant is needed.
    fn run_columns(&self) -> Vec<String> {
        Layout::of(&self.loaded.scenario).names(&self.software.describe().signals)
    }

    fn outputs(&self) -> Vec<String> {
        let mut names = self.run_columns();
        names.retain(|name| name.starts_with(OUTPUT));
        names
    }

    /// Runs the controller through the log, and hands `record` each tick's time and row.
    fn feed(&self, mut record: impl FnMut(i64, &[f64])) -> Ending {
        let (scenario, period_us) = (&self.loaded.scenario, self.period_us());
        if let Some(cause) = self
            .software
            .describe()
            .unfit_for(&scenario.controller.needs)
        {
            return Ending::NotApplicable(cause);
        }
        let mut controller = match power_on(scenario, self.software) {
            Ok(controller) => controller,
            Err(failure) => return Ending::Error(failure.0),
        };
        let mut feed = Feed::new(self.log, scenario, period_us).expect("it was accepted before");
        let (layout, mut row) = (Layout::of(scenario), vec![0.0; self.run_columns().len()]);
        let (truth, mut command) = (Truth::default(), Command::PASSIVE);
        let ignition = self
            .log
            .signal("ignition")
            .filter(|_| scenario.steps_turn_key());
        let mut ignition = ignition.map(|signal| signal.cursor());
        let (mut ticks, mut coming) = (self.log.ticks(period_us), VecDeque::new());
        loop {
            if coming.is_empty() {
                let ahead = ticks.by_ref().take(TICKS_AHEAD);
                coming.extend(ahead.map(|time_us| (time_us, feed.at(time_us))));
                if ignition.is_none() {
                    let due = coming.iter().filter(|(_, (_, is_skipped))| !is_skipped);
                    controller.foresee(&mut due.map(|(_, (sensed, _))| sensed));
                }
            }
            let Some((time_us, (sensed, is_skipped))) = coming.pop_front() else {
                // A log may end at any moment, so no stop is left unfinished.
                return Ending::AtRest;
            };
            if let Some(ignition) = &mut ignition {
                controller.switch(ignition.at(time_us) > 0.5);
            }
            let error = |cause: &str| Ending::error_at(cause, time_us / period_us, period_us);
            if !is_skipped {
                command = match controller.step(&sensed) {
                    Ok(command) => command,
                    Err(failure) => return error(&failure.0),
                };
            }
            let frame = Frame {
                time_us,
                truth: &truth,
                steering_wheel_deg: 0.0,
                master_pressure_bar: 0.0,
                tracking: &Tracking::default(),
                sensed: &sensed,
                command: &command,
            };
            controller.signals(layout.fill(&frame, &mut row));
            record(time_us, &row);
            if let Some(fault) = command.fault() {
                return error(&fault);
            }
        }
    }

    /// The log's columns with this controller's outputs in place of any recorded ones. So a trace
    /// that is reproduced keeps its hash.
    fn columns(&self) -> (Vec<String>, Vec<Source<'a>>) {
        let is_made = |name: &str| {
            name.starts_with(OUTPUT)
                || name.starts_with("sensor.")
                || ["time_s", "intervention"].contains(&name)
        };
        let mut made = Vec::from_iter(self.run_columns().into_iter().zip(0..));
        made.retain(|(name, _)| is_made(name));
        let as_column = |(name, index)| (name, Source::Controller(index));
        let mut columns = vec![as_column(made.remove(0))];
        for signal in self.log.signals() {
            match made
                .iter()
                .position(|(name, _)| name.eq_ignore_ascii_case(&signal.name))
            {
                Some(place) => columns.push(as_column(made.remove(place))),
                None if signal.name.starts_with(OUTPUT) => {}
                None if TracedExpressions::replaces(&self.loaded.scenario, &signal.name) => {}
                None => columns.push((signal.name.clone(), Source::Log(signal.cursor().into()))),
            }
        }
        columns
            .into_iter()
            .chain(made.into_iter().map(as_column))
            .unzip()
    }

    /// The outcome, with its trace, by the scenario's checks alone.
    pub fn outcome(&self) -> Outcome {
        let (run, (names, mut sources)) =
            (Run::traced(self.loaded.scenario.clone()), self.columns());
        let mut row = vec![0.0; names.len()];
        let mut recorder = Recorder::of_columns(&run, self.software.describe(), names);
        let ending = self.feed(|time_us, made| {
            for (cell, source) in row.iter_mut().zip(&mut sources) {
                *cell = match source {
                    Source::Log(cursor) => cursor.at(time_us),
                    Source::Controller(index) => made[*index],
                };
            }
            recorder.record(&row);
        });
        recorder.finish(ending)
    }

    /// A trace of the columns `names` alone, or why the controller did not get through the log.
    fn output_trace(&self, names: &[String]) -> Result<Trace, String> {
        let all = self.run_columns();
        let places = Vec::from_iter(
            names
                .iter()
                .filter_map(|name| all.iter().position(|known| known == name)),
        );
        let (mut trace, mut row) = (Trace::new(names), Vec::new());
        let ending = self.feed(|_, made| {
            row.clear();
            row.extend(places.iter().map(|&place| made[place]));
            trace.push_row(&row);
        });
        match ending {
            Ending::Error(cause) | Ending::NotApplicable(cause) => Err(cause),
            _ => trace.check_storage().map(|()| trace),
        }
    }
}
