//! Elementary functions from additions and multiplications alone, equal on every platform.
//!
//! The polynomials are minimax fits, summed in pairs to shorten the dependency chain. Odd and
//! even symmetry is exact.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::Real;

/// `c[0] + c[1]·x + c[2]·x² + c[3]·x³`.
#[inline(always)]
fn cubic<R: Real>(x: R, c: [f64; 4]) -> R {
    (x * c[1] + c[0]) + (x * x) * (x * c[3] + c[2])
}

/// `c[0] + c[1]·x + … + c[5]·x⁵`.
#[inline(always)]
fn quintic<R: Real>(x: R, c: [f64; 6]) -> R {
    let x2 = x * x;
    (x * c[1] + c[0]) + x2 * (x * c[3] + c[2]) + (x2 * x2) * (x * c[5] + c[4])
}

/// Within 2e-5 everywhere, and with no step at 1, where it changes sides.
#[inline(always)]
pub fn atan<R: Real>(x: R) -> R {
    const C: [f64; 4] = [-0.33157878, 0.18383035, -0.08925303, 0.02239963];
    let size = x.abs();
    let ratio = size.at_most(size.reciprocal());
    let square = ratio * ratio;
    let angle = ratio + (ratio * square) * cubic(square, C);
    size.if_below(x.constant(1.0), angle, x.constant(FRAC_PI_2) - angle)
        .copysign(x)
}

/// Within 4e-7 for |x| ≤ 1.5π.
#[inline(always)]
pub fn sin<R: Real>(x: R) -> R {
    const C: [f64; 4] = [
        -0.16666657096,
        0.008333017291,
        -0.00019806615159,
        2.6000546746e-6,
    ];
    let folded = x.at_most(x.constant(PI) - x).at_least(x.constant(-PI) - x);
    let square = folded * folded;
    folded + (folded * square) * cubic(square, C)
}

/// Within 8e-7 for |x| ≤ π, and exactly 1 at 0.
#[inline(always)]
pub fn cos<R: Real>(x: R) -> R {
    const C: [f64; 6] = [
        -0.49999992498,
        0.041666517944,
        -0.0013887905997,
        2.4771643669e-5,
        -2.709348561e-7,
        1.7290614079e-9,
    ];
    let square = x * x;
    square * quintic(square, C) + 1.0
}

/// The same direction within ±π, in lanes whose numbers have `DIGITS` binary digits.
#[inline(always)]
pub fn wrapped<const DIGITS: u32, R: Real>(angle: R) -> R {
    // Adding this leaves no bits for a fraction, which rounds to the nearest whole number.
    let rounder = 1.5 * (1u64 << (DIGITS - 1)) as f64;
    angle - ((angle * (1.0 / TAU) + rounder) - rounder) * TAU
}

/// `sin(factor·atan x)` for a factor of any size, in `f32` lanes.
#[inline(always)]
pub fn sin_atan<R: Real>(factor: R, x: R) -> R {
    sin(wrapped::<{ f32::MANTISSA_DIGITS }, R>(factor * atan(x)))
}

/// Within 1e-5 of its value for |x| ≤ 5, and within 4e-6 for any negative x.
#[inline(always)]
pub fn exp<R: Real>(x: R) -> R {
    const TAYLOR: [f64; 6] = [1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0];
    let mut power = quintic(x.floored(-20.0) * (1.0 / 32.0), TAYLOR);
    for _ in 0..5 {
        power = power * power;
    }
    power
}

#[cfg(test)]
mod tests {
    use super::super::real::Scalar;
    use super::*;

    fn worst(
        ours: fn(Scalar<f32>) -> Scalar<f32>,
        error: impl Fn(f64, f64) -> f64,
        range: [f64; 2],
    ) -> f64 {
        let at = |i| (range[0] + (range[1] - range[0]) * f64::from(i) / 1e5) as f32;
        (0..=100_000)
            .map(at)
            .map(|x| error(x.into(), ours(Scalar(x)).0.into()).abs())
            .fold(0.0, f64::max)
    }

    #[test]
    fn errors_are_as_stated() {
        for range in [[-3.0, 3.0], [-1e4, 1e4]] {
            assert!(worst(atan, |x, y| y - libm::atan(x), range) < 2e-5);
        }
        assert!(worst(sin, |x, y| y - libm::sin(x), [-1.5 * PI, 1.5 * PI]) < 4e-7);
        assert!(worst(cos, |x, y| y - libm::cos(x), [-PI, PI]) < 8e-7);
        assert!(worst(exp, |x, y| y / libm::exp(x) - 1.0, [-5.0, 5.0]) < 1e-5);
        assert!(worst(exp, |x, y| y - libm::exp(x), [-400.0, 0.0]) < 4e-6);
    }

    #[test]
    fn wrapping_removes_whole_turns() {
        for turns in [-40.0, -1.0, 0.0, 3.0] {
            let angle = wrapped::<{ f64::MANTISSA_DIGITS }, _>(Scalar(turns * TAU + 3.0));
            assert!((angle.0 - 3.0).abs() < 1e-12);
        }
    }
}
