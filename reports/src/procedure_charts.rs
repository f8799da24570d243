//! The charts of regulation and ISO procedures.

mod overlay;

pub use overlay::overlay;
