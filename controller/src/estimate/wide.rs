//! Q32.32 arithmetic for the Kalman filters, whose variances span ten orders of magnitude.
//!
//! The filters limit their states and variances, which keeps every term under a million. So there
//! is no need to saturate.

use crate::units::Wide;

/// `sum + a · b`.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
pub fn plus(sum: Wide, a: Wide, b: Wide) -> Wide {
    sum.wrapping_add(a.wrapping_mul(b))
}

/// `sum − a · b`.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
pub fn minus(sum: Wide, a: Wide, b: Wide) -> Wide {
    sum.wrapping_sub(a.wrapping_mul(b))
}

/// `a · b`, rounded towards zero, so that negating either negates it exactly.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
pub fn times(a: Wide, b: Wide) -> Wide {
    let exact = i128::from(a.to_bits()) * i128::from(b.to_bits());
    Wide::from_bits((exact / (1 << Wide::FRAC_NBITS)) as i64)
}

/// One over a positive value, by a 64-bit division; that of `Wide` takes 128 bits.
#[inline]
pub fn reciprocal(value: Wide) -> Wide {
    Wide::from_bits(((1_i64 << 62) / value.to_bits().max(1)).saturating_mul(4))
}
