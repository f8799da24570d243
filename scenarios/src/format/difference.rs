//! A scenario as the tables in which it differs from another. That is several times as quick to
//! send as the whole.

use brakebench_text::Error;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::keys::{Key, Keys};
use super::write::stacked;
use crate::Scenario;

/// What makes one scenario of another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Difference(Table);

/// Declares the keys that can be read again without the others.
macro_rules! separable {
    ($($key:ident),*) => {
        impl Scenario {
            /// `None` if it differs from `base` in more than its seed, car, road, driver and controller.
            pub fn difference_from(&self, base: &Self) -> Option<Difference> {
                let (mut rest, mut table) = (self.clone(), Table::new());
                // The true car is read against the nominal one.
                let has_other_car = self.vehicle != base.vehicle || self.actuator != base.actuator;
                $(if self.$key != base.$key || has_other_car && stringify!($key) == "deviation" {
                    table.insert(stringify!($key).into(), Value::try_from(&self.$key).ok()?);
                    rest.$key.clone_from(&base.$key);
                })*
                (rest == *base).then_some(Difference(table))
            }

            /// The scenario that has this `difference` from it.
            pub fn with(&self, Difference(table): Difference) -> Result<Self, Error> {
                let mut scenario = self.clone();
                $(if table.contains_key(stringify!($key)) {
                    scenario.$key = Default::default();
                })*
                let (table, source) = stacked(table)?;
                let mut keys = Keys::new(&table, Key::ROOT, &source);
                scenario.read_top(&mut keys)?;
                scenario.read_true_figures(&keys)?;
                scenario.equip_calipers(&keys)?;
                Ok(scenario)
            }
        }
    };
}

separable!(
    seed, duration_s, vehicle, deviation, tyre, road, driver, sensors, actuator, controller
);
