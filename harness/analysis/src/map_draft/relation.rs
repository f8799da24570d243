//! How a column follows what physics expects of it. The thresholds are ours.

use brakebench_logs::Sampled;
use brakebench_logs::statistics::{quantile, slope};

use super::WINDOW_ROWS;

/// Two seconds.
const LEAST_ROWS: usize = 40;
/// The first is enough in any log. The second is in a long one, if it is beyond chance.
const LEAST_CORRELATIONS: [f64; 2] = [0.8, 0.5];
const CLOSE_CORRELATION: f64 = 0.97;
/// In standard errors.
const BEYOND_CHANCE: f64 = 5.0;

/// What a signal should be, from other signals. It is NaN where they cannot tell.
pub struct Expected<'a> {
    pub values: Sampled,
    /// Those signals, in words.
    pub source: &'static str,
    /// How far it must vary, as a standard deviation, to show above the sensors' errors. With
    /// `None`, its level is compared instead.
    pub least_spread: Option<f64>,
    /// A signal of which it may hold any share, as unequal tyres put speed into a yaw rate.
    pub disturbance: Option<&'a Sampled>,
}

pub enum Relation {
    /// The log has too little of such driving.
    Unexcited,
    Unrelated,
    Proportional {
        /// What turns the column into what is expected.
        factor: f64,
        /// Whether it follows so closely that this outweighs what the file says.
        is_close: bool,
    },
}

/// `values` without their mean, and without what follows `disturbance`.
fn residuals(values: &[f64], disturbance: &[f64]) -> Vec<f64> {
    let points = Vec::from_iter(disturbance.iter().zip(values).map(|(&x, &y)| [x, y]));
    let share = slope(&points).unwrap_or(0.0);
    let rest = points.iter().map(|[x, y]| y - share * x);
    let mean = rest.clone().sum::<f64>() / values.len() as f64;
    rest.map(|value| value - mean).collect()
}

/// Running means that overlap are not independent, so a window counts once.
fn is_clear(correlation: f64, rows: usize) -> bool {
    let freedom = (rows / WINDOW_ROWS).saturating_sub(2) as f64;
    let errors = correlation * (freedom / (1.0 - correlation * correlation)).sqrt();
    correlation >= LEAST_CORRELATIONS[0]
        || correlation >= LEAST_CORRELATIONS[1] && errors >= BEYOND_CHANCE
}

impl Expected<'_> {
    pub fn relation_to(&self, column: &Sampled) -> Relation {
        let at = |row: usize| {
            let disturbance = self.disturbance.map_or(0.0, |signal| signal.values[row]);
            [column.values[row], self.values.values[row], disturbance]
        };
        let rows = (0..column.values.len()).map(at);
        let rows = Vec::from_iter(rows.filter(|row| row.iter().all(|value| value.is_finite())));
        // A level shows in a moment.
        if rows.len() < self.least_spread.map_or(LEAST_ROWS / 4, |_| LEAST_ROWS) {
            return Relation::Unexcited;
        }
        let Some(least_spread) = self.least_spread else {
            let ratios = || rows.iter().map(|[found, expected, _]| expected / found);
            let [low, middle, high] = [0.25, 0.5, 0.75].map(|share| quantile(ratios(), share));
            return match middle.is_finite() && (high - low) <= 0.25 * middle.abs() {
                true => Relation::Proportional {
                    factor: middle,
                    is_close: true,
                },
                false => Relation::Unrelated,
            };
        };
        let [found, expected, disturbance] =
            [0, 1, 2].map(|part| Vec::from_iter(rows.iter().map(|row| row[part])));
        let [found, expected] = [found, expected].map(|values| residuals(&values, &disturbance));
        let mean_product = |a: &[f64], b: &[f64]| {
            a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / rows.len() as f64
        };
        let [found_spread, spread] =
            [&found, &expected].map(|each| mean_product(each, each).sqrt());
        let correlation = mean_product(&found, &expected) / (found_spread * spread);
        if spread < least_spread {
            Relation::Unexcited
        } else if is_clear(correlation.abs(), rows.len()) {
            Relation::Proportional {
                // Unlike the slope, this is fair when both are noisy.
                factor: (spread / found_spread).copysign(correlation),
                is_close: correlation.abs() >= CLOSE_CORRELATION && rows.len() >= 2 * LEAST_ROWS,
            }
        } else {
            Relation::Unrelated
        }
    }
}
