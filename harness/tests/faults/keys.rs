//! The keys of `[[fault]]`.

use brakebench_reference::Reference;
use brakebench_scenarios::{FaultKind, FaultTarget};
use brakebench_sim::run::check_names;

use crate::{CRUISE, load};

#[test]
fn mistakes_are_named() {
    for (fault, words) in [
        ("kind = 'dropuot'", "did you mean `dropout`"),
        ("target = 'ax'", "has no `kind`"),
        ("kind = 'freeze'", "needs a `target`"),
        ("kind = 'freeze', target = 'yaw'", "did you mean `yaw_rate`"),
        (
            "kind = 'reversed-sign', target = 'wheel_speed_fl'",
            "cannot happen to",
        ),
        ("kind = 'bias', target = 'ay'", "needs `size_mps2`"),
        (
            "kind = 'bias', target = 'ay', size_deg = 1",
            "did you mean `size_mps2`",
        ),
        ("kind = 'dead-pump', repeat_s = 1", "shorter `duration_s`"),
        (
            "kind = 'dead-pump', when = { signal = 'vx', below = 1 }",
            "no signal `vx`",
        ),
    ] {
        let error = load(CRUISE, fault).and_then(|loaded| check_names(&loaded, &Reference));
        let error = error.unwrap_err().to_string();
        assert!(
            error.starts_with("test.toml:1") && error.contains(words),
            "{error}"
        );
    }
    let elsewhere = load(
        "model = 'quarter-car'",
        "kind = 'pad-fade', factor = 0, target = 'brake_rr'",
    );
    assert!(elsewhere.unwrap_err().cause.contains("only the wheel `fl`"));
}

#[test]
fn set_addresses_a_fault_by_name() {
    let loaded = load(CRUISE, "kind = 'bias', target = 'ay', size_mps2 = 1").unwrap();
    let moved = loaded
        .with(&["fault.bias.at_s=2", "fault.bias.kind=freeze"])
        .unwrap();
    let fault = &moved.scenario.fault[0];
    assert_eq!(
        (fault.kind, fault.target.name, fault.at_s),
        (FaultKind::Freeze, "ay", 2.0)
    );
    assert!(
        loaded
            .with(&["fault.bias.remove=true"])
            .unwrap()
            .scenario
            .fault
            .is_empty()
    );
}

#[test]
fn every_kind_has_a_target() {
    for (name, kind) in FaultKind::ALL {
        assert!(
            FaultTarget::ALL.iter().any(|target| kind.suits(*target)),
            "{name}"
        );
    }
}
