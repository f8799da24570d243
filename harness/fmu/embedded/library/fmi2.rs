//! The functions of FMI 2.0.

use std::ffi::{CString, OsString, c_char, c_void};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use crate::arguments::{Access, Handle, store, text, with};
use crate::instance::{Instance, Log, Status};
use crate::wire::{Call, Type};

const CO_SIMULATION: i32 = 1;
/// Two of `fmi2StatusKind`.
const LAST_SUCCESSFUL_TIME: i32 = 2;
const TERMINATED: i32 = 3;

type Logger =
    unsafe extern "C" fn(*mut c_void, *const c_char, Status, *const c_char, *const c_char, ...);

/// `fmi2CallbackFunctions`.
#[repr(C)]
struct Callbacks {
    logger: Option<Logger>,
    unused: [*const c_void; 3],
    environment: *mut c_void,
}

#[unsafe(no_mangle)]
extern "C" fn fmi2GetTypesPlatform() -> *const c_char {
    c"default".as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn fmi2GetVersion() -> *const c_char {
    c"2.0".as_ptr()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fmi2Instantiate(
    name: *const c_char,
    kind: i32,
    guid: *const c_char,
    resources: *const c_char,
    callbacks: Option<&Callbacks>,
) -> Option<Box<Instance>> {
    // SAFETY: the standard makes them C strings.
    let [name, guid, resources] = [name, guid, resources].map(|given| unsafe { text(given) });
    let (name, logger, environment) = (name.to_owned(), callbacks?.logger, callbacks?.environment);
    let log: Log = Box::new(move |status, message| {
        // The message is a format, in which `#` begins the reference to a variable.
        let format = CString::new(message.replace('%', "%%").replace('#', "##"));
        if let (Some(logger), Ok(format)) = (logger, format) {
            let category = status.category().as_ptr();
            // SAFETY: the format takes no arguments.
            unsafe {
                logger(
                    environment,
                    name.as_ptr(),
                    status,
                    category,
                    format.as_ptr(),
                )
            }
        }
    });
    if kind != CO_SIMULATION {
        log(Status::Error, "this FMU is for co-simulation only");
        return None;
    }
    Instance::start(&folder_of(resources.to_bytes()), guid, log)
}

/// The folder that a `file:` URI names.
fn folder_of(uri: &[u8]) -> PathBuf {
    let starts = ["file://localhost", "file://", "file:"].map(str::as_bytes);
    let path = (starts.iter().find_map(|start| uri.strip_prefix(*start))).unwrap_or(uri);
    let (mut decoded, mut rest) = (Vec::new(), path);
    while let [first, later @ ..] = rest {
        let digits = later.get(..2).filter(|_| *first == b'%');
        let escaped = digits.and_then(|it| u8::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
        decoded.push(escaped.unwrap_or(*first));
        rest = &later[if escaped.is_some() { 2 } else { 0 }..];
    }
    // Some importers do not encode it.
    let [decoded, literal] = [decoded, path.into()].map(|it| PathBuf::from(OsString::from_vec(it)));
    if decoded.is_dir() { decoded } else { literal }
}

exports! {
    fmi2SetupExperiment: (it: Handle, _has_tolerance: i32, _tolerance: f64, start_s: f64, has_stop: i32, stop_s: f64)
        => with(it, |it| it.set_up(start_s, (has_stop != 0).then_some(stop_s)));
    fmi2EnterInitializationMode: (it: Handle) => with(it, |it| it.call(Call::EnterInitialisation));
    fmi2DoStep: (it: Handle, time_s: f64, step_s: f64) => with(it, |it| it.step(time_s, step_s));

    fmi2GetReal: (it: Handle, which: *const u32, count: usize, values: *mut f64)
        => Access::new(Type::Real, (which, count), (values, count)).get(it, |value| value);
    fmi2GetInteger: (it: Handle, which: *const u32, count: usize, values: *mut i32)
        => Access::new(Type::Signed, (which, count), (values, count)).get(it, |value| value as i32);
    fmi2GetBoolean: (it: Handle, which: *const u32, count: usize, values: *mut i32)
        => Access::new(Type::Flag, (which, count), (values, count)).get(it, |value| value as i32);
    fmi2SetReal: (it: Handle, which: *const u32, count: usize, values: *const f64)
        => Access::new(Type::Real, (which, count), (values, count)).set(it);
    fmi2SetInteger: (it: Handle, which: *const u32, count: usize, values: *const i32)
        => Access::new(Type::Signed, (which, count), (values, count)).set(it);
    fmi2SetBoolean: (it: Handle, which: *const u32, count: usize, values: *const i32)
        => Access::new(Type::Flag, (which, count), (values, count)).set(it);

    fmi2GetRealStatus: (it: Handle, kind: i32, value: *mut f64)
        => status(it, kind == LAST_SUCCESSFUL_TIME, |it| store(value, it.time_s()));
    fmi2GetBooleanStatus: (it: Handle, kind: i32, value: *mut i32)
        => status(it, kind == TERMINATED, |it| store(value, it.has_ended.into()));
    fmi2GetStatus | fmi2GetIntegerStatus | fmi2GetStringStatus: (it: Handle) => with(it, |_| Status::Discard);
}

fn status(it: Handle, is_known: bool, tell: impl FnOnce(&Instance)) -> Status {
    with(it, |it| {
        if !is_known {
            return Status::Discard;
        }
        tell(it);
        Status::Ok
    })
}

refusals! {
    fmi2GetDirectionalDerivative fmi2SetRealInputDerivatives fmi2GetRealOutputDerivatives fmi2CancelStep
}
