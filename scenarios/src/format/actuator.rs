//! `[actuator]`.

use std::ops::Deref;

use brakebench_plant::{Actuator, CircuitSplit, Electromechanical, Plunger};
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use super::by_wire::lacks_key;
use super::keys::{Field, Key, Keys, Section, choose};
use super::rig::Rig;
use crate::input::tree::Node;

named!(CircuitSplit, CircuitSplit::NAMED);

/// The `[actuator]` table. It dereferences to its values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Modulator {
    /// What the values started from.
    pub preset: Rig,
    /// The brakes.
    #[serde(flatten)]
    pub values: Actuator,
}

impl Default for Modulator {
    fn default() -> Self {
        Self {
            preset: Rig::Production,
            values: Actuator::PRODUCTION,
        }
    }
}

impl Modulator {
    /// The default, with the tables of every kind.
    pub(super) fn with_every_table() -> Self {
        let mut all = Self::default();
        all.values.plunger = Some(Plunger::PRODUCTION);
        all.values.electromechanical = Some(Electromechanical::PRODUCTION);
        all
    }
}

impl Deref for Modulator {
    type Target = Actuator;

    fn deref(&self) -> &Actuator {
        &self.values
    }
}

impl Section for Modulator {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        self.preset = Rig::read(keys)?;
        if self.preset == Rig::Ideal {
            self.values = Actuator::IDEAL;
        }
        let had = [self.plunger.is_some(), self.electromechanical.is_some()];
        let (plunger, calipers) = match self.preset {
            Rig::Production => (Plunger::PRODUCTION, Electromechanical::PRODUCTION),
            Rig::Ideal => (Plunger::IDEAL, Electromechanical::IDEAL),
        };
        self.values.plunger.get_or_insert(plunger);
        self.values.electromechanical.get_or_insert(calipers);
        read_fields!(
            keys,
            &mut self.values,
            Actuator {
                kind,
                circuit_split,
                delay_ms: 0.0..=1000.0,
                bus_delay_ms: 0.0..=1000.0,
                valve_lag_ms: 0.0..=1000.0,
                torque_lag_ms: 0.0..=1000.0,
                instant_inlet,
                inlet_barps: 1.0..=10_000.0,
                outlet_barps: 0.0..=10_000.0,
                rear_orifice_ratio: 0.001..=1000.0,
                outlet_pulse_ms: 0.0..=100.0,
                critical_reynolds: 0.0..=3000.0,
                fluid_temperature_c: -50.0..=200.0,
                viscosity_cold_mm2ps: 1.0..=10_000.0,
                viscosity_hot_mm2ps: 1.0..=100.0,
                caliper_front_cm3_per_bar: 0.001..=1.0,
                caliper_rear_cm3_per_bar: 0.001..=1.0,
                clearance_front_cm3: 0.0..=50.0,
                clearance_rear_cm3: 0.0..=50.0,
                seating_bar: 1.0..=50.0,
                threshold_bar: 0.0..=20.0,
                hysteresis_percent: 0.0..=50.0,
                accumulator_cm3: 0.1..=10_000.0,
                accumulator_empty_bar: 0.0..=50.0,
                accumulator_full_bar: 0.0..=50.0,
                pump_cm3ps: 0.0..=1000.0,
                pump_run_up_ms: 0.0..=1000.0,
                pump_max_bar: 0.0..=400.0,
                disc_front_kg: 0.05..=500.0,
                disc_rear_kg: 0.05..=500.0,
                disc_temperature_c: -50.0..=1000.0,
                ambient_temperature_c: -50.0..=60.0,
                disc_cooling_s: 1.0..=100_000.0,
                disc_cooling_at_rest_s: 1.0..=100_000.0,
                fade_start_c: 0.0..=1500.0,
                fade_end_c: 0.0..=1500.0,
                fade_factor: 0.0..=1.0,
                plunger,
                electromechanical,
            }
        );
        keys.finish()?;
        // The tables of other kinds are not written out, unless they were given.
        let kind = self.kind;
        let is_idle =
            |name, had: bool| !had && lacks_key(kind, name) && keys.table.get(name).is_none();
        self.values.plunger.take_if(|_| is_idle("plunger", had[0]));
        self.values
            .electromechanical
            .take_if(|_| is_idle("electromechanical", had[1]));
        macro_rules! in_order {
            ($($low:ident <= $high:ident),*) => {$(
                if self.$low > self.$high {
                    let names @ [low, high] = [stringify!($low), stringify!($high)];
                    return Err(keys.error(&names, format!("`actuator.{low}` is above `{high}`")));
                }
            )*};
        }
        in_order!(
            accumulator_empty_bar <= accumulator_full_bar,
            viscosity_hot_mm2ps <= viscosity_cold_mm2ps,
            disc_cooling_s <= disc_cooling_at_rest_s
        );
        if self.fade_start_c >= self.fade_end_c {
            let cause = "`actuator.fade_start_c` must be below `fade_end_c`";
            return Err(keys.error(&["fade_start_c", "fade_end_c"], cause));
        }
        Ok(())
    }
}
