//! One run: a scenario and a controller in, an outcome out.

mod binding;
mod built_in_checks;
mod by_hand;
mod closed_loop;
mod conclusion;
mod events;
mod faults;
mod ignition;
mod kept_rows;
mod recorder;
mod until_lock;
mod warm_up;

use brakebench_logs::Trace;
use brakebench_plant::Car;
use brakebench_reports::{Chart, CheckResult, CheckStatus, Metric, SkippedCheck, Table, Verdict};
use brakebench_scenarios::Scenario;
use serde::{Deserialize, Serialize};

use crate::columns::Layout;
use crate::judge::CarSnapshot;
pub use binding::{check_names, check_names_with};
use brakebench_interface::Description;
use brakebench_interface::{Clock, seconds};
pub use built_in_checks::{leave_out_unlogged, leave_out_unwatchable};
pub use by_hand::{BareCar, ByHand, Hand};
pub use closed_loop::{ClosedLoop, Ending};
pub use events::Events;
pub use events::{Event, Unmet};
pub use faults::SKIPPED_COLUMN;
pub use kept_rows::{Keep, check_trace_size};
pub use recorder::Recorder;
pub use until_lock::unless_locked;
pub use warm_up::{power_on, warm_up_ticks};

/// What to simulate. Equal runs with equal controllers give equal outcomes, to the bit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The scenario, with its seed.
    pub scenario: Scenario,
    /// How much of the trace the outcome holds. Metrics, checks and the hash need none of it.
    pub keep_trace: Keep,
    /// Whether the rows are hashed. If not, the outcome's hash is 0.
    pub keep_hash: bool,
}

impl Run {
    /// A run that keeps no trace.
    pub fn new(scenario: Scenario) -> Self {
        Self {
            scenario,
            keep_trace: Keep::Nothing,
            keep_hash: true,
        }
    }

    /// A run of which only metrics and checks are wanted.
    pub fn for_figures(scenario: Scenario) -> Self {
        Self {
            keep_hash: false,
            ..Self::new(scenario)
        }
    }

    /// A run that keeps its trace.
    pub fn traced(scenario: Scenario) -> Self {
        Self {
            keep_trace: Keep::Everything,
            ..Self::new(scenario)
        }
    }

    /// Its ticks and steps under `controller`.
    pub fn clock(&self, controller: &Description) -> Clock {
        Clock::new(controller.period_us, self.scenario.step_ms)
    }

    /// Its car under `controller`.
    pub fn car(&self, controller: &Description) -> Car {
        self.scenario.car(seconds(self.clock(controller).step_us))
    }

    /// The names of its trace's columns under `controller`.
    pub fn columns(&self, controller: &Description) -> Vec<String> {
        let mut names = Layout::of(&self.scenario).names(&controller.signals);
        names.extend(faults::columns(&self.scenario.fault));
        names
    }
}

/// What came of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Why it could not be completed.
    pub error: Option<String>,
    /// Set if it was not run, because it needs a function that the controller lacks.
    pub not_applicable: Option<String>,
    /// What fails it whatever the checks say, such as an overloaded tyre.
    pub failure: Option<String>,
    /// What the scenario staged that did not take place. It fails the run, but says nothing against
    /// the controller.
    pub unmet: Vec<Unmet>,
    /// Set if time ran out during a stop, which keeps it from passing.
    pub unfinished: Option<String>,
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
    /// The trace, if it was kept.
    pub trace: Option<Trace>,
    /// What a procedure has for its report, if the trace was kept.
    pub exhibits: Option<Box<Exhibits>>,
}

/// What a procedure shows in place of the charts of one run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exhibits {
    /// What a reader should know, such as what was not simulated.
    pub notes: Vec<String>,
    /// Its charts.
    pub charts: Vec<Chart>,
    /// Its tables.
    pub tables: Vec<Table>,
    /// The run that the outcome's trace is of, as a plain scenario.
    pub shown: Option<Scenario>,
}

impl Outcome {
    /// The value of a metric, if it has one.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.metrics
            .iter()
            .find(|metric| metric.name == name)?
            .value
            .as_ref()
            .ok()
            .copied()
    }

    /// The verdict by its checks alone.
    pub fn verdict(&self) -> Verdict {
        let has_verdict = [&self.error, &self.not_applicable, &self.failure].map(Option::is_some);
        if self.checks.is_empty() && self.unmet.is_empty() && !has_verdict.contains(&true) {
            Verdict::Unchecked
        } else {
            self.verdict_if_checked()
        }
    }

    /// The verdict when something else, such as a baseline, makes up for having no checks.
    pub fn verdict_if_checked(&self) -> Verdict {
        if self.error.is_some() {
            Verdict::Error
        } else if self.not_applicable.is_some() {
            Verdict::NotApplicable
        } else if self.cause().is_some()
            || self
                .checks
                .iter()
                .any(|check| check.status != CheckStatus::Pass)
        {
            Verdict::Fail
        } else {
            Verdict::Pass
        }
    }

    /// Everything that keeps it from passing, in words.
    pub fn complaints(&self) -> Vec<String> {
        let failed = self.checks.iter().filter(|check| {
            self.error.is_none()
                && self.not_applicable.is_none()
                && check.status != CheckStatus::Pass
        });
        self.cause()
            .map(String::from)
            .into_iter()
            .chain(failed.map(crate::judge::complaint))
            .collect()
    }

    /// What went wrong that no check reports.
    pub fn cause(&self) -> Option<&str> {
        self.error
            .as_ref()
            .or(self.not_applicable.as_ref())
            .or(self.failure.as_ref())
            .or(self.unmet.first().map(|unmet| &unmet.cause))
            .or(self.unfinished.as_ref())
            .map(String::as_str)
    }
}
