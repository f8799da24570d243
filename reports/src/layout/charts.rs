//! Arranges charts in rows and fits them into a number of bytes.

use brakebench_text::counted;

use super::{GAP, WIDTH};
use crate::Chart;
use crate::plot::Plot;
use crate::svg::{SMALL, Svg};

/// Points in one series: enough for a low and a high in every pixel column of a wide chart.
const FULL_DETAIL: usize = 2400;
/// Rather than go below this, the last charts are left out.
const LEAST_DETAIL: usize = 60;

/// Returns the drawing and its height.
pub fn draw(charts: &[Chart], most_bytes: usize) -> (Svg, f64) {
    let stretches = charts.chunk_by(|a, b| !a.wide && !b.wide);
    let rows: Vec<Vec<Plot>> = (stretches.flat_map(|stretch| stretch.chunks(2)))
        .map(|row| {
            row.iter()
                .map(|chart| Plot::new(chart, pitch(row.len()) - GAP))
                .collect()
        })
        .collect();
    let mut detail = FULL_DETAIL;
    loop {
        let (mut svg, mut y, mut left_out) = (Svg::default(), 0.0, charts.len());
        for row in &rows {
            let (drawn, height) = draw_row(row, detail);
            if svg.0.len() + drawn.0.len() > most_bytes {
                break;
            }
            svg.place([0.0, y + GAP], &drawn);
            y += height + GAP;
            left_out -= row.len();
        }
        if left_out == 0 {
            return (svg, y);
        }
        if detail < LEAST_DETAIL {
            let text = format!("No room for {}.", counted(left_out, "more chart"));
            svg.label([0.0, y + GAP], WIDTH, SMALL, &text);
            return (svg, y + 3.0 * GAP);
        }
        detail = detail * 3 / 4;
    }
}

fn pitch(charts_in_row: usize) -> f64 {
    (WIDTH + GAP) / charts_in_row as f64
}

fn draw_row(row: &[Plot], detail: usize) -> (Svg, f64) {
    let mut cells = vec![Svg::default(); row.len()];
    let headings = row
        .iter()
        .zip(&mut cells)
        .map(|(plot, cell)| plot.draw_heading(cell));
    let top = headings.fold(0.0, f64::max);
    let (mut svg, mut height) = (Svg::default(), 0.0);
    for (index, (plot, cell)) in row.iter().zip(&mut cells).enumerate() {
        height = plot.draw(cell, top, detail);
        svg.place([pitch(row.len()) * index as f64, 0.0], cell);
    }
    (svg, height)
}
