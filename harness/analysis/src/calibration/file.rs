//! The calibration file: the tuned values, and those that the scenarios were given already.

use std::collections::{BTreeMap, BTreeSet};

use brakebench_interface::Table;
use brakebench_scenarios::{CalibrationFormat, Loaded, Overrides, load_calibration};
use brakebench_text::Error;

use super::{Calibrated, Problem};

/// Its name in the results folder, in each format.
pub const FILES: [(&str, CalibrationFormat); 2] = [
    ("calibration.toml", CalibrationFormat::Toml),
    ("calibration.dcm", CalibrationFormat::Dcm),
];

/// The calibration that a suite has before tuning.
pub struct SharedValues {
    /// What every scenario has alike, so that a file can give it to all.
    pub(super) values: BTreeMap<String, f64>,
    /// The names of all others that are set anywhere.
    pub(super) differing: BTreeSet<String>,
    /// Of those, what the project and `--calibration` give. The new file takes their place.
    beneath: BTreeMap<String, f64>,
}

impl SharedValues {
    /// Says which values of the new file must stay beneath those of some scenarios.
    pub fn warnings(&self) -> Option<String> {
        let name = self.beneath.keys().next()?;
        Some(format!(
            "Some scenarios or variants have values of their own, such as `{name}`. The file has the one that the others use, so \
             make it the project's calibration: with `--calibration` it would override a scenario's own."
        ))
    }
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
    let differing: BTreeSet<_> = names
        .filter(|name| !values.contains_key(*name))
        .cloned()
        .collect();
    let mut beneath = load_calibration(overrides, None)?
        .0
        .scenario
        .controller
        .calibration;
    beneath.retain(|name, _| differing.contains(name));
    Ok(SharedValues {
        values,
        differing,
        beneath,
    })
}

impl Calibrated {
    /// The text of the file. It says whether the values have passed, as it may travel alone.
    pub fn text(
        &self,
        format: CalibrationFormat,
        problem: &Problem<'_>,
        shared: &SharedValues,
    ) -> String {
        let mut values = shared.values.clone();
        values.extend(shared.beneath.clone());
        for (tunable, value) in problem.tunables.iter().zip(&self.values) {
            values.extend((value.or(tunable.before)).map(|value| (tunable.name.clone(), value)));
        }
        // Other tools take a table only as a whole.
        let parameters = &problem.software.describe().parameters;
        for table in Table::all_among(parameters) {
            let numbers = Vec::from_iter(table.calibrated(&values).numbers());
            let is_usable = |(_, number, _): &(_, f64, _)| number.is_finite();
            if numbers.iter().any(|(name, ..)| values.contains_key(name))
                && numbers.iter().all(is_usable)
            {
                values.extend(numbers.into_iter().map(|(name, number, _)| (name, number)));
            }
        }
        let [_, after] = self.totals();
        let remark = format!(
            "Written by `brakebench calibrate`. With these values, {} of {} runs on unseen seeds failed.",
            after.failed, after.runs
        );
        format.text(parameters, &values, &remark)
    }
}
