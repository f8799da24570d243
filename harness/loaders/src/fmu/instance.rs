//! The C functions of FMI 2.0 and 3.0 for co-simulation, behind one interface.
#![allow(unsafe_code, reason = "calls C")]

use std::ffi::{CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null;

use libloading::os::unix::Library;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::logger::{self, STATUSES, WARNING};
use super::plan::{Plan, Version};
use super::values::Batch;
use crate::library::open_for_good;

type Handle = *mut c_void;
type Text = *const c_char;
type Status = c_int;
/// A function of the FMU or a callback, of whatever signature.
type Address = *const ();

type Instantiate2 =
    unsafe extern "C" fn(Text, c_int, Text, Text, *const Callbacks, c_int, c_int) -> Handle;
#[rustfmt::skip]
type Instantiate3 = unsafe extern "C" fn(
    Text, Text, Text, bool, bool, bool, bool, *const u32, usize, Address, Address, Address,
) -> Handle;
type SetupExperiment2 = unsafe extern "C" fn(Handle, c_int, f64, f64, c_int, f64) -> Status;
type EnterInitialization3 = unsafe extern "C" fn(Handle, bool, f64, f64, bool, f64) -> Status;
type Plain = unsafe extern "C" fn(Handle) -> Status;
type Free = unsafe extern "C" fn(Handle);
type Transfer2 = unsafe extern "C" fn(Handle, *const u32, usize, *mut u64) -> Status;
type Transfer3 = unsafe extern "C" fn(Handle, *const u32, usize, *mut u64, usize) -> Status;
type DoStep2 = unsafe extern "C" fn(Handle, f64, f64, c_int) -> Status;
type DoStep3 =
    unsafe extern "C" fn(Handle, f64, f64, bool, *mut u8, *mut u8, *mut u8, *mut f64) -> Status;
type GetBooleanStatus2 = unsafe extern "C" fn(Handle, c_int, *mut c_int) -> Status;

const CO_SIMULATION: c_int = 1;
const DISCARD: Status = 2;
const FATAL: Status = 4;
const TERMINATED: c_int = 3;
/// What is escaped in the path of a URI.
const RESERVED: &AsciiSet = &(NON_ALPHANUMERIC.remove(b'/').remove(b'-'))
    .remove(b'.')
    .remove(b'_');

/// `fmi2CallbackFunctions`.
#[repr(C)]
struct Callbacks {
    logger: Address,
    allocate: unsafe extern "C" fn(usize, usize) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
    step_finished: Address,
    environment: Address,
}

/// One loaded copy of the FMU's library.
#[derive(Clone, Copy)]
pub struct Binary {
    library: &'static Library,
    version: Version,
}

/// A function, and its name for messages.
pub struct Function {
    address: Address,
    name: String,
}

impl Function {
    /// # Safety
    /// `T` must be its signature.
    unsafe fn with<T: Copy>(&self) -> T {
        // SAFETY: the caller names its signature, and a function pointer is as large as an address.
        unsafe { std::mem::transmute_copy(&self.address) }
    }
}

impl Binary {
    pub fn load(path: &Path, plan: &Plan) -> Result<Self, String> {
        // SAFETY: this is sound if the FMU keeps to the standard. If not, it harms only a worker.
        let library = unsafe { open_for_good(path) }.map_err(|cause| {
            let needs_python = cause.contains("symbol: Py") || cause.contains("symbol: _Py");
            let hint = match needs_python {
                true => "; it expects Python in its process, so name libpython in `LD_PRELOAD`",
                false => "",
            };
            let name = plan.binary.display();
            format!("its `{name}` cannot be loaded: {cause}{hint}")
        })?;
        let version = plan.version;
        let binary = Self { library, version };
        binary.function("DoStep")?;
        Ok(binary)
    }

    /// `name` is without `fmi2` or `fmi3`.
    fn function(self, name: &str) -> Result<Function, String> {
        let name = format!("fmi{}{name}", self.version as u8);
        // SAFETY: an address is all that is taken.
        match unsafe { self.library.get::<Address>(name.as_bytes()) } {
            Ok(symbol) => Ok(Function {
                address: *symbol,
                name,
            }),
            Err(_) => Err(format!("its library lacks the function `{name}`")),
        }
    }

    /// Each batch with the function that does `verb`, `Get` or `Set`, to it.
    pub fn transfers<T>(
        self,
        verb: &str,
        batches: Vec<Batch<T>>,
    ) -> Result<Vec<(Function, Batch<T>)>, String> {
        let with_function = |batch: Batch<T>| {
            let name = format!("{verb}{}", batch.kind.in_functions(self.version));
            Ok((self.function(&name)?, batch))
        };
        batches.into_iter().map(with_function).collect()
    }
}

/// A live instance. Every call is as unsafe as [`Binary::load`], with the standard's signature.
pub struct Instance {
    binary: Binary,
    handle: Handle,
    do_step: Function,
    /// The standard forbids terminating before initialisation or after an error.
    may_terminate: bool,
    /// It forbids any call after a fatal status.
    may_free: bool,
}

/// The FMU may keep the pointer for as long as the process lasts.
fn for_good(bytes: impl Into<Vec<u8>>) -> Text {
    CString::new(bytes).unwrap_or_default().into_raw()
}

/// `what` happened, with the FMU's own words.
fn explained(what: String) -> String {
    match std::mem::take(&mut *logger::complaints()).join("; ") {
        words if words.is_empty() => what,
        words => format!("{what} ({words})"),
    }
}

impl Instance {
    pub fn new(binary: Binary, plan: &Plan, resources: &Path) -> Result<Self, String> {
        let do_step = binary.function("DoStep")?;
        let (name, token) = (for_good(&*plan.identifier), for_good(&*plan.token));
        let resources = resources.as_os_str().as_bytes();
        let instantiate = binary.function(match binary.version {
            Version::Two => "Instantiate",
            Version::Three => "InstantiateCoSimulation",
        })?;
        let handle = match binary.version {
            // SAFETY: the signature is the standard's, and every pointer outlives the call.
            Version::Two => unsafe {
                let uri = for_good(format!("file://{}", percent_encode(resources, RESERVED)));
                let callbacks = Box::leak(Box::new(Callbacks {
                    logger: logger::log_2 as Address,
                    allocate: libc::calloc,
                    free: libc::free,
                    step_finished: null(),
                    environment: null(),
                }));
                let (call, logging) = (instantiate.with::<Instantiate2>(), plan.logging.into());
                call(name, CO_SIMULATION, token, uri, callbacks, 0, logging)
            },
            // SAFETY: the signature is the standard's, and every pointer outlives the call.
            Version::Three => unsafe {
                let (path, log) = (for_good([resources, b"/"].concat()), logger::log_3);
                let (visible, event_mode, early_return) = (false, false, false);
                instantiate.with::<Instantiate3>()(
                    name,
                    token,
                    path,
                    visible,
                    plan.logging,
                    event_mode,
                    early_return,
                    null(),
                    0,
                    null(),
                    log as Address,
                    null(),
                )
            },
        };
        if handle.is_null() {
            return Err(explained(format!("`{}` failed", instantiate.name)));
        }
        Ok(Self {
            binary,
            handle,
            do_step,
            may_terminate: false,
            may_free: true,
        })
    }

    /// `name` is borrowed apart from `self`, so that a step allocates nothing.
    fn check(&mut self, status: Status, name: impl FnOnce(&Self) -> String) -> Result<(), String> {
        if (0..=WARNING).contains(&status) {
            logger::complaints().clear();
            return Ok(());
        }
        self.may_terminate &= status == DISCARD;
        self.may_free &= status != FATAL;
        let (name, status) = (name(self), STATUSES.get(status as usize));
        let status = status.unwrap_or(&"unknown");
        Err(explained(format!("`{name}` gave the status {status}")))
    }

    fn call<T: Copy>(
        &mut self,
        name: &str,
        call: impl Fn(T, Handle) -> Status,
    ) -> Result<(), String> {
        let function = self.binary.function(name)?;
        // SAFETY: each caller's closure names the standard's signature for `name`.
        let status = call(unsafe { function.with() }, self.handle);
        self.check(status, |_| function.name)
    }

    fn call_plain(&mut self, name: &str) -> Result<(), String> {
        // SAFETY: the standard gives this function that signature, and the handle is live.
        self.call(name, |function: Plain, handle| unsafe { function(handle) })
    }

    /// At time 0, with no tolerance and no end.
    pub fn enter_initialization(&mut self) -> Result<(), String> {
        const ENTER: &str = "EnterInitializationMode";
        if self.binary.version == Version::Three {
            // SAFETY: the standard gives this function that signature, and the handle is live.
            return self.call(ENTER, |enter: EnterInitialization3, handle| unsafe {
                enter(handle, false, 0.0, 0.0, false, 0.0)
            });
        }
        // SAFETY: the standard gives this function that signature, and the handle is live.
        self.call("SetupExperiment", |set: SetupExperiment2, handle| unsafe {
            set(handle, 0, 0.0, 0.0, 0, 0.0)
        })?;
        self.call_plain(ENTER)
    }

    pub fn exit_initialization(&mut self) -> Result<(), String> {
        self.call_plain("ExitInitializationMode")?;
        self.may_terminate = true;
        Ok(())
    }

    /// Sets or gets a batch, with its function from [`Binary::transfers`].
    pub fn transfer<T>(&mut self, function: &Function, batch: &mut Batch<T>) -> Result<(), String> {
        let (references, count) = (batch.references.as_ptr(), batch.references.len());
        let (handle, values) = (self.handle, batch.words.as_mut_ptr());
        let status = match self.binary.version {
            // SAFETY: the signature is the standard's, and every pointer outlives the call.
            Version::Two => unsafe {
                function.with::<Transfer2>()(handle, references, count, values)
            },
            // SAFETY: the signature is the standard's, and every pointer outlives the call.
            Version::Three => unsafe {
                function.with::<Transfer3>()(handle, references, count, values, batch.words.len())
            },
        };
        self.check(status, |_| function.name.clone())
    }

    pub fn step(&mut self, from_s: f64, step_s: f64) -> Result<(), String> {
        let (mut event, mut ends, mut early, mut reached_s) = (0, 0, 0, from_s);
        let status = match self.binary.version {
            // SAFETY: the signature is the standard's, and every pointer outlives the call.
            Version::Two => unsafe {
                let status = self.do_step.with::<DoStep2>()(self.handle, from_s, step_s, 1);
                ends = (status == DISCARD && self.has_terminated()).into();
                status
            },
            // SAFETY: the signature is the standard's, and every pointer outlives the call.
            Version::Three => unsafe {
                self.do_step.with::<DoStep3>()(
                    self.handle,
                    from_s,
                    step_s,
                    true,
                    &mut event,
                    &mut ends,
                    &mut early,
                    &mut reached_s,
                )
            },
        };
        if ends != 0 && status <= DISCARD {
            return Err(explained("it asked to end the simulation".into()));
        }
        if early != 0 && status <= WARNING {
            return Err(explained(format!(
                "it ended its step early, at {reached_s} s, which it was not allowed to"
            )));
        }
        self.check(status, |this| this.do_step.name.clone())
    }

    fn has_terminated(&self) -> bool {
        let mut answer = 0;
        // SAFETY: the standard gives this function that signature, and the handle is live.
        let asked = (self.binary.function("GetBooleanStatus")).map(|function| unsafe {
            function.with::<GetBooleanStatus2>()(self.handle, TERMINATED, &mut answer)
        });
        asked == Ok(0) && answer != 0
    }

    pub fn terminate(&mut self) -> Result<(), String> {
        match std::mem::take(&mut self.may_terminate) {
            true => self.call_plain("Terminate"),
            false => Ok(()),
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // The run is over, and the FMU's messages are printed all the same.
        _ = self.terminate();
        if let (true, Ok(free)) = (self.may_free, self.binary.function("FreeInstance")) {
            // SAFETY: the standard gives this function that signature, and the handle is live.
            unsafe { free.with::<Free>()(self.handle) };
        }
    }
}
