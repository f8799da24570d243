//! A quick sine, for test inputs and noise.

use std::f64::consts::TAU;

/// The sine of `turns` ≥ 0, within 1e-13. It runs at every plant step, where `libm` would take a
/// twentieth of the whole loop.
#[inline]
pub fn sine(turns: f64) -> f64 {
    // Adding this leaves no bits for a fraction, so the last bit tells an odd number.
    const ROUNDER: f64 = (1u64 << 52) as f64;
    let half_turns = 2.0 * turns + ROUNDER;
    let angle = TAU * (turns - 0.5 * (half_turns - ROUNDER));
    let square = angle * angle;
    // Taylor's series to the 17th power, summed in pairs to keep the dependency chain short.
    const TERMS: [f64; 9] = {
        let (mut terms, mut power) = ([1.0; 9], 2);
        while power < 18 {
            terms[power / 2] = -terms[power / 2 - 1] / (power * (power + 1)) as f64;
            power += 2;
        }
        terms
    };
    let (fourth, pair) = (square * square, |at: usize| {
        TERMS[at] + TERMS[at + 1] * square
    });
    let eighth = fourth * fourth;
    let series =
        (pair(0) + pair(2) * fourth) + ((pair(4) + pair(6) * fourth) + TERMS[8] * eighth) * eighth;
    f64::from_bits((angle * series).to_bits() ^ (half_turns.to_bits() << 63))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sine_is_within_its_stated_error() {
        for turns in (0..4000).map(|step| f64::from(step) * 0.00125) {
            assert!((sine(turns) - libm::sin(TAU * turns)).abs() < 1e-13);
        }
    }
}
