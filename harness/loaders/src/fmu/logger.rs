//! An FMU's messages. They go to standard error, and explain the failure that follows them.
#![allow(unsafe_code, reason = "is called from C")]

use std::ffi::{c_char, c_int, c_void};
use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::library::text;

/// The statuses of both versions, by number.
pub const STATUSES: [&str; 6] = ["OK", "warning", "discard", "error", "fatal", "pending"];
pub const WARNING: c_int = 1;
const MAX_MESSAGE_BYTES: usize = 2000;
/// The first messages of a failure name its cause; later ones only pass it on.
const MAX_COMPLAINTS: usize = 3;

/// A process runs one FMU, and not every FMU hands back the pointer that it was given.
static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The messages worse than a warning, since they were last taken out.
pub fn complaints() -> MutexGuard<'static, Vec<String>> {
    COMPLAINTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn note(status: c_int, message: &str) {
    let message = message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].trim();
    let label = STATUSES.get(status as usize).unwrap_or(&"message");
    _ = writeln!(std::io::stderr(), "FMU {label}: {message}");
    let mut complaints = complaints();
    if status > WARNING && complaints.len() < MAX_COMPLAINTS {
        complaints.push(message.into());
    }
}

/// `fmi3LogMessageCallback`.
pub unsafe extern "C" fn log_3(
    _environment: *mut c_void,
    status: c_int,
    _category: *const c_char,
    message: *const c_char,
) {
    // SAFETY: FMI passes a C string or NULL.
    note(status, &unsafe { text(message) });
}

/// `fmi2CallbackLogger`, whose message is a `printf` format with its arguments.
///
/// Stable Rust cannot define a variadic function. On Linux, both x86-64 and AArch64 pass variadic
/// arguments as they do fixed ones: integers and pointers in one sequence, and up to eight doubles
/// in another. So this takes eight of each and passes them on, and `snprintf` reads those it needs.
#[rustfmt::skip]
pub unsafe extern "C" fn log_2(
    _environment: *mut c_void, _instance: *const c_char, status: c_int, _category: *const c_char,
    format: *const c_char,
    i0: usize, i1: usize, i2: usize, i3: usize, i4: usize, i5: usize, i6: usize, i7: usize,
    d0: f64, d1: f64, d2: f64, d3: f64, d4: f64, d5: f64, d6: f64, d7: f64,
) {
// SAFETY: FMI passes a C string or NULL.
    let written = unsafe { text(format) };
    let can_pass_on = cfg!(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")));
    if !can_pass_on || !takes_few_plain_arguments(&written) {
        return note(status, &written);
    }
    let mut message = [0; MAX_MESSAGE_BYTES];
    // SAFETY: the format is the FMU's, and reads no more than is passed.
    unsafe {
        libc::snprintf(
            message.as_mut_ptr(), message.len(), format,
            i0, i1, i2, i3, i4, i5, i6, i7, d0, d1, d2, d3, d4, d5, d6, d7,
        );
        note(status, &text(message.as_ptr()));
    }
}

/// Whether it has from one to eight conversions, all of numbers, strings or pointers. Some FMUs
/// pass finished text as the format, where `5 % slip` would read a string that is not there.
fn takes_few_plain_arguments(format: &str) -> bool {
    let is_modifier = |character: char| "0123456789.*+-#lhzjt".contains(character);
    let is_plain = |rest: &str| {
        (rest.trim_start_matches(is_modifier)).starts_with(|kind| "diuxXfFeEgGcsp".contains(kind))
    };
    let bare = format.replace("%%", "");
    format.contains('%')
        && bare.matches(['%', '*']).count() <= 8
        && bare.split('%').skip(1).all(is_plain)
}
