//! What a fit concludes and what it relied on, for its report.

use brakebench_reports::{FitData, FitSummary};
use brakebench_scenarios::Loaded;
use brakebench_text::number;

use crate::Fit;

/// The keys that estimates lean on most.
const TAKEN_AS_KNOWN: [&str; 6] = [
    "mass_kg",
    "cg_to_front_m",
    "cg_to_rear_m",
    "cg_height_m",
    "steering_ratio",
    "wheel_radius_m",
];

impl Fit {
    /// The summary of the fit that `command` made from `prior`.
    pub fn summary<'a>(&'a self, prior: &'a Loaded, command: &'a str) -> FitSummary<'a> {
        FitSummary {
            vehicle: &prior.scenario.vehicle.name,
            command,
            conclusion: self.conclusion(),
            taken_as_known: self.taken_as_known(prior),
            history: &self.history,
            warnings: &self.warnings,
            identifications: &self.identifications,
        }
    }

    /// The values that a fit of logs cannot check, marking those that the user did not give.
    pub fn taken_as_known(&self, prior: &Loaded) -> Option<String> {
        let (settings, inherited) = (prior.scenario.settings(), prior.inherited());
        let group = |lead: &str, is_inherited: bool| {
            let described = Vec::from_iter(TAKEN_AS_KNOWN.iter().filter_map(|name| {
                let key = format!("vehicle.{name}");
                let value = settings
                    .iter()
                    .find(|(known, _)| *known == key)?
                    .1
                    .as_float()?;
                (inherited.contains(&key) == is_inherited)
                    .then(|| format!("{name} {}", number(value)))
            }));
            (!described.is_empty()).then(|| format!("{lead}{}", described.join(", ")))
        };
        let groups = [group("", false), group("the preset's ", true)];
        let has_logs = self
            .identifications
            .iter()
            .any(|each| each.data != FitData::TyreForces);
        has_logs.then(|| Vec::from_iter(groups.into_iter().flatten()).join("; "))
    }

    /// The outcome in a sentence.
    pub fn conclusion(&self) -> String {
        let estimates = || {
            self.identifications
                .iter()
                .flat_map(|identification| &identification.estimates)
        };
        let determined = estimates().filter(|each| each.interval.is_some()).count();
        match self.failed_validation() {
            _ if determined == 0 => {
                "The data determines nothing, so every value is the prior.".into()
            }
            Some((worse, how)) => format!(
                "Do not trust this fit: on {}, `{}` {how}.",
                worse.data_text(),
                worse.signal
            ),
            None if self.lacks_validation => {
                let cause = "the data that was set aside to validate it holds no such driving";
                format!("Do not trust this fit: {cause}.")
            }
            None => format!(
                "The data determines {determined} of {} parameters.",
                estimates().count()
            ),
        }
    }
}
