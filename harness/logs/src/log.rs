//! Recorded logs, as signals with the bench's names and units.
//!
//! Each of the [`formats`] yields a column's samples as the file holds them. All else is done here,
//! the same for every format.

mod agreement;
mod contents;
mod formats;
mod physics;
mod raw_signal;
mod recorded_column;
mod signal;
mod spikes;
mod time_stamps;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brakebench_interface::{Clock, seconds};
use brakebench_text::{Error, quantity};

use crate::store::Spill;
use crate::{ColumnMap, CsvTable, LogTime, Trace};
pub use contents::{Contents, ListedSignal, Timing};
use raw_signal::RawSignal;
pub use recorded_column::RecordedColumn;
pub use signal::{Cursor, Signal};

/// Longer logs are used a part at a time. It also catches milliseconds taken for seconds.
const MAX_DURATION_S: f64 = 4.0 * 3600.0;

/// Of all the signals that are read, with their times: 2 GB of temporary file.
const MAX_SAMPLES: u64 = 250_000_000;

/// A log whose signals each keep their own sample times. Time 0 is the start of the part in use.
pub struct Log {
    path: PathBuf,
    signals: Vec<Signal>,
    duration_us: i64,
    max_gap_s: Option<f64>,
    warnings: Vec<String>,
}

impl Log {
    /// Reads the signals that `map` names. Without one, every column is a signal of its own name.
    pub fn read(path: &Path, map: Option<&ColumnMap>) -> Result<Self, Error> {
        let mut log = Self::as_recorded(path, map)?;
        for signal in one_per_clock(log.signals.iter().filter(|signal| signal.is_cyclic)) {
            (signal.check_gaps(log.duration_us, log.max_gap_s))
                .map_err(|cause| Error::in_file(path, cause))?;
            let allowed = log.max_gap_s.map(|_| signal.gaps_us(log.duration_us, None));
            if let Some(gaps_us @ [first_us, ..]) = allowed.as_deref() {
                let span = Signal::span(first_us.map(|time_us| time_us + signal.zero_us));
                let (name, more) = (&signal.name, more_places(gaps_us.len()));
                let warning =
                    format!("`{name}` has no sample {span}{more}; `max_gap_s` bridges that");
                log.warnings.push(warning);
            }
        }
        Ok(log)
    }

    /// The same, [held to physics](Self::hold_to_physics), for work that leaves out dropouts by
    /// reading signals through [`Self::measured`].
    pub fn read_with_gaps(path: &Path, map: Option<&ColumnMap>) -> Result<Self, Error> {
        let mut log = Self::as_recorded(path, map)?;
        log.hold_to_physics()?;
        Ok(log)
    }

    /// The signals with whatever gaps and faults they have.
    pub fn as_recorded(path: &Path, map: Option<&ColumnMap>) -> Result<Self, Error> {
        let own_names = ColumnMap::default();
        let ColumnMap {
            time,
            signals: mapped,
            database,
        } = map.unwrap_or(&own_names);
        let spill = &Spill::new();
        let request = formats::Request {
            spill,
            path,
            time,
            mapped: Some(mapped.as_slice()).filter(|mapped| !mapped.is_empty()),
            database,
        };
        let mut warnings = Vec::new();
        let mut raw = (formats::of(path).read)(request, &mut warnings)?.signals;
        warnings.extend(raw.iter_mut().filter_map(RawSignal::drop_infinite));
        let refuse = |cause| Error::in_file(path, cause);
        warnings.extend(time_stamps::spread_rounded(&mut raw).map_err(refuse)?);
        let ends = raw.iter().filter_map(|raw| raw.times_us.iter().last());
        let span_us = part_in_use(time, ends.max().unwrap_or(0)).map_err(refuse)?;

        let mut signals = Vec::new();
        for raw in raw {
            let origin = raw.mapped.origin.clone();
            let signal =
                Signal::convert(raw, span_us[0], &mut warnings).map_err(|cause| match origin {
                    Some(origin) => origin.error(cause),
                    None => refuse(cause),
                })?;
            signals.push(signal);
        }
        spill.check().map_err(refuse)?;
        let constants = mapped.iter().filter(|mapped| mapped.column.is_none());
        signals.extend(constants.map(|mapped| Signal::constant(&mapped.name, mapped.offset)));
        Ok(Self {
            path: path.into(),
            signals,
            duration_us: span_us[1] - span_us[0],
            max_gap_s: time.max_gap_s,
            warnings,
        })
    }

    /// What was assumed or bridged, each with the file's name. Whoever uses the log prints them.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        (self.warnings.iter()).map(|warning| format!("{}: {warning}.", self.path.display()))
    }

    /// Adds to [`Self::warnings`].
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// The longest part of a log that can be used.
    pub const LONGEST_S: f64 = MAX_DURATION_S;

    /// The file it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Every signal but time.
    pub fn signals(&self) -> &[Signal] {
        &self.signals
    }

    /// The signal called `name`, in any letter case.
    pub fn signal(&self, name: &str) -> Option<&Signal> {
        let find = |same: fn(&str, &str) -> bool| self.signals.iter().find(|s| same(&s.name, name));
        find(str::eq).or_else(|| find(str::eq_ignore_ascii_case))
    }

    /// From the first sample to the last.
    pub fn duration_us(&self) -> i64 {
        self.duration_us
    }

    /// The usual time between samples of its fastest signal.
    pub fn period_us(&self) -> i64 {
        let steps = one_per_clock(self.signals.iter()).filter_map(Signal::usual_step_us);
        steps.min().unwrap_or(1)
    }

    /// The times from 0 to its end, `period_us` apart.
    pub fn ticks(&self, period_us: i64) -> impl Iterator<Item = i64> + use<> {
        (0..=self.duration_us / period_us).map(move |tick| tick * period_us)
    }

    /// One of its signals at each of [`Self::ticks`], with NaN in gaps too long to bridge.
    pub fn measured(&self, signal: &Signal, period_us: i64) -> Vec<f64> {
        self.measured_as(signal, period_us)
    }

    fn measured_as<C: FromIterator<f64>>(&self, signal: &Signal, period_us: i64) -> C {
        let (mut cursor, gaps_us) = (
            signal.cursor(),
            signal.gaps_us(self.duration_us, self.max_gap_s),
        );
        let mut gaps_us = gaps_us.into_iter().peekable();
        let value = |time_us: i64| {
            while gaps_us.next_if(|&[_, to_us]| to_us < time_us).is_some() {}
            match gaps_us.peek() {
                Some(&[from_us, _]) if from_us < time_us + period_us => f64::NAN,
                _ => cursor.at(time_us),
            }
        };
        self.ticks(period_us).map(value).collect()
    }

    /// Refuses a log whose [`Self::trace`] would be too large, as that of a few rows far apart can be.
    pub fn check_trace_size(&self, period_us: i64) -> Result<(), Error> {
        let rows = (self.duration_us / period_us) as u64;
        check_samples(rows.saturating_mul(self.signals.len() as u64 + 1))
            .map_err(|cause| Error::in_file(&self.path, format!("at its fastest rate, {cause}")))
    }

    /// `time_s` and every signal, sampled evenly. [`Self::period_us`] keeps the log's own rate.
    pub fn trace(&self, period_us: i64) -> Trace {
        let names = self.signals.iter().map(|signal| signal.name.as_str());
        let mut trace = Trace::new(["time_s"].into_iter().chain(names));
        let mut cursors = Vec::from_iter(self.signals.iter().map(Signal::cursor));
        let mut row = Vec::new();
        for time_us in self.ticks(period_us) {
            row.clear();
            row.push(seconds(time_us));
            row.extend(
                cursors
                    .iter_mut()
                    .map(|cursor| cursor.with_pulses_at(time_us)),
            );
            trace.push_row(&row);
        }
        trace
    }
}

/// The first of each set of signals that share their times.
fn one_per_clock<'a>(
    signals: impl Iterator<Item = &'a Signal>,
) -> impl Iterator<Item = &'a Signal> {
    let mut seen = HashSet::new();
    signals.filter(move |signal| seen.insert(Arc::as_ptr(&signal.times_us)))
}

#[inline]
fn check_samples(count: u64) -> Result<(), String> {
    match count <= MAX_SAMPLES {
        true => Ok(()),
        false => Err(format!(
            "it has over {MAX_SAMPLES} samples to read; name fewer signals in a `--map`"
        )),
    }
}

fn part_in_use(time: &LogTime, end_us: i64) -> Result<[i64; 2], String> {
    let from_us = Clock::micros(time.from_s);
    let to_us = time.to_s.map_or(end_us, Clock::micros).min(end_us);
    let length = quantity(seconds(end_us), "s");
    if to_us <= from_us {
        return Err(format!(
            "it lasts {length}, which leaves nothing after {} s",
            time.from_s
        ));
    }
    if seconds(to_us - from_us) > MAX_DURATION_S {
        return Err(format!(
            "it lasts {length}, and the limit is {MAX_DURATION_S} s; in the map's `[time]`, check \
             the `unit`, or choose a part with `from_s` and `to_s`"
        ));
    }
    Ok([from_us, to_us])
}

/// The signal that a column is when there is no map.
fn own_name(written: &str) -> String {
    // Users name their own faults, steps, checks and signals, in any case.
    match ["fault.", "step.", "check.", "controller."]
        .iter()
        .any(|start| written.starts_with(start))
    {
        true => written.into(),
        false => CsvTable::plain_name(written),
    }
}

/// What follows the first of `count` places in a message.
fn more_places(count: usize) -> String {
    match count {
        0 | 1 => String::new(),
        2 => " and in 1 more place".into(),
        _ => format!(" and in {} more places", count - 1),
    }
}
