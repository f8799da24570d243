//! The calibration file: the tuned values, and those that the scenarios were given already.

use std::collections::{BTreeMap, BTreeSet};

use brakebench_scenarios::{Loaded, Overrides};
use brakebench_text::Error;

use super::{Calibrated, Problem};

/// Its name in the results folder.
pub const FILE: &str = "calibration.toml";

/// The calibration that a suite has before tuning.
pub struct SharedValues {
    /// What every scenario has alike, so that a file can give it to all.
    pub(super) values: BTreeMap<String, f64>,
    /// The names of all others that are set anywhere.
    pub(super) differing: BTreeSet<String>,
}

/// Those of `scenarios`, which were loaded with `overrides`.
pub fn shared_values(scenarios: &[&Loaded], overrides: &Overrides) -> Result<SharedValues, Error> {
    let mut all = Vec::new();
    for loaded in scenarios {
        let own = &loaded.scenario.controller.calibration;
        all.push(own.clone());
        // A variant's values win over a file's, even if every variant has the same.
        if !own.is_empty() && !loaded.variant.values().is_empty() {
            let bare = loaded.reloaded(overrides, &loaded.variant.without_calibration())?;
            all.push(bare.scenario.controller.calibration);
        }
    }
    let mut values = all.first().cloned().unwrap_or_default();
    values.retain(|name, value| all.iter().all(|own| own.get(name) == Some(value)));
    let names = all.iter().flat_map(BTreeMap::keys);
    let differing = names
        .filter(|name| !values.contains_key(*name))
        .cloned()
        .collect();
    Ok(SharedValues { values, differing })
}

impl Calibrated {
    /// The text of the file. It says whether the values have passed, as it may travel alone.
    pub fn to_toml(&self, problem: &Problem<'_>, shared: &SharedValues) -> String {
        let mut values = shared.values.clone();
        for (tunable, value) in problem.tunables.iter().zip(&self.values) {
            values.extend((value.or(tunable.before)).map(|value| (tunable.name.clone(), value)));
        }
        let [_, after] = self.totals();
        format!(
            "# Written by `brakebench calibrate`. With these values, {} of {} runs on unseen seeds failed.\n{}",
            after.failed,
            after.runs,
            toml::to_string(&values).expect("they are plain numbers")
        )
    }
}
