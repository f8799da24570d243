//! Cars to test, and a way to drive them.

use brakebench_plant::tyre::{FrictionCurve, MagicFormula, RearFactors, Relaxation, Tyre};
use brakebench_plant::{
    Actuator, Axle, Batch, Bump, Car, Characteristic, Deviation, Input, Integrator, Measurable,
    Model, Motor, Powertrain, Road, Steering, Surface, Suspension, Truth, Vehicle,
};
use proptest::test_runner::{Config, RngSeed};

/// The pressure at which the standard rig's brakes start to act.
pub const THRESHOLD_BAR: f64 = 1.0;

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
            side_area_m2: 4.4,
            side_centre_m: 0.35,
            rolling_resistance: 0.012,
            suspension: suspension(),
            powertrain: petrol(),
        },
        deviation: Deviation::default(),
        tyre: Tyre::MagicFormula(Box::new(MagicFormula::built_in(1450.0))),
        rear_factors: RearFactors::ALIKE,
        relaxation: true,
        belt_modes: false,
        road: Road::default(),
        actuator: Actuator::PRODUCTION,
        speed_mps: 100.0 / 3.6,
        yaw_rad: 0.0,
        gear: None,
        step_s: 1e-3,
        integrator: Integrator::SemiImplicit,
    }
}

/// Linear, with wheels that slide straight up and down.
fn suspension() -> Suspension {
    Suspension {
        roll_inertia_kgm2: 500.0,
        pitch_inertia_kgm2: 2000.0,
        unsprung_front_kg: 42.0,
        unsprung_rear_kg: 38.0,
        spring_front_n_per_m: 28_000.0,
        spring_rear_n_per_m: 24_000.0,
        damper_front_ns_per_m: 2300.0,
        damper_rear_ns_per_m: 1800.0,
        anti_roll_nm_per_rad: 50_000.0,
        bump_travel_m: 0.09,
        rebound_travel_m: 0.1,
        stop_n_per_m: 250_000.0,
        tyre_n_per_m: 230_000.0,
        tyre_ns_per_m: 100.0,
        patch_sway: true,
        damper_rebound_ratio: 1.0,
        damper_knee_mps: 0.3,
        damper_fast_share: 1.0,
        stop_progression_m: 0.0,
        stop_damping_s_per_m: 0.0,
        front: Axle::default(),
        rear: Axle::default(),
        steering: Steering::default(),
    }
}

/// `car` with the links, bushes, stops and dampers of an ordinary car.
pub fn with_links(mut car: Car) -> Car {
    let axle = |[centre, braking, driving, steer, gain, lateral, fore_aft]: [f64; 7]| Axle {
        roll_centre_m: Characteristic::Figure(centre),
        braking_support_deg: Characteristic::Figure(braking),
        driving_support_deg: Characteristic::Figure(driving),
        bump_steer_deg_per_m: steer,
        camber_gain_deg_per_m: gain,
        lateral_steer_deg_per_kn: lateral,
        fore_aft_mm_per_kn: fore_aft,
        ..Axle::default()
    };
    let given = &mut car.vehicle.suspension;
    given.front = axle([0.07, 4.0, 1.0, -5.0, -14.0, -0.08, 2.5]);
    given.rear = axle([0.11, 20.0, 3.0, 2.0, -18.0, 0.03, 1.8]);
    given.steering.ackermann_percent = Characteristic::Figure(60.0);
    (
        given.damper_rebound_ratio,
        given.damper_knee_mps,
        given.damper_fast_share,
    ) = (1.8, 0.1, 0.4);
    (given.stop_progression_m, given.stop_damping_s_per_m) = (0.06, 3.0);
    car
}

/// The same with a steering axis, about which the driver can do work on the car.
pub fn with_steering_axis(car: Car) -> Car {
    let mut car = with_links(car);
    let steering = &mut car.vehicle.suspension.steering;
    (steering.caster_deg, steering.kingpin_inclination_deg) = (4.5, 12.0);
    (steering.trail_m, steering.scrub_radius_m) = (0.022, -0.005);
    (steering.steer_loss_per_m, steering.column_deg_per_knm) = (0.4, 3.0);
    car
}

/// The built-in tyre with further terms.
pub fn built_in_with(terms: &[(&'static str, f64)]) -> Tyre {
    let mut tyre = MagicFormula::built_in(1450.0);
    tyre.given.extend(terms.iter().copied());
    Tyre::MagicFormula(Box::new(tyre))
}

/// The rigid ring of a 205/60 R15, with a carcass of about its 382 kN/m.
pub const BELT: [(&str, f64); 7] = [
    ("PTX1", 0.85),
    ("BELT_MASS", 7.7),
    ("BELT_IYY", 0.489),
    ("FREQ_LONG", 76.6),
    ("FREQ_WINDUP", 67.7),
    ("DAMP_LONG", 0.049),
    ("DAMP_WINDUP", 0.052),
];

fn petrol() -> Powertrain {
    Powertrain {
        battery: None,
        motor: Motor::Combustion,
        torque_nm: vec![
            [800.0, 120.0],
            [2000.0, 200.0],
            [5000.0, 200.0],
            [6500.0, 160.0],
        ],
        overrun_nm: 50.0,
        torque_lag_ms: 60.0,
        turbo_share: 0.3,
        turbo_lag_ms: 600.0,
        idle_rpm: 800.0,
        inertia_kgm2: 0.16,
        clutch_nm: 300.0,
        gear_ratios: vec![3.8, 2.2, 1.5, 1.1, 0.85],
        final_drive: 3.7,
        shift_s: 0.3,
        efficiency: 0.9,
        shaft_nm_per_rad: 12_000.0,
        shaft_nms_per_rad: 60.0,
    }
}

/// The sedan with a motor at each wheel.
pub fn electric() -> Car {
    let mut car = sedan();
    car.vehicle.front_drive_share = 0.5;
    car.vehicle.powertrain = Powertrain {
        motor: Motor::ElectricPerWheel,
        torque_nm: vec![
            [0.0, 400.0],
            [5000.0, 400.0],
            [8000.0, 250.0],
            [14_000.0, 140.0],
        ],
        overrun_nm: 80.0,
        torque_lag_ms: 10.0,
        inertia_kgm2: 0.06,
        gear_ratios: vec![1.0],
        final_drive: 9.0,
        efficiency: 0.95,
        ..petrol()
    };
    car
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

/// Across the whole road.
pub fn bump(x_m: [f64; 2], height_m: f64) -> Bump {
    Bump {
        x_m,
        y_m: [f64::NEG_INFINITY, f64::INFINITY],
        height_m,
    }
}

/// Of the sine in `values` that has this many cycles a sample.
pub fn amplitude(values: &[f64], cycles: f64) -> f64 {
    let parts = values
        .iter()
        .zip(0..)
        .fold((0.0, 0.0), |sums, (value, index)| {
            let (sin, cos) = libm::sincos(std::f64::consts::TAU * cycles * f64::from(index));
            (sums.0 + value * sin, sums.1 + value * cos)
        });
    2.0 * libm::hypot(parts.0, parts.1) / values.len() as f64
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
