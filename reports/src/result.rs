//! Everything known about one scenario after it ran, apart from its trace.

use crate::{
    BaselineComparison, CheckResult, Comparison, Failing, LinkTiming, Metric, ReferenceStop,
    ShellCommand, SkippedCheck, Table, metric,
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How a scenario ended. Ordered from worst to best, as reports list them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The run could not be completed.
    Error,
    /// A check or the baseline was not met.
    Fail,
    /// It ran, but nothing was asked of it.
    #[default]
    Unchecked,
    /// It needs a function the controller does not have.
    NotApplicable,
    /// Everything asked was met.
    Pass,
}

/// The result of one scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScenarioResult {
    /// Names the scenario and its folder; `/` separates groups.
    pub id: String,
    /// Its place in a matrix, if it is a variant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<VariantOf>,
    /// What the scenario does, in a sentence.
    pub description: String,
    /// How it ended.
    pub verdict: Verdict,
    /// The reason for an error, for not being applicable, or for a failure that no check reports.
    pub cause: Option<String>,
    /// Figures of the run, the most important first.
    #[serde(flatten, with = "metric::as_maps")]
    pub metrics: Vec<Metric>,
    /// The checks.
    pub checks: Vec<CheckResult>,
    /// The checks and clauses that were not tested.
    #[serde(default)]
    pub skipped_checks: Vec<SkippedCheck>,
    /// Equal for equal traces.
    pub trace_hash: String,
    /// The seed of the run that is traced and drawn, and that the metrics are of.
    pub seed: u64,
    /// How many seeds were run, if more than one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seeds: Option<usize>,
    /// The shell command that repeats the run.
    pub command: String,
    /// What was tested, on what.
    pub provenance: Provenance,
    /// Whether an ECU outside the bench took part, so that the command may not give this result again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub not_repeatable: bool,
    /// How promptly that ECU answered, over all seeds and runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<LinkTiming>,
    /// What a reader should know, such as that ABS never cycled.
    pub notes: Vec<String>,
    /// What may make the result mislead, such as an assumed unit. The terminal shows these too.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The scenario's resolved values.
    pub settings: Vec<Setting>,
    /// The comparison with a baseline, if one was given.
    pub baseline: Option<BaselineComparison>,
    /// What fails now or failed when accepted, if the baseline holds known failures of it.
    #[serde(default)]
    pub failing: Vec<Failing>,
    /// Whether it fails only as the baseline knows, and so lets the gate pass.
    #[serde(default)]
    pub known_failure: bool,
    /// The revision of the bench that simulated it; 1 if it does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bench_revision: Option<u32>,
    /// The comparison with another side, if one was run.
    pub comparison: Option<Comparison>,
    /// Stopping distances to set side by side. The first is this run's.
    pub reference_stops: Vec<ReferenceStop>,
    /// Further tables, such as the runs of a procedure.
    pub tables: Vec<Table>,
}

/// Which variant of which scenario a result is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VariantOf {
    /// The id that the scenario has without a matrix.
    pub scenario: String,
    /// The name of each key's value, in the order of the matrix.
    pub values: IndexMap<String, String>,
}

/// What was tested, on what.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The controller's name.
    pub controller: String,
    /// Identifies the controller's code and calibration.
    pub controller_hash: String,
    /// The vehicle.
    pub vehicle: String,
    /// The tyre.
    pub tyre: String,
    /// The chassis model.
    pub model: String,
    /// The road.
    pub road: String,
}

/// One resolved value of a scenario.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting {
    /// The dotted key.
    pub key: String,
    /// The value, as a scenario file would give it.
    pub value: String,
    /// Whether it came from a preset and not from the user.
    pub inherited: bool,
}

impl ScenarioResult {
    /// The id that all variants of its scenario share.
    pub fn scenario_id(&self) -> &str {
        self.variant.as_ref().map_or(&self.id, |own| &own.scenario)
    }

    /// The value of a metric, if it has one.
    pub fn metric(&self, name: &str) -> Option<f64> {
        metric::value_of(&self.metrics, name)
    }

    /// The shell command that runs and draws `seed` alone.
    pub fn command_for_seed(&self, seed: u64) -> String {
        let mut command = ShellCommand::parse(&self.command);
        for option in ["--seed", "--seeds", "--baseline"] {
            command.take(option);
        }
        command.0.retain(|word| word != "--partial");
        if command.0.get(1).is_some_and(|verb| verb == "compare") {
            command.add("--seeds", "1");
        }
        command.add("--seed", &seed.to_string());
        command.to_string()
    }

    /// Lowest for what needs attention most. A known failure comes after the new ones.
    pub fn urgency(&self) -> (Verdict, bool) {
        (self.verdict, self.known_failure)
    }

    /// The verdict in lower-case words, which tell a known failure from a new one.
    pub fn verdict_text(&self) -> &'static str {
        match self.known_failure {
            true => "known failure",
            false => self.verdict.as_str(),
        }
    }
}

impl Verdict {
    /// The verdict in lower-case words.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Fail => "fail",
            Self::Unchecked => "unchecked",
            Self::NotApplicable => "not applicable",
            Self::Pass => "pass",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
