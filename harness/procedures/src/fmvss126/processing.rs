//! The data processing of FMVSS 126: S7.6.1 for slowly increasing steer, S7.11 for sine with dwell.

use brakebench_logs::statistics::slope;
use brakebench_logs::{Sampled, Trace};
use brakebench_plant::GRAVITY_MPS2;

use crate::shared::handling::signals::AGAINST_STEERING;

const STEERING_CORNER_HZ: f64 = 10.0;
const MOTION_CORNER_HZ: f64 = 6.0;
/// S7.11.4.
const RATE_WINDOW_S: f64 = 0.1;
/// S7.11.5.1: steering has begun once its rate stays above this for that long.
const ONSET_DEGPS: f64 = 75.0;
const ONSET_HELD_S: f64 = 0.2;
/// S7.11.5.2.
const ZEROING_S: f64 = 1.0;
/// S7.11.6.
const BEGINNING_DEG: f64 = 5.0;
/// S5.2.1 and S5.2.2: when, after the completion of steer, the yaw rate is read.
pub const YAW_READINGS_S: [f64; 2] = [1.0, 1.75];
/// S5.2.3: when, after the beginning of steer, the displacement is read.
pub const DISPLACEMENT_READING_S: f64 = 1.07;
/// From the steering's change of sign to the middle of the dwell, at 0.7 Hz.
const REVERSAL_TO_DWELL_S: f64 = 0.25 / 0.7 + 0.25;
/// How long the second half-wave is beyond half its amplitude: a third of a period, and the dwell.
const HALF_HEIGHT_S: f64 = 1.0 / 3.0 / 0.7 + 0.5;
/// Ours: steering that misses this by more has another frequency or dwell.
const TIMING_TOLERANCE_S: f64 = 0.05;
/// S7.11.3: an accelerometer as it reads, where `ay_mps2` is corrected already.
pub const RAW_LATERAL: &str = "accelerometer_y_mps2";
/// Ours: a slowly increasing steer is zeroed on this much of its start.
const RAMP_ZEROING_S: f64 = 0.5;
/// Ours: no slowly increasing steer comes near this rate, and any sine with dwell passes it.
const RAMP_MOST_DEGPS: f64 = 30.0;

/// The filtered channels of one run (S7.11.1 to S7.11.4).
#[derive(Clone, Debug)]
pub struct Channels {
    /// Steering-wheel angle.
    pub steering_deg: Sampled,
    /// Yaw rate.
    pub yaw_rate_degps: Sampled,
    /// Lateral acceleration of the centre of gravity, level with the road.
    pub lateral_mps2: Sampled,
    rate_degps: Sampled,
    speed_mps: Sampled,
}

/// What a slowly increasing steer shows.
#[derive(Clone, Debug)]
pub struct SlowSteerRun {
    /// The angle for 0.3 g, to 0.1°; negative to the right.
    pub angle_deg: f64,
    /// The lowest and highest speed within the fit.
    pub speed_kph: [f64; 2],
    /// `[angle in degrees, lateral acceleration in g]`, as magnitudes.
    pub curve: Vec<[f64; 2]>,
}

/// What a sine with dwell shows.
#[derive(Clone, Debug)]
pub struct SineWithDwellRun {
    /// 1 if the first half-wave is to the left, otherwise −1.
    pub direction: f64,
    /// The angle in the dwell.
    pub amplitude_deg: f64,
    /// The speed at the beginning of steer.
    pub speed_kph: f64,
    /// Whether the steering was too slow for S7.11.5.1, so that it was zeroed by our own rule.
    pub zeroed_by_our_rule: bool,
    /// The beginning of steer.
    pub beginning_s: f64,
    /// The completion of steer.
    pub completion_s: f64,
    /// `[time_s, yaw rate]` of the first peak that the reversal causes. A spin may have none.
    pub peak: Option<[f64; 2]>,
    /// The zeroed channels, mirrored so that the first half-wave is positive.
    pub channels: Channels,
    /// The double integral of their lateral acceleration.
    pub displacement_m: Sampled,
}

/// S7.11.3.
fn lateral_mps2(trace: &Trace, yaw: &Sampled, [x, y, z]: [f64; 3]) -> Result<Sampled, String> {
    let filtered =
        |name| Sampled::of(trace, name).map(|raw| raw.phaseless_butterworth(MOTION_CORNER_HZ));
    if trace.column_index(RAW_LATERAL).is_none() {
        return filtered("ay_mps2");
    }
    let (read, roll) = (
        filtered(RAW_LATERAL)?,
        filtered("roll_deg")?.map(f64::to_radians),
    );
    let (r, p) = (yaw.map(f64::to_radians), roll.derivative());
    let (r_dot, p_dot) = (r.derivative(), p.derivative());
    Ok(read.with((0..read.values.len()).map(|index| {
        let [read, roll, r, p, r_dot, p_dot] =
            [&read, &roll, &r, &p, &r_dot, &p_dot].map(|signal| signal.values[index]);
        let at_centre = read - r_dot * x + p_dot * z + (r * r + p * p) * y;
        (at_centre - GRAVITY_MPS2 * libm::sin(roll)) / libm::cos(roll)
    })))
}

impl Channels {
    /// `accelerometer_m` is the place of a raw accelerometer, from the centre of gravity.
    pub fn of(trace: &Trace, accelerometer_m: [f64; 3]) -> Result<Self, String> {
        let steering_deg =
            Sampled::of(trace, "steering_wheel_deg")?.phaseless_butterworth(STEERING_CORNER_HZ);
        let yaw_rate_degps =
            Sampled::of(trace, "yaw_rate_degps")?.phaseless_butterworth(MOTION_CORNER_HZ);
        Ok(Self {
            lateral_mps2: lateral_mps2(trace, &yaw_rate_degps, accelerometer_m)?,
            rate_degps: (steering_deg.derivative().moving_average(RATE_WINDOW_S)).map(f64::abs),
            speed_mps: Sampled::of(trace, "speed_mps")?,
            steering_deg,
            yaw_rate_degps,
        })
    }

    /// Whether the steering rises slowly. How it is unwound afterwards does not matter.
    pub fn is_slow_steer(&self) -> bool {
        let start_s = self.steering_deg.start_s;
        let straight_deg = self.steering_deg.mean(start_s, start_s + RAMP_ZEROING_S);
        let turned_deg = self.steering_deg.map(|angle| (angle - straight_deg).abs());
        let half_way_s =
            turned_deg.rises_to(turned_deg.peak(start_s, f64::INFINITY) / 2.0, start_s);
        half_way_s.is_some_and(|time_s| self.rate_degps.at(time_s) < RAMP_MOST_DEGPS)
    }

    /// Zeroes the three channels, and mirrors them so that the steering first reaches
    /// `decided_deg` in the positive direction. Returns that direction and time.
    fn zero(&mut self, [from_s, to_s]: [f64; 2], decided_deg: f64) -> Result<[f64; 2], String> {
        let straight_deg = self.steering_deg.mean(from_s, to_s);
        let turned_deg = self.steering_deg.map(|angle| (angle - straight_deg).abs());
        let time_s = (turned_deg.rises_to(decided_deg, to_s))
            .ok_or("the steering wheel was never turned")?;
        let direction = (self.steering_deg.at(time_s) - straight_deg).signum();
        for channel in [
            &mut self.steering_deg,
            &mut self.yaw_rate_degps,
            &mut self.lateral_mps2,
        ] {
            let offset = channel.mean(from_s, to_s);
            *channel = channel.map(|value| direction * (value - offset));
        }
        if [&self.yaw_rate_degps, &self.lateral_mps2]
            .iter()
            .any(|channel| channel.mean(time_s, time_s + 0.5) < 0.0)
        {
            return Err(AGAINST_STEERING.into());
        }
        Ok([direction, time_s])
    }

    /// S7.6.1, fitted while the lateral acceleration rises through `fit_g`.
    pub fn slow_steer(mut self, fit_g: [f64; 2]) -> Result<SlowSteerRun, String> {
        let start_s = self.steering_deg.start_s;
        let [direction, _] = self.zero([start_s, start_s + RAMP_ZEROING_S], BEGINNING_DEG)?;
        let lateral_g = self.lateral_mps2.map(|value| value / GRAVITY_MPS2);
        let [Some(from_s), Some(to_s)] = fit_g.map(|g| lateral_g.rises_to(g, start_s)) else {
            return Err(format!("the car never reached {} g", fit_g[1]));
        };
        let point = |[time_s, g]: [f64; 2]| [self.steering_deg.at(time_s), g];
        let [mean_deg, mean_g] = [&self.steering_deg, &lateral_g].map(|of| of.mean(from_s, to_s));
        let fitted = Vec::from_iter(lateral_g.between(from_s, to_s).map(point));
        let angle_deg = mean_deg + (0.3 - mean_g) / slope(&fitted).unwrap_or(f64::NAN);
        if !(1.0..1000.0).contains(&angle_deg) {
            return Err("lateral acceleration does not rise with the steering".into());
        }
        let end_s = lateral_g.rises_to(0.55, to_s).unwrap_or(f64::INFINITY);
        Ok(SlowSteerRun {
            angle_deg: direction * tenths(angle_deg),
            speed_kph: self.speed_mps.extent(from_s, to_s).map(|speed| speed * 3.6),
            curve: lateral_g.between(start_s, end_s).map(point).collect(),
        })
    }

    /// S7.11.5.1.
    fn onset_s(&self) -> Option<f64> {
        let mut from_s = self.rate_degps.start_s;
        loop {
            let above_s = self.rate_degps.rises_to(ONSET_DEGPS, from_s)?;
            let mut held = self.rate_degps.between(above_s, above_s + ONSET_HELD_S);
            match held.find(|&[_, rate_degps]| rate_degps < ONSET_DEGPS) {
                Some([below_s, _]) => from_s = below_s + self.rate_degps.period_s / 2.0,
                None => return Some(above_s),
            }
        }
    }

    /// The end of the zeroing range, and whether our own rule found it.
    ///
    /// Up to 28°, the first quarter-wave is too short for S7.11.5.1. That rule then finds nothing,
    /// or finds the reversal and zeroes on the first half-wave. Ours takes half the peak rate.
    fn zeroing_end_s(&self) -> Option<(f64, bool)> {
        let span_deg = |from_s, to_s| self.steering_deg.span(from_s, to_s);
        let (start_s, end_s) = (self.rate_degps.start_s, self.rate_degps.end_s());
        let still = |&to_s: &f64| span_deg(to_s - ZEROING_S, to_s) < span_deg(start_s, end_s) / 4.0;
        if let Some(onset_s) = self.onset_s().filter(still) {
            return Some((onset_s, false));
        }
        let half_degps = self.rate_degps.peak(start_s, end_s) / 2.0;
        Some((self.rate_degps.rises_to(half_degps, start_s)?, true))
    }

    /// S7.11.5 to S7.11.9.
    pub fn sine_with_dwell(mut self) -> Result<SineWithDwellRun, String> {
        let (zeroed_s, zeroed_by_our_rule) = self
            .zeroing_end_s()
            .ok_or("the steering wheel was never turned")?;
        if zeroed_s - ZEROING_S < self.steering_deg.start_s {
            return Err("the record starts less than 1 s before the steering".into());
        }
        let [direction, beginning_s] =
            self.zero([zeroed_s - ZEROING_S, zeroed_s], BEGINNING_DEG)?;
        let (steering, yaw) = (&self.steering_deg, &self.yaw_rate_degps);
        let reversal_s =
            (steering.falls_to(0.0, beginning_s)).ok_or("the steering never reversed")?;
        let dwell_s = reversal_s + REVERSAL_TO_DWELL_S;
        let completion_s = (steering.rises_to(0.0, dwell_s))
            .filter(|&time_s| time_s > dwell_s)
            .ok_or("the steering does not dwell and return to zero")?;
        let amplitude_deg = -steering.mean(dwell_s - 0.1, dwell_s + 0.1);
        let half_deg = -amplitude_deg / 2.0;
        let beyond_half_s = (steering.falls_to(half_deg, reversal_s))
            .zip(steering.rises_to(half_deg, dwell_s))
            .map(|(from_s, to_s)| to_s - from_s);
        if !beyond_half_s.is_some_and(|for_s| (for_s - HALF_HEIGHT_S).abs() <= TIMING_TOLERANCE_S) {
            return Err("the steering is not a sine of 0.7 Hz with a dwell of 0.5 s".into());
        }
        let last_reading_s = completion_s + YAW_READINGS_S[1];
        if last_reading_s > steering.end_s() {
            return Err("the record ends less than 1.75 s after the steering".into());
        }
        let is_peak = |&[time_s, rate]: &[f64; 2]| {
            let [before, after] = [-1.0, 1.0].map(|side| yaw.at(time_s + side * yaw.period_s));
            rate < 0.0 && rate <= before && rate < after
        };
        let peak = yaw.between(reversal_s, last_reading_s).find(is_peak);
        Ok(SineWithDwellRun {
            direction,
            amplitude_deg,
            speed_kph: self.speed_mps.at(beginning_s) * 3.6,
            zeroed_by_our_rule,
            beginning_s,
            completion_s,
            peak,
            displacement_m: (self.lateral_mps2.integral(beginning_s)).integral(beginning_s),
            channels: self,
        })
    }
}

impl SineWithDwellRun {
    /// The yaw rate at each of [`YAW_READINGS_S`] over the peak; negative if it has changed sign.
    pub fn yaw_ratios_percent(&self) -> Option<[f64; 2]> {
        let ([_, peak_degps], yaw) = (self.peak?, &self.channels.yaw_rate_degps);
        Some(YAW_READINGS_S.map(|after_s| 100.0 * yaw.at(self.completion_s + after_s) / peak_degps))
    }

    /// The displacement that S5.2.3 judges.
    pub fn lateral_displacement_m(&self) -> f64 {
        (self.displacement_m).at(self.beginning_s + DISPLACEMENT_READING_S)
    }
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
