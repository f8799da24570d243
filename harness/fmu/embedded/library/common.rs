//! The functions that are the same in both versions of FMI.

use crate::arguments::{Handle, none_of_type, store, with};
use crate::instance::{Instance, Status};
use crate::wire::Call;

/// `fmi2FMUstate` or `fmi3FMUState`. Only the process can read its bytes.
struct State(Vec<u8>);

#[unsafe(no_mangle)]
extern "C" fn fmi2FreeInstance(_: Option<Box<Instance>>) {}

#[unsafe(no_mangle)]
extern "C" fn fmi3FreeInstance(_: Option<Box<Instance>>) {}

exports! {
    // It has only errors and warnings to log, and never hides those.
    fmi2SetDebugLogging | fmi3SetDebugLogging: (it: Handle) => with(it, |_| Status::Ok);
    fmi2ExitInitializationMode | fmi3ExitInitializationMode: (it: Handle)
        => with(it, |it| it.call(Call::ExitInitialisation));
    fmi2Terminate | fmi3Terminate: (it: Handle) => with(it, |it| it.call(Call::Terminate));
    fmi2Reset | fmi3Reset: (it: Handle) => with(it, |it| it.call(Call::Reset));

    fmi2GetString | fmi2SetString | fmi3GetString | fmi3SetString | fmi3GetBinary | fmi3SetBinary
        | fmi3GetFloat32 | fmi3SetFloat32 | fmi3GetInt8 | fmi3SetInt8 | fmi3GetUInt8 | fmi3SetUInt8
        | fmi3GetInt16 | fmi3SetInt16 | fmi3GetUInt16 | fmi3SetUInt16 | fmi3GetInt64 | fmi3SetInt64
        | fmi3GetUInt64 | fmi3SetUInt64 | fmi3GetClock | fmi3SetClock:
        (it: Handle, _references: *const u32, count: usize) => none_of_type(it, count);

    fmi2GetFMUstate | fmi3GetFMUState: (it: Handle, place: Option<&mut Option<Box<State>>>)
        => get_state(it, place);
    fmi2SetFMUstate | fmi3SetFMUState: (it: Handle, state: Option<&State>)
        => with_state(it, state, |it, state| it.call_with_bytes(Call::SetState, state.0.clone()).0);
    fmi2FreeFMUstate | fmi3FreeFMUState: (_it: Handle, place: Option<&mut Option<Box<State>>>)
        => free_state(place);
    fmi2SerializedFMUstateSize | fmi3SerializedFMUStateSize: (it: Handle, state: Option<&State>, size: *mut usize)
        => with_state(it, state, |_, state| { store(size, state.0.len()); Status::Ok });
    fmi2SerializeFMUstate | fmi3SerializeFMUState: (it: Handle, state: Option<&State>, bytes: *mut u8, size: usize)
        => with_state(it, state, |it, state| serialise(it, state, bytes, size));
    fmi2DeSerializeFMUstate | fmi3DeserializeFMUState: (it: Handle, bytes: *const u8, size: usize, place: *mut Box<State>)
        => with(it, |it| deserialise(it, bytes, size, place));
}

fn with_state<T>(
    it: Handle,
    state: Option<T>,
    call: impl FnOnce(&mut Instance, T) -> Status,
) -> Status {
    with(it, |it| match state {
        Some(state) => call(it, state),
        None => it.refuse("the state is a null pointer"),
    })
}

fn get_state(it: Handle, place: Option<&mut Option<Box<State>>>) -> Status {
    with_state(it, place, |it, place| {
        let (status, bytes) = it.call_with_bytes(Call::GetState, Vec::new());
        if status == Status::Ok {
            place.get_or_insert(Box::new(State(Vec::new()))).0 = bytes;
        }
        status
    })
}

fn free_state(place: Option<&mut Option<Box<State>>>) -> Status {
    drop(place.map(Option::take));
    Status::Ok
}

/// # Safety
/// `bytes` is null or has room for `size`.
unsafe fn serialise(it: &Instance, state: &State, bytes: *mut u8, size: usize) -> Status {
    if bytes.is_null() || size < state.0.len() {
        return it.refuse(&format!("the state needs {} bytes", state.0.len()));
    }
    // SAFETY: there is room for it.
    unsafe { bytes.copy_from_nonoverlapping(state.0.as_ptr(), state.0.len()) };
    Status::Ok
}

/// # Safety
/// `bytes` is null or holds `size`, and `place` is null or may be written.
unsafe fn deserialise(
    it: &Instance,
    bytes: *const u8,
    size: usize,
    place: *mut Box<State>,
) -> Status {
    if bytes.is_null() || place.is_null() {
        return it.refuse("the state is a null pointer");
    }
    // SAFETY: neither is null.
    unsafe {
        place.write(Box::new(State(
            std::slice::from_raw_parts(bytes, size).into(),
        )))
    };
    Status::Ok
}
