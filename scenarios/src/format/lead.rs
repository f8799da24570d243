//! `[driver.lead]`.

use brakebench_text::Error;

use super::keys::{Keys, Section};
use crate::Profile;

table! {
    /// A vehicle ahead, and how the driver follows it.
    pub struct Lead {
        /// The lead vehicle's speed. Without it, the lead keeps the driver's initial speed.
        #[serde(skip_serializing_if = "Option::is_none")]
        speed_kph: Option<Profile> = None, 0.0..=400.0;
        /// The gap from bumper to bumper at time 0. Without it, the run starts at the desired gap.
        #[serde(skip_serializing_if = "Option::is_none")]
        gap_m: Option<f64> = None, 0.1..=10_000.0;
        /// The time gap. The desired gap is this times the speed, plus `standstill_gap_m`.
        time_gap_s: f64 = 1.5, 0.5..=10.0;
        /// The desired gap at rest.
        standstill_gap_m: f64 = 3.0, 0.5..=100.0;
    }
}

impl Section for Option<Lead> {
    fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
        self.insert(Lead::default()).read_keys(keys)
    }
}
