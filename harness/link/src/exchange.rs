//! One request and its answer, over a line that may lose, repeat, delay or garble frames.
//!
//! A request is sent again until it is answered. The ECU knows it by its number, and then repeats
//! its answer without carrying it out twice.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::time::{Duration, Instant};

use brakebench_text::{counted, quantity};

use crate::frame::{ANSWER, DELIMITER, Frame, MOST_WIRE_BYTES, NO_SESSION, REFUSAL, Request};
use crate::line::Line;
use crate::{Address, LinkError, text_of};

/// The first wait for an answer, beyond the line's own time. Each further one is twice as long.
const FIRST_WAIT: Duration = Duration::from_millis(20);
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// How the bench waits for an answer.
#[derive(Clone, Copy, Debug)]
pub struct Waiting {
    /// An ECU that takes longer than this, beyond the line's own time, is silent.
    pub patience: Duration,
    /// Is called every few milliseconds of a wait, and may unwind.
    pub heed: fn(),
}

/// What has passed over the line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// In both directions.
    pub bytes: u64,
    /// Requests that were sent again for want of an answer.
    pub repeated_requests: u64,
    /// Frames with a wrong checksum or form.
    pub garbled_frames: u64,
    /// Sound frames that were not the awaited answer: late, repeated, or another session's.
    pub ignored_frames: u64,
}

pub struct Exchange {
    line: Line,
    address: Address,
    waiting: Waiting,
    session: u32,
    number: u32,
    /// What has arrived since the end of the last frame.
    arrived: Vec<u8>,
    /// Of the last answer, so that a slow ECU is not asked twice each time.
    latency: Duration,
    /// Of the last request.
    pub traffic: Traffic,
}

impl Exchange {
    pub fn open(address: &Address, waiting: Waiting) -> Result<Self, LinkError> {
        let line = Line::open(address)
            .map_err(|cause| LinkError::Refused(format!("it cannot be opened: {cause}")))?;
        Ok(Self {
            line,
            address: address.clone(),
            waiting,
            // By chance, so that no frame of another command passes for one of ours.
            session: RandomState::new().hash_one(()) as u32,
            number: 0,
            arrived: Vec::new(),
            latency: Duration::ZERO,
            traffic: Traffic::default(),
        })
    }

    /// Returns the payload of the answer. A restart begins a new session.
    pub fn ask(&mut self, request: Request, payload: &[u8]) -> Result<Vec<u8>, LinkError> {
        if request == Request::Restart {
            (self.session, self.number) = (self.session.wrapping_add(1), 0);
        }
        (self.number, self.traffic) = (self.number + 1, Traffic::default());
        let frame = Frame {
            kind: request as u8,
            session: self.session,
            number: self.number,
            payload: payload.to_vec(),
        };
        let answer = (self.send_until_answered(&frame.to_wire()))
            .map_err(|cause| LinkError::Broken(format!("the link to the ECU failed: {cause}")))?
            .ok_or_else(|| self.silence())?;
        match answer.kind {
            kind if kind == ANSWER | request as u8 => Ok(answer.payload),
            REFUSAL => Err(LinkError::Refused(text_of(&answer.payload))),
            NO_SESSION => Err(LinkError::Broken(
                "the ECU has restarted by itself, or another command has taken it over".into(),
            )),
            _ => Err(malformed(request)),
        }
    }

    fn send_until_answered(&mut self, wire: &[u8]) -> io::Result<Option<Frame>> {
        let line_time = self.address.line_time(wire.len() + MOST_WIRE_BYTES);
        let mut wait = FIRST_WAIT + 2 * self.latency;
        let given_up = Instant::now() + line_time + self.waiting.patience;
        loop {
            let sent = Instant::now();
            self.line.send(wire)?;
            self.traffic.bytes += wire.len() as u64;
            wait = wait.min(LONGEST_WAIT);
            if let Some(answer) = self.receive_until(given_up.min(sent + line_time + wait))? {
                self.latency = sent.elapsed();
                return Ok(Some(answer));
            } else if Instant::now() >= given_up {
                return Ok(None);
            }
            self.traffic.repeated_requests += 1;
            wait *= 2;
        }
    }

    fn receive_until(&mut self, end: Instant) -> io::Result<Option<Frame>> {
        let mut buffer = [0; MOST_WIRE_BYTES];
        loop {
            let count = self.line.receive(&mut buffer)?;
            self.traffic.bytes += count as u64;
            let mut answer = None;
            for &byte in &buffer[..count] {
                answer = self.take(byte).or(answer);
            }
            if answer.is_some() || Instant::now() >= end {
                return Ok(answer);
            }
            (self.waiting.heed)();
        }
    }

    /// Returns the awaited answer, if `byte` ends it.
    fn take(&mut self, byte: u8) -> Option<Frame> {
        if byte != DELIMITER && self.arrived.len() < MOST_WIRE_BYTES {
            self.arrived.push(byte);
            return None;
        } else if self.arrived.is_empty() {
            return None;
        }
        let frame = Frame::from_wire(&self.arrived);
        self.arrived.clear();
        let awaited = (ANSWER, self.session, self.number);
        match frame {
            Some(frame) if (frame.kind & ANSWER, frame.session, frame.number) == awaited => {
                return Some(frame);
            }
            Some(_) => self.traffic.ignored_frames += 1,
            None => self.traffic.garbled_frames += 1,
        }
        None
    }

    /// Says what came in place of an answer.
    fn silence(&self) -> LinkError {
        let garbled = self.traffic.garbled_frames + u64::from(!self.arrived.is_empty());
        let finding = match (garbled, self.traffic.ignored_frames) {
            (0, 0) if self.line.is_unheard() => "nothing listens at its port".into(),
            (0, 0) => "it sent nothing".into(),
            (0, ignored) => format!(
                "it sent {} of another number or session",
                counted(ignored as usize, "frame")
            ),
            _ => {
                let advice = match self.address {
                    Address::Serial { baud, .. } => format!("; check that it runs at {baud} baud"),
                    Address::Udp(_) => String::new(),
                };
                let frames = counted(garbled as usize, "garbled frame");
                format!("it sent {frames}{advice}")
            }
        };
        let patience = quantity(self.waiting.patience.as_secs_f64(), "s");
        LinkError::Broken(format!(
            "the ECU did not answer within {patience}: {finding}"
        ))
    }
}

pub fn malformed(request: Request) -> LinkError {
    let request = format!("{request:?}").to_uppercase();
    LinkError::Broken(format!(
        "the ECU's answer to {request} has a right checksum but the wrong form"
    ))
}
