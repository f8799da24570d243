//! Random numbers that depend on seed, source and sample number alone.

use brakebench_scenarios::sine;
use rand_philox::{philox4x32_10, u32_to_unit_f64};
use xxhash_rust::xxh3::xxh3_64;

/// Normals that are drawn at once. The generator gives four numbers for each count.
const BLOCK: usize = 16;

/// One source's random numbers. Naming another source changes none of them.
#[derive(Clone, Debug)]
pub struct Noise {
    seed: u64,
    source: u64,
    /// Which block of numbers `normals` holds.
    block: Option<i64>,
    normals: [f64; BLOCK],
}

impl Noise {
    pub fn new(seed: u64, source: &str) -> Self {
        Self {
            seed,
            source: xxh3_64(source.as_bytes()),
            block: None,
            normals: [0.0; BLOCK],
        }
    }

    /// Uniform between −1 and 1. A source serves either this or [`Self::normal`].
    pub fn uniform(&self, number: i64) -> f64 {
        2.0 * self.units(number)[0] - 1.0
    }

    /// Standard normal, by Box and Muller's method.
    #[inline]
    pub fn normal(&mut self, number: i64) -> f64 {
        let block = number.div_euclid(BLOCK as i64);
        if self.block != Some(block) {
            self.draw(block);
        }
        self.normals[number.rem_euclid(BLOCK as i64) as usize]
    }

    /// Stage by stage, so that the slow functions' calls overlap.
    fn draw(&mut self, block: i64) {
        let mut values = [0.0; BLOCK];
        let first = block * (BLOCK as i64 / 4);
        for (counter, units) in (first..).zip(values.as_chunks_mut().0) {
            *units = self.units(counter);
        }
        let pairs = values.as_chunks_mut().0;
        for [size, _] in pairs.iter_mut() {
            *size = libm::log(*size);
        }
        for [first, second] in pairs {
            let (radius, turn) = ((-2.0 * *first).sqrt(), *second);
            (*first, *second) = (radius * sine(turn + 0.25), radius * sine(turn));
        }
        (self.block, self.normals) = (Some(block), values);
    }

    fn units(&self, counter: i64) -> [f64; 4] {
        let halves = |word: u64| [word as u32, (word >> 32) as u32];
        let ([a, b], [c, d]) = (halves(counter as u64), halves(self.source));
        philox4x32_10([a, b, c, d], halves(self.seed)).map(u32_to_unit_f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normals_have_the_moments_and_tails_of_a_normal() {
        let mut noise = Noise::new(7, "a");
        let values: Vec<f64> = (-50_000..50_000)
            .map(|number| noise.normal(number))
            .collect();
        let mean = |of: &dyn Fn(&[f64]) -> f64| values.windows(2).map(of).sum::<f64>() / 1e5;
        // Each bound is about four standard errors.
        assert!(mean(&|x| x[0]).abs() < 0.013);
        assert!((mean(&|x| x[0] * x[0]) - 1.0).abs() < 0.018);
        assert!((mean(&|x| f64::from(x[0].abs() > 2.0)) - 0.0455).abs() < 0.003);
        assert!(mean(&|x| x[0] * x[1]).abs() < 0.013);
    }

    #[test]
    fn a_sample_depends_on_seed_source_and_number_alone() {
        let mut used = Noise::new(1, "a");
        used.normal(900);
        assert_eq!(used.normal(5), Noise::new(1, "a").normal(5));
        assert_ne!(used.normal(5), Noise::new(2, "a").normal(5));
        assert_ne!(used.normal(5), Noise::new(1, "b").normal(5));
    }
}
