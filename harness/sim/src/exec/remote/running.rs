//! One power-on of an ECU, with each tick timed.

use std::time::{Duration, Instant};

use brakebench_interface::{Command, Commander, Controller, Failure, Sensed, Setup, abi};
use brakebench_link::Connection;
use brakebench_reports::{Deadlines, Delays, LinkTiming};
use brakebench_text::quantity;

use super::lease::Lease;
use super::pace::Pace;
use super::tally::Tally;
use super::{Dropout, RealTime, Remote};
use crate::exec::Interrupt;

pub struct Running {
    connection: Lease<Connection>,
    commander: Commander,
    /// The controller's own, then any requests for pressures or torques.
    signals: Vec<f64>,
    period: Duration,
    real_time: Option<RealTime>,
    pace: Pace,
    patience: Duration,
    tally: Tally,
    dropout: Dropout,
}

impl Running {
    pub fn new(
        ecu: &Remote,
        connection: Lease<Connection>,
        setup: &Setup<'_>,
        tally: Tally,
    ) -> Self {
        let (description, commands) = (&ecu.firmware.description, ecu.firmware.commands);
        let period_us = description.period_us;
        Self {
            connection,
            commander: Commander::new(setup, period_us, commands, abi::COMMAND_SPELLINGS),
            signals: vec![0.0; description.signals.len()],
            period: Duration::from_micros(period_us.into()),
            real_time: ecu.real_time,
            pace: Pace::default(),
            patience: ecu.patience,
            tally,
            dropout: ecu.dropout.clone(),
        }
    }

    /// That of the last tick, which was sent `send_delay` late. It has no `latency` if it went unanswered.
    fn timing(&self, send_delay: Duration, latency: Option<Duration>) -> LinkTiming {
        let traffic = self.connection.traffic();
        let is_late = latency.is_some_and(|latency| send_delay + latency > self.period);
        LinkTiming {
            period_ms: self.period.as_micros() as f64 / 1e3,
            ticks: latency.is_some().into(),
            latency_ms: latency.map(Delays::of).unwrap_or_default(),
            real_time: self.real_time.map(|real_time| Deadlines {
                missed_deadlines: is_late.into(),
                max_missed_percent: real_time.max_missed_percent,
                send_delay_ms: Delays::of(send_delay),
            }),
            bytes: latency.map_or(0, |_| traffic.bytes),
            repeated_requests: traffic.repeated_requests,
            garbled_frames: traffic.garbled_frames,
            ignored_frames: traffic.ignored_frames,
        }
    }
}

impl Controller for Running {
    /// The car waits for a late answer, so that a busy computer can never change a verdict.
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        Interrupt::heed();
        let due = self.real_time.map(|_| self.pace.wait_for(sensed.time_us));
        let sent = Instant::now();
        let send_delay = due.map_or(Duration::ZERO, |due| sent - due);
        if send_delay > self.patience {
            let patience = quantity(self.patience.as_secs_f64(), "s");
            return Err(Failure(format!(
                "the run fell more than {patience} behind the wall clock"
            )));
        }
        let outputs = self.connection.step(sensed, &mut self.signals);
        let latency = outputs.is_ok().then(|| sent.elapsed());
        self.tally.counts().add(self.timing(send_delay, latency));
        let outputs = outputs.inspect_err(|error| self.dropout.note(error))?;
        self.commander.command(sensed, &outputs, &mut self.signals)
    }

    fn signals(&self, values: &mut [f64]) {
        values.copy_from_slice(&self.signals);
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        Ok((self.connection.stop()).inspect_err(|error| self.dropout.note(error))?)
    }
}
