//! The limits on a chart against time, and the vertical axes that must not fit all their data.

use brakebench_text::{with_digits, with_unit};

use super::ChartInputs;
use crate::figures::shown_unit;
use crate::plot::extent;
use crate::{Chart, CheckResult, CheckStatus, Limit, Series, Subject};

/// A wheel that turns as the car slides sideways has any slip at all; past this it is cut off.
const WIDEST_SLIP: f64 = 1.1;
/// Below this an ABS may leave the wheels to the pedal.
const CONTROLLED_KPH: f64 = 15.0;
/// What is no higher than this times the wheels' pressure is still shown whole.
const PRESSURE_ROOM: f64 = 1.4;

fn heights(chart: &Chart) -> impl Iterator<Item = f64> {
    chart
        .series
        .iter()
        .flat_map(|series| &series.points)
        .map(|point| point[1])
}

pub fn slip_range(chart: &Chart) -> Option<[f64; 2]> {
    heights(chart).find(|slip| slip.abs() > WIDEST_SLIP)?;
    let shown = heights(chart).map(|slip| slip.clamp(-WIDEST_SLIP, WIDEST_SLIP));
    let limits = chart.limits.iter().map(|limit| 1.05 * limit.y);
    extent(shown.chain(limits).chain([-1.05, 0.05]))
}

/// What suits the pressures in the wheels of a moving car, if a full pedal would dwarf them.
/// `samples` gives the points of a series, each with the speed in km/h at its time.
pub fn pressure_range<'a, I: Iterator<Item = ([f64; 2], [f64; 2])>>(
    chart: &'a Chart,
    samples: impl Fn(&'a Series) -> I,
) -> Option<[f64; 2]> {
    let wheels = chart.series.iter().filter(|series| !series.is_background);
    let moving = (wheels.flat_map(samples))
        .filter(|(_, speed)| speed[1].abs() > CONTROLLED_KPH)
        .map(|(point, _)| point[1]);
    let [_, top_bar] = extent(moving.chain(chart.limits.iter().map(|limit| limit.y)))?;
    let is_dwarfed = top_bar > 1.0 && heights(chart).any(|bar| bar > PRESSURE_ROOM * top_bar);
    is_dwarfed.then_some([-0.04 * top_bar, 1.15 * top_bar])
}

/// Where it is not judged an expression may have any size, as a ratio has at standstill.
pub fn judged_range(
    inputs: &ChartInputs<'_>,
    chart: &Chart,
    checks: &[&CheckResult],
) -> Option<[f64; 2]> {
    let spans = || checks.iter().flat_map(|check| &check.spans_s);
    spans().next()?;
    let points = chart
        .series
        .iter()
        .flat_map(|series| inputs.samples_of(series));
    let judged =
        points.filter(|[time_s, _]| spans().any(|[from, to]| (from..=to).contains(&time_s)));
    let limits = chart.limits.iter().map(|limit| limit.y);
    let [low, high] = extent(judged.map(|point| point[1]).chain(limits))?;
    let room = 0.1 * (high - low);
    (room > 0.0).then_some([low - room, high + room])
}

pub fn add_limits(chart: &mut Chart, check: &CheckResult, sign: f64) {
    let [min, max] = match &check.subject {
        _ if check.status == CheckStatus::NotTriggered => return,
        Some(Subject::Metric(name)) if name.starts_with("peak_") => {
            [check.max.map(|max| -max), check.max]
        }
        Some(Subject::Metric(name)) if !name.starts_with("least_") => return,
        _ => [check.min, check.max],
    };
    let (factor, unit) = shown_unit(&check.unit);
    for (limit, is_upper) in [(min, sign < 0.0), (max, sign > 0.0)] {
        let Some(y) = limit
            .filter(|limit| limit.is_finite())
            .map(|limit| sign * factor * limit)
        else {
            continue;
        };
        let word = if is_upper { "max" } else { "min" };
        let label = format!("{word} {}", with_unit(with_digits(y, 6), unit));
        // Four wheels under one limit make one line.
        match chart.limits.iter_mut().find(|drawn| drawn.label == label) {
            Some(drawn) if drawn.spans.is_empty() || check.spans_s.is_empty() => {
                drawn.spans.clear()
            }
            Some(drawn) => {
                drawn.spans.extend(&check.spans_s);
                drawn.spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
            }
            None => chart.limits.push(Limit {
                label,
                y,
                spans: check.spans_s.clone(),
            }),
        }
    }
}
