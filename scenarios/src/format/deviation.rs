//! `[deviation]`.

mod changes;

use std::{borrow::Cow, ops::Deref};

use brakebench_plant::tyre::Tyre;
use brakebench_plant::{Actuator, Deviation, Vehicle};
use brakebench_text::Error;
use serde::Serialize;

use super::keys::{Keys, Section};
use super::vehicle::{MIN_AXLE_DISTANCE_M, MIN_CG_HEIGHT_M};
use crate::{Modulator, Nameplate, Scenario};
use changes::{Changes, FACTOR, factors_schema, figures_schema};

const VEHICLE: &str = "vehicle";
const ACTUATOR: &str = "actuator";

/// The `[deviation]` table. It dereferences to the keys that apply on top of the true figures.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DeviationSpec {
    /// The payload and the pads.
    #[serde(flatten)]
    pub values: Deviation,
    /// Whether the payload is at least the vehicle's `laden_payload_kg`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub laden: bool,
    #[serde(flatten)]
    changes: Changes,
}

impl Deref for DeviationSpec {
    type Target = Deviation;

    fn deref(&self) -> &Deviation {
        &self.values
    }
}

impl DeviationSpec {
    /// The same payload and pads on a car that otherwise has its nominal figures.
    #[must_use]
    pub fn without_figures(&self) -> Self {
        Self {
            values: self.values.clone(),
            laden: self.laden,
            changes: Changes::default(),
        }
    }

    /// The keys and tables of `[actuator]` that have a true value or a factor.
    pub(super) fn changed_actuator_keys(&self) -> impl Iterator<Item = &str> {
        self.changes.keys_of(ACTUATOR)
    }

    /// Drops the true value of a key of `[vehicle]`, so that it follows the nominal one again.
    pub fn forget_vehicle_key(&mut self, key: &str) {
        self.changes.forget(VEHICLE, key);
    }
}

impl Section for DeviationSpec {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        read_fields!(
            keys,
            &mut self.values,
            Deviation {
                payload_kg: 0.0..=60_000.0,
                payload_x_m: -10.0..=10.0,
                payload_z_m: -3.0..=3.0,
                pad_friction: 0.0..=3.0,
            }
        );
        keys.describe(&[(
            "laden",
            "Whether the payload is at least `vehicle.laden_payload_kg`.",
        )]);
        keys.read("laden", &mut self.laden, &())?;
        // These are read once the nominal tables are known.
        for name in [VEHICLE, ACTUATOR, FACTOR] {
            keys.node(name);
        }
        keys.describe(&[
            (VEHICLE, "The true values of keys of `[vehicle]`."),
            (ACTUATOR, "The true values of keys of `[actuator]`."),
            (
                FACTOR,
                "Factors from the nominal values of `[vehicle]` and `[actuator]` to the true ones.",
            ),
        ]);
        keys.has_form(VEHICLE, figures_schema::<Nameplate>);
        keys.has_form(ACTUATOR, figures_schema::<Modulator>);
        keys.has_form(FACTOR, || {
            factors_schema([
                (VEHICLE, changes::table_of(&Nameplate::default())),
                (ACTUATOR, changes::table_of(&Modulator::with_every_table())),
            ])
        });
        Ok(())
    }
}

impl Scenario {
    /// The unladen car as it really is. No controller is told of it.
    pub fn true_vehicle(&self) -> Cow<'_, Nameplate> {
        self.deviation.changes.applied(VEHICLE, &self.vehicle)
    }

    /// The same with its payload and pads.
    pub fn loaded_vehicle(&self) -> Vehicle {
        self.true_vehicle().with(&self.loaded_deviation())
    }

    /// The deviation with the payload of a laden car written out.
    pub(super) fn loaded_deviation(&self) -> DeviationSpec {
        let mut deviation = self.deviation.clone();
        if deviation.laden || self.procedure.as_ref().is_some_and(|own| own.laden) {
            deviation.values.payload_kg = deviation.payload_kg.max(self.vehicle.laden_payload_kg);
        }
        deviation
    }

    /// The modulator as it really is.
    pub fn true_actuator(&self) -> Cow<'_, Modulator> {
        self.deviation.changes.applied(ACTUATOR, &self.actuator)
    }

    /// The same, with discs that are sized for the nominal car.
    pub(super) fn actuator_on_nominal_car(&self) -> Actuator {
        let mut actuator = self.true_actuator().into_owned().values;
        [actuator.disc_front_kg, actuator.disc_rear_kg] =
            actuator.discs_kg(&self.vehicle).map(Some);
        actuator
    }

    /// The tyre, sized for the nominal car, in the terms of the true one.
    pub(super) fn tyre_on(&self, real: &Vehicle) -> Tyre {
        let mut tyre = self.tyre.build(&self.vehicle);
        // The plant takes these stiffnesses to hold at the static loads of the car that it is given.
        if let Tyre::Linear(linear, _) = &mut tyre
            && linear.load_dependent
        {
            let [real_n, nominal_n] = [real, &self.vehicle].map(Vehicle::static_wheel_load_n);
            for axle in 0..2 {
                let share = real_n[axle] / nominal_n[axle];
                linear.slip_stiffness_n[axle] *= share;
                linear.cornering_stiffness_n_per_rad[axle] *= share;
            }
        }
        tyre
    }

    /// Reads the true figures over the nominal ones. `keys` is the whole scenario.
    pub(super) fn read_true_figures(&mut self, keys: &Keys<'_>) -> Result<(), Error> {
        let Some(node) = keys.table.get("deviation") else {
            return Ok(());
        };
        let (keys, changes) = (
            Keys::of(node, keys.key.child("deviation"))?,
            &mut self.deviation.changes,
        );
        if let Some(factors) = keys.table.get(FACTOR) {
            let mut tables = Keys::of(factors, keys.key.child(FACTOR))?;
            _ = [VEHICLE, ACTUATOR].map(|name| tables.node(name));
            tables.finish()?;
        }
        changes.read(VEHICLE, &self.vehicle, &keys)?;
        changes.read(ACTUATOR, &self.actuator, &keys)?;
        if self.true_actuator().circuit_split != self.actuator.circuit_split {
            let cause = "a controller is always told how the brakes are piped; set `actuator.circuit_split`";
            return Err(keys.error(&["actuator.circuit_split"], cause));
        }
        if self.true_actuator().kind != self.actuator.kind {
            let cause = "a controller is always told the kind of its brakes; set `actuator.kind`";
            return Err(keys.error(&["actuator.kind"], cause));
        }
        Ok(())
    }
}

/// The key of `[vehicle]` or `[actuator]` whose true value the dotted `key` decides, and whether
/// it does so as a factor.
pub(super) fn nominal_key(key: &str) -> Option<(&str, bool)> {
    let (first, rest) = key.strip_prefix("deviation.")?.split_once('.')?;
    match first {
        FACTOR => Some((rest, true)),
        VEHICLE | ACTUATOR => Some((key.split_once('.')?.1, false)),
        _ => None,
    }
}

/// Refuses a payload that tips the car. `keys` is the whole scenario.
pub(crate) fn check_payload(
    vehicle: &Vehicle,
    deviation: &Deviation,
    keys: &Keys<'_>,
) -> Result<(), Error> {
    let real = vehicle.with(deviation);
    if real.cg_to_front_m < MIN_AXLE_DISTANCE_M || real.cg_to_rear_m < MIN_AXLE_DISTANCE_M {
        let cause = format!(
            "the payload moves the centre of gravity to {:.2} m behind the front axle; it must \
             stay between the axles, at least {MIN_AXLE_DISTANCE_M} m from each",
            real.cg_to_front_m
        );
        return Err(keys.error(&["deviation.payload_x_m", "deviation.payload_kg"], cause));
    }
    if real.cg_height_m < MIN_CG_HEIGHT_M {
        let cause = "the payload moves the centre of gravity below the road";
        return Err(keys.error(&["deviation.payload_z_m", "deviation.payload_kg"], cause));
    }
    Ok(())
}
