//! A chart against time without its points, which the viewer takes from the signals.

use serde::{Deserialize, Serialize};

use crate::plot::{hex, pens};
use crate::{Chart, Limit, Source, Style};

#[derive(Serialize, Deserialize)]
pub struct Panel {
    title: String,
    label: String,
    /// Of the vertical axis, while the whole run is shown.
    range: Option<[f64; 2]>,
    include: Option<[f64; 2]>,
    lines: Vec<Line>,
    limits: Vec<Limit>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(flatten)]
    source: Source,
    label: String,
    colour: String,
    width: f64,
    is_dashed: bool,
    is_background: bool,
}

impl Panel {
    pub fn of(chart: &Chart) -> Self {
        let lines = chart
            .series
            .iter()
            .zip(pens(chart))
            .filter_map(|(series, pen)| {
                Some(Line {
                    source: series.source.clone()?,
                    label: series.label.clone(),
                    colour: hex(pen.colour),
                    width: pen.width(),
                    is_dashed: series.style == Style::Dashed,
                    is_background: series.is_background,
                })
            });
        Self {
            title: chart.title.clone(),
            label: chart.y.label.clone(),
            range: chart.y.range,
            include: chart.y.include,
            lines: lines.collect(),
            limits: chart.limits.clone(),
        }
    }
}
