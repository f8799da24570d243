//! A small least-squares problem with bounds, on the stack.

/// Sums `weight · (value + slopes · x)²`.
pub struct LeastSquares<const N: usize> {
    hessian: [[f64; N]; N],
    gradient: [f64; N],
}

impl<const N: usize> LeastSquares<N> {
    /// Starts from `weight · (now + x)²` for each unknown, which keeps the problem regular.
    pub fn new(weight: f64, now: &[f64; N]) -> Self {
        let mut hessian = [[0.0; N]; N];
        for (index, row) in hessian.iter_mut().enumerate() {
            row[index] = weight;
        }
        let gradient = now.map(|value| weight * value);
        Self { hessian, gradient }
    }

    #[inline]
    pub fn add(&mut self, weight: f64, value: f64, slopes: &[f64; N]) {
        for ((row, gradient), slope) in self.hessian.iter_mut().zip(&mut self.gradient).zip(slopes)
        {
            let weighted = weight * slope;
            if weighted != 0.0 {
                *gradient += weighted * value;
                for (cell, other) in row.iter_mut().zip(slopes) {
                    *cell += weighted * other;
                }
            }
        }
    }

    /// The least sum with `now + x` within `±limit`: the unknown furthest out is pinned to its
    /// bound, and the others are found again.
    pub fn solve(mut self, now: &[f64; N], limit: f64) -> [f64; N] {
        let mut x = self.unbounded();
        for _ in 0..N {
            let size = |index: usize| (now[index] + x[index]).abs();
            let worst = (0..N).fold(0, |worst, next| {
                if size(next) > size(worst) {
                    next
                } else {
                    worst
                }
            });
            if size(worst) <= limit * (1.0 + 1e-9) {
                break;
            }
            let pinned = limit.copysign(now[worst] + x[worst]) - now[worst];
            for other in 0..N {
                self.gradient[other] += self.hessian[other][worst] * pinned;
                (self.hessian[other][worst], self.hessian[worst][other]) = (0.0, 0.0);
            }
            (self.hessian[worst][worst], self.gradient[worst]) = (1.0, -pinned);
            x = self.unbounded();
        }
        x
    }

    /// Gaussian elimination, which needs no pivoting as the matrix is positive definite.
    fn unbounded(&self) -> [f64; N] {
        let (mut rows, mut x) = (self.hessian, self.gradient.map(|value| -value));
        for pivot in 0..N {
            let (top, inverse) = (rows[pivot], 1.0 / rows[pivot][pivot]);
            for row in pivot + 1..N {
                let factor = rows[row][pivot] * inverse;
                for (cell, above) in rows[row].iter_mut().zip(&top) {
                    *cell -= factor * above;
                }
                x[row] -= factor * x[pivot];
            }
        }
        for row in (0..N).rev() {
            let known: f64 = (row + 1..N)
                .map(|column| rows[row][column] * x[column])
                .sum();
            x[row] = (x[row] - known) / rows[row][row];
        }
        x
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_one_unknown_cannot_do_within_its_bound_falls_to_the_other() {
        // x² + y² + (x + 2y − 6)² is least at (1, 2); with y held to 1.8, at x = 1.2.
        for (limit, expected) in [(5.0, [1.0, 2.0]), (1.8, [1.2, 1.8])] {
            let mut problem = LeastSquares::new(1.0, &[0.0; 2]);
            problem.add(1.0, -6.0, &[1.0, 2.0]);
            let [x, y] = problem.solve(&[0.0; 2], limit);
            assert!((x - expected[0]).abs() + (y - expected[1]).abs() < 1e-12);
        }
    }
}
