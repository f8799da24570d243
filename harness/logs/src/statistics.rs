//! Figures of a plain list of values or points.

use statrs::distribution::{ContinuousCDF, StudentsT};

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

/// The value that `share` of `values` lie below; 0 if there are none.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    let Some(last) = values.len().checked_sub(1) else {
        return 0.0;
    };
    *(values.select_nth_unstable_by((last as f64 * share) as usize, f64::total_cmp)).1
}

/// The value that Student's t exceeds with probability `chance`.
pub fn student(freedom: f64, chance: f64) -> Option<f64> {
    Some(-StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(chance))
}
