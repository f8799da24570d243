//! A controller in a shared library, loaded into this process. Only workers do that.
#![allow(unsafe_code, reason = "calls C")]

mod tables;

use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::Seek;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use brakebench_interface::limits::{MAX_PARAMETERS, MAX_SIGNALS, check_count};
use brakebench_interface::{
    Command, CommandKind, Commander, Controller, Description, Failure, Parameter, Refusal, Sensed,
    Setup, Software, Table, abi,
};
use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};

use crate::guarded::Guarded;
use crate::{FileHash, Lent};

/// Where the latest image lies in memory.
static IMAGE_BASE: AtomicUsize = AtomicUsize::new(0);

/// Where the file that holds the code at `address` is loaded.
fn base_of(address: usize) -> Option<usize> {
    // SAFETY: the structure is plain data, and `dladdr` only looks the address up.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address as *const _, &mut found) != 0).then(|| found.dli_fbase.addr())
    }
}

/// How far into the controller's library the code at `address` is, if it is there. It allocates nothing.
pub fn offset_in_library(address: usize) -> Option<usize> {
    let base = base_of(address).filter(|&base| base == IMAGE_BASE.load(Relaxed))?;
    Some(address - base)
}

/// Code behind `brakebench.h`.
pub struct Library {
    description: Description,
    /// Of the single values, which come before those of the tables.
    initial_values: Vec<f64>,
    tables: Vec<Table>,
    nvm_size: usize,
    /// Of its own header, which may be older than ours.
    outputs_size: usize,
    signal_count: usize,
    commands: CommandKind,
    /// The file, from which each later power-on gets an image of its own.
    file: File,
    unused: Mutex<Option<Image>>,
}

/// One loaded copy, with its own globals. It is never unloaded.
#[derive(Clone, Copy)]
struct Image {
    init: unsafe extern "C" fn(*const abi::Setup) -> *const c_char,
    step: unsafe extern "C" fn(*const abi::Inputs, *mut abi::Outputs, *mut f64),
    shutdown: Option<unsafe extern "C" fn()>,
}

impl Image {
    /// # Safety
    /// The file's code must keep to the header.
    unsafe fn load(path: &Path) -> Result<(Self, abi::Description), String> {
        unsafe fn symbol<T: Copy>(library: &unix::Library, name: &str) -> Result<T, String> {
            // SAFETY: the caller names the type that the header gives this symbol.
            let found = unsafe { library.get::<T>(name.as_bytes()) };
            found.map(|symbol| *symbol).map_err(|_| {
                format!(
                    "it lacks the symbol `{name}`; define that function as brakebench.h declares it"
                )
            })
        }
        // SAFETY: the caller vouches for the file.
        let library = unsafe { open_for_good(path) }
            .map_err(|cause| format!("it cannot be loaded as a shared library: {cause}"))?;

        // SAFETY: this is its signature in the header.
        let describe: unsafe extern "C" fn() -> *const abi::Description =
            unsafe { symbol(library, "brakebench_describe") }?;
        IMAGE_BASE.store(base_of(describe as usize).unwrap_or(0), Relaxed);
        // SAFETY: it takes no argument, and the caller vouches for its code.
        let description = unsafe { describe() };
        // Only the first word means the same in every version.
        // SAFETY: the header promises NULL or a description in static storage.
        let version = unsafe { description.cast::<u32>().as_ref() };
        let (&version, ours) = (
            version.ok_or("`brakebench_describe` returned NULL")?,
            abi::Header::OURS.version,
        );
        const REBUILD: &str = "rebuild it with the header from `brakebench header`";
        if version == 0 {
            return Err(
                "its description states no interface version; set `header` to `BRAKEBENCH_HEADER`"
                    .into(),
            );
        } else if version != ours {
            return Err(format!(
                "it was built for interface version {version}, but this bench has version {ours}; {REBUILD}"
            ));
        }
        // SAFETY: in this version a description begins with the header.
        let header = unsafe { description.cast::<abi::Header>().read() };
        if !header.fits_ours() {
            return Err(format!(
                "it was built with a newer or altered version of the interface; {REBUILD}"
            ));
        }
        // SAFETY: the fields have the signatures of the header.
        let image = unsafe {
            Self {
                init: symbol(library, "brakebench_init")?,
                step: symbol(library, "brakebench_step")?,
                shutdown: symbol(library, "brakebench_shutdown").ok(),
            }
        };
        let mut whole = std::mem::MaybeUninit::<abi::Description>::zeroed();
        // SAFETY: its header says that it is the beginning of ours, whose other fields may be 0.
        unsafe {
            (whole.as_mut_ptr().cast::<u8>())
                .copy_from(description.cast(), header.description_size as usize);
            Ok((image, whole.assume_init()))
        }
    }
}

/// Loads a shared library, which is never unloaded.
///
/// # Safety
/// It runs the library's initialisers.
pub(super) unsafe fn open_for_good(path: &Path) -> Result<&'static unix::Library, String> {
    // Binding now turns an undefined function into a message, not a crash at its first call.
    // SAFETY: the caller accepts that its initialisers run.
    let library = unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) };
    let library = library.map_err(|error| {
        let cause = std::error::Error::source(&error).unwrap_or(&error);
        (cause.to_string()).replace(&format!("{}: ", path.display()), "")
    })?;
    Ok(Box::leak(Box::new(library)))
}

/// Empty for NULL.
pub(super) unsafe fn text(pointer: *const c_char) -> String {
    match pointer.is_null() {
        true => String::new(),
        // SAFETY: the caller passes a C string.
        false => unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into(),
    }
}

unsafe fn list<'a, T>(
    kind: &str,
    first: *const T,
    count: usize,
    most: usize,
) -> Result<&'a [T], String> {
    check_count(kind, count, most)?;
    match (count, first.is_null()) {
        (0, true) => Ok(&[]),
        (0, false) => Err(format!("it has a list of {kind}s, but their count is 0")),
        (_, true) => Err(format!("it has {count} {kind}s, but their list is NULL")),
        // SAFETY: the caller passes the first of `count` items in static storage.
        (_, false) => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

impl Library {
    /// Runs the file's code in this process, which it can then harm in any way.
    ///
    /// `known` spares reading the whole file again if it has not changed since.
    pub fn open(path: &Path, known: Option<FileHash>) -> Result<Self, String> {
        let unreadable = |cause| format!("it cannot be read: {cause}");
        // A bare name would be searched for among the system's libraries.
        let path = std::path::absolute(path).map_err(unreadable)?;
        let file = File::open(&path).map_err(unreadable)?;
        let FileHash { hash, .. } = FileHash::of(&file, known).map_err(unreadable)?;
        // SAFETY: this is sound if the file keeps to the header. If not, it harms only a worker.
        let (image, raw) = unsafe { Image::load(&path) }?;
        // SAFETY: the header promises lists of these lengths, in static storage.
        let (signals, parameters, tables) = unsafe {
            let kind = "calibration value";
            (
                list("signal", raw.signals, raw.signal_count, MAX_SIGNALS)?,
                list(kind, raw.parameters, raw.parameter_count, MAX_PARAMETERS)?,
                list("table", raw.tables, raw.table_count, MAX_PARAMETERS)?,
            )
        };
        let functions = abi::functions_of(raw.functions)?;
        let commands = abi::command_kind_of(raw.commands)?;
        abi::check_nvm_size(raw.nvm_size)?;

        let parameter = |raw: &abi::Parameter| {
            // SAFETY: the header promises C strings or NULL.
            let (name, description) = unsafe { (text(raw.name), text(raw.description)) };
            Parameter::declared(name, raw.initial, [raw.min, raw.max], description)
        };
        let mut declared: Vec<_> = parameters.iter().map(parameter).collect::<Result<_, _>>()?;
        for raw in tables {
            // SAFETY: the header promises lists of the table's sizes, in static storage.
            declared.extend(unsafe { tables::declared(raw) }?.parameters()?);
            check_count("calibration value", declared.len(), MAX_PARAMETERS)?;
        }
        let tables = Table::all_among(&declared);
        Ok(Self {
            description: Description {
                // SAFETY: the header promises a C string.
                name: unsafe { text(raw.name) },
                hash: format!("{hash:016x}"),
                period_us: raw.period_us,
                functions,
                // SAFETY: the header promises C strings.
                signals: (signals.iter().map(|&name| unsafe { text(name) }))
                    .chain(Commander::signal_names(commands))
                    .collect(),
                parameters: declared,
            },
            tables,
            initial_values: parameters.iter().map(|raw| raw.initial).collect(),
            nvm_size: raw.nvm_size as usize,
            outputs_size: size_of::<abi::Outputs>().min(raw.header.outputs_size as usize),
            signal_count: raw.signal_count,
            commands,
            file,
            unused: Mutex::new(Some(image)),
        })
    }

    /// Loading the same file again would keep its globals, which a real power-on does not.
    fn fresh_image(&self) -> Result<Image, String> {
        if let Some(image) = self.unused.lock().expect("taking cannot panic").take() {
            return Ok(image);
        }
        let uncopied = |cause| format!("it cannot be copied for the next power-on: {cause}");
        let mut copy = tempfile::NamedTempFile::new().map_err(uncopied)?;
        (&self.file).rewind().map_err(uncopied)?;
        std::io::copy(&mut &self.file, &mut copy).map_err(uncopied)?;
        // SAFETY: as in `open`.
        Ok(unsafe { Image::load(copy.path()) }?.0)
    }
}

impl Software for Library {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Box<dyn Controller>, Refusal> {
        let refusal = |cause| Refusal {
            key: "controller".into(),
            cause: format!("the controller did not start: {cause}"),
        };
        let image = self.fresh_image().map_err(refusal)?;
        let calibration = setup.values_of(&self.description.parameters, &self.initial_values);
        let tables = self
            .tables
            .iter()
            .map(|table| table.calibrated(setup.calibration));
        let lend = |lent, content: &[u8]| Guarded::new(lent, content).map_err(refusal);
        let nvm = lend(Lent::Nvm, &setup.nvm(self.nvm_size))?;
        let own_signals = lend(
            Lent::Signals,
            &vec![0; size_of::<f64>() * self.signal_count],
        )?;
        let outputs = lend(Lent::Outputs, &vec![0; self.outputs_size])?;
        // The image may keep these pointers, and it lasts as long as the process.
        let raw = Box::leak(Box::new(abi::Setup {
            vehicle: Box::leak(Box::new(setup.vehicle)),
            calibration: calibration.leak().as_ptr(),
            nvm: nvm.start,
            teeth: setup.teeth,
            abs_on: setup.abs.into(),
            esc_on: setup.esc.into(),
            reserved: [0; 2],
            tables: abi::lasting_list(tables.map(abi::Table::lasting)),
        }));
        // SAFETY: as in `open`.
        let complaint = unsafe { (image.init)(raw) };
        if !complaint.is_null() {
            // SAFETY: the header promises a C string.
            return Err(refusal(unsafe { text(complaint) }));
        }
        let period_us = self.description.period_us;
        Ok(Box::new(Running {
            image,
            nvm,
            own_signals,
            outputs,
            signals: vec![0.0; self.description.signals.len()],
            commander: Commander::new(setup, period_us, self.commands, abi::COMMAND_SPELLINGS),
        }))
    }
}

struct Running {
    image: Image,
    nvm: Guarded,
    own_signals: Guarded,
    outputs: Guarded,
    /// The controller's own, then any pressure requests.
    signals: Vec<f64>,
    commander: Commander,
}

impl Controller for Running {
    fn step(&mut self, sensed: &Sensed) -> Result<Command, Failure> {
        let mut outputs = abi::Outputs::new(&Command::PASSIVE, sensed);
        let (ours, size) = (
            (&raw mut outputs).cast::<u8>(),
            self.outputs.content().map_err(overrun)?.len(),
        );
        // SAFETY: as in `Library::open`. Its outputs are the first `size` bytes of ours, which are plain numbers.
        unsafe {
            self.outputs.start.copy_from(ours, size);
            (self.image.step)(
                &sensed.into(),
                self.outputs.start.cast(),
                self.own_signals.start.cast(),
            );
            ours.copy_from(self.outputs.start, size);
        }
        self.outputs
            .content()
            .and(self.nvm.content())
            .map_err(overrun)?;
        let own = bytemuck::cast_slice(self.own_signals.content().map_err(overrun)?);
        self.signals[..own.len()].copy_from_slice(own);
        self.commander.command(sensed, &outputs, &mut self.signals)
    }

    fn signals(&self, values: &mut [f64]) {
        values.copy_from_slice(&self.signals);
    }

    fn shut_down(&mut self) -> Result<Vec<u8>, Failure> {
        if let Some(shutdown) = self.image.shutdown {
            // SAFETY: as in `Library::open`.
            unsafe { shutdown() };
        }
        Ok(self.nvm.content().map_err(overrun)?.to_vec())
    }
}

fn overrun(lent: Lent) -> Failure {
    Failure(format!(
        "the controller {}",
        lent.overrun().trim_end_matches(',')
    ))
}
