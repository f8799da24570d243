//! The outcome of one check.

use serde::{Deserialize, Serialize};

/// How a check ended. Only `Pass` is a pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckStatus {
    /// The limits were kept.
    Pass,
    /// A limit was broken, or the value is missing.
    Fail,
    /// The check's condition never occurred.
    #[default]
    NotTriggered,
    /// The run broke off before the check was broken or met.
    NotJudged,
}

/// One check, judged. Values and limits are in `unit`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// Unique within the scenario.
    pub name: String,
    /// The requirement this check gives evidence for, such as `ABS-12`.
    pub requirement: Option<String>,
    /// Where the limit comes from: a clause, or `ours`.
    pub source: Option<String>,
    /// What was asked, in words.
    pub asked: String,
    /// How it ended.
    pub status: CheckStatus,
    /// The metric, the signal's worst value, or the robustness of a temporal formula.
    pub value: Option<f64>,
    /// The lower limit.
    pub min: Option<f64>,
    /// The upper limit.
    pub max: Option<f64>,
    /// Distance to the nearer limit; negative beyond it.
    pub margin: Option<f64>,
    /// Symbol of the unit, as [`unit_of`](brakebench_interface::units::unit_of) gives it.
    pub unit: String,
    /// When the check was first broken. For a figure of a whole stop or run, when that ended.
    pub first_violation_s: Option<f64>,
    /// At which wheel, if it is about one: `fl`, `fr`, `rl` or `rr`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wheel: Option<String>,
    /// The run that its figures are of, if that is not the one that is traced: `seed 7`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// For how long in all a signal was outside its limits, tolerated stretches included.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_outside_s: Option<f64>,
    /// What the check is on. The limits of a signal check are drawn on that signal's chart.
    pub subject: Option<Subject>,
    /// The signals that a temporal formula reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<String>,
    /// From when to when a signal check applied. Empty means throughout, unless not triggered.
    /// For a failed figure of a whole stop or run, the time that it covers.
    pub spans_s: Vec<[f64; 2]>,
    /// Why it did not pass, where the numbers alone do not say.
    pub reason: Option<String>,
}

/// A check, or a clause of a regulation, that belongs to the scenario but was not tested.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkippedCheck {
    /// The check's name, or what the clause asks.
    pub name: String,
    /// The requirement that it would have given evidence for.
    pub requirement: Option<String>,
    /// Why it was not tested.
    pub reason: String,
}

/// What a check is on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    /// A metric, by name.
    Metric(String),
    /// A trace column, by name.
    Signal(String),
}

impl CheckResult {
    /// What a sweep asks of each check of its scenario. The value is the number of failed runs.
    pub const IN_NO_RUN: &str = "must fail in no run";

    /// From when to when its metric was measured, if it failed at no single moment.
    pub fn measured_over_s(&self) -> Option<[f64; 2]> {
        let is_on_metric = matches!(self.subject, Some(Subject::Metric(_)));
        self.spans_s.first().copied().filter(|_| is_on_metric)
    }
}

impl Subject {
    /// What begins the name of the column that holds a check's expression.
    pub const CHECK_COLUMN: &str = "check.";
}

impl CheckStatus {
    /// The status in lower-case words.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::NotTriggered => "not triggered",
            Self::NotJudged => "not judged",
        }
    }
}
