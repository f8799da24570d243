//! The units that an FMU declares, and the way from its values to the bench's.

use brakebench_scenarios::{MappedVariable, Unit};
use roxmltree::Node;

use super::model::Variable;
use super::plan::Linear;

/// The exponents of a `BaseUnit` that the bench's quantities have; then those that none has.
const BASES: [&str; 8] = ["kg", "m", "s", "rad", "A", "K", "mol", "cd"];

/// A unit, as `modelDescription.xml` has it.
pub struct Declared {
    pub name: String,
    /// Its size in a unit that the bench knows, if the FMU defines it.
    size: Option<(f64, &'static str)>,
}

impl Declared {
    /// `None` for a name that says nothing.
    pub fn new(name: &str, base: Option<Node<'_, '_>>) -> Option<Self> {
        (!["", "1", "-"].contains(&name.trim())).then(|| Self {
            name: name.into(),
            size: base.and_then(size_in_si),
        })
    }

    fn factor_to(&self, signal: &str, variable: &str) -> Result<f64, String> {
        let from = |unit| Unit::conversion(signal, variable, None, Some(unit));
        from(&self.name).or_else(|unknown| {
            let defined = self.size.and_then(|(size, si)| Some(size * from(si).ok()?));
            defined.ok_or(unknown)
        })
    }
}

fn size_in_si(base: Node<'_, '_>) -> Option<(f64, &'static str)> {
    let number = |name, default| match base.attribute(name) {
        Some(text) => text.trim().parse::<f64>().ok(),
        None => Some(default),
    };
    let exponents = BASES.map(|name| number(name, 0.0).map_or(i8::MAX, |power| power as i8));
    let si = match exponents.strip_suffix(&[0; 4])? {
        [0, 0, 1, 0] => "s",
        [0, 1, 0, 0] => "m",
        [0, 1, -1, 0] => "m/s",
        [0, 1, -2, 0] => "m/s2",
        [0, 0, 0, 1] => "rad",
        [0, 0, -1, 1] => "rad/s",
        [1, -1, -2, 0] => "Pa",
        [1, 1, -2, 0] => "N",
        [1, 2, -2, 0] => "Nm",
        _ => return None,
    };
    let size = number("factor", 1.0).filter(|size| size.is_normal())?;
    (number("offset", 0.0)? == 0.0).then_some((size, si))
}

/// From the values of `variable` to those of `signal`.
pub fn linear(entry: &MappedVariable, variable: &Variable, signal: &str) -> Result<Linear, String> {
    let stem = variable.name.split(['[', '(']).next().unwrap_or_default();
    let declared = variable.unit.as_ref();
    let factor = match (&entry.unit, declared) {
        (None, None) => Unit::conversion(signal, stem, None, None)?,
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
