//! The structures of [`HEADER`], which documents their fields, and their conversions.
//!
//! Conversions name every field, so that a signal cannot be added without reaching the header.

use std::array::from_fn;
use std::ffi::c_char;

use brakebench_plant as plant;
use bytemuck::{Pod, Zeroable};

use crate::signal::{Command, DriveSensed, Sensed, WheelSensed};

/// The text of `brakebench.h`.
pub const HEADER: &str = include_str!("../../starter/brakebench.h");

pub(super) const VALVES: u32 = 0;
pub(super) const PRESSURES: u32 = 1;

const MAX_NVM_BYTES: u32 = 1 << 20;

/// Refuses more non-volatile memory than the header allows.
pub fn check_nvm_size(bytes: u32) -> Result<(), String> {
    match bytes > MAX_NVM_BYTES {
        true => Err(format!("its `nvm_size` must be at most {MAX_NVM_BYTES}")),
        false => Ok(()),
    }
}

/// How one structure lies in memory.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Its name in C.
    pub name: &'static str,
    /// Its size in bytes.
    pub size: usize,
    /// Each field's name, offset and size.
    pub fields: &'static [(&'static str, usize, usize)],
}

macro_rules! structures {
    ($($(#[$meta:meta])* $name:ident = $c_name:literal { $($field:ident: $type:ty,)* })*) => {
        $(
            #[doc = concat!("`", $c_name, "`.")]
            #[derive(Clone, Copy, Debug)]
            $(#[$meta])*
            #[repr(C)]
            pub struct $name { $(#[doc = "See the header."] pub $field: $type,)* }
        )*

        /// Every structure of the interface.
        pub const LAYOUTS: &[Layout] = &[$(Layout {
            name: $c_name,
            size: size_of::<$name>(),
            fields: &[$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>())),*],
        }),*];
    };
}

structures! {
    #[derive(Pod, Zeroable)]
    Inputs = "brakebench_inputs" {
        wheel_speed_mps: [f64; 4],
        yaw_rate_degps: f64,
        ax_mps2: f64,
        ay_mps2: f64,
        steering_wheel_deg: f64,
        master_pressure_bar: f64,
        edge_count: [u32; 4],
        last_edge_us: [u32; 4],
        time_us: u32,
        inertial_age_us: u32,
        steering_age_us: u32,
        gear: i32,
        drive_torque_nm: [f64; 4],
        drive_demand_nm: [f64; 4],
        engine_speed_rpm: f64,
        accelerator_percent: f64,
        shifting: u8,
        reserved: [u8; 7],
    }

    #[derive(Pod, Zeroable)]
    Outputs = "brakebench_outputs" {
        inlet: [f64; 4],
        outlet: [f64; 4],
        isolation_shut: [u8; 2],
        pump_on: u8,
        warning_lamp: u8,
        lower_drive: u8,
        raise_drive: u8,
        reserved: [u8; 2],
        drive_max_nm: [f64; 4],
        drive_min_nm: [f64; 4],
        pressure_bar: [f64; 4],
    }

    #[derive(Pod, Zeroable)]
    Vehicle = "brakebench_vehicle" {
        mass_kg: f64,
        laden_payload_kg: f64,
        cg_to_front_m: f64,
        cg_to_rear_m: f64,
        cg_height_m: f64,
        track_front_m: f64,
        track_rear_m: f64,
        width_m: f64,
        yaw_inertia_kgm2: f64,
        wheel_inertia_kgm2: f64,
        wheel_radius_m: f64,
        steering_ratio: f64,
        brake_front_nm_per_bar: f64,
        brake_rear_nm_per_bar: f64,
        front_roll_share: f64,
        front_drive_share: f64,
        drag_area_m2: f64,
        rolling_resistance: f64,
        engine_inertia_kgm2: f64,
        first_gear_ratio: f64,
        torque_lag_ms: f64,
        electric_motors: f64,
    }

    Setup = "brakebench_setup" {
        vehicle: *const Vehicle,
        calibration: *const f64,
        nvm: *mut u8,
        teeth: u32,
        abs_on: u8,
        esc_on: u8,
        reserved: [u8; 2],
    }

    Parameter = "brakebench_parameter" {
        name: *const c_char,
        initial: f64,
        min: f64,
        max: f64,
        description: *const c_char,
    }

    Header = "brakebench_header" {
        version: u32,
        description_size: u32,
        vehicle_size: u32,
        setup_size: u32,
        inputs_size: u32,
        outputs_size: u32,
    }

    Description = "brakebench_description" {
        header: Header,
        name: *const c_char,
        period_us: u32,
        functions: u32,
        commands: u32,
        nvm_size: u32,
        parameters: *const Parameter,
        parameter_count: usize,
        signals: *const *const c_char,
        signal_count: usize,
    }
}

impl Header {
    pub(super) const OURS: Self = Self {
        version: 1,
        description_size: size_of::<Description>() as u32,
        vehicle_size: size_of::<Vehicle>() as u32,
        setup_size: size_of::<Setup>() as u32,
        inputs_size: size_of::<Inputs>() as u32,
        outputs_size: size_of::<Outputs>() as u32,
    };

    /// Whether a library built with this header stays within our structures, and we within its.
    pub(super) fn fits_ours(&self) -> bool {
        self.description_size == Self::OURS.description_size
            && self.vehicle_size <= Self::OURS.vehicle_size
            && self.setup_size <= Self::OURS.setup_size
            && self.inputs_size <= Self::OURS.inputs_size
            && self.outputs_size <= Self::OURS.outputs_size
    }
}

macro_rules! vehicle_conversions {
    ($($field:ident)*) => {
        impl Vehicle {
            /// What a controller is told of `vehicle`.
            pub fn of(vehicle: &plant::Vehicle) -> Self {
                let powertrain = &vehicle.powertrain;
                Self {
                    $($field: vehicle.$field,)*
                    engine_inertia_kgm2: powertrain.inertia_kgm2,
                    first_gear_ratio: powertrain.ratio(1),
                    torque_lag_ms: powertrain.torque_lag_ms,
                    electric_motors: match powertrain.motor {
                        plant::Motor::Combustion => 0.0,
                        plant::Motor::Electric => 1.0,
                        plant::Motor::ElectricPerWheel => 4.0,
                    },
                }
            }

            pub(super) fn write_to(&self, vehicle: &mut plant::Vehicle) {
                $(vehicle.$field = self.$field;)*
                let powertrain = &mut vehicle.powertrain;
                powertrain.inertia_kgm2 = self.engine_inertia_kgm2;
                (powertrain.gear_ratios, powertrain.final_drive) = (vec![self.first_gear_ratio], 1.0);
                powertrain.torque_lag_ms = self.torque_lag_ms;
                powertrain.motor = match self.electric_motors as u8 {
                    0 => plant::Motor::Combustion,
                    1 => plant::Motor::Electric,
                    _ => plant::Motor::ElectricPerWheel,
                };
            }
        }
    };
}

vehicle_conversions! {
    mass_kg laden_payload_kg cg_to_front_m cg_to_rear_m cg_height_m track_front_m track_rear_m
    width_m yaw_inertia_kgm2 wheel_inertia_kgm2 wheel_radius_m steering_ratio
    brake_front_nm_per_bar brake_rear_nm_per_bar front_roll_share front_drive_share drag_area_m2
    rolling_resistance
}

impl From<&Sensed> for Inputs {
    fn from(sensed: &Sensed) -> Self {
        Self {
            wheel_speed_mps: sensed.wheels.map(|wheel| wheel.speed_mps),
            yaw_rate_degps: sensed.yaw_rate_degps,
            ax_mps2: sensed.ax_mps2,
            ay_mps2: sensed.ay_mps2,
            steering_wheel_deg: sensed.steering_wheel_deg,
            master_pressure_bar: sensed.master_pressure_bar,
            edge_count: sensed.wheels.map(|wheel| wheel.edge_count),
            last_edge_us: sensed.wheels.map(|wheel| wheel.last_edge_us),
            time_us: sensed.time_us,
            inertial_age_us: sensed.inertial_age_us,
            steering_age_us: sensed.steering_age_us,
            gear: sensed.drive.gear,
            drive_torque_nm: sensed.drive.torque_nm,
            drive_demand_nm: sensed.drive.demand_nm,
            engine_speed_rpm: sensed.drive.engine_speed_rpm,
            accelerator_percent: sensed.drive.accelerator_percent,
            shifting: sensed.drive.shifting.into(),
            reserved: [0; 7],
        }
    }
}

impl From<&Inputs> for Sensed {
    fn from(inputs: &Inputs) -> Self {
        Self {
            wheels: from_fn(|wheel| WheelSensed {
                speed_mps: inputs.wheel_speed_mps[wheel],
                edge_count: inputs.edge_count[wheel],
                last_edge_us: inputs.last_edge_us[wheel],
            }),
            yaw_rate_degps: inputs.yaw_rate_degps,
            ax_mps2: inputs.ax_mps2,
            ay_mps2: inputs.ay_mps2,
            steering_wheel_deg: inputs.steering_wheel_deg,
            master_pressure_bar: inputs.master_pressure_bar,
            time_us: inputs.time_us,
            inertial_age_us: inputs.inertial_age_us,
            steering_age_us: inputs.steering_age_us,
            drive: DriveSensed {
                torque_nm: inputs.drive_torque_nm,
                demand_nm: inputs.drive_demand_nm,
                engine_speed_rpm: inputs.engine_speed_rpm,
                accelerator_percent: inputs.accelerator_percent,
                gear: inputs.gear,
                shifting: inputs.shifting != 0,
            },
        }
    }
}

impl Outputs {
    /// `command`, leaving every wheel's pressure to the driver of `sensed`.
    pub fn new(command: &Command, sensed: &Sensed) -> Self {
        Self {
            inlet: command.inlet,
            outlet: command.outlet,
            isolation_shut: command.isolation_shut.map(u8::from),
            pump_on: command.pump_on.into(),
            warning_lamp: command.warning_lamp.into(),
            lower_drive: command.lower_drive.into(),
            raise_drive: command.raise_drive.into(),
            reserved: [0; 2],
            drive_max_nm: command.drive_max_nm,
            drive_min_nm: command.drive_min_nm,
            pressure_bar: [sensed.master_pressure_bar; 4],
        }
    }
}

impl From<&Outputs> for Command {
    fn from(outputs: &Outputs) -> Self {
        Self {
            inlet: outputs.inlet,
            outlet: outputs.outlet,
            isolation_shut: outputs.isolation_shut.map(|flag| flag != 0),
            pump_on: outputs.pump_on != 0,
            warning_lamp: outputs.warning_lamp != 0,
            lower_drive: outputs.lower_drive != 0,
            raise_drive: outputs.raise_drive != 0,
            drive_max_nm: outputs.drive_max_nm,
            drive_min_nm: outputs.drive_min_nm,
        }
    }
}
