//! UN Regulation No. 13-H, the braking of passenger cars.
//!
//! | Clause | File |
//! |---|---|
//! | Annex 3, 2.1.1 and 2.2.2, and Annex 6, 4.1 and 4.2, the stops | `stops.rs` |
//! | Annex 6, 4.1.1, faults of a wheel sensor | `sensor_fault.rs` |
//! | Annex 6, 5.2 and Appendix 4, adhesion utilisation | `adhesion.rs` |
//! | Annex 6, 5.3, the additional checks | `additional_checks.rs` |
//! | Annex 6, Appendix 2, 1.1, the measurement of k | `axle_adhesion.rs` |
//! | Annex 6, Appendices 2 and 3, the formulas | `formulas.rs` |
//! | Those that are not tested | below |

mod additional_checks;
mod adhesion;
mod axle_adhesion;
pub mod formulas;
mod sensor_fault;
pub mod stops;

use brakebench_scenarios::Scenario;

use crate::shared::{
    INSPECTED, NO_BOOSTER, NO_HEATING_STOPS, NO_LOCK_ORDER, NO_PARKING_BRAKE, UntestedClause,
};

#[rustfmt::skip]
const R13H_UNTESTED: &[UntestedClause] = &[
    ["construction", "UN R13-H 5", "the rules on construction, a failed booster and warnings other than the ABS lamp are not checked"],
    ["fade", "UN R13-H Annex 3, 1.5", NO_HEATING_STOPS],
    ["parking-brake", "UN R13-H Annex 3, 2.3", NO_PARKING_BRAKE],
    ["distribution", "UN R13-H Annex 5", NO_LOCK_ORDER],
    ["interference", "UN R13-H Annex 6, 4.3", "there are no electromagnetic fields"],
    ["no-off-switch", "UN R13-H Annex 6, 4.4", INSPECTED],
    ["energy", "UN R13-H Annex 6, 5.1", NO_BOOSTER],
];

fn is_laden(basis: &Scenario) -> bool {
    basis.deviation.payload_kg >= basis.vehicle.laden_payload_kg
}

/// Twice the full force, which Annex 6, 5.2.5 allows, up to the most that a scenario may ask for.
fn doubled_pedal_bar(full_pedal_bar: f64) -> f64 {
    (2.0 * full_pedal_bar).min(400.0)
}
