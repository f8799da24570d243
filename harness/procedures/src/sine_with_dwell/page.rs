//! The charts and tables of a sine-with-dwell test.

use brakebench_logs::Sampled;
use brakebench_reports::{Chart, Colour, Limit, Marker, Series as Line, Style};
use brakebench_text::quantity;

use super::{Evaluation, Row, Series, YAW_LIMITS_PERCENT, side};
use crate::evaluation::fixed;
use crate::measure::steer::{DISPLACEMENT_READING_S, Swerve, YAW_READINGS_S};
use crate::series::SIDES;

const TIME: &str = "Time since the beginning of steer (s)";
const AMPLITUDE: &str = "Steering amplitude (°)";

/// A channel of `swerve` around the manoeuvre, positive to the left.
pub(super) fn curve(swerve: &Swerve, channel: &Sampled) -> Vec<[f64; 2]> {
    let samples = channel.between(swerve.beginning_s - 0.5, swerve.completion_s + 2.5);
    samples.map(|point| placed(swerve, point)).collect()
}

fn placed(swerve: &Swerve, [time_s, value]: [f64; 2]) -> [f64; 2] {
    [time_s - swerve.beginning_s, swerve.direction * value]
}

pub(super) fn write(series: Series<'_>, a_deg: f64, least_m: f64, evaluation: &mut Evaluation) {
    let rows = &series.rows;
    evaluation.charts(|| {
        let ratio = |index: usize| {
            let title = format!("Yaw rate {} s after the steering", YAW_READINGS_S[index]);
            let mut chart = against_amplitude(rows, &title, "Share of the peak (%)", |row| {
                Some(row.ratios_percent?[index])
            });
            chart.limits = vec![limit(YAW_LIMITS_PERCENT[index], "%", Vec::new())];
            chart
        };
        let title = "Lateral displacement after 1.07 s";
        let mut displacement = against_amplitude(rows, title, "Displacement (m)", |row| {
            Some(row.displacement_m)
        });
        let last_deg = rows.iter().map(|row| row.amplitude_deg).fold(0.0, f64::max);
        if last_deg > 5.0 * a_deg {
            displacement.limits = vec![limit(least_m, "m", vec![[5.0 * a_deg, last_deg]])];
        }
        let worst = (series.worst.iter()).flat_map(|(_, swerve, run)| one_run(swerve, &run.label));
        [ratio(0), ratio(1), displacement, ramps(&series, a_deg)]
            .into_iter()
            .chain(SIDES.map(|(direction, _, colour)| family(rows, direction, colour)))
            .chain(worst)
            .filter(|chart| chart.series.iter().any(|line| !line.points.is_empty()))
            .collect::<Vec<_>>()
    });

    if !series.ramps.is_empty() {
        evaluation.table(
            &format!("Slowly increasing steer: A = {a_deg:.1}°"),
            ["Run", "Angle for 0.3 g (°)", "Speed (km/h)"],
            series.ramps.iter().map(|(label, ramp)| {
                let [low, high] = ramp.speed_kph;
                let speed = format!("{low:.1} to {high:.1}");
                [label.clone(), format!("{:.1}", ramp.angle_deg), speed]
            }),
        );
    }
    evaluation.table(
        "Sine with dwell",
        [
            "Run",
            "Amplitude / A",
            "Speed (km/h)",
            "Peak (°/s)",
            "At 1 s (%)",
            "At 1.75 s (%)",
            "Displacement (m)",
            "By position (m)",
            "Sideslip (°)",
        ],
        rows.iter().map(|row| {
            [
                row.label.clone(),
                fixed(row.amplitude_deg / a_deg, 1),
                fixed(row.speed_kph, 1),
                fixed(row.peak_degps, 1),
                fixed(row.ratios_percent.map(|ratios| ratios[0]), 1),
                fixed(row.ratios_percent.map(|ratios| ratios[1]), 1),
                fixed(row.displacement_m, 2),
                fixed(row.true_displacement_m, 2),
                fixed(row.sideslip_deg, 1),
            ]
        }),
    );
    if let Some((_, _, record)) = series.worst {
        evaluation.show(record);
    }
}

fn limit(y: f64, unit: &str, spans: Vec<[f64; 2]>) -> Limit {
    let label = quantity(y, unit);
    Limit { label, y, spans }
}

fn against_amplitude(
    rows: &[Row],
    title: &str,
    y_label: &str,
    figure: impl Fn(&Row) -> Option<f64>,
) -> Chart {
    let mut chart = Chart::new(title, AMPLITUDE, y_label);
    for (direction, _, colour) in SIDES {
        let rows = rows.iter().filter(|row| row.direction == direction);
        let points = rows.filter_map(|row| Some([row.amplitude_deg, figure(row)?]));
        let line = Line::line(format!("{} first", side(direction)), points);
        chart
            .series
            .push(line.styled(Style::Points).coloured(colour));
    }
    chart
}

fn ramps(series: &Series<'_>, a_deg: f64) -> Chart {
    let title = "Slowly increasing steer";
    let mut chart = Chart::new(title, "Steering angle (°)", "Lateral acceleration (g)");
    for (direction, _, colour) in SIDES {
        let ramps = (series.ramps.iter()).filter(|(_, ramp)| ramp.angle_deg * direction > 0.0);
        for (index, (_, ramp)) in ramps.enumerate() {
            let label = if index == 0 { side(direction) } else { "" };
            (chart.series).push(Line::line(label, ramp.curve.clone()).coloured(colour));
        }
    }
    chart.markers = vec![marker(format!("A = {a_deg:.1}°"), [a_deg, 0.3])];
    chart
}

fn family(rows: &[Row], direction: f64, colour: Colour) -> Chart {
    let title = format!("Yaw rate in every run, {} first", side(direction));
    let rows = rows.iter().filter(|row| row.direction == direction);
    let lines = rows.map(|row| Line::line("", row.yaw_curve.clone()).coloured(colour));
    let lines = lines.map(|line| line.styled(Style::Faint));
    lines.fold(Chart::new(title, TIME, "Yaw rate (°/s)"), Chart::with)
}

fn marker(label: impl Into<String>, at: [f64; 2]) -> Marker {
    Marker {
        label: label.into(),
        at,
        colour: Colour::Vermilion,
    }
}

/// The processed channels of one run, with every point that S7.11 reads.
fn one_run(swerve: &Swerve, label: &str) -> [Chart; 4] {
    let channels = &swerve.channels;
    let chart = |name: &str, unit: &str, channel: &Sampled, marks: &[(&str, f64)]| {
        let mut chart = Chart::new(format!("{name}: {label}"), TIME, format!("{name} ({unit})"));
        let mark =
            |&(name, at_s): &(&str, f64)| marker(name, placed(swerve, [at_s, channel.at(at_s)]));
        chart.markers = marks.iter().map(mark).collect();
        chart.with(Line::line("", curve(swerve, channel)).styled(Style::Bold))
    };
    let ends = [("BOS", swerve.beginning_s), ("COS", swerve.completion_s)];
    let [early_s, late_s] = YAW_READINGS_S.map(|after_s| swerve.completion_s + after_s);
    let mut marks = vec![("1 s", early_s), ("1.75 s", late_s)];
    marks.extend(swerve.peak.map(|[time_s, _]| ("peak", time_s)));
    let mut yaw = chart("Yaw rate", "°/s", &channels.yaw_rate_degps, &marks);
    if let Some([_, peak_degps]) = swerve.peak {
        for (time_s, percent) in [early_s, late_s].into_iter().zip(YAW_LIMITS_PERCENT) {
            let [x, y] = placed(swerve, [time_s, peak_degps * percent / 100.0]);
            let (label, spans) = (quantity(percent, "%"), vec![[x - 0.2, x + 0.2]]);
            yaw.limits.push(Limit { label, y, spans });
        }
    }
    let reading = [("1.07 s", swerve.beginning_s + DISPLACEMENT_READING_S)];
    let mut displacement = chart("Displacement", "m", &swerve.displacement_m, &reading);
    (displacement.series[0].points).retain(|[time_s, _]| (0.0..1.5).contains(time_s));
    [
        chart("Steering angle", "°", &channels.steering_deg, &ends),
        yaw,
        chart("Lateral acceleration", "m/s²", &channels.lateral_mps2, &[]),
        displacement,
    ]
}
