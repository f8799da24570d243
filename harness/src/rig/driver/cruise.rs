//! Holds the initial speed with the accelerator in gear, else with torque at the driven wheels.

use brakebench_plant::{GRAVITY_MPS2, Gear, Input, Powertrain, Truth};
use brakebench_scenarios::Scenario;

/// The speed error settles, critically damped, at this rate.
const BANDWIDTH_RADPS: f64 = 2.0;
/// About what an ordinary car has in a middle gear, and enough for any public road's grade.
const MOST_MPS2: f64 = 3.5;

pub struct Cruise {
    target_mps: f64,
    nm_per_mps2: [f64; 4],
    /// `None` in neutral.
    powertrain: Option<Powertrain>,
    /// What it takes to keep the speed, as learnt so far.
    steady_mps2: f64,
}

impl Cruise {
    pub fn new(scenario: &Scenario) -> Self {
        let (vehicle, road) = (scenario.vehicle.with(&scenario.deviation), &scenario.road);
        let target_mps = scenario.driver.speed_kph / 3.6;
        let front = if scenario.model.has_yaw() {
            vehicle.front_drive_share
        } else {
            0.5
        };
        let drag_mps2 =
            0.5 * road.air_density_kgpm3 * vehicle.drag_area_m2 * target_mps * target_mps
                / vehicle.mass_kg;
        let climb = libm::sin(libm::atan(road.grade_percent / 100.0))
            * libm::cos(scenario.driver.heading_deg.to_radians());
        Self {
            target_mps,
            nm_per_mps2: [front, front, 1.0 - front, 1.0 - front]
                .map(|share| share / 2.0 * vehicle.mass_kg * vehicle.wheel_radius_m),
            powertrain: (scenario.driver.gear.0 != Gear::Neutral).then_some(vehicle.powertrain),
            steady_mps2: (drag_mps2 + vehicle.rolling_resistance * GRAVITY_MPS2)
                .copysign(target_mps)
                + climb * GRAVITY_MPS2,
        }
    }

    /// Sets the accelerator or the drive torque of `input` for the coming period.
    pub fn drive(&mut self, truth: &Truth, period_s: f64, input: &mut Input) {
        let error_mps = self.target_mps - truth.vx_mps;
        let steady_mps2 = (self.steady_mps2
            + BANDWIDTH_RADPS * BANDWIDTH_RADPS * error_mps * period_s)
            .clamp(-MOST_MPS2, MOST_MPS2);
        let wanted_mps2 =
            (steady_mps2 + 2.0 * BANDWIDTH_RADPS * error_mps).clamp(-MOST_MPS2, MOST_MPS2);
        let wanted_nm = self.nm_per_mps2.map(|gain| gain * wanted_mps2);
        if let Some(powertrain) = &self.powertrain {
            let ratio = powertrain.ratio(truth.powertrain.gear);
            let engine_nm = wanted_nm.iter().sum::<f64>() / (ratio * powertrain.efficiency);
            let pedal = (engine_nm + powertrain.overrun_nm)
                / (powertrain.peak_nm() + powertrain.overrun_nm);
            input.accelerator = pedal.clamp(0.0, 1.0) as f32;
            // Against a stop of the pedal, or with the clutch open, there is nothing to learn.
            let pressing = error_mps * ratio > 0.0;
            if truth.powertrain.shifting || if pressing { pedal > 1.0 } else { pedal < 0.0 } {
                return;
            }
        } else {
            input.drive_nm = wanted_nm.map(|nm| nm as f32);
        }
        self.steady_mps2 = steady_mps2;
    }
}
