//! How far a metric scatters over seeds.

use brakebench_interface::units::unit_of;
use brakebench_text::number;
use serde::{Deserialize, Serialize};

use crate::figures::{amount, shown_unit};
use crate::plot::extent;
use crate::svg::{BLUE, GREY, Px, Sketch, Svg};

/// A metric's values at several seeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// The lowest.
    pub least: f64,
    /// Their mean.
    pub mean: f64,
    /// The highest.
    pub most: f64,
    /// How many there are.
    pub seeds: usize,
}

impl Spread {
    /// That of the finite `values`, if there are any.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values = Vec::from_iter(values.into_iter().filter(|value| value.is_finite()));
        let [least, most] = extent(values.iter().copied())?;
        let mean = values
            .iter()
            .map(|value| value / values.len() as f64)
            .sum::<f64>();
        Some(Self {
            least,
            mean: mean.clamp(least, most),
            most,
            seeds: values.len(),
        })
    }

    /// `41.2 to 42.6 m`, or nothing if the values of the metric `name` are all the same.
    pub(crate) fn text(&self, name: &str) -> String {
        let unit = unit_of(name);
        match self.least < self.most {
            true => format!(
                "{} to {}",
                number(shown_unit(unit).0 * self.least),
                amount(self.most, unit)
            ),
            false => String::new(),
        }
    }

    /// This side's range above the other's, on one scale, each with a dot at its mean.
    pub(crate) fn sketch(sides: [Self; 2]) -> Option<Sketch> {
        const SIZE: [f64; 2] = [110.0, 20.0];
        let [low, high] = extent(sides.iter().flat_map(|side| [side.least, side.most]))?;
        if sides.iter().all(|side| side.least == side.most) {
            return None;
        }
        let x = |value: f64| Px(4.0 + (SIZE[0] - 8.0) * (value - low) / (high - low));
        let mut svg = Svg::default();
        for (side, (y, colour)) in sides.iter().zip([(5, BLUE), (15, GREY)]) {
            let [least, mean, most] = [side.least, side.mean, side.most].map(x);
            write!(
                svg,
                r#"<path d="M{least} {y}H{most}" stroke="{colour}" stroke-width="2"/><circle cx="{mean}" cy="{y}" r="3.5" fill="{colour}"/>"#
            );
        }
        Some(Sketch { svg, size: SIZE })
    }
}
