//! Finds the unit of a log's column or an FMU's variable, in what the file states or in the name.

use brakebench_interface::units::dimension::*;
use brakebench_interface::units::{Dimension, UNITS, UnitDefinition};
use brakebench_text::excerpt;

/// What signals measure. Only these are converted.
const SIGNAL_DIMENSIONS: [Dimension; 10] = [
    TIME,
    LENGTH,
    SPEED,
    ACCELERATION,
    ANGLE,
    ANGULAR_SPEED,
    PRESSURE,
    FORCE,
    TORQUE,
    RATIO,
];

fn signal_units() -> impl Iterator<Item = &'static UnitDefinition> {
    (UNITS.iter())
        .filter(|unit| !unit.spellings.is_empty() && SIGNAL_DIMENSIONS.contains(&unit.dimension))
}

/// Endings of names that are units too, but none that is converted.
#[rustfmt::skip]
const UNCONVERTED: &[&str] = &[
    "knot", "knots", "kt", "kts", "fps", "inch", "yd", "mi", "miles", "min", "mrad", "rads", "degs",
    "rps", "hz", "atm", "psig", "kgf", "kg", "lb", "lbs", "mv", "volt", "volts", "mg",
];

/// How the names of signals begin that are shares, from 0 to 1.
const SHARES: [&str; 3] = ["slip_", "mu_", "kappa"];

/// A unit of measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    dimension: Dimension,
    si: f64,
}

impl Unit {
    pub(crate) fn spelt(text: &str) -> Option<Self> {
        let text = text.replace('°', "deg").replace('²', "2");
        let text = text.replace([' ', '^', '·', '*', '.'], "");
        let is_it = |spelling: &&str| spelling.eq_ignore_ascii_case(&text);
        let &UnitDefinition { dimension, si, .. } =
            signal_units().find(|unit| unit.spellings.iter().any(is_it))?;
        Some(Self { dimension, si })
    }

    /// The units that measure what this one does.
    fn alternatives(self) -> impl Iterator<Item = &'static UnitDefinition> {
        signal_units().filter(move |unit| unit.dimension == self.dimension)
    }

    /// The size in SI units of the unit of `signal`, if that is of this `dimension`.
    pub fn size_of_signal(signal: &str, dimension: Dimension) -> Option<f64> {
        let unit = Self::ending(signal).filter(|unit| unit.dimension == dimension)?;
        Some(unit.si)
    }

    /// Whether signals come in `unit`. The others are those of a car's data.
    pub fn is_of_signals(unit: &UnitDefinition) -> bool {
        SIGNAL_DIMENSIONS.contains(&unit.dimension)
    }

    /// The unit that a name ends in, such as `speed_kph`, `Yaw_rad_s` or `a_m_per_s2`.
    pub fn ending(name: &str) -> Option<Self> {
        let words = Vec::from_iter(name.split(['_', ' ', '-']).skip(1));
        // The longest first: `rad_s` is no time.
        (words.len().saturating_sub(4)..words.len()).find_map(|first| {
            let text = words[first..].join("/").to_lowercase();
            let text = text.replace("/per/", "/").replace("/2", "2");
            Self::spelt(if text == "n/m" { "nm" } else { &text })
        })
    }

    fn of_signal(signal: &str) -> Option<Self> {
        Self::ending(signal).or(is_share(signal).then_some(Self {
            dimension: RATIO,
            si: 1.0,
        }))
    }

    /// The unit spelt `text`, if `signal` can be given in it.
    pub fn for_signal(text: &str, signal: &str) -> Result<Self, String> {
        let wanted = Self::of_signal(signal)
            .ok_or_else(|| format!("`{signal}` ends in no unit to convert to; use `scale`"))?;
        if is_share(signal) && ["1", "ratio"].contains(&text) {
            return Ok(wanted);
        }
        let unit = Self::spelt(text).filter(|unit| unit.factor_to(wanted).is_some());
        unit.ok_or_else(|| {
            let known = Vec::from_iter(wanted.alternatives().map(|unit| unit.spellings[0]));
            let (text, known) = (excerpt(text), known.join("`, `"));
            format!("`{signal}` cannot be in `{text}`; give its `unit` as one of `{known}`, with a `scale` for any other")
        })
    }

    /// The factor from a column or variable to the unit of `signal`. Its unit is the one `given` in
    /// the map, else the one `stated` in the file, else the one its name ends in.
    ///
    /// `None` if nothing tells its unit. Whoever then assumes one prints [`Self::assumption`].
    pub fn known_factor(
        signal: &str,
        column: &str,
        given: Option<Self>,
        stated: Option<&str>,
    ) -> Result<Option<f64>, String> {
        let Some(wanted) = Self::of_signal(signal) else {
            return Ok(Some(1.0));
        };
        let unit = match (given, stated) {
            (Some(unit), _) => Some(unit),
            (None, Some(stated)) => Some(Self::for_signal(stated, signal)?),
            (None, None) => wanted.in_name(column).map_err(|()| {
                let column = excerpt(column);
                format!("the name `{column}` ends in a unit that `{signal}` cannot be in; give its `unit`, or a `scale`")
            })?,
        };
        let unit = unit.or(is_share(signal).then_some(wanted));
        Ok(unit.and_then(|unit| unit.factor_to(wanted)))
    }

    /// The same, taking the signal's own unit if nothing tells another.
    pub fn conversion(
        signal: &str,
        column: &str,
        given: Option<Self>,
        stated: Option<&str>,
    ) -> Result<f64, String> {
        Ok(Self::known_factor(signal, column, given, stated)?.unwrap_or(1.0))
    }

    /// The `factor` that a name implies, or 1 if the user's `scale` is that conversion already.
    pub fn unless_scaled(factor: f64, scale: f64) -> f64 {
        const ROUNDING: f64 = 0.01;
        match factor != 1.0 && (scale.abs() / factor - 1.0).abs() < ROUNDING {
            true => 1.0,
            false => factor,
        }
    }

    /// Tells that `column` is taken to be in the unit of `signal`.
    pub fn assumption(signal: &str, column: &str) -> String {
        let unit = Self::ending(signal)
            .and_then(|wanted| wanted.alternatives().find(|unit| unit.si == wanted.si));
        let (column, unit) = (excerpt(column), unit.map_or("1", |unit| unit.spellings[0]));
        format!("`{column}` states no unit, so {unit} is assumed for `{signal}`")
    }

    /// The unit of this quantity that `name` ends in. Any other unit there is an error.
    fn in_name(self, name: &str) -> Result<Option<Self>, ()> {
        let is_alike = |unit: &Self| unit.dimension == self.dimension;
        if let Some(unit) = Self::ending(name) {
            return Some(unit).filter(is_alike).map(Some).ok_or(());
        }
        let last = name
            .rsplit_once(['_', ' ', '-'])
            .map_or("", |(_, last)| last);
        // Not every slash divides: `ESP_21/Speed` is a message and its signal.
        let divisor = last.rsplit_once('/').map(|(_, divisor)| divisor);
        let is_rate =
            divisor.is_some_and(|per| ["h", "min"].contains(&per) || Self::spelt(per).is_some());
        if is_rate || UNCONVERTED.contains(&last.to_lowercase().as_str()) {
            return Err(());
        }
        Ok(Self::in_camel_case(name).find(is_alike).or_else(|| {
            // As in `speed_kph_fl`.
            let mut stems = name.rmatch_indices(['_', ' ']).map(|(at, _)| &name[..at]);
            stems.find_map(Self::ending).filter(is_alike)
        }))
    }

    /// The units that a name such as `SpeedKph` or `YawRateRadS` may end in, the longest first. One
    /// letter alone is too often something else.
    fn in_camel_case(name: &str) -> impl Iterator<Item = Self> {
        let pairs = name
            .as_bytes()
            .windows(2)
            .zip(1..name.len().saturating_sub(1));
        let humps =
            pairs.filter(|(pair, _)| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        humps.flat_map(|(_, at)| {
            let words = name[at..].replace("Per", "");
            let divided = words.char_indices().flat_map(|(at, letter)| {
                let slash = (at > 0 && letter.is_ascii_uppercase()).then_some('/');
                slash.into_iter().chain([letter])
            });
            [&name[at..], &String::from_iter(divided)]
                .map(Self::spelt)
                .into_iter()
                .flatten()
        })
    }

    /// What to multiply by to get `other`, if that measures the same quantity.
    pub fn factor_to(self, other: Self) -> Option<f64> {
        (self.dimension == other.dimension).then(|| self.si / other.si)
    }
}

fn is_share(signal: &str) -> bool {
    Unit::ending(signal).is_none() && SHARES.iter().any(|start| signal.starts_with(start))
}
