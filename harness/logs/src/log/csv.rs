//! Logs in CSV: one column of time, and an empty cell wherever a signal has no sample.

use std::path::Path;
use std::sync::Arc;

use brakebench_interface::Clock;
use brakebench_text::Error;

use super::stamps::{is_next_minute, space_evenly};
use super::{Stored, check_samples, own_name};
use crate::{LogTime, MappedSignal, Sheet, Unit};

/// The columns that `mapped` names, or else all.
pub(super) fn read(
    path: &Path,
    time: &LogTime,
    mapped: Option<&[MappedSignal]>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Stored>, Error> {
    let stamped = time.period_ms.is_none();
    let named = mapped.into_iter().flatten();
    let named = named.filter_map(|signal| signal.column.as_deref());
    let required = Vec::from_iter(
        stamped
            .then_some(time.column.as_str())
            .into_iter()
            .chain(named),
    );
    let mut sheet = Sheet::read_unconverted(path, &required).map_err(|mut error| {
        if mapped.is_none() && error.cause.contains("`time_s`") {
            error.cause += "; a log with other names needs a `--map`";
        }
        error
    })?;
    let mut columns = sheet.required().to_vec();
    let signals = match mapped {
        Some(mapped) => Vec::from_iter(
            mapped
                .iter()
                .filter(|signal| signal.column.is_some())
                .cloned(),
        ),
        None => under_own_names(&sheet, &mut columns)?,
    };

    // A row may end early, so the file's size does not limit them.
    check_samples(sheet.most_rows() as u64 * columns.len() as u64)
        .map_err(|cause| Error::in_file(path, cause))?;

    let mut seconds_per_count = 1.0;
    let is_counted = stamped && !sheet.take_clock_times(columns[0], time.is_hhmmss);
    if is_counted {
        let (name, stated) = (&sheet.header()[columns[0]], sheet.unit(columns[0]));
        match Unit::known_factor("time_s", name, time.unit, stated.as_deref()) {
            Ok(Some(factor)) => seconds_per_count = factor,
            Ok(None) => warnings.push(Unit::assumption("time_s", name)),
            Err(cause) => return Err(Error::in_file(path, cause)),
        }
    }
    let (mut times_us, mut cells) = (Vec::new(), vec![Vec::new(); signals.len()]);
    let (mut first, mut last) = (None, f64::NEG_INFINITY);
    sheet.for_each_row(&columns, |row| {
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
        space_evenly(&mut times_us).map_err(|cause| Error::in_file(path, cause))?;
    }

    let times_us: Arc<[i64]> = times_us.into();
    let each = signals
        .into_iter()
        .zip(cells)
        .zip(&columns[usize::from(stamped)..]);
    let stored = each.map(|((mut mapped, values), &column)| {
        mapped.column = Some(sheet.header()[column].clone());
        Stored::without_gaps(mapped, sheet.unit(column), &times_us, values)
    });
    Ok(stored
        .filter(|stored| mapped.is_some() || !stored.values.is_empty())
        .collect())
}

/// Every named column of numbers but the required ones. Each is added to `columns`.
fn under_own_names(sheet: &Sheet, columns: &mut Vec<usize>) -> Result<Vec<MappedSignal>, Error> {
    let mut signals = Vec::new();
    for (column, written) in sheet.header().iter().enumerate() {
        let could_be_ours = written.contains('.') || Unit::ending(written).is_some();
        let is_notes = !could_be_ours && sheet.starts_with_text(column);
        if written.is_empty() || is_notes || sheet.required().contains(&column) {
            continue;
        }
        sheet.column(written)?;
        columns.push(column);
        signals.push(MappedSignal::plain(
            own_name(written),
            Some(written.clone()),
        ));
    }
    Ok(signals)
}
