//! The formulas of UN R13-H Annex 6, Appendices 2 and 3.

use brakebench_plant::{GRAVITY_MPS2, Vehicle};

/// The speeds between which a one-axle stop is timed (Appendix 2, 1.1.2).
pub const AXLE_TIMED_KPH: [f64; 2] = [40.0, 20.0];
/// The same for a stop with the ABS cycling (Appendix 2, 1.2.2).
pub const ABS_TIMED_KPH: [f64; 2] = [45.0, 15.0];

/// z_AL, from the mean time between [`ABS_TIMED_KPH`].
pub fn abs_rate(time_s: f64) -> f64 {
    0.849 / time_s
}

/// t_m: the mean of the three shortest times if they lie within 5 %, else the shortest (1.1.3).
pub fn mean_time_s(times_s: &[f64]) -> Option<f64> {
    let mut times_s = times_s.to_vec();
    times_s.sort_by(f64::total_cmp);
    match times_s[..] {
        [least, second, third, ..] if third <= 1.05 * least => Some((least + second + third) / 3.0),
        _ => times_s.first().copied(),
    }
}

/// The share of the car's weight on the front and the rear axle at the braking rate `z`.
fn load_shares(car: &Vehicle, z: f64) -> [f64; 2] {
    let moved = car.cg_height_m / car.wheelbase_m() * z;
    let [front, rear] = car
        .static_wheel_load_n()
        .map(|load_n| 2.0 * load_n / (car.mass_kg * GRAVITY_MPS2));
    [front + moved, rear - moved]
}

/// k of the front (0) or rear (1) axle, from its t_m, to three decimals (1.1.4 to 1.1.9).
pub fn axle_k(car: &Vehicle, axle: usize, mean_time_s: f64) -> f64 {
    let (z, other) = (0.566 / mean_time_s, 1 - axle);
    let is_driven = [car.front_drive_share > 0.0, car.front_drive_share < 1.0];
    let rolling = if is_driven[other] { 0.015 } else { 0.010 };
    let k = (z - rolling * load_shares(car, 0.0)[other]) / load_shares(car, z)[axle];
    (k * 1000.0).round() / 1000.0
}

/// k_M: both axles' k, weighted by their loads at the braking rate `z` (1.2.3).
pub fn weighted_k(car: &Vehicle, [front_k, rear_k]: [f64; 2], z: f64) -> f64 {
    let [front, rear] = load_shares(car, z);
    front_k * front + rear_k * rear
}

/// Ours: the k of a surface on which no z_AL is measured is k_M at the braking rate k_M itself.
pub fn surface_k(car: &Vehicle, k: [f64; 2]) -> f64 {
    let at_rest = weighted_k(car, k, 0.0);
    at_rest / (1.0 - (weighted_k(car, k, 1.0) - at_rest))
}

/// ε, to two decimals (1.2.1 and 1.2.4).
pub fn utilisation(z_al: f64, k_m: f64) -> f64 {
    (z_al / k_m * 100.0).round() / 100.0
}

/// The least z_MALS that passes on split friction (Appendix 3, 1).
pub fn least_split_rate(k_high: f64, k_low: f64) -> f64 {
    (0.75 * (4.0 * k_low + k_high) / 5.0).max(k_low)
}
