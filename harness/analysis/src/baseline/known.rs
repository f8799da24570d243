//! The failures that a baseline knows of, and whether they have got worse.

use brakebench_reports::{
    Better, Change, CheckResult, CheckStatus, Failing, Share, Standing, Subject,
};
use brakebench_sim::judge::Tolerance;
use brakebench_sim::run::{Completion, Outcome};
use indexmap::IndexMap;

use super::Entry;
use super::gate::{Certainty, Gate, mean};
use crate::statistics::chance_of_excess;

/// A limit lies inside the noise if one more seed would cross it with this chance.
const CROSSING_CHANCE: f64 = 1e-5;
/// A failure that is not seen is called fixed if luck explains that less often than this.
const FIXED_CHANCE: f64 = 0.01;
/// Ours: the floor and cap of a signal check's margin, as shares of its limit.
const OF_SIGNAL: Tolerance = Tolerance {
    floor: 0.0,
    floor_percent: 2.0,
    cap: 0.0,
    cap_percent: 25.0,
};

/// One way in which a run can fail.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    /// Whatever the checks say, as by rolling over.
    Run,
    /// Time ran out during a stop.
    Unfinished,
    /// The check of this name.
    Check(String),
}

/// How each seed fared in one way of failing.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Whether it failed.
    pub failed: Vec<bool>,
    /// Its distance from the check's limit, if it has one.
    pub margins: Vec<Option<f64>>,
}

impl Record {
    fn passing(seeds: usize) -> Self {
        Self {
            failed: vec![false; seeds],
            margins: vec![None; seeds],
        }
    }

    fn share(&self) -> Share {
        Share {
            failed: self.failed.iter().filter(|&&failed| failed).count(),
            seeds: self.failed.len(),
        }
    }

    /// Whether the seed decides if it fails, with `caution` times the spread seen.
    pub(super) fn is_borderline(&self, caution: f64) -> bool {
        let Share { failed, seeds } = self.share();
        let near = mean(&self.margins).is_some_and(|margin| {
            margin.value.abs() < caution * margin.forecast_bound(1, CROSSING_CHANCE)
        });
        failed < seeds && (failed > 0 || near)
    }

    /// Whether it failed, or might at another seed.
    pub(super) fn may_fail(&self, caution: f64) -> bool {
        self.share().failed > 0 || self.is_borderline(caution)
    }
}

/// Every way in which `outcomes` could have failed.
pub fn records(outcomes: &[Outcome]) -> IndexMap<Failure, Record> {
    let mut records = IndexMap::new();
    for (place, outcome) in outcomes.iter().enumerate() {
        let of_run = [
            (Failure::Run, outcome.failure.is_some(), None),
            (
                Failure::Unfinished,
                outcome.completion == Completion::StillBraking,
                None,
            ),
        ];
        let checks = outcome.checks.iter().map(|check| {
            let margin = check.margin.filter(|margin| margin.is_finite());
            (
                Failure::Check(check.name.clone()),
                check.status != CheckStatus::Pass,
                margin,
            )
        });
        for (failure, failed, margin) in of_run.into_iter().chain(checks) {
            let record =
                (records.entry(failure)).or_insert_with(|| Record::passing(outcomes.len()));
            record.failed[place] |= failed;
            record.margins[place] = margin;
        }
    }
    records
}

fn failing(failure: &Failure, standing: Standing, [accepted, now]: [Share; 2]) -> Failing {
    Failing {
        check: match failure {
            Failure::Check(name) => Some(name.clone()),
            Failure::Run | Failure::Unfinished => None,
        },
        standing,
        accepted,
        now,
        margins: None,
        unit: String::new(),
    }
}

/// The failures among `known`, as `accept` reports them.
pub fn as_accepted(known: &IndexMap<Failure, Record>) -> Vec<Failing> {
    let failed = known.iter().filter(|(_, record)| record.share().failed > 0);
    failed
        .map(|(failure, record)| failing(failure, Standing::Known, [record.share(); 2]))
        .collect()
}

/// Each failure of `outcomes` or known to `entry`. `tolerance` gives that of a comparable metric.
pub fn compare(
    entry: &Entry,
    outcomes: &[Outcome],
    gate: &Gate<'_>,
    tolerance: impl Fn(&str) -> Option<Tolerance>,
) -> Vec<(Failing, Certainty)> {
    let judge = |(failure, now): (Failure, Record)| {
        let accepted = entry.known.get(&failure);
        let never = Share {
            failed: 0,
            seeds: entry.samples.seeds.len(),
        };
        let shares @ [before, share] = [accepted.map_or(never, Record::share), now.share()];
        let judged = |standing, certainty| Some((failing(&failure, standing, shares), certainty));
        let accepted = match (accepted, before.failed, share.failed) {
            (_, 0, 0) => return None,
            (None, ..) if (gate.is_unchanged)() => {
                return judged(Standing::Latent, Certainty::None);
            }
            (None, ..) => return judged(Standing::New, Certainty::Certain),
            (Some(_), _, 0)
                if before.failed == before.seeds
                    || chance_of_excess(before, share) < FIXED_CHANCE =>
            {
                return judged(Standing::Fixed, Certainty::None);
            }
            (Some(_), _, 0) => return judged(Standing::NotSeen, Certainty::None),
            (Some(accepted), ..) => accepted,
        };
        let (is_worse, certainty) = match gate.repeats(&accepted.failed, &now.failed) {
            true => (false, Certainty::None),
            false => gate.rise(before, share),
        };
        let (mut failing, mut certainty) = judged(
            if is_worse {
                Standing::Worse
            } else {
                Standing::Known
            },
            certainty,
        )?;

        let mut checks = outcomes.iter().flat_map(|outcome| &outcome.checks);
        let check = checks.find(|check| Some(&check.name) == failing.check.as_ref());
        let shift = check.and_then(|check| {
            let bounds = margin_bounds(check, accepted, &tolerance)?;
            failing.unit.clone_from(&check.unit);
            gate.shift([&accepted.margins, &now.margins], Better::Higher, bounds)
        });
        if let Some(shift) = shift {
            failing.margins = shift.now.map(|now| [shift.before, now]);
            certainty = certainty.max(shift.certainty);
            if shift.change == Change::Worse {
                failing.standing = Standing::Worse;
            }
        }
        Some((failing, certainty))
    };
    records(outcomes).into_iter().filter_map(judge).collect()
}

/// The floor and cap of a check's margin: those of its metric, at about the value that it had.
fn margin_bounds(
    check: &CheckResult,
    accepted: &Record,
    tolerance: impl Fn(&str) -> Option<Tolerance>,
) -> Option<[f64; 2]> {
    let tolerance = match &check.subject {
        Some(Subject::Metric(name)) => tolerance(name)?,
        Some(Subject::Signal(_)) | None => OF_SIGNAL,
    };
    let margin = mean(&accepted.margins)?.value;
    let limits = [check.min, check.max].into_iter().flatten();
    let size = limits.map(f64::abs).fold(margin.abs(), f64::max);
    Some([tolerance.floor_at(size), tolerance.cap_at(size)])
}
