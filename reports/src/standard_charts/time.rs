//! The standard charts of signals against time.

use std::ops::Range;

use brakebench_interface::units::unit_of;
use brakebench_logs::Trace;
use brakebench_text::number;
use indexmap::IndexSet;

use super::ChartInputs;
use super::samples::{ALL_ROWS, TIME, samples};
use super::scales::{add_limits, judged_range, pressure_range, slip_range};
use super::topics::{PRESSURE, SENSED, SLIP, TOPICS, Topic, WHEEL, family_of};
use super::violations::{Violation, signal_of};
use crate::figures::{axis_label, shown_unit};
use crate::plot::{extent, gathered_line};
use crate::viewer::{is_state, own_signals};
use crate::{
    Chart, CheckResult, CheckStatus, Colour, Marker, Series, Shade, Source, Style, Subject,
    label_of,
};

/// After so many interventions, those less than a pixel apart are shaded as one.
pub const MOST_SPANS: usize = 4096;
/// So many of the controller's own signals have a chart in the record, and in the viewer.
const MOST_OWN: [usize; 2] = [4, 10];

/// The column `name` against time, in the unit in which it is shown. −1 as `sign` turns it over.
pub fn signal_line(trace: &Trace, name: &str, label: &str, sign: f64) -> Option<Series> {
    let source = source_of(name, sign);
    let points = gathered_line(samples(trace, &source, ALL_ROWS)?);
    Some(Series {
        points,
        source: Some(source),
        ..Series::line(label, [])
    })
}

fn source_of(name: &str, sign: f64) -> Source {
    Source {
        column: name.into(),
        factor: sign * shown_unit(unit_of(name)).0,
        is_of_other: false,
    }
}

/// Those of the usual topics, of any other signal that is checked, and of the controller's own.
pub fn charts(inputs: &ChartInputs<'_>) -> Vec<Chart> {
    let is_unshown = |signal: &String| !TOPICS.iter().any(|topic| topic.draws(signal));
    let checked = inputs
        .checks
        .iter()
        .filter_map(signal_of)
        .filter(is_unshown);
    let mut families: IndexSet<String> = checked.map(|signal| family_of(&signal)).collect();
    let own =
        own_signals(inputs.trace).filter(|name| is_unshown(name) && !is_state(inputs.trace, name));
    let [recorded, viewed] = MOST_OWN.map(|most| families.len() + most);
    families.extend(own.map(|signal| family_of(signal)));

    let further = families
        .iter()
        .take(viewed)
        .enumerate()
        .filter_map(|(place, family)| {
            let chart = chart(
                inputs,
                &Topic::of_family(family, &family.replace(WHEEL, "*")),
            )?;
            Some(Chart {
                is_only_in_viewer: place >= recorded,
                ..chart
            })
        });
    (TOPICS.iter().filter_map(|topic| chart(inputs, topic)))
        .chain(further)
        .collect()
}

/// Gives `charts` one time axis, and marks on each the interventions, steps and `violations`.
pub fn annotate(charts: &mut [Chart], inputs: &ChartInputs<'_>, violations: &[Violation<'_>]) {
    let traces = std::iter::once(inputs.trace).chain(inputs.other.map(|(_, trace)| trace));
    let duration = extent(traces.filter_map(|trace| trace.column(TIME)).flatten());
    let shade = Shade {
        label: "intervention".to_owned(),
        spans: interventions(inputs.trace, ALL_ROWS),
    };
    let dividers = crate::steps::step_dividers(inputs.trace);
    for chart in charts {
        chart.x.range = duration;
        chart.dividers.clone_from(&dividers);
        chart.violations = violations.iter().map(Violation::line).collect();
        chart
            .shades
            .extend(Some(shade.clone()).filter(|shade| !shade.spans.is_empty()));
    }
}

/// From each of the `rows` that intervenes until the next that does not.
pub fn interventions(trace: &Trace, rows: Range<usize>) -> Vec<[f64; 2]> {
    let Some(flags) = samples(trace, &source_of("intervention", 1.0), rows) else {
        return Vec::new();
    };
    let (mut spans, least_gap_rows) = (Vec::<[f64; 2]>::new(), flags.len() / MOST_SPANS);
    let mut off_rows = usize::MAX;
    for [time_s, flag] in flags {
        let joins = flag > 0.5 && spans.len() >= MOST_SPANS && off_rows <= least_gap_rows;
        match spans.last_mut() {
            Some(span) if off_rows == 0 || joins => span[1] = time_s,
            _ if flag > 0.5 => spans.push([time_s; 2]),
            _ => {}
        }
        off_rows = if flag > 0.5 {
            0
        } else {
            off_rows.saturating_add(1)
        };
    }
    spans
}

/// The readings of the topic's sensors that have a fault or a check.
fn sensed_lines(inputs: &ChartInputs<'_>, topic: &Topic<'_>) -> Vec<Series> {
    let checked = Vec::from_iter(inputs.checks.iter().filter_map(signal_of));
    let line = |(name, label, ..): (String, &str, Colour, Style)| {
        let reading = format!("{SENSED}{name}");
        let label = format!("sensed {label}");
        let is_wanted = inputs.faulty_sensors.contains(&name) || checked.contains(&reading);
        let line =
            is_wanted.then(|| signal_line(inputs.trace, &reading, label.trim(), topic.sign))??;
        Some(line.coloured(Colour::Vermilion))
    };
    topic.lines().into_iter().filter_map(line).collect()
}

/// The topic's line `name` in the run that is compared with.
fn other_line(inputs: &ChartInputs<'_>, topic: &Topic<'_>, name: &str) -> Option<Series> {
    let (side, trace) = inputs.other?;
    let (label, style) = match topic.main {
        Some((main, _)) if main == name => (side.to_owned(), Style::Dashed),
        Some(_) => (format!("{side}, wheels"), Style::Faint),
        None => (side.to_owned(), Style::Faint),
    };
    let mut line = signal_line(trace, name, &label, topic.sign)?;
    line.source.as_mut()?.is_of_other = true;
    Some(line.styled(style).coloured(Colour::Grey))
}

/// The topic's lines in this run, and in the other.
fn lines(inputs: &ChartInputs<'_>, topic: &Topic<'_>, has_sensed: bool) -> [Vec<Series>; 2] {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for (name, label, colour, style) in topic.lines() {
        let label = match label {
            "" if has_sensed => "true",
            "" if inputs.other.is_some() || topic.estimate.is_some() => "this run",
            label => label,
        };
        let Some(mut line) = signal_line(inputs.trace, &name, label, topic.sign) else {
            continue;
        };
        let is_main = topic.main.is_some_and(|(main, _)| main == name);
        // A controller without the estimate reports zero throughout.
        if topic.estimate == Some(&name) && line.points.iter().all(|point| point[1] == 0.0) {
            continue;
        }
        // Both sides have the same pedal.
        line.is_background = topic.title == PRESSURE && is_main;
        if topic.estimate != Some(&name) && !line.is_background {
            let is_background = topic.title == PRESSURE;
            theirs.extend(other_line(inputs, topic, &name).map(|line| Series {
                is_background,
                ..line
            }));
        }
        ours.push(line.styled(style).coloured(colour));
    }
    [ours, theirs]
}

fn chart(inputs: &ChartInputs<'_>, topic: &Topic<'_>) -> Option<Chart> {
    let sensed = sensed_lines(inputs, topic);
    let [ours, theirs] = lines(inputs, topic, !sensed.is_empty());
    let is_drawn =
        |check: &&CheckResult| signal_of(check).is_some_and(|signal| topic.draws(&signal));
    let checks: Vec<&CheckResult> = inputs.checks.iter().filter(is_drawn).collect();
    let name = ours.last()?.source.as_ref()?.column.clone();

    let is_true = |series: &&Series| {
        series
            .source
            .as_ref()
            .is_some_and(|own| topic.estimate != Some(&own.column))
    };
    let values = ours
        .iter()
        .chain(&theirs)
        .filter(is_true)
        .flat_map(|series| &series.points);
    let largest = values.map(|point| point[1].abs()).fold(0.0, f64::max);
    // A flag that rightly never moved says no more than its row in the table of checks.
    let is_dull = match checks.iter().all(|check| check.status == CheckStatus::Pass) {
        true if checks.is_empty() => largest <= topic.least,
        has_passed => has_passed && largest == 0.0,
    };
    if is_dull && sensed.is_empty() {
        return None;
    }

    let is_standard = TOPICS.iter().any(|standard| standard.title == topic.title);
    let quantity = match is_standard {
        true => topic.title.to_owned(),
        false => label_of(&family_of(name.rsplit('.').next()?).replace(&format!("_{WHEEL}"), "")),
    };
    let mut chart = Chart::new(
        topic.title,
        "Time (s)",
        axis_label(&quantity, shown_unit(unit_of(&name)).1),
    );
    chart.series = [sensed, ours, theirs].into_iter().flatten().collect();
    chart.wide = topic.wide;
    chart.y.include = Some([0.0, topic.least]).filter(|_| is_standard && topic.least.is_finite());
    for check in &checks {
        add_limits(&mut chart, check, topic.sign);
        mark_violation(inputs, &mut chart, check);
    }
    match topic.title {
        SLIP => chart.y.range = slip_range(&chart),
        PRESSURE => fit_pressures(inputs, &mut chart),
        _ if name.starts_with(Subject::CHECK_COLUMN) => {
            chart.y.range = judged_range(inputs, &chart, &checks)
        }
        _ => {}
    }
    Some(chart)
}

/// The legend tells how high the pedal's pressure goes, where the axis does not.
fn fit_pressures(inputs: &ChartInputs<'_>, chart: &mut Chart) {
    let speeds_kph = || samples(inputs.trace, &source_of("vx_mps", 1.0), ALL_ROWS);
    chart.y.range = pressure_range(chart, |series| {
        (inputs.samples_of(series)).zip(speeds_kph().into_iter().flatten())
    });
    let all = extent(
        chart
            .series
            .iter()
            .flat_map(|series| &series.points)
            .map(|point| point[1]),
    );
    match chart.y.range {
        None => chart.y.include = all.map(|[_, top_bar]| [0.0, top_bar]),
        Some([_, top_bar]) => {
            for pedal in chart
                .series
                .iter_mut()
                .filter(|series| series.style == Style::Bold)
            {
                let peak_bar = pedal
                    .points
                    .iter()
                    .map(|point| point[1])
                    .fold(0.0, f64::max);
                if peak_bar > top_bar {
                    pedal.label += &format!(", up to {} bar", number(peak_bar.round()));
                }
            }
        }
    }
}

/// A triangle on the signal of `check`, where that was first broken.
fn mark_violation(inputs: &ChartInputs<'_>, chart: &mut Chart, check: &CheckResult) {
    let is_at_a_moment = check.status == CheckStatus::Fail && check.measured_over_s().is_none();
    let Some((time_s, signal)) = check
        .first_violation_s
        .zip(signal_of(check))
        .filter(|_| is_at_a_moment)
    else {
        return;
    };
    let own = (chart.series.iter()).find(|series| {
        series
            .source
            .as_ref()
            .is_some_and(|own| own.column == signal)
    });
    let at = own.and_then(|own| inputs.samples_of(own).find(|point| point[0] >= time_s));
    (chart.markers).extend(at.map(|at| Marker {
        label: String::new(),
        at,
        colour: Colour::Vermilion,
    }));
}
