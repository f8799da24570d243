//! What the servo knows of the modulator, and the laws that follow from it.

/// One fully open valve, in the fluid as warm as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct OrificeData {
    /// Its turbulent flow at a difference of 1 bar.
    pub flow_cm3ps: f64,
    /// The difference around which its flow turns from laminar to turbulent. It is above zero.
    pub critical_bar: f64,
}

impl OrificeData {
    const fn new(flow_cm3ps: f64, critical_bar: f64) -> Self {
        Self {
            flow_cm3ps,
            critical_bar,
        }
    }

    /// The flow, with the sign of the difference across it.
    pub(super) fn flow_at(&self, across_bar: f64) -> f64 {
        let square = across_bar * across_bar + self.critical_bar * self.critical_bar;
        self.flow_cm3ps * across_bar / square.sqrt().sqrt()
    }
}

/// The plunger of a one-box unit, from a scenario's `[actuator.plunger]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "the scenario format describes each key")]
pub struct PlungerData {
    pub flow_cm3ps: f64,
    pub max_bar: f64,
    pub lag_ms: f64,
    pub stroke_cm3: f64,
    pub refill_ms: f64,
}

/// What the servo knows of the modulator, from a scenario's `[actuator]`. Pairs are front and rear.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "the scenario format describes each key")]
pub struct ModulatorData {
    pub delay_ms: f64,
    pub valve_lag_ms: f64,
    pub instant_inlet: bool,
    pub inlets: [OrificeData; 2],
    pub outlets: [OrificeData; 2],
    pub outlet_pulse_ms: f64,
    pub caliper_cm3_per_bar: [f64; 2],
    pub clearance_cm3: [f64; 2],
    pub seating_bar: f64,
    pub threshold_bar: f64,
    pub accumulator_cm3: f64,
    pub accumulator_empty_bar: f64,
    pub accumulator_full_bar: f64,
    pub pump_cm3ps: f64,
    pub pump_run_up_ms: f64,
    pub pump_max_bar: f64,
    pub plunger: PlungerData,
}

impl ModulatorData {
    /// Of the standard rig. A servo inside a library takes these, as the C interface passes none.
    pub const STANDARD: Self = Self {
        delay_ms: 5.0,
        valve_lag_ms: 3.0,
        instant_inlet: false,
        inlets: [
            OrificeData::new(2.0, 0.3052),
            OrificeData::new(0.96, 0.6359),
        ],
        outlets: [OrificeData::new(2.5, 0.2442), OrificeData::new(1.2, 0.5087)],
        outlet_pulse_ms: 2.0,
        caliper_cm3_per_bar: [0.025, 0.012],
        clearance_cm3: [0.6, 0.3],
        seating_bar: 7.0,
        threshold_bar: 1.0,
        accumulator_cm3: 5.0,
        accumulator_empty_bar: 1.0,
        accumulator_full_bar: 5.0,
        pump_cm3ps: 8.0,
        pump_run_up_ms: 50.0,
        pump_max_bar: 160.0,
        plunger: PlungerData {
            flow_cm3ps: 100.0,
            max_bar: 200.0,
            lag_ms: 10.0,
            stroke_cm3: 20.0,
            refill_ms: 100.0,
        },
    };

    /// The fluid in a caliper of `axle` at a pressure, and what it takes there for each further bar.
    pub(super) fn caliper_at(&self, axle: usize, bar: f64) -> (f64, f64) {
        let (clearance_cm3, seated) = (self.clearance_cm3[axle], self.caliper_cm3_per_bar[axle]);
        let open_cm3 = clearance_cm3 * decay(bar / self.seating_bar);
        (
            clearance_cm3 - open_cm3 + seated * bar,
            seated + open_cm3 / self.seating_bar,
        )
    }

    pub(super) fn accumulator_bar(&self, stored_cm3: f64) -> f64 {
        let spring_bar = self.accumulator_full_bar - self.accumulator_empty_bar;
        self.accumulator_empty_bar + spring_bar * stored_cm3 / self.accumulator_cm3
    }
}

/// `e^(−x)` within 2e-4 from 0 on. The platform's own differs in its last bits between machines.
fn decay(x: f64) -> f64 {
    let part = x / 8.0;
    let root = 1.0 / (1.0 + part * (1.0 + part * (0.5 + part / 6.0)));
    (0..3).fold(root, |power, _| power * power)
}
