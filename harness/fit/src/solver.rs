//! Least squares over any model, keeping the prior of what the data cannot determine.

use brakebench_reports::{Estimate, FitData, Identification};
use brakebench_sim::exec::Interrupt;
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};

use crate::covariance::Covariances;
use crate::unknown::{Unknown, rounded};
use crate::validation::rms;

/// The step of a coordinate for slopes: far above the plant's single precision.
const PROBE: f64 = 0.004;
/// Slopes to either side may differ by this share. Beyond it the model is chaotic, as in a spin,
/// and its steep slopes would pass for knowledge.
const MOST_ROUGHNESS: f64 = 0.5;
/// The pull towards the prior. It is weak, and settles only what the data leaves open.
const PRIOR_WEIGHT: f64 = 0.5;
/// Errors beyond this many times the usual count by their size and not its square.
const OUTLIER: f64 = 3.0;
/// Ours: priors are at odds with the data if keeping them multiplies an error by this.
pub const CONTRADICTED: f64 = 2.0;

/// The model less the measurement, for each set of values. An error of exactly 0 is no sample.
pub type Errors<'a> = &'a dyn Fn(&[Vec<f64>]) -> Vec<Vec<f64>>;

/// A problem, and the solver's place in it.
#[derive(Clone)]
struct Descent<'a> {
    errors: Errors<'a>,
    unknowns: Vec<Unknown>,
    /// One for each unknown, free or not.
    coordinates: DVector<f64>,
    /// The usual error of each channel. Errors come a channel at a time, instant after instant.
    noise: Vec<f64>,
}

/// What the data says.
pub struct Solution {
    /// For each unknown.
    pub values: Vec<f64>,
    /// For each unknown that is not a sensor's.
    pub estimates: Vec<Estimate>,
    /// The rms error that is left in each channel.
    pub noise: Vec<f64>,
    /// The most that keeping priors multiplies any of those by.
    pub cost_of_priors: f64,
}

impl Solution {
    /// Its estimates under `data`, not yet validated.
    pub fn identification(&self, data: FitData) -> Identification {
        let contradiction = (self.cost_of_priors > CONTRADICTED).then(|| {
            format!(
                "The data does not agree with the priors that were kept: they make an error {:.1} \
                 times as large.",
                self.cost_of_priors
            )
        });
        Identification {
            data,
            notes: Vec::from_iter(contradiction),
            estimates: self.estimates.clone(),
            ..Identification::default()
        }
    }
}

/// Each channel is weighted by its own error, which is taken to be at least its `least_noise`.
/// What is not determined keeps its prior, unless that multiplies an error by over `most_cost`.
pub fn solve(
    unknowns: &[Unknown],
    least_noise: &[f64],
    most_cost: f64,
    errors: Errors<'_>,
) -> Solution {
    let mut joint = Descent {
        errors,
        unknowns: unknowns.to_vec(),
        coordinates: DVector::zeros(unknowns.len()),
        noise: least_noise.to_vec(),
    };
    joint.weigh(least_noise);
    let mut guessed = joint.clone();
    guessed.coordinates = DVector::from_vec(unknowns.iter().map(Unknown::guessed).collect());
    guessed.weigh(least_noise);
    if guessed.noise[0] < joint.noise[0] {
        joint = guessed;
    }
    for _ in ["with the prior's errors as weights", "with the fit's"] {
        joint = joint.descend(least_noise);
    }
    let (residuals, jacobian) = (joint.weighted_residuals(), joint.slopes(PROBE));
    let backward = joint.slopes(-PROBE);
    let data_rows = residuals.len() - jacobian.ncols();
    let covariances = Covariances::of(&jacobian, &residuals, data_rows, least_noise.len());

    let mut intervals = vec![None; unknowns.len()];
    for (column, index) in joint.free().into_iter().enumerate() {
        let (slope, other) = (jacobian.column(column), backward.column(column));
        if (slope - other).norm() <= MOST_ROUGHNESS * slope.norm() {
            let half_width = covariances.half_width(column);
            intervals[index] = unknowns[index].interval(joint.coordinates[index], half_width);
        }
    }

    let affordable = |stand_in: fn(&Unknown) -> f64| {
        let kept = joint.with_priors_kept(stand_in, &intervals, least_noise);
        let growths = kept.noise.iter().zip(&joint.noise);
        let cost = growths.map(|(kept, free)| kept / free).fold(1.0, f64::max);
        (cost <= most_cost).then_some((kept, cost))
    };
    let has_safe = unknowns.iter().any(|each| each.safe.is_some());
    let (kept, cost_of_priors) = affordable(|each| each.prior)
        .or_else(|| has_safe.then(|| affordable(|each| each.safe.unwrap_or(each.prior)))?)
        .unwrap_or_else(|| (joint.clone(), 1.0));
    let mut values = values_at(&kept.unknowns, &kept.coordinates);
    let mut estimates = Vec::new();
    for ((unknown, value), interval) in unknowns.iter().zip(&mut values).zip(intervals) {
        if *value != unknown.prior {
            *value = rounded(*value);
        }
        if !unknown.is_of_sensor {
            estimates.push(Estimate {
                value: *value,
                interval: interval.map(|ends| ends.map(rounded)),
                ..unknown.undetermined()
            });
        }
    }
    Solution {
        values,
        estimates,
        cost_of_priors,
        noise: kept.noise,
    }
}

fn values_at(unknowns: &[Unknown], coordinates: &DVector<f64>) -> Vec<f64> {
    let each = unknowns.iter().zip(coordinates.iter());
    each.map(|(unknown, &at)| unknown.value(at)).collect()
}

/// The values at `coordinates`, and then a step away for each free unknown.
fn probes(unknowns: &[Unknown], coordinates: &DVector<f64>, step: f64) -> Vec<Vec<f64>> {
    let mut sets = vec![values_at(unknowns, coordinates)];
    for (index, unknown) in unknowns
        .iter()
        .enumerate()
        .filter(|(_, each)| each.is_free())
    {
        let mut set = sets[0].clone();
        set[index] = unknown.value(coordinates[index] + step);
        sets.push(set);
    }
    sets
}

impl Descent<'_> {
    fn free(&self) -> Vec<usize> {
        let indices = 0..self.unknowns.len();
        indices
            .filter(|&index| self.unknowns[index].is_free())
            .collect()
    }

    fn errors_here(&self) -> Vec<f64> {
        Interrupt::heed();
        (self.errors)(&[values_at(&self.unknowns, &self.coordinates)]).remove(0)
    }

    fn weigh(&mut self, least_noise: &[f64]) {
        let errors = self.errors_here();
        for (channel, least) in least_noise.iter().enumerate() {
            let own = errors.iter().skip(channel).step_by(least_noise.len());
            self.noise[channel] = rms(own.copied().filter(|&error| error != 0.0)).max(*least);
        }
    }

    /// Wherever the solver stops is the best place it has found.
    fn descend(self, least_noise: &[f64]) -> Self {
        let solver = LevenbergMarquardt::new()
            .with_scale_diag(false)
            .with_stepbound(0.5)
            .with_ftol(2e-5)
            .with_xtol(1e-4)
            .with_patience(60usize.div_ceil(self.free().len() + 1));
        let (mut ended, _) = solver.minimize(self);
        ended.weigh(least_noise);
        ended
    }

    /// The solution with each parameter that has no interval at its `stand_in`. The others stay within
    /// theirs, or they would bend to make up for a wrong prior.
    fn with_priors_kept(
        &self,
        stand_in: fn(&Unknown) -> f64,
        intervals: &[Option<[f64; 2]>],
        least_noise: &[f64],
    ) -> Self {
        let mut kept = self.clone();
        let each = kept.unknowns.iter_mut().zip(kept.coordinates.iter_mut());
        for ((unknown, coordinate), interval) in each.zip(intervals) {
            match interval {
                _ if unknown.is_of_sensor => continue,
                Some(interval) => unknown.confine(unknown.value(*coordinate), *interval),
                None => unknown.fix_at(stand_in(unknown)),
            }
            *coordinate = 0.0;
        }
        match kept.free() == self.free() {
            true => self.clone(),
            false => kept.descend(least_noise),
        }
    }

    fn weighted(&self, mut errors: Vec<f64>) -> Vec<f64> {
        for (error, noise) in errors.iter_mut().zip(self.noise.iter().cycle()) {
            let usual = *error / noise;
            let excess = usual * usual / (OUTLIER * OUTLIER);
            *error = usual * (2.0 / (1.0 + (1.0 + excess).sqrt())).sqrt();
        }
        errors
    }

    fn weighted_residuals(&self) -> DVector<f64> {
        let mut residuals = self.weighted(self.errors_here());
        residuals.extend(self.params().iter().map(|at| at * PRIOR_WEIGHT));
        DVector::from_vec(residuals)
    }

    fn slopes(&self, step: f64) -> DMatrix<f64> {
        let mut errors = (self.errors)(&probes(&self.unknowns, &self.coordinates, step));
        let here = self.weighted(errors.remove(0));
        let (count, mut slopes) = (errors.len(), Vec::new());
        for (column, probed) in errors.into_iter().enumerate() {
            let probed = self.weighted(probed).into_iter().zip(&here);
            slopes.extend(probed.map(|(probed, here)| (probed - here) / step));
            slopes.extend((0..count).map(|row| if row == column { PRIOR_WEIGHT } else { 0.0 }));
        }
        DMatrix::from_vec(here.len() + count, count, slopes)
    }
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Descent<'_> {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, free: &DVector<f64>) {
        for (index, &coordinate) in self.free().into_iter().zip(free.iter()) {
            self.coordinates[index] = coordinate;
        }
    }

    fn params(&self) -> DVector<f64> {
        let free = self.free().into_iter();
        DVector::from_vec(free.map(|index| self.coordinates[index]).collect())
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(self.weighted_residuals())
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        Some(self.slopes(PROBE))
    }
}
