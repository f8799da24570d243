//! Holds a log to the friction of the scenario's road. A log of a better road would pass for that
//! alone. The tolerances are ours.

use brakebench_logs::{Sampled, Trace};
use brakebench_plant::{GRAVITY_MPS2, Road, Start, Vehicle};
use brakebench_scenarios::{Scenario, SurfaceSpec};
use brakebench_sim::run::{Event, Unmet};

use super::axes::ORIGIN_REMEDY;

/// Light loads raise a tyre's friction, and drag and sensor errors add to it.
const TOLERANCE_SHARE: f64 = 0.15;
const TOLERANCE_MPS2: f64 = 0.5;
/// Where friction varies, a stretch of road may be this many standard deviations above the mean.
const VARIATION_REACH: f64 = 2.0;
/// Accelerations are averaged over this long.
const WINDOW_S: f64 = 0.5;
/// The car may reach another surface this much sooner or later than its position says.
const EDGE_S: f64 = 0.1;
/// Uneven braking makes the car yaw or the driver steer by more than this.
const LEAST_YAW_DEG: f64 = 1.0;
const LEAST_STEERING_DEG: f64 = 5.0;

fn surfaces(scenario: &Scenario) -> impl Iterator<Item = &SurfaceSpec> {
    let road = &scenario.road;
    (road.patch.iter().map(|patch| &patch.surface)).chain([&road.surface])
}

/// The friction of each of [`surfaces`], with the tyre's own where none is given. `None` if the tyre
/// has no limit.
fn frictions(scenario: &Scenario) -> Option<Vec<f64>> {
    let own_mu = || {
        const SPEED_MPS: f64 = 10.0;
        let mut car = scenario.car(scenario.step_ms / 1e3);
        car.road = Road::default();
        let start = Start {
            speed_mps: SPEED_MPS,
            ..Start::default()
        };
        Some(SPEED_MPS * SPEED_MPS / (2.0 * GRAVITY_MPS2 * car.shortest_stop_m(start, 0.0)?))
    };
    (surfaces(scenario)
        .map(|surface| Some(surface.values.mu.or_else(own_mu)? + surface.values.plough)))
    .collect()
}

/// How far above its mean each of [`surfaces`] may seem to be, as a factor.
fn allowances(scenario: &Scenario) -> impl Iterator<Item = f64> {
    let road = &scenario.road;
    let own = road.patch.iter().map(|patch| patch.mu_variation_percent);
    own.chain([None]).map(|percent| {
        1.0 + TOLERANCE_SHARE
            + VARIATION_REACH * percent.unwrap_or(road.mu_variation_percent) / 100.0
    })
}

/// The pressure that locks every wheel of the scenario's car on the best surface of its road.
pub fn locking_bar(scenario: &Scenario) -> Option<f64> {
    let mu = frictions(scenario)?.into_iter().reduce(f64::max)?;
    let car = scenario.loaded_vehicle();
    let wheelbase_m = car.cg_to_front_m + car.cg_to_rear_m;
    let front_share = (car.cg_to_rear_m + mu * car.cg_height_m) / wheelbase_m;
    let torque_nm = mu * car.mass_kg * GRAVITY_MPS2 * car.wheel_radius_m / 2.0;
    let front_bar = torque_nm * front_share / car.brake_front_nm_per_bar;
    Some(front_bar.max(torque_nm * (1.0 - front_share) / car.brake_rear_nm_per_bar))
}

/// How hard `pedal_bar` slows the scenario's car at least, on the worst surface of its road.
pub fn least_deceleration_mps2(scenario: &Scenario, pedal_bar: f64) -> f64 {
    let car = scenario.loaded_vehicle();
    let torque_nm = 2.0 * pedal_bar * (car.brake_front_nm_per_bar + car.brake_rear_nm_per_bar);
    let limits_mps2 = frictions(scenario)
        .into_iter()
        .flatten()
        .map(|mu| mu * GRAVITY_MPS2);
    limits_mps2.fold(torque_nm / (car.mass_kg * car.wheel_radius_m), f64::min)
}

/// The friction under the left and under the right wheels, each the higher of its two, if
/// [`surfaces`] have these `frictions`.
fn friction_by_side(
    scenario: &Scenario,
    frictions: &[f64],
    car: &Vehicle,
    log: &Trace,
    speed_mps: &Sampled,
) -> Option<[Sampled; 2]> {
    let patches = &scenario.road.patch;
    let logged = |name| Sampled::of(log, name).ok();
    let needs_y = patches.iter().any(|patch| patch.y_m.is_some());
    let zero = || speed_mps.map(|_| 0.0);
    let Some((x_m, y_m)) = logged("x_m").zip(logged("y_m").or_else(|| (!needs_y).then(zero)))
    else {
        let highest = frictions.iter().copied().reduce(f64::max)?;
        return Some([(); 2].map(|()| speed_mps.map(|_| highest)));
    };
    let yaw_deg = logged("yaw_deg").unwrap_or_else(zero);
    let under = |row: usize, [ahead_m, left_m]: [f64; 2]| {
        let (sin, cos) = libm::sincos(yaw_deg.values[row].to_radians());
        let x = x_m.values[row] + cos * ahead_m - sin * left_m;
        let y = y_m.values[row] + sin * ahead_m + cos * left_m;
        let within =
            |range: Option<[f64; 2]>, at| range.is_none_or(|[from, to]| (from..to).contains(&at));
        let patch = patches
            .iter()
            .rposition(|patch| within(patch.x_m, x) && within(patch.y_m, y));
        frictions[patch.unwrap_or(patches.len())]
    };
    Some([0.5, -0.5].map(|side| {
        let front = [car.cg_to_front_m, side * car.track_front_m];
        let rear = [-car.cg_to_rear_m, side * car.track_rear_m];
        speed_mps
            .with((0..speed_mps.values.len()).map(|row| under(row, front).max(under(row, rear))))
    }))
}

/// Whether the car uses more grip from `start_s` on than the surfaces under its wheels have.
pub fn unmet(scenario: &Scenario, log: &Trace, speed_mps: &Sampled, start_s: f64) -> Option<Unmet> {
    // Without any `mu`, the scenario says nothing of the road.
    surfaces(scenario).find_map(|surface| surface.values.mu)?;
    let car = scenario.car(scenario.step_ms / 1e3);
    let vehicle = car.vehicle.with(&car.deviation);
    let mean = |signal: Sampled| signal.moving_average(WINDOW_S);
    let along = mean(speed_mps.derivative());
    let across = Sampled::of(log, "ay_mps2").map_or(along.map(|_| 0.0), mean);
    let low_and_high = |frictions: &[f64]| {
        let [left, right] = friction_by_side(scenario, frictions, &vehicle, log, speed_mps)?;
        Some([f64::min, f64::max].map(|choose| mean(left.zip(&right, choose))))
    };
    let means = frictions(scenario)?;
    let most = Vec::from_iter(
        allowances(scenario)
            .zip(&means)
            .map(|(share, mu)| share * mu),
    );
    let (stated, allowed) = (low_and_high(&means)?, low_and_high(&most)?);

    let top_mps = speed_mps.peak(start_s, f64::INFINITY);
    let (road, wind_mps) = (&scenario.road, scenario.road.side_wind_mps.abs());
    let air_n = (top_mps + wind_mps)
        * (car.drag_n_per_mps2() * (top_mps + wind_mps) + car.side_n_per_mps2() * wind_mps);
    let other_mps2 = GRAVITY_MPS2 * libm::hypot(road.grade_percent, road.bank_percent) / 100.0
        + air_n / vehicle.mass_kg
        + TOLERANCE_MPS2;
    // The time, acceleration and friction at which the car is furthest beyond the road, if it ever is.
    let worst = |mu_at: &dyn Fn(&[Sampled; 2], f64) -> f64| {
        let near = |sides, time_s: f64| {
            let [before, now, after] =
                [-EDGE_S, 0.0, EDGE_S].map(|by_s| mu_at(sides, time_s + by_s));
            before.max(now).max(after)
        };
        let rows = along.between(start_s, along.end_s() - WINDOW_S / 2.0);
        // In a slide both show the same force, so their resultant would count it twice.
        let used = rows
            .map(|[time_s, along_mps2]| [time_s, along_mps2.abs().max(across.at(time_s).abs())]);
        let excess = |&[time_s, used_mps2]: &[f64; 2]| {
            used_mps2 - GRAVITY_MPS2 * near(&allowed, time_s) - other_mps2
        };
        let [time_s, used_mps2] = (used.filter(|each| excess(each) > 0.0))
            .max_by(|a, b| excess(a).total_cmp(&excess(b)))?;
        Some([time_s, used_mps2, near(&stated, time_s)])
    };
    let of_both_sides = |[low, high]: &[Sampled; 2], time_s: f64| {
        let outer_share = 0.5
            + across.at(time_s).abs() * vehicle.cg_height_m
                / (GRAVITY_MPS2 * vehicle.track_front_m);
        low.at(time_s) + (high.at(time_s) - low.at(time_s)) * outer_share.min(1.0)
    };
    let is_still = |name, least| {
        Sampled::of(log, name).is_ok_and(|signal| mean(signal).span(start_s, f64::INFINITY) < least)
    };
    let runs_true =
        is_still("yaw_deg", LEAST_YAW_DEG) && is_still("steering_wheel_deg", LEAST_STEERING_DEG);

    let cause = if let Some([time_s, used_mps2, mu]) = worst(&of_both_sides) {
        let (used_g, mu) = (used_mps2 / GRAVITY_MPS2, (100.0 * mu).round() / 100.0);
        match scenario.road.patch.is_empty() {
            true => format!(
                "the car reaches {used_g:.2} g in the log, which the scenario's road of mu {mu} does not \
                 allow; set `road.mu` to the measured friction"
            ),
            false => format!(
                "the car reaches {used_g:.2} g at {time_s:.2} s, where the scenario's road has a mean mu of \
                 {mu} under its wheels; give each surface its measured `mu`, and {ORIGIN_REMEDY}"
            ),
        }
    } else {
        let [time_s, used_mps2, mu] =
            runs_true.then(|| worst(&|[low, _], time_s| low.at(time_s)))??;
        format!(
            "the car reaches {:.2} g at {time_s:.2} s without yawing or being steered, so it cannot have \
             had mu {mu:.2} under one side",
            used_mps2 / GRAVITY_MPS2
        )
    };
    Some(Unmet::new(Event::Surface, cause))
}
