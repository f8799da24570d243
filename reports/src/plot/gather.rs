//! Thins the points of a long run while they are gathered, so that a series takes little memory.

use super::thin::{Point, scattered};

/// A series of up to this many points is whole: 80 s at the standard period.
pub const MOST_GATHERED: usize = 1 << 14;
/// A longer line is cut into this many stretches, which is more than a chart has pixels.
const STRETCHES: usize = 2048;
/// The finest grid on which dots are told apart. A power of two scales them without rounding.
const CELLS_PER_UNIT: f64 = 1024.0;

/// Of each stretch of a long line, the points that reach furthest each way and the first gap. So no
/// spike is lost.
pub fn gathered_line(mut points: impl ExactSizeIterator<Item = Point>) -> Vec<Point> {
    if points.len() <= MOST_GATHERED {
        return points.collect();
    }
    let (length, mut kept) = (points.len().div_ceil(STRETCHES), Vec::new());
    while points.len() > 0 {
        let (mut extremes, mut gap) = (None, None);
        for (place, point @ [x, y]) in points.by_ref().take(length).enumerate() {
            if !(x.is_finite() && y.is_finite()) {
                gap.get_or_insert((place, point));
                continue;
            }
            let [left, right, low, high] = extremes.get_or_insert([(place, point); 4]);
            for (axis, least, most) in [(0, left, right), (1, low, high)] {
                if point[axis] < least.1[axis] {
                    *least = (place, point);
                } else if point[axis] > most.1[axis] {
                    *most = (place, point);
                }
            }
        }
        let mut chosen = Vec::from_iter(extremes.into_iter().flatten().chain(gap));
        chosen.sort_by_key(|&(place, _)| place);
        chosen.dedup_by_key(|&mut (place, _)| place);
        kept.extend(chosen.into_iter().map(|(_, point)| point));
    }
    kept
}

/// Of many positive dots of about unit size, those that are not hidden by others.
pub fn gathered_dots(dots: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut kept = Vec::new();
    for dot in dots {
        if kept.len() == MOST_GATHERED {
            kept = scattered(&kept, MOST_GATHERED / 2);
        }
        kept.push(dot.map(|at| at * CELLS_PER_UNIT));
    }
    (kept
        .into_iter()
        .map(|dot| dot.map(|at| at / CELLS_PER_UNIT)))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_its_ends_its_spikes_and_its_gaps() {
        let height = |row| match row {
            500_001 => 9.0,
            500_002 => -9.0,
            700_003 => f64::NAN,
            _ => f64::from(row % 2),
        };
        let kept = gathered_line((0..1_000_000).map(|row| [f64::from(row), height(row)]));
        assert!(kept.len() <= MOST_GATHERED && kept.is_sorted_by_key(|point| point[0]));
        for point in [
            [0.0, 0.0],
            [500_001.0, 9.0],
            [500_002.0, -9.0],
            [999_999.0, 1.0],
        ] {
            assert!(kept.contains(&point), "{point:?}");
        }
        assert!(kept.iter().any(|point| point[1].is_nan()));
    }

    #[test]
    fn a_dot_far_from_many_others_stays() {
        let cloud = || (0..50_000).map(|n| [n % 223, n % 227].map(|at| f64::from(at) / 1e3));
        let kept = gathered_dots(cloud().chain([[0.9, 0.7]]).chain(cloud()));
        assert!(kept.len() <= MOST_GATHERED && kept.contains(&[0.9, 0.7]));
    }
}
