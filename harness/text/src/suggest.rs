//! Help with misspelt names.

use crate::excerpt;

/// The most names that a message lists in full.
const MOST_LISTED: usize = 24;

/// Jaro-Winkler similarity from which two names count as alike.
const ALIKE: f64 = 0.8;

/// The end of a message about an unknown `name`: "; did you mean `x`?", or else the `known` names
/// if they are few, or else nothing.
pub fn did_you_mean(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    // They may be a user's too, and comparing takes the product of two lengths.
    let known = Vec::from_iter(known.into_iter().map(|name| excerpt(name.as_ref())));
    hint_among(name, &known)
}

/// Apart from its generic caller, so that it is compiled once.
fn hint_among(name: &str, known: &[String]) -> String {
    match closest(name, known.iter().map(String::as_str)) {
        Some(best) => format!("; did you mean `{best}`?"),
        None if known.is_empty() || known.len() > MOST_LISTED => String::new(),
        None => format!("; expected one of `{}`", known.join("`, `")),
    }
}

/// The known name that `name` is most likely a slip for.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = excerpt(name).to_lowercase();
    let scored = known.into_iter().filter_map(|candidate| {
        let lower = candidate.to_lowercase();
        let one_slip = strsim::damerau_levenshtein(&name, &lower) <= 1 && lower.len() > 2;
        let contained = name.len() > 3 && lower.contains(&name);
        let score = strsim::jaro_winkler(&name, &lower) + f64::from(u8::from(one_slip));
        (score >= ALIKE || contained).then_some((score, candidate))
    });
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, candidate)| candidate)
}
