//! The reference controller behind the common interface: conversion to and from fixed point.

mod scaling;

use std::sync::LazyLock;

use brakebench_controller as fixed;
use brakebench_interface::{
    Command, Controller, Description, Failure, Function, Parameter, Refusal, Sensed, Setup,
    Software, Vehicle,
};
use fixed::{Calibration, CalibrationError, Fix, Memory, Torque, Wide};
use scaling::{nameplate, to_fixed, to_float};

/// The fixed-point controller that comes with the bench.
#[derive(Clone, Copy, Debug)]
pub struct Reference;

impl Reference {
    /// The calibration for a car, with the scenario's overrides.
    pub fn calibration(setup: &Setup<'_>) -> Result<Calibration, Refusal> {
        let nameplate = nameplate(&setup.vehicle, setup.teeth);
        let mut calibration =
            Calibration::new(&nameplate, setup.abs, setup.esc).map_err(|error| Refusal {
                key: match error {
                    CalibrationError::OutOfRange(figure) => scenario_key(figure.name),
                    CalibrationError::UnknownName => "vehicle".into(),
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

    /// The controller's outputs as the bench takes them.
    pub fn command(outputs: &fixed::Outputs) -> Command {
        let to_nm = |bound: Option<[Torque; 4]>| bound.unwrap_or_default().map(|nm| to_float(nm.0));
        Command {
            inlet: outputs.inlet.map(|opening| to_float(opening.0)),
            outlet: outputs.outlet.map(|opening| to_float(opening.0)),
            isolation_shut: outputs.isolation_shut,
            pump_on: outputs.pump_on,
            warning_lamp: outputs.warning_lamp,
            lower_drive: outputs.drive_max.is_some(),
            raise_drive: outputs.drive_min.is_some(),
            drive_max_nm: to_nm(outputs.drive_max),
            drive_min_nm: to_nm(outputs.drive_min),
            ..Command::PASSIVE
        }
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
            drive: match sensed.drive.gear {
                0 => fixed::DriveSensor::default(),
                gear => fixed::DriveSensor {
                    torque: sensed.drive.torque_nm.map(|nm| Torque(to_fixed(nm))),
                    demand: sensed.drive.demand_nm.map(|nm| Torque(to_fixed(nm))),
                    engine_speed_rpm: sensed.drive.engine_speed_rpm.abs() as u16,
                    gear: gear.clamp(-1, i8::MAX.into()) as i8,
                    shifting: sensed.drive.shifting,
                },
            },
        }
    }
}

/// Where a scenario gives a figure of the nameplate.
fn scenario_key(figure: &str) -> String {
    match figure {
        "teeth" => "sensors.wheel_speed.teeth".into(),
        "engine_inertia_kgm2" => "vehicle.powertrain.inertia_kgm2".into(),
        "first_gear_ratio" => "vehicle.powertrain.gear_ratios".into(),
        "torque_lag_ms" => "vehicle.powertrain.torque_lag_ms".into(),
        _ => format!("vehicle.{figure}"),
    }
}

/// The shortest decimal that rounds to `limit`, so that typing a limit stays within it.
fn as_written(limit: Wide) -> f64 {
    limit.to_string().parse().expect("a printed number parses")
}

/// A parameter's default, which is the same for every car.
fn default_of(name: &str) -> Option<f64> {
    let calibration = Calibration::new(&fixed::Nameplate::SEDAN, true, true).ok()?;
    let value = Fix::saturating_from_num(calibration.get(name).ok()?);
    value.to_string().parse().ok()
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
                    initial: default_of(parameter.name),
                    min: as_written(parameter.min),
                    max: as_written(parameter.max),
                    description: parameter.description.into(),
                    member: None,
                })
                .collect(),
        });
        &DESCRIPTION
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let (calibration, memory) = (Self::calibration(setup)?, Memory::from_bytes(setup.memory));
        let controller = fixed::Controller::remembering(&calibration, memory);
        Ok(Box::new(Running(controller)))
    }
}

struct Running(fixed::Controller);

impl Controller for Running {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        Ok(Reference::command(&self.0.step(&Reference::inputs(sensed))))
    }

    fn signals(&self, values: &mut [f64]) {
        for (value, signal) in values.iter_mut().zip(&self.0.signals()) {
            *value = to_float(*signal);
        }
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        Ok(self.0.memory().to_bytes().into())
    }
}
