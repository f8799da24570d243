//! CMA-ES, asked for a whole generation at a time, so that its runs can be shared out and ranked.

use cmaes::{CMAESOptions, DVector};

/// The first step, as a share of each range.
const FIRST_STEP: f64 = 0.15;
/// On a long slope the steps grow. Beyond this they would leap from bound to bound, and take many
/// generations to shrink again.
const LONGEST_STEP: f64 = 0.25;

pub struct Optimiser {
    options: CMAESOptions,
    /// The rank of every point so far, in the order in which they were drawn.
    ranks: Vec<f64>,
}

impl Optimiser {
    pub fn new(start: Vec<f64>, population: usize, seed: u64) -> Self {
        let options = CMAESOptions::new(start, FIRST_STEP);
        Self {
            options: options.population_size(population).seed(seed),
            ranks: Vec::new(),
        }
    }

    /// The mean so far, and the next generation. That is empty once the steps have shrunk to nothing.
    pub fn ask(&mut self) -> (Vec<f64>, Vec<Vec<f64>>) {
        let (mean, step, points) = self.draw();
        if step <= LONGEST_STEP {
            return (mean, points);
        }
        let inside = mean.iter().map(|coordinate| coordinate.clamp(0.0, 1.0));
        let seed = self.options.seed.unwrap_or(0).wrapping_add(1);
        *self = Self::new(inside.collect(), self.options.population_size, seed);
        self.ask()
    }

    /// The mean, the root mean square of the steps along all axes, and the next generation.
    fn draw(&self) -> (Vec<f64>, f64, Vec<Vec<f64>>) {
        // The library wants each point's value before it shows the next. So it goes through the
        // earlier generations again, which takes far less time than their runs, and then draws one more.
        let (mut ranks, mut points) = (self.ranks.iter(), Vec::<Vec<f64>>::new());
        let objective = |point: &DVector<f64>| {
            ranks.next().copied().unwrap_or_else(|| {
                points.push(point.as_slice().into());
                0.0
            })
        };
        let mut search = (self.options.clone().build(objective)).expect("the options are valid");
        for _ in 0..self.ranks.len() / self.options.population_size {
            // Its reasons to stop rest on values, of which ranks say nothing.
            _ = search.next();
        }
        let mean = search.mean().as_slice().into();
        let step = search.sigma() * search.covariance_matrix().diagonal().mean().sqrt();
        _ = search.next();
        drop(search);
        points.retain(|point| point.iter().all(|coordinate| coordinate.is_finite()));
        (mean, step, points)
    }

    /// Takes the places of the last generation's points, the best first.
    pub fn tell(&mut self, ranking: &[usize]) {
        let first = self.ranks.len();
        self.ranks.resize(first + ranking.len(), 0.0);
        for (rank, place) in ranking.iter().enumerate() {
            self.ranks[first + place] = rank as f64;
        }
    }
}
