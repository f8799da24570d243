//! Whether a run was braked in full. A car that is hardly braked neither locks nor yaws, and that
//! must not pass.

use brakebench_plant::GRAVITY_MPS2;
use brakebench_reports::{number, quantity};
use brakebench_scenarios::Scenario;

use super::{Record, pedal};
use crate::judge::braking::Braking;
use crate::rig::FULL_PEDAL_BAR;

/// Ours: a measured pedal may fall this far short.
const PEDAL_SHARE: f64 = 0.9;
/// Ours: any working brake uses this share of the friction, even with one circuit or locked wheels.
const FRICTION_SHARE: f64 = 1.0 / 3.0;
const SUSTAINED_S: f64 = 0.5;

/// What a run at full pedal shows.
#[derive(Clone, Copy)]
pub struct FullBraking {
    pub pedal_bar: f64,
    /// Of the lowest surface that the test has.
    pub friction: f64,
}

/// The highest deceleration that the car kept up.
pub fn hardest_mps2(stop: &Braking<'_>) -> f64 {
    let sustained = stop.deceleration_mps2().moving_average(SUSTAINED_S);
    sustained.extent(stop.onset_s, stop.end_s)[1]
}

impl FullBraking {
    /// A pedal that would lock an axle on the scenario's road, beside which the friction may be
    /// as low as `low_mu`.
    pub fn on_road(basis: &Scenario, low_mu: Option<f64>) -> Self {
        let [front_bar, rear_bar] = pedal::locking_bar(basis, 1.0);
        let tyre = basis.steady_tyre(0, &basis.road.surface.values);
        Self {
            pedal_bar: FULL_PEDAL_BAR.min(front_bar).min(rear_bar),
            // A tyre without a limit counts as a dry road.
            friction: tyre.nominal_friction().min(low_mu.unwrap_or(1.0)),
        }
    }

    /// Says how `record` falls short, if it does.
    pub fn check(self, record: &Record) -> Result<(), String> {
        let stop = Braking::of(&record.trace)?;
        let (bar, mps2) = (stop.pedal_bar()?, hardest_mps2(&stop));
        let shortfall = if bar < PEDAL_SHARE * self.pedal_bar {
            let [made, full] = [bar, self.pedal_bar].map(|bar| quantity(bar, "bar"));
            format!("the pedal makes {made}, and a full one {full}")
        } else if mps2 < FRICTION_SHARE * self.friction * GRAVITY_MPS2 {
            format!(
                "the car slows at {}, under a third of what a friction of {} allows",
                quantity(mps2, "m/s²"),
                number(self.friction)
            )
        } else {
            return Ok(());
        };
        Err(format!(
            "{} is not braked in full: {shortfall}",
            record.label
        ))
    }

    /// The same for a series of rising pedals, of which one must be full.
    pub fn check_any<'a>(self, series: impl Iterator<Item = &'a Record>) -> Result<(), String> {
        let results = series.map(|record| self.check(record));
        results.reduce(Result::or).unwrap_or(Ok(()))
    }
}
