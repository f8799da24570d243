//! Charts of a car against its path, its cones and the vehicle ahead.

use brakebench_logs::Trace;
use brakebench_reports::{Chart, Colour, Marker, Series, Style};
use brakebench_scenarios::Scenario;

use crate::rig::{Outline, Track};

/// The body is drawn at this spacing, and a course with this much road before and after it.
const SPACING_M: f64 = 6.5;

fn pairs(trace: &Trace, x: &str, y: &str) -> Vec<[f64; 2]> {
    let columns = trace.column(x).zip(trace.column(y));
    columns.map_or(Vec::new(), |(x, y)| {
        x.zip(y).map(<[f64; 2]>::from).collect()
    })
}

/// The lanes of `track` from above, with the body's outline along `trace`. `track` has lanes.
pub fn course(title: &str, track: &Track, body: Outline, trace: &Trace) -> Chart {
    let mut chart = Chart::new(
        format!("{title} (y stretched)"),
        "x (m)",
        "y (m), left is up",
    );
    let lanes = &track.lanes;
    let shown_m = [
        lanes[0].x_m[0] - SPACING_M,
        lanes[lanes.len() - 1].x_m[1] + SPACING_M,
    ];
    (chart.wide, chart.x.range) = (true, Some(shown_m));

    let (mut edges, mut outlines, mut centre) = (Vec::new(), Vec::new(), Vec::new());
    for lane in lanes {
        for y_m in lane.y_m {
            let [start_m, end_m] = lane.x_m;
            edges.extend([[start_m, y_m], [end_m, y_m], [f64::NAN; 2]]);
            chart
                .markers
                .extend([start_m, 0.5 * (start_m + end_m), end_m].map(|x_m| Marker {
                    label: String::new(),
                    at: [x_m, y_m],
                    colour: Colour::Orange,
                }));
        }
    }
    let mut next_m = shown_m[0] - body.ends_m[0];
    let poses = pairs(trace, "x_m", "y_m")
        .into_iter()
        .zip(trace.column("yaw_deg").into_iter().flatten());
    for (position_m, yaw_deg) in
        poses.filter(|([x_m, _], _)| (shown_m[0]..=shown_m[1]).contains(x_m))
    {
        centre.push(position_m);
        if position_m[0] >= next_m {
            let corners_m = body.corners_m(position_m, libm::sincos(yaw_deg.to_radians()));
            outlines.extend(corners_m.into_iter().chain([corners_m[0], [f64::NAN; 2]]));
            next_m += SPACING_M;
        }
    }
    chart
        .with(
            Series::line("centre of gravity", centre)
                .styled(Style::Bold)
                .coloured(Colour::Blue),
        )
        .with(Series::line("body", outlines).coloured(Colour::Grey))
        .with(Series::line("lane", edges).coloured(Colour::Orange))
}

/// What a plain run adds to the standard charts.
pub fn of_run(scenario: &Scenario, trace: &Trace) -> Vec<Chart> {
    let mut charts = Vec::new();
    if let Some(path) = &scenario.driver.path {
        let track = Track::new(&path.route, scenario.vehicle.width_m);
        if !track.lanes.is_empty() {
            charts.push(course("Course", &track, Outline::of(scenario), trace));
        }
    }
    let speeds = [
        ("vx_mps", "car"),
        ("lead_speed_mps", "lead"),
        ("target_speed_mps", "target"),
    ];
    let topics: [(_, _, &[(&str, &str)]); 3] = [
        (
            "Path error",
            "Left of the path (m)",
            &[("path_error_m", "")],
        ),
        (
            "Gap",
            "Gap (m)",
            &[("gap_m", "gap"), ("gap_error_m", "beyond the wanted gap")],
        ),
        (
            "Speed kept",
            "Speed (m/s)",
            if scenario.driver.works_pedals() {
                &speeds
            } else {
                &[]
            },
        ),
    ];
    for (title, y_label, signals) in topics {
        let lines = signals
            .iter()
            .map(|(name, label)| Series::line(*label, pairs(trace, "time_s", name)));
        let lines = lines.filter(|line| !line.points.is_empty());
        let chart = lines.fold(Chart::new(title, "Time (s)", y_label), Chart::with);
        if !chart.series.is_empty() {
            charts.push(chart);
        }
    }
    charts
}
