//! The signals of a run that begins straight and is then steered.

use brakebench_logs::{Sampled, Trace};

use super::signals::{ZEROING_S, filtered, optional, zeroed};

const LEAST_STEERING_DEG: f64 = 0.5;

/// One run, filtered, zeroed, and mirrored so that it starts to the left.
#[derive(Clone, Debug)]
pub struct SteeringRun {
    /// 1 if it really starts to the left, otherwise −1.
    pub direction: f64,
    /// When the steering first reaches half its peak.
    pub half_way_s: f64,
    /// The speed then.
    pub speed_kph: f64,
    /// Steering-wheel angle.
    pub steering_deg: Sampled,
    /// Yaw rate.
    pub yaw_rate_degps: Sampled,
    /// Lateral acceleration.
    pub lateral_mps2: Sampled,
    /// Sideslip, if recorded.
    pub sideslip_deg: Option<Sampled>,
}

impl SteeringRun {
    /// `trace` must start with half a second of straight running.
    pub fn of(trace: &Trace) -> Result<Self, String> {
        let steering_deg = zeroed(&filtered(trace, "steering_wheel_deg")?);
        let (start_s, turned_deg) = (steering_deg.start_s, steering_deg.map(f64::abs));
        let most_deg = turned_deg.peak(start_s, f64::INFINITY);
        let half_way_s = (turned_deg.rises_to(most_deg / 2.0, start_s))
            .filter(|_| most_deg >= LEAST_STEERING_DEG)
            .ok_or("the steering wheel was never turned")?;
        if half_way_s < start_s + ZEROING_S {
            return Err("the record must start with 0.5 s of straight running".into());
        }
        let direction = steering_deg.at(half_way_s).signum();
        let mirrored = |signal: Sampled| zeroed(&signal).map(|value| direction * value);
        Ok(Self {
            direction,
            half_way_s,
            speed_kph: Sampled::of(trace, "speed_mps")?.at(half_way_s) * 3.6,
            steering_deg: mirrored(steering_deg),
            yaw_rate_degps: mirrored(filtered(trace, "yaw_rate_degps")?),
            lateral_mps2: mirrored(filtered(trace, "ay_mps2")?),
            sideslip_deg: optional(trace, "sideslip_deg")?.map(mirrored),
        })
    }
}
