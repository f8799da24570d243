//! A log that is given again under another name is not another run.

use brakebench_logs::Trace;

use super::procedure::Abort;
use super::record::RunRecord;

/// The signals that tell two runs apart. Others may be worked out from these, or be left out of a
/// copy.
const MOTION: [&str; 9] = [
    "speed_mps",
    "steering_wheel_deg",
    "yaw_rate_degps",
    "ay_mps2",
    "master_pressure_bar",
    "wheel_speed_fl_mps",
    "wheel_speed_fr_mps",
    "wheel_speed_rl_mps",
    "wheel_speed_rr_mps",
];
/// Values this close are the same value, stored in single precision or with six decimals.
const ROUNDING: f64 = 1e-6;

/// Refuses `logs` of which one is a copy of another, or of a part of it.
pub fn refuse_copies(logs: &[RunRecord]) -> Result<(), Abort> {
    for (index, log) in logs.iter().enumerate() {
        let is_copied = |earlier: &&RunRecord| is_same_run(&earlier.trace, &log.trace);
        if let Some(earlier) = logs[..index].iter().find(is_copied) {
            return Err(Abort::Error(format!(
                "the logs `{}` and `{}` hold the same measurement, which counts as one run; leave one of them out",
                earlier.label, log.label
            )));
        }
    }
    Ok(())
}

/// Whether the shorter trace is found anywhere in the longer one, whatever their clocks say.
fn is_same_run(first: &Trace, second: &Trace) -> bool {
    let (short, long) = match first.len() <= second.len() {
        true => (first, second),
        false => (second, first),
    };
    let in_both = |name: &&str| short.column_index(name).zip(long.column_index(name));
    let columns = Vec::from_iter(MOTION.iter().filter_map(in_both));
    if columns.is_empty() || short.is_empty() {
        return false;
    }
    let is_same_row = |(own, other): (&[f64], &[f64])| {
        (columns.iter()).all(|&(here, there)| is_same_value(own[here], other[there]))
    };
    let [short, long] = [short, long].map(|trace| Vec::from_iter(trace.rows()));
    let middle = short.len() / 2;
    long.windows(short.len()).any(|part| {
        // Different runs may begin alike, so the middle is compared first.
        is_same_row((&short[middle], &part[middle]))
            && (short.iter().zip(part)).all(|(own, other)| is_same_row((own, other)))
    })
}

fn is_same_value(first: f64, second: f64) -> bool {
    (first - second).abs() <= ROUNDING * (1.0 + first.abs()) || first.to_bits() == second.to_bits()
}
