//! The way into this module for an exported FMU, which carries a copy of it and no interpreter.
#![allow(unsafe_code, reason = "it is called from C")]

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;

/// Returns an exit code.
///
/// # Safety
/// `resources` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn brakebench_serve_fmu(resources: *const c_char) -> u8 {
    // SAFETY: the caller vouches for it.
    let resources = unsafe { CStr::from_ptr(resources) };
    brakebench::__python::serve_fmu(OsStr::from_bytes(resources.to_bytes()).into()) as u8
}
