//! Response times and overshoots, from the signals of a step.

use brakebench_logs::Sampled;

use crate::iso7401::time_domain::highest;
use crate::shared::handling::signals::AGAINST_STEERING;
use crate::shared::handling::steering_run::SteeringRun;

/// Ours: steady values are means over this much of the end.
const STEADY_S: f64 = 1.0;
/// Ours: a yaw rate that still moves by more than this share has not settled.
const UNSETTLED: f64 = 0.15;
/// Ours: less than this is no overshoot, and has no peak time.
const LEAST_OVERSHOOT_PERCENT: f64 = 0.5;

/// How one signal answers a step. Times count from half the steering.
#[derive(Clone, Copy, Debug)]
pub struct StepResponse {
    /// Where it settles.
    pub steady: f64,
    /// To 90 % of that.
    pub response_s: f64,
    /// To its peak, if it overshoots.
    pub peak_s: Option<f64>,
    /// The peak beyond the steady value.
    pub overshoot_percent: f64,
}

/// What a step shows.
#[derive(Clone, Copy, Debug)]
pub struct StepReading {
    /// The final angle of the steering wheel.
    pub steering_deg: f64,
    /// From 10 to 90 % of it.
    pub steering_rise_s: f64,
    /// Yaw rate.
    pub yaw: StepResponse,
    /// Lateral acceleration.
    pub lateral: StepResponse,
    /// The steady sideslip's magnitude, if recorded.
    pub sideslip_deg: Option<f64>,
}

impl StepReading {
    /// Evaluates a step, which is steady for as long as the steering stays at its final angle.
    pub fn of(run: &SteeringRun) -> Result<Self, String> {
        let steering = &run.steering_deg;
        let held_deg = 0.9 * steering.peak(run.half_way_s, f64::INFINITY);
        let held = steering
            .since(run.half_way_s)
            .rfind(|[_, angle]| *angle >= held_deg);
        let mut to_s = held.map_or(run.half_way_s, |[time_s, _]| time_s);
        if to_s < steering.end_s() - steering.period_s {
            // The wheel was unwound before the record ended.
            to_s -= 0.5 * STEADY_S;
        }
        let from_s = to_s - STEADY_S;
        if from_s < run.half_way_s + STEADY_S {
            return Err("the steering is not held for 2 s".into());
        }
        let reaching_s = |signal: &Sampled, share: f64| {
            let level = share * signal.mean(from_s, to_s);
            signal
                .rises_to(level, signal.start_s)
                .filter(|_| level > 0.0)
                .ok_or(AGAINST_STEERING)
        };
        let yaw = &run.yaw_rate_degps;
        if yaw.span(from_s, to_s) > UNSETTLED * yaw.mean(from_s, to_s).abs() {
            return Err("the car does not settle into a steady turn".into());
        }
        let zero_s = reaching_s(steering, 0.5)?;
        let rise = |signal: &Sampled| {
            let (steady, [peak_s, peak]) = (signal.mean(from_s, to_s), highest(signal, zero_s));
            let overshoot_percent = 100.0 * (peak / steady - 1.0);
            reaching_s(signal, 0.9).map(|time_s| StepResponse {
                steady,
                response_s: time_s - zero_s,
                peak_s: (overshoot_percent >= LEAST_OVERSHOOT_PERCENT).then_some(peak_s - zero_s),
                overshoot_percent,
            })
        };
        Ok(Self {
            steering_deg: steering.mean(from_s, to_s),
            steering_rise_s: reaching_s(steering, 0.9)? - reaching_s(steering, 0.1)?,
            yaw: rise(yaw)?,
            lateral: rise(&run.lateral_mps2)?,
            sideslip_deg: (run.sideslip_deg.as_ref())
                .map(|sideslip| sideslip.mean(from_s, to_s).abs()),
        })
    }
}
