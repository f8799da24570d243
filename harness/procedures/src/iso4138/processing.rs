//! Finding the steady points in the signals of a run.

use brakebench_logs::{Sampled, Trace};
use brakebench_plant::Vehicle;

use crate::shared::handling::signals::{AGAINST_STEERING, optional};

/// Each point is held for this long.
const HOLD_S: f64 = 3.0;
/// Ours: steadiness is judged below this frequency, and allows these spans within a hold.
const STEADY_CORNER_HZ: f64 = 1.0;
const LATERAL_SPAN_MPS2: f64 = 0.35;
const SPEED_SPAN_MPS: f64 = 1.5;
/// Ours: less is straight running.
const LEAST_LATERAL_MPS2: f64 = 0.25;
/// Ours: further off its circle, the car is not holding it.
const OFF_PATH_M: f64 = 0.5;
const SEARCH_STEP_S: f64 = 0.25;

/// The means over one hold, mirrored to a left turn.
#[derive(Clone, Copy, Debug)]
pub struct SteadyPoint {
    /// When the hold ends.
    pub end_s: f64,
    /// 1 if it really is to the left, otherwise −1.
    pub direction: f64,
    /// Lateral acceleration.
    pub lateral_mps2: f64,
    /// Speed.
    pub speed_mps: f64,
    /// Yaw rate over speed.
    pub curvature_per_m: f64,
    /// Steering-wheel angle.
    pub steering_deg: f64,
    /// If recorded.
    pub sideslip_deg: Option<f64>,
    /// If recorded.
    pub roll_deg: Option<f64>,
}

impl SteadyPoint {
    /// Every steady hold of `trace`, the last first. A slow ramp counts as a series of holds.
    pub fn all(trace: &Trace) -> Result<Vec<Self>, String> {
        let signal = |name| Sampled::of(trace, name);
        let (lateral, speed) = (signal("ay_mps2")?, signal("speed_mps")?);
        let (steering, yaw_rate) = (signal("steering_wheel_deg")?, signal("yaw_rate_degps")?);
        let (sideslip, roll) = (
            optional(trace, "sideslip_deg")?,
            optional(trace, "roll_deg")?,
        );
        let off_path = optional(trace, "path_error_m")?;
        let calm = lateral.moving_average(0.5 / STEADY_CORNER_HZ);

        let (mut points, mut end_s) = (Vec::new(), lateral.end_s());
        while end_s - HOLD_S >= lateral.start_s {
            let from_s = end_s - HOLD_S;
            let is_steady = lateral.mean(from_s, end_s).abs() >= LEAST_LATERAL_MPS2
                && calm.span(from_s, end_s) <= LATERAL_SPAN_MPS2
                && speed.span(from_s, end_s) <= SPEED_SPAN_MPS
                && (off_path.as_ref()).is_none_or(|off| off.peak(from_s, end_s) <= OFF_PATH_M);
            if !is_steady {
                end_s -= SEARCH_STEP_S;
                continue;
            }
            let direction = lateral.mean(from_s, end_s).signum();
            let mirrored = |signal: &Sampled| direction * signal.mean(from_s, end_s);
            if mirrored(&yaw_rate) <= 0.0 {
                return Err(AGAINST_STEERING.into());
            }
            let speed_mps = speed.mean(from_s, end_s);
            points.push(Self {
                end_s,
                direction,
                lateral_mps2: mirrored(&lateral),
                speed_mps,
                curvature_per_m: mirrored(&yaw_rate).to_radians() / speed_mps,
                steering_deg: mirrored(&steering),
                sideslip_deg: sideslip.as_ref().map(mirrored),
                roll_deg: roll.as_ref().map(mirrored),
            });
            end_s = from_s;
        }
        Ok(points)
    }

    /// The road-wheel angle beyond what the circle needs at walking pace.
    pub fn understeer_deg(&self, car: &Vehicle) -> f64 {
        self.steering_deg / car.steering_ratio
            - (car.wheelbase_m() * self.curvature_per_m).to_degrees()
    }

    /// The sideslip beyond what the circle gives at walking pace.
    pub fn drift_deg(&self, car: &Vehicle) -> Option<f64> {
        Some(self.sideslip_deg? - (car.cg_to_rear_m * self.curvature_per_m).to_degrees())
    }
}
