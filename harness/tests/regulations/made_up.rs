//! Signals from formulas, and what a built-in procedure makes of them.

use std::f64::consts::TAU;

use brakebench_logs::Trace;
use brakebench_procedures as procedure;
use brakebench_procedures::RunRecord;
use brakebench_reports::CheckStatus;
use brakebench_scenarios::{Overrides, Scenario, load_one};
use brakebench_sim::judge::with_derived_signals;
use brakebench_sim::run::Outcome;

pub type Formula<'a> = (&'a str, &'a dyn Fn(f64) -> f64);

/// Each formula against time. Of two with one name, the first counts.
pub fn trace(rate_hz: u32, duration_s: f64, formulas: &[Formula<'_>]) -> Trace {
    let mut trace = Trace::new(
        ["time_s"]
            .into_iter()
            .chain(formulas.iter().map(|each| each.0)),
    );
    for row in 0..=(duration_s * f64::from(rate_hz)) as u32 {
        let time_s = f64::from(row) / f64::from(rate_hz);
        let values = formulas.iter().map(|(_, formula)| formula(time_s));
        trace.push_row(&Vec::from_iter([time_s].into_iter().chain(values)));
    }
    trace
}

pub fn log(label: &str, trace: &Trace) -> RunRecord {
    RunRecord {
        label: label.into(),
        trace: with_derived_signals(trace),
        simulated: None,
    }
}

/// When the made-up steering starts.
pub const STEER_S: f64 = 2.0;

/// FMVSS 126 S7.9 for an amplitude of 1.
pub fn sine_with_dwell(time_s: f64) -> f64 {
    match time_s - STEER_S {
        t if t < 0.0 => 0.0,
        t if t < 0.75 / 0.7 => libm::sin(TAU * 0.7 * t),
        t if t < 0.75 / 0.7 + 0.5 => -1.0,
        t if t < 1.0 / 0.7 + 0.5 => libm::sin(TAU * 0.7 * (t - 0.5)),
        _ => 0.0,
    }
}

/// Through `[time_s, value]` points by half cosines, which are level at each point.
pub fn smooth(points: &[[f64; 2]], time_s: f64) -> f64 {
    let steps = points.windows(2).map(|pair| {
        let share = ((time_s - pair[0][0]) / (pair[1][0] - pair[0][0])).clamp(0.0, 1.0);
        (pair[1][1] - pair[0][1]) * (1.0 - libm::cos(share * TAU / 2.0)) / 2.0
    });
    points[0][1] + steps.sum::<f64>()
}

pub fn built_in(name: &str, set: &[&str]) -> Scenario {
    let overrides = Overrides {
        set: set.iter().map(|&setting| setting.into()).collect(),
        ..Overrides::default()
    };
    load_one(name, &overrides)
        .unwrap_or_else(|error| panic!("{error}"))
        .scenario
}

pub fn judged(name: &str, set: &[&str], logs: &[RunRecord]) -> Outcome {
    procedure::judge(&built_in(name, set), logs).unwrap()
}

/// The names of the checks that did not pass, in a procedure that ran to its end.
#[track_caller]
pub fn failed(outcome: &Outcome) -> Vec<&str> {
    assert_eq!(outcome.cause(), None);
    let failed = outcome
        .checks
        .iter()
        .filter(|check| check.status != CheckStatus::Pass);
    failed.map(|check| check.name.as_str()).collect()
}

/// Asserts that the first value passes every check, and that the second fails `check` alone.
#[track_caller]
pub fn assert_limit(check: &str, [inside, outside]: [f64; 2], outcome: impl Fn(f64) -> Outcome) {
    assert_eq!(failed(&outcome(inside)), [""; 0], "at {inside}");
    assert_eq!(failed(&outcome(outside)), [check], "at {outside}");
}

/// The requirements that it lists as not tested.
pub fn untested(outcome: &Outcome) -> Vec<&str> {
    let skipped = outcome.skipped_checks.iter();
    Vec::from_iter(skipped.filter_map(|check| check.requirement.as_deref()))
}
