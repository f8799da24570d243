//! `[vehicle.powertrain]`, and whether the driver's gear suits it.

use brakebench_plant::{Battery, Gear, Motor, Powertrain, RADPS_PER_RPM};
use brakebench_text::Error;

use super::characteristic::Rows;
use super::keys::{Field, Key, Keys, Range, Section, choose, number};
use super::schema::{self, Schema};
use crate::Scenario;
use crate::input::tree::{Node, Value};

pub(crate) const MAX_GEARS: u8 = 20;
/// Every point is evaluated at every step.
const MAX_TORQUE_POINTS: usize = 64;
const RPM: Range = 0.0..=50_000.0;
const TORQUE_NM: Range = 0.0..=50_000.0;
const RATIO: Range = 0.1..=50.0;
/// The clutch holds fully at twice the idle speed, which must leave some range to drive in.
const LEAST_TOP_IDLES: f64 = 2.5;

impl Section for Powertrain {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        read_fields!(
            keys,
            self,
            Powertrain {
                motor,
                torque_nm: TORQUE_CURVE,
                overrun_nm: TORQUE_NM,
                torque_lag_ms: 0.0..=2000.0,
                turbo_share: 0.0..=0.9,
                turbo_lag_ms: 0.0..=5000.0,
                idle_rpm: 100.0..=5000.0,
                inertia_kgm2: 0.005..=50.0,
                clutch_nm: 1.0..=100_000.0,
                gear_ratios,
                final_drive: RATIO,
                shift_s: 0.0..=3.0,
                efficiency: 0.3..=1.0,
                shaft_nm_per_rad: 100.0..=1e7,
                shaft_nms_per_rad: 0.0..=1e5,
                battery,
            }
        );
        keys.finish()?;
        if self.motor == Motor::Combustion && self.top_rpm() < LEAST_TOP_IDLES * self.idle_rpm {
            let cause = format!(
                "`{}.torque_nm` must reach at least {LEAST_TOP_IDLES} times `idle_rpm`",
                keys.key
            );
            return Err(keys.error(&["torque_nm", "idle_rpm"], cause));
        }
        Ok(())
    }
}

optional_section!(Battery, Battery::default());

impl Section for Battery {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        read_fields!(
            keys,
            self,
            Battery {
                capacity_kwh: 0.01..=2000.0,
                charge_percent: 0.0..=100.0,
                max_charging_kw: 0.0..=5000.0,
                taper_from_percent: 0.0..=99.9,
            }
        );
        Ok(())
    }
}

impl Scenario {
    /// Whether its car is in gear, with motors that charge a battery.
    pub fn has_battery(&self) -> bool {
        if !self.uses_powertrain() {
            return false;
        }
        let powertrain = &self.true_vehicle().powertrain;
        powertrain.battery.is_some() && powertrain.motor != Motor::Combustion
    }
}

named!(
    Motor,
    [
        ("combustion", Self::Combustion),
        ("electric", Self::Electric),
        ("electric-per-wheel", Self::ElectricPerWheel)
    ]
);

const TORQUE_CURVE: Rows = Rows {
    columns: [("rpm", RPM), ("torque_nm", TORQUE_NM)],
    most: MAX_TORQUE_POINTS,
    needs: " with some torque",
    is_sound: |rows| rows.iter().any(|[_, torque_nm]| *torque_nm != 0.0),
};

/// The gear ratios.
impl Field for Vec<f64> {
    type Rule = ();

    fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
        let ratios = match &node.value {
            Value::List(ratios) if (1..=MAX_GEARS.into()).contains(&ratios.len()) => ratios,
            _ => return Err(node.expected(key, &format!("a list of 1 to {MAX_GEARS} ratios"))),
        };
        let ratios = ratios.iter().map(|ratio| number(ratio, key, &RATIO));
        *self = ratios.collect::<Result<_, _>>()?;
        if !self.is_sorted_by(|lower, higher| lower > higher) {
            let cause = format!("`{key}` must decrease from the first gear to the last");
            return Err(node.origin.error(cause));
        }
        Ok(())
    }

    fn schema(&self, (): &()) -> Schema {
        schema::list(schema::number(&RATIO))
    }
}

/// Refuses pedals and gears that the powertrain cannot follow. `keys` is the whole scenario.
pub(crate) fn check_gear(scenario: &Scenario, keys: &Keys<'_>) -> Result<(), Error> {
    let vehicle = scenario.true_vehicle();
    let (driver, powertrain) = (&scenario.driver, &vehicle.powertrain);
    let gears = powertrain.gear_ratios.len();
    let is_pressed = !driver.accelerator_percent.is_zero();
    let refuse = |key: &str, cause: &str| Err(keys.error(&[key, "driver.gear"], cause));
    let gear = match driver.gear.0 {
        Gear::Neutral if is_pressed => {
            let cause =
                "the accelerator does nothing in neutral; give `driver.gear`, such as \"auto\"";
            return refuse("driver.accelerator_percent", cause);
        }
        Gear::Neutral => return Ok(()),
        Gear::Fixed(gear) if usize::from(gear) > gears => {
            let cause = format!("there is no gear {gear}; this car's highest is {gears}");
            return refuse("driver.gear", &cause);
        }
        Gear::Fixed(gear) => gear as i8,
        Gear::Automatic => gears as i8,
        Gear::Reverse => -1,
    };
    if is_pressed && driver.hold_speed {
        let cause = "`driver` takes `hold_speed` or `accelerator_percent`, not both";
        return refuse("driver.hold_speed", cause);
    }
    let wheel_rpm = driver.speed_kph / 3.6 / vehicle.wheel_radius_m / RADPS_PER_RPM;
    let rpm = wheel_rpm * powertrain.ratio(gear);
    if rpm.abs() > powertrain.top_rpm() {
        let cause = format!(
            "at {} km/h this gear turns the engine at {:.0} rpm, beyond its {} rpm",
            driver.speed_kph,
            rpm.abs(),
            powertrain.top_rpm()
        );
        return refuse("driver.speed_kph", &cause);
    }
    if rpm < 0.0 && driver.hold_speed {
        return refuse(
            "driver.speed_kph",
            "this gear cannot hold a speed in the other direction",
        );
    }
    Ok(())
}
