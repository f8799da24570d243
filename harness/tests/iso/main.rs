//! The procedures after ISO standards.

mod bicycle;
mod made_up;
mod simulated;
#[path = "../support/mod.rs"]
mod support;

use brakebench_reports::Verdict;
use brakebench_sim::run::Outcome;

#[track_caller]
fn metric(outcome: &Outcome, name: &str) -> f64 {
    outcome
        .metric(name)
        .unwrap_or_else(|| panic!("no {name}: {:?}", outcome.complaints()))
}

#[track_caller]
fn assert_passes(outcome: &Outcome) {
    assert_eq!(
        outcome.verdict(),
        Verdict::Pass,
        "{:?}",
        outcome.complaints()
    );
}

#[track_caller]
fn assert_fails(outcome: &Outcome, complaint: &str) {
    let complaints = outcome.complaints().join("; ");
    assert!(
        outcome.verdict() == Verdict::Fail && complaints.contains(complaint),
        "{complaints}"
    );
}
