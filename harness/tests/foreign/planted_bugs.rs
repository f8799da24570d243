//! Everyday slips in the starter's code, each of which the results alone must lead to.
//!
//! Those of timers and of state over an ignition cycle are in `ecu_bugs.rs`.

use serde_json::Value;

use crate::shell;
use crate::support::Desk;

const STARTER: &str = include_str!("../../starter/controller.c");

/// The starter project with `right` replaced by `wrong`, and the line of that.
fn planted(right: &str, wrong: &str) -> (Desk, usize) {
    let desk = Desk::new();
    desk.expect(0, "init .");
    desk.write("controller.c", STARTER.replacen(right, wrong, 1));
    shell(
        &desk,
        0,
        "cc -w -g -O2 -shared -fPIC -o bug.so controller.c -lm",
    );
    let line = STARTER.lines().position(|line| line.contains(right));
    (desk, 1 + line.unwrap())
}

fn failed(desk: &Desk) -> Vec<Value> {
    let mut results = desk.results();
    results.retain(|result| result["verdict"] != "pass");
    results
}

#[test]
fn swapped_front_wheels_show_as_a_lock_of_the_wheel_on_ice() {
    let (desk, _) = planted(
        "&channels[i < REAR ? i : REAR]",
        "&channels[i < REAR ? 1 - i : REAR]",
    );
    let split = "extends = 'abs/dry-100'\nroad.patch = [{ surface = 'ice', y_m = [-99, 0] }]";
    desk.write("split.toml", split);
    desk.expect(1, "run split.toml --controller ./bug.so");
    let checks = failed(&desk)[0]["checks"].as_array().unwrap().clone();
    let lock = checks.iter().find(|check| check["name"] == "lock").unwrap();
    assert_eq!(lock["wheel"], "fr");
}

#[test]
fn degrees_for_radians_fail_a_stop_in_a_bend_and_no_gentle_straight_one() {
    let (desk, _) = planted("45) * RAD_PER_DEG", "45)");
    desk.expect(
        1,
        "run abs/*turn* ordinary/gentle-stop --controller ./bug.so",
    );
    let ids = Vec::from_iter(failed(&desk).into_iter().map(|result| result["id"].clone()));
    assert!(
        ids.iter().all(|id| id.as_str().unwrap().contains("turn")),
        "{ids:?}"
    );
}

#[test]
#[ignore = "needs addr2line"]
fn a_buffer_overrun_is_traced_to_its_line() {
    let (desk, line) = planted(
        "signals[SPEED] = reference_mps",
        "signals[SPEED + 1] = reference_mps",
    );
    desk.expect(3, "run scenarios/dry.toml --controller ./bug.so")
        .says(&["outside `signals`", &format!("controller.c:{line}")]);
}
