//! FMVSS 126, electronic stability control. UN R140 sets the same limits.
//!
//! | Clause | File |
//! |---|---|
//! | S5.2, the limits on yaw rate and displacement | `sine_with_dwell/criteria.rs` |
//! | S5.3.3 and S7.10, the malfunction lamp | `malfunction.rs` |
//! | S7.6, slowly increasing steer | `slow_steer.rs` |
//! | S7.9, sine with dwell | `sine_with_dwell.rs` |
//! | S7.6.1 and S7.11, the processing of the data | `processing.rs` |
//! | Those that are not tested | below |

mod malfunction;
pub mod processing;
pub mod sine_with_dwell;
pub mod slow_steer;

use crate::shared::{INSPECTED, UntestedClause};

#[rustfmt::skip]
const FMVSS_126_UNTESTED: &[UntestedClause] = &[
    ["equipment", "FMVSS 126 S5.1", "braking each wheel alone, and acting while driving or under ABS, are not checked"],
    ["lamp-place", "FMVSS 126 S5.3.1", INSPECTED],
    ["lamp-symbol", "FMVSS 126 S5.3.2", INSPECTED],
    ["lamp-check", "FMVSS 126 S5.3.4", "the check of the lamp at power-on is not judged, as S5.3.6 excuses some displays"],
    ["esc-off-control", "FMVSS 126 S5.4", "the driver has no switch for modes"],
    ["esc-off-lamp", "FMVSS 126 S5.5", "a controller has only one lamp"],
    ["documents", "FMVSS 126 S5.6", INSPECTED],
];
