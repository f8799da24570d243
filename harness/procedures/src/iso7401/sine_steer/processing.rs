//! Lags and gains, from the signals of one period of a sine.

use brakebench_logs::Sampled;

use crate::iso7401::time_domain::highest;
use crate::shared::handling::signals::AGAINST_STEERING;
use crate::shared::handling::steering_run::SteeringRun;

/// Ours: a half-wave is timed midway between its crossings of this share of its peak.
const CREST: f64 = 0.8;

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
        _ => {
            Err("the steering and the car's response must each swing to both sides and back".into())
        }
    }
}

impl SineReading {
    /// Evaluates one period of a sine.
    pub fn of(run: &SteeringRun) -> Result<Self, String> {
        let from_s = run.steering_deg.start_s;
        let steering = crests(&run.steering_deg, from_s)?;
        let answer = |signal| {
            crests(signal, from_s).map(|crests| {
                [0, 1].map(|half| HalfWave {
                    gain: crests[half][1] / steering[half][1],
                    lag_s: crests[half][0] - steering[half][0],
                })
            })
        };
        Ok(Self {
            amplitude_deg: steering[0][1],
            frequency_hz: 0.5 / (steering[1][0] - steering[0][0]),
            yaw: answer(&run.yaw_rate_degps)?,
            lateral: answer(&run.lateral_mps2)?,
        })
    }
}
