//! The labels of violations, markers and steps. They stand above the plot, where they hide nothing.

use super::{ABOVE, Plot};
use crate::svg::{SMALL, Svg, Tone};

const ROW_HEIGHT: f64 = 15.0;
const MOST_ROWS: usize = 3;
const LEAST_APART: f64 = 8.0;

pub struct Label<'a> {
    text: &'a str,
    tone: Tone,
    /// Its left and right end.
    ends: [f64; 2],
    /// Counted upwards from the plot.
    row: usize,
}

impl<'a> Plot<'a> {
    /// Each in the lowest row that has room. The most important come first, and the rest are left out.
    pub(super) fn placed_labels(&self) -> Vec<Label<'a>> {
        let (chart, width) = (self.chart, self.size[0]);
        let centred = |text: &'a str, x: f64, tone| (text, x - SMALL.width(text) / 2.0, tone);
        let violations = (chart.violations.iter())
            .map(|each| (each, self.x_pixel(each.x)))
            .filter(|&(_, x)| self.shows([x, 0.0]))
            .map(|(each, x)| centred(&each.label, x, Tone::Bad));
        let markers = (chart.markers.iter())
            .filter(|each| self.shows(self.pixel(each.at)))
            .map(|each| centred(&each.label, self.x_pixel(each.at[0]), Tone::Plain));
        // A step's name stands over the step, if that is wide enough.
        let steps = chart
            .dividers
            .iter()
            .enumerate()
            .filter_map(|(place, step)| {
                let start = self.x_pixel(step.x).max(0.0);
                let end = (chart.dividers.get(place + 1))
                    .map_or(width, |next| self.x_pixel(next.x).min(width));
                (start + SMALL.width(&step.label) + LEAST_APART <= end).then_some((
                    step.label.as_str(),
                    start,
                    Tone::Muted,
                ))
            });

        let mut labels: Vec<Label<'a>> = Vec::new();
        for (text, left, tone) in violations
            .chain(markers)
            .chain(steps)
            .filter(|(text, ..)| !text.is_empty())
        {
            let length = SMALL.width(text).min(width);
            let left = left.clamp(0.0, width - length);
            let is_clear = |other: &Label<'_>| {
                left + length + LEAST_APART <= other.ends[0] || other.ends[1] + LEAST_APART <= left
            };
            let row = (0..MOST_ROWS)
                .find(|&row| labels.iter().filter(|other| other.row == row).all(is_clear));
            labels.extend(row.map(|row| Label {
                text,
                tone,
                ends: [left, left + length],
                row,
            }));
        }
        labels
    }

    pub(super) fn labels_height(&self) -> f64 {
        let rows = self.labels.iter().map(|label| label.row + 1).max();
        ROW_HEIGHT * rows.unwrap_or(0) as f64
    }

    pub(super) fn draw_labels(&self, svg: &mut Svg) {
        for Label {
            text,
            tone,
            ends: [left, right],
            row,
        } in &self.labels
        {
            let top = -ABOVE - ROW_HEIGHT * (row + 1) as f64;
            svg.label([*left, top], right - left, SMALL.coloured(tone.ink()), text);
        }
    }
}
