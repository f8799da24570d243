//! Random numbers that depend on seed, source and sample number alone.

use std::f64::consts::TAU;

use rand_philox::{philox4x32_10, u32_to_unit_f64};
use xxhash_rust::xxh3::xxh3_64;

/// One source's random numbers. Naming another source changes none of them.
#[derive(Clone, Debug)]
pub struct Noise {
    seed: u64,
    source: u64,
    /// The generator gives four numbers at a time.
    block: Option<(i64, [f64; 4])>,
}

impl Noise {
    pub fn new(seed: u64, source: &str) -> Self {
        Self {
            seed,
            source: xxh3_64(source.as_bytes()),
            block: None,
        }
    }

    /// Uniform between −1 and 1. A source serves either this or [`Self::normal`].
    pub fn uniform(&self, number: i64) -> f64 {
        2.0 * self.units(number)[0] - 1.0
    }

    /// Standard normal, by Box and Muller's method.
    pub fn normal(&mut self, number: i64) -> f64 {
        let (block, within) = (number >> 2, (number & 3) as usize);
        match self.block {
            Some((known, values)) if known == block => values[within],
            _ => {
                let [a, b, c, d] = self.units(block);
                let [[a, b], [c, d]] = [(a, b), (c, d)].map(|(size, turn)| {
                    let (radius, (sin, cos)) =
                        ((-2.0 * libm::log(size)).sqrt(), libm::sincos(TAU * turn));
                    [radius * cos, radius * sin]
                });
                self.block.insert((block, [a, b, c, d])).1[within]
            }
        }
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
