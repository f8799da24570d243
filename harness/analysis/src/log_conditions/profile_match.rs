//! How closely a logged signal follows a profile, whenever in the log it does so.

use brakebench_logs::Sampled;
use brakebench_scenarios::Profile;

/// Ours: the rms difference from a profile that is accepted, as a share of the profile's rms.
pub const TOLERANCE_SHARE: f64 = 0.2;
/// A profile is compared from this long before it moves to this long after it has settled.
pub const MARGIN_S: f64 = 0.5;
pub const SHIFT_STEP_S: f64 = 0.01;
const SAMPLES: usize = 400;

#[derive(Clone, Copy)]
pub struct Match {
    /// The rms difference, as a share of the profile's rms.
    pub error_share: f64,
    /// The log's time at the profile's time 0.
    pub shift_s: f64,
}

/// The `[time_s, value]` of `profile` at even steps over `window_s`.
pub fn sample(profile: &Profile, [from_s, to_s]: [f64; 2]) -> [[f64; 2]; SAMPLES] {
    std::array::from_fn(|sample| {
        let time_s = from_s + (to_s - from_s) * sample as f64 / (SAMPLES - 1) as f64;
        [time_s, profile.at(time_s)]
    })
}

/// The part of `profile` in which it moves, with its margins, up to `duration_s`.
pub fn active_window_s(profile: &Profile, duration_s: f64) -> [f64; 2] {
    let start_s = profile.start_s().unwrap_or(0.0);
    [
        (start_s - MARGIN_S).max(0.0),
        (profile.settled_s() + MARGIN_S).min(duration_s),
    ]
}

/// Each place at which `signal` follows `profile` or its mirror image within the tolerance, the best
/// first; or else the best alone.
pub fn matches_anywhere(signal: &Sampled, profile: &Profile, duration_s: f64) -> Vec<Match> {
    let start_s = profile.start_s().unwrap_or(0.0);
    // Whole steps from the log's time 0, so that a log on the scenario's clock stays on it.
    let earliest_s = ((signal.start_s - start_s) / SHIFT_STEP_S).floor() * SHIFT_STEP_S;
    let shifts_s = [earliest_s, signal.end_s() - start_s];
    matches(
        signal,
        profile,
        active_window_s(profile, duration_s),
        shifts_s,
    )
}

/// The same over `window_s` of the profile, and among `shifts_s`.
pub fn matches(
    signal: &Sampled,
    profile: &Profile,
    window_s: [f64; 2],
    [earliest_s, latest_s]: [f64; 2],
) -> Vec<Match> {
    let staged = sample(profile, window_s);
    let power: f64 = staged.iter().map(|[_, value]| value * value).sum();
    let accepted = power * TOLERANCE_SHARE * TOLERANCE_SHARE;
    let (mut found, mut least, mut was_accepted) = (Vec::<Match>::new(), f64::INFINITY, false);
    for step in 0..=((latest_s - earliest_s) / SHIFT_STEP_S) as usize {
        let shift_s = earliest_s + step as f64 * SHIFT_STEP_S;
        let [mut direct, mut mirrored] = [0.0_f64; 2];
        for [time_s, value] in staged {
            let logged = signal.at(time_s + shift_s);
            direct += (logged - value) * (logged - value);
            mirrored += (logged + value) * (logged + value);
            if direct.min(mirrored) > least.max(accepted) {
                break;
            }
        }
        let squares = direct.min(mirrored);
        // Without power, the log stopped before the profile began.
        let error_share = if power == 0.0 {
            1.0
        } else {
            (squares / power).sqrt()
        };
        let is_accepted = error_share <= TOLERANCE_SHARE;
        let own = Match {
            error_share,
            shift_s,
        };
        match found.last_mut() {
            Some(last) if is_accepted && !was_accepted && last.error_share <= TOLERANCE_SHARE => {
                found.push(own)
            }
            Some(last) if (is_accepted || squares < least) && error_share < last.error_share => {
                *last = own
            }
            Some(_) => {}
            None => found.push(own),
        }
        (least, was_accepted) = (least.min(squares), is_accepted);
    }
    found.sort_by(|a, b| a.error_share.total_cmp(&b.error_share));
    found
}
