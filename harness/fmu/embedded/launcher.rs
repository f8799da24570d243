//! The program of an FMU that the Python package exported. There the bench is a library, which
//! this loads and calls.
#![allow(unsafe_code, reason = "loads a library")]

#[cfg(target_os = "linux")]
fn main() -> std::process::ExitCode {
    use std::ffi::{CStr, CString, c_char, c_int, c_void};
    use std::os::unix::ffi::OsStringExt;

    const RTLD_NOW: c_int = 2;
    type Serve = unsafe extern "C" fn(resources: *const c_char) -> u8;
    unsafe extern "C" {
        fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
        fn dlsym(library: *mut c_void, name: *const c_char) -> Option<Serve>;
        fn dlerror() -> *const c_char;
    }

    let resources = std::env::args_os().nth(2).unwrap_or_default().into_vec();
    let [resources, library] = [&b""[..], b"/brakebench.so"].map(|ending| {
        CString::new([&resources, ending].concat()).expect("an argument holds no zero")
    });
    // SAFETY: all arguments are C strings, the function has this type, and each failure leaves a message.
    unsafe {
        let library = dlopen(library.as_ptr(), RTLD_NOW);
        if !library.is_null()
            && let Some(serve) = dlsym(library, c"brakebench_serve_fmu".as_ptr())
        {
            return serve(resources.as_ptr()).into();
        }
        eprintln!("{}", CStr::from_ptr(dlerror()).to_string_lossy());
    }
    std::process::ExitCode::FAILURE
}

#[cfg(not(target_os = "linux"))]
fn main() {}
