//! Arranges charts in rows and fits them into a number of bytes.

use brakebench_text::counted;

use super::{GAP, Strip, WIDTH};
use crate::Chart;
use crate::plot::Plot;
use crate::svg::{SMALL, Svg};

/// Points in one series: enough for a low and a high in every pixel column of a wide chart.
const FULL_DETAIL: usize = 2400;
/// Rather than go below this, the last charts are left out.
const LEAST_DETAIL: usize = 60;

/// A strip for each row.
pub fn draw(charts: &[&Chart], most_bytes: usize) -> Vec<Strip> {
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
        let (mut strips, mut left_out) = (Vec::new(), charts.len());
        for row in &rows {
            strips.push(draw_row(row, detail));
            if Strip::bytes(&strips) > most_bytes {
                strips.pop();
                break;
            }
            left_out -= row.len();
        }
        if left_out == 0 {
            return strips;
        }
        if detail < LEAST_DETAIL {
            let (mut svg, height) = (Svg::default(), 3.0 * GAP);
            let text = format!("No room for {}.", counted(left_out, "more chart"));
            svg.label([0.0, GAP], WIDTH, SMALL, &text);
            strips.push(Strip { svg, height });
            return strips;
        }
        detail = detail * 3 / 4;
    }
}

fn pitch(charts_in_row: usize) -> f64 {
    (WIDTH + GAP) / charts_in_row as f64
}

fn draw_row(row: &[Plot], detail: usize) -> Strip {
    let mut cells = vec![Svg::default(); row.len()];
    let headings = row
        .iter()
        .zip(&mut cells)
        .map(|(plot, cell)| plot.draw_heading(cell));
    let top = headings.fold(0.0, f64::max);
    let (mut svg, mut height) = (Svg::default(), 0.0);
    for (index, (plot, cell)) in row.iter().zip(&mut cells).enumerate() {
        height = GAP + plot.draw(cell, top, detail);
        svg.place([pitch(row.len()) * index as f64, GAP], cell);
    }
    Strip { svg, height }
}
