//! All that a controller is told before it starts.

use std::collections::BTreeMap;

use crate::ports::{Field, field};
use crate::{ModulatorData, Parameter};

const GRAVITY_MPS2: f64 = 9.81;

/// All that a controller is told before it starts.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    /// The nameplate car.
    pub vehicle: Vehicle,
    /// Teeth on each tone wheel.
    pub teeth: u32,
    /// Whether ABS is switched on.
    pub abs: bool,
    /// Whether ESC is switched on.
    pub esc: bool,
    /// Values for some of [`Description::parameters`](crate::Description::parameters), in engineering units.
    pub calibration: &'a BTreeMap<String, f64>,
    /// What [`Controller::shut_down`](crate::Controller::shut_down) left; empty at the first power-on.
    pub memory: &'a [u8],
    /// For the [`PressureServo`](crate::PressureServo) alone. A controller must not read it.
    #[doc(hidden)]
    pub modulator: ModulatorData,
}

impl<'a> Setup<'a> {
    /// The value of each parameter: the one that is set, or else its `initial` one.
    pub fn values_of(&self, parameters: &[Parameter], initial: &[f64]) -> Vec<f64> {
        let value = |(parameter, &initial)| self.value_of(parameter).unwrap_or(initial);
        parameters.iter().zip(initial).map(value).collect()
    }

    /// The value that is set for `parameter`, if one is.
    pub fn value_of(&self, parameter: &Parameter) -> Option<f64> {
        Some(parameter.limited(*self.calibration.get(&parameter.name)?))
    }

    /// The non-volatile memory, with zeros where nothing was left.
    pub fn nvm(&self, bytes: usize) -> Vec<u8> {
        let mut nvm = self.memory.to_vec();
        nvm.resize(bytes, 0);
        nvm
    }

    /// The same after an ignition cycle.
    #[must_use]
    pub fn remembering(self, memory: &'a [u8]) -> Self {
        Self { memory, ..self }
    }
}

/// Hands the fields of `brakebench_vehicle`, which grows only at its end, to the macro `$then`.
#[macro_export]
#[doc(hidden)]
macro_rules! with_vehicle_fields {
    ($then:ident) => {
        $then! {
            /// Unladen.
            mass_kg
            /// The payload that makes it laden.
            laden_payload_kg
            /// From the centre of gravity to the front axle.
            cg_to_front_m
            /// From the centre of gravity to the rear axle.
            cg_to_rear_m
            /// Of the centre of gravity, above the road.
            cg_height_m
            /// Between the front tyres' centres.
            track_front_m
            /// Between the rear tyres' centres.
            track_rear_m
            /// Of the body, without mirrors.
            width_m
            /// About the centre of gravity.
            yaw_inertia_kgm2
            /// Of one wheel.
            wheel_inertia_kgm2
            /// The rolling radius.
            wheel_radius_m
            /// The steering wheel's angle over the road wheels'.
            steering_ratio
            /// Of one front brake.
            brake_front_nm_per_bar
            /// Of one rear brake.
            brake_rear_nm_per_bar
            /// The front axle's share of lateral load transfer.
            front_roll_share
            /// The front axle's share of drive torque.
            front_drive_share
            /// The drag coefficient times the frontal area.
            drag_area_m2
            /// The resisting force over the load.
            rolling_resistance
            /// Of all that turns with the engine.
            engine_inertia_kgm2
            /// Including the final drive.
            first_gear_ratio
            /// Of the engine's torque behind its demand.
            torque_lag_ms
            /// 0 for a combustion engine, 1, or 4 for one at each wheel.
            electric_motors
            /// 0 for diagonal brake circuits, or 1 if the first has the front wheels and the second the rear.
            front_rear_split
            /// 0 for a modulator with a pump, 1 for a one-box unit, or 2 for electromechanical calipers.
            brake_kind
            /// The clamp force at which an electromechanical front brake gives brake_front_nm_per_bar, or else 0.
            clamp_front_n_per_bar
            /// The clamp force at which an electromechanical rear brake gives brake_rear_nm_per_bar, or else 0.
            clamp_rear_n_per_bar
        }
    };
}

macro_rules! define {
    ($(#[doc = $meaning:literal] $field:ident)*) => {
        /// The car as its maker describes it: `brakebench_vehicle`.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[cfg_attr(
            feature = "transfer",
            derive(bytemuck::Pod, bytemuck::Zeroable, serde::Serialize, serde::Deserialize)
        )]
        #[repr(C)]
        pub struct Vehicle {
            $(#[doc = $meaning] pub $field: f64,)*
        }

        /// Every figure of a [`Vehicle`], in order.
        pub const VEHICLE_FIELDS: &[Field] = &[$(field!(Vehicle, $field: f64, $meaning)),*];
    };
}

with_vehicle_fields!(define);

impl Vehicle {
    /// The `brake_kind` of a modulator with a pump.
    pub const PUMP: f64 = 0.0;
    /// That of a one-box unit.
    pub const ONE_BOX: f64 = 1.0;
    /// That of electromechanical calipers.
    pub const ELECTROMECHANICAL: f64 = 2.0;

    /// From the front axle to the rear axle.
    pub fn wheelbase_m(&self) -> f64 {
        self.cg_to_front_m + self.cg_to_rear_m
    }

    /// The brake circuit of each wheel, as an index of [`Command::isolation_shut`](crate::Command::isolation_shut).
    pub fn circuit_of_wheel(&self) -> [usize; 4] {
        match self.front_rear_split != 0.0 {
            true => [0, 0, 1, 1],
            false => [0, 1, 1, 0],
        }
    }

    /// The load on one front and one rear wheel, at rest on the level.
    pub fn static_wheel_load_n(&self) -> [f64; 2] {
        [self.cg_to_rear_m, self.cg_to_front_m]
            .map(|arm_m| self.mass_kg * GRAVITY_MPS2 * arm_m / (2.0 * self.wheelbase_m()))
    }
}

/// What a pressure stands for in brake torque, by the nameplate. The pedal's request follows it.
#[derive(Clone, Copy, Debug)]
pub struct PedalMap {
    nm_per_bar: [f64; 4],
    threshold_bar: f64,
}

impl PedalMap {
    /// That of the car in `setup`.
    pub fn new(setup: &Setup<'_>) -> Self {
        let (front, rear) = (
            setup.vehicle.brake_front_nm_per_bar,
            setup.vehicle.brake_rear_nm_per_bar,
        );
        Self {
            nm_per_bar: [front, front, rear, rear],
            threshold_bar: setup.modulator.threshold_bar,
        }
    }

    /// The torque of each wheel at its pressure.
    #[inline]
    pub fn torques_nm(&self, pressures_bar: [f64; 4]) -> [f64; 4] {
        std::array::from_fn(|wheel| {
            let beyond_bar = pressures_bar[wheel] - self.threshold_bar;
            if beyond_bar <= 0.0 {
                0.0
            } else {
                beyond_bar * self.nm_per_bar[wheel]
            }
        })
    }

    /// The pressure at which `wheel` gives `torque_nm`.
    pub fn pressure_bar(&self, wheel: usize, torque_nm: f64) -> f64 {
        match torque_nm > 0.0 && self.nm_per_bar[wheel] > 0.0 {
            true => self.threshold_bar + torque_nm / self.nm_per_bar[wheel],
            false => 0.0,
        }
    }
}
