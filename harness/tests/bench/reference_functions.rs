//! Each function of the reference controller is what makes its built-in scenario pass.

use brakebench::ecu::Reference;
use brakebench::exec::run_one;
use brakebench::reports::Verdict;
use brakebench::run::Run;

use crate::support::scenario;

#[test]
fn each_scenario_fails_without_its_function() {
    for (target, switched_off) in [
        ("traction/snow", "traction_slip = 1"),
        ("traction/ice", "traction_slip = 1"),
        ("traction/power-in-a-bend", "traction_slip = 1"),
        ("traction/split", "traction_brake_bar = 0"),
        ("traction/engine-drag", "drag_slip = 1"),
        ("abs/regenerating-ice-50", "drag_slip = 1"),
        ("traction/power-understeer", "esc_torque_cut_per_degps = 0"),
        ("traction/vectoring", "esc_vectoring_share = 0"),
        ("esc/fishhook-van", "rollover_share = 2"),
    ] {
        let verdicts = ["", switched_off].map(|calibration| {
            let text = format!("extends = '{target}'\n[controller.calibration]\n{calibration}");
            run_one(&Reference, &Run::new(scenario(&text))).verdict()
        });
        assert_eq!(verdicts, [Verdict::Pass, Verdict::Fail], "{target}");
    }
}
