//! Every name ends in its unit; this is where the endings are read.

/// Endings and their symbols. An ending comes before any shorter one that it contains.
const UNITS: &[(&str, &str)] = &[
    ("_nms_per_rad", "N·m·s/rad"),
    ("_nm_per_rad", "N·m/rad"),
    ("_ns_per_m", "N·s/m"),
    ("_n_per_m", "N/m"),
    ("_nm_per_bar", "N·m/bar"),
    ("_mps2_per_deg", "m/s² per °"),
    ("_deg_s", "°·s"),
    ("_deg_per_g", "°/g"),
    ("_per_s", "1/s"),
    ("_barps", "bar/s"),
    ("_bar", "bar"),
    ("_cm3", "cm³"),
    ("_db", "dB"),
    ("_deg", "°"),
    ("_degps", "°/s"),
    ("_degps2", "°/s²"),
    ("_g", "g"),
    ("_hz", "Hz"),
    ("_kg", "kg"),
    ("_kgm2", "kg·m²"),
    ("_kph", "km/h"),
    ("_m", "m"),
    ("_m2", "m²"),
    ("_m3", "m³"),
    ("_mm", "mm"),
    ("_mps", "m/s"),
    ("_mps2", "m/s²"),
    ("_mps3", "m/s³"),
    ("_ms", "ms"),
    ("_n", "N"),
    ("_nm", "N·m"),
    ("_percent", "%"),
    ("_rad", "rad"),
    ("_radps", "rad/s"),
    ("_rpm", "rpm"),
    ("_s", "s"),
    ("_us", "µs"),
];

/// A name without its ending, and the symbol of the unit that the ending stands for.
pub fn split(name: &str) -> (&str, &'static str) {
    UNITS
        .iter()
        .find_map(|&(ending, unit)| Some((name.strip_suffix(ending)?, unit)))
        .unwrap_or((name, ""))
}

/// The unit of a signal, metric or key: `m/s²` for `mfdd_mps2`. Empty for a pure number.
pub fn unit_of(name: &str) -> &'static str {
    split(name).1
}
