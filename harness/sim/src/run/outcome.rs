//! What came of a run, and the verdict that follows from it.

use std::fmt;

use brakebench_logs::Trace;
use brakebench_plant::Lift;
use brakebench_reports::{
    Chart, CheckResult, CheckStatus, LinkTiming, Metric, SkippedCheck, Table, Verdict,
};
use brakebench_scenarios::Scenario;
use brakebench_text::quantity;

use super::Unmet;
use crate::judge::CarSnapshot;

/// Ours: a wheel load above the tyre data's range for longer than this makes the run meaningless.
pub(super) const OVERLOAD_S: f64 = 0.1;

/// What came of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Whether it came to its end.
    pub completion: Completion,
    /// What fails it whatever the checks say.
    pub failure: Option<RunFailure>,
    /// What the scenario staged that did not take place. It fails the run, but says nothing against
    /// the controller.
    pub unmet: Vec<Unmet>,
    /// The [`METRICS`](crate::judge::METRICS); those of a path or gap only if it had one.
    pub metrics: Vec<Metric>,
    /// The scenario's checks.
    pub checks: Vec<CheckResult>,
    /// The clauses of a procedure that it does not test.
    pub skipped_checks: Vec<SkippedCheck>,
    /// Equal for equal traces.
    pub trace_hash: u64,
    /// The time of the last row.
    pub simulated_s: f64,
    /// The car when the pedal first moved.
    pub brake_onset: Option<CarSnapshot>,
    /// How promptly an ECU answered, if one was in the loop.
    pub link: Option<LinkTiming>,
    /// The trace, if it was kept.
    pub trace: Option<Trace>,
    /// What a procedure has for its report, if the trace was kept.
    pub details: Option<Box<ProcedureDetails>>,
}

/// Whether a run came to its end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Completion {
    /// It did.
    #[default]
    Completed,
    /// Time ran out during a stop, which keeps it from passing.
    StillBraking,
    /// It was not made, for this reason: it says nothing about this controller or car.
    NotApplicable(String),
    /// It could not go on, for this cause.
    Error(String),
}

/// What fails a run whatever its checks say.
#[derive(Clone, Debug, PartialEq)]
pub enum RunFailure {
    /// The car rolled over.
    Rollover {
        /// When.
        time_s: f64,
    },
    /// Wheels lifted in a model that cannot tip.
    Lifted(Lift),
    /// The car hit the vehicle ahead.
    Collision,
    /// A wheel carried more than the tyre's data cover.
    TyreOverload {
        /// Which one.
        wheel: String,
        /// What it carried.
        load_n: f64,
        /// The tyre's FZMAX.
        most_n: f64,
    },
    /// A procedure's runs are not as it prescribes, or do not show what it needs.
    NotAsPrescribed(String),
    /// The run of a procedure with this label failed so.
    InRun(String, Box<Self>),
}

/// What a procedure shows in place of the charts of one run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProcedureDetails {
    /// What a reader should know, such as what was not simulated.
    pub notes: Vec<String>,
    /// Its charts.
    pub charts: Vec<Chart>,
    /// Its tables.
    pub tables: Vec<Table>,
    /// The run that the outcome's trace is of, as a plain scenario.
    pub shown: Option<Scenario>,
    /// The checks that fail in that run, as they do there. Others may fail worse elsewhere.
    pub shown_failures: Vec<CheckResult>,
}

impl RunFailure {
    /// Whether the car came to harm, which matters more than any other failure.
    pub fn is_accident(&self) -> bool {
        matches!(
            self.root(),
            Self::Rollover { .. } | Self::Lifted(_) | Self::Collision
        )
    }

    /// The failure itself, without the run of a procedure that it occurred in.
    pub fn root(&self) -> &Self {
        match self {
            Self::InRun(_, failure) => failure.root(),
            failure => failure,
        }
    }
}

impl fmt::Display for RunFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rollover { time_s } => write!(f, "the car rolled over at {time_s} s"),
            Self::Lifted(lift) => lift.fmt(f),
            Self::Collision => f.write_str("the car hit the vehicle ahead"),
            Self::TyreOverload {
                wheel,
                load_n,
                most_n,
            } => {
                let [load, most] = [load_n, most_n].map(|&load_n| quantity(load_n, "N"));
                write!(
                    f,
                    "wheel {wheel} carried {load} for over {OVERLOAD_S} s, above the tyre's FZMAX of {most}"
                )
            }
            Self::NotAsPrescribed(cause) => f.write_str(cause),
            Self::InRun(label, failure) => write!(f, "{label}: {failure}"),
        }
    }
}

impl Outcome {
    /// The value of a metric, if it has one.
    pub fn metric(&self, name: &str) -> Option<f64> {
        let metric = self.metrics.iter().find(|metric| metric.name == name)?;
        metric.value.as_ref().ok().copied()
    }

    /// Why it could not be completed, if it could not.
    pub fn error(&self) -> Option<&str> {
        match &self.completion {
            Completion::Error(cause) => Some(cause),
            _ => None,
        }
    }

    /// Whether its checks were judged: it was made, and did not break off.
    pub fn is_judged(&self) -> bool {
        matches!(
            self.completion,
            Completion::Completed | Completion::StillBraking
        )
    }

    /// The verdict by its checks alone.
    pub fn verdict(&self) -> Verdict {
        let is_sound = self.is_judged() && self.failure.is_none() && self.unmet.is_empty();
        match is_sound && self.checks.is_empty() {
            true => Verdict::Unchecked,
            false => self.verdict_if_checked(),
        }
    }

    /// The verdict when something else, such as a baseline, makes up for having no checks.
    pub fn verdict_if_checked(&self) -> Verdict {
        let passes = self.failure.is_none()
            && self.unmet.is_empty()
            && (self.checks.iter()).all(|check| check.status == CheckStatus::Pass);
        match self.completion {
            Completion::Error(_) => Verdict::Error,
            Completion::NotApplicable(_) => Verdict::NotApplicable,
            Completion::Completed if passes => Verdict::Pass,
            Completion::Completed | Completion::StillBraking => Verdict::Fail,
        }
    }

    /// Everything that keeps it from passing, in words.
    pub fn complaints(&self) -> Vec<String> {
        let failed = (self.checks.iter())
            .filter(|check| self.is_judged() && check.status != CheckStatus::Pass);
        Vec::from_iter(
            self.cause()
                .into_iter()
                .chain(failed.map(crate::judge::complaint)),
        )
    }

    /// What went wrong that no check reports, in words.
    pub fn cause(&self) -> Option<String> {
        match (&self.completion, &self.failure, self.unmet.first()) {
            (Completion::Error(cause) | Completion::NotApplicable(cause), ..) => {
                Some(cause.clone())
            }
            (_, Some(failure), _) => Some(failure.to_string()),
            (_, _, Some(unmet)) => Some(unmet.cause.clone()),
            (Completion::StillBraking, ..) => Some(format!(
                "the car had not stopped after {} s; if that is intended, set `stop_at_rest = false`",
                self.simulated_s
            )),
            (Completion::Completed, ..) => None,
        }
    }
}
