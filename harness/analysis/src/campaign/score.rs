//! How near a run came to failing, as one number.

use std::collections::HashSet;

use brakebench_reports::{CheckResult, CheckStatus, SkippedCheck, Verdict};
use brakebench_sim::run::Outcome;

/// The margin of whatever fails without a figure.
const OUTRIGHT: f64 = -1.0;

/// A check's margin as a share of its nearer limit, or in its own unit if that is 0.
///
/// `None` where it says nothing, as for a count that passes by staying at 0.
pub fn relative_margin(check: &CheckResult) -> Option<f64> {
    let passed = check.status == CheckStatus::Pass;
    let (Some(value), Some(margin)) = (check.value, check.margin) else {
        return (!passed).then_some(OUTRIGHT);
    };
    let limits = [check.min, check.max].into_iter().flatten();
    let limit = limits.min_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs()))?;
    match (passed, limit == 0.0) {
        (false, _) if margin >= 0.0 => Some(OUTRIGHT),
        (_, true) => (margin != 0.0).then_some(margin),
        (_, false) => Some(margin / limit.abs()),
    }
}

/// The smallest relative margin of a run, and the check or cause that it belongs to.
pub fn smallest_margin(outcome: &Outcome) -> Option<(f64, String)> {
    let checks = outcome
        .checks
        .iter()
        .filter(|_| outcome.error().is_none() && !is_unmet(outcome))
        .filter_map(|check| Some((relative_margin(check)?, check.name.as_str())));
    let checks = checks.min_by(|a, b| a.0.total_cmp(&b.0));
    let cause = (outcome.cause()).filter(|_| outcome.verdict() <= Verdict::Fail);
    (cause.map(|cause| (OUTRIGHT, cause)).into_iter())
        .chain(checks.map(|(margin, name)| (margin, name.to_owned())))
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Whether something that its scenario stages did not occur, which says nothing of the controller.
/// A car that rolls over on its way there has failed all the same.
pub fn is_unmet(outcome: &Outcome) -> bool {
    outcome.verdict() == Verdict::Fail && !outcome.unmet.is_empty() && outcome.failure.is_none()
}

/// Whether it neither passed nor shows a defect.
pub fn is_untested(outcome: &Outcome) -> bool {
    outcome.verdict() != Verdict::Pass && !fails(outcome)
}

/// Whether it shows a defect: the test took place and failed, or could not be completed.
pub fn fails(outcome: &Outcome) -> bool {
    outcome.verdict() <= Verdict::Fail && !is_unmet(outcome)
}

/// The first of the skipped `checks` with each name.
pub fn distinct<'a>(checks: impl Iterator<Item = &'a SkippedCheck>) -> Vec<SkippedCheck> {
    let mut seen = HashSet::new();
    Vec::from_iter(checks.filter(|check| seen.insert(&check.name)).cloned())
}
