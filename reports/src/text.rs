//! Numbers and users' text as people read them.

/// A value to four significant digits, without trailing zeros.
pub fn number(value: f64) -> String {
    with_digits(value, 4)
}

/// A value and its unit: `41.27 m`, `3.5°`.
pub fn quantity(value: f64, unit: &str) -> String {
    with_unit(number(value), unit)
}

pub(crate) fn with_unit(number: String, unit: &str) -> String {
    match unit {
        "" | "°" => number + unit,
        _ => format!("{number} {unit}"),
    }
}

pub(crate) fn with_digits(value: f64, digits: usize) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    if !value.is_finite() {
        return value.to_string();
    }
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    match rounded.abs() {
        1e-4..1e4 => rounded.to_string(),
        1e4..1e9 if digits <= 4 => format!("{value:.0}"),
        1e4..1e9 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}
