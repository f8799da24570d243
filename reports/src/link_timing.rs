//! How promptly an ECU answered.

use brakebench_text::{counted, number, with_digits};
use serde::{Deserialize, Serialize};

/// The ticks that went over the link to an ECU, in one run or in several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinkTiming {
    /// The controller's period.
    pub period_ms: f64,
    /// How many were answered.
    pub ticks: u64,
    /// From sending a tick's inputs until its outputs had arrived.
    pub latency_ms: Delays,
    /// `None` in lock step.
    pub real_time: Option<Deadlines>,
    /// In both directions.
    pub bytes: u64,
    /// Requests that were sent again for want of an answer.
    pub repeated_requests: u64,
    /// Frames with a wrong checksum or form.
    pub garbled_frames: u64,
    /// Sound frames that were late, repeated or another session's.
    pub ignored_frames: u64,
}

/// How well ticks kept to the wall clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Deadlines {
    /// The ticks whose outputs arrived after the next tick was due.
    pub missed_deadlines: u64,
    /// A run that misses more than this share is an error.
    pub max_missed_percent: f64,
    /// From when a tick was due until its inputs were sent.
    pub send_delay_ms: Delays,
}

/// One delay over many ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Delays {
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation.
    pub jitter: f64,
    /// The longest.
    pub most: f64,
}

impl Delays {
    /// Of one tick.
    pub fn of(delay: std::time::Duration) -> Self {
        let ms = delay.as_secs_f64() * 1e3;
        Self {
            mean: ms,
            jitter: 0.0,
            most: ms,
        }
    }

    /// Together with `other`, which has this `share` of all the ticks.
    fn with(self, other: Self, share: f64) -> Self {
        let step = other.mean - self.mean;
        let within =
            (1.0 - share) * self.jitter * self.jitter + share * other.jitter * other.jitter;
        Self {
            mean: self.mean + share * step,
            jitter: (within + share * (1.0 - share) * step * step).sqrt(),
            most: self.most.max(other.most),
        }
    }

    /// `0.12 ms mean, 3.4 ms at most`.
    pub fn text(&self) -> String {
        format!("{} mean, {} at most", ms(self.mean), ms(self.most))
    }
}

fn ms(value: f64) -> String {
    with_digits(value, 3) + " ms"
}

impl LinkTiming {
    /// All `parts` together, unless none has a timing.
    pub fn total(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        parts.into_iter().flatten().reduce(Self::with)
    }

    fn with(self, other: Self) -> Self {
        let ticks = self.ticks + other.ticks;
        let share = other.ticks as f64 / ticks.max(1) as f64;
        let both = self.real_time.zip(other.real_time);
        Self {
            period_ms: self.period_ms,
            ticks,
            latency_ms: self.latency_ms.with(other.latency_ms, share),
            real_time: both.map(|(ours, theirs)| Deadlines {
                missed_deadlines: ours.missed_deadlines + theirs.missed_deadlines,
                send_delay_ms: ours.send_delay_ms.with(theirs.send_delay_ms, share),
                ..ours
            }),
            bytes: self.bytes + other.bytes,
            repeated_requests: self.repeated_requests + other.repeated_requests,
            garbled_frames: self.garbled_frames + other.garbled_frames,
            ignored_frames: self.ignored_frames + other.ignored_frames,
        }
    }

    /// The share of the ticks that missed their deadline.
    pub fn missed_percent(&self) -> f64 {
        let missed = self.real_time.map_or(0, |own| own.missed_deadlines);
        100.0 * missed as f64 / self.ticks.max(1) as f64
    }

    /// The mean, in both directions.
    pub fn bytes_per_tick(&self) -> u64 {
        self.bytes / self.ticks.max(1)
    }

    /// `3 of 600 (0.5 %)`, in real time.
    pub fn missed_text(&self) -> Option<String> {
        let (missed, percent) = (self.real_time?.missed_deadlines, self.missed_percent());
        Some(format!(
            "{missed} of {} ({} %)",
            self.ticks,
            with_digits(percent, 3)
        ))
    }

    /// Each figure's name, and the figure in words.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let pace = self.real_time.map_or("lock step", |_| "real time");
        let (ticks, period) = (counted(self.ticks as usize, "tick"), ms(self.period_ms));
        let mut facts = vec![("ECU link", format!("{pace}, {ticks} of {period}"))];
        if self.ticks == 0 {
            return facts;
        }
        facts.push(("Latency", self.latency_ms.text()));
        let jitter = ms(self.latency_ms.jitter);
        match self.real_time.zip(self.missed_text()) {
            Some((own, missed)) => {
                let (delay, allowed) = (own.send_delay_ms, number(own.max_missed_percent));
                facts.extend([
                    (
                        "Jitter",
                        format!("{jitter} in latency, {} in sending", ms(delay.jitter)),
                    ),
                    ("Missed deadlines", format!("{missed}, limit {allowed} %")),
                    ("Send delay", delay.text()),
                ]);
            }
            None => facts.push(("Jitter", jitter)),
        }
        let frames = format!(
            "{} bytes a tick; {} repeated, {} garbled, {} ignored",
            self.bytes_per_tick(),
            self.repeated_requests,
            self.garbled_frames,
            self.ignored_frames
        );
        facts.push(("Frames", frames));
        facts
    }
}
