//! The reference controller behind the common interface: conversion to and from fixed point.

use std::sync::LazyLock;

use brakebench_controller as fixed;
use fixed::{Calibration, CalibrationError, Fix, Wide};

use super::{Controller, Description, Failure, Function, Parameter, Refusal, Setup, Software};
use crate::signal::{Command, Sensed};

/// The fixed-point controller that comes with the bench.
#[derive(Clone, Copy, Debug)]
pub struct Reference;

impl Reference {
    /// The calibration for a car, with the scenario's overrides.
    pub fn calibration(setup: &Setup<'_>) -> Result<Calibration, Refusal> {
        macro_rules! nameplate {
            ($($key:ident),*) => {
                fixed::Nameplate { $($key: Wide::saturating_from_num(setup.vehicle.$key),)* teeth: setup.teeth }
            };
        }
        let nameplate = nameplate!(
            mass_kg,
            cg_to_front_m,
            cg_to_rear_m,
            cg_height_m,
            track_front_m,
            track_rear_m,
            yaw_inertia_kgm2,
            wheel_inertia_kgm2,
            wheel_radius_m,
            steering_ratio,
            brake_front_nm_per_bar,
            brake_rear_nm_per_bar,
            front_roll_share
        );
        let mut calibration =
            Calibration::new(&nameplate, setup.abs, setup.esc).map_err(|error| Refusal {
                key: match error {
                    CalibrationError::OutOfRange(figure) if figure.name != "teeth" => {
                        format!("vehicle.{}", figure.name)
                    }
                    _ => "sensors.wheel_speed.teeth".into(),
                },
                cause: error.to_string(),
            })?;
        for (name, &value) in setup.calibration {
            let refusal = |error: CalibrationError| Refusal {
                key: format!("controller.calibration.{name}"),
                cause: error.to_string(),
            };
            calibration
                .set(name, Wide::saturating_from_num(value))
                .map_err(refusal)?;
        }
        Ok(calibration)
    }

    /// Sensor signals as the controller's input drivers would scale them.
    pub fn inputs(sensed: &Sensed) -> fixed::Inputs {
        fixed::Inputs {
            time_us: sensed.time_us,
            wheels: sensed.wheels.map(|wheel| fixed::WheelSensor {
                edge_count: wheel.edge_count,
                last_edge_us: wheel.last_edge_us,
                speed: fixed::Speed(to_fixed(wheel.speed_mps)),
            }),
            yaw_rate: fixed::YawRate(to_fixed(sensed.yaw_rate_degps)),
            ax: fixed::Acceleration(to_fixed(sensed.ax_mps2)),
            ay: fixed::Acceleration(to_fixed(sensed.ay_mps2)),
            steering_wheel: fixed::Angle(to_fixed(sensed.steering_wheel_deg)),
            master_pressure: fixed::Pressure(to_fixed(sensed.master_pressure_bar)),
            inertial_age_us: sensed.inertial_age_us,
            steering_age_us: sensed.steering_age_us,
        }
    }
}

const BITS_PER_UNIT: f64 = (1u32 << Fix::FRAC_NBITS) as f64;

/// Rounds to the nearest and saturates. The library's general conversion takes several times as long.
fn to_fixed(value: f64) -> Fix {
    Fix::from_bits((value * BITS_PER_UNIT + 0.5_f64.copysign(value)) as i32)
}

fn to_float(value: Fix) -> f64 {
    f64::from(value.to_bits()) / BITS_PER_UNIT
}

/// The shortest decimal that rounds to `limit`, so that typing a limit stays within it.
fn as_written(limit: Wide) -> f64 {
    limit.to_string().parse().expect("a printed number parses")
}

impl Software for Reference {
    fn describe(&self) -> &Description {
        static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| Description {
            name: "reference".into(),
            hash: fixed::SOURCE_HASH.into(),
            period_us: fixed::PERIOD_US,
            functions: Function::ALL.into(),
            signals: fixed::SIGNAL_NAMES.map(String::from).into(),
            parameters: fixed::PARAMETERS
                .iter()
                .map(|parameter| Parameter {
                    name: parameter.name.into(),
                    min: as_written(parameter.min),
                    max: as_written(parameter.max),
                    description: parameter.description.into(),
                })
                .collect(),
        });
        &DESCRIPTION
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        Ok(Box::new(fixed::Controller::new(&Self::calibration(setup)?)))
    }
}

impl Controller for fixed::Controller {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        let outputs = self.step(&Reference::inputs(sensed));
        Ok(Command {
            inlet: outputs.inlet.map(|opening| to_float(opening.0)),
            outlet: outputs.outlet.map(|opening| to_float(opening.0)),
            isolation_shut: outputs.isolation_shut,
            pump_on: outputs.pump_on,
            warning_lamp: outputs.warning_lamp,
            ..Command::PASSIVE
        })
    }

    fn signals(&self, values: &mut [f64]) {
        values.copy_from_slice(&self.signals().map(to_float));
    }
}
