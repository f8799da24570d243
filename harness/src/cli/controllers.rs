//! Finds the controller that `--controller` names, and is the worker that isolates it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use brakebench_reference::Reference;
use brakebench_scenarios::FmuMap;
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_text::{Error, did_you_mean};
use clap::Args;

use super::{CommandError, Exit, Running, project};

/// Makes the controller that a user's own program was built around.
pub type Make = Box<dyn Fn() -> Box<dyn brakebench_interface::Software> + Send + Sync>;

pub static OWN: OnceLock<Make> = OnceLock::new();

#[derive(Args)]
pub struct WorkerArguments {
    /// A library or the folder of an unpacked FMU; without one, the program's own controller
    library: Option<PathBuf>,
}

/// What to type to start this program.
pub fn program() -> String {
    let own = std::env::args_os().next().filter(|_| OWN.get().is_some());
    own.map_or("brakebench".into(), |name| name.display().to_string())
}

/// The files that make up the controller `name`, that one first.
pub fn controller_files(name: &str) -> Vec<PathBuf> {
    if ["reference", "none"].contains(&name) {
        return Vec::new();
    }
    let map = Some(FmuMap::beside(Path::new(name))).filter(|map| map.is_file());
    [name.into()].into_iter().chain(map).collect()
}

pub fn load(name: Option<&str>) -> Result<Box<dyn Ecu>, CommandError> {
    let files = &Running::current().call.controller_files;
    match name.map(|name| files.get(name).map_or(name, String::as_str)) {
        None if OWN.get().is_some() => isolate(None),
        None if let Some(file) = project::file() => Err(CommandError::usage(format!(
            "`--controller` is required inside a project ({}); give your library, `reference` or `none`",
            file.display()
        ))),
        None | Some("reference") => Ok(Box::new(Reference)),
        Some("none") => Ok(Box::new(OpenLoop)),
        Some(name) => match Path::new(name) {
            path if path.is_file() => isolate(Some(path)),
            path if path.exists() => Err(Error::in_file(
                path,
                "is not a file; give the controller's shared library or FMU",
            )
            .into()),
            path if path.extension().is_some() || path.components().count() > 1 => Err(
                Error::in_file(path, "the controller's library is missing: no such file").into(),
            ),
            _ => Err(CommandError::usage(format!(
                "there is no controller `{name}`: no such file, and not `reference` or `none`{}",
                did_you_mean(name, ["reference", "none"])
            ))),
        },
    }
}

#[cfg(unix)]
fn isolate(library: Option<&Path>) -> Result<Box<dyn Ecu>, CommandError> {
    use std::time::Duration;

    use brakebench_loaders::Unpacked;
    use brakebench_sim::exec::{Isolated, LoadError, Workers};

    const PATIENCE: &str = "BRAKEBENCH_HANG_S";

    let program = std::env::current_exe()
        .map_err(|cause| CommandError::Incomplete(format!("cannot find this program: {cause}")))?;
    let (named, fmu) = (library, library.filter(|path| Unpacked::is_named(path)));
    let fmu = fmu.map(Unpacked::new).transpose()?;
    let library = fmu.as_ref().map(Unpacked::folder).or(library);
    let launcher = Running::current().call.launcher.clone();
    let is_python = |path: &&Path| {
        path.extension()
            .is_some_and(|end| end == "py" || end == "pickle")
    };
    if let Some(path) = library.filter(is_python).filter(|_| launcher.is_none()) {
        return Err(
            Error::in_file(path, "a controller in Python needs `python -m brakebench`").into(),
        );
    }
    let mut workers = Workers::new(launcher.unwrap_or_else(|| vec![program.clone().into()]));
    workers.command.extend(["worker".into(), "--".into()]);
    workers.command.extend(library.map(Into::into));
    if let Some(text) = std::env::var_os(PATIENCE) {
        let seconds = text.to_str().and_then(|text| text.trim().parse().ok());
        workers.patience = (seconds.filter(|seconds| (0.1..=1e6).contains(seconds)))
            .map(Duration::from_secs_f64)
            .ok_or_else(|| {
                CommandError::usage(format!("{PATIENCE} must be from 0.1 to 1000000"))
            })?;
    }
    let path = named.unwrap_or(&program);
    match Isolated::load(workers) {
        Ok(software) => Ok(Box::new(software.holding(fmu))),
        Err(LoadError::Invalid(cause)) => Err(Error::in_file(path, cause).into()),
        Err(failure) => Err(CommandError::Incomplete(format!(
            "{}: {failure}",
            path.display()
        ))),
    }
}

#[cfg(unix)]
pub fn worker(arguments: &WorkerArguments) -> Result<Exit, CommandError> {
    // Whatever keeps it from being read, each job reports.
    let hashed =
        |path| brakebench_loaders::FileHash::of(&std::fs::File::open(path).ok()?, None).ok();
    let known = arguments.library.as_ref().and_then(hashed);
    let folder = arguments.library.as_deref().filter(|path| path.is_dir());
    let fmu = folder.map(brakebench_loaders::Fmu::read);
    let error = brakebench_sim::exec::serve(|| match (&arguments.library, OWN.get()) {
        _ if let Some(fmu) = &fmu => fmu.as_ref()?.load(),
        (Some(path), _) => Ok(Box::new(brakebench_loaders::Library::open(path, known)?)),
        (None, Some(make)) => Ok(make()),
        (None, None) => Err("no controller was named".into()),
    });
    Err(CommandError::usage(error.to_string()))
}

#[cfg(not(unix))]
const NEEDS_UNIX: &str = "your own controller can be tested on Unix only; on Windows, use WSL";

#[cfg(not(unix))]
fn isolate(_library: Option<&Path>) -> Result<Box<dyn Ecu>, CommandError> {
    Err(CommandError::usage(NEEDS_UNIX))
}

#[cfg(not(unix))]
pub fn worker(_arguments: &WorkerArguments) -> Result<Exit, CommandError> {
    Err(CommandError::usage(NEEDS_UNIX))
}
