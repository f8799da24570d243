//! Physical quantities in Q16.16.
//!
//! The operators saturate at ±32768 and round half away from zero, so negating the operands
//! negates the result exactly. The operators of `fixed` wrap and round down, which would make a
//! left turn differ from a right turn.

use core::marker::PhantomData;
use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use fixed::types::{I16F16, I32F32};

/// The representation of every signal.
pub type Fix = I16F16;
/// The representation of nameplate figures and of calibration values on their way in and out.
pub type Wide = I32F32;

const RAIL: i64 = i32::MAX as i64;

#[inline]
const fn saturate(bits: i64) -> Fix {
    let bits = if bits > RAIL { RAIL } else { bits };
    Fix::from_bits(if bits < -RAIL { -RAIL } else { bits } as i32)
}

#[inline]
const fn widen(value: Fix) -> i64 {
    value.to_bits() as i64
}

#[inline]
const fn product(a: Fix, b: Fix) -> Fix {
    let exact = widen(a) * widen(b);
    saturate((exact + (1 << 15) + (exact >> 63)) >> 16)
}

/// Rounds towards zero. Division by zero gives the rail on the side of the dividend.
#[inline]
const fn quotient(a: Fix, b: Fix) -> Fix {
    saturate(match (widen(a) << 16).checked_div(widen(b)) {
        Some(bits) => bits,
        None => widen(a).signum() * RAIL,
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
                Self(self.0.saturating_abs())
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

            /// 0 at `start`, 1 at `end`, linear between and held outside.
            #[inline]
            pub fn ramp(self, start: Self, end: Self) -> Ratio {
                ((self - start) / (end - start)).within(Ratio::ZERO, Ratio::ONE)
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
                Self(saturate(widen(self.0) + widen(other.0)))
            }
        }

        impl Sub for $name {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                Self(saturate(widen(self.0) - widen(other.0)))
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
                Self(self.0.saturating_neg())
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
    /// Degrees, positive to the left.
    Angle;
    /// Degrees per second, positive to the left.
    YawRate;
}

impl Ratio {
    /// The whole.
    pub const ONE: Self = Self(Fix::ONE);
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
