//! Cars to test, and a way to drive them.

use brakebench_plant::tyre::{FrictionCurve, MagicFormula, Relaxation, Tyre};
use brakebench_plant::{
    Actuator, Batch, Car, Deviation, Input, Integrator, Measurable, Model, Road, Surface, Truth,
    Vehicle,
};
use proptest::test_runner::{Config, RngSeed};

/// The car of the standard rig at 100 km/h.
pub fn sedan() -> Car {
    Car {
        model: Model::Planar,
        vehicle: Vehicle {
            mass_kg: 1450.0,
            laden_payload_kg: 450.0,
            cg_to_front_m: 1.05,
            cg_to_rear_m: 1.5,
            cg_height_m: 0.55,
            track_front_m: 1.55,
            track_rear_m: 1.55,
            width_m: 1.8,
            yaw_inertia_kgm2: 2400.0,
            wheel_inertia_kgm2: 1.2,
            wheel_radius_m: 0.31,
            steering_ratio: 16.0,
            brake_front_nm_per_bar: 20.0,
            brake_rear_nm_per_bar: 6.5,
            front_roll_share: 0.55,
            front_drive_share: 1.0,
            drag_area_m2: 0.66,
            rolling_resistance: 0.012,
        },
        deviation: Deviation::default(),
        tyre: Tyre::MagicFormula(Box::new(MagicFormula::built_in(1450.0))),
        relaxation: true,
        road: Road {
            surface: Surface::AS_MEASURED,
            patches: Vec::new(),
            grade_percent: 0.0,
            air_density_kgpm3: 1.2,
        },
        actuator: Actuator::PRODUCTION,
        speed_mps: 100.0 / 3.6,
        yaw_rad: 0.0,
        step_s: 1e-3,
        integrator: Integrator::SemiImplicit,
    }
}

/// The same without drag or rolling resistance.
pub fn lossless() -> Car {
    let mut car = sedan();
    car.vehicle.drag_area_m2 = 0.0;
    car.vehicle.rolling_resistance = 0.0;
    car
}

/// Peaks at 0.8 and slides at 0.4.
pub fn piecewise() -> Tyre {
    Tyre::Friction(
        FrictionCurve::Points(vec![[0.2, 0.8], [1.0, 0.4]]),
        Relaxation::TYPICAL,
    )
}

pub fn surface(name: &str) -> Surface {
    Surface::NAMED
        .iter()
        .find(|(known, _)| *known == name)
        .unwrap()
        .1
}

pub fn pedal(bar: f64) -> Input {
    Input {
        master_bar: [bar as f32; 2],
        ..Input::default()
    }
}

pub fn steer(angle_rad: f64) -> Input {
    Input {
        steer_rad: angle_rad as f32,
        ..Input::default()
    }
}

/// The state at time 0 and after every step, with inputs taken in the middle of each.
pub fn drive(car: &Car, duration_s: f64, input: impl Fn(f64) -> Input) -> Vec<Truth> {
    let mut batch = Batch::single(car);
    let mut truths = vec![Truth::default(); (duration_s / car.step_s).round() as usize + 1];
    batch.read(&mut truths[..1]);
    for step in 1..truths.len() {
        batch.advance(
            &[input((step as f64 - 0.5) * car.step_s)],
            &mut [Measurable::default()],
        );
        batch.read(&mut truths[step..=step]);
    }
    truths
}

pub fn end(car: &Car, duration_s: f64, input: impl Fn(f64) -> Input) -> Truth {
    drive(car, duration_s, input).pop().unwrap()
}

pub fn stopping_distance_m(truths: &[Truth]) -> f64 {
    truths
        .iter()
        .find(|truth| truth.vx_mps < 0.01)
        .expect("the car stops")
        .distance_m
}

#[track_caller]
pub fn assert_close(value: impl Into<f64>, expected: f64, percent: f64) {
    let value = value.into();
    assert!(
        (value / expected - 1.0).abs() * 100.0 <= percent,
        "{value} is not within {percent} % of {expected}"
    );
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
