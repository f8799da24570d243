//! The part of a scenario that a controller may know.

use brakebench_interface::{ModulatorData, OrificeData, PlungerData, Setup, Vehicle};
use brakebench_plant::{self as plant, Actuator, BrakeKind, CircuitSplit, Motor, Orifice};
use brakebench_scenarios::Scenario;

/// What a controller is told at its first power-on in `scenario`.
pub fn setup_of(scenario: &Scenario) -> Setup<'_> {
    Setup {
        vehicle: nameplate(&scenario.vehicle, &scenario.actuator),
        teeth: scenario.sensors.wheel_speed.teeth as u32,
        abs: scenario.controller.abs,
        esc: scenario.controller.esc,
        calibration: &scenario.controller.calibration,
        memory: &[],
        modulator: modulator_data(&scenario.actuator),
    }
}

/// A `$type` with the `$same` fields of `$from`, and the others as given.
macro_rules! copy {
    ($from:ident => $type:ident { $($same:ident)* } $(, $other:ident: $value:expr)* $(,)?) => {
        $type { $($same: $from.$same,)* $($other: $value,)* }
    };
}

fn nameplate(vehicle: &plant::Vehicle, actuator: &Actuator) -> Vehicle {
    let calipers = (actuator.kind == BrakeKind::Electromechanical)
        .then(|| actuator.electromechanical.unwrap_or_default());
    let powertrain = &vehicle.powertrain;
    copy!(
        vehicle => Vehicle {
            mass_kg laden_payload_kg cg_to_front_m cg_to_rear_m cg_height_m track_front_m
            track_rear_m width_m yaw_inertia_kgm2 wheel_inertia_kgm2 wheel_radius_m steering_ratio
            brake_front_nm_per_bar brake_rear_nm_per_bar front_roll_share front_drive_share
            drag_area_m2 rolling_resistance
        },
        engine_inertia_kgm2: powertrain.inertia_kgm2,
        first_gear_ratio: powertrain.ratio(1),
        torque_lag_ms: powertrain.torque_lag_ms,
        electric_motors: match powertrain.motor {
            Motor::Combustion => 0.0,
            Motor::Electric => 1.0,
            Motor::ElectricPerWheel => 4.0,
        },
        front_rear_split: (actuator.circuit_split == CircuitSplit::FrontRear).into(),
        brake_kind: match actuator.kind {
            BrakeKind::Pump => Vehicle::PUMP,
            BrakeKind::OneBox => Vehicle::ONE_BOX,
            BrakeKind::Electromechanical => Vehicle::ELECTROMECHANICAL,
        },
        clamp_front_n_per_bar: calipers.map_or(0.0, |given| given.force_front_n_per_bar),
        clamp_rear_n_per_bar: calipers.map_or(0.0, |given| given.force_rear_n_per_bar),
    )
}

fn modulator_data(actuator: &Actuator) -> ModulatorData {
    let plunger = actuator.plunger.unwrap_or_default();
    let data = |orifice: Orifice| copy!(orifice => OrificeData { flow_cm3ps critical_bar });
    copy!(
        actuator => ModulatorData {
            delay_ms valve_lag_ms instant_inlet outlet_pulse_ms seating_bar accumulator_cm3
            accumulator_empty_bar accumulator_full_bar pump_cm3ps pump_run_up_ms pump_max_bar
            threshold_bar
        },
        plunger: copy!(plunger => PlungerData { flow_cm3ps max_bar lag_ms stroke_cm3 refill_ms }),
        inlets: actuator.inlets().map(data),
        outlets: actuator.outlets().map(data),
        caliper_cm3_per_bar: [actuator.caliper_front_cm3_per_bar, actuator.caliper_rear_cm3_per_bar],
        clearance_cm3: [actuator.clearance_front_cm3, actuator.clearance_rear_cm3],
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The interface does not depend on the plant, so it repeats these figures.
    #[test]
    fn the_interface_agrees_with_the_plant() {
        assert_eq!(
            format!("{:.4?}", modulator_data(&Actuator::PRODUCTION)),
            format!("{:.4?}", ModulatorData::STANDARD)
        );
        assert_eq!(brakebench_interface::WHEELS, plant::WHEELS);
        let car = Scenario::default().vehicle;
        for (_, split) in CircuitSplit::NAMED {
            let told = nameplate(
                &car,
                &Actuator {
                    circuit_split: split,
                    ..Actuator::PRODUCTION
                },
            );
            assert_eq!(told.circuit_of_wheel(), split.circuit_of_wheel());
        }
        assert_eq!(
            nameplate(&car, &Actuator::PRODUCTION).static_wheel_load_n(),
            car.static_wheel_load_n()
        );
    }
}
