//! What procedures share that repeat a manoeuvre to the left and to the right.

use brakebench_reports::Better::Lower;
use brakebench_reports::Colour;
use brakebench_sim::judge::MetricKind;

/// Each direction's sign, name and colour in charts.
pub const SIDES: [(f64, &str, Colour); 2] =
    [(1.0, "left", Colour::Blue), (-1.0, "right", Colour::Orange)];

pub const SPEED_ERROR: MetricKind =
    MetricKind::declared("speed_error_kph", Lower, [0.5, 0.0], [2.0, 0.0]);
pub const MISSING_RUNS: MetricKind =
    MetricKind::declared("missing_runs", Lower, [0.0, 0.0], [0.0, 0.0]);

pub fn side(direction: f64) -> &'static str {
    SIDES[usize::from(direction < 0.0)].1
}
