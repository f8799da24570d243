//! Whether a fitted car repeats the measurements well enough to be trusted.

use brakebench_reports::{Identification, Validation, ValidationCurves};
use brakebench_scenarios::Scenario;
use statrs::statistics::Statistics;

/// Ours: a fit that leaves this share of a signal's variation has not understood it.
const MOST_UNEXPLAINED: f64 = 0.5;
/// Ours: a fit has failed its validation if its error is this many times the prior's.
const WORSE: f64 = 1.25;

/// The errors of `curves`, and of the fitted car with its sensors `uncorrected`. There are none if
/// nothing was measured.
pub fn validate(
    signal: &str,
    is_held_out: bool,
    is_decisive: bool,
    curves: ValidationCurves,
    uncorrected: &[f64],
) -> Option<Validation> {
    if curves.measured.iter().all(|value| value.is_nan()) {
        return None;
    }
    let error = |model: &[f64]| {
        let pairs = (model.iter().zip(&curves.measured)).filter(|(_, logged)| !logged.is_nan());
        rms(pairs.map(|(model, logged)| model - logged))
    };
    Some(Validation {
        signal: signal.into(),
        is_held_out,
        is_decisive,
        variation: standard_deviation(&curves.measured),
        prior_error: error(&curves.prior),
        fitted_error: error(&curves.fitted),
        uncorrected_error: error(uncorrected),
        curves,
    })
}

/// The first of its validations that failed, and how.
pub fn first_failure(identification: &Identification) -> Option<(&Validation, &'static str)> {
    let mut decisive = identification
        .validations
        .iter()
        .filter(|each| each.is_decisive);
    decisive.find_map(|each| {
        let is_explained = each.fitted_error <= MOST_UNEXPLAINED * each.variation;
        if each.fitted_error > WORSE * each.prior_error {
            Some((each, "is further off than with the prior"))
        } else if !is_explained && identification.determines_something() {
            Some((each, "is off by more than half of what it varies"))
        } else {
            None
        }
    })
}

/// The scenario as it is after being written and read, so that validation judges the files.
pub fn as_loaded(scenario: &Scenario) -> Result<Scenario, String> {
    toml::from_str(&scenario.to_toml())
        .map_err(|error| format!("the best fit is no valid car ({})", error.message()))
}

/// Refuses a fit whose `error` is too large a share of what the signal varies.
pub fn check_explained(signal: &str, error: f64, measured: &[f64]) -> Result<(), String> {
    let share = error / standard_deviation(measured);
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
pub fn rms(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), x| (sum + x * x, count + 1.0));
    (sum / f64::max(count, 1.0)).sqrt()
}

/// The standard deviation of the values that are numbers.
pub fn standard_deviation(values: &[f64]) -> f64 {
    let numbers = values.iter().filter(|value| !value.is_nan());
    numbers.population_std_dev()
}
