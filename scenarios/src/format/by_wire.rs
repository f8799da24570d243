//! `[actuator.electromechanical]` and `[actuator.plunger]`, and what each kind of brakes lacks.

use brakebench_plant::{BrakeKind, Electromechanical, Plunger};
use brakebench_text::Error;

use super::keys::{Field, Key, Keys, Section, choose};
use crate::input::tree::Node;
use crate::{OptionalSensor, Part, Scenario};

named!(BrakeKind, BrakeKind::NAMED);
optional_section!(Electromechanical, Electromechanical::PRODUCTION);
optional_section!(Plunger, Plunger::PRODUCTION);

impl Section for Electromechanical {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        read_fields!(
            keys,
            self,
            Electromechanical {
                force_front_n_per_bar: 1.0..=10_000.0,
                force_rear_n_per_bar: 1.0..=10_000.0,
                max_force_front_n: 0.0..=500_000.0,
                max_force_rear_n: 0.0..=500_000.0,
                stiffness_front_n_per_m: 1e5..=1e10,
                stiffness_rear_n_per_m: 1e5..=1e10,
                clearance_mm: 0.0..=5.0,
                spindle_mps: 1e-4..=10.0,
                bandwidth_hz: 0.1..=10_000.0,
            }
        );
        Ok(())
    }
}

impl Section for Plunger {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        read_fields!(
            keys,
            self,
            Plunger {
                flow_cm3ps: 1.0..=1e6,
                max_bar: 0.0..=400.0,
                lag_ms: 0.0..=1000.0,
                stroke_cm3: 1.0..=1000.0,
                refill_ms: 0.0..=5000.0,
                push_through_share: 0.0..=1.0,
            }
        );
        Ok(())
    }
}

/// How the names of keys of `[actuator]` begin, by the part that they describe.
const VALVE_KEYS: [&str; 5] = [
    "valve_",
    "instant_inlet",
    "inlet_",
    "outlet_",
    "rear_orifice_",
];
const FLUID_KEYS: [&str; 8] = [
    "torque_lag_",
    "critical_reynolds",
    "fluid_",
    "viscosity_",
    "caliper_",
    "clearance_",
    "seating_",
    "hysteresis_",
];
const PUMP_KEYS: [&str; 2] = ["accumulator_", "pump_"];

/// Parts of the names of the signals and metrics that only hydraulic brakes have.
const HYDRAULIC_NAMES: [&str; 12] = [
    "pressure_f",
    "pressure_r",
    "pressure_*",
    "inlet_",
    "outlet_",
    "isolation_",
    "accumulator_",
    "controller.pump",
    "pump_s",
    "valve_",
    "released_pressure_",
    "pressure_error_",
];

fn is_among(name: &str, beginnings: &[&str]) -> bool {
    beginnings.iter().any(|start| name.starts_with(start))
}

/// Whether brakes of this `kind` lack what the key or table `name` of `[actuator]` describes.
pub(super) fn lacks_key(kind: BrakeKind, name: &str) -> bool {
    match name {
        "plunger" => kind != BrakeKind::OneBox,
        "electromechanical" => kind != BrakeKind::Electromechanical,
        _ if is_among(name, &PUMP_KEYS) => kind != BrakeKind::Pump,
        _ if is_among(name, &VALVE_KEYS) || is_among(name, &FLUID_KEYS) => {
            kind == BrakeKind::Electromechanical
        }
        _ => false,
    }
}

impl Scenario {
    /// Whether the pedal only makes a request, and does not work the brakes itself.
    pub fn brakes_by_wire(&self) -> bool {
        self.actuator.kind != BrakeKind::Pump
    }

    /// Whether its brakes have fluid, and so valves.
    pub fn is_hydraulic(&self) -> bool {
        self.actuator.kind != BrakeKind::Electromechanical
    }

    /// Gives electromechanical calipers their sensors. `keys` is the whole scenario.
    pub(super) fn equip_calipers(&mut self, keys: &Keys<'_>) -> Result<(), Error> {
        if self.is_hydraulic() {
            return Ok(());
        }
        self.sensors.fit_clamp_force();
        if self.sensors.has(OptionalSensor::WheelPressure) {
            let cause =
                "electromechanical calipers have no pressure for `wheel-pressure` to measure";
            return Err(keys.error(&["sensors.optional", "actuator.kind"], cause));
        }
        Ok(())
    }

    /// A part that it is about, and that the car's brakes or sensors lack.
    pub(super) fn lacking_equipment(&self) -> Option<String> {
        let kind = self.actuator.kind;
        let has = |fault: &&crate::Fault| match fault.target.part {
            // One plunger serves both circuits.
            Part::Pump if !(fault.target.has(0) && fault.target.has(1)) => kind == BrakeKind::Pump,
            Part::Inlet | Part::Outlet | Part::Pump | Part::Circuit => self.is_hydraulic(),
            Part::Isolation => kind == BrakeKind::Pump,
            Part::Caliper => !self.is_hydraulic(),
            Part::Sensor => (self
                .equipment_channels()
                .iter()
                .zip(crate::Sensors::FIRST_OF_EQUIPMENT..))
            .all(|(channel, member)| channel.is_some() || !fault.target.has(member)),
            Part::Controller | Part::Brake | Part::Wheel => true,
        };
        if let Some(fault) = self.fault.iter().find(|fault| !has(fault)) {
            return Some(format!(
                "it needs a car with `{}`, for its fault",
                fault.target.name
            ));
        }
        (self.brakes_by_wire() && self.is_about_lacking_hydraulics())
            .then(|| "it is about hydraulic parts that this `actuator.kind` lacks".into())
    }

    fn is_about_lacking_hydraulics(&self) -> bool {
        let is_watched = |word: &&str| {
            let mut metrics = self.check.iter().filter_map(|check| check.metric.as_ref());
            self.mentions(word) || metrics.any(|metric| metric.starts_with(word))
        };
        let changed = Vec::from_iter(self.deviation.changed_actuator_keys());
        let is_lacking = |name: &&str| lacks_key(self.actuator.kind, name);
        // Worn pads also stiffen a caliper, and still are worn pads without one.
        let changes_nothing_else =
            self.deviation.pad_friction == 1.0 && changed.iter().all(is_lacking);
        if !changed.is_empty() && changes_nothing_else {
            return true;
        }
        match self.is_hydraulic() {
            true => self.mentions("accumulator_"),
            false => {
                HYDRAULIC_NAMES.iter().any(is_watched)
                    || changed.iter().any(|name| is_among(name, &VALVE_KEYS))
            }
        }
    }
}
