//! The units that logs and FMUs come in.

use std::f64::consts::{PI, TAU};

use crate::error::excerpt;

const DEG: f64 = PI / 180.0;

/// Per quantity, each unit's size in SI and its spellings. The first is as names end; the second
/// is for messages.
const QUANTITIES: &[&[(f64, &[&str])]] = &[
    &[
        (1.0, &["s", "s", "sec", "second", "seconds"]),
        (1e-3, &["ms", "ms", "msec"]),
        (1e-6, &["us", "us", "µs", "μs"]),
        (1e-9, &["ns", "ns"]),
    ],
    &[
        (1.0, &["m", "m"]),
        (1e-2, &["cm", "cm"]),
        (1e-3, &["mm", "mm"]),
        (1e3, &["km", "km"]),
        (0.3048, &["ft", "ft"]),
    ],
    &[
        (1.0, &["mps", "m/s"]),
        (1.0 / 3.6, &["kph", "km/h", "kmh", "kmph"]),
        (0.44704, &["mph", "mph"]),
    ],
    &[
        (1.0, &["mps2", "m/s2", "m/s/s", "m/ss"]),
        (9.80665, &["g", "g"]),
    ],
    &[
        (DEG, &["deg", "deg", "degree", "degrees"]),
        (1.0, &["rad", "rad"]),
    ],
    &[
        (DEG, &["degps", "deg/s", "deg/sec", "dps"]),
        (1.0, &["radps", "rad/s", "rad/sec"]),
        (TAU / 60.0, &["rpm", "rpm", "1/min", "rev/min"]),
    ],
    &[
        (1e5, &["bar", "bar"]),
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
    &[(0.01, &["percent", "%"])],
];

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

    /// The unit that a name such as `speed_kph` ends in.
    pub fn ending(name: &str) -> Option<Self> {
        Self::spelt(name.rsplit_once(['_', ' '])?.1)
    }

    /// The unit spelt `text`, if `signal` can be given in it.
    pub fn for_signal(text: &str, signal: &str) -> Result<Self, String> {
        let wanted = Self::ending(signal)
            .ok_or_else(|| format!("`{signal}` ends in no unit to convert to; use `scale`"))?;
        let unit = Self::spelt(text).filter(|unit| unit.factor_to(wanted).is_some());
        unit.ok_or_else(|| {
            let known = Vec::from_iter(QUANTITIES[wanted.quantity].iter().map(|unit| unit.1[1]));
            let (text, known) = (excerpt(text), known.join("`, `"));
            format!("`{signal}` cannot be in `{text}`; give its `unit` as one of `{known}`, with a `scale` for any other")
        })
    }

    /// The factor from a column or variable to the unit of `signal`. Its unit is the one `given` in
    /// the map, else the one `stated` in the file, else the one its name ends in, else the signal's.
    pub fn conversion(
        signal: &str,
        column: &str,
        given: Option<Self>,
        stated: Option<&str>,
    ) -> Result<f64, String> {
        let Some(wanted) = Self::ending(signal) else {
            return Ok(1.0);
        };
        let unit = match (given, stated) {
            (Some(unit), _) => Some(unit),
            (None, Some(stated)) => Some(Self::for_signal(stated, signal)?),
            (None, None) => Self::ending(column),
        };
        Ok(unit.and_then(|unit| unit.factor_to(wanted)).unwrap_or(1.0))
    }

    /// What to multiply by to get `other`, if that measures the same quantity.
    pub fn factor_to(self, other: Self) -> Option<f64> {
        (self.quantity == other.quantity).then(|| self.si / other.si)
    }
}
