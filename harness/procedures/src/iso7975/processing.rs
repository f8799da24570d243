//! How far the car has left its circle, from the signals of one run.

use brakebench_logs::{Sampled, Trace};

use crate::shared::handling::pedal_steps::{BEFORE_S, BrakeApplication, YAW_READING_S};
use crate::shared::handling::signals::{filtered, optional};

/// Braking in a turn, 1 s after the pedal moves. Positive deviations are into the turn.
#[derive(Clone, Debug)]
pub struct TurnReading {
    /// 1 to the left, −1 to the right.
    pub direction: f64,
    /// When the pedal moves.
    pub onset_s: f64,
    /// Of the initial circle.
    pub radius_m: f64,
    /// On that circle.
    pub initial_lateral_mps2: f64,
    /// The mean from 0.5 to 1 s.
    pub deceleration_mps2: f64,
    /// Mirrored to a left turn.
    pub yaw_rate_degps: Sampled,
    /// The present speed over the initial radius.
    pub reference_degps: Sampled,
    /// The yaw rate less that reference.
    pub yaw_deviation_degps: f64,
    /// Mirrored to a left turn.
    pub lateral_mps2: f64,
    /// What the initial circle would take at the present speed.
    pub reference_lateral_mps2: f64,
    /// Mirrored to a left turn, if recorded.
    pub sideslip_deg: Option<f64>,
    /// From the initial circle, if positions are recorded.
    pub path_deviation_m: Option<f64>,
    /// How far the wheel moved.
    pub steering_movement_deg: f64,
}

impl TurnReading {
    /// Evaluates one run.
    pub fn of(trace: &Trace) -> Result<Self, String> {
        let run = BrakeApplication::of(trace)?;
        let (initial_degps, initial_mps) = (run.before(&run.yaw_rate), run.before(&run.speed));
        if initial_degps.abs() < 1.0 {
            return Err("the car is not turning when the pedal moves".into());
        }
        let (direction, read_s) = (initial_degps.signum(), run.onset_s + YAW_READING_S);
        let radius_m = initial_mps / initial_degps.abs().to_radians();
        let yaw_rate_degps = run.yaw_rate.map(|rate| direction * rate);
        let reference_degps = run.speed.map(|speed| (speed / radius_m).to_degrees());
        let speed_mps = run.speed.at(read_s);
        let path_deviation_m =
            optional(trace, "x_m")?
                .zip(optional(trace, "y_m")?)
                .map(|(x, y)| {
                    // The centre lies square to the last chord before braking.
                    let [from, to, then] = [run.onset_s - BEFORE_S, run.onset_s, read_s]
                        .map(|at_s| [x.at(at_s), y.at(at_s)]);
                    let chord = [to[0] - from[0], to[1] - from[1]];
                    let squared = chord[0] * chord[0] + chord[1] * chord[1];
                    let aside = direction * (radius_m * radius_m / squared - 0.25).sqrt();
                    let centre = [
                        0.5 * (from[0] + to[0]) - aside * chord[1],
                        0.5 * (from[1] + to[1]) + aside * chord[0],
                    ];
                    radius_m - libm::hypot(then[0] - centre[0], then[1] - centre[1])
                });
        Ok(Self {
            direction,
            onset_s: run.onset_s,
            radius_m,
            initial_lateral_mps2: initial_mps * initial_mps / radius_m,
            deceleration_mps2: run.deceleration_mps2(),
            yaw_deviation_degps: yaw_rate_degps.at(read_s) - reference_degps.at(read_s),
            yaw_rate_degps,
            reference_degps,
            lateral_mps2: direction * filtered(trace, "ay_mps2")?.at(read_s),
            reference_lateral_mps2: speed_mps * speed_mps / radius_m,
            sideslip_deg: optional(trace, "sideslip_deg")?
                .map(|sideslip| direction * sideslip.at(read_s)),
            path_deviation_m,
            steering_movement_deg: run.steering_movement_deg(),
        })
    }
}
