//! The charts of an ordinary run.

mod close_up;
mod samples;
mod scales;
mod time;
mod topics;
mod violations;

use std::ops::Range;

use brakebench_logs::Trace;
use serde::{Deserialize, Deserializer, Serialize};

use crate::plot::{extent, gathered_dots, gathered_line};
use crate::{Chart, CheckResult, Colour, Region, Series, Style};
use samples::{ALL_ROWS, first_row_from};
pub(crate) use scales::pressure_range;
pub(crate) use time::signal_line;
use violations::Violation;

/// The wheels, as columns and legends name them, and their colours.
pub const WHEEL_LINES: [(&str, &str, Colour); 4] = [
    ("fl", "front left", Colour::Blue),
    ("fr", "front right", Colour::Sky),
    ("rl", "rear left", Colour::Orange),
    ("rr", "rear right", Colour::Purple),
];
/// A path that strays less is a straight line.
const LEAST_SWERVE_M: f64 = 0.1;
/// Below these, slip and friction are ratios of next to nothing.
const LEAST_SPEED_MPS: f64 = 2.0;
const LEAST_LOAD_N: f64 = 100.0;
/// A tyre that brakes less is only rolling.
const LEAST_FRICTION: f64 = 0.03;

/// What the standard charts are made from.
#[derive(Clone, Copy, Debug)]
pub struct ChartInputs<'a> {
    /// The run under test.
    pub trace: &'a Trace,
    /// Another side to overlay, and its label, such as `open loop`.
    pub other: Option<(&'a str, &'a Trace)>,
    /// The checks, whose limits are drawn.
    pub checks: &'a [CheckResult],
    /// The true signals whose sensors have a fault. Their readings are drawn too.
    pub faulty_sensors: &'a [String],
    /// Road patches; later ones lie on top.
    pub patches: &'a [RoadPatch],
    /// The tyre's curve on each surface.
    pub friction_curves: &'a [FrictionCurve],
}

impl<'a> ChartInputs<'a> {
    /// Nothing but a run and its checks.
    pub fn new(trace: &'a Trace, checks: &'a [CheckResult]) -> Self {
        Self {
            trace,
            other: None,
            checks,
            faulty_sensors: &[],
            patches: &[],
            friction_curves: &[],
        }
    }
}

/// A stretch of road with a surface of its own, in world coordinates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoadPatch {
    /// The name of its surface.
    pub surface: String,
    /// Where it starts and ends, if it does.
    #[serde(deserialize_with = "open_ended")]
    pub x_m: Option<[f64; 2]>,
    /// Its right and left edge, if it has them.
    #[serde(deserialize_with = "open_ended")]
    pub y_m: Option<[f64; 2]>,
}

/// JSON writes an edge that is infinitely far away as `null`.
fn open_ended<'de, D: Deserializer<'de>>(input: D) -> Result<Option<[f64; 2]>, D::Error> {
    let edges = Option::<[Option<f64>; 2]>::deserialize(input)?;
    Ok(edges.map(|[low, high]| {
        [
            low.unwrap_or(f64::NEG_INFINITY),
            high.unwrap_or(f64::INFINITY),
        ]
    }))
}

/// A tyre's braking friction against braking slip on one surface.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrictionCurve {
    /// The surface, and the load if it matters.
    pub label: String,
    /// `[−slip, −fx/fz]`: both positive under braking.
    pub points: Vec<[f64; 2]>,
}

/// Close-ups of what failed, and then the charts that have something to show for this run.
pub fn standard_charts(inputs: &ChartInputs<'_>) -> Vec<Chart> {
    charts_with(inputs, None, Vec::new())
}

/// The same with a `course`, and with `further` charts against time, before the usual ones.
pub(crate) fn charts_with(
    inputs: &ChartInputs<'_>,
    course: Option<Chart>,
    mut further: Vec<Chart>,
) -> Vec<Chart> {
    let (violations, count) = (Violation::all(inputs.checks), further.len());
    further.extend(time::charts(inputs));
    let mut charts = further;
    time::annotate(&mut charts, inputs, &violations);
    let close_ups = violations::close_ups(inputs, &violations, &charts);
    let after_wide = count
        + charts[count..]
            .iter()
            .take_while(|chart| chart.wide)
            .count();
    let others = [path(inputs, &violations), friction(inputs, &violations)];
    let between = Vec::from_iter(
        charts
            .iter()
            .filter_map(|chart| close_up::first_cycles(inputs, chart))
            .chain(others.into_iter().flatten()),
    );
    charts.splice(after_wide..after_wide, between);
    close_ups.into_iter().chain(course).chain(charts).collect()
}

/// Of the standard `charts` of one run of a procedure, its record takes only the close-ups of what failed.
pub fn beside_procedure(charts: Vec<Chart>) -> impl Iterator<Item = Chart> {
    let close_ups = charts
        .iter()
        .take_while(|chart| !chart.is_zoomable())
        .count();
    let kept = charts
        .into_iter()
        .enumerate()
        .filter(move |(place, chart)| *place < close_ups || chart.is_zoomable());
    kept.map(|(_, chart)| Chart {
        is_only_in_viewer: chart.is_zoomable(),
        ..chart
    })
}

fn path_of(trace: &Trace) -> Option<Vec<[f64; 2]>> {
    let places_m = trace.column("x_m")?.zip(trace.column("y_m")?);
    Some(gathered_line(places_m.map(<[f64; 2]>::from)))
}

fn path(inputs: &ChartInputs<'_>, violations: &[Violation<'_>]) -> Option<Chart> {
    let mut chart = Chart::new("Path from above", "x (m)", "y (m), left is up");
    let label = if inputs.other.is_some() {
        "this run"
    } else {
        ""
    };
    let ours = Series::line(label, path_of(inputs.trace)?);
    chart
        .series
        .push(ours.styled(Style::Bold).coloured(Colour::Blue));
    chart.series.extend(inputs.other.and_then(|(label, trace)| {
        let theirs = Series::line(label, path_of(trace)?);
        Some(theirs.styled(Style::Dashed).coloured(Colour::Grey))
    }));

    let length = |axis: usize| {
        let all = chart.series.iter().flat_map(|series| &series.points);
        extent(all.map(|point| point[axis])).map(|[low, high]| high - low)
    };
    let (along_m, across_m) = (length(0)?, length(1)?);
    if across_m < LEAST_SWERVE_M && inputs.patches.is_empty() {
        return None;
    }
    // To scale, a lane's width would be lost on a path hundreds of metres long.
    chart.equal_aspect = across_m > 0.15 * along_m;
    if !chart.equal_aspect {
        chart.title += " (y stretched)";
        chart.y.include = Some([-1.0, 1.0]);
    }
    let [x, y] = ["x_m", "y_m"].map(|name| inputs.trace.column_index(name));
    chart
        .markers
        .extend(violations.iter().filter_map(|violation| {
            let row = inputs
                .trace
                .row(first_row_from(inputs.trace, violation.time_s))?;
            Some(violation.marker([row[x?], row[y?]]))
        }));
    let anywhere = [f64::NEG_INFINITY, f64::INFINITY];
    chart.regions = Vec::from_iter(inputs.patches.iter().map(|patch| Region {
        label: patch.surface.clone(),
        x: patch.x_m.unwrap_or(anywhere),
        y: patch.y_m.unwrap_or(anywhere),
    }));
    Some(chart)
}

/// `[−slip, −fx/fz]` of one wheel, in those of the `rows` of `trace` in which it brakes.
fn operating_points(trace: &Trace, rows: Range<usize>, wheel: &str) -> Option<Vec<[f64; 2]>> {
    let names = [
        "vx_mps".to_owned(),
        format!("slip_{wheel}"),
        format!("fx_{wheel}_n"),
        format!("fz_{wheel}_n"),
    ];
    let [speed, slip, fx, fz] = names.map(|name| Some(trace.column(&name)?.part(rows.clone())));
    let telling = (speed?.zip(fz?).zip(slip?.zip(fx?)))
        .filter(|&((speed_mps, fz_n), _)| speed_mps > LEAST_SPEED_MPS && fz_n > LEAST_LOAD_N);
    let points = telling.map(|((_, fz_n), (slip, fx_n))| [-slip, -fx_n / fz_n]);
    Some(gathered_dots(points.filter(|&[slip, friction]| {
        slip > 0.0 && friction > LEAST_FRICTION
    })))
}

fn friction(inputs: &ChartInputs<'_>, violations: &[Violation<'_>]) -> Option<Chart> {
    let dots = |label: &str, colour, trace: &Trace, wheel| {
        let points =
            operating_points(trace, ALL_ROWS, wheel).filter(|points| !points.is_empty())?;
        Some(
            Series::line(label, points)
                .styled(Style::Dots)
                .coloured(colour),
        )
    };
    let ours = WHEEL_LINES
        .iter()
        .filter_map(|&(wheel, _, colour)| dots(&wheel.to_uppercase(), colour, inputs.trace, wheel));
    let ours: Vec<Series> = ours.collect();
    if ours.is_empty() {
        return None;
    }
    let mut chart = Chart::new(
        "Friction against slip",
        "Braking slip",
        "Friction used, −fx/fz",
    );

    let colours = [Colour::Black, Colour::Green, Colour::Vermilion]
        .into_iter()
        .cycle();
    for (curve, colour) in inputs.friction_curves.iter().zip(colours) {
        chart
            .series
            .push(Series::line(&curve.label, curve.points.iter().copied()).coloured(colour));
    }
    chart.series.extend(ours);
    if let Some((label, trace)) = inputs.other {
        let theirs = |wheel| dots(label, Colour::Grey, trace, wheel);
        chart
            .series
            .extend(WHEEL_LINES.iter().filter_map(|&(wheel, ..)| theirs(wheel)));
    }
    chart
        .markers
        .extend(violations.iter().filter_map(|violation| {
            let row = first_row_from(inputs.trace, violation.time_s);
            let at = operating_points(
                inputs.trace,
                row..row + 1,
                violation.check.wheel.as_deref()?,
            )?;
            Some(violation.marker(*at.first()?))
        }));
    chart.x.range = Some([0.0, 1.02]);
    chart.y.include = Some([0.0, 0.1]);
    Some(chart)
}
