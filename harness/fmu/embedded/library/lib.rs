//! The shared library of an exported FMU: the functions of FMI 2.0 and 3.0.
//!
//! It knows no car. Each instance starts the copy of the bench among the FMU's resources, and keeps
//! the variables' values, so that a step costs one round trip and getting or setting costs none.
#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "it is called from C")]

/// Defines C functions that share their arguments and body, and return a status.
macro_rules! exports {
    ($($($name:ident)|+: $arguments:tt => $body:expr;)*) => {$($(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name $arguments -> $crate::instance::Status {
            // SAFETY: the standard says what an importer's pointers must point to.
            #[allow(unused_unsafe, reason = "some functions take no pointer")]
            unsafe { $body }
        }
    )+)*};
}

/// Defines functions that the FMU must export and does not offer. C lets them ignore later arguments.
macro_rules! refusals {
    ($($name:ident)*) => {
        exports! {$(
            $name: (it: Handle) => with(it, |it| it.refuse(concat!("this FMU does not offer ", stringify!($name))));
        )*}
    };
}

mod arguments;
mod common;
mod fmi2;
mod fmi3;
mod instance;
mod process;
#[path = "../../src/wire.rs"]
#[expect(dead_code, reason = "the process uses the rest")]
mod wire;
