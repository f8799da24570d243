//! A PID slip controller that asks for pressures, with the whole command line around it:
//!
//! ```sh
//! cargo run --example pid_slip -- run abs/dry-100 abs/wet-80
//! ```

use std::process::ExitCode;

use brakebench::ecu::{
    Controller, Description, Failure, Function, Parameter, PressureServo, Refusal, Setup, Software,
};
use brakebench::signal::{Command, Sensed};

const PERIOD_US: u32 = 2500;
const PERIOD_S: f64 = PERIOD_US as f64 / 1e6;
/// Below this speed wheels may lock, and below this pressure the pedal is up.
const LEAST_SPEED_MPS: f64 = 1.5;
const LEAST_PEDAL_BAR: f64 = 3.0;
/// Of the low-pass filter on the derivative.
const RATE_GAIN: f64 = 0.4;
/// Low, since a released wheel overshoots the car's speed.
const CATCH_UP_GAIN: f64 = 0.03;
/// The body dives, so the accelerometer reads some gravity too.
const PITCH_FACTOR: f64 = 1.05;

/// Name, default, greatest value and meaning. The error is a speed, not a slip, and the output a
/// wheel acceleration, so that one set of gains serves all speeds and both axles.
const PARAMETERS: [(&str, f64, f64, &str); 4] = [
    ("target_slip", 0.1, 1.0, "The slip to hold"),
    ("proportional_per_s", 40.0, 500.0, "Proportional gain"),
    ("integral_per_s2", 400.0, 5000.0, "Integral gain"),
    ("derivative", 0.4, 5.0, "Derivative gain"),
];

struct PidSlip(Description);

impl PidSlip {
    fn new() -> Self {
        let parameter = |(name, initial, max, description): (&str, f64, f64, &str)| Parameter {
            name: name.into(),
            initial: Some(initial),
            min: 0.0,
            max,
            description: description.into(),
            member: None,
        };
        Self(Description {
            name: "PID slip".into(),
            // Reports tell builds apart by this. A commit's hash would do as well.
            hash: format!(
                "{:016x}",
                xxhash_rust::xxh3::xxh3_64(include_bytes!("pid_slip.rs"))
            ),
            period_us: PERIOD_US,
            functions: vec![Function::Abs],
            signals: vec!["abs_active".into(), "speed_mps".into()],
            parameters: PARAMETERS.map(parameter).into(),
        })
    }
}

impl Software for PidSlip {
    fn describe(&self) -> &Description {
        &self.0
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let car = setup.vehicle;
        let (front, rear) = (car.brake_front_nm_per_bar, car.brake_rear_nm_per_bar);
        let wheel = |nm_per_bar: f64, load_n: f64| Wheel {
            bar_per_mps2: car.wheel_inertia_kgm2 / car.wheel_radius_m / nm_per_bar,
            bar_per_g: load_n * car.wheel_radius_m / nm_per_bar,
            ..Wheel::default()
        };
        let [front_n, rear_n] = car.static_wheel_load_n();
        let [front, rear] = [wheel(front, front_n), wheel(rear, rear_n)];
        Ok(Box::new(Running {
            enabled: setup.abs,
            calibration: PARAMETERS
                .map(|(name, default, ..)| *setup.calibration.get(name).unwrap_or(&default)),
            servo: PressureServo::new(setup, PERIOD_US),
            speed_mps: 0.0,
            wheels: [front, front, rear, rear],
        }))
    }
}

struct Running {
    enabled: bool,
    calibration: [f64; PARAMETERS.len()],
    servo: PressureServo,
    speed_mps: f64,
    wheels: [Wheel; 4],
}

#[derive(Clone, Copy, Default)]
struct Wheel {
    bar_per_mps2: f64,
    bar_per_g: f64,
    error_mps: f64,
    error_mps2: f64,
    /// `None` while the wheel is left to the driver.
    integral_bar: Option<f64>,
}

impl Running {
    fn is_active(&self) -> bool {
        self.wheels.iter().any(|wheel| wheel.integral_bar.is_some())
    }
}

impl Controller for Running {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        let [target_slip, proportional, integral, derivative] = self.calibration;
        let master_bar = sensed.master_pressure_bar;

        // The accelerometer carries the speed while all wheels slip; none is faster than the car.
        let margin_mps2 = if self.is_active() { 0.3 } else { 3.0 };
        self.speed_mps -= (sensed.ax_mps2.abs() / PITCH_FACTOR + margin_mps2) * PERIOD_S;
        let speeds_mps = sensed.wheels.map(|wheel| wheel.speed_mps);
        let fastest_mps = speeds_mps.into_iter().fold(0.0, f64::max);
        if master_bar < LEAST_PEDAL_BAR || self.speed_mps <= 0.0 {
            self.speed_mps = fastest_mps;
        }
        self.speed_mps += CATCH_UP_GAIN * (fastest_mps - self.speed_mps).max(0.0);
        let allowed =
            self.enabled && master_bar > LEAST_PEDAL_BAR && self.speed_mps > LEAST_SPEED_MPS;

        let mut wanted_bar = [master_bar; 4];
        for (index, wheel) in self.wheels.iter_mut().enumerate() {
            let error_mps = speeds_mps[index] - (1.0 - target_slip) * self.speed_mps;
            let change_mps2 = (error_mps - wheel.error_mps) / PERIOD_S;
            wheel.error_mps2 += RATE_GAIN * (change_mps2 - wheel.error_mps2);
            wheel.error_mps = error_mps;
            if !allowed {
                wheel.integral_bar = None;
            } else if error_mps < 0.0 || wheel.integral_bar.is_some() {
                // It starts from the pressure that the car's deceleration so far accounts for.
                let first_bar = wheel.bar_per_g * -sensed.ax_mps2 / 9.81;
                let sum_bar = wheel.integral_bar.get_or_insert(first_bar);
                *sum_bar += wheel.bar_per_mps2 * integral * error_mps * PERIOD_S;
                *sum_bar = sum_bar.clamp(0.0, master_bar);
                let now_mps2 = proportional * error_mps + derivative * wheel.error_mps2;
                wanted_bar[index] =
                    (*sum_bar + wheel.bar_per_mps2 * now_mps2).clamp(0.0, master_bar);
            }
        }
        self.servo.command(sensed, wanted_bar)
    }

    fn signals(&self, values: &mut [f64]) {
        values.copy_from_slice(&[self.is_active().into(), self.speed_mps]);
    }
}

fn main() -> ExitCode {
    brakebench::cli::main_with(PidSlip::new)
}
