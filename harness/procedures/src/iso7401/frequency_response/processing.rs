//! Gain and phase against steering, from any steering that covers the band.

use std::f64::consts::TAU;

use brakebench_logs::{Sampled, Trace};
use brakebench_text::number;

use crate::shared::handling::signals::{AGAINST_STEERING, zeroed};

/// Ours: a frequency with less than this share of the strongest one's steering was not tested.
const LEAST_EXCITATION: f64 = 0.05;

/// Yaw rate and then lateral acceleration, at one frequency.
#[derive(Clone, Copy, Debug)]
pub struct FrequencyPoint {
    /// The frequency.
    pub frequency_hz: f64,
    /// Per degree of steering wheel.
    pub gain: [f64; 2],
    /// Negative for a lag; unwrapped from the lowest frequency.
    pub phase_deg: [f64; 2],
}

/// The Fourier transform of each signal at one frequency, as `[real, imaginary]`.
fn transform(signals: &[Sampled; 3], frequency_hz: f64) -> [[f64; 2]; 3] {
    let (sin, cos) = libm::sincos(-TAU * frequency_hz * signals[0].period_s);
    let (mut phasor, mut sums) = ([1.0, 0.0], [[0.0; 2]; 3]);
    for index in 0..signals[0].values.len() {
        for (sum, signal) in sums.iter_mut().zip(signals) {
            sum[0] += signal.values[index] * phasor[0];
            sum[1] += signal.values[index] * phasor[1];
        }
        phasor = [
            phasor[0] * cos - phasor[1] * sin,
            phasor[0] * sin + phasor[1] * cos,
        ];
    }
    sums
}

/// The cross spectrum over the steering's spectrum, each summed over three neighbouring lines.
///
/// `trace` starts and ends in straight running, so it needs no window. `frequencies_hz` rise.
pub fn frequency_response(
    trace: &Trace,
    frequencies_hz: &[f64],
) -> Result<Vec<FrequencyPoint>, String> {
    let signal = |name| Sampled::of(trace, name).map(|raw| zeroed(&raw));
    let signals = [
        signal("steering_wheel_deg")?,
        signal("yaw_rate_degps")?,
        signal("ay_mps2")?,
    ];
    let line_hz = 0.5 / (signals[0].end_s() - signals[0].start_s);
    let (mut points, mut powers) = (Vec::<FrequencyPoint>::new(), Vec::new());
    for &frequency_hz in frequencies_hz {
        let (mut power, mut cross) = (0.0, [[0.0; 2]; 2]);
        for line in [-1.0, 0.0, 1.0] {
            let [[a, b], outputs @ ..] = transform(&signals, frequency_hz + line * line_hz);
            power += a * a + b * b;
            for (cross, [c, d]) in cross.iter_mut().zip(outputs) {
                *cross = [cross[0] + a * c + b * d, cross[1] + a * d - b * c];
            }
        }
        let before_deg = points.last().map_or([0.0; 2], |last| last.phase_deg);
        points.push(FrequencyPoint {
            frequency_hz,
            gain: cross.map(|[real, imaginary]| libm::hypot(real, imaginary) / power),
            phase_deg: [0, 1].map(|output| {
                let phase_deg = libm::atan2(cross[output][1], cross[output][0]).to_degrees();
                phase_deg - 360.0 * ((phase_deg - before_deg[output]) / 360.0).round()
            }),
        });
        powers.push(power);
    }
    let least = LEAST_EXCITATION * LEAST_EXCITATION * powers.iter().copied().fold(0.0, f64::max);
    if let Some(weak) = powers.iter().position(|&power| power <= least) {
        return Err(format!(
            "the steering input is too weak at {} Hz to measure a response",
            number(frequencies_hz[weak])
        ));
    }
    match points.first() {
        Some(lowest) if lowest.phase_deg.iter().any(|deg| deg.abs() > 120.0) => {
            Err(AGAINST_STEERING.into())
        }
        _ => Ok(points),
    }
}
