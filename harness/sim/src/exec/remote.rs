//! A controller on an ECU at the end of a serial or UDP link.
//!
//! The ECU restarts at each power-on, and serves one at a time. Its non-volatile memory stays with
//! the run, so runs may take turns in any order.

mod lease;
mod pace;
mod running;
mod tally;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use brakebench_interface::{Controller, Description, Failure, Refusal, Setup, Software};
use brakebench_link::{Address, Connection, Firmware, LinkError, Waiting};
use brakebench_text::{counted, number, with_digits};

use super::{Interrupt, drive};
use crate::ecu::Ecu;
use crate::run::{Outcome, Recorder, Run};
use lease::Shared;
use running::Running;
use tally::{Counts, STRETCH_S, Tally};

/// Runs are paced by the wall clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RealTime {
    /// A run that misses a greater share of its deadlines is an error.
    pub max_missed_percent: f64,
}

/// An ECU that has described its controller.
pub struct Remote {
    address: Address,
    firmware: Firmware,
    connection: Arc<Shared<Connection>>,
    /// `None` in lock step.
    real_time: Option<RealTime>,
    patience: Duration,
    /// Why it could not be restarted. No later run waits for it again.
    loss: OnceLock<String>,
    dropout: Dropout,
}

/// How the link first broke within a run. Its clones share that.
#[derive(Clone, Default)]
struct Dropout(Arc<OnceLock<String>>);

impl Dropout {
    fn note(&self, error: &LinkError) {
        if let LinkError::Broken(cause) = error {
            self.0.get_or_init(|| cause.clone());
        }
    }
}

impl Remote {
    /// An ECU that does not answer within `patience` is silent.
    pub fn connect(
        address: Address,
        real_time: Option<RealTime>,
        patience: Duration,
    ) -> Result<Self, LinkError> {
        let heed = Interrupt::heed;
        let connection = Connection::open(&address, Waiting { patience, heed })?;
        Ok(Self {
            address,
            firmware: connection.firmware().clone(),
            connection: Shared::new(connection),
            real_time,
            patience,
            loss: OnceLock::new(),
            dropout: Dropout::default(),
        })
    }

    /// Whether it runs in real time, and not in lock step.
    pub fn has_deadlines(&self) -> bool {
        self.real_time.is_some()
    }

    /// Why it can make no more runs, if that is so.
    pub fn loss(&self) -> Option<&str> {
        self.loss.get().map(String::as_str)
    }

    /// How it was lost, or else first broke off a run. The bench cannot tell a bad cable from bad code.
    pub fn dropout(&self) -> Option<&str> {
        self.loss().or(self.dropout.0.get().map(String::as_str))
    }

    /// The outcome of one run, with its timing.
    pub fn run(&self, run: &Run) -> Outcome {
        let timed = Timed(self, Tally::default());
        let mut recorder = Recorder::new(run, &self.firmware.description);
        let ending = drive(&timed, run, |_| {}, |row| recorder.record(row));
        let mut outcome = recorder.finish(ending);
        let counts = timed.1.counts();
        outcome.link = counts.total;
        if let Some(overrun) = self.overrun(&counts) {
            let earlier = outcome.error().map(|cause| format!("{cause}; "));
            outcome.void(earlier.unwrap_or_default() + &overrun);
        }
        outcome
    }

    /// In words, that too many deadlines were missed, and the figures that show why.
    fn overrun(&self, counts: &Counts) -> Option<String> {
        let link = counts.total?;
        let (deadlines, mut missed) = (
            link.real_time?,
            link.missed_text()? + " deadlines were missed",
        );
        let allowed = deadlines.max_missed_percent;
        if link.missed_percent() <= allowed {
            let worst = Some(counts.worst_stretch_percent).filter(|&worst| worst > allowed)?;
            missed += &format!(", up to {} % within {STRETCH_S} s,", with_digits(worst, 3));
        }
        let mut cause = format!(
            "{missed} and `--max-missed-percent` is {}, so the controller is not judged. The period is {} ms. The latency was {}, and exceeded the period in {}; the send delay was {}",
            number(allowed),
            number(link.period_ms),
            link.latency_ms.text(),
            counted(counts.slow_answers as usize, "tick"),
            deadlines.send_delay_ms.text()
        );
        let bytes = link.bytes_per_tick();
        let line_ms = self.address.line_time(bytes as usize).as_secs_f64() * 1e3;
        if line_ms.min(link.latency_ms.mean) > link.period_ms {
            let line_ms = with_digits(line_ms, 3);
            cause += &format!(". At this baud rate a tick's {bytes} bytes alone take {line_ms} ms");
        }
        Some(cause)
    }

    fn power_on(&self, setup: &Setup<'_>, tally: Tally) -> Result<Box<dyn Controller>, Refusal> {
        let mut connection = self.connection.lease();
        if self.loss().is_none()
            && let Err(error) = connection.restart()
        {
            self.loss.get_or_init(|| error.to_string());
        }
        if let Some(cause) = self.loss() {
            return Err(Failure(format!("the ECU cannot be restarted: {cause}")).into());
        }
        (connection.start(setup))
            .inspect_err(|error| self.dropout.note(error))
            .map_err(|error| Failure(format!("the controller did not start: {error}")))?;
        Ok(Box::new(Running::new(self, connection, setup, tally)))
    }
}

impl Ecu for Remote {
    fn describe(&self) -> &Description {
        &self.firmware.description
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        self.power_on(setup, Tally::default())
    }

    fn remote(&self) -> Option<&Self> {
        Some(self)
    }
}

/// The ECU of one run, whose power-ons all add to one tally.
struct Timed<'a>(&'a Remote, Tally);

impl Software for Timed<'_> {
    fn describe(&self) -> &Description {
        self.0.describe()
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        self.0.power_on(setup, self.1.clone())
    }
}
