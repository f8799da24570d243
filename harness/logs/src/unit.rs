//! The units that logs and FMUs come in.

use std::f64::consts::{PI, TAU};

use brakebench_text::excerpt;

const DEG: f64 = PI / 180.0;

/// Per quantity, each unit's size in SI and its spellings. The first is as names end; the second
/// is for messages.
const QUANTITIES: &[&[(f64, &[&str])]] = &[
    &[
        (
            1.0,
            &["s", "s", "sec", "secs", "second", "seconds", "sekunden"],
        ),
        (1e-3, &["ms", "ms", "msec"]),
        (1e-6, &["us", "us", "µs", "μs"]),
        (1e-9, &["ns", "ns"]),
    ],
    &[
        (1.0, &["m", "m", "metres", "meters"]),
        (1e-2, &["cm", "cm"]),
        (1e-3, &["mm", "mm"]),
        (1e3, &["km", "km"]),
        (0.3048, &["ft", "ft"]),
    ],
    &[
        (1.0, &["mps", "m/s", "m/sec", "ms-1"]),
        (1.0 / 3.6, &["kph", "km/h", "kmh", "kmph", "km/hr", "kmh-1"]),
        (0.44704, &["mph", "mph", "mi/h"]),
        (0.3048, &["ftps", "ft/s"]),
    ],
    &[
        (
            1.0,
            &["mps2", "m/s2", "m/s/s", "m/ss", "m/sec2", "ms2", "ms-2"],
        ),
        (9.80665, &["g", "g"]),
    ],
    &[
        (DEG, &["deg", "deg", "degree", "degrees"]),
        (1.0, &["rad", "rad", "radians"]),
    ],
    &[
        (DEG, &["degps", "deg/s", "deg/sec", "dps", "degs-1"]),
        (1.0, &["radps", "rad/s", "rad/sec", "rads-1"]),
        (TAU / 60.0, &["rpm", "rpm", "1/min", "rev/min"]),
    ],
    &[
        (1e5, &["bar", "bar", "barg"]),
        (1e2, &["mbar", "mbar", "hPa"]),
        (1.0, &["pa", "Pa"]),
        (1e3, &["kpa", "kPa"]),
        (1e6, &["mpa", "MPa"]),
        (6_894.757_293_168, &["psi", "psi"]),
    ],
    &[
        (1.0, &["n", "N"]),
        (10.0, &["dan", "daN"]),
        (1e3, &["kn", "kN"]),
        (4.448_221_615_260_5, &["lbf", "lbf"]),
    ],
    &[(1.0, &["nm", "Nm"])],
    &[(0.01, &["percent", "%", "pct"])],
];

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
    quantity: usize,
    si: f64,
}

impl Unit {
    pub(crate) fn spelt(text: &str) -> Option<Self> {
        let text = text.replace('°', "deg").replace('²', "2");
        let text = text.replace([' ', '^', '·', '*', '.'], "");
        QUANTITIES.iter().enumerate().find_map(|(quantity, units)| {
            let is_it = |spelling: &&str| spelling.eq_ignore_ascii_case(&text);
            let &(si, _) = units.iter().find(|unit| unit.1.iter().any(is_it))?;
            Some(Self { quantity, si })
        })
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
            quantity: QUANTITIES.len() - 1,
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
            let known = Vec::from_iter(QUANTITIES[wanted.quantity].iter().map(|unit| unit.1[1]));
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
        let unit = Self::ending(signal).and_then(|wanted| {
            let mut units = QUANTITIES[wanted.quantity].iter();
            units.find(|unit| unit.0 == wanted.si)
        });
        let (column, unit) = (excerpt(column), unit.map_or("1", |unit| unit.1[1]));
        format!("`{column}` states no unit, so {unit} is assumed for `{signal}`")
    }

    /// The unit of this quantity that `name` ends in. Any other unit there is an error.
    fn in_name(self, name: &str) -> Result<Option<Self>, ()> {
        let is_alike = |unit: &Self| unit.quantity == self.quantity;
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
        // As in `SpeedKph`. One letter is too often something else.
        let humps = name
            .as_bytes()
            .windows(2)
            .zip(1..name.len().saturating_sub(1));
        let humps =
            humps.filter(|(pair, _)| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        Ok(humps
            .filter_map(|(_, at)| Self::spelt(&name[at..]))
            .find(is_alike))
    }

    /// What to multiply by to get `other`, if that measures the same quantity.
    pub fn factor_to(self, other: Self) -> Option<f64> {
        (self.quantity == other.quantity).then(|| self.si / other.si)
    }
}

fn is_share(signal: &str) -> bool {
    Unit::ending(signal).is_none() && SHARES.iter().any(|start| signal.starts_with(start))
}
