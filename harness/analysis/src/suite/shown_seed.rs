//! Which of several seeds a report traces and draws: the one that failed.

use brakebench_reports::{Change, CheckResult, CheckStatus, ScenarioResult};
use brakebench_sim::run::Outcome;

use super::worst_seed::{run_name, worst_place};

/// The place among `seeds` of the run that best shows why `result` did not pass. Whatever fails the
/// gate comes before what the baseline knows of.
pub fn shown_place(result: &ScenarioResult, seeds: &[u64], outcomes: &[Outcome]) -> usize {
    let of_run = Some(worst_place(outcomes)).filter(|&place| outcomes[place].cause().is_some());
    let of_check = |check: &CheckResult| {
        let place = seeds
            .iter()
            .position(|&seed| check.run == Some(run_name(seed)))?;
        Some((result.known(Some(check)).is_some(), place))
    };
    // Where only a mean has moved, the first seed is the one whose accepted run was kept.
    let regressions = result.against_baseline(Change::Worse);
    let outlier = regressions.iter().find_map(|metric| metric.outlier);
    let of_metric = regressions.first().map(|_| {
        let place = outlier.and_then(|worst| seeds.iter().position(|&seed| seed == worst.seed));
        (false, place.unwrap_or(0))
    });
    let candidates = (of_run
        .map(|place| (result.known(None).is_some(), place))
        .into_iter())
    .chain(result.checks.iter().filter_map(of_check))
    .chain(of_metric);
    candidates
        .min_by_key(|&(is_known, _)| is_known)
        .map_or(0, |(_, place)| place)
}

/// The judgement of all seeds in `judged`, with the figures of the one that is `shown`.
pub fn at_shown_seed(judged: ScenarioResult, shown: ScenarioResult) -> ScenarioResult {
    let check = |mut check: CheckResult| {
        let own = shown.checks.iter().find(|own| own.name == check.name);
        match own {
            Some(own)
                if check.status == CheckStatus::Pass
                    || own.status == CheckStatus::NotJudged && check.run.is_none() =>
            {
                own.clone()
            }
            _ => {
                if check.run == Some(run_name(shown.seed)) {
                    check.run = own.and_then(|own| own.run.clone());
                }
                check
            }
        }
    };
    ScenarioResult {
        checks: judged.checks.into_iter().map(check).collect(),
        seed: shown.seed,
        metrics: shown.metrics,
        trace_hash: shown.trace_hash,
        notes: shown.notes,
        tables: shown.tables,
        settings: shown.settings,
        ..judged
    }
}
