//! Turns frames into samples as they pass, and keeps only those of the wanted signals.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use brakebench_interface::seconds;

use crate::Database;
use crate::dbc::{DbcSignal, Message, Payload};
use crate::log::check_samples;
use crate::log::contents::Tally;
use crate::store::{Spill, Store};

/// On which one message is seen.
const MAX_BUSES: usize = 64;
/// Of ids that no DBC file has, which a listing counts.
const MOST_UNKNOWN_IDS: usize = 10_000;

/// A bus as its log calls it.
#[derive(Clone, Copy)]
pub enum Bus<'a> {
    Numbered(u64),
    Named(&'a [u8]),
}

impl Bus<'_> {
    fn is(self, name: &str) -> bool {
        match self {
            Self::Numbered(number) => name.parse() == Ok(number),
            Self::Named(own) => own.eq_ignore_ascii_case(name.as_bytes()),
        }
    }
}

impl fmt::Display for Bus<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbered(number) => number.fmt(f),
            Self::Named(name) => String::from_utf8_lossy(name).fmt(f),
        }
    }
}

/// A data frame. Remote and error frames hold no signals.
pub struct Frame<'a> {
    pub time_ns: i64,
    pub bus: Bus<'a>,
    /// As [`frame_id`](crate::dbc::frame_id) gives it.
    pub id: u32,
    pub data: &'a [u8],
}

/// A signal to decode.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub signal: &'a DbcSignal,
    pub is_quantity: bool,
}

/// A message with wanted signals.
pub struct Watched<'a> {
    pub message: &'a Message,
    pub wanted: Vec<Wanted<'a>>,
    pub tracks: Vec<Track>,
    spill: Arc<Spill>,
}

/// The frames of one message on one bus.
pub struct Track {
    pub bus: String,
    /// Those with fewer bytes than the message has.
    pub short_frames: u64,
    last_us: i64,
    pub(in crate::log) times_us: Store<i64>,
    /// For each wanted signal, with NaN where a frame holds no sample of it.
    pub(in crate::log) values: Vec<Store<f64>>,
    /// In place of those, for a listing.
    pub(in crate::log) tallies: Vec<Tally>,
}

pub struct Decoder<'a> {
    pub watched: Vec<Watched<'a>>,
    /// The id of each of those, and its place, sorted.
    by_id: Vec<(u32, usize)>,
    /// Ids that are not watched. Only a listing notes them, and it keeps no samples.
    pub unknown_ids: Option<BTreeSet<u32>>,
    /// The time of the earliest frame of any id.
    pub first_us: Option<i64>,
    samples: u64,
}

impl<'a> Watched<'a> {
    pub fn new(message: &'a Message, wanted: Vec<Wanted<'a>>, spill: &Arc<Spill>) -> Self {
        Self {
            message,
            wanted,
            tracks: Vec::new(),
            spill: Arc::clone(spill),
        }
    }

    fn track_of(&mut self, bus: Bus<'_>) -> Result<usize, String> {
        if let Some(place) = self.tracks.iter().position(|track| bus.is(&track.bus)) {
            return Ok(place);
        } else if self.tracks.len() == MAX_BUSES {
            return Err(format!("a log may have at most {MAX_BUSES} buses"));
        }
        self.tracks.push(Track {
            bus: bus.to_string(),
            short_frames: 0,
            last_us: i64::MIN,
            times_us: Store::new(1, &self.spill),
            values: vec![Store::new(1, &self.spill); self.wanted.len()],
            tallies: vec![Tally::default(); self.wanted.len()],
        });
        Ok(self.tracks.len() - 1)
    }

    fn take(&mut self, frame: &Frame<'_>, keeps_samples: bool) -> Result<(), String> {
        let (place, time_us) = (self.track_of(frame.bus)?, micros(frame.time_ns));
        let track = &mut self.tracks[place];
        // Loggers write their buses a little out of turn, but never the frames of one message.
        if time_us < track.last_us {
            let (name, back_s) = (&self.message.name, seconds(track.last_us - time_us));
            return Err(format!(
                "time must not go back, but a frame of `{name}` is stamped {back_s} s before the last; \
                 the stamps must count from one start, and not from the frame before"
            ));
        }
        track.last_us = time_us;
        track.short_frames += u64::from(frame.data.len() < self.message.bytes);
        let payload = Payload::new(frame.data);
        let values = self.wanted.iter().map(|wanted| {
            let coding = wanted.signal.coding.as_ref();
            coding.map_or(f64::NAN, |coding| {
                coding.value(&payload, wanted.is_quantity)
            })
        });
        if keeps_samples {
            track.times_us.push(time_us);
            (track.values.iter_mut().zip(values)).for_each(|(all, value)| all.push(value));
        } else {
            let tallies = track.tallies.iter_mut().zip(values);
            tallies.for_each(|(tally, value)| tally.add(time_us as f64, value));
        }
        Ok(())
    }
}

fn micros(time_ns: i64) -> i64 {
    time_ns.saturating_add(500).div_euclid(1000)
}

impl<'a> Decoder<'a> {
    pub fn new(watched: Vec<Watched<'a>>) -> Self {
        let mut by_id = Vec::from_iter(watched.iter().map(|each| each.message.id).zip(0..));
        by_id.sort_unstable();
        Self {
            watched,
            by_id,
            unknown_ids: None,
            first_us: None,
            samples: 0,
        }
    }

    /// One that tallies every signal of `database`.
    pub fn tallying(database: &'a Database) -> Self {
        let wanted = |signal: &'a DbcSignal| Wanted {
            signal,
            is_quantity: signal.is_quantity(),
        };
        let spill = Spill::new();
        let watched = (database.messages.iter()).map(|message| {
            Watched::new(
                message,
                message.signals.iter().map(wanted).collect(),
                &spill,
            )
        });
        Self {
            unknown_ids: Some(BTreeSet::new()),
            ..Self::new(watched.collect())
        }
    }

    /// Notes a frame, and tells whether its bytes are of any use.
    #[inline]
    pub fn wants(&mut self, time_ns: i64, id: u32) -> bool {
        let time_us = micros(time_ns);
        self.first_us = Some(self.first_us.map_or(time_us, |first| first.min(time_us)));
        let is_watched = self.by_id.binary_search_by_key(&id, |&(id, _)| id).is_ok();
        if let Some(ids) = &mut self.unknown_ids
            && !is_watched
            && ids.len() < MOST_UNKNOWN_IDS
        {
            ids.insert(id);
        }
        is_watched
    }

    #[inline]
    pub fn take(&mut self, frame: &Frame<'_>) -> Result<(), String> {
        if !self.wants(frame.time_ns, frame.id) {
            return Ok(());
        }
        let first = self.by_id.partition_point(|&(id, _)| id < frame.id);
        let keeps_samples = self.unknown_ids.is_none();
        for &(_, place) in (self.by_id[first..].iter()).take_while(|(id, _)| *id == frame.id) {
            let watched = &mut self.watched[place];
            if (watched.message.bus.as_ref()).is_none_or(|only| frame.bus.is(only)) {
                watched.take(frame, keeps_samples)?;
                self.samples += u64::from(keeps_samples) * (1 + watched.wanted.len() as u64);
            }
        }
        check_samples(self.samples)
    }
}
