//! What a fit writes: the page, and the vehicle and tyre files.

use brakebench_interface::units::unit_of;
use brakebench_reports::{Page, Table};
use brakebench_scenarios::Loaded;
use brakebench_text::{number, quantity};
use serde::Serialize;

use crate::{Agreement, Estimate, Finding, Fit};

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
    /// A file for `--vehicle`.
    pub fn vehicle_file(&self) -> String {
        file(&self.scenario.vehicle)
    }

    /// A file for `--tyre`.
    pub fn tyre_file(&self) -> String {
        file(&self.scenario.tyre)
    }

    /// The report of the fit that `command` made from `prior`.
    pub fn page(&self, prior: &Loaded, command: &str) -> Page {
        let mut facts = vec![("Command".to_owned(), command.to_owned())];
        facts.extend(
            self.taken_as_known(prior)
                .map(|values| ("Taken as known".into(), values)),
        );
        facts.extend((self.history.iter()).map(|words| ("Earlier fit".into(), words.clone())));
        facts.extend((self.warnings.iter()).map(|words| ("Warning".into(), words.clone())));
        let mut page = Page {
            title: format!("Fit of {}", prior.scenario.vehicle.name),
            description: self.conclusion(),
            facts,
            ..Page::default()
        };
        for finding in &self.findings {
            let notes = finding.notes.iter();
            page.facts
                .extend(notes.map(|note| (finding.title.to_owned(), note.clone())));
            page.tables.extend(finding.tables());
            page.tables.extend(finding.sensor_table());
            page.charts.extend(finding.charts.iter().cloned());
        }
        page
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
            .findings
            .iter()
            .any(|each| each.title != crate::forces::TITLE);
        has_logs.then(|| Vec::from_iter(groups.into_iter().flatten()).join("; "))
    }

    /// The outcome in a sentence.
    pub fn conclusion(&self) -> String {
        let estimates = || self.findings.iter().flat_map(|finding| &finding.estimates);
        let determined = estimates().filter(|each| each.interval.is_some()).count();
        match self.refuted() {
            _ if determined == 0 => {
                "The data determines nothing, so every value is the prior.".into()
            }
            Some((worse, how)) => format!(
                "Do not trust this fit: on {}, `{}` {how}.",
                worse.data(),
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

fn file(table: &impl Serialize) -> String {
    let keys = toml::to_string(table).expect("every field has a TOML form");
    format!(
        "# Written by `brakebench fit`. Its report says which values the data determined.\n{keys}"
    )
}

impl Finding {
    /// Its parameters and its validation. There are none if no fit was made.
    pub fn tables(&self) -> Vec<Table> {
        let Some(first) = self.agreements.first() else {
            return Vec::new();
        };
        vec![
            self.table(
                "parameters",
                &["Parameter", "Prior", "Written", "95 % interval"],
                self.estimates.iter().map(Estimate::row),
            ),
            self.table(
                &format!("rms errors on {}", first.data()),
                &[
                    "Signal",
                    "Its own variation",
                    "Prior",
                    "Fitted",
                    "Fitted, sensors uncorrected",
                ],
                self.agreements.iter().map(Agreement::row),
            ),
        ]
    }

    fn sensor_table(&self) -> Option<Table> {
        let errors = self.sensor_errors.iter();
        let rows =
            errors.map(|error| vec![error.name.clone(), number(error.value), error.log.clone()]);
        let table = self.table("sensor errors allowed for", &["Error", "Size", "Log"], rows);
        (!table.rows.is_empty()).then_some(table)
    }

    fn table(
        &self,
        subject: &str,
        header: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Table {
        Table {
            title: format!("{}: {subject}", self.title),
            header: header.iter().map(|&heading| heading.into()).collect(),
            rows: rows.collect(),
        }
    }
}

impl Estimate {
    fn row(&self) -> Vec<String> {
        let interval = match self.interval {
            Some([from, to]) => format!("{} to {}", number(from), number(to)),
            None if number(self.value) == number(self.prior) => "not determined; prior kept".into(),
            None => "not determined; prior given up".into(),
        };
        vec![
            self.name.clone(),
            number(self.prior),
            number(self.value),
            interval,
        ]
    }
}

impl Agreement {
    fn row(&self) -> Vec<String> {
        let sizes = [
            self.variation,
            self.prior_error,
            self.fitted_error,
            self.uncorrected_error,
        ];
        let sizes = sizes.map(|size| quantity(size, unit_of(&self.signal)));
        [self.signal.clone()].into_iter().chain(sizes).collect()
    }

    pub(super) fn data(&self) -> &'static str {
        match self.is_held_out {
            true => "held-out data",
            false => "the fitted data, as none was left to hold out",
        }
    }
}
