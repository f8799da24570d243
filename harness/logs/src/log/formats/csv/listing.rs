//! The columns of a table that no map describes.

use std::path::Path;

use brakebench_text::{Error, TextFile, excerpt};

use crate::log::contents::Tally;
use crate::log::formats::unknown;
use crate::log::time_stamps::is_next_minute;
use crate::log::{Contents, Timing};
use crate::{CsvTable, MAX_CSV_BYTES, Unit};

/// Ours: a logger of a car's motion samples faster than this, which tells the unit of bare numbers.
const LONGEST_STEP_S: f64 = 0.5;
const TIME_UNITS: [(&str, f64); 4] = [("s", 1.0), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9)];

/// How many seconds one count of `column` is, if the file tells.
fn stated_s(table: &CsvTable, column: usize) -> Option<f64> {
    let (name, unit) = (table.name(column), table.unit(column));
    Unit::known_factor("time_s", name, None, unit.as_deref()).ok()?
}

/// Of the columns that may be time, the first that says most clearly that it is.
fn time_column(table: &CsvTable) -> Option<usize> {
    let scored = (0..table.header().len()).filter_map(|column| {
        let (is_named, is_clock) = (table.names_time(column), table.starts_with_clock(column));
        let has_unit = is_clock || stated_s(table, column).is_some();
        let is_possible = is_clock || !table.starts_with_text(column);
        let is_time = is_possible && (is_named || is_clock || has_unit && column == 0);
        is_time.then_some((
            (table.name(column) != "time_s", !is_named, !has_unit),
            column,
        ))
    });
    scored.min().map(|(_, column)| column)
}

/// The tally of each of `columns`, and whether the times run as 130559.99 and 130600.00 do.
fn tallies(
    table: &CsvTable,
    columns: &[usize],
    is_timed: bool,
) -> Result<(Vec<Tally>, bool), Error> {
    let (mut tallies, mut last) = (vec![Tally::default(); columns.len()], f64::NAN);
    let mut is_hhmmss = false;
    table.for_each_row(columns, |row| {
        let stamp = if is_timed { row[0] } else { 0.0 };
        is_hhmmss |= is_next_minute(std::mem::replace(&mut last, stamp), stamp);
        if stamp.is_finite() {
            (tallies.iter_mut().zip(row)).for_each(|(tally, &value)| tally.add(stamp, value));
        }
        Ok(())
    })?;
    Ok((tallies, is_hhmmss))
}

pub fn list(path: &Path) -> Result<Contents, Error> {
    let source = TextFile::open(path, MAX_CSV_BYTES)?;
    let mut table = CsvTable::of_any_columns(&source)?.ok_or_else(|| unknown::refusal(path))?;
    let time = time_column(&table);
    let others = (0..table.header().len()).filter(|&column| {
        Some(column) != time && !table.name(column).is_empty() && !table.starts_with_text(column)
    });
    let columns = Vec::from_iter(time.into_iter().chain(others));

    let is_clock = time.is_some_and(|time| table.take_clock_times(time, false));
    let (mut all, is_hhmmss) = tallies(&table, &columns, time.is_some())?;
    let (guessed_unit, stamp_s) = match time.map(|time| (time, stated_s(&table, time))) {
        _ if is_clock => (None, 1.0),
        Some((time, None | Some(1.0))) if is_hhmmss => {
            table.take_clock_times(time, true);
            all = tallies(&table, &columns, true)?.0;
            (Some("hhmmss"), 1.0)
        }
        Some((_, Some(stamp_s))) => (None, stamp_s),
        _ => {
            let step = all.first().and_then(Tally::step).unwrap_or(0.0);
            let fitting =
                (TIME_UNITS.into_iter()).find(|(_, size_s)| step * size_s <= LONGEST_STEP_S);
            let (unit, size_s) = fitting.unwrap_or(TIME_UNITS[0]);
            (Some(unit), size_s)
        }
    };
    let mut contents = Contents::new(if table.is_vbox() { "VBOX" } else { "CSV" });
    contents.timing = time.map_or(Timing::Missing, |time| Timing::Column {
        name: table.name_in_map(time),
        guessed_unit,
    });
    let texts = (0..table.header().len()).filter(|column| !columns.contains(column));
    let texts = texts
        .map(|column| table.name(column))
        .filter(|name| !name.is_empty());
    (contents.warnings).extend(texts.map(|name| {
        format!(
            "`{}` is left out, as it starts with no number",
            excerpt(name)
        )
    }));
    let signals = columns.iter().zip(all).skip(usize::from(time.is_some()));
    contents.signals.extend(signals.map(|(&column, tally)| {
        tally.listed(table.name_in_map(column), table.unit(column), stamp_s)
    }));
    Ok(contents)
}
