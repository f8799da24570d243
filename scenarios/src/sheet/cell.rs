//! The text of one cell as a number.

use chrono::{DateTime, NaiveDateTime, NaiveTime};

/// How tools write that there is no value.
const EMPTY: [&str; 7] = ["", "-", "NA", "N/A", "#N/A", "null", "None"];

/// Whether it is data, and not a name or a unit.
pub fn is_value(text: &str) -> bool {
    number(text, &mut None).is_ok_and(|value| !value.is_nan()) || clock_s(text).is_some()
}

/// A file has one decimal mark, so the other one cannot pass as a thousands separator unnoticed.
pub fn number(text: &str, decimal_mark: &mut Option<u8>) -> Result<f64, &'static str> {
    let value = text.parse().ok().or_else(|| spelt_otherwise(text));
    let value = value.ok_or("is not a number")?;
    let mark = text.bytes().find(|byte| b".,".contains(byte));
    if mark.is_some_and(|mark| mark != *decimal_mark.get_or_insert(mark)) {
        return Err(
            "has another decimal mark than the cells before it; remove any thousands separators",
        );
    }
    Ok(value)
}

fn spelt_otherwise(text: &str) -> Option<f64> {
    let is = |word: &str| word.eq_ignore_ascii_case(text);
    if EMPTY.into_iter().any(is) {
        Some(f64::NAN)
    } else if is("true") || is("false") {
        Some(is("true").into())
    } else {
        text.replace(',', ".").replace('\u{2212}', "-").parse().ok()
    }
}

/// Seconds since midnight, or with a date since 1970.
pub fn clock_s(text: &str) -> Option<f64> {
    let text = text.replace(',', ".").replacen(' ', "T", 1);
    let zoned = DateTime::parse_from_rfc3339(&text).map(|time| time.naive_utc());
    let time = zoned
        .or_else(|_| text.parse::<NaiveDateTime>())
        .or_else(|_| {
            NaiveTime::parse_from_str(&text, "%H:%M:%S%.f")
                .map(|time| DateTime::UNIX_EPOCH.date_naive().and_time(time))
        });
    Some(time.ok()?.and_utc().timestamp_micros() as f64 / 1e6)
}
