//! How closely a logged signal follows a profile, whenever in the log it does so.

use brakebench_logs::Sampled;

pub const SHIFT_STEP_S: f64 = 0.01;
const SAMPLES: usize = 400;

pub struct Fit {
    /// The rms difference, as a share of the profile's rms.
    pub error_share: f64,
    /// The log's time at the profile's time 0.
    pub shift_s: f64,
}

/// The best fit of `signal` to `profile` or its mirror image over `window_s`, among `shifts_s`.
pub fn best_fit(
    signal: &Sampled,
    profile: impl Fn(f64) -> f64,
    [from_s, to_s]: [f64; 2],
    [earliest_s, latest_s]: [f64; 2],
) -> Fit {
    let staged: [[f64; 2]; SAMPLES] = std::array::from_fn(|sample| {
        let time_s = from_s + (to_s - from_s) * sample as f64 / (SAMPLES - 1) as f64;
        [time_s, profile(time_s)]
    });
    let (mut least, mut best_shift_s) = (f64::INFINITY, earliest_s);
    for step in 0..=((latest_s - earliest_s) / SHIFT_STEP_S) as usize {
        let shift_s = earliest_s + step as f64 * SHIFT_STEP_S;
        let [mut direct, mut mirrored] = [0.0_f64; 2];
        for [time_s, value] in staged {
            let logged = signal.at(time_s + shift_s);
            direct += (logged - value) * (logged - value);
            mirrored += (logged + value) * (logged + value);
            if direct.min(mirrored) >= least {
                break;
            }
        }
        if direct.min(mirrored) < least {
            (least, best_shift_s) = (direct.min(mirrored), shift_s);
        }
    }
    let power: f64 = staged.iter().map(|[_, value]| value * value).sum();
    Fit {
        // The log stopped before the profile began.
        error_share: if power == 0.0 {
            1.0
        } else {
            (least / power).sqrt()
        },
        shift_s: best_shift_s,
    }
}
