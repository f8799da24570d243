//! The "12-pole phaseless Butterworth" filter of FMVSS 126: sixth order, forward and then backward.

use std::f64::consts::PI;

use super::Sampled;

/// Samples mirrored about each end before filtering; as many as SciPy's `sosfiltfilt` takes.
const PADDING: usize = 21;

/// A second-order low-pass with the numerator `gain·[1, 2, 1]` and the denominator `[1, a1, a2]`.
struct Biquad {
    gain: f64,
    a1: f64,
    a2: f64,
}

impl Biquad {
    /// By the bilinear transform; `warped` is the tangent of half the corner's angle per sample.
    fn low_pass(warped: f64, pole_angle_rad: f64) -> Self {
        let (squared, damping) = (warped * warped, 2.0 * libm::cos(pole_angle_rad) * warped);
        let a0 = 1.0 + damping + squared;
        Self {
            gain: squared / a0,
            a1: 2.0 * (squared - 1.0) / a0,
            a2: (1.0 - damping + squared) / a0,
        }
    }

    /// Filters in place, starting as if the first value had always been there.
    fn apply(&self, values: &mut [f64]) {
        let mut state = [1.0 - self.gain, self.gain - self.a2].map(|share| share * values[0]);
        for value in values {
            let fed = self.gain * *value;
            *value = fed + state[0];
            state = [
                2.0 * fed - self.a1 * *value + state[1],
                fed - self.a2 * *value,
            ];
        }
    }
}

impl Sampled {
    /// Low-pass filtered without delay. The gain at `corner_hz` is 0.5.
    #[must_use]
    pub fn phaseless_butterworth(&self, corner_hz: f64) -> Self {
        let warped = libm::tan(PI * corner_hz * self.period_s);
        let sections = [1.0, 3.0, 5.0].map(|odd| Biquad::low_pass(warped, odd * PI / 12.0));
        let (values, last) = (&self.values, self.values.len() - 1);
        let padding = PADDING.min(last);
        let before = (1..=padding).rev().map(|at| 2.0 * values[0] - values[at]);
        let after = (1..=padding).map(|at| 2.0 * values[last] - values[last - at]);
        let mut padded: Vec<f64> = before.chain(values.iter().copied()).chain(after).collect();
        for _ in ["forward", "backward"] {
            sections.iter().for_each(|each| each.apply(&mut padded));
            padded.reverse();
        }
        self.with(padded[padding..=padding + last].iter().copied())
    }
}
