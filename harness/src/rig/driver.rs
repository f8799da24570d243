//! The driver: tables against time, and corrections from what the car does.

mod correction;
mod cruise;
mod torques;

use brakebench_plant::{Gear, Input, Model, Truth};
use brakebench_scenarios::{Profile, Scenario};

use crate::signal::{Clock, seconds};
use correction::Correction;
use cruise::Cruise;
use torques::Torques;

/// What the driver does at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Controls {
    /// Positive to the left.
    pub steering_wheel_deg: f64,
    /// The pressure that the pedal makes.
    pub master_pressure_bar: f64,
}

enum SpeedHolding {
    None,
    /// The bicycle's speed is a parameter, not a state.
    Exact,
    ByTorque(Cruise),
}

pub struct Driver {
    clock: Clock,
    brake_bar: Profile,
    steering_wheel_deg: Profile,
    road_rad_per_wheel_deg: f64,
    gear: Gear,
    torques: Option<Torques>,
    /// When the pedal first moves.
    brake_start_us: Option<i64>,
    holding: SpeedHolding,
    correction: Option<Correction>,
    controls: Controls,
}

impl Driver {
    pub fn new(scenario: &Scenario, clock: Clock) -> Self {
        let spec = &scenario.driver;
        let brake_start_us = spec.brake_start_s().map(Clock::micros);
        Self {
            clock,
            brake_bar: spec.brake_bar.clone(),
            steering_wheel_deg: spec.steering_wheel_deg.clone(),
            road_rad_per_wheel_deg: 1.0_f64.to_radians() / scenario.vehicle.steering_ratio,
            gear: spec.gear.0,
            torques: Torques::new(spec),
            brake_start_us,
            holding: match (spec.hold_speed, scenario.model) {
                (false, _) => SpeedHolding::None,
                (true, Model::Bicycle | Model::BicycleRoll) if spec.gear.0 == Gear::Neutral => {
                    SpeedHolding::Exact
                }
                (true, _) => SpeedHolding::ByTorque(Cruise::new(scenario)),
            },
            correction: spec
                .correct_steering
                .then(|| Correction::new(scenario, brake_start_us.unwrap_or(0))),
            controls: Controls {
                steering_wheel_deg: spec.steering_wheel_deg.at(0.0),
                master_pressure_bar: spec.brake_bar.at(0.0),
            },
        }
    }

    pub fn controls(&self) -> Controls {
        self.controls
    }

    /// Sets the driver's part of each step's input, and notes the controls at each step's end.
    pub fn plan(
        &mut self,
        now_us: i64,
        truth: &Truth,
        inputs: &mut [Input],
        ends: &mut [Controls],
    ) {
        let (period_s, step_s) = (seconds(self.clock.period_us), seconds(self.clock.step_us));
        let coasting = self
            .brake_start_us
            .is_some_and(|start_us| now_us >= start_us);
        let mut held = Input {
            gear: self.gear,
            ..Input::default()
        };
        match &mut self.holding {
            SpeedHolding::Exact if !coasting => held.hold_speed = true,
            SpeedHolding::ByTorque(cruise) if !coasting => cruise.drive(truth, period_s, &mut held),
            _ => {}
        }
        if let Some(correction) = &mut self.correction {
            correction.look(now_us, truth, period_s);
        }

        let mut end_us = now_us;
        for (input, end) in inputs.iter_mut().zip(ends) {
            end_us += self.clock.step_us;
            let time_s = seconds(end_us);
            let correction_deg = self
                .correction
                .as_mut()
                .map_or(0.0, |correction| correction.turn_deg(step_s));
            *end = Controls {
                steering_wheel_deg: self.steering_wheel_deg.at(time_s) + correction_deg,
                master_pressure_bar: self.brake_bar.at(time_s),
            };
            let start = std::mem::replace(&mut self.controls, *end);
            *input = Input {
                master_bar: [(0.5 * (start.master_pressure_bar + end.master_pressure_bar)) as f32;
                    2],
                steer_rad: (0.5
                    * (start.steering_wheel_deg + end.steering_wheel_deg)
                    * self.road_rad_per_wheel_deg) as f32,
                ..held
            };
            if let Some(torques) = &self.torques {
                torques.add_to(input, time_s - step_s / 2.0);
            }
        }
    }
}
