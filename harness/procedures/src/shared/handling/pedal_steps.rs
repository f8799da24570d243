//! Braking with the steering held, at one pedal after another: after ISO 7975 and ISO 14512.

use brakebench_logs::{Sampled, Trace};
use brakebench_reports::Better::{Higher, Lower};
use brakebench_scenarios::Scenario;
use brakebench_sim::judge::MetricKind;
use brakebench_sim::judge::braking::pedal_onset_s;
use brakebench_sim::rig::{FULL_PEDAL_BAR, bar_per_mps2};
use brakebench_text::quantity;

use super::signals::filtered;
use crate::shared::evaluation::Evaluation;

pub const STEERING_MOVEMENT: MetricKind =
    MetricKind::declared("steering_movement_deg", Lower, [0.5, 0.0], [3.0, 0.0]);
pub const HIGHEST_DECELERATION: MetricKind =
    MetricKind::declared("highest_deceleration_mps2", Higher, [0.05, 1.0], [0.3, 5.0]);

/// The labels and pressures of each deceleration that the nameplate promises, then of full pedal.
pub fn pedal_series(basis: &Scenario, decelerations_mps2: &[f64]) -> Vec<(String, f64)> {
    let per_mps2 = bar_per_mps2(&basis.loaded_vehicle());
    let promised_bar = |mps2: &f64| basis.true_actuator().threshold_bar + mps2 * per_mps2;
    let each_bar = (decelerations_mps2.iter()).map(|mps2| promised_bar(mps2).round().max(3.0));
    let each_bar = each_bar
        .filter(|&bar| bar < FULL_PEDAL_BAR)
        .chain([FULL_PEDAL_BAR]);
    each_bar.map(|bar| (quantity(bar, "bar"), bar)).collect()
}

pub fn measure_hardest_stop(
    evaluation: &mut Evaluation,
    decelerations_mps2: impl Iterator<Item = f64>,
) {
    let highest_mps2 = decelerations_mps2.reduce(f64::max);
    evaluation.measure(
        "highest_deceleration_mps2",
        highest_mps2.ok_or_else(|| "there are no runs".into()),
    );
}

/// Yaw is read this long after the pedal moves.
pub const YAW_READING_S: f64 = 1.0;
/// Ours: the state before braking is a mean over this long.
pub const BEFORE_S: f64 = 0.5;
/// Ours: the deceleration is the mean from this long after the pedal moves until the reading.
const DEVELOPED_S: f64 = 0.5;

/// The signals of a run in which the pedal is pressed with the steering held.
pub struct BrakeApplication {
    pub onset_s: f64,
    pub speed: Sampled,
    pub yaw_rate: Sampled,
    pub steering: Sampled,
}

impl BrakeApplication {
    pub fn of(trace: &Trace) -> Result<Self, String> {
        let (onset_s, speed) = (pedal_onset_s(trace)?, Sampled::of(trace, "speed_mps")?);
        if onset_s - BEFORE_S < speed.start_s || speed.end_s() < onset_s + YAW_READING_S {
            return Err(
                "the record must run from 0.5 s before the pedal moves to 1 s after".into(),
            );
        }
        Ok(Self {
            onset_s,
            speed,
            yaw_rate: filtered(trace, "yaw_rate_degps")?,
            steering: filtered(trace, "steering_wheel_deg")?,
        })
    }

    pub fn before(&self, signal: &Sampled) -> f64 {
        signal.mean(self.onset_s - BEFORE_S, self.onset_s)
    }

    pub fn deceleration_mps2(&self) -> f64 {
        let [from, to] =
            [DEVELOPED_S, YAW_READING_S].map(|after_s| self.speed.at(self.onset_s + after_s));
        (from - to) / (YAW_READING_S - DEVELOPED_S)
    }

    /// How far the wheel strays from where it was before braking, until the reading.
    pub fn steering_movement_deg(&self) -> f64 {
        let before_deg = self.before(&self.steering);
        (self.steering.map(|angle| angle - before_deg))
            .peak(self.onset_s - BEFORE_S, self.onset_s + YAW_READING_S)
    }
}
