//! The failures that a baseline knows of, and whether they have got worse.

use brakebench_reports::{
    Better, Change, CheckResult, CheckStatus, Failing, FailureKind, FigureChange, Share, Standing,
    Subject,
};
use brakebench_sim::judge::Tolerance;
use brakebench_sim::run::{Completion, Outcome, RunFailure, Unmet};
use indexmap::IndexMap;

use super::Entry;
use super::file::as_stored;
use super::gate::{Certainty, Gate, OutlierRule, mean};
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

/// Ours: the floor and cap of the time that a signal spends outside its limits.
const OF_TIME_OUTSIDE: Tolerance = Tolerance {
    floor: 0.02,
    floor_percent: 5.0,
    cap: 0.15,
    cap_percent: 25.0,
};

/// How each seed fared in one way of failing.
#[derive(Clone, Debug, PartialEq)]
pub struct FailureRecord {
    /// Whether it failed.
    pub failed: Vec<bool>,
    /// Its distance from the check's limit, if it has one.
    pub margins: Vec<Option<f64>>,
    /// For how long a signal was outside its limits. The margin of a 0/1 signal cannot show that.
    pub times_outside_s: Vec<Option<f64>>,
}

impl FailureRecord {
    fn passing(seeds: usize) -> Self {
        Self {
            failed: vec![false; seeds],
            margins: vec![None; seeds],
            times_outside_s: vec![None; seeds],
        }
    }

    fn share(&self) -> Share {
        Share {
            failed: self.failed.iter().filter(|&&failed| failed).count(),
            seeds: self.failed.len(),
        }
    }

    /// Whether the seed decides if it fails, with `spread_factor` times the spread seen.
    pub(super) fn is_borderline(&self, spread_factor: f64) -> bool {
        let Share { failed, seeds } = self.share();
        let near = mean(&self.margins).is_some_and(|margin| {
            margin.value.abs() < spread_factor * margin.forecast_bound(1, CROSSING_CHANCE)
        });
        failed < seeds && (failed > 0 || near)
    }

    /// Whether it failed, or might at another seed.
    pub(super) fn may_fail(&self, spread_factor: f64) -> bool {
        self.share().failed > 0 || self.is_borderline(spread_factor)
    }
}

fn kind_of(failure: &RunFailure) -> FailureKind {
    match failure {
        RunFailure::Rollover { .. } => FailureKind::Rollover,
        RunFailure::Lifted(_) => FailureKind::WheelLift,
        RunFailure::Collision => FailureKind::Collision,
        RunFailure::TyreOverload { .. } => FailureKind::TyreOverload,
        RunFailure::NotAsPrescribed(_) => FailureKind::NotAsPrescribed,
        RunFailure::InRun(_, failure) => kind_of(failure),
    }
}

/// The event that did not take place in `outcome`, unless the car's tipping cut the run short.
/// Such a run is no test of the controller, so it can never be a known failure.
pub fn missed_event(outcome: &Outcome) -> Option<&Unmet> {
    let kind = outcome.failure.as_ref().map(kind_of);
    let has_tipped = matches!(kind, Some(FailureKind::Rollover | FailureKind::WheelLift));
    outcome.unmet.first().filter(|_| !has_tipped)
}

/// Each check of `outcomes`, and each other way in which one of them failed.
pub fn records(outcomes: &[Outcome]) -> IndexMap<FailureKind, FailureRecord> {
    let mut records = IndexMap::new();
    let passing = || FailureRecord::passing(outcomes.len());
    for (place, outcome) in outcomes.iter().enumerate() {
        let is_unfinished = outcome.completion == Completion::StillBraking;
        let of_run = outcome.failure.iter().map(kind_of);
        for kind in of_run.chain(is_unfinished.then_some(FailureKind::UnfinishedStop)) {
            records.entry(kind).or_insert_with(passing).failed[place] = true;
        }
        for check in &outcome.checks {
            let kind = FailureKind::Check(check.name.clone());
            let record = records.entry(kind).or_insert_with(passing);
            record.failed[place] |= check.status != CheckStatus::Pass;
            record.margins[place] = check.margin.filter(|margin| margin.is_finite());
            record.times_outside_s[place] = check.time_outside_s;
        }
    }
    records
}

/// The same, with a record for each `known` failure of a run even if none of them showed it.
fn records_with(
    known: &IndexMap<FailureKind, FailureRecord>,
    outcomes: &[Outcome],
) -> IndexMap<FailureKind, FailureRecord> {
    let mut records = records(outcomes);
    for kind in known.keys().filter(|kind| kind.check().is_none()) {
        (records.entry(kind.clone())).or_insert_with(|| FailureRecord::passing(outcomes.len()));
    }
    records
}

/// Whether `outcomes` fail just as is `known`, at the `common` seeds.
pub fn are_repeated(
    known: &IndexMap<FailureKind, FailureRecord>,
    outcomes: &[Outcome],
    common: &[[usize; 2]],
) -> bool {
    records_with(known, outcomes).iter().all(|(kind, now)| {
        common.iter().all(|&[at, place]| {
            let Some(known) = known.get(kind) else {
                return !now.failed[place];
            };
            let figures = |record: &FailureRecord, place: usize| {
                [record.margins[place], record.times_outside_s[place]]
                    .map(|figure| figure.map(as_stored))
            };
            known.failed[at] == now.failed[place] && figures(known, at) == figures(now, place)
        })
    })
}

fn failing(kind: &FailureKind, standing: Standing, [accepted, now]: [Share; 2]) -> Failing {
    Failing {
        kind: kind.clone(),
        standing,
        accepted,
        now,
        margin: None,
        time_outside_s: None,
        unit: String::new(),
    }
}

/// The failures among `known`, as `accept` reports them.
pub fn as_accepted(known: &IndexMap<FailureKind, FailureRecord>) -> Vec<Failing> {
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
    let judge = |(failure, now): (FailureKind, FailureRecord)| {
        let accepted = entry.known.get(&failure);
        let never = Share {
            failed: 0,
            seeds: entry.samples.seeds.len(),
        };
        let shares @ [before, share] = [accepted.map_or(never, FailureRecord::share), now.share()];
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
            false => gate.fails_more_often(before, share),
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
        let Some(check) = checks.find(|check| Some(check.name.as_str()) == failure.check()) else {
            return Some((failing, certainty));
        };
        let margin = margin_bounds(check, accepted, &tolerance).and_then(|bounds| {
            gate.shift(
                [&accepted.margins, &now.margins],
                Better::Higher,
                bounds,
                OutlierRule::Any,
            )
        });
        // A signal that was never outside has only its margin to go by.
        let accepted_s = mean(&accepted.times_outside_s).filter(|mean| mean.value > 0.0);
        let time_outside = accepted_s.and_then(|mean| {
            gate.shift(
                [&accepted.times_outside_s, &now.times_outside_s],
                Better::Lower,
                [
                    OF_TIME_OUTSIDE.floor_at(mean.value),
                    OF_TIME_OUTSIDE.cap_at(mean.value),
                ],
                OutlierRule::Any,
            )
        });
        for shift in margin.iter().chain(&time_outside) {
            certainty = certainty.max(shift.certainty);
            if shift.change == Change::Worse {
                failing.standing = Standing::Worse;
            }
        }
        [failing.margin, failing.time_outside_s] = [margin, time_outside].map(|shift| {
            let shift = shift?;
            Some(FigureChange {
                means: [shift.before, shift.now?],
                outlier: shift.outlier,
            })
        });
        failing.unit.clone_from(&check.unit);
        Some((failing, certainty))
    };
    let records = records_with(&entry.known, outcomes);
    records.into_iter().filter_map(judge).collect()
}

/// The floor and cap of a check's margin: those of its metric, at about the value that it had.
fn margin_bounds(
    check: &CheckResult,
    accepted: &FailureRecord,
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
