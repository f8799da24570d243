//! The clauses of a standard: where a limit comes from, and what is tested and what is not.

/// Where a limit comes from.
#[derive(Clone, Copy, Debug)]
pub struct Clause {
    /// The requirement that reports list it under, such as `FMVSS 126 S5.2.1`.
    pub requirement: &'static str,
    /// Where the number comes from: the clause, or words that begin with `ours`.
    pub source: &'static str,
}

impl Clause {
    /// A clause that gives the number itself.
    pub const fn cited(clause: &'static str) -> Self {
        Self {
            requirement: clause,
            source: clause,
        }
    }

    /// A clause that gives no number, so that the limit is the project's own.
    pub const fn ours(clause: &'static str) -> Self {
        Self {
            requirement: clause,
            source: "ours",
        }
    }
}

/// What a procedure can say about its regulation, whatever the car.
#[derive(Default)]
pub struct Coverage {
    /// The name and clause of each thing that it is there to test. They are listed as untested if
    /// it ends early.
    pub tested: Vec<(&'static str, &'static str)>,
    /// What no procedure of the regulation tests.
    pub untested: &'static [UntestedClause],
}

/// The name of the check that is left out, its clause, and the reason.
pub type UntestedClause = [&'static str; 3];

// Reasons for not testing a clause, which hold for several regulations.
pub const INSPECTED: &str = "it is met by inspection or documents, not by a drive";
pub const NO_PARKING_BRAKE: &str = "the car has no parking brake";
pub const NO_HEATING_STOPS: &str = "the stops that heat the brakes are not staged";
pub const NO_FORCE_OR_WARMING: &str =
    "Pedal force is not simulated, and no braking warms the discs before a stop.";
pub const NO_BOOSTER: &str = "the pedal makes a pressure, so there is no booster or energy store";
pub const NO_LOCK_ORDER: &str = "the order in which the axles lock is not judged";

impl Coverage {
    /// The coverage of a procedure that tests `tested`, in a regulation that leaves `untested`.
    pub fn new(
        untested: &'static [UntestedClause],
        tested: &[(&'static str, &'static str)],
    ) -> Self {
        Self {
            tested: tested.to_vec(),
            untested,
        }
    }
}
