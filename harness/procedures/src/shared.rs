//! What the procedures of several standards have in common.

pub mod car;
mod clauses;
pub mod conditions;
pub mod copies;
mod evaluation;
mod failing_run;
pub mod handling;
pub mod ignition_cycle;
pub mod lamp;
pub mod pending_events;
mod procedure;
mod proving_ground;
mod record;
pub mod sides;
pub mod stop;

pub use clauses::{
    Clause, Coverage, INSPECTED, NO_BOOSTER, NO_FORCE_OR_WARMING, NO_HEATING_STOPS, NO_LOCK_ORDER,
    NO_PARKING_BRAKE, UntestedClause,
};
pub use evaluation::{Evaluation, fixed, result_cell};
pub use procedure::{Abort, TestProcedure};
pub use proving_ground::ProvingGround;
pub use record::{RunRecord, curve_around, read_each};
