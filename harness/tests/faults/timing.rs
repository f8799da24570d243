//! When a fault is active.

use brakebench_reports::Verdict;
use brakebench_sim::ecu::OpenLoop;

use crate::support::assert_near;
use crate::{CRUISE, GENTLE, added, column, open, run};

#[test]
fn a_fault_starts_by_time_or_condition_and_may_pass_and_return() {
    let rows = |timing: &str| {
        let trace = open(
            GENTLE,
            &format!("name = 'x', kind = 'dropout', target = 'master_pressure', {timing}"),
        );
        assert_eq!(column(&trace, "fault.x"), column(&trace, "fault_active"));
        let flags = column(&trace, "fault.x").into_iter().enumerate();
        flags
            .filter_map(|(row, flag)| (flag == 1.0).then_some(row))
            .collect::<Vec<_>>()
    };
    assert_eq!(rows("at_s = 0.011, duration_s = 0.001"), [3]);
    assert_eq!(
        rows("at_s = 0.5, duration_s = 0.01, repeat_s = 1"),
        [100, 101, 300, 301, 500, 501]
    );
    let speeds = column(&open(GENTLE, ""), "vx_mps");
    let slow = speeds.iter().position(|&speed| speed < 25.0).unwrap();
    let when = "duration_s = 0.005, when = { signal = 'vx_mps', below = 25 }";
    assert_eq!(rows(when), [slow + 1]);
    assert_eq!(rows(&format!("at_s = 2.5, {when}")), [501]);
}

#[test]
fn the_shortest_fault_still_meets_a_message() {
    for period_ms in [10, 12, 50] {
        let base = format!("sensors.ay.period_ms = {period_ms}\n{CRUISE}");
        for at_s in [1.0, 1.005, 1.01, 1.015] {
            let fault = format!(
                "kind = 'bias', target = 'ay', size_mps2 = 5, at_s = {at_s}, duration_s = 0.001"
            );
            assert!(
                added(&base, &fault, "sensor.ay_mps2")
                    .iter()
                    .any(|&by| by > 4.9),
                "{period_ms} ms, {at_s} s"
            );
        }
    }
}

#[test]
fn a_fault_that_never_started_fails_the_scenario() {
    let base = format!("check = [{{ metric = 'spin_s', max = 0 }}]\n{CRUISE}");
    for (timing, verdict) in [
        ("at_s = 3", Verdict::Pass),
        ("at_s = 3.1", Verdict::Fail),
        ("when = { signal = 'vx_mps', below = 1 }", Verdict::Fail),
    ] {
        let outcome = run(&OpenLoop, &base, &format!("kind = 'dead-pump', {timing}"));
        assert_eq!(outcome.verdict(), verdict);
        assert!(
            outcome
                .complaints()
                .iter()
                .all(|text| text.contains("`dead-pump` was not triggered"))
        );
    }
}

#[test]
fn a_warm_up_has_the_spare_wheel_and_leaves_the_ages_right() {
    let base = "duration_s = 1\ndriver = { speed_kph = 72, warm_up_s = 4 }";
    let spare = open(
        base,
        "kind = 'spare-wheel', target = 'wheel_rr', radius_factor = 0.8",
    );
    assert_near(column(&spare, "sensor.wheel_speed_rr_mps")[0], 25.0, 0.5);
    let lost = open(base, "kind = 'lost-messages', target = 'steering_wheel'");
    assert_eq!(column(&lost, "sensor.steering_age_us")[100], 500_000.0);
}
