//! The code that an FMU carries.

use std::io;
use std::path::PathBuf;

use crate::elf::Elf;
use crate::wire::{LOADER, PROGRAM};

/// The FMI functions. It is empty if the bench was built for a system where it cannot export.
pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library"));
const LAUNCHER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/launcher"));
/// What the launcher loads.
const MODULE: &str = "brakebench.so";

/// What the running bench is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bench {
    /// A program that answers [`SERVE_COMMAND`](crate::SERVE_COMMAND) with [`serve`](crate::serve).
    Program,
    /// A module of Python, whose C function `brakebench_serve_fmu` does so.
    PythonModule,
}

impl Bench {
    /// A copy of it, as files among an FMU's resources.
    pub(crate) fn resources(self) -> io::Result<Vec<(&'static str, Vec<u8>)>> {
        let unknown = || io::Error::other("the bench's own file is of an unknown kind");
        let mut files = Vec::new();
        let program = Elf(match self {
            Self::Program => std::fs::read("/proc/self/exe")?,
            Self::PythonModule => {
                // Serving calls nothing of Python's, so the FMU needs no interpreter.
                let module = Elf(std::fs::read(own_module().ok_or_else(unknown)?)?);
                let module = module.doing_without(&["Py", "_Py"]).and_then(Elf::stripped);
                files.push((MODULE, module.ok_or_else(unknown)?));
                LAUNCHER.into()
            }
        });
        files.push((LOADER, program.loader().ok_or_else(unknown)?));
        files.push((PROGRAM, program.stripped().ok_or_else(unknown)?));
        Ok(files)
    }
}

/// The file that this code was loaded from.
fn own_module() -> Option<PathBuf> {
    let address = own_module as *const () as usize;
    let maps = std::fs::read("/proc/self/maps").ok()?;
    String::from_utf8_lossy(&maps).lines().find_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let [start, end] = [start, end].map(|hex| usize::from_str_radix(hex, 16).ok());
        let path = &line[line.find('/')?..];
        (start?..end?).contains(&address).then(|| path.into())
    })
}
