//! The charts of the fishhook.

use brakebench_logs::Sampled;
use brakebench_reports::Chart;
use brakebench_reports::procedure_charts::{Direction, Figure, Reading};
use brakebench_text::quantity;

use super::{FishhookRun, TIP_UP_MM, peak};
use crate::shared::{RunRecord, curve_around};

pub fn charts(
    hooks: &[(&RunRecord, FishhookRun)],
    worst: Option<&(&RunRecord, FishhookRun)>,
) -> Vec<Chart> {
    const SPEED: &str = "Entry speed (km/h)";
    let peaks = |signal: fn(&FishhookRun) -> &Sampled| {
        hooks.iter().map(move |(_, hook)| {
            (
                Direction::of(hook.run.direction),
                [hook.run.speed_kph, peak(signal(hook))],
            )
        })
    };
    let lift = Figure::new("Two-wheel lift", SPEED, "Lift (mm)")
        .against_maximum(format!("tip-up, {}", quantity(TIP_UP_MM, "mm")), TIP_UP_MM)
        .results_by_side(peaks(|hook| &hook.lift_mm));
    let roll = Figure::new("Peak roll", SPEED, "Roll (°)")
        .against_zero()
        .results_by_side(peaks(|hook| &hook.roll_deg));
    let mut charts = Vec::from_iter(lift.into_iter().chain(roll));
    let Some((record, hook)) = worst else {
        return charts;
    };
    let zero_s = hook.run.half_way_s;
    for (name, unit, signal) in [
        ("Steering wheel angle", "°", &hook.run.steering_deg),
        ("Roll rate", "°/s", &hook.roll_deg.derivative()),
        ("Roll", "°", &hook.roll_deg),
        ("Lateral acceleration", "m/s²", &hook.run.lateral_mps2),
    ] {
        let reversal = |time_s| Reading::new("reversal", [time_s - zero_s, signal.at(time_s)]);
        let figure = Figure::of_run(
            &record.label,
            name,
            unit,
            "Time since half the first turn (s)",
        )
        .readings(hook.reversal_s.map(reversal));
        charts.push(figure.curve(curve_around(signal, zero_s, [-0.5, 10.0])));
    }
    charts
}
