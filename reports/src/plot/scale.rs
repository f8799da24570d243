//! Axis ranges and ticks that stay sane on flat, tiny, huge and empty data.

use brakebench_text::with_digits;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

use crate::{Axis, Chart};

/// Values beyond this are off any chart, which keeps their differences finite.
const LARGEST: f64 = 1e100;
/// A narrower range counts as flat: its ticks would need too many digits.
const NARROWEST_RELATIVE: f64 = 1e-4;
const NARROWEST: f64 = 1e-12;
/// Room around fitted data, as a share of its extent.
const PADDING: f64 = 0.05;

/// A finite range of positive length. A logarithmic one holds exponents of ten.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    low: f64,
    high: f64,
    log: bool,
    /// Whether only whole values have ticks.
    is_counted: bool,
}

/// The least and greatest finite value.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
    let finite = values.into_iter().filter(|value| value.is_finite());
    let [low, high] = finite.fold([f64::INFINITY, f64::NEG_INFINITY], widen);
    (low <= high).then_some([low, high])
}

fn position(value: f64, log: bool) -> f64 {
    let held = if value.is_finite() {
        value.clamp(-LARGEST, LARGEST)
    } else {
        value
    };
    if log { libm::log10(held) } else { held }
}

/// The horizontal and vertical scale of a chart whose plot is `size` pixels large.
pub fn scales(chart: &Chart, size: [f64; 2]) -> [Scale; 2] {
    let points = || {
        let markers = chart.markers.iter().map(|marker| &marker.at);
        let fitted = chart.series.iter().filter(|series| !series.is_background);
        fitted.flat_map(|series| &series.points).chain(markers)
    };
    let has_dots = chart.series.iter().any(|series| !series.style.is_line());
    let x_padded = chart.equal_aspect || has_dots || !chart.markers.is_empty();
    let mut x = Scale::fit(&chart.x, points().map(|p| p[0]), chart.log_x, x_padded);
    let in_view = points().filter(|p| (0.0..=1.0).contains(&x.fraction(p[0])));
    let heights = (in_view.map(|p| p[1])).chain(chart.limits.iter().map(|limit| limit.y));
    let mut y = Scale::fit(&chart.y, heights, false, true);
    if chart.equal_aspect && !chart.log_x {
        let per_pixel = f64::max(x.length() / size[0], y.length() / size[1]);
        x.stretch(per_pixel * size[0]);
        y.stretch(per_pixel * size[1]);
    }
    [x, y]
}

impl Scale {
    fn fit(axis: &Axis, values: impl Iterator<Item = f64>, log: bool, padded: bool) -> Self {
        let position = |value| position(value, log);
        let is_counted = !axis.names.is_empty();
        let of_names = is_counted.then_some([0.5, axis.names.len() as f64 + 0.5]);
        let given = axis.range.or(of_names).map(|ends| ends.map(position));
        let given = given.filter(|ends| ends.iter().all(|end| end.is_finite()));
        let values = values.chain(axis.include.into_iter().flatten());
        let ends = match given {
            Some(ends) => extent(ends),
            None => extent(values.map(position)),
        };
        let [low, high] = ends.unwrap_or([0.0, 1.0]);
        let mut scale = Self {
            low,
            high,
            log,
            is_counted,
        };
        let size = low.abs().max(high.abs());
        if scale.length() < NARROWEST.max(size * NARROWEST_RELATIVE) {
            scale.stretch(if size < NARROWEST { 2.0 } else { 0.2 * size });
        } else if padded && given.is_none() {
            scale.stretch(scale.length() * (1.0 + 2.0 * PADDING));
        }
        scale
    }

    fn length(self) -> f64 {
        self.high - self.low
    }

    fn stretch(&mut self, length: f64) {
        let middle = self.low.midpoint(self.high);
        (self.low, self.high) = (middle - length / 2.0, middle + length / 2.0);
    }

    /// Where a value lies: 0 at the low end and 1 at the high. NaN if it has no place.
    pub fn fraction(self, value: f64) -> f64 {
        (position(value, self.log) - self.low) / self.length()
    }

    /// The label of the tick at a position on the scale.
    pub fn label(self, position: f64) -> String {
        with_digits(
            if self.log {
                libm::exp10(position)
            } else {
                position
            },
            8,
        )
    }

    fn ticks(self, most: usize) -> Vec<f64> {
        let is_inside =
            |at: &f64| (-1e-9..=1.0 + 1e-9).contains(&((at - self.low) / self.length()));
        if self.log && self.length() < 4.0 {
            let decades = self.low.floor() as i32..=self.high.ceil() as i32;
            let of_decade = |decade| [1.0, 2.0, 5.0].map(|m| f64::from(decade) + libm::log10(m));
            return decades.flat_map(of_decade).filter(is_inside).collect();
        }
        let finest = (self.length() / most as f64).max(if self.log || self.is_counted {
            1.0
        } else {
            0.0
        });
        let decade = libm::exp10(libm::log10(finest).floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|m| m * decade);
        let step = steps.find(|&step| step >= finest).unwrap_or(10.0 * decade);
        let first = (self.low / step).floor();
        (0..=most + 1)
            .map(|n| (first + n as f64) * step)
            .filter(is_inside)
            .collect()
    }
}

/// Lets plotters draw linear and logarithmic axes alike, by position on the scale.
impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, (from, to): (i32, i32)) -> i32 {
        from + (f64::from(to - from) * (position - self.low) / self.length()).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match hint.weight().allow_light_points() {
            true => Vec::new(),
            false => self.ticks(hint.max_num_points()),
        }
    }

    fn range(&self) -> std::ops::Range<f64> {
        self.low..self.high
    }
}
