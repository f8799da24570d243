//! Who changed a test since its results were recorded: its user, or the bench.
//!
//! `revisions.toml` gives each part of the bench the revision in which it last changed, beside a
//! hash of what it does now. A test recomputes the hashes, so no change can pass unrecorded.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use brakebench_reports::BenchChange;
use brakebench_scenarios::{Loaded, Scenario};
use brakebench_text::Origin;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

/// That of results which name none.
pub const FIRST_REVISION: u32 = 1;

/// By name, the revision in which a part last changed, and its hash.
pub type Parts = BTreeMap<String, (u32, String)>;

/// Every part of the bench that results depend on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revisions {
    /// Probe runs through the plant and the rig.
    pub physics: Parts,
    /// The default of each key.
    pub defaults: Parts,
    /// The files of the built-in scenarios and vehicles.
    pub built_ins: Parts,
    /// What each built-in procedure finds, and the built-in procedures of each kind together.
    pub procedures: Parts,
    /// What each metric makes of the probe runs.
    pub metrics: Parts,
}

static RECORDED: LazyLock<Revisions> = LazyLock::new(|| {
    toml::from_str(include_str!("revisions.toml")).expect("a test wrote and reads the file")
});

impl Revisions {
    /// Those of this bench.
    pub fn recorded() -> &'static Self {
        &RECORDED
    }

    /// The revision in which anything last changed.
    pub fn latest(&self) -> u32 {
        let all = [
            &self.physics,
            &self.defaults,
            &self.built_ins,
            &self.procedures,
            &self.metrics,
        ];
        all.into_iter().map(latest).fold(FIRST_REVISION, u32::max)
    }

    /// What has changed after `revision` that bears on `loaded`, whose fingerprint now `differs` or not.
    pub fn change(&self, revision: u32, loaded: &Loaded, differs: bool) -> Option<BenchChange> {
        if revision >= self.latest() {
            return (revision > self.latest()).then_some(BenchChange::Later);
        }
        let sources = Vec::from_iter(built_in_sources(loaded).into_keys());
        let is_newer =
            |parts: &Parts, name: &String| parts.get(name).is_some_and(|part| part.0 > revision);
        let procedures = self.procedures_of(loaded, &sources);
        let changes = [
            (BenchChange::Defaults, latest(&self.defaults) > revision),
            (BenchChange::Physics, latest(&self.physics) > revision),
            (
                BenchChange::Procedure,
                procedures
                    .iter()
                    .any(|name| is_newer(&self.procedures, name)),
            ),
            (
                BenchChange::BuiltIn,
                differs && sources.iter().any(|name| is_newer(&self.built_ins, name)),
            ),
        ];
        (changes.into_iter()).find_map(|(change, is_so)| is_so.then_some(change))
    }

    /// The parts that stand for the procedure of `loaded`. Within a kind, one regulation's test may
    /// change and leave the others as they were.
    fn procedures_of(&self, loaded: &Loaded, sources: &[String]) -> Vec<String> {
        let is_users = |(key, _): &(String, toml::Value)| {
            key.starts_with("procedure.")
                && (loaded.origin(key)).is_some_and(|origin| origin.built_in().is_none())
        };
        let mut names = match loaded.is_built_in() {
            true => vec![loaded.scenario_id().to_owned()],
            false => sources.to_vec(),
        };
        names.retain(|name| self.procedures.contains_key(name));
        if names.is_empty() || loaded.scenario.settings().iter().any(is_users) {
            names.extend(procedure_kind(&loaded.scenario));
        }
        names
    }
}

fn latest(parts: &Parts) -> u32 {
    parts
        .values()
        .map(|part| part.0)
        .fold(FIRST_REVISION, u32::max)
}

/// The revision of this bench.
pub fn revision() -> u32 {
    RECORDED.latest()
}

/// This bench, as seen from results of the given revision.
#[derive(Clone, Copy)]
pub(crate) struct StoredRevision(pub u32);

impl StoredRevision {
    pub fn change(self, loaded: &Loaded, differs: bool) -> Option<BenchChange> {
        RECORDED.change(self.0, loaded, differs)
    }

    pub fn has_redefined(self, metric: &str) -> bool {
        RECORDED
            .metrics
            .get(metric)
            .is_some_and(|part| part.0 > self.0)
    }
}

/// By name, the built-in files that give `loaded` a value.
pub fn built_in_sources(loaded: &Loaded) -> BTreeMap<String, &Origin> {
    let mut keys = BTreeSet::from_iter(loaded.scenario.settings().into_iter().map(|(key, _)| key));
    keys.retain(|key| !key.starts_with(brakebench_scenarios::CALIBRATION_KEY));
    // A surface or a preset is named by one key and resolved into others, in the same table.
    let tables = keys
        .iter()
        .filter_map(|key| Some(key.rsplit_once('.')?.0.to_owned()));
    let tables = BTreeSet::from_iter(tables);
    keys.extend(
        tables
            .iter()
            .flat_map(|table| ["surface", "preset"].map(|key| format!("{table}.{key}"))),
    );
    let origins = keys.iter().filter_map(|key| loaded.origin(key));
    origins
        .filter_map(|origin| Some((origin.built_in()?.to_owned(), origin)))
        .collect()
}

/// The `kind` of its procedure, if it is one.
pub fn procedure_kind(scenario: &Scenario) -> Option<String> {
    let keys = toml::Table::try_from(&scenario.procedure.as_ref()?.kind).ok()?;
    Some(keys.get("kind")?.as_str()?.into())
}

/// Changes when the test does. Seed, labels and what the controller is told are not the test.
///
/// Keys at their defaults are left out, so that a release with new keys keeps old fingerprints. A
/// new key of a list's entry or of a procedure must therefore not be serialised at its default.
pub fn fingerprint(scenario: &Scenario) -> String {
    const LABELS: [&str; 4] = ["seed", "description", "vehicle.name", "tyre.name"];
    let defaults: BTreeMap<_, _> = Scenario::default().settings().into_iter().collect();
    let mut settings = scenario.settings();
    settings.retain(|(key, value)| {
        let is_label = LABELS.contains(&key.as_str()) || key.starts_with("controller.");
        // Whether a patch must be met changes no figure.
        let is_waiver = key.starts_with("road.")
            && (key.ends_with(".optional") || key.ends_with(".under_braking"));
        !is_label && !is_waiver && defaults.get(key) != Some(value)
    });
    settings.sort_by(|a, b| a.0.cmp(&b.0));
    let mut hash = Xxh3Default::new();
    for (key, value) in settings {
        hash.update(format!("{key} = {value}\n").as_bytes());
    }
    // Later patches win, so their order is part of the road.
    scenario
        .road
        .patch
        .iter()
        .for_each(|patch| hash.update(patch.name.as_bytes()));
    format!("{:016x}", hash.digest())
}
