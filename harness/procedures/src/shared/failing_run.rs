//! Finds the run of a procedure that its report should show, and when its checks failed.

use brakebench_reports::{CheckResult, CheckStatus};
use brakebench_scenarios::Check;
use brakebench_sim::judge::judge_trace;

use super::record::RunRecord;

/// A check that failed by the figure of one run.
pub struct FailedInRun<'a> {
    /// Its place among the results.
    pub place: usize,
    pub check: &'a Check,
    /// That run's label.
    pub run: &'a str,
}

/// The run to show: the `chosen` one, or else the `kept` one unless checks fail only in others.
/// Each of the `failures` gets its time and wheel in `results`, and its run if that is another.
pub fn show_failures(
    failures: &[FailedInRun<'_>],
    results: &mut [CheckResult],
    chosen: Option<&str>,
    kept: Option<RunRecord>,
    record_of: impl Fn(&str) -> Option<RunRecord>,
) -> Option<RunRecord> {
    let mut records = Vec::from_iter(kept);
    let labels = || {
        chosen
            .into_iter()
            .chain(failures.iter().map(|failure| failure.run))
    };
    for label in labels() {
        if records.iter().all(|record| record.label != label) {
            records.extend(record_of(label));
        }
    }
    let place_of = |label| records.iter().position(|record| record.label == label);
    let failing = failures
        .iter()
        .filter_map(|failure| place_of(failure.run))
        .min();
    let shown = chosen.and_then(place_of).or(failing).unwrap_or(0);
    for failure in failures {
        let Some(place) = place_of(failure.run) else {
            continue;
        };
        let result = &mut results[failure.place];
        result.run = (place != shown).then(|| failure.run.to_owned());
        // A metric that plain runs have too is followed through the run as it is there.
        let plain = judge_trace(&records[place].trace, std::slice::from_ref(failure.check))
            .1
            .remove(0);
        if result.first_violation_s.is_none() && plain.status == CheckStatus::Fail {
            (result.first_violation_s, result.wheel, result.spans_s) =
                (plain.first_violation_s, plain.wheel, plain.spans_s);
        }
    }
    records.into_iter().nth(shown)
}
