//! Between engineering units and fixed point. The firmware with a serial port compiles this file too.

use brakebench_controller::{self as fixed, Fix, Wide};

use super::Vehicle;

const BITS_PER_UNIT: f64 = (1u32 << Fix::FRAC_NBITS) as f64;

/// Rounds to the nearest and saturates. The library's general conversion takes several times as long.
#[inline]
pub fn to_fixed(value: f64) -> Fix {
    Fix::from_bits((value * BITS_PER_UNIT + 0.5_f64.copysign(value)) as i32)
}

#[inline]
pub fn to_float(value: Fix) -> f64 {
    f64::from(value.to_bits()) / BITS_PER_UNIT
}

pub fn nameplate(vehicle: &Vehicle, teeth: u32) -> fixed::Nameplate {
    macro_rules! nameplate {
            ($($key:ident),*) => {
                fixed::Nameplate {
                    $($key: Wide::saturating_from_num(vehicle.$key),)*
                    motor_per_wheel: vehicle.electric_motors == 4.0,
                    front_rear_split: vehicle.front_rear_split != 0.0,
                    teeth,
                }
            };
        }
    nameplate!(
        mass_kg,
        cg_to_front_m,
        cg_to_rear_m,
        cg_height_m,
        track_front_m,
        track_rear_m,
        yaw_inertia_kgm2,
        wheel_inertia_kgm2,
        wheel_radius_m,
        steering_ratio,
        brake_front_nm_per_bar,
        brake_rear_nm_per_bar,
        front_roll_share,
        front_drive_share,
        drag_area_m2,
        engine_inertia_kgm2,
        first_gear_ratio,
        torque_lag_ms
    )
}
