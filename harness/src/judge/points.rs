//! Figures of a plain list of values or points.

/// The least and the most, passing over NaN. Without values they are infinite, and reversed.
pub fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let widen = |[least, most]: [f64; 2], value| [least.min(value), most.max(value)];
    values.fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

/// The slope of the least-squares line through at least three `points`.
pub fn slope(points: &[[f64; 2]]) -> Option<f64> {
    let mean =
        |axis: usize| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64;
    let means = [mean(0), mean(1)];
    let moment = |axis: usize| -> f64 {
        points
            .iter()
            .map(|point| (point[0] - means[0]) * (point[axis] - means[axis]))
            .sum()
    };
    (points.len() >= 3 && moment(0) > 0.0).then(|| moment(1) / moment(0))
}
