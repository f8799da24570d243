//! A short part of a chart against time.

use super::ChartInputs;
use super::samples::{rows_around, samples};
use super::time::{MOST_SPANS, interventions};
use super::topics::{PRESSURE, SLIP};
use crate::plot::gathered_line;
use crate::{Chart, Series};

/// A longer run also gets close-ups of its first cycles.
const LONGEST_LEGIBLE_S: f64 = 9.0;
const FIRST_CYCLES_S: f64 = 2.0;

/// `chart` from one time to another, as far as the run goes, with its vertical axis fitted to that.
pub fn close_up(
    inputs: &ChartInputs<'_>,
    chart: &Chart,
    title: String,
    window_s: [f64; 2],
) -> Chart {
    let [start_s, end_s] = chart.x.range.unwrap_or(window_s);
    let [from_s, to_s] = [window_s[0].max(start_s), window_s[1].min(end_s + 0.1)];
    let cut = |series: &Series| {
        let shown = series.source.as_ref().and_then(|source| {
            let trace = inputs.trace_of(source);
            samples(trace, source, rows_around(trace, [from_s, to_s]))
        });
        Series {
            label: series.label.clone(),
            points: shown.map(gathered_line).unwrap_or_default(),
            source: None,
            ..*series
        }
    };
    let mut close = Chart {
        series: chart.series.iter().map(cut).collect(),
        limits: chart.limits.clone(),
        shades: chart.shades.clone(),
        dividers: chart.dividers.clone(),
        violations: chart.violations.clone(),
        markers: chart.markers.clone(),
        ..Chart::new(title, &chart.x.label, &chart.y.label)
    };
    for joined in (close.shades.iter_mut()).filter(|shade| shade.spans.len() >= MOST_SPANS) {
        joined.spans = interventions(inputs.trace, rows_around(inputs.trace, [from_s, to_s]));
    }
    close.x.range = Some([from_s, to_s]);
    close
        .markers
        .retain(|marker| (from_s..=to_s).contains(&marker.at[0]));
    // What the whole chart cuts off must not widen this one either.
    let mut fitted = (close.series.iter().filter(|series| !series.is_background))
        .flat_map(|series| &series.points);
    close.y.range = (chart.y.range)
        .filter(|&[low, high]| fitted.any(|point| !(low..=high).contains(&point[1])));
    // The other side's pressures may leave the axis, but should have room near ours.
    if close.series.iter().any(|series| series.is_background) {
        let ours = close.series.iter().filter(|series| !series.is_background);
        let top = ours
            .flat_map(|series| &series.points)
            .map(|point| point[1])
            .fold(0.0, f64::max);
        close.y.include = Some([0.0, 1.25 * top]);
    }
    close
}

/// The wheels' slip or pressure as the intervention starts, if single cycles are too narrow to see.
pub fn first_cycles(inputs: &ChartInputs<'_>, chart: &Chart) -> Option<Chart> {
    let [start_s, end_s] = chart.x.range?;
    let spans = &chart.shades.first()?.spans;
    let acting_s: f64 = spans.iter().map(|[from, to]| to - from).sum();
    let is_wanted = [SLIP, PRESSURE].contains(&chart.title.as_str());
    if !is_wanted || end_s - start_s < LONGEST_LEGIBLE_S || acting_s < FIRST_CYCLES_S {
        return None;
    }
    let from_s = (spans.first()?[0] - 0.1 * FIRST_CYCLES_S).max(start_s);
    let mut close = close_up(
        inputs,
        chart,
        format!("{}, close up", chart.title),
        [from_s, from_s + FIRST_CYCLES_S],
    );
    close.series.retain(|series| !series.is_background);
    close.limits.clear();
    close.y.include = None;
    Some(close)
}
