//! The functions of FMI 3.0.

use std::ffi::{CString, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::arguments::{Access, Handle, store, text, with};
use crate::instance::{Instance, Log, Status};
use crate::wire::{Call, Type};

type Logger = unsafe extern "C" fn(*mut c_void, Status, *const c_char, *const c_char);

fn log_to(logger: Option<Logger>, environment: *mut c_void) -> Log {
    Box::new(move |status, message| {
        if let (Some(logger), Ok(message)) = (logger, CString::new(message)) {
            // SAFETY: both are C strings.
            unsafe {
                logger(
                    environment,
                    status,
                    status.category().as_ptr(),
                    message.as_ptr(),
                )
            }
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn fmi3GetVersion() -> *const c_char {
    c"3.0".as_ptr()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fmi3InstantiateCoSimulation(
    _name: *const c_char,
    token: *const c_char,
    resources: *const c_char,
    _is_visible: bool,
    _logs: bool,
    uses_event_mode: bool,
    _may_return_early: bool,
    _intermediate_variables: *const u32,
    _intermediate_count: usize,
    environment: *mut c_void,
    logger: Option<Logger>,
) -> Option<Box<Instance>> {
    let log = log_to(logger, environment);
    if uses_event_mode {
        log(Status::Error, "this FMU has no event mode");
        return None;
    }
    // SAFETY: the standard makes them C strings.
    let [token, resources] = [token, resources].map(|given| unsafe { text(given) });
    Instance::start(
        Path::new(OsStr::from_bytes(resources.to_bytes())),
        token,
        log,
    )
}

macro_rules! other_interfaces {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            _name: *const c_char,
            _token: *const c_char,
            _resources: *const c_char,
            _is_visible: bool,
            _logs: bool,
            environment: *mut c_void,
            logger: Option<Logger>,
        ) -> Option<Box<Instance>> {
            log_to(logger, environment)(Status::Error, "this FMU is for co-simulation only");
            None
        }
    )*};
}

other_interfaces!(fmi3InstantiateModelExchange fmi3InstantiateScheduledExecution);

#[unsafe(no_mangle)]
unsafe extern "C" fn fmi3DoStep(
    it: Handle,
    time_s: f64,
    step_s: f64,
    _keeps_no_state: bool,
    needs_event_mode: *mut bool,
    has_ended: *mut bool,
    is_early: *mut bool,
    reached_s: *mut f64,
) -> Status {
    with(it, |it| {
        let status = it.step(time_s, step_s);
        // SAFETY: the standard has the importer provide these.
        unsafe {
            store(needs_event_mode, false);
            store(has_ended, it.has_ended);
            store(is_early, false);
            store(reached_s, it.time_s());
        }
        // Here a discarded step would be one to try again.
        if status == Status::Discard {
            Status::Warning
        } else {
            status
        }
    })
}

exports! {
    fmi3EnterInitializationMode: (it: Handle, _has_tolerance: bool, _tolerance: f64, start_s: f64, has_stop: bool, stop_s: f64)
        => with(it, |it| match it.set_up(start_s, has_stop.then_some(stop_s)) {
            Status::Ok => it.call(Call::EnterInitialisation),
            status => status,
        });

    fmi3GetFloat64: (it: Handle, which: *const u32, count: usize, values: *mut f64, room: usize)
        => Access::new(Type::Real, (which, count), (values, room)).get(it, |value| value);
    fmi3GetInt32: (it: Handle, which: *const u32, count: usize, values: *mut i32, room: usize)
        => Access::new(Type::Signed, (which, count), (values, room)).get(it, |value| value as i32);
    fmi3GetUInt32: (it: Handle, which: *const u32, count: usize, values: *mut u32, room: usize)
        => Access::new(Type::Unsigned, (which, count), (values, room)).get(it, |value| value as u32);
    fmi3GetBoolean: (it: Handle, which: *const u32, count: usize, values: *mut u8, room: usize)
        => Access::new(Type::Flag, (which, count), (values, room)).get(it, |value| value as u8);
    fmi3SetFloat64: (it: Handle, which: *const u32, count: usize, values: *const f64, room: usize)
        => Access::new(Type::Real, (which, count), (values, room)).set(it);
    fmi3SetInt32: (it: Handle, which: *const u32, count: usize, values: *const i32, room: usize)
        => Access::new(Type::Signed, (which, count), (values, room)).set(it);
    fmi3SetUInt32: (it: Handle, which: *const u32, count: usize, values: *const u32, room: usize)
        => Access::new(Type::Unsigned, (which, count), (values, room)).set(it);
    fmi3SetBoolean: (it: Handle, which: *const u32, count: usize, values: *const u8, room: usize)
        => Access::new(Type::Flag, (which, count), (values, room)).set(it);
}

refusals! {
    fmi3EnterEventMode fmi3EnterStepMode fmi3EnterConfigurationMode fmi3ExitConfigurationMode
    fmi3GetNumberOfVariableDependencies fmi3GetVariableDependencies
    fmi3GetDirectionalDerivative fmi3GetAdjointDerivative fmi3GetOutputDerivatives
    fmi3GetIntervalDecimal fmi3GetIntervalFraction fmi3GetShiftDecimal fmi3GetShiftFraction
    fmi3SetIntervalDecimal fmi3SetIntervalFraction fmi3SetShiftDecimal fmi3SetShiftFraction
    fmi3EvaluateDiscreteStates fmi3UpdateDiscreteStates fmi3ActivateModelPartition
    fmi3EnterContinuousTimeMode fmi3CompletedIntegratorStep fmi3SetTime
    fmi3SetContinuousStates fmi3GetContinuousStates fmi3GetContinuousStateDerivatives
    fmi3GetNominalsOfContinuousStates fmi3GetNumberOfContinuousStates
    fmi3GetEventIndicators fmi3GetNumberOfEventIndicators
}
