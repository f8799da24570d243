//! What an FMU can be told and can command, under the names of traces and of `brakebench.h`.

use brakebench_plant::WHEELS;
use brakebench_scenarios::Unit;
use serde::{Deserialize, Serialize};

use crate::ecu::Setup;
use crate::ecu::abi::{self, Inputs, LAYOUTS, Outputs};

/// An entry of one of the tables below, and a wheel or circuit.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub port: usize,
    pub element: usize,
}

/// Reads a sensor, given a wheel and the wheels' radius.
type Get = fn(&Inputs, usize, f64) -> f64;
type Put = fn(&mut Outputs, usize, f64);

/// Names are those of traces, with `*` for each wheel.
#[rustfmt::skip]
pub const SENSORS: &[(&str, Get)] = &[
    ("wheel_speed_*_mps", |at, wheel, _| at.wheel_speed_mps[wheel]),
    ("wheel_spin_*_radps", |at, wheel, radius_m| at.wheel_speed_mps[wheel] / radius_m),
    ("yaw_rate_degps", |at, _, _| at.yaw_rate_degps),
    ("ax_mps2", |at, _, _| at.ax_mps2),
    ("ay_mps2", |at, _, _| at.ay_mps2),
    ("steering_wheel_deg", |at, _, _| at.steering_wheel_deg),
    ("master_pressure_bar", |at, _, _| at.master_pressure_bar),
    ("edge_count_*", |at, wheel, _| at.edge_count[wheel].into()),
    ("last_edge_*_us", |at, wheel, _| at.last_edge_us[wheel].into()),
    ("time_us", |at, _, _| at.time_us.into()),
    ("inertial_age_us", |at, _, _| at.inertial_age_us.into()),
    ("steering_age_us", |at, _, _| at.steering_age_us.into()),
    ("gear", |at, _, _| at.gear.into()),
    ("drive_torque_*_nm", |at, wheel, _| at.drive_torque_nm[wheel]),
    ("drive_demand_*_nm", |at, wheel, _| at.drive_demand_nm[wheel]),
    ("engine_speed_rpm", |at, _, _| at.engine_speed_rpm),
    ("accelerator_percent", |at, _, _| at.accelerator_percent),
    ("shifting", |at, _, _| at.shifting.into()),
];

/// The sensors that wrap around, in a narrower integer too.
pub const COUNTERS: [&str; 3] = ["edge_count_*", "last_edge_*_us", "time_us"];

/// Each with its name in the header, and then in traces.
#[rustfmt::skip]
pub const COMMANDS: &[(&str, &str, Put)] = &[
    ("inlet", "inlet_*", |to, wheel, value| to.inlet[wheel] = value),
    ("outlet", "outlet_*", |to, wheel, value| to.outlet[wheel] = value),
    ("isolation_shut", "isolation_#", |to, circuit, value| to.isolation_shut[circuit] = flag(value)),
    ("pump_on", "pump", |to, _, value| to.pump_on = flag(value)),
    ("warning_lamp", "warning_lamp", |to, _, value| to.warning_lamp = flag(value)),
    ("lower_drive", "lower_drive", |to, _, value| to.lower_drive = flag(value)),
    ("raise_drive", "raise_drive", |to, _, value| to.raise_drive = flag(value)),
    ("drive_max_nm", "drive_max_*_nm", |to, wheel, value| to.drive_max_nm[wheel] = value),
    ("drive_min_nm", "drive_min_*_nm", |to, wheel, value| to.drive_min_nm[wheel] = value),
    ("pressure_bar", "request_*_bar", |to, wheel, value| to.pressure_bar[wheel] = value),
];

/// What stands for `#`.
const CIRCUITS: [&str; 2] = ["fl_rr", "fr_rl"];

fn flag(value: f64) -> u8 {
    (value != 0.0).into()
}

fn setup_names() -> impl Iterator<Item = &'static str> {
    let vehicle = LAYOUTS.iter().filter(|of| of.name == "brakebench_vehicle");
    let vehicle = vehicle
        .flat_map(|layout| layout.fields)
        .map(|field| field.0);
    vehicle.chain(["teeth", "abs_on", "esc_on"])
}

/// What a controller is told at power-on, by [`Place::port`].
pub fn setup_values(setup: &Setup<'_>) -> Vec<f64> {
    let vehicle = [abi::Vehicle::of(setup.vehicle)];
    let others = [setup.teeth.into(), setup.abs.into(), setup.esc.into()];
    [bytemuck::cast_slice(&vehicle), &others].concat()
}

/// Whether two names are the same but for the units of one quantity that they end in.
fn differ_in_unit(one: &str, other: &str) -> bool {
    let [stem, other_stem] = [one, other].map(|name| Some(name.rsplit_once('_')?.0));
    let factor = || Unit::ending(one)?.factor_to(Unit::ending(other)?);
    stem == other_stem && factor().is_some()
}

/// One value that a name stands for.
#[derive(Clone)]
pub struct Port {
    pub place: Place,
    /// As in traces, so it ends in its unit.
    pub name: String,
    pub is_setup: bool,
}

/// Every name of one side, and the values that each stands for.
pub struct Names(Vec<(String, Vec<Port>)>);

impl Names {
    pub fn of_setup() -> Self {
        let mut names = Self(Vec::new());
        for (port, name) in setup_names().enumerate() {
            names.add(port, name, name, true);
        }
        names
    }

    pub fn of_inputs() -> Self {
        let mut names = Self::of_setup();
        for (port, (pattern, _)) in SENSORS.iter().enumerate() {
            names.add(port, &pattern.replace("_*", ""), pattern, false);
        }
        names
    }

    pub fn of_commands() -> Self {
        let mut names = Self(Vec::new());
        for (port, (whole, pattern, _)) in COMMANDS.iter().enumerate() {
            names.add(port, whole, pattern, false);
        }
        names
    }

    fn add(&mut self, port: usize, whole: &str, pattern: &str, is_setup: bool) {
        let each: &[&str] = match (pattern.contains('*'), pattern.contains('#')) {
            (true, _) => &WHEELS,
            (_, true) => &CIRCUITS,
            _ => &[""],
        };
        let ports = Vec::from_iter(each.iter().enumerate().map(|(element, letters)| Port {
            place: Place { port, element },
            name: pattern.replace(['*', '#'], letters),
            is_setup,
        }));
        self.0.push((whole.into(), ports.clone()));
        let others = ports.into_iter().filter(|port| port.name != whole);
        (self.0).extend(others.map(|port| (port.name.clone(), vec![port])));
    }

    /// In any letter case, and with or without what a trace or scenario puts before it.
    pub fn find(&self, name: &str) -> Option<&[Port]> {
        let name = name.to_ascii_lowercase();
        let prefixes = ["sensor.", "controller.", "vehicle.", ""];
        let name = prefixes.iter().find_map(|start| name.strip_prefix(start))?;
        let found = self.0.iter().find(|(known, _)| known == name)?;
        Some(&found.1)
    }

    /// The name that the last parts of a structured one make, and what it stands for:
    /// `wheel_radius_m` for `Parameters.wheel.radius_m`, and with `any_unit` for `wheel.radius_mm`.
    pub fn find_within(&self, name: &str, any_unit: bool) -> Option<(&str, &[Port])> {
        let name = name.to_ascii_lowercase();
        let starts = name.match_indices('.').map(|(dot, _)| dot + 1);
        let found = [0].into_iter().chain(starts).find_map(|start| {
            let tail = name[start..].replace('.', "_");
            let is_it = |known: &str| known == tail || any_unit && differ_in_unit(known, &tail);
            self.0.iter().find(|(known, _)| is_it(known))
        })?;
        Some((&found.0, &found.1))
    }

    /// The names that traces use.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        let ports = self.0.iter().flat_map(|(_, ports)| ports);
        ports.map(|port| port.name.as_str())
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }
}
