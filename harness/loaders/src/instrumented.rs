//! What a library was built with that its process must be set up for: sanitizers, or coverage counters.

use std::env::var_os;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

pub(crate) const PRELOAD: &str = "LD_PRELOAD";
/// Each sanitizer's variable, and our options, which override the user's own. A finding must
/// end the run. Leaks are not looked for, as nothing is freed at the end of a run.
const OPTIONS: [(&str, &str); 2] = [
    (
        "ASAN_OPTIONS",
        "abort_on_error=1:detect_leaks=0:detect_odr_violation=0",
    ),
    ("UBSAN_OPTIONS", "halt_on_error=1:abort_on_error=1"),
];

/// The names that a library holds, which tell how it was built.
pub struct Instrumented(Vec<u8>);

/// Who counts how often each line runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counters {
    /// GCC's `--coverage`.
    Gcov,
    /// Clang's `-fcoverage-mapping`.
    Llvm,
}

impl Instrumented {
    /// Reads the library at `path`.
    pub fn read(path: &Path) -> io::Result<Self> {
        std::fs::read(path).map(Self)
    }

    fn name(&self, start: &str) -> Option<&str> {
        let found =
            (self.0.split(|&byte| byte == 0)).find(|name| name.starts_with(start.as_bytes()));
        str::from_utf8(found?).ok()
    }

    /// The major version of clang, if that compiled it.
    fn clang_version(&self) -> Option<&str> {
        const MARK: &str = "clang version ";
        let place = self
            .0
            .windows(MARK.len())
            .position(|bytes| bytes == MARK.as_bytes())?;
        str::from_utf8(
            self.0[place + MARK.len()..]
                .split(|&byte| byte == b'.')
                .next()?,
        )
        .ok()
    }

    /// The program `name` of the compiler that built it: with that version's suffix, if there is such a one.
    pub fn tool(&self, name: &str) -> Command {
        let of_gcc = || self.name("GCC: (")?.rsplit(") ").next()?.split('.').next();
        let version = if name == "gcov" {
            of_gcc()
        } else {
            self.clang_version()
        };
        let versioned = version.map(|version| format!("{name}-{version}"));
        let exists = |program: &String| Command::new(program).arg("--version").output().is_ok();
        Command::new(versioned.filter(exists).unwrap_or(name.into()))
    }

    /// The counters that the compiler's own tools can read, if it has any.
    pub fn counters(&self) -> Option<Counters> {
        // Clang's imitation of gcov has a format that `gcov` does not read.
        let of_gcc = (self.name("GCOV_PREFIX")).filter(|_| self.name("llvm_gcda_").is_none());
        (self.name("__llvm_covmap").map(|_| Counters::Llvm)).or(of_gcc.map(|_| Counters::Gcov))
    }

    /// The variables that a process needs to load it. There are none unless it has a sanitizer.
    pub fn sanitizer_environment(&self) -> Result<Vec<(OsString, OsString)>, String> {
        let checks_addresses = self.name("__asan_init").is_some();
        if !checks_addresses && self.name("__ubsan_handle_").is_none() {
            return Ok(Vec::new());
        }
        // GCC's libraries name their runtime. That of AddressSanitizer must still be loaded first.
        let runtime = match (self.name("libasan.so"), self.name("libubsan.so")) {
            (Some(name), _) => Some(name.to_owned()),
            (None, Some(_)) => None,
            (None, None) => Some(self.clang_runtime(if checks_addresses {
                "asan"
            } else {
                "ubsan_standalone"
            })?),
        };
        let joined = |name: &str, parts: Vec<Option<OsString>>| {
            let parts = Vec::from_iter(parts.into_iter().flatten());
            (name.into(), parts.join(":".as_ref()))
        };
        // The last option counts, and the first library.
        let options =
            OPTIONS.map(|(name, ours)| joined(name, vec![var_os(name), Some(ours.into())]));
        // AddressSanitizer looks for the C++ library's `throw` only as it starts.
        let of_cpp = self.name("libstdc++.so").map(OsString::from);
        let preload = runtime
            .map(|runtime| joined(PRELOAD, vec![Some(runtime.into()), of_cpp, var_os(PRELOAD)]));
        Ok(options.into_iter().chain(preload).collect())
    }

    /// Whether this process was started with the [`sanitizer_environment`](Self::sanitizer_environment).
    pub fn is_set_up() -> bool {
        let is_set = |&(name, ours): &(&str, &str)| {
            var_os(name).is_some_and(|own| own.to_string_lossy().ends_with(ours))
        };
        OPTIONS.iter().all(is_set)
    }

    fn clang_runtime(&self, sanitizer: &str) -> Result<String, String> {
        let find = |suffix: String| {
            let asked = self
                .tool("clang")
                .arg(format!(
                    "-print-file-name=libclang_rt.{sanitizer}{suffix}.so"
                ))
                .output();
            let path = String::from_utf8(asked.ok()?.stdout)
                .ok()?
                .trim()
                .to_owned();
            Path::new(&path).is_absolute().then_some(path)
        };
        let suffixes = [format!("-{}", std::env::consts::ARCH), String::new()];
        (suffixes.into_iter().find_map(find)).ok_or_else(|| {
            format!("it was built with a sanitizer, but clang does not find the runtime libclang_rt.{sanitizer}")
        })
    }
}
