//! FMVSS 126 S7.6: the slowly increasing steers that give the angle A.

use brakebench_plant::GRAVITY_MPS2;
use brakebench_scenarios::{Profile, Scenario};

use crate::shared::car::in_top_gear;
use crate::shared::sides::side_name;
use crate::shared::{Abort, ProvingGround};

pub const SPEED_KPH: f64 = 80.0;
/// S7.6.
const RAMP_DEGPS: f64 = 13.5;
const RAMP_END_G: f64 = 0.5;
const RAMP_START_S: f64 = 1.0;
/// Long enough for 200°; a car that needs more for 0.5 g is no car.
const LONGEST_RAMP_S: f64 = 15.0;

/// S7.6: three each way, for as long as a trial takes to reach 0.5 g.
pub fn slow_steer_runs(ground: &mut ProvingGround<'_>) -> Result<Vec<(String, Scenario)>, Abort> {
    let basis = in_top_gear(ground.basis.clone());
    let ramp = |direction: f64, length_s: f64, seed| {
        let mut scenario = basis.clone();
        (scenario.duration_s, scenario.seed) = (RAMP_START_S + length_s, seed);
        (scenario.driver.speed_kph, scenario.driver.hold_speed) = (SPEED_KPH, true);
        scenario.driver.steering_wheel_deg = Profile::Points(vec![
            [RAMP_START_S, 0.0],
            [scenario.duration_s, direction * RAMP_DEGPS * length_s],
        ]);
        scenario
    };
    let trial = ("trial steer".into(), ramp(1.0, LONGEST_RAMP_S, basis.seed));
    let end_s = ground.with_trial_runs(|ground| {
        ground.run(vec![trial], |record| {
            Ok((record.signal("ay_mps2")?).rises_to(RAMP_END_G * GRAVITY_MPS2, RAMP_START_S))
        })
    })?;
    let length_s = end_s[0].map_or(LONGEST_RAMP_S, |end_s| end_s - RAMP_START_S + 0.1);
    let run = |number: usize| {
        let direction = if number < 3 { 1.0 } else { -1.0 };
        let label = format!("slow steer {} {}", side_name(direction), number % 3 + 1);
        (label, ramp(direction, length_s, ground.seed(number)))
    };
    Ok((0..6).map(run).collect())
}

/// A, from the angles of the slowly increasing steers (S7.6.1).
pub fn angle_a_deg(angles_deg: &[f64]) -> f64 {
    // Whole tenths add exactly, so a mean that lies half way always rounds up.
    let tenths = angles_deg.iter().map(|angle| (angle.abs() * 10.0).round());
    (tenths.sum::<f64>() / angles_deg.len() as f64).round() / 10.0
}
