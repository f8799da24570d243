//! The keys of the procedures of FMVSS 126, UN R13-H and FMVSS 135.

use brakebench_text::Error;

use crate::format::keys::{Field, Key, Keys, Section, choose};
use crate::input::tree::Node;

/// Declares a key whose value is one of some names.
macro_rules! choice {
    (
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$option_meta:meta])* $option:ident = $text:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        pub enum $name {
            $($(#[$option_meta])* #[serde(rename = $text)] $option,)*
        }

        named!($name, [$(($text, Self::$option),)*]);
    };
}

table! {
    /// FMVSS 126 S7.6 and S7.9: slowly increasing steer, then both sine-with-dwell series.
    pub struct SineWithDwell {
        /// The track's peak friction coefficient. The scenario's road stands for 1.02.
        pfc: f64 = 1.02, 0.5..=1.5;
        /// The steering-wheel angle A for 0.3 g. Without it, A is measured by slowly increasing
        /// steer.
        #[serde(skip_serializing_if = "Option::is_none")]
        a_deg: Option<f64> = None, 5.0..=200.0;
        /// The lowest lateral acceleration in the regression for A. The regulation gives no range.
        fit_from_g: f64 = 0.1, 0.0..=0.25;
        /// The highest lateral acceleration in the regression for A.
        fit_to_g: f64 = 0.375, 0.3..=0.5;
        /// The accelerometer's distance ahead of the centre of gravity, for a measured log.
        accelerometer_x_m: f64 = 0.0, -10.0..=10.0;
        /// The accelerometer's distance to the left of the centre of gravity, for a measured log.
        accelerometer_y_m: f64 = 0.0, -2.0..=2.0;
        /// The accelerometer's height above the centre of gravity, for a measured log.
        accelerometer_z_m: f64 = 0.0, -3.0..=3.0;
    }
}

plain_section!(SineWithDwell);

/// The standard rig's full pedal, which stands for the regulations' 500 N.
pub const FULL_PEDAL_BAR: f64 = 180.0;

choice! {
    /// Which stop is made.
    pub enum StopTest {
        /// UN R13-H Annex 3, 2.1.1(A).
        Type0 = "r13h-type-0",
        /// UN R13-H Annex 3, 2.1.1(B).
        Type0InGear = "r13h-type-0-in-gear",
        /// UN R13-H Annex 6, 4.2.
        R13hAbsFailed = "r13h-abs-failed",
        /// UN R13-H Annex 3, 2.2.2, with one circuit failed.
        Secondary = "r13h-secondary",
        /// FMVSS 135 S7.5.
        Cold = "fmvss135-cold",
        /// FMVSS 135 S7.6.
        HighSpeed = "fmvss135-high-speed",
        /// FMVSS 135 S7.8.
        Fmvss135AbsFailed = "fmvss135-abs-failed",
        /// FMVSS 135 S7.10.
        CircuitFailed = "fmvss135-circuit-failed",
    }
}

table! {
    /// A straight stop with a limit on its distance, made with the best pedal.
    pub struct StraightStop {
        /// Which stop of UN R13-H or FMVSS 135 is made.
        test: StopTest = StopTest::Type0;
        /// The master-cylinder pressure at a pedal force of 500 N.
        full_pedal_bar: f64 = FULL_PEDAL_BAR, 10.0..=400.0;
        /// The car's top speed. Without it, the speed is calculated from the powertrain.
        #[serde(skip_serializing_if = "Option::is_none")]
        top_speed_kph: Option<f64> = None, 50.0..=500.0;
    }
}

plain_section!(StraightStop);

choice! {
    /// Which of the two surfaces of UN R13-H Annex 6, 5.2.2 the road stands for.
    pub enum Grip {
        /// k of about 0.8.
        High = "high",
        /// k of 0.3 or less.
        Low = "low",
    }
}

table! {
    /// UN R13-H Annex 6, 5.2: adhesion utilisation.
    pub struct Adhesion {
        /// Which of the two surfaces of UN R13-H Annex 6, 5.2.2 the road stands for.
        grip: Grip = Grip::High;
        /// The master-cylinder pressure at a pedal force of 500 N.
        full_pedal_bar: f64 = FULL_PEDAL_BAR, 10.0..=400.0;
    }
}

plain_section!(Adhesion);

choice! {
    /// Which additional check is made.
    pub enum AbsTest {
        /// 5.3.1.
        Lock = "lock",
        /// 5.3.2.
        HighToLow = "high-to-low",
        /// 5.3.3.
        LowToHigh = "low-to-high",
        /// 5.3.4, 5.3.5 and 5.3.7.
        Split = "split",
    }
}

table! {
    /// UN R13-H Annex 6, 5.3: the additional checks. The scenario's road is the high surface.
    pub struct AbsCheck {
        /// Which check of UN R13-H Annex 6, 5.3 is made. The scenario's road is the high-friction
        /// surface.
        test: AbsTest = AbsTest::Lock;
        /// The friction coefficient of the low-friction surface, like `road.mu`.
        low_mu: f64 = 0.25, 0.05..=1.0;
        /// The stiffness factor of the low-friction surface, like `road.stiffness`.
        low_stiffness: f64 = 0.4, 0.01..=10.0;
        /// The category of the ABS. Category 2 need not meet the braking rate on split friction,
        /// and category 3 is not supported.
        category: u64 = 1, 1..=2;
        /// The coefficient of adhesion k of the high-friction surface. Without it, k is measured.
        #[serde(skip_serializing_if = "Option::is_none")]
        k_high: Option<f64> = None, 0.01..=3.0;
        /// The coefficient of adhesion k of the low-friction surface. Without it, k is measured.
        #[serde(skip_serializing_if = "Option::is_none")]
        k_low: Option<f64> = None, 0.01..=3.0;
        /// The master-cylinder pressure at a pedal force of 500 N.
        full_pedal_bar: f64 = FULL_PEDAL_BAR, 10.0..=400.0;
        /// The car's top speed. Without it, the speed is calculated from the powertrain.
        #[serde(skip_serializing_if = "Option::is_none")]
        top_speed_kph: Option<f64> = None, 50.0..=500.0;
    }
}

plain_section!(AbsCheck);

/// Declares a kind that has no keys of its own.
macro_rules! keyless {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
        pub struct $name {}

        impl Section for $name {
            fn read(&mut self, _: &mut Keys<'_>) -> Result<(), Error> {
                Ok(())
            }
        }
    };
}

keyless! {
    /// FMVSS 126 S7.10: the lamp comes on, survives a restart, and goes out after the repair.
    Malfunction
}

keyless! {
    /// UN R13-H Annex 6, 4.1.1: the speed by which a wheel sensor's fault is found.
    SensorFault
}
