//! One whole signal, evenly sampled, for the evaluations that need all of it at once.

mod filter;

use crate::statistics::extent;
use crate::{StoredColumn, Trace};

/// Slower rows are interpolated to this period, so that a filter's corner stays far below Nyquist.
const LONGEST_PERIOD_S: f64 = 0.005;

/// A signal at `start_s`, `start_s + period_s` and on. It has at least two values, all finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Sampled<V = Vec<f64>> {
    /// The time of the first value.
    pub start_s: f64,
    /// The time between values.
    pub period_s: f64,
    /// The values.
    pub values: V,
}

/// What holds the values of a [`Sampled`].
pub trait Values: FromIterator<f64> {
    /// How many there are.
    fn rows(&self) -> usize;
    /// The one in `row`.
    fn at(&self, row: usize) -> f64;
}

impl Values for Vec<f64> {
    fn rows(&self) -> usize {
        self.len()
    }

    #[inline]
    fn at(&self, row: usize) -> f64 {
        self[row]
    }
}

impl Values for StoredColumn {
    fn rows(&self) -> usize {
        Self::rows(self)
    }

    #[inline]
    fn at(&self, row: usize) -> f64 {
        Self::at(self, row)
    }
}

impl Sampled {
    /// The column `name` of `trace`, whose rows must be evenly spaced.
    pub fn of(trace: &Trace, name: &str) -> Result<Self, String> {
        Self::read(trace, name)
    }
}

impl Sampled<StoredColumn> {
    /// The same in little memory, for a trace of any length.
    pub fn stored(trace: &Trace, name: &str) -> Result<Self, String> {
        Self::read(trace, name)
    }
}

impl<V: Values> Sampled<V> {
    fn each(&self) -> impl Iterator<Item = f64> {
        (0..self.values.rows()).map(|row| self.values.at(row))
    }

    fn read(trace: &Trace, name: &str) -> Result<Self, String> {
        let column = |name| {
            trace
                .column(name)
                .ok_or_else(|| format!("there is no `{name}` signal"))
        };
        let (mut times_s, values): (_, V) = (column("time_s")?, column(name)?.collect());
        let (Some(start_s), Some(end_s)) = (times_s.next(), times_s.next_back()) else {
            return Err("there are fewer than two rows".into());
        };
        if !column(name)?.all(f64::is_finite) {
            return Err(format!("`{name}` is not always a finite number"));
        }
        let rows = Self {
            start_s,
            period_s: (end_s - start_s) / (values.rows() - 1) as f64,
            values,
        };
        let parts = (rows.period_s / LONGEST_PERIOD_S - 1e-6).ceil();
        if parts <= 1.0 {
            return Ok(rows);
        }
        let period_s = rows.period_s / parts;
        let values = (0..=(rows.values.rows() - 1) * parts as usize)
            .map(|index| rows.at(start_s + index as f64 * period_s));
        Ok(Self {
            start_s,
            period_s,
            values: values.collect(),
        })
    }

    /// Other values at the same times.
    #[must_use]
    pub fn with(&self, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            start_s: self.start_s,
            period_s: self.period_s,
            values: values.into_iter().collect(),
        }
    }

    /// Each value through `change`.
    #[must_use]
    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        self.with(self.each().map(change))
    }

    /// Each value with that of `other`, which has the same times.
    #[must_use]
    pub fn zip(&self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        let pairs = self.each().zip(other.each());
        self.with(pairs.map(|(own, other)| combine(own, other)))
    }

    /// The time of a value.
    pub fn time_s(&self, index: usize) -> f64 {
        self.start_s + index as f64 * self.period_s
    }

    /// The time of the last value.
    pub fn end_s(&self) -> f64 {
        self.time_s(self.values.rows() - 1)
    }

    /// The value at any time: linear between samples, held outside.
    pub fn at(&self, time_s: f64) -> f64 {
        let last = self.values.rows() - 1;
        let place = ((time_s - self.start_s) / self.period_s).clamp(0.0, last as f64);
        let index = (place as usize).min(last - 1);
        let [before, after] = [self.values.at(index), self.values.at(index + 1)];
        before + (after - before) * (place - index as f64)
    }

    /// The `[time_s, value]` of each sample from `from_s` to `to_s`.
    pub fn between(
        &self,
        from_s: f64,
        to_s: f64,
    ) -> impl DoubleEndedIterator<Item = [f64; 2]> + Clone + '_ {
        let place = |time_s: f64| (time_s - self.start_s) / self.period_s;
        let first = (place(from_s) - 1e-6).ceil() as usize;
        let after_last = ((place(to_s) + 1e-6).floor() + 1.0) as usize;
        (first..after_last.min(self.values.rows()))
            .map(|index| [self.time_s(index), self.values.at(index)])
    }

    /// The samples from `from_s` on.
    pub fn since(&self, from_s: f64) -> impl DoubleEndedIterator<Item = [f64; 2]> + Clone + '_ {
        self.between(from_s, f64::INFINITY)
    }

    /// The mean of the samples from `from_s` to `to_s`.
    pub fn mean(&self, from_s: f64, to_s: f64) -> f64 {
        let samples = self.between(from_s, to_s);
        samples.clone().map(|[_, value]| value).sum::<f64>() / samples.count() as f64
    }

    /// The lowest and the highest sample from `from_s` to `to_s`.
    pub fn extent(&self, from_s: f64, to_s: f64) -> [f64; 2] {
        extent(self.between(from_s, to_s).map(|[_, value]| value))
    }

    /// The highest of those less the lowest.
    pub fn span(&self, from_s: f64, to_s: f64) -> f64 {
        let [least, most] = self.extent(from_s, to_s);
        most - least
    }

    /// The largest magnitude from `from_s` to `to_s`.
    pub fn peak(&self, from_s: f64, to_s: f64) -> f64 {
        self.between(from_s, to_s)
            .fold(0.0, |peak, [_, value]| peak.max(value.abs()))
    }

    /// The first time from `from_s` on that it is at `level` or above.
    pub fn rises_to(&self, level: f64, from_s: f64) -> Option<f64> {
        self.reaches(from_s, |value| value - level)
    }

    /// The first time from `from_s` on that it is at `level` or below.
    pub fn falls_to(&self, level: f64, from_s: f64) -> Option<f64> {
        self.reaches(from_s, |value| level - value)
    }

    fn reaches(&self, from_s: f64, beyond: impl Fn(f64) -> f64) -> Option<f64> {
        let mut last = [from_s, beyond(self.at(from_s))];
        if last[1] >= 0.0 {
            return Some(from_s);
        }
        self.since(from_s).find_map(|[time_s, value]| {
            let [before_s, before] = std::mem::replace(&mut last, [time_s, beyond(value)]);
            (last[1] >= 0.0).then(|| before_s + (time_s - before_s) * before / (before - last[1]))
        })
    }

    /// Its rate, by central differences.
    #[must_use]
    pub fn derivative(&self) -> Self {
        let last = self.values.rows() - 1;
        self.with((0..=last).map(|index| {
            let (from, to) = (index.saturating_sub(1), (index + 1).min(last));
            (self.values.at(to) - self.values.at(from)) / ((to - from) as f64 * self.period_s)
        }))
    }

    /// Its trapezoidal integral, which is zero at `zero_s`.
    #[must_use]
    pub fn integral(&self, zero_s: f64) -> Self {
        let steps = (self.each().zip(self.each().skip(1))).scan(0.0, |sum, (before, after)| {
            *sum += 0.5 * (before + after) * self.period_s;
            Some(*sum)
        });
        let integral = self.with([0.0].into_iter().chain(steps));
        let offset = integral.at(zero_s);
        integral.map(|value| value - offset)
    }

    /// Its mean over a centred window, which is cut short at both ends.
    #[must_use]
    pub fn moving_average(&self, window_s: f64) -> Self {
        let integral = self.integral(self.start_s);
        self.with((0..self.values.rows()).map(|index| {
            let from_s = (self.time_s(index) - window_s / 2.0).max(self.start_s);
            let to_s = (self.time_s(index) + window_s / 2.0).min(self.end_s());
            (integral.at(to_s) - integral.at(from_s)) / (to_s - from_s)
        }))
    }
}
