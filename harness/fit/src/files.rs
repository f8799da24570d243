//! The vehicle and tyre files that a fit writes.

use serde::Serialize;

use crate::Fit;

impl Fit {
    /// A file for `--vehicle`.
    pub fn vehicle_file(&self) -> String {
        file(&self.scenario.vehicle)
    }

    /// A file for `--tyre`.
    pub fn tyre_file(&self) -> String {
        file(&self.scenario.tyre)
    }
}

fn file(table: &impl Serialize) -> String {
    let keys = toml::to_string(table).expect("every field has a TOML form");
    format!(
        "# Written by `brakebench fit`. Its report says which values the data determined.\n{keys}"
    )
}
