//! Arithmetic that is the same on one number and on a vector of them.

use std::marker::PhantomData;
use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{Select, Simd, SimdFloat};

use super::{Integrated, PerLane};

/// Too small to change any sum that it enters, while its square is still a normal `f32`.
const NEGLIGIBLE: f64 = 1e-18;

/// One number per lane. An `f64` operand is rounded to the lanes' precision.
pub trait Real:
    Copy
    + Send
    + PerLane
    + Integrated
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// `value` in every lane.
    fn constant(self, value: f64) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    /// `then` where `self < limit`, else `otherwise`.
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;

    /// The larger; a NaN in `self` is kept.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        self.if_below(floor, floor, self)
    }

    /// The smaller; a NaN in `self` is kept.
    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        ceiling.if_below(self, ceiling, self)
    }

    #[inline(always)]
    fn floored(self, floor: f64) -> Self {
        self.at_least(self.constant(floor))
    }

    #[inline(always)]
    fn capped(self, ceiling: f64) -> Self {
        self.at_most(self.constant(ceiling))
    }

    /// Limited to `±limit`.
    #[inline(always)]
    fn within(self, limit: Self) -> Self {
        self.at_least(-limit).at_most(limit)
    }

    #[inline(always)]
    fn reciprocal(self) -> Self {
        self.constant(1.0) / self
    }

    /// Zero where the magnitude is below `threshold`.
    #[inline(always)]
    fn zero_below(self, threshold: f64) -> Self {
        // A plain selection would compile to a masked store, which is slow on AMD processors.
        let (size, zero) = (self.abs(), self.constant(0.0));
        self - size.if_below(self.constant(threshold), self, zero)
    }
}

/// The precision of a lane.
pub trait Element: Copy {
    /// Whether states of this precision can decay into subnormal numbers within a run.
    const UNDERFLOWS: bool;
    fn rounded(value: f64) -> Self;
}

impl Element for f32 {
    const UNDERFLOWS: bool = true;
    #[inline(always)]
    fn rounded(value: f64) -> Self {
        value as f32
    }
}

impl Element for f64 {
    const UNDERFLOWS: bool = false;
    #[inline(always)]
    fn rounded(value: f64) -> Self {
        value
    }
}

/// One number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scalar<T>(pub T);

/// A SIMD vector.
#[derive(Clone, Copy)]
pub struct Vector<S, V>(pub V, PhantomData<S>);

/// Two of a kind, side by side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Both<R>(pub R, pub R);

impl<S, V> Vector<S, V> {
    #[inline(always)]
    pub fn new(vector: V) -> Self {
        Self(vector, PhantomData)
    }
}

macro_rules! operator {
    ($trait:ident $method:ident $op:tt) => {
        impl<T: $trait<Output = T>> $trait for Scalar<T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0 $op other.0)
            }
        }
        impl<T: Element + $trait<Output = T>> $trait<f64> for Scalar<T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                Self(self.0 $op T::rounded(other))
            }
        }
        impl<S: Simd, V: SimdFloat<S>> $trait for Vector<S, V> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(self.0 $op other.0)
            }
        }
        impl<S: Simd, V: SimdFloat<S, Element: Element>> $trait<f64> for Vector<S, V> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self $op self.constant(other)
            }
        }
        impl<R: Real> $trait for Both<R> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0 $op other.0, self.1 $op other.1)
            }
        }
        impl<R: Real> $trait<f64> for Both<R> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self $op self.constant(other)
            }
        }
    };
}

operator!(Add add +);
operator!(Sub sub -);
operator!(Mul mul *);
operator!(Div div /);

#[inline(always)]
fn flushed<R: Real, E: Element>(state: R) -> R {
    if E::UNDERFLOWS {
        state.zero_below(NEGLIGIBLE)
    } else {
        state
    }
}

impl<T: Neg<Output = T>> Neg for Scalar<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<T: Copy> PerLane for Scalar<T> {
    fn take_lane(&mut self, from: &Self, _lane: usize, _cars: usize) {
        *self = *from;
    }
}

macro_rules! scalar {
    ($type:ty) => {
        impl Real for Scalar<$type> {
            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                Self(<$type>::rounded(value))
            }
            #[inline(always)]
            fn abs(self) -> Self {
                Self(self.0.abs())
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }
            #[inline(always)]
            fn copysign(self, sign: Self) -> Self {
                Self(self.0.copysign(sign.0))
            }
            #[inline(always)]
            fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
                if self.0 < limit.0 { then } else { otherwise }
            }
        }

        impl Integrated for Scalar<$type> {
            #[inline(always)]
            fn add_scaled(&mut self, rate: &Self, time_s: f64) {
                *self = *self + *rate * time_s;
            }
            #[inline(always)]
            fn flush(&mut self) {
                *self = flushed::<_, $type>(*self);
            }
        }
    };
}

scalar!(f32);
scalar!(f64);

impl<S: Simd, V: SimdFloat<S>> Neg for Vector<S, V> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.0)
    }
}

impl<S: Simd, V: SimdFloat<S>> PerLane for Vector<S, V> {
    fn take_lane(&mut self, from: &Self, lane: usize, cars: usize) {
        let width = V::LEN / cars;
        let span = lane * width..(lane + 1) * width;
        self.0.as_mut_slice()[span.clone()].copy_from_slice(&from.0.as_slice()[span]);
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Element>> Integrated for Vector<S, V> {
    #[inline(always)]
    fn add_scaled(&mut self, rate: &Self, time_s: f64) {
        *self = *self + *rate * time_s;
    }
    #[inline(always)]
    fn flush(&mut self) {
        *self = flushed::<_, V::Element>(*self);
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Element>> Real for Vector<S, V> {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::new(V::splat(self.0.token(), V::Element::rounded(value)))
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self::new(self.0.abs())
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::new(self.0.sqrt())
    }
    #[inline(always)]
    fn copysign(self, sign: Self) -> Self {
        Self::new(self.0.copysign(sign.0))
    }
    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self::new(self.0.simd_lt(limit.0).select(then.0, otherwise.0))
    }
    // On x86 alone, the instructions return their second operand for NaN and for equal values,
    // exactly as a comparison and a selection do.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        Self::new(floor.0.max(self.0))
    }
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        Self::new(ceiling.0.min(self.0))
    }
}

impl<R: Real> Neg for Both<R> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl<R: Real> PerLane for Both<R> {
    fn take_lane(&mut self, from: &Self, lane: usize, cars: usize) {
        self.0.take_lane(&from.0, lane, cars);
        self.1.take_lane(&from.1, lane, cars);
    }
}

impl<R: Real> Integrated for Both<R> {
    #[inline(always)]
    fn add_scaled(&mut self, rate: &Self, time_s: f64) {
        self.0.add_scaled(&rate.0, time_s);
        self.1.add_scaled(&rate.1, time_s);
    }
    #[inline(always)]
    fn flush(&mut self) {
        self.0.flush();
        self.1.flush();
    }
}

impl<R: Real> Real for Both<R> {
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        Self(self.0.at_least(floor.0), self.1.at_least(floor.1))
    }
    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        Self(self.0.at_most(ceiling.0), self.1.at_most(ceiling.1))
    }
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self(self.0.constant(value), self.1.constant(value))
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt(), self.1.sqrt())
    }
    #[inline(always)]
    fn copysign(self, sign: Self) -> Self {
        Self(self.0.copysign(sign.0), self.1.copysign(sign.1))
    }
    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self(
            self.0.if_below(limit.0, then.0, otherwise.0),
            self.1.if_below(limit.1, then.1, otherwise.1),
        )
    }
}
