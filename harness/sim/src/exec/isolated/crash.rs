//! Where in the controller's source a job crashed, and what a sanitizer said about it.
#![allow(unsafe_code, reason = "handles signals")]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use brakebench_loaders::{Lent, offset_in_library};

use super::link::Shared;

const FATAL: [c_int; 6] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGABRT,
    libc::SIGTRAP,
];
const MOST_FRAMES: usize = 32;
/// The handler's own frame and the system's come before the instruction that failed.
const FAILED_FRAME: usize = 2;

static SHARED: OnceLock<&Shared> = OnceLock::new();

/// What a dying job leaves for the bench.
#[derive(Clone, Copy, Default)]
pub struct CrashSite {
    /// The innermost of the controller's own instructions, from the start of its library.
    pub offset: Option<u64>,
    /// The memory that it went beyond.
    pub overrun: Option<Lent>,
}

/// Makes every job of this worker note its crash in `shared`.
pub fn note_crashes(shared: &'static Shared) {
    SHARED.get_or_init(|| shared);
    // SAFETY: the handler has the signature that `SA_SIGINFO` asks for. The first backtrace loads
    // a library, which a handler must not do.
    unsafe {
        libc::backtrace([std::ptr::null_mut()].as_mut_ptr(), 1);
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = note as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
        for signal in FATAL {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

extern "C" fn note(signal: c_int, cause: *mut libc::siginfo_t, _: *mut c_void) {
    let mut frames = [std::ptr::null_mut(); MOST_FRAMES];
    // SAFETY: the buffer has that length, and the system passes a valid `cause`.
    let (count, address) = unsafe {
        (
            libc::backtrace(frames.as_mut_ptr(), MOST_FRAMES as c_int),
            (*cause).si_addr(),
        )
    };
    // A caller's frame points just past its call.
    let mut frames = frames.iter().take(count as usize).enumerate();
    let offset = frames.find_map(|(depth, frame)| {
        offset_in_library(
            frame
                .addr()
                .checked_sub(usize::from(depth > FAILED_FRAME))?,
        )
    });
    let overrun =
        Lent::around(address.addr()).filter(|_| [libc::SIGSEGV, libc::SIGBUS].contains(&signal));
    if let Some(shared) = SHARED.get() {
        shared.note_crash(CrashSite {
            offset: offset.map(|offset| offset as u64),
            overrun,
        });
    }
    // SAFETY: it takes no pointers. The default action is back in force, and ends the process.
    unsafe { libc::raise(signal) };
}

/// `controller.c:88`, if `library` was built with `-g` and the compiler's `addr2line` is installed.
pub fn source_line(library: &Path, offset: u64) -> Option<String> {
    let asked = Command::new("addr2line")
        .arg("-e")
        .arg(library)
        .arg(format!("{offset:#x}"))
        .output();
    let printed = String::from_utf8(asked.ok()?.stdout).ok()?;
    let (file, line) = printed
        .split(" (discriminator")
        .next()?
        .trim()
        .rsplit_once(':')?;
    let line: u32 = line.parse().ok().filter(|&line| line > 0)?;
    let (file, here) = (Path::new(file), std::env::current_dir().ok()?);
    Some(format!(
        "{}:{line}",
        file.strip_prefix(here).unwrap_or(file).display()
    ))
}

/// What a worker with a sanitizer prints. The bench reads it before it passes it on.
pub struct SanitizerLog {
    pub file: File,
    /// What the sanitizer found, and where if it says so.
    pub finding: Option<(String, Option<String>)>,
}

impl SanitizerLog {
    /// Call it while the worker waits.
    pub fn pass_on(&mut self) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.file.rewind()?;
        self.file.read_to_end(&mut bytes)?;
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.finding = String::from_utf8_lossy(&bytes).lines().find_map(finding_in);
        io::stderr().write_all(&bytes)
    }
}

fn finding_in(line: &str) -> Option<(String, Option<String>)> {
    if let Some((place, what)) = line.split_once(": runtime error: ") {
        // An address differs from run to run.
        let words = Vec::from_iter(what.split(' ').filter(|word| !word.starts_with("0x")));
        let place = place
            .rsplit_once(':')
            .map(|(without_column, _)| without_column.to_owned());
        return Some((format!("UBSan: {}", words.join(" ")), place));
    }
    let kind = line
        .split_once("SUMMARY: AddressSanitizer: ")?
        .1
        .split(' ')
        .next()?;
    Some((format!("AddressSanitizer: {kind}"), None))
}
