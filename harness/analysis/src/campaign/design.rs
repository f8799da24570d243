//! Which point each run of a sweep takes: a pure function of its number, so that any part of a
//! sweep can run anywhere, in any order, in constant memory.

use std::fmt;
use std::str::FromStr;

use brakebench_scenarios::Axis;
use brakebench_text::Error;
use rand_philox::splitmix64;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::space::levels;
use crate::samples::seed_after;

/// Years of work for a cluster.
const MAX_RUNS: u64 = 1 << 40;

/// How points are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sampling {
    /// Each independently of the others.
    Random,
    /// Each axis is cut into as many equal parts as there are runs, and each part is used once.
    #[serde(alias = "lhs")]
    LatinHypercube,
    /// Every combination in turn, the last axis changing fastest, and then round again.
    Grid,
}

/// The runs of one sweep, numbered from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// What varies.
    pub axes: Vec<Axis>,
    /// How.
    pub sampling: Sampling,
    /// How many runs there are.
    pub runs: u64,
    /// The seed of the first run, and of the sampling.
    pub seed: u64,
}

impl Design {
    /// Without `runs`, the sweep is a grid and has one run per combination.
    pub fn new(
        axes: Vec<Axis>,
        sampling: Option<Sampling>,
        runs: Option<u64>,
        seed: u64,
    ) -> Result<Self, Error> {
        let sampling = sampling.unwrap_or(if runs.is_some() {
            Sampling::Random
        } else {
            Sampling::Grid
        });
        let mut combinations = 1_u64;
        for axis in axes.iter().filter(|_| sampling == Sampling::Grid) {
            let uncounted = || {
                Error::new(format!(
                    "a grid needs `steps` or `values` for `{}`; or give --runs to sample at random",
                    axis.key
                ))
            };
            combinations = combinations.saturating_mul(levels(axis).ok_or_else(uncounted)? as u64);
        }
        let runs = runs
            .or((sampling == Sampling::Grid && !axes.is_empty()).then_some(combinations))
            .ok_or_else(|| Error::new("give the number of --runs"))?;
        if runs < combinations || runs > MAX_RUNS {
            return Err(Error::new(format!(
                "this sweep needs from {combinations} to {MAX_RUNS} runs, not {runs}"
            )));
        }
        Ok(Self {
            axes,
            sampling,
            runs,
            seed,
        })
    }

    /// The noise seed of `run`.
    pub fn seed_of(&self, run: u64) -> u64 {
        seed_after(self.seed, run - 1)
    }

    /// Where `run` lies on each axis. An axis does not depend on which others there are.
    pub fn coordinates(&self, run: u64) -> Vec<f64> {
        let (index, mut rest) = (run - 1, run - 1);
        let coordinate = |axis: &Axis| {
            let stream = xxh3_64_with_seed(axis.key.as_bytes(), self.seed);
            let random =
                (splitmix64(stream ^ splitmix64(index)) >> 11) as f64 / (1_u64 << 53) as f64;
            match (self.sampling, levels(axis)) {
                (Sampling::Grid, Some(count)) => {
                    let level = rest % count as u64;
                    rest /= count as u64;
                    (level as f64 + 0.5) / count as f64
                }
                (Sampling::LatinHypercube, _) => {
                    (shuffled(index, self.runs, stream) as f64 + random) / self.runs as f64
                }
                _ => random,
            }
        };
        let mut coordinates: Vec<f64> = self.axes.iter().rev().map(coordinate).collect();
        coordinates.reverse();
        coordinates
    }
}

/// Element `index` of a permutation of `0..count`, without storing it: a Feistel network over the
/// next even power of two, applied until it lands inside.
fn shuffled(mut index: u64, count: u64, key: u64) -> u64 {
    let half_bits = count.next_power_of_two().ilog2().div_ceil(2).max(1);
    let mask = (1 << half_bits) - 1;
    loop {
        let (mut left, mut right) = (index >> half_bits, index & mask);
        for round in 0..6 {
            (left, right) = (
                right,
                left ^ (splitmix64(splitmix64(key ^ round) ^ right) & mask),
            );
        }
        index = left << half_bits | right;
        if index < count {
            return index;
        }
    }
}

/// One of several equal parts of a sweep: every `of`-th run, from run `number`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    number: u64,
    of: u64,
}

impl Shard {
    /// All of it.
    pub const WHOLE: Self = Self { number: 1, of: 1 };

    /// Which it is, from 1, and of how many.
    pub fn place(self) -> (u64, u64) {
        (self.number, self.of)
    }

    /// Its runs, in order.
    pub fn runs(self, design: &Design) -> impl Iterator<Item = u64> + Clone + use<> {
        (self.number..=design.runs).step_by(self.of as usize)
    }

    /// How many they are.
    pub fn count(self, design: &Design) -> u64 {
        (design.runs + self.of - self.number) / self.of
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.split_once('/').and_then(|(number, of)| {
            Some(Self {
                number: number.trim().parse().ok()?,
                of: of.trim().parse().ok()?,
            })
        });
        parsed
            .filter(|shard| (1..=shard.of).contains(&shard.number) && shard.of <= MAX_RUNS)
            .ok_or("expected I/N with I from 1 to N, such as 2/8")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
