//! The units that an FMU declares, and the way from its values to the bench's.

use brakebench_interface::units::{Dimension, UnitDefinition, definition_of, dimension};
use brakebench_logs::Unit;
use brakebench_scenarios::MappedVariable;
use brakebench_text::xml::Element;

use super::model::Variable;
use super::plan::Linear;

/// The exponents of a `BaseUnit` that the bench's quantities have; then those that none has.
const BASES: [&str; 8] = ["kg", "m", "s", "rad", "A", "K", "mol", "cd"];

/// A unit, as `modelDescription.xml` has it.
#[derive(Clone)]
pub struct Declared {
    pub name: String,
    /// Its size in SI, if the FMU defines it.
    size: Option<(f64, Dimension)>,
}

impl Declared {
    /// `None` for a name that says nothing.
    pub fn new(name: &str, base: Option<&Element>) -> Option<Self> {
        (!["", "1", "-"].contains(&name.trim())).then(|| Self {
            name: name.into(),
            size: base.and_then(size_in_si),
        })
    }

    fn factor_to(&self, signal: &str, variable: &str) -> Result<f64, String> {
        Unit::conversion(signal, variable, None, Some(&self.name)).or_else(|unknown| {
            // A unit without a dimension may be anything, such as a count.
            let defined = self.size.filter(|&(_, of)| of != dimension::RATIO);
            let factor = defined
                .and_then(|(size, of)| Some(size * (1.0 / Unit::size_of_signal(signal, of)?)));
            factor.ok_or(unknown)
        })
    }
}

fn size_in_si(base: &Element) -> Option<(f64, Dimension)> {
    let number = |name, default| match base.attribute(name) {
        Some(text) => text.trim().parse::<f64>().ok(),
        None => Some(default),
    };
    let exponents = BASES.map(|name| number(name, 0.0).map_or(i8::MAX, |power| power as i8));
    let dimension = exponents.strip_suffix(&[0; 4])?.try_into().ok()?;
    let size = number("factor", 1.0).filter(|size| size.is_normal())?;
    (number("offset", 0.0)? == 0.0).then_some((size, dimension))
}

/// The factor to `signal`, if that is in a unit which only a car's data have, such as kg.
fn nameplate_factor(
    entry: &MappedVariable,
    declared: Option<&Declared>,
    stem: &str,
    signal: &str,
) -> Option<Result<f64, String>> {
    let &UnitDefinition {
        spellings,
        dimension,
        si,
        ..
    } = definition_of(signal).filter(|unit| !Unit::is_of_signals(unit))?;
    let spelling = spellings.first()?;
    let Some(name) = entry.unit.as_ref().or(declared.map(|unit| &unit.name)) else {
        // The unit that such a name ends in is a divisor.
        let per = || Unit::ending(signal)?.factor_to(Unit::ending(stem)?);
        return Some(Ok(per().unwrap_or(1.0)));
    };
    let letters = |text: &str| {
        text.replace('²', "2")
            .replace([' ', '.', '*', '·', '^'], "")
    };
    let size = declared
        .filter(|_| entry.unit.is_none())
        .and_then(|unit| unit.size);
    Some(match size {
        _ if letters(name) == letters(spelling) => Ok(1.0),
        Some((size, own)) if own == dimension => Ok(size / si),
        _ if entry.factor != 1.0 => Ok(1.0),
        _ => Err(format!(
            "`{signal}` cannot be in `{name}`; in the map, give its `unit` as `{spelling}`, with a `scale` for any other"
        )),
    })
}

/// From the values of `variable` to those of `signal`.
pub fn linear(entry: &MappedVariable, variable: &Variable, signal: &str) -> Result<Linear, String> {
    // The last part tells the unit, as in `wheel[0].speed_kph`, unless it is like `speed_kph.front`.
    let parts = variable.name.rsplit('.');
    let mut parts = parts.filter_map(|part| part.split(['[', '(']).next());
    let last = parts.next().unwrap_or_default();
    let suits = |part: &&str| {
        (Unit::ending(part).zip(Unit::ending(signal)))
            .is_some_and(|(own, wanted)| own.factor_to(wanted).is_some())
    };
    let stem = parts
        .find(suits)
        .filter(|_| Unit::ending(last).is_none())
        .unwrap_or(last);
    let declared = variable.unit.as_ref();
    let factor = match (&entry.unit, declared) {
        _ if let Some(factor) = nameplate_factor(entry, declared, stem, signal) => factor?,
        (None, None) => match Unit::conversion(signal, stem, None, None) {
            // The map's scale stands for a unit that the bench does not know.
            Err(_) if entry.factor != 1.0 => 1.0,
            factor => Unit::unless_scaled(factor?, entry.factor),
        },
        // Openings and shares are from 0 to 1.
        (Some(name), _) | (None, Some(Declared { name, .. }))
            if name == "%" && Unit::ending(signal).is_none() =>
        {
            0.01
        }
        (Some(name), _) => {
            Unit::conversion(signal, stem, Some(Unit::for_signal(name, signal)?), None)?
        }
        (None, Some(declared)) => declared.factor_to(signal, stem)?,
    };
    Ok(Linear {
        factor: factor * entry.factor,
        offset: entry.offset,
    })
}
