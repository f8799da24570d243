//! UN R13-H Annex 6, Appendix 2, 1.1: the coefficient of adhesion k, measured axle by axle.

use brakebench_plant::Vehicle;
use brakebench_reports::Chart;
use brakebench_reports::procedure_charts::AxleStops;
use brakebench_scenarios::{Scenario, SurfaceSpec};
use brakebench_sim::ecu::OpenLoop;

use super::formulas::{AXLE_TIMED_KPH, axle_k, mean_time_s};
use crate::shared::car::with_pedal;
use crate::shared::stop::pedal_search::{locking_bar, search_pedal};
use crate::shared::stop::stop_in;
use crate::shared::{Abort, Evaluation, ProvingGround, RunRecord, fixed};

pub const AXLES: [&str; 2] = ["front", "rear"];
const SPEED_KPH: f64 = 50.0;
/// The pedal moves at once, as there is no controller that needs time to start.
const AXLE_PEDAL_S: f64 = 0.05;
/// A stop is given this many times as long as it should take to pass 20 km/h.
const DURATION_MARGIN: f64 = 1.25;

/// One stop with one axle braked.
pub struct AxleStop {
    bar: f64,
    time_s: Result<f64, String>,
    /// Whether a wheel locked above 20 km/h, so that the stop does not count.
    locked: bool,
}

impl AxleStop {
    pub fn of(record: &RunRecord) -> Result<Self, Abort> {
        let (stop, [from_kph, to_kph]) = (stop_in(record)?, AXLE_TIMED_KPH);
        let abort = |cause| record.abort(cause);
        Ok(Self {
            bar: stop.pedal_bar().map_err(abort)?,
            time_s: stop.time_s(from_kph, to_kph),
            locked: stop.longest_lock_s(to_kph).map_err(abort)? > 0.0,
        })
    }
}

/// The stops of both axles on one surface, and what they give.
pub struct AxleAdhesion {
    stops: [Vec<AxleStop>; 2],
    mean_time_s: [f64; 2],
    /// Of the front and the rear axle.
    pub k: [f64; 2],
}

impl AxleAdhesion {
    pub fn of(car: &Vehicle, stops: [Vec<AxleStop>; 2]) -> Result<Self, Abort> {
        let mean_s = |axle: usize| {
            let counted = stops[axle].iter().filter(|stop| !stop.locked);
            let times_s = Vec::from_iter(counted.filter_map(|stop| stop.time_s.clone().ok()));
            mean_time_s(&times_s).ok_or_else(|| {
                Abort::InvalidTest(format!(
                    "no stop on the {} axle alone slows from 40 to 20 km/h without lock",
                    AXLES[axle]
                ))
            })
        };
        let mean_time_s = [mean_s(0)?, mean_s(1)?];
        Ok(Self {
            k: [0, 1].map(|axle| axle_k(car, axle, mean_time_s[axle])),
            mean_time_s,
            stops,
        })
    }

    /// Brakes each axle of the car of `ground` alone on `surface`, with no ABS and no faults.
    pub fn measure(ground: &mut ProvingGround<'_>, surface: SurfaceSpec) -> Result<Self, Abort> {
        let mut basis = ground.basis.clone();
        (basis.road.surface, basis.driver.speed_kph) = (surface, SPEED_KPH);
        (basis.driver.warm_up_s, basis.fault) = (0.0, Vec::new());
        let stops = [
            axle_stops(ground, &basis, 0)?,
            axle_stops(ground, &basis, 1)?,
        ];
        Self::of(&basis.loaded_vehicle(), stops)
    }

    /// The time against the pressure, for each axle.
    pub fn charts(&self) -> [Chart; 2] {
        [0, 1].map(|axle| {
            let (locked, rolling): (Vec<_>, Vec<_>) =
                self.stops[axle].iter().partition(|stop| stop.locked);
            let timed = |stop: &&AxleStop| Some([stop.bar, stop.time_s.clone().ok()?]);
            let stops = AxleStops {
                axle: AXLES[axle],
                k: self.k[axle],
                rolling: rolling.iter().filter_map(timed).collect(),
                locks_from_bar: locked.iter().map(|stop| stop.bar).reduce(f64::min),
            };
            stops.chart()
        })
    }

    /// One row for each axle of each named surface.
    pub fn table(evaluation: &mut Evaluation, surfaces: &[(&str, &Self)]) {
        let rows = surfaces.iter().flat_map(|&(surface, of)| {
            [0, 1].map(|axle| {
                let counted = of.stops[axle].iter().filter(|stop| !stop.locked);
                let least_s = counted
                    .filter_map(|stop| stop.time_s.clone().ok())
                    .reduce(f64::min);
                [
                    format!("{surface}, {} axle", AXLES[axle]),
                    of.stops[axle].len().to_string(),
                    fixed(least_s, 3),
                    format!("{:.3}", of.mean_time_s[axle]),
                    format!("{:.3}", of.k[axle]),
                ]
            })
        });
        let header = ["Surface", "Stops", "t_min (s)", "t_m (s)", "k"];
        evaluation.table("k, by braking one axle without ABS", header, rows);
    }
}

fn axle_stops(
    ground: &mut ProvingGround<'_>,
    basis: &Scenario,
    axle: usize,
) -> Result<Vec<AxleStop>, Abort> {
    let mut scenario = basis.clone();
    // Only the plant reads this, as no controller runs.
    let car = &mut scenario.vehicle.values;
    *[
        &mut car.brake_rear_nm_per_bar,
        &mut car.brake_front_nm_per_bar,
    ][axle] = 0.0;
    (scenario.deviation)
        .forget_vehicle_key(["brake_rear_nm_per_bar", "brake_front_nm_per_bar"][axle]);
    let guess_bar = locking_bar(&scenario, [1.0; 2])[axle];
    if !guess_bar.is_finite() {
        let cause = format!("the {} axle cannot be braked to its limit", AXLES[axle]);
        return Err(Abort::InvalidTest(cause));
    }
    let car = scenario.loaded_vehicle();
    let mps2_per_bar = 2.0 * (car.brake_front_nm_per_bar + car.brake_rear_nm_per_bar)
        / (car.wheel_radius_m * car.mass_kg);
    let run = |&bar: &f64| {
        let mut scenario = with_pedal(scenario.clone(), bar, AXLE_PEDAL_S);
        let expected_s =
            (SPEED_KPH - AXLE_TIMED_KPH[1]) / 3.6 / (mps2_per_bar * bar.min(guess_bar));
        scenario.duration_s = (0.3 + DURATION_MARGIN * expected_s).min(120.0);
        (
            format!("{} axle alone at {bar:.1} bar", AXLES[axle]),
            scenario,
        )
    };
    let mut stops = Vec::new();
    search_pedal(guess_bar, 4.0 * guess_bar, |bars| {
        let runs = bars.iter().map(run).collect();
        let made = ground.run_with(&OpenLoop, runs, |record| AxleStop::of(&record))?;
        let rolled = made.iter().map(|stop| !stop.locked).collect();
        stops.extend(made);
        Ok(rolled)
    })?;
    Ok(stops)
}
