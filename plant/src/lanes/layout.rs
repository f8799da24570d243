//! How wheels and cars are laid out in vectors.

use std::array::from_fn;

use fearless_simd::{f32x4, f32x8, f32x16, f64x4, prelude::*, u8x64};

use super::real::{Both, Real, Scalar, Vector};

/// What tyre and road equations need: a number per wheel, and two of them side by side.
pub trait Wheels: Copy + Send + 'static {
    /// One number per wheel.
    type Wheel: Real;
    /// Two per wheel, usually longitudinal and lateral, so that both are computed at once.
    type Pair: Real;

    /// The same four values for every car.
    fn wheels(self, values: [f64; 4]) -> Self::Wheel;
    fn join(x: Self::Wheel, y: Self::Wheel) -> Self::Pair;
    fn split(pair: Self::Pair) -> (Self::Wheel, Self::Wheel);

    #[inline(always)]
    fn all(self, value: f64) -> Self::Wheel {
        self.wheels([value; 4])
    }

    #[inline(always)]
    fn axles(self, front: f64, rear: f64) -> Self::Wheel {
        self.wheels([front, front, rear, rear])
    }

    #[inline(always)]
    fn pair(self, x: f64, y: f64) -> Self::Pair {
        Self::join(self.all(x), self.all(y))
    }

    #[inline(always)]
    fn twice(value: Self::Wheel) -> Self::Pair {
        Self::join(value, value)
    }

    #[inline(always)]
    fn swap(pair: Self::Pair) -> Self::Pair {
        let (x, y) = Self::split(pair);
        Self::join(y, x)
    }
}

/// Whole cars.
pub trait Lanes: Wheels {
    const CARS: usize;
    /// One number per car.
    type Body: Real;

    /// Runs `work` with this layout's instruction set enabled.
    fn vectorize(self, work: impl FnOnce());
    fn gather_body(self, of_car: impl Fn(usize) -> f64) -> Self::Body;
    fn gather_wheels(self, of_car: impl Fn(usize) -> [f32; 4]) -> Self::Wheel;
    fn body_of(value: &Self::Body, car: usize) -> f64;
    fn wheels_of(value: &Self::Wheel, car: usize) -> [f32; 4];
    /// Each wheel takes the value of the other wheel on its axle.
    fn across(value: Self::Wheel) -> Self::Wheel;
    /// Each wheel takes the value of the diagonally opposite one.
    fn diagonal(value: Self::Wheel) -> Self::Wheel;

    #[inline(always)]
    fn body(self, value: f64) -> Self::Body {
        self.gather_body(
            #[inline(always)]
            |_| value,
        )
    }

    /// The car's value at each of its wheels.
    #[inline(always)]
    fn spread(self, value: Self::Body) -> Self::Wheel {
        self.gather_wheels(
            #[inline(always)]
            |car| [Self::body_of(&value, car) as f32; 4],
        )
    }

    /// `(fl + fr) + (rl + rr)` at each wheel. This order keeps mirrored runs equal to the bit.
    #[inline(always)]
    fn total(value: Self::Wheel) -> Self::Wheel {
        let axle = value + Self::across(value);
        axle + Self::diagonal(axle)
    }

    /// The front left wheel's value at each wheel.
    #[inline(always)]
    fn first(self, value: Self::Wheel) -> Self::Wheel {
        self.gather_wheels(
            #[inline(always)]
            |car| [Self::wheels_of(&value, car)[0]; 4],
        )
    }

    /// A value that all wheels of a car share.
    #[inline(always)]
    fn collect(self, value: Self::Wheel) -> Self::Body {
        self.gather_body(
            #[inline(always)]
            |car| Self::wheels_of(&value, car)[0].into(),
        )
    }
}

/// One wheel, by its index, without SIMD.
#[derive(Clone, Copy)]
pub struct OneWheel(pub usize);

impl Wheels for OneWheel {
    type Wheel = Scalar<f32>;
    type Pair = Both<Scalar<f32>>;

    fn wheels(self, values: [f64; 4]) -> Self::Wheel {
        Scalar(values[self.0] as f32)
    }
    fn join(x: Self::Wheel, y: Self::Wheel) -> Self::Pair {
        Both(x, y)
    }
    fn split(pair: Self::Pair) -> (Self::Wheel, Self::Wheel) {
        (pair.0, pair.1)
    }
}

/// One car, its wheels in lanes.
#[derive(Clone, Copy)]
pub struct OneCar<S>(pub S);

impl<S: Simd> Wheels for OneCar<S> {
    type Wheel = Vector<S, f32x4<S>>;
    type Pair = Vector<S, f32x8<S>>;

    #[inline(always)]
    fn wheels(self, values: [f64; 4]) -> Self::Wheel {
        self.gather_wheels(
            #[inline(always)]
            |_| narrowed(values),
        )
    }
    #[inline(always)]
    fn join(x: Self::Wheel, y: Self::Wheel) -> Self::Pair {
        Vector::new(x.0.combine(y.0))
    }
    #[inline(always)]
    fn split(pair: Self::Pair) -> (Self::Wheel, Self::Wheel) {
        let (x, y) = pair.0.split();
        (Vector::new(x), Vector::new(y))
    }
}

impl<S: Simd> Lanes for OneCar<S> {
    const CARS: usize = 1;
    type Body = Scalar<f64>;

    #[inline(always)]
    fn vectorize(self, work: impl FnOnce()) {
        self.0.vectorize(work);
    }
    #[inline(always)]
    fn gather_body(self, of_car: impl Fn(usize) -> f64) -> Self::Body {
        Scalar(of_car(0))
    }
    #[inline(always)]
    fn gather_wheels(self, of_car: impl Fn(usize) -> [f32; 4]) -> Self::Wheel {
        Vector::new(of_car(0).simd_into(self.0))
    }
    #[inline(always)]
    fn body_of(value: &Self::Body, _car: usize) -> f64 {
        value.0
    }
    #[inline(always)]
    fn wheels_of(value: &Self::Wheel, _car: usize) -> [f32; 4] {
        value.0.to_array()
    }
    #[inline(always)]
    fn across(value: Self::Wheel) -> Self::Wheel {
        Vector::new(exchanged::<S, _, 1>(value.0))
    }
    #[inline(always)]
    fn diagonal(value: Self::Wheel) -> Self::Wheel {
        Vector::new(exchanged::<S, _, 3>(value.0))
    }
}

/// Four cars, each with its wheels in one 128-bit block.
#[derive(Clone, Copy)]
pub struct FourCars<S>(pub S);

impl<S: Simd> Wheels for FourCars<S> {
    type Wheel = Vector<S, f32x16<S>>;
    type Pair = Both<Self::Wheel>;

    #[inline(always)]
    fn wheels(self, values: [f64; 4]) -> Self::Wheel {
        self.gather_wheels(
            #[inline(always)]
            |_| narrowed(values),
        )
    }
    #[inline(always)]
    fn join(x: Self::Wheel, y: Self::Wheel) -> Self::Pair {
        Both(x, y)
    }
    #[inline(always)]
    fn split(pair: Self::Pair) -> (Self::Wheel, Self::Wheel) {
        (pair.0, pair.1)
    }
}

impl<S: Simd> Lanes for FourCars<S> {
    const CARS: usize = 4;
    type Body = Vector<S, f64x4<S>>;

    #[inline(always)]
    fn vectorize(self, work: impl FnOnce()) {
        self.0.vectorize(work);
    }
    #[inline(always)]
    fn gather_body(self, of_car: impl Fn(usize) -> f64) -> Self::Body {
        Vector::new([of_car(0), of_car(1), of_car(2), of_car(3)].simd_into(self.0))
    }
    #[inline(always)]
    fn gather_wheels(self, of_car: impl Fn(usize) -> [f32; 4]) -> Self::Wheel {
        let low = f32x4::simd_from(self.0, of_car(0)).combine(of_car(1));
        let high = f32x4::simd_from(self.0, of_car(2)).combine(of_car(3));
        Vector::new(low.combine(high))
    }
    #[inline(always)]
    fn body_of(value: &Self::Body, car: usize) -> f64 {
        value.0[car]
    }
    #[inline(always)]
    fn wheels_of(value: &Self::Wheel, car: usize) -> [f32; 4] {
        value.0.as_array().as_chunks().0[car]
    }
    #[inline(always)]
    fn spread(self, value: Self::Body) -> Self::Wheel {
        // Every block gets all four cars, and then keeps its own.
        let cars = value.0.narrow(value.0);
        let own = u8x64::from_fn(
            self.0,
            #[inline(always)]
            |byte| (byte / 16 * 4 + byte % 4) as u8,
        );
        Vector::new(cars.combine(cars).swizzle_dyn_within_blocks(own))
    }
    #[inline(always)]
    fn collect(self, value: Self::Wheel) -> Self::Body {
        let (low, high) = value.0.split();
        let ((first, second), (third, fourth)) = (low.split(), high.split());
        let cars = first.zip_low(third).zip_low(second.zip_low(fourth));
        Vector::new(cars.combine(cars).widen().0)
    }
    #[inline(always)]
    fn across(value: Self::Wheel) -> Self::Wheel {
        Vector::new(exchanged::<S, _, 1>(value.0))
    }
    #[inline(always)]
    fn diagonal(value: Self::Wheel) -> Self::Wheel {
        Vector::new(exchanged::<S, _, 3>(value.0))
    }
}

#[inline(always)]
fn narrowed(values: [f64; 4]) -> [f32; 4] {
    from_fn(|wheel| values[wheel] as f32)
}

/// Lane `i` takes lane `i ^ FLIP` of its block.
#[inline(always)]
fn exchanged<S: Simd, V: SimdBase<S, Element = f32>, const FLIP: u8>(value: V) -> V {
    let bytes = V::ByteVector::from_fn(
        value.token(),
        #[inline(always)]
        |byte| (byte as u8 % 16) ^ (4 * FLIP),
    );
    value.swizzle_dyn_within_blocks(bytes)
}
