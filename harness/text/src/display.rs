//! Numbers and users' text as people read them.

/// A value to four significant digits, without trailing zeros.
pub fn number(value: f64) -> String {
    with_digits(value, 4)
}

/// A value to a fixed number of decimals, for a column. What rounds to zero has no sign.
pub fn decimals(value: f64, count: usize) -> String {
    let text = format!("{value:.count$}");
    match text.parse() {
        Ok(0.0_f64) => text.replace('-', ""),
        _ => text,
    }
}

/// A value and its unit: `41.27 m`, `3.5°`.
pub fn quantity(value: f64, unit: &str) -> String {
    with_unit(number(value), unit)
}

/// A number that is in words already, and its unit.
pub fn with_unit(number: String, unit: &str) -> String {
    match unit {
        "" | "°" => number + unit,
        _ => format!("{number} {unit}"),
    }
}

/// A value to so many significant digits, without trailing zeros.
pub fn with_digits(value: f64, digits: usize) -> String {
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

/// Like [`quantity`], with a plus sign on positive values.
pub fn signed(value: f64, unit: &str) -> String {
    let sign = if value > 0.0 { "+" } else { "" };
    let digits = if value.abs() < 100.0 { 3 } else { 4 };
    format!("{sign}{}", with_unit(with_digits(value, digits), unit))
}

/// `3 checks`, `1 check`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The text with every character that XML forbids, or that would drive a terminal or reorder its
/// neighbours, replaced by U+FFFD. Tabs become spaces; line feeds stay.
pub fn printable(text: &str) -> String {
    let replace = |c| match c {
        '\r' => None,
        '\n' => Some(c),
        '\t' => Some(' '),
        '\u{FFFE}' | '\u{FFFF}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
            Some(char::REPLACEMENT_CHARACTER)
        }
        _ if char::is_control(c) => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(c),
    };
    let mut printable = String::with_capacity(text.len());
    // Pages are megabytes of plain lines. Unlike `all`, the fold is vectorised.
    for line in text.split_inclusive('\n') {
        let is_plain = |byte| (b' '..=b'~').contains(&byte) | (byte == b'\n');
        match line.bytes().fold(true, |all, byte| all & is_plain(byte)) {
            true => printable.push_str(line),
            false => printable.extend(line.chars().filter_map(replace)),
        }
    }
    printable
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_four_digits_and_whole_counts() {
        for (value, text) in [
            (41.2749, "41.27"),
            (-0.0, "0"),
            (0.1 + 0.2, "0.3"),
            (9999.7, "10000"),
            (123_456.0, "123456"),
            (-1.23456e-7, "-1.235e-7"),
            (f64::NAN, "NaN"),
        ] {
            assert_eq!(number(value), text);
        }
    }

    #[test]
    fn a_column_shows_no_negative_zero() {
        assert_eq!([-0.04, -0.06].map(|x| decimals(x, 1)), ["0.0", "-0.1"]);
    }
}
