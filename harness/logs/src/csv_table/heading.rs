//! What the heading of a column says beside its name.

/// A heading taken apart.
#[derive(Debug, PartialEq)]
pub struct Heading<'a> {
    /// Without unit and range.
    pub name: &'a str,
    pub unit: Option<String>,
}

/// Reads `Speed [km/h]`, `Speed (km/h) [0..250]`, `Speed [0 to 250 km/h]`, and RaceCapture's
/// `"Speed"|"km/h"|0|250|10`, which ends in the range and the rate.
pub fn parse(text: &str) -> Heading<'_> {
    let parts = text.split('|').map(|part| part.trim().trim_matches('"'));
    if let [name, unit, ref figures @ ..] = Vec::from_iter(parts)[..]
        && figures.len() >= 2
        && figures.iter().all(|figure| figure.parse::<f64>().is_ok())
    {
        let unit = (!unit.is_empty()).then(|| unit.into());
        return Heading { name, unit };
    }
    let (mut name, mut unit) = (text, None);
    if let Some((before, last)) = text.rsplit_once(' ')
        && before.ends_with([']', ')'])
        && without_range(last).is_empty()
    {
        name = before;
    }
    while let Some((before, inside)) =
        (name.strip_suffix([']', ')'])).and_then(|rest| rest.rsplit_once(['[', '(']))
    {
        let is_index = !before.ends_with(' ') && inside.parse::<u32>().is_ok();
        match without_range(inside) {
            rest if rest.trim().is_empty() => {}
            _ if unit.is_some() || is_index => break,
            rest => unit = Some(rest),
        }
        name = before.trim_end();
    }
    let name = if name.is_empty() { text } else { name };
    Heading { name, unit }
}

fn without_range(text: &str) -> String {
    let is_figure = |word: &&str| {
        ["to", "min", "max"].contains(word)
            || (word.chars()).all(|letter| letter.is_ascii_digit() || ".-−–+±…~:=".contains(letter))
    };
    let words = text.split([' ', ',', ';', '|']);
    let (figures, others): (Vec<_>, Vec<_>) = words.partition(is_figure);
    let figures = figures.join(" ").replace("..", " ");
    let numbers = figures.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
    match numbers.filter(|number| !number.is_empty()).count() >= 2 || figures.contains('±') {
        true => others.join(" "),
        false => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_and_ranges_are_no_part_of_the_name() {
        for (text, name, unit) in [
            ("Speed [km/h]", "Speed", "km/h"),
            ("Speed (km/h) [0..250]", "Speed", "km/h"),
            ("Speed [0 to 250] (km/h)", "Speed", "km/h"),
            ("Speed [km/h] 0-250", "Speed", "km/h"),
            ("Acc (m/s2, -20.5...20.5)", "Acc", "m/s2"),
            ("Acc [±2 g]", "Acc", "g"),
            ("Engine [0..8000 1/min]", "Engine", "1/min"),
            ("Wheel (FL) [m s-1]", "Wheel (FL)", "m s-1"),
            ("Time (min)", "Time", "min"),
            ("Speed|\"mph\"|0.0|150.0|10", "Speed", "mph"),
            ("Wheel[2]", "Wheel[2]", ""),
            ("Gear [0; 6]", "Gear", ""),
        ] {
            let unit = (!unit.is_empty()).then(|| unit.into());
            assert_eq!(parse(text), Heading { name, unit }, "{text}");
        }
    }
}
