//! Any [`Software`] behind `brakebench.h`. Use it through [`export_controller`](crate::export_controller).
#![allow(unsafe_code, reason = "is called from C")]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_char;
use std::slice;

use crate::abi::{self, lasting, lasting_list};
use crate::{
    Controller, Description, Function, ModulatorData, Parameter, Part, Setup, Software, Table,
};

/// The memory's length, and room for the memory.
const NVM_BYTES: usize = 4 + (1 << 16);

/// Defines the functions of `brakebench.h` for a [`Software`](crate::Software), in a crate
/// that is built as a `cdylib`.
#[macro_export]
macro_rules! export_controller {
    ($software:expr) => {
        #[allow(unsafe_code)]
        const _: () = {
            use $crate::{Software, abi, export};

            static SOFTWARE: std::sync::LazyLock<Box<dyn Software + Send>> =
                std::sync::LazyLock::new(|| Box::new($software));

            #[unsafe(no_mangle)]
            extern "C" fn brakebench_describe() -> *const abi::Description {
                export::describe(&**SOFTWARE)
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn brakebench_init(setup: &abi::Setup) -> *const std::ffi::c_char {
                // SAFETY: the bench calls this as the header says.
                unsafe { export::init(&**SOFTWARE, setup) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn brakebench_step(
                inputs: &abi::Inputs,
                outputs: &mut abi::Outputs,
                signals: *mut f64,
            ) {
                // SAFETY: the bench calls this as the header says.
                unsafe { export::step(inputs, outputs, signals) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn brakebench_shutdown() {
                // SAFETY: the bench calls this as the header says.
                unsafe { export::shutdown() }
            }
        };
    };
}

struct Running {
    controller: Box<dyn Controller>,
    signal_count: usize,
    nvm: *mut [u8; NVM_BYTES],
}

thread_local! {
    static RUNNING: RefCell<Option<Running>> = const { RefCell::new(None) };
}

fn singles(description: &Description) -> impl Iterator<Item = &Parameter> {
    description
        .parameters
        .iter()
        .filter(|own| own.member.is_none())
}

/// `brakebench_describe`.
pub fn describe(software: &dyn Software) -> *const abi::Description {
    let description = software.describe();
    let tables = Table::all_among(&description.parameters);
    let parameters = singles(description).map(|parameter| abi::Parameter {
        name: lasting(&parameter.name),
        // Stands for a value that was not set, whose default may depend on the car.
        initial: f64::NAN,
        min: parameter.min,
        max: parameter.max,
        description: lasting(&parameter.description),
    });
    let has = Function::ALL.map(|function| description.functions.contains(&function));
    Box::into_raw(Box::new(abi::Description {
        header: abi::Header::OURS,
        name: lasting(&description.name),
        period_us: description.period_us,
        functions: (has.iter().rev()).fold(0, |bits, &has| bits << 1 | u32::from(has)),
        commands: abi::VALVES,
        nvm_size: NVM_BYTES as u32,
        parameters: lasting_list(parameters),
        parameter_count: singles(description).count(),
        signals: lasting_list(description.signals.iter().map(|name| lasting(name))),
        signal_count: description.signals.len(),
        table_count: tables.len(),
        tables: lasting_list(tables.into_iter().map(abi::Table::lasting)),
    }))
}

/// `brakebench_init`.
///
/// # Safety
/// `raw` must be as the header says, for what [`describe`] returned.
pub unsafe fn init(software: &dyn Software, raw: &abi::Setup) -> *const c_char {
    let description = software.describe();
    let mut calibration = BTreeMap::new();
    for (index, parameter) in singles(description).enumerate() {
        // SAFETY: the header promises one value for each parameter of the description.
        let value = unsafe { raw.calibration.add(index).read() };
        if !value.is_nan() {
            calibration.insert(parameter.name.clone(), value);
        }
    }
    for (index, mut table) in Table::all_among(&description.parameters)
        .into_iter()
        .enumerate()
    {
        // SAFETY: the header promises each table of the description.
        let told = unsafe { raw.tables.add(index).read() };
        for (part, first) in [
            (Part::X, told.x),
            (Part::Y, told.y),
            (Part::Values, told.values),
        ] {
            for (place, number) in table.part_mut(part).iter_mut().enumerate() {
                // SAFETY: it has the sizes that the description gave.
                *number = unsafe { first.add(place).read() };
            }
        }
        calibration.extend(table.numbers().map(|(name, number, _)| (name, number)));
    }
    let nvm = raw.nvm.cast::<[u8; NVM_BYTES]>();
    // SAFETY: the header promises a vehicle, and the `nvm_size` bytes that `describe` asked for.
    let (vehicle, [a, b, c, d, room @ ..]) = unsafe { (*raw.vehicle, &*nvm) };
    let memory = room.get(..u32::from_le_bytes([*a, *b, *c, *d]) as usize);
    let setup = Setup {
        vehicle,
        teeth: raw.teeth,
        abs: raw.abs_on != 0,
        esc: raw.esc_on != 0,
        calibration: &calibration,
        memory: memory.unwrap_or_default(),
        modulator: ModulatorData::STANDARD,
    };
    match software.start(&setup) {
        Ok(controller) => {
            RUNNING.set(Some(Running {
                controller,
                signal_count: description.signals.len(),
                nvm,
            }));
            std::ptr::null()
        }
        Err(refusal) => lasting(&refusal.cause),
    }
}

/// `brakebench_step`. C has no way to hear of a failure, so that panics, and the process aborts.
///
/// # Safety
/// `signals` must have room for the description's signals.
pub unsafe fn step(inputs: &abi::Inputs, outputs: &mut abi::Outputs, signals: *mut f64) {
    RUNNING.with_borrow_mut(|running| {
        let running = running.as_mut().expect("init comes first");
        let sensed = inputs.into();
        let command = running.controller.step(&sensed);
        *outputs = abi::Outputs::new(&command.expect("the controller steps"), &sensed);
        if running.signal_count > 0 {
            // SAFETY: the caller promises room for that many.
            let values = unsafe { slice::from_raw_parts_mut(signals, running.signal_count) };
            running.controller.signals(values);
        }
    });
}

/// `brakebench_shutdown`.
///
/// # Safety
/// The memory that [`init`] was given must still be there.
pub unsafe fn shutdown() {
    let mut running = RUNNING.take().expect("init comes first");
    let memory = running.controller.shut_down().expect("it shuts down");
    // SAFETY: the caller promises that it is still there, and nothing else refers to it now.
    let (length, room) = unsafe { &mut *running.nvm }.split_at_mut(4);
    length.copy_from_slice(&(memory.len() as u32).to_le_bytes());
    room[..memory.len()].copy_from_slice(&memory);
}
