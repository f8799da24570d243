//! The text of one cell as a number.

use super::clock;

/// How tools write that there is no value.
const EMPTY: [&str; 7] = ["", "-", "NA", "N/A", "#N/A", "null", "None"];

/// Whether it is data, and not a name or a unit.
pub fn is_value(text: &str) -> bool {
    number(text, &mut None).is_ok_and(|value| !value.is_nan()) || clock::is_time(text)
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
