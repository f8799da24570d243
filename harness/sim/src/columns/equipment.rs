//! The columns of what only some cars have: brakes by wire, a battery, and optional sensors.

use brakebench_interface::ports::{Group, SENSOR_PORTS};
use brakebench_plant::{BrakeKind, WHEELS};
use brakebench_scenarios::{OptionalSensor, Scenario};

use super::{Frame, Sink};

#[derive(Clone, Copy, Debug)]
pub struct Equipment {
    pub has_valves: bool,
    has_calipers: bool,
    has_plunger: bool,
    has_battery: bool,
    /// One bit for each of [`SENSOR_PORTS`] that is traced here.
    ports: u64,
}

impl Equipment {
    pub const ALL: Self = Self {
        has_valves: true,
        has_calipers: true,
        has_plunger: true,
        has_battery: true,
        ports: u64::MAX,
    };

    pub fn of(scenario: &Scenario) -> Self {
        let (sensors, has_battery) = (&scenario.sensors, scenario.has_battery());
        let is_fitted = |name| match name {
            "brake_request_nm" => scenario.brakes_by_wire(),
            "clamp_force_n" => !scenario.is_hydraulic(),
            "regeneration_limit_nm" => has_battery,
            "wheel_pressure_bar" => sensors.has(OptionalSensor::WheelPressure),
            "ground_speed_mps" => sensors.has(OptionalSensor::GroundSpeed),
            "wheel_direction" => sensors.has(OptionalSensor::WheelDirection),
            _ => false,
        };
        let ports = SENSOR_PORTS.iter().rev();
        Self {
            has_valves: scenario.is_hydraulic(),
            has_calipers: !scenario.is_hydraulic(),
            has_plunger: scenario.actuator.kind == BrakeKind::OneBox,
            has_battery,
            ports: ports.fold(0, |bits, port| {
                bits << 1 | u64::from(is_fitted(port.field.name))
            }),
        }
    }

    /// Whether it adds any column. Each part has a sensor.
    pub fn is_any(self) -> bool {
        self.ports != 0
    }

    #[inline(never)]
    pub(super) fn list_truth(self, frame: &Frame<'_>, wheels: usize, out: &mut impl Sink) {
        let truth = frame.truth;
        if self.has_calipers {
            out.wheels(wheels, ["clamp_force_", "_n"], truth.wire.clamp_force_n);
            out.wheels(wheels, ["clamp_demand_", "_n"], truth.wire.clamp_demand_n);
        }
        if self.has_plunger {
            out.one("plunger_bar", truth.wire.plunger_bar);
            out.one("plunger_stroke_cm3", truth.wire.plunger_stroke_cm3);
        }
        if self.has_battery {
            out.one("charge_percent", truth.powertrain.charge_percent);
        }
    }

    #[inline(never)]
    pub(super) fn list_ports(self, frame: &Frame<'_>, out: &mut impl Sink) {
        for (bit, port) in SENSOR_PORTS.iter().enumerate() {
            if port.group == Group::Equipment && self.ports >> bit & 1 == 1 {
                let (before, after) = port.column.split_once('*').unwrap_or((port.column, ""));
                for (index, wheel) in WHEELS.into_iter().enumerate().take(port.field.count) {
                    let wheel = if port.field.count > 1 { wheel } else { "" };
                    out.sensor([before, wheel, after], (port.read)(frame.sensed, index));
                }
            }
        }
        if self.has_plunger {
            let pedal_bar = frame.sensed.master_pressure_bar;
            out.one(
                "controller.plunger_request_bar",
                frame.command.plunger_bar.unwrap_or(pedal_bar),
            );
        }
    }
}
