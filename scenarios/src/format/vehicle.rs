//! `[vehicle]`.

use std::{ops::Deref, sync::LazyLock};

use brakebench_plant::Vehicle;
use brakebench_text::Error;
use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

use super::keys::{Keys, Section};
use crate::library;

/// Fills in whatever a scenario or a vehicle file leaves out.
const DEFAULT_PRESET: &str = "sedan";

/// The least distance from the centre of gravity to an axle.
pub(super) const MIN_AXLE_DISTANCE_M: f64 = 0.1;

/// The least height of the centre of gravity. At 0 there is no load transfer.
pub(super) const MIN_CG_HEIGHT_M: f64 = 0.0;

/// The `[vehicle]` table. It dereferences to its values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
pub struct Nameplate {
    /// What reports call the car. Unless it is given, it is the name of the preset or file.
    pub name: String,
    /// The length of the body ahead of the front axle, for the clearance to cones.
    pub overhang_front_m: f64,
    /// The length of the body behind the rear axle, for the clearance to cones.
    pub overhang_rear_m: f64,
    /// The car.
    #[serde(flatten)]
    pub values: Vehicle,
}

impl Default for Nameplate {
    fn default() -> Self {
        static DEFAULT: LazyLock<Nameplate> = LazyLock::new(|| {
            let source = library::vehicle(DEFAULT_PRESET).expect("the default is embedded");
            let mut keys: toml::Table = source.text().parse().expect("the default is TOML");
            keys.insert("name".into(), DEFAULT_PRESET.into());
            keys.insert("overhang_front_m".into(), 0.9.into());
            keys.insert("overhang_rear_m".into(), 1.0.into());
            // As true figures are read, so that no second deserialiser is compiled.
            (toml::Value::Table(keys).try_into()).expect("the default has every key")
        });
        DEFAULT.clone()
    }
}

impl Deref for Nameplate {
    type Target = Vehicle;

    fn deref(&self) -> &Vehicle {
        &self.values
    }
}

impl Section for Nameplate {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        // Its values have been laid under the others already.
        keys.node("preset");
        keys.has_default("preset", &DEFAULT_PRESET);
        keys.describe(&[(
            "preset",
            "A built-in vehicle or a vehicle file, which the other keys then change.",
        )]);
        read_fields!(
            keys,
            &mut *self,
            Nameplate {
                name,
                overhang_front_m: 0.0..=5.0,
                overhang_rear_m: 0.0..=5.0,
            } but values
        );
        read_fields!(
            keys,
            &mut self.values,
            Vehicle {
                mass_kg: 50.0..=60_000.0,
                laden_payload_kg: 0.0..=60_000.0,
                cg_to_front_m: MIN_AXLE_DISTANCE_M..=10.0,
                cg_to_rear_m: MIN_AXLE_DISTANCE_M..=10.0,
                cg_height_m: MIN_CG_HEIGHT_M..=3.0,
                track_front_m: 0.5..=3.0,
                track_rear_m: 0.5..=3.0,
                width_m: 0.5..=4.0,
                yaw_inertia_kgm2: 10.0..=1e6,
                wheel_inertia_kgm2: 0.05..=100.0,
                wheel_radius_m: 0.1..=1.0,
                steering_ratio: 1.0..=50.0,
                brake_front_nm_per_bar: 0.0..=2000.0,
                brake_rear_nm_per_bar: 0.0..=2000.0,
                front_roll_share: 0.0..=1.0,
                front_drive_share: 0.0..=1.0,
                drag_area_m2: 0.0..=15.0,
                side_area_m2: 0.0..=100.0,
                side_centre_m: -10.0..=10.0,
                rolling_resistance: 0.0..=0.3,
                suspension,
                powertrain,
            }
        );
        Ok(())
    }
}
