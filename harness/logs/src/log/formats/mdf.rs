//! Logs in ASAM MDF 3 and 4: groups of channels, each group with times of its own, and CAN frames.

mod array;
mod blocks;
mod channel;
mod conversion;
mod data;
mod formula;
mod frames;
mod index;
mod listing;
mod packing;
mod sorter;
mod version_3;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use brakebench_interface::units::unit_of;
use brakebench_interface::{Clock, seconds};
use brakebench_text::Error;

use super::can::{NEEDS_DBC, Selection};
use super::{Format, Recording, Request, has_extension, signal_error};
use crate::log::time_stamps::space_evenly;
use crate::log::{Contents, RawSignal, check_samples, own_name};
use crate::store::Store;
use crate::{Database, LogTime, MappedSignal, Unit};
use blocks::Blocks;
use channel::Column;
use index::{Index, Place};

pub(super) const FORMAT: Format = Format {
    recognises: |path, start| {
        has_extension(path, "mf4") || blocks::STARTS.iter().any(|known| start.starts_with(*known))
    },
    read,
    list,
};

fn open(path: &Path, warnings: &mut Vec<String>) -> Result<(Blocks, Index), String> {
    let mut blocks = Blocks::open(path)?;
    let mut index = Index::read(&mut blocks)?;
    if blocks.unfinished.is_some() {
        warnings.extend(data::count(&mut blocks, &mut index)?);
    }
    Ok((blocks, index))
}

fn list(path: &Path, database: &Database) -> Result<Contents, Error> {
    let (refuse, mut contents) = (|cause| Error::in_file(path, cause), Contents::new("MDF 4"));
    let (mut blocks, index) = open(path, &mut contents.warnings).map_err(refuse)?;
    if blocks.is_version_3 {
        contents.format = "MDF 3";
    }
    listing::list(&mut blocks, &index, database, &mut contents).map_err(refuse)?;
    Ok(contents)
}

/// The channels that `mapped` names, or else all that hold numbers against time. What is no
/// channel is looked for in the file's CAN frames.
fn read(request: Request<'_>, warnings: &mut Vec<String>) -> Result<Recording, Error> {
    let Request {
        path,
        time,
        mapped,
        database,
        spill,
    } = request;
    let refuse = |cause: String| Error::in_file(path, cause);
    if time.period_ms.is_some() || time.is_hhmmss {
        let cause = "MDF has its own time stamps; remove `period_ms` or `hhmmss` from the map";
        return Err(refuse(cause.into()));
    }
    let (mut blocks, index) = open(path, warnings).map_err(refuse)?;
    let has_frames = !frames::groups(&index).is_empty();
    let decodes = has_frames && !database.is_empty();
    let own = || {
        let names = index.signal_names();
        Vec::from_iter(names.map(|name| MappedSignal::plain(own_name(name), Some(name.into()))))
    };
    let (mut chosen, mut in_frames) = (Vec::new(), Vec::new());
    for signal in mapped.map_or_else(own, <[_]>::to_vec) {
        match &signal.column {
            None => {}
            Some(column) if decodes && !index.has(column) => in_frames.push(signal),
            Some(column) => {
                let place = index
                    .find(column)
                    .map_err(|cause| match has_frames && !decodes {
                        true => signal_error(path, &signal, format!("{cause}; {NEEDS_DBC}")),
                        false => signal_error(path, &signal, cause),
                    })?;
                chosen.push((signal, place));
            }
        }
    }
    let mut decoded = None;
    if !in_frames.is_empty() || has_frames && chosen.is_empty() {
        let selection = Selection::new(path, database, mapped.and(Some(&in_frames)))?;
        let mut decoder = selection.decoder(spill);
        frames::scan(&mut blocks, &index, time, &mut decoder).map_err(refuse)?;
        decoded = Some(selection.choose(decoder, warnings)?);
    }

    let first_us = decoded.as_ref().map(|decoded| decoded.first_sample_us());
    let latest_zero_s = first_us.map_or(f64::INFINITY, seconds);
    let mut recording =
        gather(&mut blocks, &index, chosen, request, latest_zero_s).map_err(refuse)?;
    if let Some((decoded, first_us)) = decoded.zip(first_us) {
        let is_first = recording.first_row_s == latest_zero_s;
        let zero_us = if is_first {
            first_us
        } else {
            Clock::micros(recording.first_row_s)
        };
        let channels = recording.signals;
        recording = decoded.into_recording(zero_us, time.even).map_err(refuse)?;
        recording.signals.extend(channels);
    }
    (recording.signals).retain(|raw| mapped.is_some() || !raw.values.is_empty());
    match recording.signals.is_empty() {
        true => Err(refuse("it holds no numbers against time".into())),
        false => Ok(recording),
    }
}

fn stated_unit(unit: &str) -> Option<String> {
    (!["", "-"].contains(&unit)).then(|| unit.into())
}

/// Without a unit, the standard has times in seconds.
fn seconds_per_count(clock: &Column, time: &LogTime) -> Result<f64, String> {
    let stated = Some(clock.unit.as_str()).filter(|unit| !unit.is_empty());
    Unit::conversion("time_s", "", time.unit, stated)
}

/// Time 0 is the first of their samples, or `latest_zero_s` if that is earlier.
fn gather(
    blocks: &mut Blocks,
    index: &Index,
    chosen: Vec<(MappedSignal, Place)>,
    Request { time, spill, .. }: Request<'_>,
    latest_zero_s: f64,
) -> Result<Recording, String> {
    let master = |place: Place| index.master(place.group).expect("it was found with one");
    let masters = BTreeSet::from_iter(chosen.iter().map(|&(_, place)| master(place)));
    let places = chosen.iter().map(|(_, place)| place).chain(&masters);
    let counts = places.clone().map(|at| index.groups[at.group].records);
    check_samples(counts.fold(0, u64::saturating_add))?;
    let mut columns = Vec::new();
    let has_unit = chosen
        .iter()
        .map(|(mapped, _)| !unit_of(&mapped.name).is_empty());
    for (&place, has_unit) in places.zip(has_unit.chain(std::iter::repeat(true))) {
        columns.push(Column::new(blocks, index, place, has_unit)?);
    }
    let samples = data::read_all(blocks, index, &mut columns, spill)?;

    let mut columns = Vec::from_iter(columns.into_iter().zip(samples));
    let (mut clocks, mut first_row_s) = (Vec::new(), latest_zero_s);
    for (clock, stamps) in columns.split_off(chosen.len()) {
        let seconds_per_count = check_clock(&clock, &stamps, time)?;
        let first_s = stamps.iter().next().map(|stamp| stamp * seconds_per_count);
        first_row_s = first_s.into_iter().fold(first_row_s, f64::min);
        clocks.push((clock.place, stamps, seconds_per_count));
    }
    let mut times_us = BTreeMap::new();
    for (place, stamps, seconds_per_count) in clocks {
        let micros = |stamp: f64| Clock::micros(stamp * seconds_per_count - first_row_s);
        let mut own_us = Store::of(stamps.iter().map(micros), spill);
        if time.even {
            own_us = space_evenly(&own_us)?;
        }
        times_us.insert(place, Arc::new(own_us));
    }
    let each = chosen.into_iter().zip(columns);
    let raw = each.map(|((mut mapped, place), (column, values))| {
        let (name, unit) = (&column.channel.name, column.unit);
        let times_us = &times_us[&master(place)];
        if values.len() != times_us.len() {
            return Err(format!(
                "it is damaged: `{name}` has other samples than times"
            ));
        }
        // As in our own traces. Such a unit need not be one that we can convert.
        let is_own = unit == unit_of(name) && unit == unit_of(&mapped.name);
        let unit = stated_unit(&unit).filter(|_| !is_own);
        mapped.column = Some(name.clone());
        Ok(RawSignal::without_gaps(mapped, unit, times_us, values))
    });
    Ok(Recording {
        signals: raw.collect::<Result<_, _>>()?,
        lead_s: 0.0,
        first_row_s,
    })
}

/// Refuses `stamps` that are missing or go back, and returns the seconds that one of their counts is.
fn check_clock(clock: &Column, stamps: &Store<f64>, time: &LogTime) -> Result<f64, String> {
    let (name, group) = (&clock.channel.name, clock.place.group);
    let refuse = |cause| format!("in `{name}` of group {group}, {cause}");
    let seconds_per_count = seconds_per_count(clock, time).map_err(refuse)?;
    let mut last = f64::NEG_INFINITY;
    for stamp in stamps.iter() {
        if !stamp.is_finite() {
            return Err(refuse("a sample has no time".into()));
        } else if stamp < last {
            let cause = format!("time must not go back, but {stamp} follows {last}");
            return Err(refuse(cause));
        }
        last = stamp;
    }
    Ok(seconds_per_count)
}
