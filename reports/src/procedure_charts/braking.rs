//! The charts of straight stops: one in detail, a series of repeats, and those on one axle.

use super::{Curve, Figure, Reading};
use crate::standard_charts::pressure_range;
use crate::{Chart, Colour, Limit, Marker, Series, Shade, Style, WHEEL_LINES};

const TIME: &str = "Time since the pedal moved (s)";
/// The charts of repeated stops show the signals of no more stops than this.
const MOST_DRAWN: usize = 10;

/// The signals of one stop, against the time since the pedal moved. What is empty is not drawn.
#[derive(Clone, Debug, Default)]
pub struct StopCurves {
    /// The run's name.
    pub run: String,
    /// The car's speed.
    pub speed_kph: Curve,
    /// Where on that curve the road's friction changes.
    pub friction_jump: Option<Reading>,
    /// The wheels' speeds, in the order fl, fr, rl, rr.
    pub wheel_speeds_kph: Vec<Curve>,
    /// The car's deceleration.
    pub deceleration_mps2: Curve,
    /// The deceleration that the test asks for, with its label.
    pub required_mps2: Option<(String, f64)>,
    /// The wheels' brake pressures, in the same order.
    pub pressures_bar: Vec<Curve>,
    /// The size of the driver's steering correction.
    pub steering_deg: Option<Curve>,
    /// The limits on that correction.
    pub steering_limits_deg: Vec<Limit>,
    /// How far the centre of gravity is to the left of its initial line.
    pub offset_m: Option<Curve>,
}

impl StopCurves {
    /// One chart for each quantity.
    pub fn charts(self) -> Vec<Chart> {
        let figure = |signal, unit, at_least| {
            let mut figure = Figure::of_run(&self.run, signal, unit, TIME);
            figure.0.y.include = at_least;
            figure
        };
        let has_pressures = !self.pressures_bar.is_empty();
        let mut pressures = with_wheels(figure("Pressure", "bar", None).0, self.pressures_bar);
        pressures.y.range = pressure_range(&pressures, |series| {
            series
                .points
                .iter()
                .copied()
                .zip(self.speed_kph.iter().copied())
        });
        let mut speeds = figure("Speed", "km/h", None).0;
        let car = Series::line("car", self.speed_kph).styled(Style::Bold);
        speeds.series.push(car.coloured(Colour::Black));
        let jump = self.friction_jump.map(|Reading { label, at }| Marker {
            label,
            at,
            ..Marker::default()
        });
        speeds.markers.extend(jump);

        let mut deceleration = figure("Deceleration", "m/s²", Some([0.0, 1.0]));
        if let Some((label, mps2)) = self.required_mps2 {
            deceleration = deceleration.limit(label, mps2);
        }
        let mut charts = vec![
            with_wheels(speeds, self.wheel_speeds_kph),
            deceleration.curve(self.deceleration_mps2),
        ];
        charts.extend(has_pressures.then_some(pressures));
        let steering = figure("Steering", "°", Some([0.0, 10.0])).limits(self.steering_limits_deg);
        charts.extend(self.steering_deg.map(|curve| steering.curve(curve)));
        let offset = figure("Offset to the left", "m", Some([-0.5, 0.5]));
        charts.extend(self.offset_m.map(|curve| offset.curve(curve)));
        charts
    }
}

fn with_wheels(chart: Chart, curves: Vec<Curve>) -> Chart {
    let lines = (curves.into_iter().zip(WHEEL_LINES)).map(|(curve, (wheel, _, colour))| {
        Series::line(wheel.to_uppercase(), curve).coloured(colour)
    });
    lines.fold(chart, Chart::with)
}

/// A series of like stops, whose mean distance is the result.
#[derive(Clone, Debug)]
pub struct RepeatedStops {
    /// Each stop's distance, corrected to the nominal speed.
    pub distances_m: Vec<f64>,
    /// Their mean.
    pub mean_m: f64,
    /// Each stop's speed against the distance since the pedal moved.
    pub speeds_kph: Vec<Curve>,
    /// Each stop's deceleration against the time since the pedal moved.
    pub decelerations_mps2: Vec<Curve>,
    /// The time over which those decelerations are averaged.
    pub averaged_over_s: f64,
}

impl RepeatedStops {
    /// The distances about their mean, and the speed and deceleration of the stops together.
    pub fn charts(self) -> [Chart; 3] {
        let mean_m = self.mean_m;
        let Figure(mut distances) =
            Figure::new("Corrected stopping distance", "Stop", "Distance (m)")
                .limit(format!("mean {mean_m:.2} m"), mean_m);
        distances.y.include = Some([0.99 * mean_m, 1.01 * mean_m]);
        let numbered = (1..).zip(self.distances_m);
        let points = numbered.map(|(number, distance_m)| [f64::from(number), distance_m]);

        let distance = "Distance since the pedal moved (m)";
        let speeds = Chart::new("Speed in every stop", distance, "Speed (km/h)");
        let averaged = format!("Mean over {} s (m/s²)", self.averaged_over_s);
        let mut decelerations = Chart::new("Deceleration in every stop", TIME, averaged);
        decelerations.wide = true;
        [
            distances.with(Series::line("", points).styled(Style::Points)),
            with_repeats(speeds, self.speeds_kph),
            with_repeats(decelerations, self.decelerations_mps2),
        ]
    }
}

fn with_repeats(chart: Chart, curves: Vec<Curve>) -> Chart {
    let lines = (curves.into_iter().take(MOST_DRAWN).enumerate()).map(|(index, curve)| {
        let style = if index == 0 {
            Style::Bold
        } else {
            Style::Faint
        };
        Series::line("", curve).styled(style).coloured(Colour::Blue)
    });
    lines.fold(chart, Chart::with)
}

/// The stops with one axle braked, from which UN R13-H takes the coefficient of adhesion k.
#[derive(Clone, Debug)]
pub struct AxleStops {
    /// `front` or `rear`.
    pub axle: &'static str,
    /// The coefficient that they give.
    pub k: f64,
    /// `[pressure in bar, time from 40 to 20 km/h in s]` of each stop without lock.
    pub rolling: Curve,
    /// The lowest pressure at which a wheel locked.
    pub locks_from_bar: Option<f64>,
}

impl AxleStops {
    /// The time against the pressure, up to where the wheels lock.
    pub fn chart(self) -> Chart {
        let title = format!("The {} axle alone: k = {:.3}", self.axle, self.k);
        let mut chart = Chart::new(title, "Pressure (bar)", "Time from 40 to 20 km/h (s)");
        if let Some(from_bar) = self.locks_from_bar {
            let span = [from_bar, 1.02 * from_bar];
            chart.x.include = Some(span);
            chart.shades.push(Shade {
                label: "locks above 20 km/h".into(),
                spans: vec![span],
            });
        }
        chart.with(Series::line("rolling", self.rolling).styled(Style::Points))
    }
}
