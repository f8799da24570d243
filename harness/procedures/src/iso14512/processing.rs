//! The yaw in the first second of braking, from the signals of one run.

use brakebench_logs::{Sampled, Trace};

use crate::shared::handling::pedal_steps::{BEFORE_S, BrakeApplication, YAW_READING_S};
use crate::shared::handling::signals::KPH;

/// The first second of braking on split friction. Yaw is positive to the left.
#[derive(Clone, Debug)]
pub struct SplitReading {
    /// When the pedal moves.
    pub onset_s: f64,
    /// The speed then.
    pub speed_kph: f64,
    /// The mean from 0.5 to 1 s.
    pub deceleration_mps2: f64,
    /// Less its value before braking.
    pub yaw_rate_degps: Sampled,
    /// Its largest magnitude.
    pub peak_yaw_rate_degps: f64,
    /// The largest magnitude of its rate, as a mean over 0.1 s.
    pub peak_yaw_acceleration_degps2: f64,
    /// Its integral at 1 s.
    pub heading_deg: f64,
    /// Half the span of the yaw rate before braking.
    pub initial_unrest_degps: f64,
    /// How far the wheel moved.
    pub steering_movement_deg: f64,
}

impl SplitReading {
    /// Evaluates one run.
    pub fn of(trace: &Trace) -> Result<Self, String> {
        let run = BrakeApplication::of(trace)?;
        let (onset_s, read_s) = (run.onset_s, run.onset_s + YAW_READING_S);
        let initial_degps = run.before(&run.yaw_rate);
        let yaw_rate = run.yaw_rate.map(|rate| rate - initial_degps);
        Ok(Self {
            onset_s,
            speed_kph: run.speed.at(onset_s) / KPH,
            deceleration_mps2: run.deceleration_mps2(),
            peak_yaw_rate_degps: yaw_rate.peak(onset_s, read_s),
            peak_yaw_acceleration_degps2: yaw_rate
                .derivative()
                .moving_average(0.1)
                .peak(onset_s, read_s),
            heading_deg: yaw_rate.integral(onset_s).at(read_s),
            initial_unrest_degps: 0.5 * yaw_rate.span(onset_s - BEFORE_S, onset_s),
            steering_movement_deg: run.steering_movement_deg(),
            yaw_rate_degps: yaw_rate,
        })
    }
}
