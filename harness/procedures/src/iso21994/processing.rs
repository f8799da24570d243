//! The distance and deceleration of a stop, from its signals.

use brakebench_logs::{Sampled, Trace};
use brakebench_sim::judge::braking::pedal_onset_s;

use crate::shared::handling::signals::KPH;

/// Ours: what is left of a stop below this speed is a few millimetres.
const STOPPED_MPS: f64 = 0.3;

/// One straight stop.
#[derive(Clone, Debug)]
pub struct StopReading {
    /// When the pedal moves.
    pub onset_s: f64,
    /// The speed then.
    pub speed_kph: f64,
    /// From there to rest.
    pub distance_m: f64,
    /// That distance, times the square of the nominal over the real speed.
    pub corrected_m: f64,
    /// The distance in which the first 10 km/h are lost.
    pub build_up_m: f64,
    /// The mean over distance, from 10 km/h below the nominal speed to 5 km/h.
    pub developed_mps2: f64,
    /// The speed throughout.
    pub speed_mps: Sampled,
}

impl StopReading {
    /// Evaluates one stop that was meant to start at `nominal_kph`.
    pub fn of(trace: &Trace, nominal_kph: f64) -> Result<Self, String> {
        let (onset_s, speed) = (pedal_onset_s(trace)?, Sampled::of(trace, "speed_mps")?);
        let (covered_m, initial_mps) = (speed.integral(onset_s), speed.at(onset_s));
        let at_m = |speed_mps: f64| {
            let time_s = speed.falls_to(speed_mps, onset_s);
            time_s
                .map(|time_s| covered_m.at(time_s))
                .ok_or("the car never stopped")
        };
        let [high_mps, low_mps] = [(nominal_kph - 10.0) * KPH, 5.0 * KPH];
        if initial_mps <= high_mps {
            return Err(format!(
                "the stop starts at {:.1} km/h, not {nominal_kph}",
                initial_mps / KPH
            ));
        }
        let (distance_m, ratio) = (at_m(STOPPED_MPS)?, nominal_kph * KPH / initial_mps);
        Ok(Self {
            onset_s,
            speed_kph: initial_mps / KPH,
            distance_m,
            corrected_m: distance_m * ratio * ratio,
            build_up_m: at_m(initial_mps - 10.0 * KPH)?,
            developed_mps2: (high_mps * high_mps - low_mps * low_mps)
                / (2.0 * (at_m(low_mps)? - at_m(high_mps)?)),
            speed_mps: speed,
        })
    }
}
