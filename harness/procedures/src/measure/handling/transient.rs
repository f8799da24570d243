//! Step and sine steering, after ISO 7401.

use brakebench_logs::Trace;

use super::{AGAINST_STEERING, Sampled, filtered, optional, zeroed};

/// Ours: steady values are means over this much of the end.
const STEADY_S: f64 = 1.0;
/// Ours: a yaw rate that still moves by more than this share has not settled.
const UNSETTLED: f64 = 0.15;
/// Ours: less than this is no overshoot, and has no peak time.
const LEAST_OVERSHOOT_PERCENT: f64 = 0.5;
/// Ours: a half-wave is timed midway between its crossings of this share of its peak.
const CREST: f64 = 0.8;
const LEAST_STEERING_DEG: f64 = 0.5;

/// One run, filtered, zeroed, and mirrored so that it starts to the left.
#[derive(Clone, Debug)]
pub struct Manoeuvre {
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

/// How one signal answers a step. Times count from half the steering.
#[derive(Clone, Copy, Debug)]
pub struct Rise {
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
    /// When the steering reaches half its final angle.
    pub zero_s: f64,
    /// That angle.
    pub steering_deg: f64,
    /// From 10 to 90 % of it.
    pub steering_rise_s: f64,
    /// Yaw rate.
    pub yaw: Rise,
    /// Lateral acceleration.
    pub lateral: Rise,
    /// The steady sideslip's magnitude, if recorded.
    pub sideslip_deg: Option<f64>,
}

/// One signal's half-wave against the steering's.
#[derive(Clone, Copy, Debug)]
pub struct HalfWave {
    /// Peak over peak.
    pub gain: f64,
    /// From crest to crest.
    pub lag_s: f64,
}

/// What one period of a sine shows, in its first and second half.
#[derive(Clone, Copy, Debug)]
pub struct SineReading {
    /// The steering's first peak.
    pub amplitude_deg: f64,
    /// From the time between the steering's crests.
    pub frequency_hz: f64,
    /// Yaw rate.
    pub yaw: [HalfWave; 2],
    /// Lateral acceleration.
    pub lateral: [HalfWave; 2],
}

/// The `[time_s, value]` of the highest sample from `from_s` on.
fn highest(signal: &Sampled, from_s: f64) -> [f64; 2] {
    let higher = |best: [f64; 2], next: [f64; 2]| if next[1] > best[1] { next } else { best };
    signal.since(from_s).fold([from_s, f64::MIN], higher)
}

/// The `[time_s, height]` of the positive half-wave, and then of the negative one.
fn crests(signal: &Sampled, from_s: f64) -> Result<[[f64; 2]; 2], String> {
    let crest = |signal: &Sampled| {
        let [peak_s, peak] = highest(signal, from_s);
        let up_s = signal.rises_to(CREST * peak, from_s)?;
        let down_s = signal.falls_to(CREST * peak, peak_s)?;
        (peak > 0.0).then_some([0.5 * (up_s + down_s), peak])
    };
    match (crest(signal), crest(&signal.map(|value| -value))) {
        (Some(first), Some(second)) if first[0] < second[0] => Ok([first, second]),
        (Some(_), Some(_)) => Err(AGAINST_STEERING.into()),
        _ => Err("steering and car do not swing to both sides and back".into()),
    }
}

impl Manoeuvre {
    /// `trace` must start with half a second of straight running.
    pub fn of(trace: &Trace) -> Result<Self, String> {
        let steering_deg = zeroed(&filtered(trace, "steering_wheel_deg")?);
        let (start_s, turned_deg) = (steering_deg.start_s, steering_deg.map(f64::abs));
        let most_deg = turned_deg.peak(start_s, f64::INFINITY);
        let half_way_s = (turned_deg.rises_to(most_deg / 2.0, start_s))
            .filter(|_| most_deg >= LEAST_STEERING_DEG)
            .ok_or("the wheel was never turned")?;
        if half_way_s < start_s + super::ZEROING_S {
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

    /// As a step, which is steady for as long as the steering stays at its final angle.
    pub fn step(&self) -> Result<StepReading, String> {
        let steering = &self.steering_deg;
        let held_deg = 0.9 * steering.peak(self.half_way_s, f64::INFINITY);
        let held = steering
            .since(self.half_way_s)
            .rfind(|[_, angle]| *angle >= held_deg);
        let mut to_s = held.map_or(self.half_way_s, |[time_s, _]| time_s);
        if to_s < steering.end_s() - steering.period_s {
            // The wheel was unwound before the record ended.
            to_s -= 0.5 * STEADY_S;
        }
        let from_s = to_s - STEADY_S;
        if from_s < self.half_way_s + STEADY_S {
            return Err("the steering is not held for 2 s".into());
        }
        let reaching_s = |signal: &Sampled, share: f64| {
            let level = share * signal.mean(from_s, to_s);
            signal
                .rises_to(level, signal.start_s)
                .filter(|_| level > 0.0)
                .ok_or(AGAINST_STEERING)
        };
        let yaw = &self.yaw_rate_degps;
        if yaw.span(from_s, to_s) > UNSETTLED * yaw.mean(from_s, to_s).abs() {
            return Err("the car does not settle into a steady turn".into());
        }
        let zero_s = reaching_s(steering, 0.5)?;
        let rise = |signal: &Sampled| {
            let (steady, [peak_s, peak]) = (signal.mean(from_s, to_s), highest(signal, zero_s));
            let overshoot_percent = 100.0 * (peak / steady - 1.0);
            reaching_s(signal, 0.9).map(|time_s| Rise {
                steady,
                response_s: time_s - zero_s,
                peak_s: (overshoot_percent >= LEAST_OVERSHOOT_PERCENT).then_some(peak_s - zero_s),
                overshoot_percent,
            })
        };
        Ok(StepReading {
            zero_s,
            steering_deg: steering.mean(from_s, to_s),
            steering_rise_s: reaching_s(steering, 0.9)? - reaching_s(steering, 0.1)?,
            yaw: rise(yaw)?,
            lateral: rise(&self.lateral_mps2)?,
            sideslip_deg: (self.sideslip_deg.as_ref())
                .map(|sideslip| sideslip.mean(from_s, to_s).abs()),
        })
    }

    /// As one period of a sine.
    pub fn sine(&self) -> Result<SineReading, String> {
        let from_s = self.steering_deg.start_s;
        let steering = crests(&self.steering_deg, from_s)?;
        let answer = |signal| {
            crests(signal, from_s).map(|crests| {
                [0, 1].map(|half| HalfWave {
                    gain: crests[half][1] / steering[half][1],
                    lag_s: crests[half][0] - steering[half][0],
                })
            })
        };
        Ok(SineReading {
            amplitude_deg: steering[0][1],
            frequency_hz: 0.5 / (steering[1][0] - steering[0][0]),
            yaw: answer(&self.yaw_rate_degps)?,
            lateral: answer(&self.lateral_mps2)?,
        })
    }
}
