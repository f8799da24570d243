//! Ways in which procedures set up the car.

use brakebench_plant::{GRAVITY_MPS2, Gear, RADPS_PER_RPM};
use brakebench_scenarios::{Fault, FaultKind, FaultTarget, Profile, Scenario};
use brakebench_sim::rig::PEDAL_RISE_S;

/// `scenario` with the pedal pressed to `bar` at `at_s`, and held.
pub fn with_pedal(mut scenario: Scenario, bar: f64, at_s: f64) -> Scenario {
    scenario.driver.brake_bar = Profile::Points(vec![[at_s, 0.0], [at_s + PEDAL_RISE_S, bar]]);
    scenario.stop_at_rest = true;
    scenario
}

/// `scenario` in the car's highest gear.
pub fn in_top_gear(mut scenario: Scenario) -> Scenario {
    scenario.driver.gear.0 =
        Gear::Fixed(scenario.true_vehicle().powertrain.gear_ratios.len() as u8);
    scenario
}

/// The highest whole speed that the unladen car can keep on the level, in any gear.
pub fn top_speed_kph(scenario: &Scenario) -> f64 {
    let car = scenario.true_vehicle();
    let drive = &car.powertrain;
    let torque_nm = Profile::Points(drive.torque_nm.clone());
    let drag_n_per_mps2 = scenario.car(scenario.step_ms / 1e3).drag_n_per_mps2();
    let is_kept = |&speed_kph: &f64| {
        let speed_mps = speed_kph / 3.6;
        let resistance_n = car.rolling_resistance * car.mass_kg * GRAVITY_MPS2
            + drag_n_per_mps2 * speed_mps * speed_mps;
        drive.gear_ratios.iter().any(|ratio| {
            let per_m = ratio * drive.final_drive / car.wheel_radius_m;
            let rpm = speed_mps * per_m / RADPS_PER_RPM;
            rpm <= drive.top_rpm() && torque_nm.at(rpm) * per_m * drive.efficiency >= resistance_n
        })
    };
    (1..=500).rev().map(f64::from).find(is_kept).unwrap_or(0.0)
}

/// A fault that is there from time 0, such as a disconnected sensor.
///
/// # Panics
/// Unless `target` names one.
pub fn permanent_fault(kind: FaultKind, target: &str) -> Fault {
    let known = FaultTarget::ALL.iter().find(|known| known.name == target);
    Fault {
        optional: false,
        name: "procedure".into(),
        kind,
        target: *known.expect("it is a target"),
        at_s: 0.0,
        when: Vec::new(),
        duration_s: None,
        repeat_s: None,
        size: (kind == FaultKind::LostMessages).then_some(1.0),
        ramp_s: 0.0,
        interval_s: 0.1,
    }
}
