//! Brings a log's heading and position into the axes of the scenario's road. Every threshold is ours.

use brakebench_logs::{Sampled, Trace};
use brakebench_scenarios::Scenario;
use brakebench_sim::judge::braking::pedal_onset_s;

use super::first_action_s;

pub const ORIGIN_REMEDY: &str = "if the log's `x_m` and `y_m` have another origin than the road, give them an `offset` in the map";

/// The direction of travel is taken from the last second before the manoeuvre. If that is shorter than
/// the least distance, it is taken from the first metres of the manoeuvre.
const LEAD_IN_S: f64 = 1.0;
const LEAST_LEAD_IN_M: f64 = 2.0;
const FIRST_METRES_M: f64 = 15.0;
/// Slower than this, a heading may be noise.
const SLOW_MPS: f64 = 2.0;
/// A smaller offset of the heading is left as it is.
const LEAST_OFFSET_DEG: f64 = 0.002;
/// No car that is steered calmly has more sideslip.
const CALM_SIDESLIP_DEG: f64 = 5.0;
/// How many independent positions a receiver gives in a second, at least.
const FIXES_PER_S: f64 = 10.0;

/// Turns `yaw_deg` to agree with the direction in which `x_m` and `y_m` move before the stop, or at
/// the start of a log that has none.
pub fn align_heading(log: &mut Trace, scenario: &Scenario) {
    let start_s = pedal_onset_s(log).unwrap_or(0.0);
    turn_heading(
        log,
        heading_offset_deg(log, scenario, start_s).unwrap_or(0.0),
    );
}

/// Does the same for a log on the scenario's clock. If nothing lies at a set place on the road, it also
/// has the car start at the origin and with the heading that it has in a run.
pub fn move_to_road(log: &mut Trace, scenario: &Scenario) {
    let (road, start_s) = (&scenario.road, first_action_s(scenario));
    let offset_deg = heading_offset_deg(log, scenario, start_s);
    let initial_deg = Sampled::of(log, "yaw_deg")
        .map_or(0.0, |yaw| yaw.mean(yaw.start_s, start_s.max(yaw.start_s)));
    let to_road_deg = scenario.driver.heading_deg - initial_deg;
    if !road.patch.is_empty() || !road.relief.bump.is_empty() || scenario.driver.path.is_some() {
        return turn_heading(log, offset_deg.unwrap_or(to_road_deg));
    }
    turn_heading(log, to_road_deg);
    let from_start = |name| {
        let first = log.column(name)?.next()?;
        Some(Vec::from_iter(log.column(name)?.map(|value| value - first)))
    };
    if let (Some(x_m), Some(y_m)) = (from_start("x_m"), from_start("y_m")) {
        let turn_deg = offset_deg.map_or(0.0, |offset_deg| to_road_deg - offset_deg);
        let (sin, cos) = libm::sincos(turn_deg.to_radians());
        log.set_column("x_m", x_m.iter().zip(&y_m).map(|(x, y)| cos * x - sin * y));
        log.set_column("y_m", x_m.iter().zip(&y_m).map(|(x, y)| sin * x + cos * y));
    }
}

fn turn_heading(log: &mut Trace, by_deg: f64) {
    if let Some(yaw_deg) = log.column("yaw_deg").map(Vec::from_iter) {
        log.set_column("yaw_deg", yaw_deg.iter().map(|deg| deg + by_deg));
    }
}

/// What to add to `yaw_deg` so that it agrees with the positions around `start_s`. It is 0 if noise or
/// an unlogged sideslip can explain it, and `None` if the log cannot tell.
fn heading_offset_deg(log: &Trace, scenario: &Scenario, start_s: f64) -> Option<f64> {
    let signal = |name| Sampled::of(log, name).ok();
    let (x_m, y_m, speed_mps) = (
        signal("x_m")?,
        signal("y_m")?,
        signal("speed_mps")?.map(f64::abs),
    );
    let yaw_deg = signal("yaw_deg").unwrap_or_else(|| speed_mps.map(|_| 0.0));
    let (sideslip_deg, vx_mps) = (signal("sideslip_deg"), signal("vx_mps")?);
    let travel_m = speed_mps.integral(start_s);
    let [from_s, to_s] = if -travel_m.at(start_s - LEAD_IN_S) >= LEAST_LEAD_IN_M {
        [(start_s - LEAD_IN_S).max(speed_mps.start_s), start_s]
    } else {
        let from_s = speed_mps.rises_to(SLOW_MPS, start_s)?;
        let to_s = travel_m.rises_to(travel_m.at(from_s) + FIRST_METRES_M, from_s);
        [from_s, to_s.unwrap_or(speed_mps.end_s())]
    };

    // Each position as it was logged, and as the heading and speed predict it.
    let (mut predicted_m, mut pairs) = ([0.0; 2], Vec::new());
    for [time_s, mps] in speed_mps.between(from_s, to_s) {
        let slip_deg = sideslip_deg
            .as_ref()
            .map_or(0.0, |signal| signal.at(time_s));
        let is_reversing = vx_mps.at(time_s) < 0.0 || scenario.driver.speed_kph < 0.0;
        let sign = if is_reversing && slip_deg.abs() < 90.0 {
            -1.0
        } else {
            1.0
        };
        let (sin, cos) = libm::sincos((yaw_deg.at(time_s) + slip_deg).to_radians());
        let half_step_m = [cos, sin].map(|share| sign * share * mps * speed_mps.period_s / 2.0);
        let [x, y] = [0, 1].map(|axis| predicted_m[axis] + half_step_m[axis]);
        pairs.push([x_m.at(time_s), y_m.at(time_s), x, y]);
        predicted_m = [x + half_step_m[0], y + half_step_m[1]];
    }
    let (offset_rad, scatter_rad) = best_rotation(&mut pairs)?;
    let noise_deg = 3.0 * scatter_rad.to_degrees() / (FIXES_PER_S * (to_s - from_s)).sqrt();
    let turned_deg = (yaw_deg.at(to_s) - yaw_deg.at(from_s)).abs();
    let unlogged_deg = sideslip_deg.map_or(turned_deg.min(CALM_SIDESLIP_DEG), |_| 0.0);
    let offset_deg = offset_rad.to_degrees();
    let is_clear = offset_deg.abs() > LEAST_OFFSET_DEG.max(noise_deg) + unlogged_deg;
    Some(if is_clear { offset_deg } else { 0.0 })
}

/// The angle that best turns the second point of each pair on to the first, about their means, and the
/// rms angle that is left.
fn best_rotation(pairs: &mut [[f64; 4]]) -> Option<(f64, f64)> {
    let means =
        [0, 1, 2, 3].map(|at| pairs.iter().map(|pair| pair[at]).sum::<f64>() / pairs.len() as f64);
    for pair in pairs.iter_mut() {
        *pair = [0, 1, 2, 3].map(|at| pair[at] - means[at]);
    }
    let products = pairs
        .iter()
        .map(|[x, y, u, v]| [u * x + v * y, u * y - v * x]);
    let [dot, cross] = products
        .clone()
        .fold([0.0; 2], |sum, [dot, cross]| [sum[0] + dot, sum[1] + cross]);
    let angle_rad = libm::atan2(cross, dot);
    let (sin, cos) = libm::sincos(angle_rad);
    let square = |value: f64| value * value;
    let across: f64 = products
        .clone()
        .map(|[dot, cross]| square(cos * cross - sin * dot))
        .sum();
    let along: f64 = products
        .map(|[dot, cross]| square(cos * dot + sin * cross))
        .sum();
    (along > 0.0).then(|| (angle_rad, (across / along).sqrt()))
}
