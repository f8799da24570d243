//! The evaluations after ISO 7401, 4138, 7975, 14512 and 21994. Each takes one whole trace.

mod braking;
mod frequency;
mod steady;
mod transient;

use brakebench_logs::{Sampled, Trace};

use super::AGAINST_STEERING;
pub use braking::{SplitReading, StopReading, TurnReading};
pub use frequency::{FrequencyPoint, frequency_response};
pub use steady::SteadyPoint;
pub use transient::{HalfWave, Manoeuvre, Rise, SineReading, StepReading};

/// Ours: well above any yaw motion, and below most vibration.
const CORNER_HZ: f64 = 10.0;
/// Ours: offsets are taken from this much straight running at the start.
const ZEROING_S: f64 = 0.5;

fn filtered(trace: &Trace, name: &str) -> Result<Sampled, String> {
    Ok(Sampled::of(trace, name)?.phaseless_butterworth(CORNER_HZ))
}

/// `Ok(None)` only if there is no such column.
fn optional(trace: &Trace, name: &str) -> Result<Option<Sampled>, String> {
    trace
        .column_index(name)
        .map(|_| filtered(trace, name))
        .transpose()
}

fn zeroed(signal: &Sampled) -> Sampled {
    let offset = signal.mean(signal.start_s, signal.start_s + ZEROING_S);
    signal.map(|value| value - offset)
}
