//! What the text of a code in a bus database says of a sample. The words are English and German.

use crate::name_words;

fn letters(text: &str) -> String {
    let mut text = text.to_lowercase();
    text.retain(char::is_alphabetic);
    text
}

/// Whether all that it says is that the signal has no value.
pub fn says_unavailable(text: &str) -> bool {
    const TEXTS: [&str; 5] = [
        "sna",
        "na",
        "notavailable",
        "signalnotavailable",
        "unavailable",
    ];
    TEXTS.contains(&letters(text).as_str())
}

/// Whether all that it says is that the value is not to be used.
pub fn says_invalid(text: &str) -> bool {
    const TEXTS: [&str; 6] = [
        "invalid",
        "notvalid",
        "ungültig",
        "ungueltig",
        "nichtverfügbar",
        "nichtverfuegbar",
    ];
    let mut words = name_words(text);
    words.retain(|word| !["signal", "value", "data", "wert", "is"].contains(&word.as_str()));
    TEXTS.contains(&words.concat().as_str())
}

/// Whether it tells, among other words, of a sensor that is not measuring.
pub fn says_fault(text: &str) -> bool {
    #[rustfmt::skip]
    const STEMS: [&str; 21] = [
        "invalid", "notvalid", "unavail", "notavail", "sna", "err", "fault", "fail", "defect", "init",
        "notinit", "unknown", "undefined", "reserved", "nodata", "nosignal", "novalue", "fehler",
        "ungültig", "ungueltig", "nichtverf",
    ];
    let words = name_words(text);
    (0..words.len()).any(|first| {
        let pair = words[first..words.len().min(first + 2)].concat();
        let is_denied = first > 0 && ["no", "kein"].contains(&words[first - 1].as_str());
        !is_denied && STEMS.iter().any(|stem| pair.starts_with(stem))
    })
}
