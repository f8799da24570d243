//! Means of few samples, and how far they can be trusted.

use brakebench_logs::statistics::student;
use brakebench_reports::Share;
use statrs::distribution::{Discrete, Hypergeometric};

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

    /// Noise puts the mean of `others` further values this far to one given side with probability
    /// `chance`, going by this one's spread alone.
    pub fn forecast_bound(self, others: usize, chance: f64) -> f64 {
        self.bound(chance) * (1.0 + self.count as f64 / others as f64).sqrt()
    }

    /// The same for `other`, by Student's test. It pools the spreads, as they are equal if nothing
    /// has changed. Zero if there is no spread to go by.
    pub fn noise_bound(self, other: Self, chance: f64) -> f64 {
        let squares = |mean: Self| match mean.count {
            1 => 0.0,
            count => mean.variance * (count * (count - 1)) as f64,
        };
        let freedom = (self.count + other.count - 2) as f64;
        let weight = 1.0 / self.count as f64 + 1.0 / other.count as f64;
        let variance = (squares(self) + squares(other)) / freedom * weight;
        student(freedom, chance).map_or(0.0, |t| t * variance.sqrt())
    }
}

/// By Fisher's exact test, the chance that `share` lies this far above `other` by luck alone.
pub(super) fn chance_of_excess(share: Share, other: Share) -> f64 {
    let (seeds, failed) = (share.seeds + other.seeds, share.failed + other.failed);
    let draws = Hypergeometric::new(seeds as u64, failed as u64, share.seeds as u64)
        .expect("no more fail than are run");
    let as_many = share.failed..=failed.min(share.seeds);
    as_many
        .map(|count| libm::exp(draws.ln_pmf(count as u64)))
        .sum()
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
    fn shares_follow_fishers_tea_tasting() {
        // Three or four right of four, among eight cups: 16 and 1 of the 70 ways to choose.
        let of_four = |failed| Share { failed, seeds: 4 };
        for (right, ways) in [(4, 1.0), (3, 17.0), (0, 70.0)] {
            let chance = chance_of_excess(of_four(right), of_four(4 - right));
            assert!((chance - ways / 70.0).abs() < 1e-12);
        }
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
