//! Time stamps that jitter, are rounded, or are no count of seconds.

use std::collections::HashSet;
use std::sync::Arc;

use brakebench_interface::seconds;

use super::RawSignal;
use crate::statistics::{quantile, slope_through};
use crate::store::Store;

/// Ours: a stamp further from its even place is no jitter, but a gap or a change of rate.
const MOST_JITTER_US: f64 = 100_000.0;
/// Ours: stamps are rounded if this share of them stands for several samples.
const ROUNDED_SHARE: f64 = 0.1;
/// Ours: rounding to less than this moves no result.
const HARMLESS_ROUNDING_US: i64 = 2000;

/// The median time between stamps that differ.
pub(super) fn usual_step_us(times_us: &Store<i64>) -> Option<i64> {
    let steps = times_us
        .iter()
        .pairs()
        .map(|pair| (pair[1] - pair[0]) as f64);
    let median_us = quantile(steps.filter(|&step_us| step_us > 0.0), 0.5);
    (median_us > 0.0).then_some(median_us as i64)
}

/// Whether two numbers run as 130559.99 and 130600.00 do.
pub(super) fn is_next_minute(last: f64, stamp: f64) -> bool {
    stamp - last > 40.0
        && [40.0, 4040.0]
            .iter()
            .any(|leap| (0.0..=1.0).contains(&(stamp - last - leap)))
        && (59.0..60.0).contains(&(last % 100.0))
        && stamp % 100.0 < 1.0
}

/// Spreads the rows evenly from the first stamp.
pub(super) fn space_evenly(times_us: &Store<i64>) -> Result<Store<i64>, String> {
    let mut ends_us = times_us.iter();
    let (Some(first_us), Some(last_us)) = (ends_us.next(), ends_us.next_back()) else {
        return Ok(times_us.clone());
    };
    let mut step_us = (last_us - first_us) as f64 / (times_us.len() - 1) as f64;
    let mut most_us = MOST_JITTER_US.max(step_us);
    let changes = (times_us.iter().pairs().zip(1_usize..)).filter(|(pair, _)| pair[1] > pair[0]);
    let changes = changes.map(|([_, time_us], row)| [row as f64, (time_us - first_us) as f64]);
    // A rounded stamp tells the time only where it changes, so the first and the last mislead.
    let is_rounded =
        (changes.clone().count() as f64) < (1.0 - ROUNDED_SHARE) * (times_us.len() - 1) as f64;
    if is_rounded && let Some(fitted_us) = slope_through(changes) {
        step_us = fitted_us;
        most_us = most_us.max(usual_step_us(times_us).unwrap_or(0) as f64 + step_us);
    }
    let mut spaced_us = Store::new(1, times_us.spill());
    for (row, time_us) in times_us.iter().enumerate() {
        let even_us = first_us as f64 + row as f64 * step_us;
        if (even_us - time_us as f64).abs() > most_us {
            let [stamp_s, even_s] = [time_us as f64, even_us].map(|us| us / 1e6);
            return Err(format!(
                "its rows are not `even`: the one stamped {stamp_s:.3} s after the first would move to {even_s:.3} s"
            ));
        }
        spaced_us.push(even_us.round() as i64);
    }
    Ok(spaced_us)
}

/// The first stamp under which a signal moves several times, if many are so. A logger that writes
/// a row for each message repeats stamps too, but each signal moves once.
fn first_crowded_us(raw: &RawSignal) -> Option<i64> {
    let moves = raw.values.iter().pairs().zip(raw.times_us.iter().skip(1));
    let moves = moves.filter(|(pair, _)| pair[0] != pair[1]);
    let mut moves_us = moves.map(|(_, time_us)| time_us).peekable();
    let (mut stamps, mut crowded, mut first_us) = (0.0, 0.0, None);
    while let Some(stamp_us) = moves_us.next() {
        stamps += 1.0;
        if std::iter::from_fn(|| moves_us.next_if_eq(&stamp_us)).count() > 0 {
            crowded += 1.0;
            first_us.get_or_insert(stamp_us);
        }
    }
    first_us.filter(|_| crowded > (ROUNDED_SHARE * stamps).max(2.0))
}

/// Gives each sample a time of its own where stamps were rounded, and says so.
pub(super) fn spread_rounded(all: &mut [RawSignal]) -> Result<Option<String>, String> {
    let (mut warning, mut sound) = (None, HashSet::new());
    for index in 0..all.len() {
        let rounded = Arc::clone(&all[index].times_us);
        if sound.contains(&Arc::as_ptr(&rounded)) {
            continue;
        }
        let repeats = rounded.iter().pairs().any(|pair| pair[0] == pair[1]);
        if !repeats || usual_step_us(&rounded).is_none_or(|step_us| step_us <= HARMLESS_ROUNDING_US)
        {
            sound.insert(Arc::as_ptr(&rounded));
            continue;
        }
        let Some(stamp_us) = first_crowded_us(&all[index]) else {
            continue;
        };
        let rows = rounded
            .iter()
            .filter(|&time_us| time_us == stamp_us)
            .count();
        let fault = format!(
            "time stamps are repeated ({rows} rows have {} s)",
            seconds(stamp_us)
        );
        let times_us = space_evenly(&rounded)
            .map_err(|cause| format!("{fault}, and {cause}; save the times with more digits"))?;
        let step_ms = (times_us.iter().at(1) - times_us.iter().at(0)) as f64 / 1e3;
        warning.get_or_insert(format!(
            "{fault}, so the rows are taken as {step_ms:.2} ms apart"
        ));
        let times_us = Arc::new(times_us);
        for raw in all
            .iter_mut()
            .filter(|raw| Arc::ptr_eq(&raw.times_us, &rounded))
        {
            raw.times_us = Arc::clone(&times_us);
        }
    }
    Ok(warning)
}
