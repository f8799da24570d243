//! The signals of one stop, for its charts.

use brakebench_logs::Sampled;
use brakebench_reports::procedure_charts::{Curve, StopCurves};
use brakebench_sim::judge::braking::Braking;

/// `signal` around `stop`, against the time since the pedal moved.
pub fn stop_curve(stop: &Braking<'_>, signal: &Sampled) -> Curve {
    let samples = signal.between(stop.onset_s - 0.25, stop.end_s);
    (samples.map(|[time_s, value]| [time_s - stop.onset_s, value])).collect()
}

/// The speeds, deceleration, pressures and offset of the stop called `run`, as far as recorded.
pub fn stop_curves(stop: &Braking<'_>, run: &str) -> StopCurves {
    let wheels = |name, factor: f64| {
        let signals = stop.wheels(name).unwrap_or_default();
        let curve = |signal: &Sampled| stop_curve(stop, &signal.map(|value| value * factor));
        signals.iter().map(curve).collect()
    };
    let offset_m = stop.offset_m([0.0; 2]).ok();
    StopCurves {
        run: run.into(),
        speed_kph: stop_curve(stop, &stop.speed_kph),
        wheel_speeds_kph: wheels(["wheel_speed_", "_mps"], 3.6),
        deceleration_mps2: stop_curve(stop, &stop.deceleration_mps2()),
        pressures_bar: wheels(["pressure_", "_bar"], 1.0),
        offset_m: offset_m.map(|offset_m| stop_curve(stop, &offset_m)),
        ..StopCurves::default()
    }
}
