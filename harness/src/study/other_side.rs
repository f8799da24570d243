//! What a result is compared with: another controller or calibration, or earlier results.

use std::path::Path;

use brakebench_reports::{Chart, Comparison, Summary, Trace};
use brakebench_scenarios::{self as scenarios, Error, Loaded, Overrides, Scenario, Sheet};

use super::Samples;
use super::baseline::fingerprint;
use crate::ecu::{OpenLoop, Software};

/// The other side of one scenario's comparison.
pub enum OtherSide<'a> {
    /// It is run now, with the same noise.
    Live {
        /// What reports call it.
        label: String,
        /// Its controller.
        software: &'a dyn Software,
        /// The scenario, with its calibration.
        scenario: Box<Scenario>,
    },
    /// It was read from a results folder.
    Stored(Box<Side>),
}

/// The results of the other side.
#[derive(Clone)]
pub struct Side {
    pub(super) comparison: Comparison,
    pub(super) samples: Samples,
    pub(super) trace: Option<Trace>,
    /// A procedure's.
    pub(super) charts: Vec<Chart>,
    pub(super) notes: Vec<String>,
}

fn read_trace(path: &Path) -> Result<Trace, Error> {
    let sheet = Sheet::read(path, &["time_s"])?;
    let mut trace = Trace::new(sheet.header());
    sheet.for_each_row(&Vec::from_iter(0..sheet.header().len()), |row| {
        trace.push_row(row);
        Ok(())
    })?;
    Ok(trace)
}

impl<'a> OtherSide<'a> {
    /// The same scenario with no controller.
    pub fn open_loop(scenario: &Scenario) -> Self {
        Self::Live {
            label: "open loop".into(),
            software: &OpenLoop,
            scenario: Box::new(scenario.clone()),
        }
    }

    /// The results that `folder`, which `summary` was read from, holds for `loaded`.
    pub fn stored(folder: &Path, summary: &Summary, loaded: &Loaded) -> Result<Self, Error> {
        let ids = summary.scenarios.iter().map(|result| &result.id);
        let Some(result) = summary
            .scenarios
            .iter()
            .find(|result| result.id == loaded.id)
        else {
            return Err(Error::in_file(
                folder,
                format!(
                    "holds no results for `{}`{}",
                    loaded.id,
                    scenarios::did_you_mean(&loaded.id, ids)
                ),
            ));
        };
        let file = |name| folder.join(&result.id).join(name);
        let samples = match file(Samples::FILE) {
            path if path.exists() => {
                serde_json::from_str(&scenarios::read_text(&path, scenarios::MAX_FILE_BYTES)?)
                    .map_err(|cause| Error::in_file(&path, cause.to_string()))?
            }
            _ => Samples::new(vec![result.seed], [result.metrics.as_slice()]),
        };
        // A procedure is not compared by a trace, and may have left none.
        let is_plain = loaded.scenario.procedure.is_none();
        let trace = (is_plain.then(|| read_trace(&file("trace.csv")))).transpose()?;

        let mut notes = Vec::new();
        let earlier = scenarios::load_one(
            &file("scenario.toml").to_string_lossy(),
            &Overrides::default(),
        )?;
        if fingerprint(&earlier.scenario) != fingerprint(&loaded.scenario) {
            notes.push("The earlier results are of a scenario that has been edited since.".into());
        }
        if result.seed != loaded.scenario.seed {
            notes.push(format!(
                "The earlier trace had other noise: its seed was {}.",
                result.seed
            ));
        }
        let comparison = Comparison {
            label: "earlier results".into(),
            verdict: result.verdict,
            metrics: result.metrics.clone(),
            differences: Vec::new(),
        };
        Ok(Self::Stored(Box::new(Side {
            comparison,
            samples,
            trace,
            charts: Vec::new(),
            notes,
        })))
    }

    /// Its results, running it with `seeds` seeds if it is live.
    pub(super) fn results(&self, seeds: usize) -> Side {
        let (label, software, scenario) = match self {
            Self::Stored(side) => return Side::clone(side),
            Self::Live {
                label,
                software,
                scenario,
            } => (label, software, scenario),
        };
        let (samples, mut outcomes) = Samples::run(*software, scenario, seeds);
        let first = outcomes.swap_remove(0);
        Side {
            notes: Vec::from_iter(
                first
                    .error
                    .as_ref()
                    .map(|cause| format!("The {label} run was not completed: {cause}.")),
            ),
            comparison: Comparison {
                label: label.clone(),
                verdict: first.verdict(),
                metrics: first.metrics,
                differences: Vec::new(),
            },
            samples,
            trace: first.trace,
            charts: first.exhibits.map(|own| own.charts).unwrap_or_default(),
        }
    }
}
