//! Charts of a car against its path, its cones and the vehicle ahead.

use crate::plot::MOST_GATHERED;
use crate::standard_charts::{charts_with, signal_line};
use crate::{Chart, ChartInputs, Colour, Marker, Series, Style};

/// The body is drawn at this spacing, and a course with this much road before and after it.
const SPACING_M: f64 = 6.5;

/// A run through lanes of cones, in world coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrivenCourse {
    /// In driving order.
    pub lanes: Vec<ConeLane>,
    /// How far the body's rear end is behind the centre of gravity.
    pub rear_length_m: f64,
    /// Where the car was on its way past them.
    pub positions: Vec<BodyPosition>,
}

/// One lane. Each edge has a cone at both ends and in the middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConeLane {
    /// Its start and end.
    pub x_m: [f64; 2],
    /// Its right and left edge.
    pub y_m: [f64; 2],
}

/// Where the car is at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyPosition {
    /// The centre of gravity.
    pub centre_m: [f64; 2],
    /// The body's corners, in order around it.
    pub corners_m: [[f64; 2]; 4],
}

impl ConeLane {
    /// Where its cones stand, edge by edge.
    pub fn cones_m(&self) -> impl Iterator<Item = [f64; 2]> + use<> {
        let [start_m, end_m] = self.x_m;
        let edge = move |y_m| [start_m, start_m.midpoint(end_m), end_m].map(|x_m| [x_m, y_m]);
        self.y_m.into_iter().flat_map(edge)
    }
}

impl DrivenCourse {
    /// Keeps those of the `positions` that the chart shows, and of very many, evenly spaced ones.
    pub fn new(
        lanes: Vec<ConeLane>,
        rear_length_m: f64,
        positions: impl Iterator<Item = BodyPosition> + Clone,
    ) -> Self {
        let mut course = Self {
            lanes,
            rear_length_m,
            positions: Vec::new(),
        };
        if let Some([from_m, to_m]) = course.shown_m() {
            let shown =
                positions.filter(|position| (from_m..=to_m).contains(&position.centre_m[0]));
            let stride = shown.clone().count().div_ceil(MOST_GATHERED).max(1);
            course.positions.extend(shown.step_by(stride));
        }
        course
    }

    fn shown_m(&self) -> Option<[f64; 2]> {
        let (first, last) = (self.lanes.first()?, self.lanes.last()?);
        Some([first.x_m[0] - SPACING_M, last.x_m[1] + SPACING_M])
    }

    /// The lanes from above, with the body's outline along the way. There is none without lanes.
    pub fn chart(&self, title: &str) -> Option<Chart> {
        let mut chart = Chart::new(
            format!("{title} (y stretched)"),
            "x (m)",
            "y (m), left is up",
        );
        let [from_m, to_m] = self.shown_m()?;
        (chart.wide, chart.x.range) = (true, Some([from_m, to_m]));

        let (mut edges, mut outlines, mut centre) = (Vec::new(), Vec::new(), Vec::new());
        for lane in &self.lanes {
            for y_m in lane.y_m {
                let [start_m, end_m] = lane.x_m;
                edges.extend([[start_m, y_m], [end_m, y_m], [f64::NAN; 2]]);
            }
            chart.markers.extend(lane.cones_m().map(|at| Marker {
                label: String::new(),
                at,
                colour: Colour::Orange,
            }));
        }
        let mut next_m = from_m + self.rear_length_m;
        for position in &self.positions {
            centre.push(position.centre_m);
            if position.centre_m[0] >= next_m {
                outlines.extend(position.corners_m);
                outlines.extend([position.corners_m[0], [f64::NAN; 2]]);
                next_m += SPACING_M;
            }
        }
        chart.series = vec![
            Series::line("centre of gravity", centre)
                .styled(Style::Bold)
                .coloured(Colour::Blue),
            Series::line("body", outlines).coloured(Colour::Grey),
            Series::line("lane", edges).coloured(Colour::Orange),
        ];
        Some(chart)
    }
}

/// What a driver was asked to follow, beyond what the columns of the trace tell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DriverTask {
    /// The path's cones, if it has any.
    pub course: Option<DrivenCourse>,
    /// Whether the driver works the pedals to keep a speed or a gap.
    pub keeps_speed: bool,
}

impl DriverTask {
    /// How well the driver kept to the course, path, gap and speed, and then the standard charts.
    pub fn charts(&self, run: &ChartInputs<'_>) -> Vec<Chart> {
        let over_time = |title, y_label, signals: &[(&str, &str)]| {
            let lines = (signals.iter())
                .filter_map(|(name, label)| signal_line(run.trace, name, label, 1.0));
            let chart = lines.fold(Chart::new(title, "Time (s)", y_label), Chart::with);
            (!chart.series.is_empty()).then_some(chart)
        };
        let gaps = [("gap_m", "gap"), ("gap_error_m", "beyond the wanted gap")];
        let speeds = [
            ("vx_mps", "car"),
            ("lead_speed_mps", "lead"),
            ("target_speed_mps", "target"),
        ];
        let charts = [
            over_time(
                "Path error",
                "Left of the path (m)",
                &[("path_error_m", "")],
            ),
            over_time("Gap", "Gap (m)", &gaps),
            over_time("Speed kept", "Speed (km/h)", &speeds).filter(|_| self.keeps_speed),
        ];
        let course = (self.course.as_ref()).and_then(|course| course.chart("Course"));
        charts_with(run, course, charts.into_iter().flatten().collect())
    }
}
