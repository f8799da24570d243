//! The keys of brakes by wire, and the scenarios that say nothing about them.

use brakebench_interface::Software;
use brakebench_scenarios::{Loaded, Overrides, load};
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::run::check_names;

use crate::*;

#[test]
fn scenarios_about_parts_that_the_brakes_lack_are_not_applicable() {
    let passed_over = |kind: &str| {
        let mut ids = Vec::new();
        for loaded in load(&["abs", "faults"], &Overrides::default()).unwrap() {
            let wired = loaded.with(&[format!("actuator.kind={kind}")]).unwrap();
            ids.extend(
                wired
                    .scenario
                    .why_not_applicable(OpenLoop.describe())
                    .map(|_| loaded.id),
            );
        }
        ids.sort();
        ids.join(" ")
    };
    assert_eq!(passed_over("one-box"), "");
    assert_eq!(
        passed_over("electromechanical"),
        "abs/cold-fluid abs/slow-valves abs/slow-valves-ice faults/brake-repaired faults/circuit-fails-ice \
         faults/circuit-fails-wet faults/dead-pump faults/dead-pump-jump faults/dead-pump-snow \
         faults/failed-circuit faults/stuck-inlet faults/stuck-outlet"
    );
    for keys in [
        "fault = [{ kind = 'dead-caliper', target = 'calipers' }]",
        "fault = [{ kind = 'freeze', target = 'ground_speed' }]",
        "actuator.kind = 'electromechanical'\ncheck = [{ signal = 'pressure_fl_bar', max = 1 }]",
        "actuator.kind = 'electromechanical'\ncheck = [{ metric = 'valve_cycles', max = 1 }]",
    ] {
        assert!(
            scenario(keys)
                .why_not_applicable(OpenLoop.describe())
                .is_some(),
            "{keys}"
        );
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (keys, words) in [
        (
            "actuator.electromechanical.clearance_m = 1",
            "did you mean `clearance_mm`",
        ),
        ("actuator.electromechanical.bandwidth_hz = 0", "from 0.1 to"),
        ("sensors.optional = ['radar']", "ground-speed"),
        ("sensors.optional = ['wheel-pressure']", "no pressure"),
        ("deviation.actuator.kind = 'pump'", "always told"),
        (
            "check = [{ signal = 'plunger_bar', max = 1 }]",
            "another `actuator.kind`",
        ),
    ] {
        let loaded = Loaded::from_toml(
            "test.toml",
            &[CALIPERS, keys].concat(),
            &Overrides::default(),
        );
        let error = loaded
            .and_then(|loaded| check_names(&loaded, &OpenLoop))
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("test.toml:2") && error.contains(words),
            "{error}"
        );
    }
}

#[test]
fn a_written_scenario_reads_back_and_names_only_the_parts_that_it_has() {
    let extras = "sensors.optional = 'ground-speed'\nvehicle.powertrain.battery.charge_percent = 99\n\
        deviation.actuator.plunger.lag_ms = 30\n";
    for keys in [
        [ONE_BOX, extras, EXACT].concat(),
        [CALIPERS, "actuator.preset = 'ideal'"].concat(),
    ] {
        assert_eq!(scenario(&scenario(&keys).to_toml()), scenario(&keys));
    }
    let plain = scenario(&[EXACT, "actuator.preset = 'ideal'"].concat()).to_toml();
    for word in [
        "kind",
        "plunger",
        "electromechanical",
        "clamp",
        "ground_speed",
        "battery",
    ] {
        assert!(!plain.contains(word), "{word}");
    }
    let calipers = scenario(CALIPERS);
    for key in [
        "actuator.inlet_barps",
        "actuator.plunger.lag_ms",
        "sensors.ground_speed.noise_mps",
    ] {
        assert!(calipers.why_without_effect(key).is_some(), "{key}");
    }
}

#[test]
fn the_true_calipers_may_differ_from_the_nominal_ones() {
    let weak = "deviation.factor.actuator.electromechanical.max_force_front_n = 0.5";
    let outcome = run(&[CALIPERS, EXACT, PARKED, weak], |_, _| torque(9000.0));
    assert_close(last(&outcome, "clamp_force_fl_n"), 18_000.0, 0.01);
}

#[test]
fn a_later_preset_keeps_the_parts_that_the_car_has() {
    let keys = [ONE_BOX, "sensors.optional = 'ground-speed'"].concat();
    let loaded = Loaded::from_toml("test.toml", &keys, &Overrides::default()).unwrap();
    let ideal = loaded.with(&["actuator.preset=ideal", "sensors.preset=ideal"]);
    let ideal = ideal.unwrap().scenario;
    assert_eq!(ideal.actuator.plunger.unwrap().lag_ms, 0.0);
    assert_eq!(ideal.sensors.ground_speed.unwrap().noise, 0.0);
}
