//! Where each wheel is, and which brake circuit serves it.

pub const FL: usize = 0;
pub const FR: usize = 1;
pub const RL: usize = 2;
pub const RR: usize = 3;

/// The front and the rear wheel of a diagonal circuit.
pub const fn wheels_of(circuit: usize) -> [usize; 2] {
    if circuit == 0 { [FL, RR] } else { [FR, RL] }
}

pub const fn is_front(wheel: usize) -> bool {
    wheel < RL
}

/// 0 at the front, 1 at the rear.
pub const fn axle(wheel: usize) -> usize {
    wheel / 2 % 2
}

/// The other wheel of the same axle.
pub const fn opposite(wheel: usize) -> usize {
    (wheel ^ 1) % 4
}

/// A quantity that is positive to the left, made positive towards this wheel's side.
pub fn towards<T: core::ops::Neg<Output = T>>(wheel: usize, leftward: T) -> T {
    if wheel.is_multiple_of(2) {
        leftward
    } else {
        -leftward
    }
}

/// One value for each wheel.
#[inline(always)]
pub fn each_wheel<T>(mut value: impl FnMut(usize) -> T) -> [T; 4] {
    [value(FL), value(FR), value(RL), value(RR)]
}

/// The least that two wheels agree on.
#[inline]
pub fn second_least<T: Copy + Ord>([fl, fr, rl, rr]: [T; 4]) -> T {
    fl.min(fr).max(rl.min(rr)).min(fl.max(fr).min(rl.max(rr)))
}
