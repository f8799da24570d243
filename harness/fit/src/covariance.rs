//! How far a least-squares solution can be trusted, when neighbouring residuals are alike.
//!
//! The textbook covariance counts every sample as news, and is far too small for a log. So the
//! data is cut into blocks, each is left out in turn, and the solution's movement is measured.
//! Nobody knows how long errors persist, so several lengths of block are tried and the widest
//! interval is taken.

use brakebench_logs::statistics::student;
use nalgebra::{DMatrix, DVector};

const BLOCK_COUNTS: [usize; 3] = [20, 10, 5];
/// Only this share of a block's information is left out, as Fay and Graubard (2001) bound it.
/// Otherwise whatever a single event shows, however clearly, would count as unknown.
const LEFT_OUT: f64 = 0.75;
const MOST_CORRELATION: f64 = 0.99;
/// Of a 95 % interval, on each side.
const TAIL: f64 = 0.025;

/// Covariances, each scaled so that it gives the square of half an interval.
pub struct Covariances(Vec<DMatrix<f64>>);

impl Covariances {
    /// Residuals have unit variance. The first `data_rows` are in the order of time, `channels` to
    /// an instant; the rest pull towards the prior.
    pub fn of(
        jacobian: &DMatrix<f64>,
        residuals: &DVector<f64>,
        data_rows: usize,
        channels: usize,
    ) -> Self {
        let count = jacobian.ncols();
        let inverse = |matrix: DMatrix<f64>| {
            let unknown = || DMatrix::from_element(count, count, f64::NAN);
            matrix
                .cholesky()
                .map_or_else(unknown, |root| root.inverse())
        };
        let scaled = |covariance: DMatrix<f64>, samples: usize| {
            let t = student(samples as f64 - 1.0, TAIL).unwrap_or(f64::NAN);
            covariance * (t * t)
        };
        let information = jacobian.transpose() * jacobian;

        let finest = BLOCK_COUNTS[0];
        let blocks = Vec::from_iter((0..finest).map(|block| {
            let [from, to] = [block, block + 1].map(|edge| edge * data_rows / finest);
            let rows = jacobian.rows(from, to - from).into_owned();
            let across = rows.transpose();
            (&across * rows, across * residuals.rows(from, to - from))
        }));
        let jackknives = BLOCK_COUNTS.map(|block_count| {
            let mut covariance = DMatrix::zeros(count, count);
            for group in blocks.chunks(finest / block_count) {
                let (mut rest, mut pull) = (information.clone(), DVector::zeros(count));
                for (own_information, own_pull) in group {
                    rest -= own_information * LEFT_OUT;
                    pull += own_pull;
                }
                let movement = inverse(rest) * pull;
                covariance += &movement * movement.transpose();
            }
            scaled(covariance, block_count)
        });

        // Blocks cannot see what the data is silent on, or what lies in one block alone.
        let persistence = persistence(&residuals.as_slice()[..data_rows], channels);
        let textbook = scaled(inverse(information) * persistence, data_rows / channels);
        Self(jackknives.into_iter().chain([textbook]).collect())
    }

    /// Half the 95 % interval of one coordinate.
    pub fn half_width(&self, column: usize) -> f64 {
        let squares = self.0.iter().map(|each| each[(column, column)]);
        let squares = squares.map(|square| {
            if square.is_nan() {
                f64::INFINITY
            } else {
                square
            }
        });
        squares.fold(0.0, f64::max).sqrt()
    }
}

/// How many samples it takes to say something new, if each is a share of the last plus noise.
fn persistence(residuals: &[f64], channels: usize) -> f64 {
    let product = |lag: usize| -> f64 {
        let later = residuals.iter().skip(lag);
        residuals.iter().zip(later).map(|(a, b)| a * b).sum()
    };
    let correlation =
        (product(channels) / product(0).max(f64::MIN_POSITIVE)).clamp(0.0, MOST_CORRELATION);
    (1.0 + correlation) / (1.0 - correlation)
}
