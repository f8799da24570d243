//! Stands in for a pedal that was not logged, from the car's deceleration. Every threshold is ours.

use brakebench_logs::statistics::slope;
use brakebench_logs::{Sampled, StoredColumn};

/// The deceleration is a mean over this long, which hides the noise of a speed.
const WINDOW_S: f64 = 0.3;
/// Half of the hardest deceleration counts as braking, within these bounds. The lower is a stop on
/// wet ice, and no engine brakes with the upper.
const BRAKING_MPS2: [f64; 2] = [0.3, 1.5];
/// A weak start of that braking exceeds the air's drag by the first, and a weak end by the second.
const WEAK_MPS2: [f64; 2] = [0.6, 0.25];
/// Of a usual car, over the square of its speed.
const DRAG_PER_M: f64 = 3e-4;
/// An ABS on ice may let go for this long.
const LONGEST_LULL_S: f64 = 1.0;
/// A pedal that has clearly moved.
const PRESSED_BAR: f64 = 100.0;
/// The car's course before the stop is taken from this long before it clearly brakes, up to that.
const APPROACH_S: [f64; 2] = [1.4, 0.4];
/// No log is more exact.
const LEAST_NOISE_MPS: f64 = 0.001;

/// A pressure that is above zero while the car brakes.
pub fn pressure_bar(speed_mps: &Sampled<StoredColumn>) -> Sampled<StoredColumn> {
    let mps2 = speed_mps.derivative().moving_average(WINDOW_S);
    let hardest_mps2 = -mps2.extent(mps2.start_s, f64::INFINITY)[0];
    let braking_mps2 = (hardest_mps2 / 2.0).clamp(BRAKING_MPS2[0], BRAKING_MPS2[1]);
    let beyond_drag = mps2
        .zip(speed_mps, |mps2, mps| -mps2 - DRAG_PER_M * mps * mps)
        .values;
    let pressed = |mps2: f64| {
        if -mps2 > braking_mps2 {
            PRESSED_BAR
        } else {
            0.0
        }
    };
    let mut bar = Vec::from_iter(mps2.values.iter().map(pressed));
    for at in (1..bar.len()).rev() {
        if bar[at] > 0.0 && beyond_drag.at(at - 1) > WEAK_MPS2[0] {
            bar[at - 1] = PRESSED_BAR;
        }
    }
    let mut released_s = f64::INFINITY;
    for (value, mps2) in bar.iter_mut().zip(beyond_drag.iter()) {
        if *value > 0.0 || released_s <= LONGEST_LULL_S && mps2 > WEAK_MPS2[1] {
            (*value, released_s) = (PRESSED_BAR, 0.0);
        }
        released_s += speed_mps.period_s;
    }
    speed_mps.with(bar)
}

/// The last sample at which the speed is still on the line of its approach, for a car that clearly
/// brakes at the sample `braking`, and has not since the sample `earliest`.
pub fn onset(speed_mps: &Sampled<StoredColumn>, earliest: usize, braking: usize) -> usize {
    let (values, samples) = (&speed_mps.values, |time_s: f64| {
        (time_s / speed_mps.period_s) as usize
    });
    let [from, to] =
        APPROACH_S.map(|before_s| braking.saturating_sub(samples(before_s)).max(earliest));
    let to = to.max(from.midpoint(braking));
    let points = Vec::from_iter((from..=to).map(|at| [at as f64, values.at(at)]));
    let per_sample = slope(&points).unwrap_or(0.0);
    let levels = points.iter().map(|[at, mps]| mps - per_sample * at);
    let level = levels.clone().sum::<f64>() / points.len() as f64;
    let squares = levels.map(|each| (each - level) * (each - level));
    let noise_mps = (squares.sum::<f64>() / points.len() as f64).sqrt();
    let is_on_line = |&at: &usize| {
        values.at(at) >= level + per_sample * at as f64 - noise_mps.max(LEAST_NOISE_MPS)
    };
    let latest = (braking + samples(WINDOW_S)).min(values.rows() - 1);
    (to..=latest).rfind(is_on_line).unwrap_or(to)
}
