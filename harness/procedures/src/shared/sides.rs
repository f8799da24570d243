//! The two sides to which a manoeuvre is repeated.

use brakebench_reports::procedure_charts::Direction;
use brakebench_scenarios::Turn;

pub const TURNS: [Turn; 2] = [Turn::Left, Turn::Right];

/// Each direction's sign and name.
pub const SIDES: [(f64, &str); 2] = [(1.0, "left"), (-1.0, "right")];

pub fn side_name(direction: f64) -> &'static str {
    Direction::of(direction).name()
}
