//! The battery, as far as it limits regeneration. It has no losses, and never runs out.

use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

use super::Motor;
use super::driveline::{Controls, Driveline, Driving, Turning};
use crate::Car;
use crate::lanes::{Lanes, Real, per_lane};

const J_PER_KWH: f64 = 3.6e6;

/// The battery of an electric car.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct Battery {
    /// The energy that it holds when full.
    pub capacity_kwh: f64,
    /// Its state of charge at time 0.
    pub charge_percent: f64,
    /// The most power that it takes from the motors.
    pub max_charging_kw: f64,
    /// The state of charge from which that power falls in a straight line, to nothing when full.
    pub taper_from_percent: f64,
}

impl Default for Battery {
    fn default() -> Self {
        Self {
            capacity_kwh: 60.0,
            charge_percent: 60.0,
            max_charging_kw: 100.0,
            taper_from_percent: 80.0,
        }
    }
}

impl Car {
    /// Its battery, if it has motors that can charge one.
    pub(crate) fn battery(&self) -> Option<Battery> {
        let powertrain = &self.vehicle.powertrain;
        (powertrain.battery)
            .filter(|_| self.gear.is_some() && powertrain.motor != Motor::Combustion)
    }
}

per_lane! {
    pub struct Charge<L: Lanes> {
        /// What one step adds for each watt.
        percent_per_w: L::Body,
        max_charging_w: L::Wheel,
        per_taper_percent: L::Wheel,
        pub percent: L::Body,
        /// The most torque with which the motors can brake each wheel.
        pub limit_nm: L::Wheel,
    }
    shared {
        lanes: L,
    }
}

impl<L: Lanes> Charge<L> {
    pub fn new(lanes: L, car: &Car) -> Option<Self> {
        car.battery().map(|given| Self {
            percent_per_w: lanes.body(100.0 * car.step_s / (given.capacity_kwh * J_PER_KWH)),
            max_charging_w: lanes.all(given.max_charging_kw * 1e3),
            per_taper_percent: lanes.all(1.0 / (100.0 - given.taper_from_percent)),
            percent: lanes.body(given.charge_percent),
            limit_nm: lanes.all(0.0),
            lanes,
        })
    }

    /// Books the last step's power, and holds the coming step's `controls` to what can be taken.
    #[inline(always)]
    pub fn advance(
        &mut self,
        driveline: &Driveline<L>,
        (turning, driving): (&Turning<L>, &Driving<L>),
        controls: &mut Controls<L>,
    ) {
        let power_w = self
            .lanes
            .collect(L::total(driveline.power_w(turning, driving, controls)));
        self.percent = (self.percent - power_w * self.percent_per_w)
            .floored(0.0)
            .capped(100.0);
        let room = self.lanes.spread(-self.percent + 100.0) * self.per_taper_percent;
        let charging_w = self.max_charging_w * room.capped(1.0);
        let (allowed_nm, limit_nm) = driveline.regeneration_nm(turning, controls, charging_w);
        let [least_nm, most_nm] = controls.request_nm;
        controls.request_nm = [
            least_nm.at_least(-allowed_nm),
            most_nm.at_least(-allowed_nm),
        ];
        self.limit_nm = limit_nm;
    }
}
