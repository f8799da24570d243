//! A scenario that is sent as its difference from another arrives whole.

use brakebench_scenarios::{Overrides, Scenario, load};

fn sent(scenario: &Scenario, base: &Scenario) -> Option<Scenario> {
    let text = serde_json::to_string(&scenario.difference_from(base)?).unwrap();
    Some(base.with(serde_json::from_str(&text).unwrap()).unwrap())
}

#[test]
fn every_built_in_scenario_arrives_whole_with_any_table_changed() {
    let changes = [
        "seed=77",
        "road.mu=0.43",
        "road.grade_percent=2",
        "vehicle.mass_kg=1710",
        "vehicle.preset=van",
        "deviation.factor.vehicle.mass_kg=1.1",
        "deviation.vehicle.cg_height_m=0.6",
        "tyre.rear_grip=1.1",
        "driver.speed_kph=37",
        "sensors.preset=ideal",
        "actuator.delay_ms=9",
        "actuator.kind=electromechanical",
        "controller.calibration.gain=2",
    ];
    let mut arrived = changes.map(|_| 0);
    for loaded in load(&[""; 0], &Overrides::default()).unwrap() {
        for (change, arrived) in changes.iter().zip(&mut arrived) {
            let Ok(changed) = loaded.with(&[change]) else {
                continue;
            };
            let (one, other) = (&loaded.scenario, &changed.scenario);
            for (scenario, base) in [(one, other), (other, one)] {
                if let Some(sent) = sent(scenario, base) {
                    assert_eq!(&sent, scenario, "{} with {change}", loaded.id);
                    *arrived += 1;
                }
            }
        }
    }
    assert!(arrived.iter().all(|&count| count > 100), "{arrived:?}");
}

#[test]
fn other_checks_or_another_model_are_no_difference() {
    let base = crate::scenario("", &[]);
    for text in ["model = 'full'", "[[check]]\nmetric = 'spin_s'\nmax = 0"] {
        assert!(sent(&crate::scenario(text, &[]), &base).is_none());
    }
}
