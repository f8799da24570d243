//! Which cars, models and controllers a scenario says something about.

use brakebench_interface::Description;
use brakebench_plant::{Motor, Vehicle};
use brakebench_text::Error;
use serde::Serialize;

use super::keys::{Field, Key, choose};
use super::states::relief_beyond_model;
use crate::Scenario;
use crate::input::tree::Node;

/// Ours: a car is tall below this static stability factor, which is half the track over the height
/// of the centre of gravity. It parts the `van` from the cars, with room for a high load.
const TALL_BELOW: f64 = 1.25;

/// A kind of car that a scenario may need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum VehicleKind {
    /// It has an engine, a clutch and a gearbox.
    Combustion,
    /// It has one motor or four, and so regenerates.
    Electric,
    /// It has a motor at each wheel.
    MotorPerWheel,
    /// Only its front axle is driven.
    FrontDrive,
    /// Only its rear axle is driven.
    RearDrive,
    /// Both its axles are driven.
    AllWheelDrive,
    /// It may tip before it slides.
    Tall,
}

impl VehicleKind {
    const NAMED: [(&str, Self); 7] = [
        ("combustion", Self::Combustion),
        ("electric", Self::Electric),
        ("motor-per-wheel", Self::MotorPerWheel),
        ("front-drive", Self::FrontDrive),
        ("rear-drive", Self::RearDrive),
        ("all-wheel-drive", Self::AllWheelDrive),
        ("tall", Self::Tall),
    ];

    /// What `vehicle` lacks to be of this kind, in words.
    fn lacking_in(self, vehicle: &Vehicle) -> Option<&'static str> {
        let (motor, front_share) = (vehicle.powertrain.motor, vehicle.front_drive_share);
        let (is_met, need) = match self {
            Self::Combustion => (motor == Motor::Combustion, "a combustion engine"),
            Self::Electric => (motor != Motor::Combustion, "an electric car"),
            Self::MotorPerWheel => (motor == Motor::ElectricPerWheel, "a motor at each wheel"),
            Self::FrontDrive => (front_share == 1.0, "front-wheel drive"),
            Self::RearDrive => (front_share == 0.0, "rear-wheel drive"),
            Self::AllWheelDrive => (front_share > 0.0 && front_share < 1.0, "all-wheel drive"),
            Self::Tall => (
                vehicle.half_track_at_cg_m() < TALL_BELOW * vehicle.cg_height_m,
                "a tall car",
            ),
        };
        (!is_met).then_some(need)
    }
}

several_named!(VehicleKind, VehicleKind::NAMED);

impl Scenario {
    /// Why it says nothing about this `controller`, or about its car or model, if that is so.
    pub fn why_not_applicable(&self, controller: &Description) -> Option<String> {
        let of_vehicle = || {
            let mut needs = self.vehicle_needs.iter();
            let need = needs.find_map(|kind| kind.lacking_in(&self.vehicle))?;
            Some(format!(
                "it needs {need}, and the vehicle is `{}`",
                self.vehicle.name
            ))
        };
        let of_model = || {
            let key = relief_beyond_model(self).next()?;
            Some(format!(
                "it needs a `model` with vertical motion, for `{key}`"
            ))
        };
        (controller.unfit_for(&self.controller.needs))
            .or_else(of_vehicle)
            .or_else(of_model)
            .or_else(|| self.lacking_equipment())
    }
}
