//! Identifies vehicle and tyre parameters from measurements, by running the plant itself.

mod comparison;
mod driving;
mod earlier;
mod follow;
mod forces;
mod manoeuvre;
mod parameters;
mod pieces;
mod recording;
mod report;
mod solver;
mod spread;
mod unknown;

use brakebench_reports::Chart;
use brakebench_scenarios::Scenario;
use serde::Serialize;
use statrs::statistics::Statistics;

pub use earlier::{Earlier, FIGURES_FILE, Start, TYRE_FILE, VEHICLE_FILE};
pub use forces::ForceTable;
pub use manoeuvre::Manoeuvre;
pub use pieces::HoldOut;
pub use recording::Recording;
use solver::Solution;
pub use unknown::Estimate;
use unknown::Unknown;

/// Ours: a fit that leaves this share of a signal's variation has not understood it.
const MOST_UNEXPLAINED: f64 = 0.5;
/// Ours: a fit has failed its validation if its error is this many times the prior's.
const WORSE: f64 = 1.25;
/// Ours: priors are at odds with the data if keeping them multiplies an error by this.
const CONTRADICTED: f64 = 2.0;

/// How to fit.
#[derive(Clone, Debug)]
pub struct Choices {
    /// The manoeuvres to look for; all if empty.
    pub only: Vec<Manoeuvre>,
    /// What to validate on.
    pub hold_out: HoldOut,
}

/// A car after all identifications.
#[derive(Serialize)]
pub struct Fit {
    /// The prior, with what was determined.
    #[serde(skip)]
    pub scenario: Scenario,
    /// One for each identification that was tried.
    pub findings: Vec<Finding>,
    /// What was assumed or bridged in the logs.
    pub warnings: Vec<String>,
    /// What earlier fits found that the files still hold.
    carried_over: Vec<earlier::Found>,
    /// What became of the earlier fit's values, in sentences.
    pub history: Vec<String>,
    /// Identifies the tyre that the user gave.
    given_tyre: String,
    /// Whether its validation failed, so that no later fit builds on it.
    is_distrusted: bool,
    /// Whether the user set data aside, and none of it could be used.
    #[serde(skip)]
    lacks_validation: bool,
}

/// The outcome of one identification.
#[derive(Default, Serialize)]
pub struct Finding {
    /// Which one.
    pub title: &'static str,
    /// What data it used, or why it used none.
    pub notes: Vec<String>,
    /// Its parameters.
    pub estimates: Vec<Estimate>,
    /// Its validation, main signal first.
    pub agreements: Vec<Agreement>,
    /// What it allowed for.
    pub sensor_errors: Vec<SensorError>,
    #[serde(skip)]
    charts: Vec<Chart>,
}

/// How well the plant repeats one measured signal, as rms values in its unit.
#[derive(Serialize)]
pub struct Agreement {
    /// Its name.
    pub signal: String,
    /// Whether the fit never saw this data.
    pub is_held_out: bool,
    /// Of the measurement about its mean.
    pub variation: f64,
    /// Of the car before this identification.
    pub prior_error: f64,
    /// Of the car as written.
    pub fitted_error: f64,
    /// The same against the measurement as logged, allowing for no error of any sensor.
    pub uncorrected_error: f64,
    /// Whether it can fail the fit.
    #[serde(skip)]
    is_decisive: bool,
}

/// An offset, gain or delay of one log's sensor.
#[derive(Serialize)]
pub struct SensorError {
    /// The log's path.
    pub log: String,
    /// What it is, with its unit.
    pub name: String,
    /// Its size.
    pub value: f64,
}

impl Fit {
    /// Fits the tyre of `prior` to `forces`, and then the car to each manoeuvre in `logs`.
    pub fn new(
        prior: &Scenario,
        forces: Option<&ForceTable>,
        logs: &[Recording],
        choices: &Choices,
    ) -> Self {
        let mut scenario = prior.basis();
        let mut findings = Vec::from_iter(forces.map(|table| table.fit(&mut scenario)));
        for manoeuvre in Manoeuvre::ALL {
            if !logs.is_empty() && (choices.only.is_empty() || choices.only.contains(&manoeuvre)) {
                findings.push(driving::fit(manoeuvre, logs, choices, &mut scenario));
            }
        }
        if scenario.tyre != prior.tyre {
            scenario.tyre.name = Some(format!("{} fitted", prior.vehicle.name));
        }
        let of_logs = findings[usize::from(forces.is_some())..].iter();
        let held_out = of_logs
            .flat_map(|finding| &finding.agreements)
            .map(|each| each.is_held_out);
        let lacks_validation = choices.hold_out != HoldOut::Pieces && held_out.max() == Some(false);
        let mut fit = Self {
            scenario,
            findings,
            warnings: logs.iter().flat_map(|log| log.warnings.clone()).collect(),
            carried_over: Vec::new(),
            history: Vec::new(),
            given_tyre: earlier::fingerprint(&prior.tyre),
            is_distrusted: false,
            lacks_validation,
        };
        fit.is_distrusted = lacks_validation || fit.refuted().is_some();
        fit
    }

    /// Whether something was determined, and no validation failed.
    pub fn has_succeeded(&self) -> bool {
        self.findings.iter().any(Finding::determines_something) && !self.is_distrusted
    }

    /// The first validation that failed, and how.
    fn refuted(&self) -> Option<(&Agreement, &'static str)> {
        self.findings.iter().find_map(|finding| {
            let mut decisive = finding.agreements.iter().filter(|each| each.is_decisive);
            decisive.find_map(|each| {
                let is_explained = each.fitted_error <= MOST_UNEXPLAINED * each.variation;
                if each.fitted_error > WORSE * each.prior_error {
                    Some((each, "is further off than with the prior"))
                } else if !is_explained && finding.determines_something() {
                    Some((each, "is off by more than half of what it varies"))
                } else {
                    None
                }
            })
        })
    }
}

impl Finding {
    fn new(title: &'static str, solution: &Solution) -> Self {
        let contradiction = (solution.cost_of_priors > CONTRADICTED).then(|| {
            format!(
                "The data does not agree with the priors that were kept: they make an error {:.1} \
                 times as large.",
                solution.cost_of_priors
            )
        });
        Self {
            title,
            notes: Vec::from_iter(contradiction),
            estimates: solution.estimates.clone(),
            ..Self::default()
        }
    }

    fn nothing(title: &'static str, unknowns: &[Unknown], why: &str) -> Self {
        Self {
            title,
            notes: vec![format!("Not determined, so the priors are kept: {why}.")],
            estimates: unknowns.iter().map(Unknown::undetermined).collect(),
            ..Self::default()
        }
    }

    fn determines_something(&self) -> bool {
        self.estimates.iter().any(|each| each.interval.is_some())
    }
}

impl Agreement {
    /// `None` if nothing was measured.
    fn of(
        signal: &str,
        is_held_out: bool,
        is_decisive: bool,
        [measured, prior, fitted, uncorrected]: [&[f64]; 4],
    ) -> Option<Self> {
        let error = |model: &[f64]| {
            let pairs = model
                .iter()
                .zip(measured)
                .filter(|(_, logged)| !logged.is_nan());
            rms(pairs.map(|(model, logged)| model - logged))
        };
        measured.iter().any(|value| !value.is_nan()).then(|| Self {
            signal: signal.into(),
            is_held_out,
            is_decisive,
            variation: deviation(measured),
            prior_error: error(prior),
            fitted_error: error(fitted),
            uncorrected_error: error(uncorrected),
        })
    }
}

/// The scenario as it is after being written and read, so that validation judges the files.
fn as_loaded(scenario: &Scenario) -> Result<Scenario, String> {
    toml::from_str(&scenario.to_toml())
        .map_err(|error| format!("the best fit is no valid car ({})", error.message()))
}

fn check_explained(signal: &str, error: f64, measured: &[f64]) -> Result<(), String> {
    let share = error / deviation(measured);
    match share <= MOST_UNEXPLAINED {
        true => Ok(()),
        false => Err(format!(
            "the best fit misses `{signal}` by {:.0} % of its variation; check signs, units, the \
             tyre model and the values taken as known",
            100.0 * share
        )),
    }
}

/// Zero without values.
fn rms(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), x| (sum + x * x, count + 1.0));
    (sum / f64::max(count, 1.0)).sqrt()
}

/// The standard deviation of the values that are numbers.
fn deviation(values: &[f64]) -> f64 {
    let numbers = values.iter().filter(|value| !value.is_nan());
    numbers.population_std_dev()
}
