//! The `[UNITS]` section.

use brakebench_text::{Error, did_you_mean, excerpt};

use super::syntax::File;

const POUND_FORCE_N: f64 = 4.448_221_615_260_5;
const INCH_M: f64 = 0.0254;

/// Spellings, without a plural s, and the size in SI units.
type Sizes = &'static [(&'static [&'static str], f64)];

const LENGTH: Sizes = &[
    (&["meter", "metre", "m"], 1.0),
    (&["millimeter", "millimetre", "mm"], 1e-3),
    (&["centimeter", "centimetre", "cm"], 1e-2),
    (&["kilometer", "kilometre", "km"], 1e3),
    (&["inch", "inche", "in"], INCH_M),
    (&["foot", "feet", "ft"], 12.0 * INCH_M),
];

const FORCE: Sizes = &[
    (&["newton", "n"], 1.0),
    (&["kilonewton", "knewton", "kn"], 1e3),
    (&["decanewton", "dan"], 10.0),
    (&["pound_force", "lbf"], POUND_FORCE_N),
    (&["kpound_force"], 1e3 * POUND_FORCE_N),
    (&["kilogram_force", "kg_force", "kgf"], 9.806_65),
];

const PRESSURE: Sizes = &[
    (&["pascal", "pa"], 1.0),
    (&["kilopascal", "kpa"], 1e3),
    (&["megapascal", "mpa"], 1e6),
    (&["bar"], 1e5),
    (&["psi"], POUND_FORCE_N / (INCH_M * INCH_M)),
];

/// The size of the file's units. Those it does not state are SI. No coefficient in use is an angle,
/// a mass or a time.
pub(super) struct Units {
    length_m: f64,
    force_n: f64,
    pressure_pa: f64,
}

impl Units {
    pub fn read(file: &File<'_>) -> Result<Self, Error> {
        let length_m = size(file, "LENGTH", LENGTH)?.unwrap_or(1.0);
        let force_n = size(file, "FORCE", FORCE)?.unwrap_or(1.0);
        Ok(Self {
            length_m,
            force_n,
            // Only the ratio of two pressures acts, so a wrong guess at their unit does no harm.
            pressure_pa: size(file, "PRESSURE", PRESSURE)
                .ok()
                .flatten()
                .unwrap_or(1.0),
        })
    }

    /// The factor that takes the coefficient `name` to SI.
    pub fn to_si(&self, name: &str) -> f64 {
        match name {
            "FNOMIN" | "FZMAX" => self.force_n,
            "UNLOADED_RADIUS" => self.length_m,
            "LONGITUDINAL_STIFFNESS" | "LATERAL_STIFFNESS" => self.force_n / self.length_m,
            "INFLPRES" | "NOMPRES" => self.pressure_pa,
            _ => 1.0,
        }
    }
}

fn size(file: &File<'_>, quantity: &str, sizes: Sizes) -> Result<Option<f64>, Error> {
    let key = format!("UNITS.{quantity}");
    let Some(unit) = file.word(&key)?.map(|unit| unit.to_lowercase()) else {
        return Ok(None);
    };
    // One letter and an s is another unit, not a plural.
    let singular = unit.strip_suffix('s').filter(|stem| stem.len() > 1);
    let spelt = |name: &&str| *name == unit || Some(*name) == singular;
    let found = sizes.iter().find(|(names, _)| names.iter().any(spelt));
    found.map(|(_, size)| Some(*size)).ok_or_else(|| {
        let hint = did_you_mean(&unit, sizes.iter().map(|(names, _)| names[0]));
        let cause = format!("unknown {quantity} unit `{}`{hint}", excerpt(&unit));
        file.origin(&[&key]).error(cause)
    })
}
