//! Logs in ASAM MDF 4: groups of channels, each group with times of its own.

mod blocks;
mod channel;
mod conversion;
mod data;
mod formula;
mod index;
mod packing;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use brakebench_interface::Clock;
use brakebench_interface::units::unit_of;
use brakebench_text::Error;

use super::{Format, Request};
use crate::log::time_stamps::space_evenly;
use crate::log::{RawSignal, check_samples, own_name};
use crate::{LogTime, MappedSignal, Unit};
use blocks::Blocks;
use channel::Column;
use index::{Index, Place};

pub(super) const FORMAT: Format = Format {
    recognises: is_mdf,
    read,
};

/// Whether the file is named as MDF, or starts as MDF does.
fn is_mdf(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let mut start = [0; 8];
    let read = |start: &mut [u8]| File::open(path)?.read_exact(start);
    path.is_file()
        && (extension == "mf4" || read(&mut start).is_ok() && blocks::STARTS.contains(&&start))
}

/// The channels that `mapped` names, or else all that hold numbers against time.
fn read(request: Request<'_>, _: &mut Vec<String>) -> Result<Vec<RawSignal>, Error> {
    let Request { path, time, mapped } = request;
    let refuse = |cause: String| Error::in_file(path, cause);
    if time.period_ms.is_some() || time.is_hhmmss {
        let cause = "MDF4 has its own time stamps; remove `period_ms` or `hhmmss` from the map";
        return Err(refuse(cause.into()));
    }
    let mut blocks = Blocks::open(path).map_err(refuse)?;
    let index = Index::read(&mut blocks).map_err(refuse)?;
    let own = || {
        let names = index.signal_names();
        Vec::from_iter(names.map(|name| MappedSignal::plain(own_name(name), Some(name.into()))))
    };
    let mut chosen = Vec::new();
    for signal in mapped.map_or_else(own, <[_]>::to_vec) {
        let Some(column) = &signal.column else {
            continue;
        };
        let place = index.find(column).map_err(|cause| match &signal.origin {
            Some(origin) => origin.error(format!("{}: {cause}", path.display())),
            None => refuse(cause),
        })?;
        chosen.push((signal, place));
    }
    let mut raw = gather(&mut blocks, &index, chosen, time).map_err(refuse)?;
    raw.retain(|raw| mapped.is_some() || !raw.values.is_empty());
    match raw.is_empty() {
        true => Err(refuse("it holds no numbers against time".into())),
        false => Ok(raw),
    }
}

fn gather(
    blocks: &mut Blocks,
    index: &Index,
    chosen: Vec<(MappedSignal, Place)>,
    time: &LogTime,
) -> Result<Vec<RawSignal>, String> {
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
    data::fill(blocks, index, &mut columns)?;

    let clocks = columns.split_off(chosen.len());
    let times_us = times_us(clocks, index, time)?;
    let each = chosen.into_iter().zip(columns);
    let raw = each.map(|((mut mapped, place), Column { unit, values, .. })| {
        let (name, times_us) = (&index.channel(place).name, &times_us[&master(place)]);
        if values.len() != times_us.len() {
            return Err(format!(
                "it is damaged: `{name}` has other samples than times"
            ));
        }
        // As in our own traces. Such a unit need not be one that we can convert.
        let is_own = unit == unit_of(name) && unit == unit_of(&mapped.name);
        let unit = Some(unit).filter(|unit| !is_own && !["", "-"].contains(&unit.as_str()));
        mapped.column = Some(name.clone());
        Ok(RawSignal::without_gaps(mapped, unit, times_us, values))
    });
    raw.collect()
}

/// The times of each master channel, from the first sample of any.
fn times_us(
    mut clocks: Vec<Column>,
    index: &Index,
    time: &LogTime,
) -> Result<BTreeMap<Place, Arc<[i64]>>, String> {
    for clock in &mut clocks {
        let (name, group) = (&index.channel(clock.place).name, clock.place.group);
        let refuse = |cause| format!("in `{name}` of group {group}, {cause}");
        let stated = Some(clock.unit.as_str()).filter(|unit| !unit.is_empty());
        // Without a unit, the standard has times in seconds.
        let seconds_per_count =
            Unit::conversion("time_s", "", time.unit, stated).map_err(refuse)?;
        let mut last = f64::NEG_INFINITY;
        for stamp in &mut clock.values {
            if !stamp.is_finite() {
                return Err(refuse("a sample has no time".into()));
            } else if *stamp < last {
                let cause = format!("time must not go back, but {stamp} follows {last}");
                return Err(refuse(cause));
            }
            last = *stamp;
            *stamp *= seconds_per_count;
        }
    }
    let firsts = clocks.iter().filter_map(|clock| clock.values.first());
    let first_s = firsts.copied().fold(f64::INFINITY, f64::min);
    let each = clocks.into_iter().map(|clock| {
        let stamps = clock.values.into_iter();
        let mut times_us = Vec::from_iter(stamps.map(|time_s| Clock::micros(time_s - first_s)));
        if time.even {
            space_evenly(&mut times_us)?;
        }
        Ok((clock.place, times_us.into()))
    });
    each.collect()
}
