//! Which clauses of its regulation a procedure tests, and which no procedure does.

/// What a procedure can say about its regulation, whatever the car.
#[derive(Default)]
pub struct Scope {
    /// The name and clause of each thing that it is there to test. They are listed as untested if
    /// it ends early.
    pub tested: Vec<(&'static str, &'static str)>,
    /// What no procedure of the regulation tests.
    pub gaps: &'static [Gap],
}

/// A name, the clause, and why it is not tested.
pub type Gap = [&'static str; 3];

const INSPECTED: &str = "it is met by inspection or documents, not by a drive";
const NO_PARKING_BRAKE: &str = "the car has no parking brake";
const NO_HEAT: &str = "brakes have no temperature";
const NO_BOOSTER: &str = "the pedal makes a pressure, so there is no booster or energy store";
const NO_LOCK_ORDER: &str = "the order in which the axles lock is not judged";

#[rustfmt::skip]
pub const FMVSS_126: &[Gap] = &[
    ["equipment", "FMVSS 126 S5.1", "braking each wheel alone, and acting while driving or under ABS, are not checked"],
    ["lamp-place", "FMVSS 126 S5.3.1", INSPECTED],
    ["lamp-symbol", "FMVSS 126 S5.3.2", INSPECTED],
    ["lamp-check", "FMVSS 126 S5.3.4", "the check of the lamp at power-on is not judged, as S5.3.6 excuses some displays"],
    ["esc-off-control", "FMVSS 126 S5.4", "the driver has no switch for modes"],
    ["esc-off-lamp", "FMVSS 126 S5.5", "a controller has only one lamp"],
    ["documents", "FMVSS 126 S5.6", INSPECTED],
];

#[rustfmt::skip]
pub const FMVSS_135: &[Gap] = &[
    ["equipment", "FMVSS 135 S5", "of equipment and indicators, only the lamp for a failed ABS is tested, in S7.8"],
    ["lock-sequence", "FMVSS 135 S7.2", NO_LOCK_ORDER],
    ["torque-wheel", "FMVSS 135 S7.4", NO_LOCK_ORDER],
    ["engine-off", "FMVSS 135 S7.7", NO_BOOSTER],
    ["proportioning-failed", "FMVSS 135 S7.9", "a failure of the brake proportioning alone is not staged"],
    ["booster-failed", "FMVSS 135 S7.11", NO_BOOSTER],
    ["parking-brake", "FMVSS 135 S7.12", NO_PARKING_BRAKE],
    ["hot-stop", "FMVSS 135 S7.14", NO_HEAT],
    ["recovery-stop", "FMVSS 135 S7.16", NO_HEAT],
    ["final-inspection", "FMVSS 135 S7.17", INSPECTED],
];

#[rustfmt::skip]
pub const R13H: &[Gap] = &[
    ["construction", "UN R13-H 5", "the rules on construction, a failed booster and warnings other than the ABS lamp are not checked"],
    ["fade", "UN R13-H Annex 3, 1.5", NO_HEAT],
    ["parking-brake", "UN R13-H Annex 3, 2.3", NO_PARKING_BRAKE],
    ["distribution", "UN R13-H Annex 5", NO_LOCK_ORDER],
    ["interference", "UN R13-H Annex 6, 4.3", "there are no electromagnetic fields"],
    ["no-off-switch", "UN R13-H Annex 6, 4.4", INSPECTED],
    ["energy", "UN R13-H Annex 6, 5.1", NO_BOOSTER],
];

/// Only this standard's list of contents was read.
#[rustfmt::skip]
pub const ISO_7401: &[Gap] = &[
    ["pulse", "after ISO 7401, 13", "there is no procedure with a pulse of steering"],
];

impl Scope {
    /// With `tested` clauses of the regulation that has these `gaps`.
    pub fn new(gaps: &'static [Gap], tested: &[(&'static str, &'static str)]) -> Self {
        Self {
            tested: tested.to_vec(),
            gaps,
        }
    }
}
