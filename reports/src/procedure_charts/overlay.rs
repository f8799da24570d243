//! The results of a comparison, laid over the charts of a procedure.

use crate::{Chart, Colour, Series, Style};

/// Whether a comparison draws this series of the other side.
pub fn is_overlaid(series: &Series) -> bool {
    matches!(series.style, Style::Bold | Style::Points)
}

/// `charts`, each with the main curves and the points of the chart of the same title in `compared`,
/// which holds the name and the charts of a baseline or of another controller.
pub fn overlay(charts: &[Chart], compared: Option<(&str, &[Chart])>) -> Vec<Chart> {
    let (label, others) = compared.unwrap_or_default();
    let mut charts = charts.to_vec();
    for chart in &mut charts {
        let twins = others.iter().filter(|twin| twin.title == chart.title);
        let main = (twins.flat_map(|twin| &twin.series)).filter(|series| is_overlaid(series));
        let differing = main.filter(|&series| !chart.series.contains(series));
        let added: Vec<Series> = (differing.enumerate())
            .map(|(index, series)| Series {
                label: if index == 0 { label } else { "" }.into(),
                points: series.points.clone(),
                style: match series.style {
                    Style::Bold => Style::Dashed,
                    style => style,
                },
                colour: Colour::Grey,
                ..Series::default()
            })
            .collect();
        chart.series.extend(added);
    }
    charts
}
