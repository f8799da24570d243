//! The verdict, figures and notes of a whole sweep.

use brakebench_reports::{Better, Metric, ScenarioResult, Verdict};
use brakebench_text::number;

use super::design::{Sampling, Shard};
use super::row_statistics::{RowStatistics, wilson_interval};
use super::tally::{Tally, in_no_run};

/// Fills in `result`, which names the scenario and controller already.
pub fn fill_in_result(
    statistics: &RowStatistics<'_>,
    tally: &Tally,
    shard: Shard,
    result: &mut ScenarioResult,
) {
    let (runs, passed) = (statistics.runs(), statistics.count(Verdict::Pass));
    let failed = statistics.failed_runs();
    let judged = passed + failed;
    result.verdict = statistics
        .verdicts
        .keys()
        .copied()
        .find(|&verdict| verdict != Verdict::NotApplicable)
        .unwrap_or(Verdict::NotApplicable);
    result.cause = (result.verdict == Verdict::Error).then(|| {
        format!(
            "{} of {runs} runs could not be completed",
            statistics.count(Verdict::Error)
        )
    });

    let figure = |name: &str, value: f64, better| Metric {
        name: name.into(),
        value: Ok(value),
        better,
    };
    result.metrics = vec![
        figure("runs", runs as f64, Better::Neither),
        figure("failed_runs", failed as f64, Better::Lower),
    ];
    let sampling = match statistics.design.sampling {
        _ if statistics.design.axes.is_empty() => "differing only in their seed",
        Sampling::Random => "sampled at random",
        Sampling::LatinHypercube => "on a Latin hypercube",
        Sampling::Grid => "on a grid",
    };
    let part = if shard == Shard::WHOLE {
        String::new()
    } else {
        format!(", shard {shard}")
    };
    result.notes = vec![format!(
        "{runs} runs {sampling}{part}; {} s simulated.",
        number(statistics.simulated_s)
    )];
    if judged > 0 {
        let (rate, [low, high]) = (
            100.0 * passed as f64 / judged as f64,
            wilson_interval(passed, judged).map(|share| 100.0 * share),
        );
        let rates = [
            ("pass_rate_percent", rate),
            ("pass_rate_at_least_percent", low),
            ("pass_rate_at_most_percent", high),
        ];
        result.metrics.splice(
            0..0,
            rates.map(|(name, value)| figure(name, value, Better::Higher)),
        );
        result.notes.push(format!("{passed} of {judged} passed: {rate:.3} %, with a 95 % Wilson interval of {low:.3} to {high:.3} %."));
    }
    let all = (judged > 0).then(|| in_no_run("failed runs", "failed_runs ≤ 0", failed));
    result.checks = Vec::from_iter(all);
    tally.add_to_result(runs, result);
}
