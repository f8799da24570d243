//! Keeps `revisions.toml` true, so that no change of the bench can be taken for a controller's.

use std::collections::BTreeMap;

use brakebench_analysis::baseline::{
    FIRST_REVISION, Parts, Revisions, built_in_sources, fingerprint, procedure_kind,
};
use brakebench_procedures::outcome;
use brakebench_reports::Metric;
use brakebench_scenarios::{Loaded, Overrides, Scenario, built_ins, load_one, vehicle_presets};
use brakebench_sim::ecu::OpenLoop;
use xxhash_rust::xxh3::xxh3_64;

use super::probes;

const FILE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/analysis/src/baseline/revisions.toml"
);
const RECORD: &str = "BRAKEBENCH_RECORD_REVISION";

/// By name, a text that changes when the part does.
type Found = BTreeMap<String, String>;

/// To five digits, since rounding alone is no change.
pub fn figure(value: f64) -> String {
    format!("{value:.4e} ")
}

fn value_of(metric: &Metric) -> String {
    metric.value.clone().map_or("absent ".into(), figure)
}

fn library() -> Vec<Loaded> {
    let overrides = Overrides::default();
    let scenarios = built_ins()
        .into_iter()
        .map(|each| load_one(each.name, &overrides));
    let car = |name| {
        Loaded::from_toml(
            "car.toml",
            &format!("vehicle.preset = '{name}'"),
            &overrides,
        )
    };
    (scenarios.chain(vehicle_presets().into_iter().map(car)))
        .map(Result::unwrap)
        .collect()
}

fn files(library: &[Loaded]) -> Found {
    let sources = library.iter().flat_map(built_in_sources);
    let without_comments = |text: &str| text.parse::<toml::Table>().unwrap().to_string();
    sources
        .map(|(name, origin)| (name, without_comments(origin.text())))
        .collect()
}

/// In open loop, so that the reference controller has no part in it.
fn procedures(library: &[Loaded]) -> Found {
    let mut found = Found::new();
    for Loaded { id, scenario, .. } in library {
        let Some(kind) = procedure_kind(scenario) else {
            continue;
        };
        let outcome = outcome(&OpenLoop, scenario);
        let mut text = fingerprint(scenario);
        // A metric that only other tests of the kind measure changes nothing in this one.
        let measured = outcome.metrics.iter().filter(|metric| metric.value.is_ok());
        text.extend(measured.map(value_of));
        for check in &outcome.checks {
            text += &check.name;
            text.extend(
                [check.min, check.max, check.value]
                    .into_iter()
                    .flatten()
                    .map(figure),
            );
        }
        *found.entry(kind).or_default() += &text;
        found.insert(id.clone(), text);
    }
    found
}

/// The `recorded` parts as they are `found` now. Those that differ are of the revision `next`.
fn updated(recorded: &Parts, found: Found, next: u32) -> Parts {
    let part = |(name, text): (String, String)| {
        let hash = format!("{:08x}", xxh3_64(text.as_bytes()) >> 32);
        let revision = match recorded.get(&name) {
            Some((revision, known)) if *known == hash => *revision,
            Some(_) => next,
            // No earlier result can depend on a new part.
            None => FIRST_REVISION,
        };
        (name, (revision, hash))
    };
    found.into_iter().map(part).collect()
}

#[test]
fn every_change_of_the_bench_is_recorded() {
    let (recorded, library) = (Revisions::recorded(), library());
    let (physics, measured) = probes::run();
    let mut metrics = Found::new();
    for metric in &measured {
        *metrics.entry(metric.name.clone()).or_default() += &value_of(metric);
    }
    let defaults = Scenario::default().settings().into_iter();
    let defaults = defaults
        .map(|(key, value)| (key, value.to_string()))
        .collect();
    let next = recorded.latest() + 1;
    let now = Revisions {
        physics: updated(&recorded.physics, physics, next),
        defaults: updated(&recorded.defaults, defaults, next),
        built_ins: updated(&recorded.built_ins, files(&library), next),
        procedures: updated(&recorded.procedures, procedures(&library), next),
        metrics: updated(&recorded.metrics, metrics, next),
    };

    let [before, after] = [recorded, &now].map(|each| toml::to_string(each).unwrap());
    let changed = Vec::from_iter(after.lines().filter(|line| !before.contains(line))).join("\n");
    if std::env::var_os(RECORD).is_some() {
        let heading = format!(
            "# For each part of the bench, the revision in which it last changed, and its hash.\n# `{RECORD}=1 cargo test --test bench every_change` writes this file.\n\n"
        );
        std::fs::write(FILE, heading + &after).unwrap();
        println!("{changed}");
        return;
    }
    assert!(
        now == *recorded,
        "The bench has changed:\n{changed}\nIf that is meant, run this test with {RECORD}=1, and say in the changelog which baselines must be accepted again. A new key must not be serialised at its default."
    );
}
