//! What a satellite receiver reports of a car at rest: a speed that never reads zero, and a heading
//! that wanders. Every threshold is ours.

use std::ops::Range;

use brakebench_logs::Trace;
use brakebench_logs::statistics::{extent, quantile, slope};
use brakebench_plant::WHEELS;

/// A slower reading is always taken as zero.
const NOISE_MPS: f64 = 0.15;
/// A reading below this may be a floor, if it lasts and changes as little as the next two say.
const HIGHEST_FLOOR_MPS: f64 = 0.5;
const SHORTEST_FLOOR_S: f64 = 0.3;
const STEADY_MPS2: f64 = 0.1;
/// Slower than this, a heading may be noise.
const SLOW_MPS: f64 = 2.0;
/// No car turns on a smaller radius.
const TIGHTEST_RADIUS_M: f64 = 3.0;
const HEADING_NOISE_DEG: f64 = 2.0;

/// The stretches of rows in which the speed is below `limit_mps`.
fn slower_than(limit_mps: f64, speed_mps: &[f64]) -> Vec<Range<usize>> {
    let (is_slow, mut end) = (|mps: &f64| mps.abs() < limit_mps, 0);
    let stretches = speed_mps.chunk_by(|a, b| is_slow(a) == is_slow(b));
    Vec::from_iter(stretches.filter_map(|stretch| {
        end += stretch.len();
        is_slow(&stretch[0]).then(|| end - stretch.len()..end)
    }))
}

/// Sets `speed_mps` to zero wherever the car of `log` stands.
pub fn zero_speed_at_rest(log: &Trace, times_s: &[f64], speed_mps: &mut [f64]) {
    for slow in slower_than(HIGHEST_FLOOR_MPS, speed_mps) {
        let floor_mps = quantile(slow.clone().map(|row| speed_mps[row].abs()), 0.5);
        let mut lowest = slow.filter(|&row| speed_mps[row].abs() <= floor_mps);
        let (Some(first), Some(last)) = (lowest.next(), lowest.next_back()) else {
            continue;
        };
        let rate = |values: &[f64]| {
            let points = times_s[first..].iter().zip(values);
            slope(&Vec::from_iter(
                points.map(|(&time_s, &value)| [time_s, value]),
            ))
            .unwrap_or(0.0)
        };
        let logged = |name: &str| {
            let values = log.column(name).into_iter().flatten();
            Vec::from_iter(values.skip(first).take(last + 1 - first))
        };
        let creeps = || {
            let wheel_mps = |wheel| {
                quantile(
                    logged(&format!("wheel_speed_{wheel}_mps"))
                        .into_iter()
                        .map(f64::abs),
                    0.5,
                )
            };
            let travel_mps = libm::hypot(rate(&logged("x_m")), rate(&logged("y_m")));
            WHEELS.map(wheel_mps).into_iter().fold(travel_mps, f64::max) > floor_mps / 2.0
        };
        if times_s[last] - times_s[first] >= SHORTEST_FLOOR_S
            && rate(&speed_mps[first..=last]).abs() < STEADY_MPS2
            && !creeps()
        {
            speed_mps[first..=last].fill(0.0);
        }
    }
    (speed_mps.iter_mut().filter(|mps| mps.abs() < NOISE_MPS)).for_each(|mps| *mps = 0.0);
}

/// Holds `yaw_deg` while the car stands, and while it is slow if it turns more than a car can.
pub fn hold_heading_at_rest(log: &mut Trace, times_s: &[f64], speed_mps: &[f64]) {
    let Some(mut yaw_deg) = log.column("yaw_deg").map(Vec::from_iter) else {
        return;
    };
    let rate_degps = log.column("yaw_rate_degps").map(Vec::from_iter);
    let most_turn_deg = |row: usize| {
        let steered_degps = (speed_mps[row].abs() / TIGHTEST_RADIUS_M).to_degrees();
        let measured_degps = rate_degps.as_ref().map_or(0.0, |rates| rates[row].abs());
        (steered_degps + measured_degps) * (times_s[row] - times_s[row.saturating_sub(1)])
    };
    let mut held = slower_than(f64::MIN_POSITIVE, speed_mps);
    let wandering = slower_than(SLOW_MPS, speed_mps).into_iter().filter(|slow| {
        let moving = slow.clone().filter(|&row| speed_mps[row] != 0.0);
        let [least_deg, most_deg] = extent(yaw_deg[slow.clone()].iter().copied());
        most_deg - least_deg > HEADING_NOISE_DEG + moving.map(most_turn_deg).sum::<f64>()
    });
    held.extend(wandering);
    let mut is_held = vec![false; yaw_deg.len()];
    held.into_iter().for_each(|rows| is_held[rows].fill(true));

    let mut last_deg = yaw_deg[is_held.iter().position(|held| !held).unwrap_or(0)];
    let (mut turns_deg, mut was_held) = (0.0, false);
    for (deg, held) in yaw_deg.iter_mut().zip(is_held) {
        if was_held && !held {
            // Wandering through north may have been counted as full turns.
            turns_deg = 360.0 * ((*deg - last_deg) / 360.0).round();
        }
        last_deg = if held { last_deg } else { *deg - turns_deg };
        (*deg, was_held) = (last_deg, held);
    }
    log.set_column("yaw_deg", yaw_deg);
}
