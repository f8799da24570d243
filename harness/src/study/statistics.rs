//! Means of few samples, and how far they can be trusted.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The mean of some values, with its uncertainty.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    pub value: f64,
    pub count: usize,
    /// The square of its standard error; NaN for one value.
    variance: f64,
}

impl Mean {
    /// `None` without values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let (first, count) = (*values.first()?, values.len() as f64);
        // Summing differences keeps the mean of equal values exact.
        let value = first + values.iter().map(|x| x - first).sum::<f64>() / count;
        let squares: f64 = values.iter().map(|x| (x - value) * (x - value)).sum();
        Some(Self {
            value,
            count: values.len(),
            variance: squares / (count - 1.0) / count,
        })
    }

    /// Half the width of the 95 % confidence interval.
    pub fn half_width(self) -> Option<f64> {
        Some(student(self.count as f64 - 1.0, 0.025)? * self.variance.sqrt())
    }

    /// Noise puts it this far to one given side with probability `chance`.
    pub fn bound(self, chance: f64) -> f64 {
        student(self.count as f64 - 1.0, chance).map_or(0.0, |t| t * self.variance.sqrt())
    }

    /// By Welch's test, noise puts `other` this far to one given side with probability `chance`.
    /// Zero if there is no spread to go by.
    pub fn noise_bound(self, other: Self, chance: f64) -> f64 {
        let part = |mean: Self| mean.variance * mean.variance / (mean.count as f64 - 1.0);
        let variance = self.variance + other.variance;
        student(variance * variance / (part(self) + part(other)), chance)
            .map_or(0.0, |t| t * variance.sqrt())
    }
}

/// The value that Student's t exceeds with probability `chance`.
pub(super) fn student(freedom: f64, chance: f64) -> Option<f64> {
    Some(-StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(chance))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_follow_the_t_table() {
        // 1 to 10 has a standard error of 0.95743; t is 2.262 for 9 degrees and 2.101 for 18.
        let mean = Mean::of((1..=10).map(f64::from)).unwrap();
        assert_eq!(mean.value, 5.5);
        assert!((mean.half_width().unwrap() - 2.262 * 0.95743).abs() < 1e-3);
        assert!((mean.noise_bound(mean, 0.025) - 2.101 * 0.95743 * 2.0_f64.sqrt()).abs() < 1e-3);
    }

    #[test]
    fn without_spread_there_is_no_noise() {
        let (one, equal) = (Mean::of([0.1]).unwrap(), Mean::of([0.1; 10]).unwrap());
        assert_eq!((one.half_width(), equal.value), (None, 0.1));
        assert_eq!(
            [one.noise_bound(equal, 0.01), equal.noise_bound(equal, 0.01)],
            [0.0; 2]
        );
    }
}
