//! Physical quantities in Q16.16.
//!
//! The operators saturate at ±32768 and round half away from zero, so negating the operands
//! negates the result exactly. The operators of `fixed` wrap and round down, which would make a
//! left turn differ from a right turn.

use core::hint::cold_path;
use core::marker::PhantomData;
use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use fixed::types::{I16F16, I32F32};

/// The representation of every signal.
pub type Fix = I16F16;
/// The representation of nameplate figures and of calibration values on their way in and out.
pub type Wide = I32F32;

/// A branch that is never taken costs less than a clamp, and there are hundreds in a tick.
#[inline]
fn saturate(bits: i64) -> Fix {
    if bits as i32 as i64 == bits {
        return Fix::from_bits(bits as i32);
    }
    cold_path();
    rail(bits < 0)
}

#[cold]
#[inline(never)]
fn rail(negative: bool) -> Fix {
    crate::saturation::record();
    Fix::from_bits(if negative { -i32::MAX } else { i32::MAX })
}

/// For a sum or difference with `first`, which can overflow only on that operand's side.
#[inline]
fn or_rail(result: Option<Fix>, first: Fix) -> Fix {
    match result {
        Some(value) => value,
        None => {
            cold_path();
            rail(first.is_negative())
        }
    }
}

#[inline]
const fn widen(value: Fix) -> i64 {
    value.to_bits() as i64
}

/// On an ECU this and the next three are calls, which saves a quarter of the flash.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
fn sum(a: Fix, b: Fix) -> Fix {
    or_rail(a.checked_add(b), a)
}

#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
fn difference(a: Fix, b: Fix) -> Fix {
    or_rail(a.checked_sub(b), a)
}

#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
fn product(a: Fix, b: Fix) -> Fix {
    let exact = widen(a) * widen(b);
    saturate((exact + (1 << 15) + (exact >> 63)) >> 16)
}

/// A quotient `q` within `(1 + q²) / 16384`. Division by zero gives the rail on the dividend's side.
///
/// A Cortex-M4 divides 32 bits in one instruction and 64 in a hundred, so the dividend is scaled up
/// as far as 32 bits allow, and the divisor down by the rest.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
fn quotient(a: Fix, b: Fix) -> Fix {
    let (dividend, divisor) = (a.to_bits().unsigned_abs(), b.to_bits().unsigned_abs());
    let up = (dividend | 0x8000).leading_zeros();
    let magnitude = match (dividend << up).checked_div(divisor >> (Fix::FRAC_NBITS - up)) {
        Some(bits) => bits as i64,
        None if dividend == 0 => 0,
        None => i64::MAX,
    };
    saturate(if a.is_negative() == b.is_negative() {
        magnitude
    } else {
        -magnitude
    })
}

/// A quantity with a unit.
pub trait Unit: Copy {
    /// Attaches the unit.
    fn from_fix(value: Fix) -> Self;
    /// Drops the unit.
    fn fix(self) -> Fix;
}

macro_rules! units {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub Fix);

        impl $name {
            /// Nothing.
            pub const ZERO: Self = Self(Fix::ZERO);

            /// From a decimal literal. For constants only: it parses, and panics on bad text.
            pub const fn lit(text: &str) -> Self {
                Self(Fix::lit(text))
            }

            /// The magnitude.
            #[inline]
            pub fn abs(self) -> Self {
                self.max(-self)
            }

            /// The square root of the number, within 0.004; 0 for a negative one.
            #[cfg_attr(target_os = "none", inline(never))]
            #[cfg_attr(not(target_os = "none"), inline)]
            pub fn root(self) -> Ratio {
                let bits = self.0.to_bits().max(0).cast_unsigned();
                Ratio(Fix::from_bits((bits.isqrt() << 8).cast_signed()))
            }

            /// 1, 0 or −1.
            #[inline]
            pub fn sign(self) -> i32 {
                self.0.to_bits().signum()
            }

            /// Limited to `low..=high`; `high` wins if they cross.
            #[inline]
            pub fn within(self, low: Self, high: Self) -> Self {
                self.max(low).min(high)
            }

            /// Limited to `-bound..=bound`.
            #[inline]
            pub fn limit(self, bound: Self) -> Self {
                self.within(-bound, bound)
            }

            /// What lies outside `-band..=band`.
            #[inline]
            pub fn beyond(self, band: Self) -> Self {
                self - self.limit(band)
            }

            /// One step of a first-order low-pass filter: covers `share` of the way to `target`.
            #[inline]
            pub fn approach(&mut self, target: Self, share: Ratio) {
                *self += (target - *self) * share;
            }

            /// Follows `value` upwards at once, and downwards by `share` of the way.
            #[cfg_attr(target_os = "none", inline(never))]
            #[cfg_attr(not(target_os = "none"), inline)]
            pub fn hold_peak(&mut self, value: Self, share: Ratio) {
                self.approach(value, share);
                *self = (*self).max(value);
            }

            /// 0 at `start`, 1 at `end`, linear between and held outside.
            #[cfg_attr(target_os = "none", inline(never))]
            #[cfg_attr(not(target_os = "none"), inline)]
            pub fn ramp(self, start: Self, end: Self) -> Ratio {
                let (along, span) = (self - start, end - start);
                if (along > Self::ZERO) != (span > Self::ZERO) {
                    Ratio::ZERO
                } else if along.abs() >= span.abs() {
                    Ratio::ONE
                } else {
                    along / span
                }
            }
        }

        impl Unit for $name {
            #[inline]
            fn from_fix(value: Fix) -> Self {
                Self(value)
            }
            #[inline]
            fn fix(self) -> Fix {
                self.0
            }
        }

        impl Add for $name {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self {
                Self(sum(self.0, other.0))
            }
        }

        impl Sub for $name {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                Self(difference(self.0, other.0))
            }
        }

        impl AddAssign for $name {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl SubAssign for $name {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }

        impl Neg for $name {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                Self(or_rail(self.0.checked_neg(), Fix::ZERO))
            }
        }

        impl Mul<Ratio> for $name {
            type Output = Self;
            #[inline]
            fn mul(self, factor: Ratio) -> Self {
                Self(product(self.0, factor.0))
            }
        }

        impl Mul<i32> for $name {
            type Output = Self;
            #[inline]
            fn mul(self, count: i32) -> Self {
                Self(saturate(widen(self.0) * i64::from(count)))
            }
        }

        impl Div for $name {
            type Output = Ratio;
            #[inline]
            fn div(self, other: Self) -> Ratio {
                Ratio(quotient(self.0, other.0))
            }
        }

        /// Rounds towards zero; a count under 1 is taken as 1.
        impl Div<i32> for $name {
            type Output = Self;
            #[inline]
            fn div(self, count: i32) -> Self {
                Self(Fix::from_bits(self.0.to_bits() / count.max(1)))
            }
        }
    )*};
}

units! {
    /// A pure number: slip, valve opening, share.
    Ratio;
    /// m/s.
    Speed;
    /// m/s².
    Acceleration;
    /// bar.
    Pressure;
    /// N·m at a wheel, positive when it drives.
    Torque;
    /// Degrees, positive to the left.
    Angle;
    /// Degrees per second, positive to the left.
    YawRate;
}

impl Ratio {
    /// The whole.
    pub const ONE: Self = Self(Fix::ONE);
}

/// Control periods in a second. Time is counted in ticks, since 0.005 is not exact in Q16.16.
pub(crate) const TICKS_PER_S: i32 = 1_000_000 / crate::PERIOD_US as i32;

/// The number of whole ticks in a duration.
pub(crate) const fn ticks(milliseconds: i32) -> i32 {
    milliseconds * TICKS_PER_S / 1000
}

/// Counts the ticks in a row for which `condition` holds, up to `most`.
#[inline]
pub(crate) fn count_while(condition: bool, count: i32, most: i32) -> i32 {
    if condition { (count + 1).min(most) } else { 0 }
}

/// Counts up while `evidence` holds and twice as fast down while not. True from `needed` on.
#[inline]
pub(crate) fn accumulate(count: &mut i16, evidence: bool, needed: i32) -> bool {
    *count = if evidence {
        count.saturating_add(1)
    } else {
        (*count - 2).max(0)
    };
    i32::from(*count) >= needed
}

const RADIANS_PER_DEGREE: Fix = Fix::lit("0.01745329");
const DEGREES_PER_RADIAN: Fix = Fix::lit("57.29578");

impl Acceleration {
    /// The speed gained in one tick.
    #[inline]
    pub(crate) fn over_tick(self) -> Speed {
        Speed(self.0) / TICKS_PER_S
    }

    /// The speed gained in so many seconds.
    #[inline]
    pub(crate) fn over(self, seconds: Ratio) -> Speed {
        Speed(self.0) * seconds
    }

    /// The yaw rate of a steady turn with this lateral acceleration.
    #[inline]
    pub(crate) fn turn_rate(self, per_speed: Gain<Ratio, Speed>) -> YawRate {
        YawRate(product(product(self.0, DEGREES_PER_RADIAN), per_speed.0))
    }
}

impl Angle {
    #[inline]
    pub(crate) fn radians(self) -> Ratio {
        Ratio(product(self.0, RADIANS_PER_DEGREE))
    }

    /// Sine and cosine, within 0.001 up to ±45°.
    #[inline]
    pub(crate) fn sin_cos(self) -> (Ratio, Ratio) {
        let x = self.radians();
        let square = x * x;
        let sin = x - x * square * (Ratio::ONE - square / 20) / 6;
        let cos = Ratio::ONE - square * (Ratio::ONE - square / 12) / 2;
        (sin, cos)
    }

    /// The arctangent, within 0.2° up to ±45° and held beyond.
    #[inline]
    pub(crate) fn atan(tangent: Ratio) -> Self {
        /// Under this the tangent is the angle within 0.003°.
        const SMALL: Ratio = Ratio::lit("0.05");
        const CUBIC: Ratio = Ratio::lit("0.3085");
        const QUINTIC: Ratio = Ratio::lit("0.0949");
        if tangent.abs() < SMALL {
            return Self(DEGREES_PER_RADIAN) * tangent;
        }
        let x = tangent.limit(Ratio::ONE);
        let square = x * x;
        Self(DEGREES_PER_RADIAN) * (x - x * square * (CUBIC - square * QUINTIC))
    }
}

/// The acceleration of a velocity that turns.
impl Mul<YawRate> for Speed {
    type Output = Acceleration;
    #[inline]
    fn mul(self, rate: YawRate) -> Acceleration {
        Acceleration(product(self.0, product(rate.0, RADIANS_PER_DEGREE)))
    }
}

/// So much `Out` for each unit of `In`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Gain<Out, In>(Fix, PhantomData<fn(In) -> Out>);

impl<Out: Unit, In: Unit> Unit for Gain<Out, In> {
    #[inline]
    fn from_fix(value: Fix) -> Self {
        Self(value, PhantomData)
    }
    #[inline]
    fn fix(self) -> Fix {
        self.0
    }
}

impl<Out: Unit, In: Unit> Mul<In> for Gain<Out, In> {
    type Output = Out;
    #[inline]
    fn mul(self, input: In) -> Out {
        Out::from_fix(product(self.0, input.fix()))
    }
}

impl<Out: Unit, In: Unit> Gain<Out, In> {
    /// From a decimal literal, for constants.
    pub const fn lit(text: &str) -> Self {
        Self(Fix::lit(text), PhantomData)
    }

    /// The gain that turns `input` into `output`.
    #[inline]
    pub fn of(output: Out, input: In) -> Self {
        Self::from_fix(quotient(output.fix(), input.fix()))
    }
}

#[cfg(test)]
mod tests;
