//! A signal between its format's reader and its conversion.

use std::sync::Arc;

use brakebench_text::counted;

use super::Signal;
use crate::MappedSignal;
use crate::store::Store;

/// What one pass over the values tells. Each further pass would read the temporary file again.
#[derive(Clone, Copy)]
pub(super) struct Survey {
    /// NaN if any value is.
    pub greatest_magnitude: f64,
    pub has_minus_zero: bool,
}

impl Survey {
    fn of(values: &Store<f64>) -> Self {
        // The bits of magnitudes are in the order of their values, with NaN last.
        let (bits, has_minus_zero) = values.iter().fold((0, false), |(bits, has), value| {
            let is_minus_zero = value.to_bits() == (-0.0_f64).to_bits();
            (value.abs().to_bits().max(bits), has | is_minus_zero)
        });
        Self {
            greatest_magnitude: f64::from_bits(bits),
            has_minus_zero,
        }
    }
}

/// One signal as the file holds it, not yet converted.
pub(super) struct RawSignal {
    pub mapped: MappedSignal,
    /// The unit that the file states for it.
    pub unit: Option<String>,
    /// From the log's first row; never falling.
    pub times_us: Arc<Store<i64>>,
    pub values: Store<f64>,
    pub survey: Survey,
}

impl RawSignal {
    /// Leaves out the samples whose value is NaN.
    pub fn without_gaps(
        mapped: MappedSignal,
        unit: Option<String>,
        times_us: &Arc<Store<i64>>,
        mut values: Store<f64>,
    ) -> Self {
        let (mut times_us, mut survey) = (Arc::clone(times_us), Survey::of(&values));
        if survey.greatest_magnitude.is_nan() {
            let samples = times_us.iter().zip(values.iter());
            let filled = samples.filter(|(_, value)| !value.is_nan());
            times_us = Store::of(filled.map(|(time_us, _)| time_us), values.spill()).into();
            let numbers = values.iter().filter(|value| !value.is_nan());
            values = Store::of(numbers, values.spill());
            survey = Survey::of(&values);
        }
        Self {
            mapped,
            unit,
            times_us,
            values,
            survey,
        }
    }

    /// Leaves out infinite samples, as a conversion that divides by zero gives, and says so.
    pub fn drop_infinite(&mut self) -> Option<String> {
        if self.survey.greatest_magnitude.is_finite() {
            return None;
        }
        let count = self
            .values
            .iter()
            .filter(|value| value.is_infinite())
            .count();
        let first = self.values.iter().position(f64::is_infinite)?;
        let warning = format!(
            "`{}` is infinite in {}, first {}, which is left out",
            self.mapped.name,
            counted(count, "sample"),
            Signal::span([self.times_us.iter().at(first); 2])
        );
        let finite = |value: f64| if value.is_finite() { value } else { f64::NAN };
        let values = Store::of(self.values.iter().map(finite), self.values.spill());
        *self = Self::without_gaps(
            self.mapped.clone(),
            self.unit.take(),
            &self.times_us,
            values,
        );
        Some(warning)
    }
}
