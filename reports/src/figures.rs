//! Values as reports print them: speeds in km/h, and differences that add up.

use brakebench_interface::units::unit_of;
use brakebench_text::{decimals, quantity, with_unit};

use crate::{label_of, title_of};

/// The factor that brings a value in `unit` to the unit in which it is shown, and that unit.
pub(crate) fn shown_unit(unit: &str) -> (f64, &str) {
    match unit {
        "m/s" => (3.6, "km/h"),
        _ => (1.0, unit),
    }
}

/// A value in `unit`, as it is shown.
pub(crate) fn amount(value: f64, unit: &str) -> String {
    let (factor, unit) = shown_unit(unit);
    quantity(factor * value, unit)
}

/// `Yaw rate (°/s)`.
pub(crate) fn axis_label(quantity: &str, unit: &str) -> String {
    match unit {
        "" => quantity.to_owned(),
        _ => format!("{quantity} ({unit})"),
    }
}

/// The same for the metric `name`, as short as an axis needs it.
pub(crate) fn metric_axis_label(name: &str) -> String {
    let shortest = [title_of(name), label_of(name)]
        .into_iter()
        .min_by_key(String::len);
    axis_label(&shortest.unwrap_or_default(), shown_unit(unit_of(name)).1)
}

/// Two values to the same decimals, of which the larger has so many `digits`.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    values: [f64; 2],
    rounded: [f64; 2],
    decimals: usize,
    factor: f64,
    unit: &'a str,
}

impl<'a> Pair<'a> {
    pub fn new(values: [f64; 2], unit: &'a str, digits: i32) -> Self {
        const MOST_DECIMALS: i32 = 6;
        let (factor, unit) = shown_unit(unit);
        let values = values.map(|value| factor * value);
        let leading = |value: f64| libm::log10(value.abs()).floor() as i32;
        let of_size = (digits - 1).saturating_sub(leading(values[0].abs().max(values[1].abs())));
        // A small difference gets up to two more, so that it does not read as none.
        let of_difference = 0_i32.saturating_sub(leading(values[0] - values[1]));
        let decimals = match values {
            _ if values.iter().all(|value| value.fract() == 0.0) => 0,
            [ours, theirs] if ours == theirs => of_size,
            _ => of_difference.clamp(of_size, of_size.saturating_add(2)),
        };
        let decimals = decimals.clamp(0, MOST_DECIMALS);
        let scale = libm::exp10(decimals.into());
        Self {
            values,
            rounded: values.map(|value| (value * scale).round() / scale),
            decimals: decimals as usize,
            factor,
            unit,
        }
    }

    fn text(self, value: f64) -> String {
        with_unit(
            decimals(value, if value == 0.0 { 0 } else { self.decimals }),
            self.unit,
        )
    }

    pub fn values(self) -> [String; 2] {
        self.rounded.map(|value| self.text(value))
    }

    /// The first less the second, as they are printed, with its sign and any confidence interval.
    pub fn difference(self, half_width: Option<f64>) -> String {
        let [ours, theirs] = self.rounded;
        let sign = if ours > theirs { "+" } else { "" };
        let Some(half_width) = half_width else {
            return format!("{sign}{}", self.text(ours - theirs));
        };
        let difference = decimals(ours - theirs, self.decimals);
        format!(
            "{sign}{difference} ± {}",
            self.text(self.factor * half_width)
        )
    }

    /// How far apart they are, for a sentence that names only one.
    pub fn distance(self) -> String {
        self.text((self.values[0] - self.values[1]).abs())
    }
}

#[test]
fn a_row_adds_up_as_it_is_printed() {
    let row = |values, unit| {
        let pair = Pair::new(values, unit, 4);
        format!("{} {}", pair.values().join(" "), pair.difference(None))
    };
    assert_eq!(row([42.434, 41.406], "m"), "42.43 m 41.41 m +1.02 m");
    assert_eq!(row([9.996, 104.44], ""), "10.0 104.4 -94.4");
    assert_eq!(row([41.4062, 41.4058], ""), "41.4062 41.4058 +0.0004");
    assert_eq!(row([10.0, 0.0], "m/s"), "36 km/h 0 km/h +36 km/h");
    assert_eq!(row([0.0, 0.0], "s"), "0 s 0 s 0 s");
}
