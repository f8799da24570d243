//! The servo's estimate of the pressure that a one-box unit's plunger holds in front of the inlets.

use super::ModulatorData;

/// Give of its chamber and of the pipes up to the inlets.
const CHAMBER_CM3_PER_BAR: f64 = 0.01;
/// Below this the brakes are released, and it goes home.
const RELEASED_BAR: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default)]
pub struct Plunger {
    pub bar: f64,
    /// What the inlets took in the last step.
    pub drawn_cm3: f64,
    stroke_cm3: f64,
    refilling_s: f64,
}

impl Plunger {
    pub fn advance(&mut self, data: &ModulatorData, demand_bar: f64, step_s: f64) {
        let given = &data.plunger;
        let cm3_per_bar = match data.instant_inlet {
            true => CHAMBER_CM3_PER_BAR + 2.0 * data.caliper_cm3_per_bar.iter().sum::<f64>(),
            false => CHAMBER_CM3_PER_BAR,
        };
        let lag_share = 1.0 / (given.lag_ms / 1e3 / step_s + 0.5).max(1.0);
        let rise_bar = (demand_bar.clamp(0.0, given.max_bar) - self.bar) * lag_share;
        let most_cm3 = given.flow_cm3ps * step_s;
        let is_refilling = self.refilling_s > 0.5 * step_s;
        let given_cm3 = (self.drawn_cm3 + rise_bar * cm3_per_bar)
            .clamp(-most_cm3, if is_refilling { 0.0 } else { most_cm3 });
        let bar = (self.bar + (given_cm3 - self.drawn_cm3) / cm3_per_bar).max(0.0);

        self.stroke_cm3 =
            (self.stroke_cm3 + self.drawn_cm3 + (bar - self.bar) * CHAMBER_CM3_PER_BAR).max(0.0);
        self.refilling_s = (self.refilling_s - step_s).max(0.0);
        if self.stroke_cm3 >= given.stroke_cm3 {
            (self.stroke_cm3, self.refilling_s) = (0.0, given.refill_ms / 1e3);
        }
        self.bar = bar;
        if bar < RELEASED_BAR {
            (self.bar, self.stroke_cm3) = (0.0, 0.0);
        }
    }
}
