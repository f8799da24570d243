//! Braking in a turn, on split friction and in a straight line: after ISO 7975, 14512 and 21994.

use brakebench_logs::Trace;
use brakebench_sim::judge::braking::pedal_onset_s;

use super::{Sampled, filtered, optional};

/// Yaw is read this long after the pedal moves.
const READING_S: f64 = 1.0;
/// Ours: the state before braking is a mean over this long.
const BEFORE_S: f64 = 0.5;
/// Ours: the deceleration is the mean from this long after the pedal moves until the reading.
const DEVELOPED_S: f64 = 0.5;
/// Ours: what is left of a stop below this speed is a few millimetres.
const STOPPED_MPS: f64 = 0.3;
const KPH: f64 = 1.0 / 3.6;

/// What both yaw tests start from.
struct Braking {
    onset_s: f64,
    speed: Sampled,
    yaw_rate: Sampled,
    steering: Sampled,
}

impl Braking {
    fn of(trace: &Trace) -> Result<Self, String> {
        let (onset_s, speed) = (pedal_onset_s(trace)?, Sampled::of(trace, "speed_mps")?);
        if onset_s - BEFORE_S < speed.start_s || speed.end_s() < onset_s + READING_S {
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

    fn before(&self, signal: &Sampled) -> f64 {
        signal.mean(self.onset_s - BEFORE_S, self.onset_s)
    }

    fn deceleration_mps2(&self) -> f64 {
        let [from, to] =
            [DEVELOPED_S, READING_S].map(|after_s| self.speed.at(self.onset_s + after_s));
        (from - to) / (READING_S - DEVELOPED_S)
    }

    /// How far the wheel strays from where it was before braking, until the reading.
    fn steering_movement_deg(&self) -> f64 {
        let before_deg = self.before(&self.steering);
        (self.steering.map(|angle| angle - before_deg))
            .peak(self.onset_s - BEFORE_S, self.onset_s + READING_S)
    }
}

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
        let run = Braking::of(trace)?;
        let (initial_degps, initial_mps) = (run.before(&run.yaw_rate), run.before(&run.speed));
        if initial_degps.abs() < 1.0 {
            return Err("the car is not turning when the pedal moves".into());
        }
        let (direction, read_s) = (initial_degps.signum(), run.onset_s + READING_S);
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
        let run = Braking::of(trace)?;
        let (onset_s, read_s) = (run.onset_s, run.onset_s + READING_S);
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
