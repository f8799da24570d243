//! The limits of the stops of UN R13-H. The module `straight_stop` makes and judges them.

use super::R13H_UNTESTED;
use crate::shared::Clause;
use crate::straight_stop::rules::{FailedPart, StopRules};

/// Annex 3, 1.1.2 and 1.2.7: what all these stops have in common.
fn common_rules(clause: &'static str, distance_factor: f64, least_mfdd_mps2: f64) -> StopRules {
    StopRules {
        clause,
        distance_factor,
        least_mfdd_mps2: Some(least_mfdd_mps2),
        in_gear: false,
        failure: FailedPart::None,
        most_stops: 6,
        lock: Clause::ours("UN R13-H Annex 3, 1.2.7"),
        course: Clause::cited("UN R13-H Annex 3, 1.2.7"),
        speed: Clause::cited("UN R13-H Annex 3, 1.1.2"),
        build_up: None,
        lamp: None,
        lamp_may_flash: false,
        circuit_warning: None,
        untested: R13H_UNTESTED,
    }
}

const BUILD_UP: Clause = Clause::cited("UN R13-H Annex 3, 3.1");

/// Annex 3, 2.1.1(A): the Type-0 test with the engine disconnected.
pub fn type_0() -> StopRules {
    StopRules {
        build_up: Some(BUILD_UP),
        ..common_rules("UN R13-H Annex 3, 2.1.1(A)", 0.0060, 6.43)
    }
}

/// Annex 3, 2.1.1(B): the Type-0 test with the engine connected.
pub fn type_0_in_gear() -> StopRules {
    StopRules {
        in_gear: true,
        build_up: Some(BUILD_UP),
        ..common_rules("UN R13-H Annex 3, 2.1.1(B)", 0.0067, 5.76)
    }
}

/// Annex 3, 2.2.2: secondary braking, with one circuit failed.
pub fn secondary_braking() -> StopRules {
    StopRules {
        failure: FailedPart::Circuit,
        ..common_rules("UN R13-H Annex 3, 2.2.2", 0.0158, 2.44)
    }
}

/// Annex 6, 4.1 and 4.2: the warning and the residual braking with a failed ABS.
pub fn abs_failed() -> StopRules {
    StopRules {
        failure: FailedPart::Abs,
        lamp: Some(Clause::cited("UN R13-H Annex 6, 4.1")),
        ..common_rules("UN R13-H Annex 6, 4.2", 0.0075, 5.15)
    }
}
