//! Logs in CSV: one column of time, and an empty cell wherever a signal has no sample.

use std::path::Path;
use std::sync::Arc;

use brakebench_scenarios::{Error, LogTime, MappedSignal, Sheet, Unit};

use super::{Stored, conversion};
use crate::signal::Clock;

/// The columns that `mapped` names, or else all.
pub(super) fn read(
    path: &Path,
    time: &LogTime,
    mapped: Option<&[MappedSignal]>,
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
    let mut sheet = Sheet::read(path, &required).map_err(|mut error| {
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

    let mut seconds_per_count = 1.0;
    if stamped && !sheet.take_clock_times(columns[0]) {
        let stated = sheet.unit(columns[0]);
        seconds_per_count = conversion("time_s", &time.column, time.unit, stated.as_deref())
            .map_err(|cause| Error::in_file(path, cause))?;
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
    let stored = each.map(|((mapped, mut values), &column)| {
        let mut own_us = Arc::clone(&times_us);
        if values.iter().any(|value| value.is_nan()) {
            let filled = times_us
                .iter()
                .zip(&values)
                .filter(|(_, value)| !value.is_nan());
            own_us = filled.map(|(time_us, _)| *time_us).collect();
            values.retain(|value| !value.is_nan());
        }
        Stored {
            mapped,
            unit: sheet.unit(column),
            times_us: own_us,
            values,
        }
    });
    Ok(stored
        .filter(|stored| mapped.is_some() || !stored.values.is_empty())
        .collect())
}

/// Every named column of numbers that is not among `columns` yet, which it is added to.
fn under_own_names(sheet: &Sheet, columns: &mut Vec<usize>) -> Result<Vec<MappedSignal>, Error> {
    let mut signals = Vec::new();
    for (column, written) in sheet.header().iter().enumerate() {
        let could_be_ours = written.contains('.') || Unit::ending(written).is_some();
        let is_notes = !could_be_ours && sheet.starts_with_text(column);
        if written.is_empty() || is_notes || columns.contains(&column) {
            continue;
        }
        sheet.column(written)?;
        columns.push(column);
        // Users name their own faults and signals, in any case.
        let name = match written.starts_with("fault.") || written.starts_with("controller.") {
            true => written.clone(),
            false => Sheet::plain_name(written),
        };
        signals.push(MappedSignal::plain(name, Some(written.clone())));
    }
    Ok(signals)
}

/// Spreads the rows between the first and last stamp.
fn space_evenly(times_us: &mut [i64]) -> Result<(), String> {
    /// Ours: a stamp further from its even place is no jitter, but a gap or a change of rate.
    const MOST_JITTER_US: f64 = 100_000.0;
    let step_us =
        times_us.last().map_or(0.0, |&end_us| end_us as f64) / (times_us.len().max(2) - 1) as f64;
    for (row, time_us) in times_us.iter_mut().enumerate() {
        let even_us = row as f64 * step_us;
        if (even_us - *time_us as f64).abs() > MOST_JITTER_US.max(step_us) {
            let [stamp_s, even_s] = [*time_us as f64, even_us].map(|us| us / 1e6);
            return Err(format!(
                "its rows are not `even`: the one stamped {stamp_s:.3} s after the first would move to {even_s:.3} s"
            ));
        }
        *time_us = even_us.round() as i64;
    }
    Ok(())
}
