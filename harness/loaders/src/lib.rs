//! Other people's controller code as [`Software`](brakebench_interface::Software): shared libraries
//! behind `brakebench.h`, and FMUs. Only a worker process loads such code.
#![cfg(unix)]

mod file_hash;
mod fmu;
mod guarded;
mod instrumented;
mod library;

pub use file_hash::FileHash;
pub use fmu::{Fmu, Unpacked};
pub use guarded::Lent;
pub use instrumented::{Counters, Instrumented};
pub use library::{Library, offset_in_library};
