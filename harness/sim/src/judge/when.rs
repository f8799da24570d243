//! Conditions on signals.

use brakebench_interface::units::unit_of;
use brakebench_scenarios::Condition;
use brakebench_text::quantity;

use super::Columns;

/// Conditions that must all hold, bound to their columns.
#[derive(Clone, Debug)]
pub struct When {
    /// Each column with its exclusive bounds.
    bounds: Vec<(usize, f64, f64)>,
}

impl When {
    /// Fails with the name of a signal that is missing.
    pub fn new<'a>(columns: Columns<'_>, conditions: &'a [Condition]) -> Result<Self, &'a str> {
        let bound = |condition: &'a Condition| {
            let column = columns
                .find(&condition.signal)
                .ok_or(condition.signal.as_str())?;
            Ok((
                column,
                condition.above.unwrap_or(f64::NEG_INFINITY),
                condition.below.unwrap_or(f64::INFINITY),
            ))
        };
        Ok(Self {
            bounds: conditions.iter().map(bound).collect::<Result<_, _>>()?,
        })
    }

    /// Whether they all hold; `None` if a signal is not a finite number.
    #[inline]
    pub fn holds(&self, row: &[f64]) -> Option<bool> {
        self.bounds
            .iter()
            .try_fold(true, |all, &(column, above, below)| {
                let value = row[column];
                value
                    .is_finite()
                    .then_some(all && above < value && value < below)
            })
    }

    /// The conditions in words.
    pub fn describe(conditions: &[Condition]) -> String {
        let each = conditions.iter().flat_map(
            |Condition {
                 signal,
                 above,
                 below,
             }| {
                let bounds = [(">", above), ("<", below)].into_iter();
                bounds.filter_map(move |(sign, bound)| {
                    Some(format!(
                        "{signal} {sign} {}",
                        quantity((*bound)?, unit_of(signal))
                    ))
                })
            },
        );
        each.collect::<Vec<_>>().join(" and ")
    }
}
