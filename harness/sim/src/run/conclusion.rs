//! What the way a run ended means for its outcome.

use brakebench_reports::{CheckResult, CheckStatus};

use super::{Completion, Ending, Outcome, RunFailure};

impl Outcome {
    /// Takes in `ending`, which outranks any failure found in the rows. `is_stopping` says whether
    /// a stop that should have ended the run was still under way.
    pub(super) fn end(&mut self, ending: Ending, is_stopping: bool) {
        let time_s = self.simulated_s;
        match ending {
            Ending::TimeUp if is_stopping => self.completion = Completion::StillBraking,
            Ending::AtRest | Ending::StepsDone | Ending::TimeUp => {}
            Ending::RolledOver => {
                self.failure = Some(RunFailure::Rollover { time_s });
                withdraw_passes(&mut self.checks);
            }
            Ending::Lifted(lift) => self.failure = Some(RunFailure::Lifted(lift)),
            Ending::Error(cause) => {
                self.completion = Completion::Error(cause);
                for check in self.checks.iter_mut().filter(|check| !was_broken(check)) {
                    *check = not_judged(check);
                }
            }
            Ending::NotApplicable(cause) => {
                for check in &mut self.checks {
                    (check.status, check.margin) = (CheckStatus::NotTriggered, None);
                    (check.value, check.reason) = (None, Some(cause.clone()));
                }
                self.completion = Completion::NotApplicable(cause);
            }
        }
    }

    /// Makes it an error for a `cause` that leaves no finding on the controller standing.
    pub(crate) fn void(&mut self, cause: String) {
        let voided = |check| CheckResult {
            reason: Some("the run does not count".into()),
            ..not_judged(check)
        };
        self.checks = self.checks.iter().map(voided).collect();
        (self.completion, self.failure) = (Completion::Error(cause), None);
        self.unmet.clear();
    }
}

/// Whether no further rows could have mended it. A figure of a whole stop or run is still open.
fn was_broken(check: &CheckResult) -> bool {
    check.status == CheckStatus::Fail && check.margin.is_some() && check.measured_over_s().is_none()
}

fn not_judged(check: &CheckResult) -> CheckResult {
    CheckResult {
        status: CheckStatus::NotJudged,
        value: None,
        margin: None,
        first_violation_s: None,
        wheel: None,
        reason: Some("the run was not completed".into()),
        ..check.clone()
    }
}

/// What was not broken so far may have been in the part that never ran.
fn withdraw_passes(checks: &mut [CheckResult]) {
    for check in (checks.iter_mut()).filter(|check| check.status == CheckStatus::Pass) {
        (check.status, check.margin) = (CheckStatus::Fail, None);
        check.reason = Some("the run was not completed".into());
    }
}
