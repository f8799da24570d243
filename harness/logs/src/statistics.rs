//! Figures of a plain list of values or points.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A quantile of more values is found in several passes, without holding them.
const MOST_HELD: usize = 1 << 16;

/// The least and the most, passing over NaN. Without values they are infinite, and reversed.
pub fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let widen = |[least, most]: [f64; 2], value| [least.min(value), most.max(value)];
    values.fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

/// The slope of the least-squares line through at least three `points`.
pub fn slope(points: &[[f64; 2]]) -> Option<f64> {
    slope_through(points.iter().copied())
}

/// The same for points that are not held.
pub(crate) fn slope_through(points: impl Iterator<Item = [f64; 2]> + Clone) -> Option<f64> {
    let count = points.clone().count();
    let mean = |axis: usize| points.clone().map(|point| point[axis]).sum::<f64>() / count as f64;
    let means = [mean(0), mean(1)];
    let moment = |axis: usize| -> f64 {
        (points.clone())
            .map(|point| (point[0] - means[0]) * (point[axis] - means[axis]))
            .sum()
    };
    (count >= 3 && moment(0) > 0.0).then(|| moment(1) / moment(0))
}

/// The value that `share` of `values` lie below; 0 if there are none.
pub fn quantile(values: impl Iterator<Item = f64> + Clone, share: f64) -> f64 {
    let rank = |count: usize| ((count - 1) as f64 * share) as usize;
    let mut held = Vec::from_iter(values.clone().take(MOST_HELD));
    match held.len() {
        0 => 0.0,
        MOST_HELD => select_by_digits(values, rank),
        count => *held.select_nth_unstable_by(rank(count), f64::total_cmp).1,
    }
}

/// Radix selection: each pass counts the next 16 bits of those values that begin as the wanted one
/// does. `rank_of` gives its place in their order from their number.
fn select_by_digits(
    values: impl Iterator<Item = f64> + Clone,
    rank_of: impl Fn(usize) -> usize,
) -> f64 {
    const SIGN: u64 = 1 << 63;
    // These whole numbers have the order of `total_cmp`.
    let keys = (values.map(f64::to_bits)).map(|bits| if bits < SIGN { bits | SIGN } else { !bits });
    let (mut found, mut rank) = (0_u64, None);
    for shift in [48, 32, 16, 0] {
        let (mut counts, mut least, mut most) = (vec![0; 1 << 16], u64::MAX, 0);
        for key in keys.clone().filter(|key| (key ^ found) >> shift >> 16 == 0) {
            counts[usize::from((key >> shift) as u16)] += 1;
            (least, most) = (least.min(key), most.max(key));
        }
        if least == most {
            found = least;
            break;
        }
        let (rank, mut digit) = (rank.get_or_insert_with(|| rank_of(counts.iter().sum())), 0);
        while *rank >= counts[digit] {
            *rank -= counts[digit];
            digit += 1;
        }
        found |= (digit as u64) << shift;
    }
    f64::from_bits(if found < SIGN { !found } else { found ^ SIGN })
}

/// The value that Student's t exceeds with probability `chance`.
pub fn student(freedom: f64, chance: f64) -> Option<f64> {
    Some(-StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(chance))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quantile_of_many_values_is_the_one_that_sorting_finds() {
        let shapes: [fn(f64) -> f64; 3] = [libm::sin, |x| x % 3.0 - 1.0, |x| 1.0 + x * 1e-16];
        for shape in shapes {
            let values = (0..MOST_HELD + 5).map(|index| shape(index as f64));
            let mut sorted = Vec::from_iter(values.clone());
            sorted.sort_by(f64::total_cmp);
            for quarters in 0..=4 {
                let expected = sorted[(MOST_HELD + 4) * quarters / 4];
                assert_eq!(quantile(values.clone(), quarters as f64 / 4.0), expected);
            }
        }
    }
}
