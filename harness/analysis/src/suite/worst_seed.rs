//! One result for several seeds, which shows each failure at the seed where it is worst.

use brakebench_reports::{CheckResult, CheckStatus, LinkTiming, ScenarioResult, Verdict};
use brakebench_sim::run::Outcome;

use crate::baseline::missed_event;

/// `result` of the first seed, with the worst verdict and the worst failures of any.
pub fn with_worst_seeds(
    mut result: ScenarioResult,
    seeds: &[u64],
    outcomes: &[Outcome],
    verdict_of: fn(&Outcome) -> Verdict,
) -> ScenarioResult {
    let place = worst_place(outcomes);
    let worst = &outcomes[place];
    result.verdict = verdict_of(worst);
    result.link = LinkTiming::total(outcomes.iter().map(|outcome| outcome.link));
    if place > 0 {
        result.cause =
            (worst.cause()).map(|cause| format!("with `--seed {}`: {cause}", seeds[place]));
    }
    if seeds.len() > 1 {
        result.seeds = Some(seeds.len());
        let worst = |check| worst_failure(check, &result, seeds, outcomes);
        let checks =
            (result.checks.iter()).map(|check| worst(check).unwrap_or_else(|| check.clone()));
        result.checks = checks.collect();
    }
    result
}

/// The place of the first of the worst `outcomes`.
pub fn worst_place(outcomes: &[Outcome]) -> usize {
    let rank = |&place: &usize| {
        (
            outcomes[place].verdict_if_checked(),
            rank_of_cause(&outcomes[place]),
        )
    };
    (0..outcomes.len())
        .min_by_key(rank)
        .expect("at least one seed is run")
}

/// What a check's `run` is at `seed`.
pub fn run_name(seed: u64) -> String {
    format!("seed {seed}")
}

/// Of causes that no check reports, the lowest is the one to tell.
fn rank_of_cause(outcome: &Outcome) -> u8 {
    match &outcome.failure {
        Some(failure) if failure.is_accident() => 0,
        _ if missed_event(outcome).is_some() => 1,
        _ if outcome.cause().is_some() => 2,
        _ => 3,
    }
}

/// Requirements and JUnit cases follow the checks, so a check passes only if it does at every seed.
fn worst_failure(
    check: &CheckResult,
    result: &ScenarioResult,
    seeds: &[u64],
    outcomes: &[Outcome],
) -> Option<CheckResult> {
    let fails = |own: &&CheckResult| own.name == check.name && own.status != CheckStatus::Pass;
    let failures = (seeds.iter().zip(outcomes))
        .filter(|(_, outcome)| outcome.is_judged())
        .filter_map(|(&seed, outcome)| Some((seed, outcome.checks.iter().find(fails)?)));
    let count = failures.clone().count();
    let (seed, worst) =
        failures.reduce(|worst, next| match severity(next.1) > severity(worst.1) {
            true => next,
            false => worst,
        })?;
    let own = worst.reason.as_ref().map(|reason| format!("{reason}; "));
    Some(CheckResult {
        reason: Some(format!(
            "{}at {count} of {} seeds, worst with `{}`",
            own.unwrap_or_default(),
            seeds.len(),
            result.command_for_seed(seed)
        )),
        run: Some(run_name(seed)),
        ..worst.clone()
    })
}

/// Grows with how badly a check failed. No value at all, as of a stop that never ends, is worst.
fn severity(check: &CheckResult) -> (f64, Option<f64>) {
    let excess = match check.status {
        CheckStatus::Fail => check.margin.map_or(f64::INFINITY, |margin| -margin),
        CheckStatus::Pass | CheckStatus::NotTriggered | CheckStatus::NotJudged => 0.0,
    };
    (excess, check.time_outside_s)
}
