//! Logs in CSV and VBOX files: one column of time, and an empty cell wherever a signal has no sample.

mod listing;

use std::sync::Arc;

use brakebench_interface::Clock;
use brakebench_text::{Error, TextFile};

use super::{Format, Recording, Request, unknown};
use crate::csv_table::{HeaderError, MAX_CSV_BYTES};
use crate::log::time_stamps::{is_next_minute, space_evenly};
use crate::log::{RawSignal, check_samples, own_name};
use crate::store::Store;
use crate::{CsvTable, MappedSignal, Unit};

pub(super) const FORMAT: Format = Format {
    recognises: |_, _| true,
    read,
    list: |path, _| listing::list(path),
};

fn read(request: Request<'_>, warnings: &mut Vec<String>) -> Result<Recording, Error> {
    let Request {
        path,
        time,
        mapped,
        spill,
        ..
    } = request;
    let stamped = time.period_ms.is_none();
    let named = mapped.into_iter().flatten();
    let named = named.filter_map(|signal| signal.column.as_deref());
    let required = Vec::from_iter(
        stamped
            .then_some(time.column.as_str())
            .into_iter()
            .chain(named),
    );
    let source = TextFile::open(path, MAX_CSV_BYTES)?;
    let mut table = CsvTable::find_header(&source, &required).map_err(|error| match error {
        HeaderError::MissingColumn(error) if is_no_table(&source, &error) => unknown::refusal(path),
        HeaderError::MissingColumn(mut error) if mapped.is_none() => {
            error.cause += "; a log with other names needs a `--map`, which `inspect` drafts";
            error
        }
        error => error.into(),
    })?;
    let mut columns = table.required().to_vec();
    let signals = match mapped {
        Some(mapped) => Vec::from_iter(
            mapped
                .iter()
                .filter(|signal| signal.column.is_some())
                .cloned(),
        ),
        None => under_own_names(&table, &mut columns)?,
    };

    // A row may end early, so the file's size does not limit them.
    check_samples(table.most_rows() as u64 * columns.len() as u64)
        .map_err(|cause| Error::in_file(path, cause))?;

    let mut seconds_per_count = 1.0;
    let is_counted = stamped && !table.take_clock_times(columns[0], time.is_hhmmss);
    if is_counted {
        let (name, stated) = (table.name(columns[0]), table.unit(columns[0]));
        match Unit::known_factor("time_s", name, time.unit, stated.as_deref()) {
            Ok(Some(factor)) => seconds_per_count = factor,
            Ok(None) => warnings.push(Unit::assumption("time_s", name)),
            Err(cause) => return Err(Error::in_file(path, cause)),
        }
    }
    let (mut times_us, mut cells) = (
        Store::new(1, spill),
        vec![Store::new(1, spill); signals.len()],
    );
    let (mut first, mut last) = (None, f64::NEG_INFINITY);
    table.for_each_row(&columns, |row| {
        if row.iter().any(|value| value.is_infinite()) {
            return Err("this row has an infinite value".into());
        }
        let stamp =
            (time.period_ms).map_or(row[0], |period_ms| times_us.len() as f64 * period_ms / 1e3);
        if stamp.is_nan() {
            return match row.iter().all(|value| value.is_nan()) {
                true => Ok(()),
                false => Err("this row has no time".into()),
            };
        }
        if stamp < last {
            return Err(format!("time must not go back, but {stamp} follows {last}"));
        }
        if is_counted && seconds_per_count == 1.0 && is_next_minute(last, stamp) {
            return Err(format!(
                "{stamp} follows {last}, as on a clock; in the map's `[time]`, set `unit = \"hhmmss\"`"
            ));
        }
        last = stamp;
        times_us.push(Clock::micros(
            (stamp - *first.get_or_insert(stamp)) * seconds_per_count,
        ));
        for (column, value) in cells.iter_mut().zip(&row[usize::from(stamped)..]) {
            column.push(*value);
        }
        Ok(())
    })?;
    if time.even {
        times_us = space_evenly(&times_us).map_err(|cause| Error::in_file(path, cause))?;
    }

    let times_us = Arc::new(times_us);
    let each = signals
        .into_iter()
        .zip(cells)
        .zip(&columns[usize::from(stamped)..]);
    let raw = each.map(|((mut mapped, values), &column)| {
        mapped.column = Some(table.name(column).into());
        RawSignal::without_gaps(mapped, table.unit(column), &times_us, values)
    });
    Ok(Recording {
        signals: Vec::from_iter(raw.filter(|raw| mapped.is_some() || !raw.values.is_empty())),
        ..Recording::default()
    })
}

/// Whether a text in which no line has any of the wanted names has no rows of numbers either.
fn is_no_table(source: &TextFile, error: &Error) -> bool {
    let has_no_header = (error.origin.as_ref()).is_some_and(|origin| origin.line().is_none());
    let starts_with_digit = |line: &str| {
        line.trim_start()
            .starts_with(|first: char| first.is_ascii_digit())
    };
    let text = source.start().text();
    has_no_header
        && !text.trim().is_empty()
        && !text.lines().any(starts_with_digit)
        && matches!(CsvTable::of_any_columns(source), Ok(None))
}

/// Every named column of numbers but the required ones. Each is added to `columns`.
fn under_own_names(table: &CsvTable, columns: &mut Vec<usize>) -> Result<Vec<MappedSignal>, Error> {
    let mut signals = Vec::new();
    for (column, written) in table.header().iter().enumerate() {
        let could_be_ours = written.contains('.') || Unit::ending(written).is_some();
        let is_notes = !could_be_ours && table.starts_with_text(column);
        if written.is_empty() || is_notes || table.required().contains(&column) {
            continue;
        }
        table.column(written)?;
        // As in `speed_mps [m/s]`.
        let name = table.name(column);
        let is_ours = Unit::ending(name).is_some() && table.name_in_map(column) == name;
        columns.push(column);
        signals.push(MappedSignal::plain(
            own_name(if is_ours { name } else { written }),
            Some(written.clone()),
        ));
    }
    Ok(signals)
}
