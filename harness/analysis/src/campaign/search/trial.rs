//! One run of a search, and how its margins make one number to minimise.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use brakebench_reports::SkippedCheck;
use brakebench_sim::run::Outcome;
use brakebench_text::Error;
use statrs::statistics::Statistics;

use crate::campaign::score::{fails, is_untested, relative_margin, smallest_margin};

pub struct Trial {
    pub coordinates: Vec<f64>,
    pub failed: bool,
    /// Why it tested nothing, if so.
    pub untested: Option<String>,
    pub skipped_checks: Vec<SkippedCheck>,
    pub smallest: Option<f64>,
    /// Relative margins, by check.
    margins: BTreeMap<String, f64>,
}

impl Trial {
    /// A point that the scenario format refuses, or at which the test does not take place, neither
    /// fails nor has margins.
    pub fn new(coordinates: Vec<f64>, outcome: Result<Outcome, Error>) -> Self {
        let untested = match &outcome {
            Ok(outcome) => is_untested(outcome).then(|| outcome.complaints().join("; ")),
            Err(error) => Some(error.cause.clone()),
        };
        let outcome = outcome.as_ref().ok().filter(|_| untested.is_none());
        let checks = outcome.iter().flat_map(|outcome| &outcome.checks);
        Self {
            coordinates,
            untested,
            skipped_checks: outcome.map_or(Vec::new(), |own| own.skipped_checks.clone()),
            failed: outcome.is_some_and(fails),
            smallest: outcome.and_then(smallest_margin).map(|(margin, _)| margin),
            margins: checks
                .filter_map(|check| Some((check.name.clone(), relative_margin(check)?)))
                .collect(),
        }
    }

    /// Orders by the smallest margin. A failure without one counts as just failing.
    pub fn by_margin(a: &&Self, b: &&Self) -> Ordering {
        let [a, b] = [a, b].map(|trial| trial.smallest.unwrap_or(0.0));
        a.total_cmp(&b)
    }

    /// The smallest of the margins that `scales` names, each over its scale.
    pub fn objective(&self, scales: &[(String, f64)]) -> f64 {
        let scaled = scales
            .iter()
            .filter_map(|(name, scale)| Some(self.margins.get(name)? / scale));
        // Finite, as the optimiser needs, and worse than any real margin.
        scaled.fold(1e12, f64::min)
    }
}

/// Each check that varies with its standard deviation, the nearest to failing first.
pub fn scales(trials: &[Trial]) -> Vec<(String, f64)> {
    let mut by_check: BTreeMap<&String, Vec<f64>> = BTreeMap::new();
    for (name, &margin) in trials.iter().flat_map(|trial| &trial.margins) {
        by_check.entry(name).or_default().push(margin);
    }
    let mut ranked: Vec<(f64, String, f64)> = Vec::new();
    for (name, margins) in by_check {
        let deviation = (&margins).population_std_dev();
        if deviation > 1e-9 {
            ranked.push((
                margins.into_iter().fold(f64::INFINITY, f64::min) / deviation,
                name.clone(),
                deviation,
            ));
        }
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked
        .into_iter()
        .map(|(_, name, deviation)| (name, deviation))
        .collect()
}
