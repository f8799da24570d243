//! How near a run came to failing, as one number.

use brakebench_reports::{CheckResult, CheckStatus, Verdict};

use crate::run::Outcome;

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
pub fn smallest_margin(outcome: &Outcome) -> Option<(f64, &str)> {
    let checks = outcome
        .checks
        .iter()
        .filter(|_| outcome.error.is_none())
        .filter_map(|check| Some((relative_margin(check)?, check.name.as_str())));
    let cause = outcome
        .cause()
        .filter(|_| fails(outcome))
        .map(|cause| (OUTRIGHT, cause));
    cause
        .into_iter()
        .chain(checks)
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Whether it failed, or could not be completed.
pub fn fails(outcome: &Outcome) -> bool {
    outcome.verdict() <= Verdict::Fail
}
