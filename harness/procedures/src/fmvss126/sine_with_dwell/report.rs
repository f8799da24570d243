//! The charts and tables of a sine-with-dwell test.

use brakebench_logs::Sampled;
use brakebench_reports::procedure_charts::{Curve, Direction, Figure, Reading};
use brakebench_reports::{Chart, Limit};
use brakebench_text::quantity;

use super::criteria::{RunResult, TestSeries, YAW_LIMITS_PERCENT};
use crate::fmvss126::processing::{
    Channels, DISPLACEMENT_READING_S, SineWithDwellRun, YAW_READINGS_S,
};
use crate::shared::{Evaluation, fixed};

const TIME: &str = "Time since the beginning of steer (s)";
const AMPLITUDE: &str = "Steering amplitude (°)";

/// A channel of the `processed` run around the manoeuvre, positive to the left.
pub fn curve(processed: &SineWithDwellRun, channel: &Sampled) -> Curve {
    let samples = channel.between(processed.beginning_s - 0.5, processed.completion_s + 2.5);
    samples.map(|point| placed(processed, point)).collect()
}

fn placed(processed: &SineWithDwellRun, [time_s, value]: [f64; 2]) -> [f64; 2] {
    [time_s - processed.beginning_s, processed.direction * value]
}

pub fn write_report(
    series: &TestSeries<'_>,
    worst: Option<&RunResult>,
    a_deg: f64,
    least_m: f64,
    evaluation: &mut Evaluation,
) {
    let rows = &series.rows;
    evaluation.charts(|| charts(series, a_deg, least_m));
    if let Some(row) = worst {
        evaluation.charts(|| one_run(&row.processed, &row.label));
        evaluation.show_run(&row.label);
    }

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
}

fn charts(series: &TestSeries<'_>, a_deg: f64, least_m: f64) -> Vec<Chart> {
    let rows_to =
        |side| (series.rows.iter()).filter(move |row| Direction::of(row.direction) == side);
    let against_amplitude = |figure: Figure, value: &dyn Fn(&RunResult) -> Option<f64>| {
        let result = |row: &RunResult| Some([row.amplitude_deg, value(row)?]);
        figure.results_by_first_side(|side| rows_to(side).filter_map(result).collect())
    };
    let [early, late] = [0, 1].map(|index| {
        let title = format!("Yaw rate {} s after the steering", YAW_READINGS_S[index]);
        let percent = YAW_LIMITS_PERCENT[index];
        let figure = Figure::new(title, AMPLITUDE, "Share of the peak (%)")
            .limit(quantity(percent, "%"), percent);
        against_amplitude(figure, &|row| Some(row.ratios_percent?[index]))
    });

    let last_deg = (series.rows.iter().map(|row| row.amplitude_deg)).fold(0.0, f64::max);
    let least = (last_deg > 5.0 * a_deg).then(|| Limit {
        label: quantity(least_m, "m"),
        y: least_m,
        spans: vec![[5.0 * a_deg, last_deg]],
    });
    let figure = Figure::new(
        "Lateral displacement after 1.07 s",
        AMPLITUDE,
        "Displacement (m)",
    );
    let displacement = against_amplitude(figure.limits(least), &|row| Some(row.displacement_m));

    let slow_steers = Figure::new(
        "Slowly increasing steer",
        "Steering angle (°)",
        "Lateral acceleration (g)",
    )
    .readings([Reading::new(format!("A = {a_deg:.1}°"), [a_deg, 0.3])])
    .repeats_by_side(|side| {
        let ramps = (series.ramps.iter()).filter(|(_, ramp)| Direction::of(ramp.angle_deg) == side);
        ramps.map(|(_, ramp)| ramp.curve.clone()).collect()
    });
    let [left, right] = [Direction::Left, Direction::Right].map(|side| {
        let title = format!("Yaw rate in every run, {} first", side.name());
        let curves = rows_to(side).map(|row| row.yaw_curve.clone());
        Figure::new(title, TIME, "Yaw rate (°/s)").series_to_side(side, curves)
    });
    let of_series = [early, late, displacement, slow_steers, left, right];
    of_series.into_iter().flatten().collect()
}

/// The processed channels of one run, with every point that S7.11 reads.
fn one_run(processed: &SineWithDwellRun, label: &str) -> [Chart; 4] {
    let figure = |name, unit, channel: &Sampled, times_s: &[(&str, f64)]| {
        let reading = |&(name, at_s): &(&str, f64)| {
            Reading::new(name, placed(processed, [at_s, channel.at(at_s)]))
        };
        Figure::of_run(label, name, unit, TIME).readings(times_s.iter().map(reading))
    };
    let Channels {
        steering_deg,
        yaw_rate_degps,
        lateral_mps2,
        ..
    } = &processed.channels;
    let ends_s = [
        ("BOS", processed.beginning_s),
        ("COS", processed.completion_s),
    ];
    let [early_s, late_s] = YAW_READINGS_S.map(|after_s| processed.completion_s + after_s);
    let mut yaw_times_s = vec![("1 s", early_s), ("1.75 s", late_s)];
    yaw_times_s.extend(processed.peak.map(|[time_s, _]| ("peak", time_s)));
    let yaw_limits =
        ([early_s, late_s].into_iter().zip(YAW_LIMITS_PERCENT)).filter_map(|(time_s, percent)| {
            let [_, peak_degps] = processed.peak?;
            let [x, y] = placed(processed, [time_s, peak_degps * percent / 100.0]);
            let (label, spans) = (quantity(percent, "%"), vec![[x - 0.2, x + 0.2]]);
            Some(Limit { label, y, spans })
        });
    let displacement_s = [("1.07 s", processed.beginning_s + DISPLACEMENT_READING_S)];
    let mut displacement_m = curve(processed, &processed.displacement_m);
    displacement_m.retain(|[time_s, _]| (0.0..1.5).contains(time_s));
    [
        figure("Steering angle", "°", steering_deg, &ends_s).curve(curve(processed, steering_deg)),
        figure("Yaw rate", "°/s", yaw_rate_degps, &yaw_times_s)
            .limits(yaw_limits)
            .curve(curve(processed, yaw_rate_degps)),
        figure("Lateral acceleration", "m/s²", lateral_mps2, &[])
            .curve(curve(processed, lateral_mps2)),
        figure(
            "Displacement",
            "m",
            &processed.displacement_m,
            &displacement_s,
        )
        .curve(displacement_m),
    ]
}
