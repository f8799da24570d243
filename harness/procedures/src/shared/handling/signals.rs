//! Filtering and zeroing the signals of a handling test.

use brakebench_logs::{Sampled, Trace};

pub const AGAINST_STEERING: &str = "the car turns against its steering; steering, yaw rate and lateral acceleration must all be positive to the left";

/// One km/h in m/s.
pub const KPH: f64 = 1.0 / 3.6;
/// Ours: well above any yaw motion, and below most vibration.
const CORNER_HZ: f64 = 10.0;
/// Ours: offsets are taken from this much straight running at the start.
pub const ZEROING_S: f64 = 0.5;

pub fn filtered(trace: &Trace, name: &str) -> Result<Sampled, String> {
    Ok(Sampled::of(trace, name)?.phaseless_butterworth(CORNER_HZ))
}

/// `Ok(None)` only if there is no such column.
pub fn optional(trace: &Trace, name: &str) -> Result<Option<Sampled>, String> {
    trace
        .column_index(name)
        .map(|_| filtered(trace, name))
        .transpose()
}

pub fn zeroed(signal: &Sampled) -> Sampled {
    let offset = signal.mean(signal.start_s, signal.start_s + ZEROING_S);
    signal.map(|value| value - offset)
}
