//! Short runs that between them pass through the physics, the rig and the defaults of list entries.
//!
//! Add a probe for a new feature. Editing one would read as a change of the physics.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use brakebench_analysis::baseline::fingerprint;
use brakebench_interface::{
    Command, Controller, Description, Failure, Refusal, Sensed, Setup, Software,
};
use brakebench_reports::Metric;
use brakebench_sim::ecu::OpenLoop;

use super::record::figure;
use crate::support::*;

const STOP: &str = "driver.speed_kph = 50\ndriver.brake_bar = { shape = 'step', amplitude = 120, start_s = 0.3 }\n";
const BEND: &str =
    "driver.steering_wheel_deg = { shape = 'step', amplitude = 40, start_s = 0.1 }\n";

/// Aligning torque, camber, the rolling radius, friction against speed, and the belt.
const TYRE_TERMS: [(&str, &str); 5] = [
    (
        "torque",
        "coefficients = { QBZ1 = 10, QBZ9 = 15, QCZ1 = 1.2, QDZ1 = 0.12, QDZ8 = -0.2, SSZ2 = 0.04 }",
    ),
    (
        "camber",
        "coefficients = { PDX3 = 5, PDY3 = 3, PKY3 = 0.5, PHY3 = 0.03, PVY3 = -0.3 }",
    ),
    (
        "radius",
        "coefficients = { VERTICAL_STIFFNESS = 2e5, BREFF = 8, DREFF = 0.25, FREFF = 0.07 }",
    ),
    ("sliding", "coefficients.LMUV = 0.3"),
    (
        "belt",
        "belt_modes = true, coefficients = { LSGKP = 1.7, BELT_MASS = 7.7, BELT_IYY = 0.489, FREQ_LONG = 76.6, FREQ_WINDUP = 67.7, DAMP_LONG = 0.05, DAMP_WINDUP = 0.05 }",
    ),
];

/// What no preset has, and stops that so short a run reaches.
const LINKS: [(&str, &str); 3] = [
    (
        "tables",
        "front = { roll_centre_m = [[-0.1, 0.12], [0.1, 0]], braking_support_deg = [[-0.1, 2], [0.1, 6]], \
        toe_deg = [[-0.1, 0.5], [0.1, -0.3]], camber_deg = [[-0.1, 1], [0.1, -2]], \
        spring_n = [[-0.1, 1000], [0, 3800], [0.1, 8000]], damper_n = [[-1, -2500], [0, 0], [1, 1500]], \
        bar_motion_ratio = [[-0.1, 0.9], [0.1, 1.1]] }, steering.ackermann_percent = [[0, 40], [30, 80]]",
    ),
    (
        "rigid-axle",
        "rear = { roll_steer = 0.1, roll_camber = 0, bar_nm_per_rad = 1e4, bar_nms_per_rad = 300 }",
    ),
    ("stops", "bump_travel_m = 0.03, rebound_travel_m = 0.03"),
];

/// What the car did and what the controller saw of it, as far as the model has it.
const COLUMNS: &str = "x_m y_m vx_mps ax_mps2 ay_mps2 yaw_rate_degps steering_wheel_deg \
    slip_fl slip_rr pressure_fl_bar pressure_rr_bar fx_fl_n fy_rr_n fz_fl_n mu_fl inlet_fl outlet_fl \
    sensor.wheel_speed_fl_mps sensor.yaw_rate_degps sensor.ax_mps2 sensor.ay_mps2 \
    sensor.steering_wheel_deg sensor.master_pressure_bar";

/// Works every actuator by the clock, whatever the car does.
struct Script(u32);

impl Software for Script {
    fn describe(&self) -> &Description {
        static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| {
            let signals = "speed_mps sideslip_deg friction pressure_fl_bar pressure_fr_bar pressure_rl_bar pressure_rr_bar";
            Description {
                period_us: 5000,
                signals: signals.split(' ').map(String::from).collect(),
                ..OpenLoop.describe().clone()
            }
        });
        &DESCRIPTION
    }

    fn start(&self, _: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        Ok(Box::new(Self(0)))
    }
}

impl Controller for Script {
    fn step(&mut self, _: &Sensed) -> Result<Command, Failure> {
        self.0 += 1;
        let (phase, mut command) = (self.0 % 60, Command::PASSIVE);
        if phase < 20 {
            command.inlet = [0.0, 0.0, 0.0, 0.3];
            command.outlet = [1.0, 0.4, 0.0, 0.0].map(|open| if phase < 6 { open } else { 0.0 });
        }
        command.pump_on = self.0 > 20;
        command.isolation_shut[1] = (20..50).contains(&self.0);
        command.warning_lamp = self.0 < 30;
        command.lower_drive = phase > 50;
        Ok(command)
    }

    fn signals(&self, values: &mut [f64]) {
        values.fill(1.0);
    }
}

/// The probes whose metrics are recorded too.
fn measured() -> [(&'static str, String); 4] {
    let split =
        "road.patch = [{ surface = 'snow', y_m = [0, 99] }]\ndriver.correct_steering = true";
    let lanes = "duration_s = 12\ndriver = { speed_kph = 60, hold_speed = true, path = { course = 'iso-3888-1' } }";
    let following =
        "driver = { speed_kph = 50, gear = 'auto', lead = { speed_kph = [[1, 50], [4, 0]] } }";
    [
        ("split friction", format!("{STOP}{split}")),
        ("spin", "duration_s = 4\ndriver.steering_wheel_deg = { shape = 'sine-with-dwell', amplitude = 250 }".into()),
        ("lane change", lanes.into()),
        ("following", following.into()),
    ]
}

fn others() -> Vec<(String, String)> {
    let mut probes = Vec::new();
    let mut add = |name: &str, values: &str, keys: &dyn Fn(&str) -> String| {
        let probe = |value| (format!("{name} {value}"), format!("{STOP}{}", keys(value)));
        probes.extend(values.split(' ').map(probe));
    };
    add("model", "quarter-car quarter-car-ride half-car", &|model| {
        format!("model = '{model}'")
    });
    add(
        "model",
        "bicycle bicycle-roll planar ten-dof full",
        &|model| format!("{BEND}model = '{model}'"),
    );
    add(
        "surface",
        "dry wet snow ice loose-snow cobbles gravel",
        &|surface| format!("duration_s = 1\nroad.surface = '{surface}'"),
    );
    add("road", "A D", &|class| {
        let bump = "bump = [{ x_m = [5, 6], height_m = 0.03 }]";
        format!("model = 'full'\nroad = {{ roughness = '{class}', grade_percent = 5, {bump} }}")
    });
    add(
        "road with",
        "mu_variation_percent bank_percent side_wind_mps water_mm",
        &|key| format!("road.{key} = 5"),
    );
    add("with", "true-radius", &|_| {
        "deviation.factor.vehicle.wheel_radius_m = 1.05".into()
    });
    add("tyre", "burckhardt piecewise linear", &|model| {
        format!("{BEND}tyre.model = '{model}'")
    });
    for (name, keys) in TYRE_TERMS {
        add("tyre with", name, &|_| {
            format!("{BEND}model = 'full'\ntyre = {{ {keys} }}")
        });
    }
    for (name, keys) in LINKS {
        add("suspension with", name, &|_| {
            format!("{BEND}model = 'full'\nvehicle.suspension = {{ {keys} }}")
        });
    }
    for (name, key) in [
        ("cold-fluid", "fluid_temperature_c = -30"),
        ("hot-discs", "disc_temperature_c = 400"),
        ("front-rear-split", "circuit_split = 'front-rear'"),
    ] {
        add("actuator with", name, &|_| format!("actuator.{key}"));
    }
    add("actuator", "one-box electromechanical", &|kind| {
        format!("actuator.kind = '{kind}'")
    });
    add("with", "battery", &|_| {
        "vehicle.preset = 'electric'\ndriver.gear = 'auto'\nvehicle.powertrain.battery.charge_percent = 97".into()
    });
    add("ideal", "sensors actuator", &|table| {
        format!("{table}.preset = 'ideal'")
    });
    add(
        "motor",
        "combustion electric electric-per-wheel",
        &|motor| {
            let pedal = "driver.gear = 'auto'\ndriver.accelerator_percent = [[0.5, 100], [0.6, 0]]";
            format!("{pedal}\nvehicle.powertrain.motor = '{motor}'")
        },
    );
    add("with", "payload", &|_| {
        format!("{BEND}deviation.payload_kg = 300")
    });
    add("with", "warm-up", &|_| "driver.warm_up_s = 5".into());
    add("with", "check", &|_| {
        "check = [{ signal = 'vx_mps', max = 1, when = { signal = 'x_m', above = 1 } }]".into()
    });
    add("follower", "robot human", &|who| {
        format!("driver.path = {{ course = 'iso-3888-2', run_up_m = 1, follower = '{who}' }}")
    });
    let faults = [
        "dropout', target = 'wheel_speed_fl'",
        "missing-tooth', target = 'wheel_speed_fl'",
        "freeze', target = 'ax'",
        "spikes', target = 'yaw_rate', size_degps = 9",
        "noise', target = 'ay', size_mps2 = 1",
        "bias', target = 'steering_wheel', size_deg = 9",
        "late-messages', target = 'inertial', delay_ms = 50",
        "dead-pump', target = 'pump'",
    ];
    for keys in faults {
        let kind = keys.split('\'').next().unwrap();
        add("fault", kind, &|_| {
            format!("fault = [{{ at_s = 0.4, kind = '{keys} }}]")
        });
    }
    probes
}

/// By name, a text that changes with each probe's physics or defaults; and the metrics of some.
pub fn run() -> (BTreeMap<String, String>, Vec<Metric>) {
    let mut physics = BTreeMap::new();
    let mut probe = |name: String, keys: &str| {
        // The script works valves that brakes by wire lack.
        let outcome = match scenario(keys).brakes_by_wire() {
            true => traced(&OpenLoop, keys),
            false => traced(&Script(0), keys),
        };
        assert_eq!(outcome.error(), None, "{name}");
        let trace = outcome.trace.unwrap();
        let columns = COLUMNS
            .split_whitespace()
            .filter_map(|name| trace.column(name));
        let sizes = columns.map(|values| figure(values.map(f64::abs).sum()));
        physics.insert(
            name,
            fingerprint(&scenario(keys)) + &String::from_iter(sizes),
        );
        outcome.metrics
    };
    let metrics = measured()
        .map(|(name, keys)| probe(name.into(), &keys))
        .concat();
    for (name, keys) in others() {
        probe(name, &keys);
    }
    (physics, metrics)
}
