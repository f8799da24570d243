//! What a procedure lists as not tested, and what must take place in it.

use brakebench_reference::Reference;
use brakebench_reports::Verdict;
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::run::Event;

use crate::made_up::{built_in, failed, judged, log, trace, untested};

#[test]
fn a_clause_that_is_dropped_for_this_car_is_listed() {
    let of = |name, set| brakebench_procedures::outcome(&OpenLoop, &built_in(name, &[set]));
    let slow = of("fmvss135/high-speed-laden", "procedure.top_speed_kph=125");
    assert!(untested(&slow).contains(&"FMVSS 135 S7.6"));
    // The series ends at 300°, below 5A.
    let swerves = of("fmvss126/sine-with-dwell", "procedure.a_deg=100");
    for clause in ["FMVSS 126 S5.2.3", "FMVSS 126 S7.6.1", "FMVSS 126 S5.4"] {
        assert!(untested(&swerves).contains(&clause), "{clause}");
    }
    // A sibling tests these.
    for clause in ["FMVSS 126 S5.3.3", "FMVSS 126 S7.10.2"] {
        assert!(!untested(&swerves).contains(&clause), "{clause}");
    }
}

#[test]
fn no_procedure_passes_on_a_parked_car_and_each_lists_what_it_was_there_for() {
    let names = [
        "speed_mps",
        "master_pressure_bar",
        "steering_wheel_deg",
        "yaw_rate_degps",
        "ay_mps2",
        "x_m",
        "y_m",
        "yaw_deg",
    ];
    let still = |_| 0.0;
    let parked = [log(
        "parked",
        &trace(100, 10.0, &names.map(|name| (name, &still as _))),
    )];
    for (name, clause) in [
        ("fmvss126/sine-with-dwell", "FMVSS 126 S5.2.1"),
        ("fmvss126/malfunction", "FMVSS 126 S7.10.3"),
        ("fmvss135/cold-laden", "FMVSS 135 S7.5"),
        ("r13h/abs-failed-laden", "UN R13-H Annex 6, 4.2"),
        ("r13h/adhesion-low-laden", "UN R13-H Annex 6, 5.2.1"),
        ("r13h/lock-laden", "UN R13-H Annex 6, 5.3.1"),
        ("r13h/split-laden", "UN R13-H Annex 6, 5.3.5"),
    ] {
        let outcome = judged(name, &[], &parked);
        assert_ne!(outcome.verdict(), Verdict::Pass, "{name}");
        assert!(untested(&outcome).contains(&clause), "{name}");
    }
    for name in [
        "3888-1",
        "3888-2",
        "4138-radius",
        "4138-speed",
        "4138-steer",
        "7401-sine",
        "7401-step",
        "7401-sweep",
        "7975",
        "14512",
        "21994",
        "fishhook",
    ] {
        let outcome = judged(&format!("iso/{name}"), &[], &parked);
        assert_eq!(outcome.verdict(), Verdict::Fail, "{name}");
    }
}

#[test]
fn what_a_scenario_stages_beside_its_procedure_must_happen_in_one_run() {
    let of =
        |name, staged: &str| brakebench_procedures::outcome(&Reference, &built_in(name, &[staged]));
    let unmet = |name, staged: &str| {
        let outcome = of(name, staged);
        assert_eq!(outcome.verdict() == Verdict::Pass, outcome.unmet.is_empty());
        Vec::from_iter(outcome.unmet.into_iter().map(|unmet| unmet.event))
    };
    // A second at 100 km/h and the stop take under 80 m.
    let ice = |keys| format!("road.patch.ice={{ mu = 0.1, x_m = [200, 300]{keys} }}");
    let stop = "r13h/type-0-unladen";
    assert_eq!(unmet(stop, &ice("")), [Event::Patch("ice".into())]);
    assert_eq!(unmet(stop, &ice(", optional = true")), []);
    // The stop from 40 km/h on the high surface is over by then.
    let late =
        |at_s| format!("fault.late={{ kind = 'dropout', target = 'yaw_rate', at_s = {at_s} }}");
    assert_eq!(failed(&of("r13h/lock-unladen", &late(5.0))), [""; 0]);
    assert_eq!(unmet(stop, &late(30.0)), [Event::Fault("late".into())]);
}

#[test]
fn the_light_load_of_fmvss_135_is_180_kg() {
    for test in ["cold", "high-speed", "abs-failed", "circuit-failed"] {
        let payload_kg = |load| {
            let scenario = built_in(&format!("fmvss135/{test}-{load}"), &[]);
            scenario.basis().deviation.payload_kg
        };
        assert_eq!(["unladen", "laden"].map(payload_kg), [180.0, 450.0]);
    }
}
