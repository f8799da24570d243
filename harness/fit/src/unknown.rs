//! What a fit looks for, and what it found.

use brakebench_reports::{Estimate, FitData, Identification};

/// Ours: a parameter is determined if its interval is within this share of its size, either way.
const WIDEST_SHARE: f64 = 0.25;
/// Or within this share, if the interval rules out the prior, which would then be worse to keep.
const WIDEST_AGAINST_PRIOR: f64 = 0.6;
/// A parameter that has gone this share of the way to a limit is held there by that limit.
const AT_LIMIT: f64 = 0.99;

/// A parameter. The solver moves a coordinate that is 0 at the prior, changes by about 1 when the
/// value changes by its own size, and never takes the value out of its range.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub name: String,
    pub prior: f64,
    /// What counts as its size. With none, that is the value itself, which is positive.
    size: Option<f64>,
    range: [f64; 2],
    /// Where to start, should the prior be further from the data.
    pub guess: Option<f64>,
    /// What to write if the data refutes the prior without determining a value.
    pub safe: Option<f64>,
    /// Whether it is an error of the measurement, which is allowed for but not written.
    pub is_of_sensor: bool,
}

impl Unknown {
    pub fn positive(name: &str, prior: f64, range: [f64; 2]) -> Self {
        Self {
            name: name.into(),
            prior,
            size: None,
            range,
            guess: None,
            safe: None,
            is_of_sensor: false,
        }
    }

    pub fn sized(name: &str, prior: f64, size: f64, range: [f64; 2]) -> Self {
        Self {
            size: Some(size),
            ..Self::positive(name, prior, range)
        }
    }

    /// An error of at most `limit` either way.
    pub fn of_sensor(name: &str, limit: f64) -> Self {
        Self {
            is_of_sensor: true,
            ..Self::sized(name, 0.0, limit, [-limit, limit])
        }
    }

    pub fn fix_at(&mut self, value: f64) {
        self.confine(value, [value; 2]);
    }

    /// Makes it start from `value` and stay within `range`.
    pub fn confine(&mut self, value: f64, range: [f64; 2]) {
        (self.prior, self.range) = (value, range);
    }

    pub fn is_free(&self) -> bool {
        self.range[0] < self.range[1]
    }

    fn in_sizes(&self, value: f64) -> f64 {
        self.size
            .map_or_else(|| libm::log(value), |size| value / size)
    }

    /// Where the coordinate starts, and how far from there the limit on its side is, in sizes.
    fn start_and_reach(&self, coordinate: f64) -> (f64, f64) {
        let [least, most] = self.range.map(|end| self.in_sizes(end));
        let margin = 0.02 * (most - least);
        let start = (self.in_sizes(self.prior)).clamp(least + margin, most - margin);
        (start, if coordinate < 0.0 { least } else { most } - start)
    }

    pub fn value(&self, coordinate: f64) -> f64 {
        if !self.is_free() {
            return self.prior;
        }
        let (start, reach) = self.start_and_reach(coordinate);
        let sizes = start + reach * libm::tanh(coordinate / reach);
        self.size
            .map_or_else(|| libm::exp(sizes), |size| sizes * size)
    }

    /// The coordinate of its guess, or else of the prior.
    pub fn guessed(&self) -> f64 {
        self.guess.filter(|_| self.is_free()).map_or(0.0, |guess| {
            let distance = self.in_sizes(guess) - self.start_and_reach(0.0).0;
            let reach = self.start_and_reach(distance).1;
            reach * libm::atanh((distance / reach).min(0.9))
        })
    }

    /// The values within `half_width` of `coordinate`, if those are few enough to determine it.
    pub fn interval(&self, coordinate: f64, half_width: f64) -> Option<[f64; 2]> {
        let ends = [-half_width, half_width].map(|step| self.value(coordinate + step));
        let width = self.in_sizes(ends[1]) - self.in_sizes(ends[0]);
        let travelled = libm::tanh(coordinate / self.start_and_reach(coordinate).1);
        let allows_prior = (ends[0]..=ends[1]).contains(&self.prior);
        let widest = if allows_prior {
            WIDEST_SHARE
        } else {
            WIDEST_AGAINST_PRIOR
        };
        (width <= 2.0 * widest && travelled < AT_LIMIT).then_some(ends)
    }

    /// As it is when the data says nothing about it.
    pub fn undetermined(&self) -> Estimate {
        Estimate {
            name: self.name.clone(),
            prior: self.prior,
            value: self.prior,
            interval: None,
        }
    }
}

/// The identification `data` when it could not be made, for the reason `why`.
pub fn not_identified(data: FitData, unknowns: &[Unknown], why: &str) -> Identification {
    Identification {
        data,
        notes: vec![format!("Not determined, so the priors are kept: {why}.")],
        estimates: unknowns.iter().map(Unknown::undetermined).collect(),
        ..Identification::default()
    }
}

/// To five significant digits, which is more than any log tells.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}
