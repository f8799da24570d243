//! Clips and thins data, in pixels, so that a chart's size does not grow with the run's length.

use std::collections::HashSet;

pub type Point = [f64; 2];

/// How far a simplified line may stray from the data, in pixels.
const TOLERANCE: f64 = 0.2;

/// The unbroken pieces of a line that lie in the box from the origin to `size`.
pub fn clipped(points: impl Iterator<Item = Point>, size: Point) -> Vec<Vec<Point>> {
    let is_inside = |p: Point| (0..2).all(|axis| (0.0..=size[axis]).contains(&p[axis]));
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    let mut previous: Option<Point> = None;
    for point in points {
        let current = Some(point).filter(|p| p[0].is_finite() && p[1].is_finite());
        let inside = is_inside(point);
        if let Some((from, to)) = previous.zip(current)
            && !(inside && is_inside(from))
            && let Some([enters, leaves]) = crossing(from, to, size)
        {
            piece.extend((!is_inside(from)).then_some(enters));
            piece.extend((!inside).then_some(leaves));
        }
        if inside {
            piece.push(point);
        } else if !piece.is_empty() {
            pieces.push(std::mem::take(&mut piece));
        }
        previous = current;
    }
    pieces.extend((!piece.is_empty()).then_some(piece));
    pieces
}

/// The part of a segment inside the box, found by moving each end to the edges it lies beyond.
fn crossing(from: Point, to: Point, size: Point) -> Option<[Point; 2]> {
    let mut ends = [from, to];
    for (axis, across) in [(0, 1), (1, 0)] {
        let [a, b] = ends;
        if a[axis].max(b[axis]) < 0.0 || a[axis].min(b[axis]) > size[axis] {
            return None;
        }
        for end in &mut ends {
            let edge = end[axis].clamp(0.0, size[axis]);
            if edge != end[axis] {
                let share = (edge - a[axis]) / (b[axis] - a[axis]);
                end[across] = a[across] + share * (b[across] - a[across]);
                end[axis] = edge;
            }
        }
    }
    Some(ends)
}

/// Drops the points that a straight line between their neighbours passes within [`TOLERANCE`].
pub fn simplified(line: &[Point]) -> Vec<Point> {
    const ANY_SLOPE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    let Some((&first, rest)) = line.split_first() else {
        return Vec::new();
    };
    let mut kept = vec![first];
    let (mut anchor, mut previous) = (first, first);
    // The slopes from the anchor that pass close to every point since.
    let mut slopes = ANY_SLOPE;
    for &point in rest {
        if point == previous {
            continue;
        }
        let goes_on = (point[0] - previous[0]) * (previous[0] - anchor[0]) > 0.0;
        let slope = (point[1] - anchor[1]) / (point[0] - anchor[0]).abs();
        if previous != anchor && !(goes_on && (slopes[0]..=slopes[1]).contains(&slope)) {
            kept.push(previous);
            (anchor, slopes) = (previous, ANY_SLOPE);
        }
        let (run, rise) = ((point[0] - anchor[0]).abs(), point[1] - anchor[1]);
        slopes = [
            slopes[0].max((rise - TOLERANCE) / run),
            slopes[1].min((rise + TOLERANCE) / run),
        ];
        previous = point;
    }
    kept.push(previous);
    kept
}

/// Reduces a line to about `most` points by keeping the lowest and highest of each column, so
/// that no spike is lost. Gaps narrower than a column close.
pub fn envelope(pieces: &[Vec<Point>], most: usize) -> Vec<Vec<Point>> {
    /// Starting a piece takes as many bytes as this many points.
    const PIECE_COST: usize = 8;
    if pieces
        .iter()
        .map(|piece| piece.len() + PIECE_COST)
        .sum::<usize>()
        <= most
    {
        return pieces.to_vec();
    }
    let apart = |a: &Point, b: &Point| (b[0] - a[0]).abs();
    // Columns divide the distance travelled sideways, which also suits lines that double back.
    let points = || pieces.iter().flatten();
    let travel: f64 = points()
        .zip(points().skip(1))
        .map(|(a, b)| apart(a, b))
        .sum();
    let column = (2.0 * travel / most as f64).max(TOLERANCE);

    let mut joined: Vec<Vec<Point>> = Vec::new();
    for piece in pieces {
        match joined.last_mut() {
            Some(last) if apart(&last[last.len() - 1], &piece[0]) < column => last.extend(piece),
            _ => joined.push(piece.clone()),
        }
    }
    let thin = |piece: &Vec<Point>| {
        let mut kept = Vec::new();
        // The ends of a long segment always stay: without them a level stretch would tilt.
        for dense in piece.chunk_by(|a, b| apart(a, b) < column) {
            kept.push(dense[0]);
            let mut travelled = 0.0;
            let same_column = |a: &Point, b: &Point| {
                travelled += apart(a, b);
                let same = travelled < column;
                travelled %= column;
                same
            };
            for points in dense.chunk_by(same_column) {
                let by_height = |&a: &usize, &b: &usize| points[a][1].total_cmp(&points[b][1]);
                let all = 0..points.len();
                let mut extremes = [all.clone().min_by(by_height), all.max_by(by_height)];
                extremes.sort_unstable();
                kept.extend(extremes.into_iter().flatten().map(|index| points[index]));
            }
            kept.push(dense[dense.len() - 1]);
        }
        simplified(&kept)
    };
    joined.iter().map(thin).collect()
}

/// At most `most` of the dots: one for each cell of the finest grid that allows it. A dot far
/// from the others always stays.
pub fn scattered(dots: &[Point], most: usize) -> Vec<Point> {
    let mut kept = dots.to_vec();
    let mut cell = 1.0;
    loop {
        let mut taken = HashSet::with_capacity(kept.len().min(most));
        kept.retain(|dot| taken.insert(dot.map(|at| (at / cell) as u16)));
        if kept.len() <= most {
            return kept;
        }
        cell *= 1.5;
    }
}

/// Rising spans, cut to `0..=width`, with those less than `gap` apart joined.
pub fn merged(spans: impl Iterator<Item = [f64; 2]>, width: f64, gap: f64) -> Vec<[f64; 2]> {
    let mut merged: Vec<[f64; 2]> = Vec::new();
    for [from, to] in spans.filter(|&[from, to]| from <= to && to >= 0.0 && from <= width) {
        let [from, to] = [from.max(0.0), to.min(width)];
        match merged.last_mut() {
            Some(last) if (last[0]..last[1] + gap).contains(&from) => last[1] = last[1].max(to),
            _ => merged.push([from, to]),
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_cut_where_it_crosses_the_edge() {
        let line = [[0.0, 5.0], [4.0, 15.0], [6.0, 15.0], [10.0, 5.0]];
        let expected = [[[0.0, 5.0], [2.0, 10.0]], [[8.0, 10.0], [10.0, 5.0]]];
        assert_eq!(clipped(line.into_iter(), [10.0, 10.0]), expected);
    }

    #[test]
    fn a_segment_with_both_ends_outside_shows_only_if_it_passes_through() {
        let through = clipped([[-5.0, 5.0], [15.0, 5.0]].into_iter(), [10.0, 10.0]);
        assert_eq!(through, [[[0.0, 5.0], [10.0, 5.0]]]);
        assert!(clipped([[-5.0, 1.0], [1.0, -5.0]].into_iter(), [10.0, 10.0]).is_empty());
    }

    #[test]
    fn simplifying_keeps_corners_and_reversals() {
        let line = [
            [0.0, 0.0],
            [1.0, 0.0],
            [5.0, 0.0],
            [3.0, 0.0],
            [2.0, 4.0],
            [1.0, 8.0],
        ];
        assert_eq!(
            simplified(&line),
            [[0.0, 0.0], [5.0, 0.0], [3.0, 0.0], [1.0, 8.0]]
        );
    }

    #[test]
    fn a_simplified_curve_stays_within_the_tolerance() {
        let wave = |n| [f64::from(n) / 10.0, 80.0 * libm::sin(f64::from(n) / 300.0)];
        let line: Vec<Point> = (0..5000).map(wave).collect();
        let kept = simplified(&line);
        assert!(kept.len() < 150, "{} points", kept.len());
        for [x, y] in line {
            let next = kept.partition_point(|p| p[0] < x).max(1);
            let ([x0, y0], [x1, y1]) = (kept[next - 1], kept[next]);
            assert!((y0 + (y1 - y0) * (x - x0) / (x1 - x0) - y).abs() <= TOLERANCE + 1e-9);
        }
    }
}
