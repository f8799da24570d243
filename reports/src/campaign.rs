//! What sweeps, searches, margins and calibrations found, and their tables and charts.

mod calibration;
mod margin;
mod search;
mod sweep;

pub use calibration::{
    CalibratedScenario, CalibratedValue, CalibrationReport, Generation, Influence, RunFigures,
};
pub use margin::{MarginLevel, MarginReport};
pub use search::{SearchEnd, SearchReport, SearchedInput};
pub use sweep::{MetricDistribution, PassCount, SampledRun, SweepReport, SweptInput, WorstRun};

use brakebench_interface::units::unit_of;

use crate::figures::axis_label;
use crate::{Limit, Style};

const MARGIN_LABEL: &str = "Smallest check margin";
/// With more runs than this, large dots would cover one another.
const MOST_LARGE_DOTS: u64 = 300;

/// Where a relative margin turns into a failure.
fn limit_line() -> Limit {
    Limit {
        label: "limit".into(),
        y: 0.0,
        spans: Vec::new(),
    }
}

/// `actuator.delay_ms (ms)`.
fn key_label(key: &str) -> String {
    axis_label(key, unit_of(key))
}

fn dot_style(runs: u64) -> Style {
    if runs > MOST_LARGE_DOTS {
        Style::Dots
    } else {
        Style::Points
    }
}
