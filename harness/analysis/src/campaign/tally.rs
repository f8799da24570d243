//! How each check fared over the runs of a sweep. `runs.csv` names only a run's worst check.

use std::collections::BTreeMap;

use brakebench_reports::{CheckResult, CheckStatus, ScenarioResult, SkippedCheck, Verdict};
use brakebench_sim::run::Outcome;
use brakebench_text::counted;
use serde::{Deserialize, Serialize};

use super::rows::Row;
use super::score::is_unmet;

/// Of one run or of many. The order in which tallies are added does not matter.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    checks: BTreeMap<String, Count>,
    /// The clauses that some run did not test, by name.
    skipped: BTreeMap<String, SkippedCheck>,
    /// Runs in which something that the scenario stages did not occur.
    unmet: u64,
    /// Runs that failed for a cause that no check reports.
    caused: u64,
    /// Failed runs of which only the worst check is known.
    unlisted: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Count {
    requirement: Option<String>,
    source: Option<String>,
    failed: u64,
}

fn count(check: &CheckResult, failed: bool) -> (String, Count) {
    let count = Count {
        requirement: check.requirement.clone(),
        source: check.source.clone(),
        failed: failed.into(),
    };
    (check.name.clone(), count)
}

impl Tally {
    pub fn of(outcome: &Outcome) -> Self {
        let (verdict, unmet) = (outcome.verdict(), is_unmet(outcome));
        let has_failed = |check: &CheckResult| match check.status {
            CheckStatus::Fail => !unmet,
            CheckStatus::NotTriggered => !unmet && verdict != Verdict::Error,
            CheckStatus::Pass | CheckStatus::NotJudged => false,
        };
        let checks = (outcome.checks.iter()).filter(|_| verdict != Verdict::NotApplicable);
        let skipped = outcome.skipped_checks.iter();
        Self {
            checks: BTreeMap::from_iter(checks.map(|check| count(check, has_failed(check)))),
            skipped: BTreeMap::from_iter(skipped.map(|check| (check.name.clone(), check.clone()))),
            unmet: unmet.into(),
            caused: (verdict == Verdict::Fail && !unmet && outcome.cause().is_some()).into(),
            unlisted: 0,
        }
    }

    /// Its checks, with no run counted.
    pub fn uncounted(mut self) -> Self {
        (self.checks.values_mut()).for_each(|check| check.failed = 0);
        Self {
            checks: self.checks,
            skipped: self.skipped,
            ..Self::default()
        }
    }

    /// The checks of `results`, with no run counted yet.
    pub fn naming(results: &[ScenarioResult]) -> Self {
        let checks = results.iter().flat_map(|result| &result.checks);
        Self {
            checks: checks.map(|check| count(check, false)).collect(),
            ..Self::default()
        }
    }

    /// Counts a run of which there is nothing but its row, as in a shard of version 0.1.0.
    pub fn add_row(&mut self, row: &Row) {
        if row.verdict == Verdict::Fail {
            self.unlisted += 1;
            match self.checks.get_mut(row.nearest()) {
                Some(check) => check.failed += 1,
                None => self.caused += 1,
            }
        }
    }

    pub fn add(&mut self, other: Self) {
        for (name, count) in other.checks {
            (self.checks.entry(name))
                .and_modify(|own| own.failed += count.failed)
                .or_insert(count);
        }
        for (name, check) in other.skipped {
            if (self.skipped.get(&name)).is_none_or(|own| check.reason < own.reason) {
                self.skipped.insert(name, check);
            }
        }
        self.unmet += other.unmet;
        self.caused += other.caused;
        self.unlisted += other.unlisted;
    }

    /// Whether [`Self::add_to_result`] would list `check` as not tested.
    pub fn skips(&self, check: &SkippedCheck) -> bool {
        self.skipped.contains_key(&check.name) || self.checks.contains_key(&check.name)
    }

    /// Adds a check for each of the scenario's to the `result` of a sweep of so many `runs`.
    pub fn add_to_result(&self, runs: u64, result: &mut ScenarioResult) {
        let of_all = |count: u64| format!("{count} of {}", counted(runs as usize, "run"));
        let at_least = if self.unlisted > 0 { "at least " } else { "" };
        let mut skipped = Vec::from_iter(self.skipped.values().cloned());
        for (name, count) in &self.checks {
            if count.failed == 0 && self.unlisted > 0 {
                skipped.push(SkippedCheck {
                    name: name.clone(),
                    requirement: count.requirement.clone(),
                    reason: "the shards recorded only the worst check of each failed run; sweep \
                             again to count them all"
                        .into(),
                });
                continue;
            }
            result.checks.push(CheckResult {
                requirement: count.requirement.clone(),
                source: count.source.clone(),
                reason: Some(format!("failed in {at_least}{}", of_all(count.failed))),
                ..in_no_run(name, CheckResult::IN_NO_RUN, count.failed)
            });
        }
        skipped.retain(|check| !result.skipped_checks.contains(check));
        result.skipped_checks.extend(skipped);

        let causes = [
            (
                self.unmet,
                "did not meet all that the scenario stages, and so tested nothing",
            ),
            (self.caused, "failed for a cause that no check reports"),
        ];
        let causes = (causes.iter().filter(|(count, _)| *count > 0))
            .map(|(count, words)| format!("{} {words}", of_all(*count)));
        let causes = Vec::from_iter(result.cause.take().into_iter().chain(causes));
        result.cause = (!causes.is_empty()).then(|| causes.join("; "));
    }
}

/// A check on a number of `failed` runs.
pub fn in_no_run(name: &str, asked: &str, failed: u64) -> CheckResult {
    CheckResult {
        name: name.into(),
        asked: asked.into(),
        status: match failed {
            0 => CheckStatus::Pass,
            _ => CheckStatus::Fail,
        },
        value: Some(failed as f64),
        max: Some(0.0),
        margin: Some(0.0 - failed as f64),
        ..CheckResult::default()
    }
}
