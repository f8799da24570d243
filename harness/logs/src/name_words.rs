//! The words that a signal's name or a code's text is made of.

/// The words of `WhlSpd_FL2` in lower case: `whl`, `spd`, `fl` and `2`.
pub fn name_words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|letter: char| !letter.is_alphanumeric()) {
        let letters = Vec::from_iter(part.chars());
        for (at, &letter) in letters.iter().enumerate() {
            let starts_word = at.checked_sub(1).is_none_or(|before| {
                let ends_capitals = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
                letters[before].is_numeric() != letter.is_numeric()
                    || letter.is_uppercase() && (letters[before].is_lowercase() || ends_capitals)
            });
            if starts_word {
                words.push(String::new());
            }
            (words.last_mut().expect("a first letter starts one")).extend(letter.to_lowercase());
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_part_at_marks_capitals_and_digits() {
        for (name, words) in [
            ("WhlSpd_FL2", "whl spd fl 2"),
            ("ESPYawRate", "esp yaw rate"),
            ("vFL", "v fl"),
            ("  Längs-Beschl.", "längs beschl"),
        ] {
            assert_eq!(name_words(name).join(" "), words);
        }
    }
}
