//! The built-in scenarios and vehicles.

use brakebench_scenarios::{Loaded, Overrides, Scenario, built_ins, load, vehicle_presets};

use crate::scenario;

fn all(overrides: &Overrides) -> Vec<Loaded> {
    let names: Vec<_> = built_ins().iter().map(|entry| entry.name).collect();
    load(&names, overrides).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn each_survives_show_and_json() {
    for loaded in all(&Overrides::default()) {
        assert_eq!(scenario(&loaded.scenario.to_toml(), &[]), loaded.scenario);
        let json = serde_json::to_string(&loaded.scenario).unwrap();
        assert_eq!(
            serde_json::from_str::<Scenario>(&json).unwrap(),
            loaded.scenario
        );
    }
}

#[test]
fn each_is_described_and_has_checks_that_cite_their_source() {
    assert!(
        built_ins()
            .iter()
            .all(|entry| !entry.description.is_empty())
    );
    for Loaded { id, scenario, .. } in load(&[""; 0], &Overrides::default()).unwrap() {
        assert!(!scenario.check.is_empty(), "{id}");
        for check in scenario.check {
            assert!(
                check.requirement.is_some() && check.source.is_some(),
                "{id}: {}",
                check.name
            );
        }
    }
}

#[test]
fn each_loads_with_every_vehicle() {
    for preset in vehicle_presets() {
        let overrides = Overrides {
            vehicle: Some(preset.into()),
            ..Overrides::default()
        };
        assert!(
            all(&overrides)
                .iter()
                .all(|loaded| loaded.scenario.vehicle.name == preset)
        );
    }
}
