//! The scenario format: one module per table, with each key's type, default and range.

#[macro_use]
mod declare;

pub(crate) mod actuator;
pub(crate) mod applicability;
mod by_wire;
mod characteristic;
pub(crate) mod check;
mod closed_loop;
pub(crate) mod condition;
pub(crate) mod deviation;
pub(crate) mod difference;
pub(crate) mod driver;
pub(crate) mod driver_input;
pub(crate) mod ecu;
mod effect;
pub(crate) mod expression;
pub(crate) mod fault;
pub(crate) mod formula;
pub(crate) mod keys;
pub(crate) mod lead;
pub(crate) mod logged;
pub(crate) mod path;
pub(crate) mod powertrain;
pub(crate) mod procedure;
pub(crate) mod profile;
mod profile_timing;
pub(crate) mod relief;
pub(crate) mod rig;
pub(crate) mod road;
pub(crate) mod scenario;
pub(crate) mod schema;
pub(crate) mod sensors;
mod standard_road;
pub(crate) mod states;
pub(crate) mod step;
pub(crate) mod suspension;
pub(crate) mod tyre;
pub(crate) mod vehicle;
mod write;

pub use scenario::Scenario;
