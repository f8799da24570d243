//! Which variants the search does not see, unless the user says.

use brakebench_scenarios::Loaded;

/// Of so many variants of a scenario, one is held out.
const VARIANTS_PER_HELD_OUT: usize = 4;
/// Of two, the search would see only one end of the matrix.
const LEAST_VARIANTS: usize = 3;

/// Whether each of `scenarios` is held out. The variants of a scenario stand together.
pub fn usual_held_out(scenarios: &[&Loaded]) -> Vec<bool> {
    let variants = scenarios.chunk_by(|a, b| a.scenario_id() == b.scenario_id());
    let labels = |own: &&Loaded| {
        Vec::from_iter(
            own.variant
                .values()
                .iter()
                .map(|value| value.label().to_owned()),
        )
    };
    Vec::from_iter(variants.flat_map(|all| among(&Vec::from_iter(all.iter().map(labels)))))
}

/// New combinations of values that the search still sees, spread over the list. With one key
/// there are none such, and values between others are taken.
fn among(variants: &[Vec<String>]) -> Vec<bool> {
    let (count, mut held) = (variants.len(), vec![false; variants.len()]);
    if count < LEAST_VARIANTS {
        return held;
    }
    let wanted = (count / VARIANTS_PER_HELD_OUT).max(1);
    let aims = (1..=wanted).map(|part| part * count / (wanted + 1));
    for aim in aims.clone() {
        let is_spare = |&place: &usize| {
            let others = (0..count).filter(|&other| other != place && !held[other]);
            let mut values = variants[place].iter().enumerate();
            !held[place]
                && values.all(|(key, value)| {
                    others
                        .clone()
                        .any(|other| variants[other].get(key) == Some(value))
                })
        };
        if let Some(place) = (aim..count).chain(0..aim).find(is_spare) {
            held[place] = true;
        }
    }
    if !held.contains(&true) {
        aims.for_each(|aim| held[aim] = true);
    }
    held
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quarter_is_held_out_and_every_value_is_still_seen() {
        for (cars, loads) in [(2, 2), (3, 2), (2, 8), (5, 5)] {
            let variant =
                |place: usize| vec![(place / loads).to_string(), (place % loads).to_string()];
            let variants = Vec::from_iter((0..cars * loads).map(variant));
            let held = among(&variants);
            let seen = Vec::from_iter((0..held.len()).filter(|&place| !held[place]));
            assert_eq!(held.len() - seen.len(), cars * loads / 4);
            assert!((0..cars).all(|car| seen.iter().any(|place| place / loads == car)));
            assert!((0..loads).all(|load| seen.iter().any(|place| place % loads == load)));
        }
    }

    #[test]
    fn the_ends_of_one_key_are_never_held_out() {
        for count in 1..20 {
            let held = among(&Vec::from_iter(
                (0..count).map(|value| vec![format!("{value}")]),
            ));
            assert!(!held[0] && !held[count - 1]);
            assert_eq!(held.contains(&true), count >= 3);
        }
    }
}
