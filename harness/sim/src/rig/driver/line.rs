//! A path as straight segments, and where a point lies against it.

/// A path that ends this near its start is a lap.
const LAP_GAP_M: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
struct Segment {
    start_m: [f64; 2],
    direction: [f64; 2],
    length_m: f64,
}

impl Segment {
    /// How far along it and how far to its left `point_m` lies.
    #[inline]
    fn place(&self, point_m: [f64; 2]) -> [f64; 2] {
        let [x, y] = [point_m[0] - self.start_m[0], point_m[1] - self.start_m[1]];
        let [cos, sin] = self.direction;
        [cos * x + sin * y, cos * y - sin * x]
    }
}

/// It runs straight on before its start and after its end, unless it ends where it has been.
#[derive(Clone, Debug)]
pub struct Polyline {
    segments: Vec<Segment>,
    /// The segment that follows the last.
    lap_from: Option<usize>,
}

impl Polyline {
    /// At least two points, no two in a row alike.
    pub fn new(points_m: &[[f64; 2]]) -> Self {
        let segment = |pair: &[[f64; 2]]| {
            let [x, y] = [0, 1].map(|axis| pair[1][axis] - pair[0][axis]);
            let length_m = (x * x + y * y).sqrt();
            Segment {
                start_m: pair[0],
                direction: [x / length_m, y / length_m],
                length_m,
            }
        };
        let segments: Vec<Segment> = points_m.windows(2).map(segment).collect();
        let end_m = points_m[points_m.len() - 1];
        let lap_from = segments[..segments.len() - 1].iter().position(|segment| {
            let [along_m, left_m] = segment.place(end_m);
            along_m.abs() + left_m.abs() < LAP_GAP_M
        });
        Self { segments, lap_from }
    }

    /// Moves the segment `at` on to the one beside `point_m`, and returns how far to the left
    /// the point is. It never goes back, so a path may cross itself.
    #[inline]
    pub fn follow(&self, at: &mut usize, point_m: [f64; 2]) -> f64 {
        let mut here = &self.segments[*at];
        let mut place = here.place(point_m);
        for _ in 0..self.segments.len() {
            let after = Some(*at + 1).filter(|&next| next < self.segments.len());
            let Some(next) = after.or(self.lap_from) else {
                break;
            };
            let next_place = self.segments[next].place(point_m);
            // The two segments share the bisector of their corner.
            if place[0] < 0.0 || place[0] - here.length_m + next_place[0] < 0.0 {
                break;
            }
            (*at, here, place) = (next, &self.segments[next], next_place);
        }
        place[1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_measured_against_the_nearer_leg_and_a_lap_starts_again() {
        let square = [
            [0.0, 0.0],
            [10.0, 0.0],
            [10.0, 10.0],
            [0.0, 10.0],
            [0.0, 0.0],
        ];
        let (line, mut at) = (Polyline::new(&square), 0);
        for (point_m, left_m, segment) in [
            ([-5.0, -1.0], -1.0, 0),
            ([8.0, 1.0], 1.0, 0),
            ([9.5, 1.0], 0.5, 1),
            ([5.0, 12.0], -2.0, 2),
            ([1.0, 5.0], 1.0, 3),
            ([5.0, 0.25], 0.25, 0),
        ] {
            assert_eq!((line.follow(&mut at, point_m), at), (left_m, segment));
        }
    }
}
