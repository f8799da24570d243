//! Every channel of an MDF file, read a batch at a time.

use std::collections::BTreeMap;

use super::blocks::Blocks;
use super::channel::Column;
use super::index::{Index, Place};
use super::{data, frames, seconds_per_count, stated_unit};
use crate::log::contents::Tally;
use crate::log::formats::can::{Decoder, NEEDS_DBC, list_signals};
use crate::log::{Contents, check_samples};
use crate::store::Spill;
use crate::{Database, LogTime};

/// 200 MB.
const BATCH_SAMPLES: u64 = 25_000_000;
/// Of one array. Calibration maps have thousands.
const MOST_LISTED_ELEMENTS: usize = 256;

pub fn list(
    blocks: &mut Blocks,
    index: &Index,
    database: &Database,
    contents: &mut Contents,
) -> Result<(), String> {
    let (mut batch, mut samples) = (Vec::new(), 0_u64);
    for place in index.signals() {
        let elements = index
            .channel(place)
            .array()
            .map_or(1, |shape| shape.count());
        if elements > MOST_LISTED_ELEMENTS {
            let name = &index.channel(place).name;
            let warning = format!(
                "of the {elements} elements of `{name}`, the first {MOST_LISTED_ELEMENTS} are listed"
            );
            contents.warnings.push(warning);
        }
        for element in 0..elements.min(MOST_LISTED_ELEMENTS) {
            let mut place = place;
            place.element = element;
            blocks.spend(0)?;
            match Column::new(blocks, index, place, false) {
                Ok(column) => batch.push(column),
                Err(cause) => contents.warnings.push(cause),
            }
            samples = samples.saturating_add(index.groups[place.group].records);
            if samples > BATCH_SAMPLES {
                list_batch(blocks, index, std::mem::take(&mut batch), contents)?;
                samples = 0;
            }
        }
    }
    list_batch(blocks, index, batch, contents)?;

    match (frames::groups(index).is_empty(), database.is_empty()) {
        (true, _) => {}
        (false, true) if contents.signals.is_empty() => return Err(NEEDS_DBC.into()),
        (false, true) => contents.warnings.push(NEEDS_DBC.into()),
        (false, false) => {
            let mut decoder = Decoder::tallying(database);
            frames::scan(blocks, index, &LogTime::default(), &mut decoder)?;
            list_signals(&decoder, contents);
        }
    }
    Ok(())
}

fn list_batch(
    blocks: &mut Blocks,
    index: &Index,
    mut columns: Vec<Column>,
    contents: &mut Contents,
) -> Result<(), String> {
    let master = |place: Place| index.master(place.group).expect("a signal has times");
    let (count, mut clocks) = (columns.len(), BTreeMap::new());
    for at in 0..count {
        let place = master(columns[at].place);
        if *clocks.entry(place).or_insert(columns.len()) == columns.len() {
            columns.push(Column::new(blocks, index, place, true)?);
        }
    }
    let records = (columns.iter()).map(|column| index.groups[column.place.group].records);
    check_samples(records.fold(0, u64::saturating_add))?;
    let samples = data::read_all(blocks, index, &mut columns, &Spill::new())?;

    for (column, values) in columns[..count].iter().zip(&samples) {
        let (clock, mut tally) = (clocks[&master(column.place)], Tally::default());
        for (stamp, value) in samples[clock].iter().zip(values.iter()) {
            tally.add(stamp, value);
        }
        let name = match &column.channel.name {
            name if index.find(name) == Ok(column.place) => name.clone(),
            name => format!("{name}@{}", column.place.group),
        };
        let stamp_s = seconds_per_count(&columns[clock], &LogTime::default()).unwrap_or(f64::NAN);
        let mut listed = tally.listed(name, stated_unit(&column.unit), stamp_s);
        listed.rate_hz.take_if(|rate_hz| rate_hz.is_nan());
        contents.signals.push(listed);
    }
    Ok(())
}
