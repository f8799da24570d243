//! Loads one copy of a controller's library, and checks its version.

use std::ffi::{c_char, c_int};
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use brakebench_interface::abi;
use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};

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

/// One loaded copy, with its own globals. It is never unloaded.
#[derive(Clone, Copy)]
pub struct Image {
    /// Where it lies in memory.
    pub base: usize,
    pub init: unsafe extern "C" fn(*const abi::Setup) -> *const c_char,
    pub step: unsafe extern "C" fn(*const abi::Inputs, *mut abi::Outputs, *mut f64),
    pub shutdown: Option<unsafe extern "C" fn()>,
}

impl Image {
    /// # Safety
    /// The file's code must keep to the header.
    pub unsafe fn load(path: &Path) -> Result<(Self, abi::Description), String> {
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
        let base = base_of(describe as usize).unwrap_or(0);
        IMAGE_BASE.store(base, Relaxed);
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
                base,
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

/// The flag that gives a library its own `step`, `error` or `y1`, in place of the C library's.
/// There is none if something is preloaded: a sanitizer or an allocator must come first.
pub fn own_names_first() -> Option<c_int> {
    #[cfg(target_env = "gnu")]
    if std::env::var_os(crate::instrumented::PRELOAD).is_none_or(|names| names.is_empty()) {
        return Some(libc::RTLD_DEEPBIND);
    }
    None
}

/// Loads a shared library, which is never unloaded.
///
/// # Safety
/// It runs the library's initialisers.
pub unsafe fn open_for_good(path: &Path) -> Result<&'static unix::Library, String> {
    // Binding now turns an undefined function into a message, not a crash at its first call.
    let flags = RTLD_NOW | RTLD_LOCAL | own_names_first().unwrap_or(0);
    // SAFETY: the caller accepts that its initialisers run.
    let library = unsafe { unix::Library::open(Some(path), flags) };
    let library = library.map_err(|error| {
        let cause = std::error::Error::source(&error).unwrap_or(&error);
        (cause.to_string()).replace(&format!("{}: ", path.display()), "")
    })?;
    Ok(Box::leak(Box::new(library)))
}
