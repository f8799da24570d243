//! One instance of an FMU: FMI's order of calls, and the way from its steps to the rig's ticks.
//!
//! Ticks lie a whole number of periods after the start. Each takes the inputs of the step in which
//! it lies, and the outputs are those of the last tick that has been reached.

use brakebench_interface::{Clock, seconds};
use brakebench_sim::run::Ending;

use crate::Plant;
use crate::playback::Playback;
use crate::state::{Change, Mode, State};
use crate::variables::{SEED, TIME, Variable};
use crate::wire::{Answer, Call, Message, Role};

/// As long as a scenario may be.
const LONGEST_US: i64 = 3_600_000_000;
/// Two ways to compute one time may round to neighbouring microseconds.
const ROUNDING_US: i64 = 1;

/// An answer and its bytes, or else why the call failed.
type Answered = Result<(Answer, Vec<u8>), String>;
const DONE: Answered = Ok((Answer::Done, Vec::new()));

pub struct Session {
    plant: Plant,
    token: String,
    variables: Vec<Variable>,
    /// The latest time that a step may reach, from the start.
    last_us: i64,
    stop_s: f64,
    state: State,
    playback: Playback,
    /// Whether `playback` has broken off within a tick.
    is_spent: bool,
    warned_of_steps: bool,
    warned_of_doubt: bool,
}

fn cause_of(ending: Ending) -> String {
    match ending {
        Ending::Error(cause) | Ending::NotApplicable(cause) => cause,
        _ => "the car has rolled over".into(),
    }
}

impl Session {
    pub fn new(plant: Plant, token: String) -> Result<Self, String> {
        let variables = plant.variables();
        let is_given = |it: &&Variable| !matches!(it.role(), Role::Output | Role::Constant);
        let given = variables.iter().take_while(is_given).map(|it| it.start);
        Ok(Self {
            playback: Playback::new(&plant, variables[SEED].start, &variables).map_err(cause_of)?,
            state: State {
                mode: Mode::Instantiated,
                start_s: 0.0,
                given: given.collect(),
                changes: Vec::new(),
            },
            last_us: plant.warm_up_us() + LONGEST_US + i64::from(plant.period_us),
            stop_s: f64::INFINITY,
            plant,
            token,
            variables,
            is_spent: false,
            warned_of_steps: false,
            warned_of_doubt: false,
        })
    }

    pub fn answer(&mut self, request: &Message) -> Message {
        let (answer, bytes) = self.obey(request).unwrap_or_else(|cause| {
            self.state.mode = Mode::Failed;
            (Answer::Failed, cause.into())
        });
        let mut values = Vec::from_iter(self.variables.iter().map(|variable| variable.start));
        values[..self.state.given.len()].copy_from_slice(&self.state.given);
        self.playback.read(&self.variables, &mut values);
        Message {
            code: answer as u8,
            values,
            bytes,
            ..Message::default()
        }
    }

    fn obey(&mut self, request: &Message) -> Answered {
        let inputs = SEED + 1..self.state.given.len();
        if let Some(set) = request.values.get(inputs.clone()) {
            self.state.given[inputs].copy_from_slice(set);
        }
        match Call::of(request.code).ok_or("the FMU's files do not belong together")? {
            Call::Instantiate => self.introduce(&request.bytes),
            Call::Configure => self.choose_seed(request.values[SEED]),
            Call::SetUp => self.set_up(request.times_s),
            Call::EnterInitialisation => self.pass(
                "begin initialisation",
                &[Mode::Instantiated],
                Mode::Initialising,
            ),
            Call::ExitInitialisation => {
                self.pass("end initialisation", &[Mode::Initialising], Mode::Stepping)
            }
            Call::Step => self.step(request.times_s),
            Call::Terminate => {
                let from = [Mode::Stepping, Mode::Terminated, Mode::Failed];
                self.pass("terminate", &from, Mode::Terminated)
            }
            Call::Reset => {
                *self = Self::new(self.plant.clone(), self.token.clone())?;
                DONE
            }
            Call::GetState => Ok((Answer::Done, self.state.to_bytes(&self.token))),
            Call::SetState => self.restore(&request.bytes),
        }
    }

    fn require(&self, deed: &str, modes: &[Mode]) -> Result<(), String> {
        if modes.contains(&self.state.mode) {
            return Ok(());
        }
        let when = match self.state.mode {
            Mode::Instantiated => "before initialisation",
            Mode::Initialising => "during initialisation",
            Mode::Stepping => "after initialisation",
            Mode::Terminated => "after the simulation has ended",
            Mode::Failed => "after an error; reset it, or set an earlier state",
        };
        Err(format!("the FMU cannot {deed} {when}"))
    }

    fn pass(&mut self, deed: &str, from: &[Mode], to: Mode) -> Answered {
        self.require(deed, from)?;
        self.state.mode = to;
        DONE
    }

    fn introduce(&self, token: &[u8]) -> Answered {
        if token != self.token.as_bytes() {
            return Err(format!(
                "the importer expects the FMU {}, but this is {}; load it again",
                String::from_utf8_lossy(token),
                self.token
            ));
        }
        let line = |it: &Variable| format!("{}{}{}\n", it.kind as u8, it.role() as u8, it.name);
        let list = String::from_iter(self.variables.iter().map(line));
        Ok((Answer::Done, list.into()))
    }

    fn choose_seed(&mut self, seed: f64) -> Answered {
        if seed != self.state.given[SEED] {
            self.require("change `seed`", &[Mode::Instantiated, Mode::Initialising])?;
            self.variables[SEED].check(seed)?;
            self.rewind(seed)?;
            self.state.given[SEED] = seed;
        }
        DONE
    }

    fn rewind(&mut self, seed: f64) -> Result<(), String> {
        self.playback = Playback::new(&self.plant, seed, &self.variables).map_err(cause_of)?;
        (self.is_spent, self.warned_of_doubt) = (false, false);
        Ok(())
    }

    fn set_up(&mut self, [start_s, stop_s]: [f64; 2]) -> Answered {
        self.require("take a start time", &[Mode::Instantiated])?;
        if !start_s.is_finite() {
            return Err(format!("the start time must be finite, not {start_s}"));
        }
        (self.state.start_s, self.state.given[TIME], self.stop_s) = (start_s, start_s, stop_s);
        DONE
    }

    fn since_start_us(&self, time_s: f64) -> i64 {
        Clock::micros(time_s - self.state.start_s)
    }

    /// Where a step begins and ends, from the start.
    fn span_us(&self, time_s: f64, step_s: f64) -> Result<[i64; 2], String> {
        let (now_s, end_s) = (self.state.given[TIME], time_s + step_s);
        let [now_us, end_us] = [now_s, end_s].map(|time_s| self.since_start_us(time_s));
        if !(step_s > 0.0 && end_s.is_finite()) {
            Err(format!(
                "a step must be finite and longer than 0, not {step_s} s from {time_s} s"
            ))
        } else if self.since_start_us(time_s).abs_diff(now_us) > ROUNDING_US as u64 {
            Err(format!(
                "the step begins at {time_s} s, but the FMU stands at {now_s} s"
            ))
        } else if end_us.saturating_sub(ROUNDING_US) > self.since_start_us(self.stop_s) {
            Err(format!(
                "the step ends at {end_s} s, after the stop time of {} s",
                self.stop_s
            ))
        } else if end_us > self.last_us {
            Err(format!(
                "the step ends at {end_s} s, but a scenario lasts at most {} s",
                seconds(LONGEST_US)
            ))
        } else {
            Ok([now_us, end_us.max(now_us)])
        }
    }

    /// Records how the inputs of `tick` differ from those of the last, which has been played.
    fn take_inputs(&mut self, tick: u32) -> Result<(), String> {
        let State { given, changes, .. } = &mut self.state;
        for (reference, &value) in given.iter().enumerate().skip(SEED + 1) {
            if value.to_bits() != self.playback.held[reference].to_bits() {
                self.variables[reference].check(value)?;
                changes.push(Change {
                    tick,
                    reference: reference as u32,
                    bits: value.to_bits(),
                });
            }
        }
        Ok(())
    }

    /// Plays the ticks that end by `time_us`.
    fn play_until(&mut self, time_us: i64) -> Result<(), Ending> {
        let ticks = (time_us / i64::from(self.plant.period_us)) as u32;
        (self
            .playback
            .play(&self.state.changes, ticks, &self.variables))
        .inspect_err(|_| self.is_spent = true)
    }

    fn step(&mut self, [time_s, step_s]: [f64; 2]) -> Answered {
        self.require("step", &[Mode::Stepping])?;
        let [now_us, end_us] = self.span_us(time_s, step_s)?;
        let period_us = i64::from(self.plant.period_us);
        // The first tick that has yet to take its inputs.
        let next = (now_us + period_us - 1) / period_us;
        let mut played = Ok(());
        if next * period_us < end_us {
            played = self.play_until(next * period_us);
            if played.is_ok() {
                (self.take_inputs(next as u32))
                    .map_err(|cause| format!("{cause}, at {time_s} s"))?;
            }
        }
        if let Err(ending) = played.and_then(|()| self.play_until(end_us)) {
            return self.break_off(ending);
        }
        self.state.given[TIME] = time_s + step_s;
        let hides_tick = (now_us / period_us + 1) * period_us < end_us;
        Ok(match self.warning(hides_tick) {
            Some(warning) => (Answer::Warning, warning.into()),
            None => (Answer::Done, Vec::new()),
        })
    }

    fn break_off(&mut self, ending: Ending) -> Answered {
        let reached_us = i64::from(self.playback.ticks) * i64::from(self.plant.period_us);
        let time_s = self.state.start_s + seconds(reached_us);
        self.state.given[TIME] = time_s;
        if ending != Ending::RolledOver {
            return Err(cause_of(ending));
        }
        self.state.mode = Mode::Terminated;
        let message = format!("{}, at {time_s} s", cause_of(ending));
        Ok((Answer::Ended, message.into()))
    }

    /// What the importer has not been warned of yet.
    fn warning(&mut self, hides_tick: bool) -> Option<String> {
        let doubt = (!self.warned_of_doubt)
            .then(|| self.playback.doubt())
            .flatten();
        self.warned_of_doubt |= doubt.is_some();
        let period_ms = f64::from(self.plant.period_us) / 1e3;
        let of_steps = (hides_tick && !self.warned_of_steps).then(|| {
            format!(
                "a step passed over a tick, whose sensor signals a controller cannot answer in time; \
                 for the bench's results, step by {period_ms} ms or a whole fraction of it, or export with another `--period-ms`"
            )
        });
        self.warned_of_steps |= hides_tick;
        (doubt.into_iter().chain(of_steps)).reduce(|first, second| first + "; and " + &second)
    }

    /// Plays a saved state's inputs again, from the start unless the rig is on the way to it.
    fn restore(&mut self, bytes: &[u8]) -> Answered {
        let saved = State::from_bytes(bytes, &self.token, self.state.given.len())
            .ok_or("the state is damaged, or was saved by another FMU")?;
        let earlier = std::mem::replace(&mut self.state, saved);
        let (time_us, seed) = (
            self.since_start_us(self.state.given[TIME]),
            self.state.given[SEED],
        );
        let Playback { ticks, changes, .. } = self.playback;
        let shared = self
            .state
            .changes
            .partition_point(|change| change.tick < ticks);
        let is_on_the_way = !self.is_spent
            && earlier.given[SEED] == seed
            && i64::from(ticks) * i64::from(self.plant.period_us) <= time_us
            && earlier.changes[..changes] == self.state.changes[..shared];
        if !is_on_the_way {
            self.rewind(seed)?;
        }
        self.play_until(time_us).map_err(cause_of)?;
        DONE
    }
}
