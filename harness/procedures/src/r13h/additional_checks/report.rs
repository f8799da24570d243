//! The charts of one run of the additional checks.

use brakebench_plant::GRAVITY_MPS2;
use brakebench_reports::procedure_charts::Reading;
use brakebench_reports::{Chart, Limit};
use brakebench_scenarios::AbsTest;
use brakebench_sim::judge::braking::Braking;
use brakebench_text::quantity;

use super::{EARLY_S, STEERING_DEG, TestConditions};
use crate::r13h::formulas::least_split_rate;
use crate::shared::stop::curves::{stop_curve, stop_curves};

pub fn charts(
    conditions: &TestConditions,
    stop: &Braking<'_>,
    label: &str,
    judged_s: f64,
) -> Vec<Chart> {
    let mut curves = stop_curves(stop, label);
    let required_mps2 = match (conditions.test, conditions.k) {
        (AbsTest::Split, Some([high, low])) if conditions.rate_is_judged => {
            Some(least_split_rate(high, low) * GRAVITY_MPS2)
        }
        _ => conditions.recovered_mps2(),
    };
    curves.required_mps2 = required_mps2.map(|mps2| (quantity(mps2, "m/s²"), mps2));
    if conditions.is_jump() {
        let at = [judged_s - stop.onset_s, stop.speed_kph.at(judged_s)];
        curves.friction_jump = Some(Reading::new("jump", at));
    } else {
        curves.offset_m = None;
    }
    if conditions.test == AbsTest::Lock {
        curves.pressures_bar.clear();
    }
    if let (AbsTest::Split, Ok(steering)) = (conditions.test, stop.change("steering_wheel_deg")) {
        curves.steering_deg = Some(stop_curve(stop, &steering.map(f64::abs)));
        let limits = STEERING_DEG
            .into_iter()
            .zip([vec![[0.0, EARLY_S]], Vec::new()]);
        curves.steering_limits_deg = Vec::from_iter(limits.map(|(y, spans)| Limit {
            label: quantity(y, "°"),
            y,
            spans,
        }));
    }
    curves.charts()
}
