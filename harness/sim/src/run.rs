//! One run: a scenario and a controller in, an outcome out.

mod binding;
mod built_in_checks;
mod by_hand;
mod closed_loop;
mod conclusion;
mod events;
mod faults;
mod hosted;
mod ignition;
mod kept_rows;
mod on_request;
mod outcome;
mod recorder;
mod steps;
mod until_lock;
mod warm_up;

use brakebench_plant::Car;
use brakebench_scenarios::Scenario;
use serde::{Deserialize, Serialize};

use crate::columns::Layout;
pub use binding::{check_names, check_names_with};
use brakebench_interface::Description;
use brakebench_interface::{Clock, seconds};
pub use built_in_checks::leave_out_unwatchable;
pub use by_hand::{BareCar, ByHand, Hand};
pub use closed_loop::{ClosedLoop, Ending};
pub use events::Events;
pub use events::{Event, Unmet};
pub use faults::SKIPPED_COLUMN;
pub use hosted::Hosted;
pub use ignition::Ignition;
pub use kept_rows::{Keep, check_trace_size};
pub use outcome::{Completion, Outcome, ProcedureDetails, RunFailure};
pub use recorder::Recorder;
pub use steps::mark_steps;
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

    /// The names of its rows' columns under `controller`. A trace adds those of expressions.
    pub fn columns(&self, controller: &Description) -> Vec<String> {
        let mut names = Layout::of(&self.scenario).names(&controller.signals);
        names.extend(on_request::OnRequest::of(&self.scenario).names());
        names.extend(steps::columns(&self.scenario));
        names.extend(faults::columns(&self.scenario.fault));
        names
    }
}
