//! The one table of units. Names of signals, metrics and keys end in them, and logs, FMUs and tyre
//! files are converted by it.

use std::f64::consts::{PI, TAU};

/// The exponents of kg, m, s and rad, as in an FMU's `BaseUnit`.
pub type Dimension = [i8; 4];

/// The dimensions that have a name.
pub mod dimension {
    use super::Dimension;

    /// Of a pure number.
    pub const RATIO: Dimension = [0, 0, 0, 0];
    /// s
    pub const TIME: Dimension = [0, 0, 1, 0];
    /// m
    pub const LENGTH: Dimension = [0, 1, 0, 0];
    /// m/s
    pub const SPEED: Dimension = [0, 1, -1, 0];
    /// m/s²
    pub const ACCELERATION: Dimension = [0, 1, -2, 0];
    /// rad
    pub const ANGLE: Dimension = [0, 0, 0, 1];
    /// rad/s
    pub const ANGULAR_SPEED: Dimension = [0, 0, -1, 1];
    /// Pa
    pub const PRESSURE: Dimension = [1, -1, -2, 0];
    /// N
    pub const FORCE: Dimension = [1, 1, -2, 0];
    /// N·m
    pub const TORQUE: Dimension = [1, 2, -2, 0];
}

use dimension::*;

/// One row of [`UNITS`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitDefinition {
    /// How the bench's own names end in it. Empty if none does.
    pub ending: &'static str,
    /// As reports print it.
    pub symbol: &'static str,
    /// What it measures.
    pub dimension: Dimension,
    /// Its size in SI units.
    pub si: f64,
    /// How logs and FMUs write it, as a unit or at the end of a name. Messages use the first.
    pub spellings: &'static [&'static str],
    /// What else a tyre file may call it, without a plural s.
    pub words: &'static [&'static str],
}

const fn unit(
    ending: &'static str,
    symbol: &'static str,
    dimension: Dimension,
    si: f64,
) -> UnitDefinition {
    UnitDefinition {
        ending,
        symbol,
        dimension,
        si,
        spellings: &[],
        words: &[],
    }
}

impl UnitDefinition {
    const fn spelt(self, spellings: &'static [&'static str]) -> Self {
        Self { spellings, ..self }
    }

    const fn called(self, words: &'static [&'static str]) -> Self {
        Self { words, ..self }
    }
}

const DEG: f64 = PI / 180.0;
const BAR: f64 = 1e5;
const STANDARD_GRAVITY: f64 = 9.806_65;
const INCH: f64 = 0.0254;
const POUND_FORCE: f64 = 4.448_221_615_260_5;

/// Every unit that the bench knows.
#[rustfmt::skip]
pub const UNITS: &[UnitDefinition] = &[
    unit("_s", "s", TIME, 1.0).spelt(&["s", "sec", "secs", "second", "seconds", "sekunden"]),
    unit("_ms", "ms", TIME, 1e-3).spelt(&["ms", "msec"]).called(&["millisecond"]),
    unit("_us", "µs", TIME, 1e-6).spelt(&["us", "µs", "μs"]),
    unit("", "ns", TIME, 1e-9).spelt(&["ns"]),

    unit("_m", "m", LENGTH, 1.0).spelt(&["m", "metres", "meters"]).called(&["meter", "metre"]),
    unit("", "cm", LENGTH, 1e-2).spelt(&["cm"]).called(&["centimeter", "centimetre"]),
    unit("_mm", "mm", LENGTH, 1e-3).spelt(&["mm"]).called(&["millimeter", "millimetre"]),
    unit("", "km", LENGTH, 1e3).spelt(&["km"]).called(&["kilometer", "kilometre"]),
    unit("", "ft", LENGTH, 0.3048).spelt(&["ft"]).called(&["foot", "feet"]),
    unit("", "in", LENGTH, INCH).called(&["inch", "inche", "in"]),

    unit("_mps", "m/s", SPEED, 1.0).spelt(&["m/s", "mps", "m/sec", "ms-1"]),
    unit("_kph", "km/h", SPEED, 1.0 / 3.6).spelt(&["km/h", "kph", "kmh", "kmph", "km/hr", "kmh-1"]),
    unit("", "mph", SPEED, 0.44704).spelt(&["mph", "mi/h"]),
    unit("", "ft/s", SPEED, 0.3048).spelt(&["ft/s", "ftps"]),

    unit("_mps2", "m/s²", ACCELERATION, 1.0).spelt(&["m/s2", "mps2", "m/s/s", "m/ss", "m/sec2", "ms2", "ms-2"]),
    unit("_g", "g", ACCELERATION, STANDARD_GRAVITY).spelt(&["g"]),

    unit("_deg", "°", ANGLE, DEG).spelt(&["deg", "degree", "degrees"]),
    unit("_rad", "rad", ANGLE, 1.0).spelt(&["rad", "radians"]),

    unit("_degps", "°/s", ANGULAR_SPEED, DEG).spelt(&["deg/s", "degps", "deg/sec", "dps", "degs-1"]),
    unit("_radps", "rad/s", ANGULAR_SPEED, 1.0).spelt(&["rad/s", "radps", "rad/sec", "rads-1"]),
    unit("_rpm", "rpm", ANGULAR_SPEED, TAU / 60.0).spelt(&["rpm", "1/min", "rev/min"]),

    unit("_bar", "bar", PRESSURE, BAR).spelt(&["bar", "barg"]),
    unit("", "mbar", PRESSURE, 1e2).spelt(&["mbar", "hPa"]),
    unit("", "Pa", PRESSURE, 1.0).spelt(&["Pa"]).called(&["pascal"]),
    unit("", "kPa", PRESSURE, 1e3).spelt(&["kPa"]).called(&["kilopascal"]),
    unit("", "MPa", PRESSURE, 1e6).spelt(&["MPa"]).called(&["megapascal"]),
    unit("", "psi", PRESSURE, POUND_FORCE / (INCH * INCH)).spelt(&["psi"]),

    unit("_n", "N", FORCE, 1.0).spelt(&["N"]).called(&["newton"]),
    unit("", "daN", FORCE, 10.0).spelt(&["daN"]).called(&["decanewton"]),
    unit("", "kN", FORCE, 1e3).spelt(&["kN"]).called(&["kilonewton", "knewton"]),
    unit("", "lbf", FORCE, POUND_FORCE).spelt(&["lbf"]).called(&["pound_force"]),
    unit("", "kip", FORCE, 1e3 * POUND_FORCE).called(&["kpound_force"]),
    unit("", "kgf", FORCE, STANDARD_GRAVITY).called(&["kilogram_force", "kg_force", "kgf"]),

    unit("_nm", "N·m", TORQUE, 1.0).spelt(&["Nm"]),
    unit("_percent", "%", RATIO, 0.01).spelt(&["%", "percent", "pct"]),

    // Of a car's data, which an FMU may take as parameters.
    unit("_kg", "kg", [1, 0, 0, 0], 1.0).spelt(&["kg"]),
    unit("_kgm2", "kg·m²", [1, 2, 0, 0], 1.0).spelt(&["kg.m2"]),
    unit("_m2", "m²", [0, 2, 0, 0], 1.0).spelt(&["m2"]),
    unit("_nm_per_bar", "N·m/bar", [0, 3, 0, 0], 1.0 / BAR).spelt(&["N.m/bar"]),
    unit("_n_per_bar", "N/bar", [0, 2, 0, 0], 1.0 / BAR).spelt(&["N/bar"]),

    // Only printed.
    unit("_kw", "kW", [1, 2, -3, 0], 1e3),
    unit("_kwh", "kWh", [1, 2, -2, 0], 3.6e6),
    unit("_m3", "m³", [0, 3, 0, 0], 1.0),
    unit("_cm3", "cm³", [0, 3, 0, 0], 1e-6),
    unit("_cm3ps", "cm³/s", [0, 3, -1, 0], 1e-6),
    unit("_cm3_per_bar", "cm³/bar", [-1, 4, 2, 0], 1e-6 / BAR),
    unit("_mm2ps", "mm²/s", [0, 2, -1, 0], 1e-6),
    unit("_kgpm3", "kg/m³", [1, -3, 0, 0], 1.0),
    unit("_hz", "Hz", [0, 0, -1, 0], 1.0),
    unit("_per_s", "1/s", [0, 0, -1, 0], 1.0),
    unit("_mps_per_s", "m/s per s", ACCELERATION, 1.0),
    unit("_mps3", "m/s³", [0, 1, -3, 0], 1.0),
    unit("_mps2_per_s", "m/s² per s", [0, 1, -3, 0], 1.0),
    unit("_mps2_per_deg", "m/s² per °", [0, 1, -2, -1], 1.0 / DEG),
    unit("_deg_per_s", "°/s", ANGULAR_SPEED, DEG),
    unit("_degps2", "°/s²", [0, 0, -2, 1], DEG),
    unit("_degps_per_s", "°/s per s", [0, 0, -2, 1], DEG),
    unit("_deg_s", "°·s", [0, 0, 1, 1], DEG),
    unit("_deg_per_g", "°/g", [0, -1, 2, 1], DEG / STANDARD_GRAVITY),
    unit("_barps", "bar/s", [1, -1, -3, 0], BAR),
    unit("_bar_per_s", "bar/s", [1, -1, -3, 0], BAR),
    unit("_n_per_s", "N/s", [1, 1, -3, 0], 1.0),
    unit("_n_per_m", "N/m", [1, 0, -2, 0], 1.0),
    unit("_ns_per_m", "N·s/m", [1, 0, -1, 0], 1.0),
    unit("_n_per_rad", "N/rad", [1, 1, -2, -1], 1.0),
    unit("_nm_per_rad", "N·m/rad", [1, 2, -2, -1], 1.0),
    unit("_nms_per_rad", "N·m·s/rad", [1, 2, -1, -1], 1.0),
    unit("_per_m", "1/m", [0, -1, 0, 0], 1.0),
    unit("_s_per_m", "s/m", [0, -1, 1, 0], 1.0),
    unit("_deg_per_m", "°/m", [0, -1, 0, 1], DEG),
    unit("_deg_per_kn", "°/kN", [-1, -1, 2, 1], DEG / 1e3),
    unit("_deg_per_knm", "°/(kN·m)", [-1, -2, 2, 1], DEG / 1e3),
    unit("_mm_per_kn", "mm/kN", [-1, 0, 2, 0], 1e-6),
    // A logarithm has no size.
    unit("_db", "dB", RATIO, f64::NAN),
    // Nor can a factor convert a scale whose zero is not nothing.
    unit("_c", "°C", RATIO, f64::NAN),
];

/// The unit that one of the bench's names ends in. The longest ending counts.
pub fn definition_of(name: &str) -> Option<&'static UnitDefinition> {
    // The Magic Formula's shape factor C is no temperature.
    if name.ends_with("lateral_c") {
        return None;
    }
    (UNITS.iter())
        .filter(|unit| !unit.ending.is_empty() && name.ends_with(unit.ending))
        .max_by_key(|unit| unit.ending.len())
}

/// A name without its ending, and the symbol of the unit that the ending stands for.
pub fn split(name: &str) -> (&str, &'static str) {
    definition_of(name).map_or((name, ""), |unit| {
        (&name[..name.len() - unit.ending.len()], unit.symbol)
    })
}

/// The unit of a signal, metric or key: `m/s²` for `mfdd_mps2`. Empty for a pure number.
pub fn unit_of(name: &str) -> &'static str {
    split(name).1
}
