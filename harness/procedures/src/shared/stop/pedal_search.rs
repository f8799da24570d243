//! The search for the hardest constant pedal that is still clean, as a test driver makes it.

use brakebench_scenarios::Scenario;

use crate::shared::procedure::Abort;

/// The first four pedals lie this factor apart. It is squared until they span the limit.
const FIRST_STEP: f64 = 1.04;
/// The search ends once the clean and the unclean pedal are this close.
const RESOLUTION: f64 = 1.01;
const MOST_ROUNDS: usize = 8;

/// About the pressure at which the front and the rear axle lock on the scenario's road, with
/// `sound_share` of the front and rear brakes working. Infinite for an axle that never does.
pub fn locking_bar(scenario: &Scenario, sound_share: [f64; 2]) -> [f64; 2] {
    let car = scenario.loaded_vehicle();
    let n_per_bar = [car.brake_front_nm_per_bar, car.brake_rear_nm_per_bar]
        .map(|nm_per_bar| nm_per_bar / car.wheel_radius_m);
    let sound_n_per_bar = [0, 1].map(|axle| sound_share[axle] * n_per_bar[axle]);
    let moved_n_per_bar =
        (sound_n_per_bar[0] + sound_n_per_bar[1]) * car.cg_height_m / car.wheelbase_m();
    [(0, 1.0), (1, -1.0)].map(|(axle, sign)| {
        let tyre = scenario.steady_tyre(axle, &scenario.road.surface.values);
        let static_n = car.static_wheel_load_n()[axle];
        let bar = |load_n: f64| {
            let mu = tyre.peak(load_n).friction;
            mu * static_n / (n_per_bar[axle] - sign * mu * moved_n_per_bar)
        };
        let first_bar = bar(static_n);
        let loaded_bar = bar(static_n + sign * moved_n_per_bar * first_bar);
        let locks = sound_n_per_bar[axle] > 0.0 && first_bar > 0.0 && loaded_bar > 0.0;
        if locks {
            scenario.true_actuator().threshold_bar + loaded_bar
        } else {
            f64::INFINITY
        }
    })
}

/// Hands `try_pedals` up to four rising pressures at a time, from around `guess_bar` and up to
/// `most_bar`, until the highest that it calls clean is known.
pub fn search_pedal(
    guess_bar: f64,
    most_bar: f64,
    mut try_pedals: impl FnMut(&[f64]) -> Result<Vec<bool>, Abort>,
) -> Result<(), Abort> {
    let (mut clean, mut unclean, mut step) = (None::<f64>, None::<f64>, FIRST_STEP);
    for _ in 0..MOST_ROUNDS {
        let (below, factor) = match (clean, unclean) {
            (Some(low), _) if low >= most_bar => break,
            (Some(low), Some(high)) if high / low <= RESOLUTION => break,
            (Some(low), Some(high)) => (low, libm::pow(high / low, 0.2)),
            (Some(low), None) => (low, step),
            (None, Some(high)) => (high / libm::pow(step, 5.0), step),
            (None, None) => (guess_bar.min(most_bar) / libm::pow(step, 3.5), step),
        };
        step *= step;
        let mut bars = Vec::from(
            [1.0, 2.0, 3.0, 4.0].map(|power| (below * libm::pow(factor, power)).min(most_bar)),
        );
        bars.dedup();
        for (&bar, is_clean) in bars.iter().zip(try_pedals(&bars)?) {
            if !is_clean {
                unclean = Some(bar);
                break;
            }
            clean = Some(bar);
        }
    }
    Ok(())
}
