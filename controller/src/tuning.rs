//! The values a user may set by name. One list gives the fields, the names and the ranges.

use crate::calibration::Parameter;
use crate::units::{Fix, Gain, Pressure, Ratio, Speed, Unit};

macro_rules! tuning {
    ($(#[doc = $doc:literal] $name:ident: $unit:ty = $default:literal, $min:literal ..= $max:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct Tuning {
            $($name: Fix,)*
        }

        /// Every value that [`Calibration::set`](crate::Calibration::set) accepts.
        pub const PARAMETERS: &[Parameter] =
            &[$(Parameter::new(stringify!($name), $min, $max, $doc),)*];

        impl Tuning {
            pub const DEFAULT: Self = Self { $($name: Fix::lit($default),)* };

            $(#[doc = $doc]
            #[inline]
            pub fn $name(&self) -> $unit {
                Unit::from_fix(self.$name)
            })*

            pub fn get(&self, name: &str) -> Option<Fix> {
                match name {
                    $(stringify!($name) => Some(self.$name),)*
                    _ => None,
                }
            }

            pub fn set(&mut self, name: &str, value: Fix) {
                match name {
                    $(stringify!($name) => self.$name = value,)*
                    _ => {}
                }
            }
        }
    };
}

tuning! {
    /// Braking slip that ABS holds until it has found the tyre's peak.
    abs_initial_slip: Ratio = "0.12", "0.02"..="0.5";
    /// Below this speed ABS lets the wheels lock.
    abs_min_speed_mps: Speed = "1.5", "0.5"..="10";
    /// Valve opening for each m/s that a wheel is off its target speed.
    abs_opening_per_mps: Gain<Ratio, Speed> = "0.5", "0.05"..="5";
    /// Master pressure from which the driver counts as braking.
    pedal_threshold_bar: Pressure = "2", "1"..="20";
}
