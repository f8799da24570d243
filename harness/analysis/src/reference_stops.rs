//! What a straight stop is measured against: a skilled driver without ABS, and physics.

use brakebench_interface::Software;
use brakebench_reports::ReferenceStop;
use brakebench_scenarios::{Profile, Scenario};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::exec::Interrupt;
use brakebench_sim::judge::CarSnapshot;
use brakebench_sim::rig::{FULL_PEDAL_BAR, PEDAL_RISE_S};
use brakebench_sim::run::{Run, unless_locked};

const PEDAL_BARPS: f64 = FULL_PEDAL_BAR / PEDAL_RISE_S;
/// The search spans these multiples of the pressure that would give the limit's deceleration.
const SEARCH_SPAN: [f64; 2] = [0.2, 2.0];
/// It divides the span into this many equal ratios, of under 0.4 % each.
const PEDALS: u32 = 625;
/// A pedal that is this much slower than the limit to stop the car is not the best.
const PATIENCE: f64 = 8.0;

/// Whether nothing turns the car: no steering, bank or wind, and the same surface left and right.
pub fn is_straight_stop(scenario: &Scenario) -> bool {
    let vehicle = scenario.true_vehicle();
    let half_track_m = vehicle.track_front_m.max(vehicle.track_rear_m) / 2.0;
    let spans_car = |[right_m, left_m]: [f64; 2]| right_m <= -half_track_m && half_track_m < left_m;
    let driver = &scenario.driver;
    driver.brake_bar.start_s().is_some()
        && scenario.step.is_empty()
        && driver.brake_nm().into_iter().all(Profile::is_zero)
        && driver.steering_wheel_deg.is_zero()
        && driver.heading_deg == 0.0
        && !scenario.road.pushes_sideways()
        && scenario
            .road
            .patch
            .iter()
            .all(|patch| patch.y_m.is_none_or(spans_car))
}

/// The shortest stop from `onset`, if the tyres have a limit.
pub fn physical_limit(scenario: &Scenario, onset: CarSnapshot) -> Option<ReferenceStop> {
    let car = Run::new(scenario.clone()).car(OpenLoop.describe());
    Some(ReferenceStop {
        label: "physical limit".into(),
        distance_m: car.shortest_stop_m(onset.into(), 0.0)?,
    })
}

/// The best constant pedal without lock and the physical limit, as far as each exists.
pub fn reference_stops(scenario: &Scenario, onset: CarSnapshot) -> Vec<ReferenceStop> {
    let Some(limit) = physical_limit(scenario, onset) else {
        return Vec::new();
    };
    let best = best_constant_pedal(scenario, onset, limit.distance_m).map(|(bar, distance_m)| {
        ReferenceStop {
            label: format!("best constant pedal ({bar:.1} bar)"),
            distance_m,
        }
    });
    best.into_iter().chain([limit]).collect()
}

/// Its pressure and its stopping distance.
fn best_constant_pedal(
    scenario: &Scenario,
    onset: CarSnapshot,
    limit_m: f64,
) -> Option<(f64, f64)> {
    let car = Run::new(scenario.clone()).car(OpenLoop.describe());
    let vehicle = car.vehicle.with(&car.deviation);
    let n_per_bar = 2.0 * (vehicle.brake_front_nm_per_bar + vehicle.brake_rear_nm_per_bar)
        / vehicle.wheel_radius_m;
    let limit_s = 2.0 * limit_m / onset.speed_mps;
    let downhill_mps2 = car.road.downhill_mps2(onset.course_rad)[0];
    let limit_bar = vehicle.mass_kg * (onset.speed_mps / limit_s + downhill_mps2) / n_per_bar;
    let [least_bar, most_bar] =
        SEARCH_SPAN.map(|share| (share * limit_bar).clamp(0.1, FULL_PEDAL_BAR));

    let run = |bar: f64| {
        let mut scenario = Scenario {
            check: Vec::new(),
            stop_at_rest: true,
            duration_s: onset.time_s + 1.0 + PATIENCE * limit_s,
            ..scenario.clone()
        };
        scenario.driver.brake_bar = Profile::Points(vec![
            [onset.time_s, 0.0],
            [onset.time_s + bar / PEDAL_BARPS, bar],
        ]);
        Run::for_figures(scenario)
    };
    let (mut rolls, mut locks, mut best) = (0, PEDALS, None);
    while locks - rolls > 1 {
        Interrupt::heed();
        // A run that locks ends there and one that rolls is a whole stop, so aim high.
        let tried = locks - (locks - rolls).div_ceil(5);
        let share = f64::from(tried) / f64::from(PEDALS);
        let bar = least_bar * libm::pow(most_bar / least_bar, share);
        match unless_locked(&run(bar)) {
            Some(outcome) if outcome.metric("longest_lock_s") == Some(0.0) => {
                rolls = tried;
                let distance_m = outcome.metric("stopping_distance_m");
                best = distance_m.map(|distance_m| (bar, distance_m)).or(best);
            }
            _ => locks = tried,
        }
    }
    best
}
