//! All that a controller learns about the car as it drives.
//!
//! To add a signal, give [`Sensed`] a field, and add a row to the end of the table below.

use crate::ports::{Group, Number, SensorPort, Shape, field, sensor_columns_before};

/// One wheel-speed sensor. Its speed has no sign.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct WheelSensed {
    /// Teeth passed since the previous tick over the time they took. With no new edge it is held,
    /// but capped at one pitch over the time since the last edge.
    pub speed_mps: f64,
    /// Teeth passed so far; wraps.
    pub edge_count: u32,
    /// When the last one passed, on the clock of `time_us`.
    pub last_edge_us: u32,
}

/// What the powertrain reports on the bus. All is zero for a car that stays in neutral.
///
/// Torques are at the wheels, and positive when they drive the way the gear does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct DriveSensed {
    /// What the engine or motors give. Rotating inertia takes its share afterwards.
    pub torque_nm: [f64; 4],
    /// What the accelerator asks for.
    pub demand_nm: [f64; 4],
    /// Of the engine, or the mean of the motors.
    pub engine_speed_rpm: f64,
    /// From 0 to 100.
    pub accelerator_percent: f64,
    /// From 1; 0 is neutral and −1 reverse.
    pub gear: i32,
    /// Whether the clutch is open for a shift.
    pub shifting: bool,
    /// The most torque with which the motors can brake each wheel now. Zero without a battery.
    pub regeneration_limit_nm: [f64; 4],
}

/// The sensor signals of one tick, in ISO 8855 axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sensed {
    /// The wheel-speed sensors.
    pub wheels: [WheelSensed; 4],
    /// Positive in a left turn.
    pub yaw_rate_degps: f64,
    /// Negative under braking. It reads gravity on a grade.
    pub ax_mps2: f64,
    /// Positive in a left turn.
    pub ay_mps2: f64,
    /// Positive to the left.
    pub steering_wheel_deg: f64,
    /// The pressure the driver makes.
    pub master_pressure_bar: f64,
    /// The ECU's clock. It does not start at 0, and wraps.
    pub time_us: u32,
    /// Time since the message with yaw rate and accelerations last arrived. A late message
    /// counts from when it was due.
    pub inertial_age_us: u32,
    /// Time since the message with the steering angle last arrived, likewise.
    pub steering_age_us: u32,
    /// The powertrain's signals.
    pub drive: DriveSensed,
    /// The brake torque that the pedal asks for at each wheel.
    pub brake_request_nm: [f64; 4],
    /// Of each electromechanical caliper. This and all that follows is 0 without its sensor.
    pub clamp_force_n: [f64; 4],
    /// In each hydraulic caliper.
    pub wheel_pressure_bar: [f64; 4],
    /// Along the car, and negative in reverse.
    pub ground_speed_mps: f64,
    /// 1 if the last tooth passed forwards, and −1 if backwards.
    pub wheel_direction: [i32; 4],
}

/// Hands the table of sensor signals to the macro `$then`.
///
/// Rows are in the order of `brakebench_inputs`, which grows only at its end and has its padding
/// spelt out. Each gives the field, its trace column, [`Group`] and rank, and its place in [`Sensed`].
#[macro_export]
#[doc(hidden)]
macro_rules! with_sensor_ports {
    ($then:ident) => { $then! {
        /// The wheel speed, computed from the tooth edges. It is never negative.
        wheel_speed_mps: [f64; 4] = "wheel_speed_*_mps", Measured, 1, |all, wheel| all.wheels[wheel].speed_mps;
        /// The yaw rate, positive in a left turn.
        yaw_rate_degps: f64 = "yaw_rate_degps", Measured, 4, |all, _| all.yaw_rate_degps;
        /// The longitudinal acceleration, negative under braking. It includes gravity on a gradient.
        ax_mps2: f64 = "ax_mps2", Measured, 5, |all, _| all.ax_mps2;
        /// The lateral acceleration, positive in a left turn.
        ay_mps2: f64 = "ay_mps2", Measured, 6, |all, _| all.ay_mps2;
        /// The steering-wheel angle, positive to the left.
        steering_wheel_deg: f64 = "steering_wheel_deg", Measured, 7, |all, _| all.steering_wheel_deg;
        /// The master-cylinder pressure, or on a car that brakes by wire the pedal's request.
        master_pressure_bar: f64 = "master_pressure_bar", Measured, 8, |all, _| all.master_pressure_bar;
        /// The teeth that have passed so far. It wraps.
        edge_count: [u32; 4] = "edge_count_*", Timing, 2, |all, wheel| all.wheels[wheel].edge_count;
        /// When the last tooth passed, on the clock of time_us.
        last_edge_us: [u32; 4] = "last_edge_*_us", Timing, 3, |all, wheel| all.wheels[wheel].last_edge_us;
        /// The ECU's clock. It does not start at 0, and it wraps.
        time_us: u32 = "time_us", Timing, 0, |all, _| all.time_us;
        /// The time since yaw rate and accelerations last arrived.
        inertial_age_us: u32 = "inertial_age_us", Optional, 9, |all, _| all.inertial_age_us;
        /// The time since the steering angle last arrived.
        steering_age_us: u32 = "steering_age_us", Optional, 10, |all, _| all.steering_age_us;
        /// The gear, from 1, or -1 in reverse. In neutral all the powertrain's signals are 0.
        gear: i32 = "gear", Powertrain, 15, |all, _| all.drive.gear;
        /// The torque that the engine or motors deliver to each wheel.
        drive_torque_nm: [f64; 4] = "drive_torque_*_nm", Powertrain, 11, |all, wheel| all.drive.torque_nm[wheel];
        /// The torque that the accelerator demands for each wheel.
        drive_demand_nm: [f64; 4] = "drive_demand_*_nm", Powertrain, 12, |all, wheel| all.drive.demand_nm[wheel];
        /// The engine speed, or the mean speed of the motors.
        engine_speed_rpm: f64 = "engine_speed_rpm", Powertrain, 13, |all, _| all.drive.engine_speed_rpm;
        /// The position of the accelerator pedal, from 0 to 100.
        accelerator_percent: f64 = "accelerator_percent", Powertrain, 14, |all, _| all.drive.accelerator_percent;
        /// It is 1 while the clutch is open for a gear shift.
        shifting: u8, reserved[7] = "shifting", Powertrain, 16, |all, _| all.drive.shifting;
        /// The brake torque that the pedal asks for at each wheel, which follows from master_pressure_bar.
        brake_request_nm: [f64; 4] = "brake_request_*_nm", Equipment, 17, |all, wheel| all.brake_request_nm[wheel];
        /// The clamp force of each electromechanical caliper. It is 0 with other brakes.
        clamp_force_n: [f64; 4] = "clamp_force_*_n", Equipment, 18, |all, wheel| all.clamp_force_n[wheel];
        /// The most torque with which the motors can brake each wheel now. It is 0 unless the car has a battery.
        regeneration_limit_nm: [f64; 4] = "regeneration_limit_*_nm", Equipment, 19, |all, wheel| all.drive.regeneration_limit_nm[wheel];
        /// The pressure in each caliper. It is 0 without the optional sensors.
        wheel_pressure_bar: [f64; 4] = "wheel_pressure_*_bar", Equipment, 20, |all, wheel| all.wheel_pressure_bar[wheel];
        /// The speed over the ground along the car, negative in reverse. It is 0 without the optional sensor.
        ground_speed_mps: f64 = "ground_speed_mps", Equipment, 21, |all, _| all.ground_speed_mps;
        /// It is 1 if the last tooth passed forwards, and -1 if backwards. It is 0 before the first, and without the optional sensors.
        wheel_direction: [i32; 4] = "wheel_direction_*", Equipment, 22, |all, wheel| all.wheel_direction[wheel];
    } };
}

macro_rules! define {
    ($(
        #[doc = $meaning:literal]
        $field:ident: $type:ty $(, $padding:ident[$bytes:literal])? =
            $column:literal, $group:ident, $rank:literal, |$all:ident, $index:pat_param| $place:expr;
    )*) => {
        /// `brakebench_inputs`.
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(feature = "transfer", derive(bytemuck::Pod, bytemuck::Zeroable))]
        #[repr(C)]
        pub struct Inputs {
            $(#[doc = $meaning] pub $field: $type, $($padding: [u8; $bytes],)?)*
        }

        /// Every sensor signal, in the order of `brakebench_inputs`.
        pub const SENSOR_PORTS: &[SensorPort] = &[$(SensorPort {
            field: field!(Inputs, $field: $type, $meaning),
            column: $column,
            group: Group::$group,
            rank: $rank,
            read: |$all, $index| $place.into(),
            write: |$all, $index, value| $place = Number::from_f64(value),
        }),*];

        impl From<&Sensed> for Inputs {
            #[inline]
            fn from(sensed: &Sensed) -> Self {
                Self {$(
                    $field: {
                        let $all = sensed;
                        <$type as Shape>::from_fn(|$index| $place.into())
                    },
                    $($padding: [0; $bytes],)?
                )*}
            }
        }

        impl From<&Inputs> for Sensed {
            #[inline]
            fn from(inputs: &Inputs) -> Self {
                let mut sensed = Self::default();
                $(for index in 0..<$type as Shape>::COUNT {
                    let ($all, $index) = (&mut sensed, index);
                    $place = Number::from_f64(inputs.$field.get(index).into());
                })*
                sensed
            }
        }

        impl Sensed {
            /// Writes the values of [`sensor_columns`](crate::ports::sensor_columns) into `cells`.
            #[inline(always)]
            pub fn write_columns(&self, of_powertrain: bool, cells: &mut [f64]) {
                $({
                    const OF_POWERTRAIN: bool = matches!(Group::$group, Group::Powertrain);
                    const FIRST: usize = sensor_columns_before($rank, OF_POWERTRAIN);
                    if Group::$group.is_traced_with(of_powertrain) {
                        for index in 0..<$type as Shape>::COUNT {
                            let ($all, $index) = (self, index);
                            // Adding zero turns −0 into 0, which reads better and hashes alike.
                            cells[FIRST + index] = f64::from($place) + 0.0;
                        }
                    }
                })*
            }
        }
    };
}

with_sensor_ports!(define);
