//! A function through points, joined by straight lines and level beyond its ends.

use super::Real;

/// One straight piece: its start, length and slope.
pub type Segment<R> = [R; 3];

/// The pieces between `points`, which are `[x, y]` with rising x.
pub fn segments(points: &[[f64; 2]]) -> impl Iterator<Item = Segment<f64>> {
    points.array_windows().map(|[from, to]| {
        let length = to[0] - from[0];
        [from[0], length, (to[1] - from[1]) / length]
    })
}

/// The value at `x`, where that of the first point is `first`. Lanes cannot each look up their
/// own piece, so all are summed.
#[inline(always)]
pub fn value<R: Real>(segments: &[Segment<R>], first: R, x: R) -> R {
    let mut sum = first;
    for &[start, length, slope] in segments {
        sum = sum + slope * (x - start).floored(0.0).at_most(length);
    }
    sum
}
