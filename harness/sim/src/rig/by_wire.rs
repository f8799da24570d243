//! What brakes by wire are asked for: the controller's command, or else the sensed pedal's request.

use std::array::from_fn;

use brakebench_interface::{Clock, Command, Sensed, Vehicle};
use brakebench_plant::{BrakeKind, Input, Truth, WireInput};
use brakebench_scenarios::Scenario;

use super::actuation::Actuation;

/// A demand so small only keeps the pads at the disc.
const TOUCHING_N: f32 = 1e-3;

const RELEASED: WireInput = WireInput {
    follows_pedal: false,
    ..WireInput::PASSIVE
};

pub struct Wire {
    actuation: Actuation<WireInput>,
    has_plunger: bool,
    /// By the nameplate, so worn pads give less torque than was asked for.
    n_per_nm: [f64; 4],
    request_nm: [f64; 4],
    request_bar: f64,
    sensed_n: [f64; 4],
}

impl Wire {
    /// `None` for brakes that the pedal works itself.
    pub fn new(scenario: &Scenario, car: &Vehicle, clock: Clock) -> Option<Box<Self>> {
        let [front, rear] = [
            (car.clamp_front_n_per_bar, car.brake_front_nm_per_bar),
            (car.clamp_rear_n_per_bar, car.brake_rear_nm_per_bar),
        ]
        .map(|(n, nm)| if nm > 0.0 { n / nm } else { 0.0 });
        scenario.brakes_by_wire().then(|| {
            Box::new(Self {
                actuation: Actuation::new(scenario.true_actuator().delay_ms, clock, RELEASED),
                has_plunger: scenario.actuator.kind == BrakeKind::OneBox,
                // The quarter car has a front wheel in every place, and heeds only the first.
                n_per_nm: [front, front, rear, rear],
                request_nm: [0.0; 4],
                request_bar: 0.0,
                sensed_n: [0.0; 4],
            })
        })
    }

    /// The brakes read the same sensors as the controller.
    pub fn read(&mut self, sensed: &Sensed) {
        (self.request_nm, self.request_bar) = (sensed.brake_request_nm, sensed.master_pressure_bar);
        self.sensed_n = sensed.clamp_force_n;
    }

    /// Hands each step of the coming tick its demand.
    pub fn plan(&mut self, command: &Command, truth: &Truth, inputs: &mut [Input]) {
        let torques_nm = command.brake_torque_nm.unwrap_or(self.request_nm);
        let latest = WireInput {
            clamp_n: from_fn(|wheel| {
                ((torques_nm[wheel] * self.n_per_nm[wheel]) as f32).min(f32::MAX)
            }),
            plunger_bar: (command.plunger_bar.unwrap_or(self.request_bar) as f32)
                .clamp(0.0, f32::MAX),
            ..RELEASED
        };
        self.actuation.send(latest, inputs);
        for input in inputs {
            if self.has_plunger {
                // It has power whether or not a pump is asked for.
                input.valves.pump = [1.0; 2];
            }
            // A caliper holds the force that its sensor reads, so the sensor's error becomes its own.
            for (wheel, demand_n) in input.wire.clamp_n.iter_mut().enumerate() {
                if *demand_n > 0.0 {
                    let error_n = self.sensed_n[wheel] as f32 - truth.wire.clamp_force_n[wheel];
                    *demand_n = (*demand_n - error_n).max(TOUCHING_N);
                }
            }
        }
    }
}

/// Why brakes of this `kind` cannot carry out `command`, if that is so.
#[inline]
pub fn beyond_brakes(kind: BrakeKind, command: &Command) -> Option<&'static str> {
    match kind {
        BrakeKind::Electromechanical if command.works_modulator() => Some(
            "the controller worked a valve or the pump, and electromechanical brakes have none; they take torques or pressures",
        ),
        BrakeKind::OneBox if command.isolation_shut.contains(&true) => Some(
            "the controller shut an isolation valve, and a one-box unit has none; `plunger_request_bar` builds its pressure",
        ),
        BrakeKind::Pump | BrakeKind::OneBox if command.brake_torque_nm.is_some() => Some(
            "the controller set `brake_torque_nm`, but the car has valves, and the controller's `commands` are not torques",
        ),
        BrakeKind::Pump | BrakeKind::Electromechanical if command.plunger_bar.is_some() => {
            Some("the controller set `plunger_request_bar`, but `actuator.kind` is not `one-box`")
        }
        _ => None,
    }
}
