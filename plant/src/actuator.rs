//! What describes the brakes, from the modulator to the discs. Field names are the scenario keys.

use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

use crate::{Electromechanical, Plunger};

/// So much that no step's dump fills it.
const RESERVOIR_CM3: f64 = 10_000.0;

/// What presses the pads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BrakeKind {
    /// The pedal's own fluid, through a modulator with accumulators and a pump.
    #[default]
    Pump,
    /// Fluid from a plunger, through inlet and outlet valves.
    OneBox,
    /// A motor in each caliper.
    Electromechanical,
}

impl BrakeKind {
    /// The kinds that scenarios can name.
    pub const NAMED: [(&str, Self); 3] = [
        ("pump", Self::Pump),
        ("one-box", Self::OneBox),
        ("electromechanical", Self::Electromechanical),
    ];

    fn is_pump(&self) -> bool {
        *self == Self::Pump
    }
}

/// Which wheels share a brake circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CircuitSplit {
    /// First fl and rr, then fr and rl.
    Diagonal,
    /// First the front wheels, then the rear wheels.
    FrontRear,
}

impl CircuitSplit {
    /// The splits that scenarios can name.
    pub const NAMED: [(&str, Self); 2] = [
        ("diagonal", Self::Diagonal),
        ("front-rear", Self::FrontRear),
    ];

    /// The circuit of each wheel.
    pub fn circuit_of_wheel(self) -> [usize; 4] {
        match self {
            Self::Diagonal => [0, 1, 1, 0],
            Self::FrontRear => [0, 0, 1, 1],
        }
    }
}

/// The brakes: two hydraulic circuits or four motors, and four discs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(deny_unknown_fields)]
pub struct Actuator {
    /// What presses the pads: the pedal's fluid through a modulator with a `pump`, the plunger of a
    /// `one-box` unit, or `electromechanical` calipers.
    #[serde(default, skip_serializing_if = "BrakeKind::is_pump")]
    pub kind: BrakeKind,
    /// Which wheels share a circuit: `diagonal` has fl and rr in the first, and `front-rear` has
    /// the front wheels in it.
    pub circuit_split: CircuitSplit,
    /// The dead time of every command to the brakes.
    pub delay_ms: f64,
    /// The dead time of torque requests, and of the powertrain's signals (at least one tick).
    pub bus_delay_ms: f64,
    /// The time constant of the valves.
    pub valve_lag_ms: f64,
    /// The time constant with which brake torque follows caliper pressure.
    pub torque_lag_ms: f64,
    /// Whether a fully open inlet valve passes the supply pressure at once.
    pub instant_inlet: bool,
    /// The size of a front inlet, as the pressure rate that a difference of 1 bar gives with warm
    /// fluid in a caliper of 0.025 cm³/bar.
    pub inlet_barps: f64,
    /// The size of a front outlet, in the same terms as `inlet_barps`.
    pub outlet_barps: f64,
    /// The area of a rear valve over that of a front one, by default such that the same rates hold
    /// in a caliper of 0.012 cm³/bar.
    pub rear_orifice_ratio: f64,
    /// The shortest time for which an outlet opens, where 0 lets it hold any partial opening.
    pub outlet_pulse_ms: f64,
    /// The Reynolds number at which the flow through a valve turns from laminar to turbulent,
    /// where 0 leaves viscosity out.
    pub critical_reynolds: f64,
    /// The temperature of the brake fluid, which sets its viscosity.
    pub fluid_temperature_c: f64,
    /// The fluid's kinematic viscosity at −40 °C.
    pub viscosity_cold_mm2ps: f64,
    /// The fluid's kinematic viscosity at 100 °C.
    pub viscosity_hot_mm2ps: f64,
    /// The volume of fluid that one front caliper takes for each bar, once its pads are seated.
    pub caliper_front_cm3_per_bar: f64,
    /// The volume of fluid that one rear caliper takes for each bar, once its pads are seated.
    pub caliper_rear_cm3_per_bar: f64,
    /// The further volume that one front caliper takes to close its clearance and seat its pads.
    pub clearance_front_cm3: f64,
    /// The further volume that one rear caliper takes to close its clearance and seat its pads.
    pub clearance_rear_cm3: f64,
    /// The pressure at which a caliper has taken 63 % of its clearance volume.
    pub seating_bar: f64,
    /// The pressure at which brake torque starts, in a caliper or as the pedal's request.
    pub threshold_bar: f64,
    /// How much more torque a brake gives at a falling pressure than at the same rising one.
    pub hysteresis_percent: f64,
    /// The capacity of each circuit's low-pressure accumulator.
    pub accumulator_cm3: f64,
    /// The pressure of an empty accumulator.
    pub accumulator_empty_bar: f64,
    /// The pressure of a full accumulator.
    pub accumulator_full_bar: f64,
    /// The pump's flow in each circuit.
    pub pump_cm3ps: f64,
    /// The time that the pump takes from rest to its full flow, and back.
    pub pump_run_up_ms: f64,
    /// The highest pressure that the pump builds behind a shut isolation valve.
    pub pump_max_bar: f64,
    /// The mass of one front disc, which unless given follows from the laden mass and the brakes'
    /// shares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disc_front_kg: Option<f64>,
    /// The mass of one rear disc, which unless given follows from the laden mass and the brakes'
    /// shares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disc_rear_kg: Option<f64>,
    /// The temperature of every disc at time 0.
    pub disc_temperature_c: f64,
    /// The temperature towards which the discs cool.
    pub ambient_temperature_c: f64,
    /// The time constant with which a disc cools at 100 km/h.
    pub disc_cooling_s: f64,
    /// The time constant with which a disc cools at rest.
    pub disc_cooling_at_rest_s: f64,
    /// The disc temperature up to which the pads keep all their friction.
    pub fade_start_c: f64,
    /// The disc temperature from which the pads lose no more friction.
    pub fade_end_c: f64,
    /// The share of their friction that the pads keep from `fade_end_c` on.
    pub fade_factor: f64,
    /// The plunger of the kind `one-box`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plunger: Option<Plunger>,
    /// The calipers of the kind `electromechanical`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub electromechanical: Option<Electromechanical>,
}

impl Actuator {
    /// The brakes of the standard rig.
    pub const PRODUCTION: Self = Self {
        kind: BrakeKind::Pump,
        circuit_split: CircuitSplit::Diagonal,
        delay_ms: 5.0,
        bus_delay_ms: 10.0,
        valve_lag_ms: 3.0,
        torque_lag_ms: 8.0,
        instant_inlet: false,
        inlet_barps: 80.0,
        outlet_barps: 100.0,
        rear_orifice_ratio: 0.48,
        outlet_pulse_ms: 2.0,
        critical_reynolds: 150.0,
        fluid_temperature_c: 20.0,
        viscosity_cold_mm2ps: 1200.0,
        viscosity_hot_mm2ps: 2.5,
        caliper_front_cm3_per_bar: 0.025,
        caliper_rear_cm3_per_bar: 0.012,
        clearance_front_cm3: 0.6,
        clearance_rear_cm3: 0.3,
        seating_bar: 7.0,
        threshold_bar: 1.0,
        hysteresis_percent: 5.0,
        accumulator_cm3: 5.0,
        accumulator_empty_bar: 1.0,
        accumulator_full_bar: 5.0,
        pump_cm3ps: 8.0,
        pump_run_up_ms: 50.0,
        pump_max_bar: 160.0,
        disc_front_kg: None,
        disc_rear_kg: None,
        disc_temperature_c: 20.0,
        ambient_temperature_c: 20.0,
        disc_cooling_s: 225.0,
        disc_cooling_at_rest_s: 1200.0,
        fade_start_c: 300.0,
        fade_end_c: 550.0,
        fade_factor: 0.7,
        plunger: None,
        electromechanical: None,
    };

    /// The same with instant inlets, and without dead time, lag, pulses, viscosity, clearance,
    /// threshold or hysteresis.
    pub const IDEAL: Self = Self {
        delay_ms: 0.0,
        bus_delay_ms: 0.0,
        valve_lag_ms: 0.0,
        torque_lag_ms: 0.0,
        instant_inlet: true,
        outlet_pulse_ms: 0.0,
        critical_reynolds: 0.0,
        clearance_front_cm3: 0.0,
        clearance_rear_cm3: 0.0,
        threshold_bar: 0.0,
        hysteresis_percent: 0.0,
        pump_run_up_ms: 0.0,
        ..Self::PRODUCTION
    };

    /// The same as its valves see it. A one-box unit has the reservoir in place of accumulators,
    /// and no pump to run up.
    #[must_use]
    pub fn behind_valves(&self) -> Self {
        match self.kind {
            BrakeKind::OneBox => Self {
                accumulator_cm3: RESERVOIR_CM3,
                accumulator_empty_bar: 0.0,
                accumulator_full_bar: 0.0,
                pump_run_up_ms: 0.0,
                ..self.clone()
            },
            _ => self.clone(),
        }
    }
}
