//! The charts of one run of the additional checks.

use brakebench_plant::GRAVITY_MPS2;
use brakebench_reports::{Chart, Limit, Marker};
use brakebench_scenarios::AbsTest;
use brakebench_sim::judge::braking::Braking;
use brakebench_text::quantity;

use super::{EARLY_S, STEERING_DEG, Track};
use crate::braking::charts::Charts;
use crate::measure::adhesion::least_split_rate;

pub(super) fn charts(track: &Track, stop: &Braking<'_>, label: &str, judged_s: f64) -> Vec<Chart> {
    let draw = Charts { stop, label };
    let mut speeds = draw.speeds();
    speeds.markers.extend(track.is_jump().then(|| Marker {
        label: "jump".into(),
        at: [judged_s - stop.onset_s, stop.speed_kph.at(judged_s)],
        ..Marker::default()
    }));
    let level = match (track.test, track.k) {
        (AbsTest::Split, Some([high, low])) if track.rate_is_judged => {
            Some(least_split_rate(high, low) * GRAVITY_MPS2)
        }
        _ => track.recovered_mps2(),
    };
    let mut charts = vec![
        speeds,
        draw.deceleration(level.map(|y| (quantity(y, "m/s²"), y))),
    ];
    if track.test != AbsTest::Lock {
        charts.extend(draw.pressures());
    }
    match stop.change("steering_wheel_deg") {
        Ok(steering) if track.test == AbsTest::Split => {
            let mut chart = draw.of("Steering", "°", &steering.map(f64::abs), [0.0, 10.0]);
            let limits = STEERING_DEG
                .into_iter()
                .zip([vec![[0.0, EARLY_S]], Vec::new()]);
            chart.limits.extend(limits.map(|(y, spans)| Limit {
                label: quantity(y, "°"),
                y,
                spans,
            }));
            charts.push(chart);
        }
        _ => charts.extend(draw.offset().filter(|_| track.is_jump())),
    }
    charts
}
