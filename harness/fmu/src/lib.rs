//! A scenario's car, road, sensors and modulator as a co-simulation FMU.
//!
//! The FMU's shared library, in `embedded/`, only passes calls on. A copy of the running bench among
//! the FMU's resources answers them, so the plant is compiled once and gives the same bits there.

mod archive;
mod description;
mod elf;
mod plant;
mod playback;
mod runtime;
#[cfg(unix)]
mod serve;
mod session;
mod state;
mod variables;
#[expect(dead_code, reason = "the library uses the rest")]
mod wire;

pub use archive::check_place;
pub use plant::{Plant, Version};
pub use runtime::Bench;
#[cfg(unix)]
pub use serve::serve;

/// The command of the bench that an FMU's library starts, with the folder of its resources.
pub const SERVE_COMMAND: &str = wire::COMMAND;
