//! Names as labels.

use brakebench_interface::units::split;

/// Words that are written in capitals.
const ACRONYMS: &[&str] = &[
    "a", "abs", "esc", "mfdd", "rms", "tb", "fl", "fr", "rl", "rr",
];

/// A name in words, without its unit: `Stopping distance` for `stopping_distance_m`.
pub fn label_of(name: &str) -> String {
    let words: Vec<String> = (split(name).0.split('_'))
        .map(|word| match ACRONYMS.contains(&word) {
            true => word.to_uppercase(),
            false => word.to_owned(),
        })
        .collect();
    let mut label = words.join(" ");
    if let Some(first) = label.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    label
}
