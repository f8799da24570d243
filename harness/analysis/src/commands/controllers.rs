//! Finds the controller that `--controller` names.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use brakebench_link::Address;
use brakebench_scenarios::{FmuMap, Project};
use brakebench_sim::ecu::{Ecu, OpenLoop};
use brakebench_sim::exec::DEFAULT_PATIENCE;
use brakebench_text::{Error, did_you_mean};

use super::{CommandError, remote};

pub(super) const REFERENCE: &str = "reference";
pub(super) const NONE: &str = "none";
/// The names that stand for no file.
pub(super) const BUILT_IN: [&str; 2] = [REFERENCE, NONE];

/// What the names of controllers stand for, and how their workers start.
pub struct Controllers {
    /// Makes the controller called `reference`.
    pub reference: fn() -> Box<dyn Ecu>,
    /// Whether this program was built around a controller, which is then the default. Its workers
    /// must serve that one when they are given no file.
    pub is_built_around_one: bool,
    /// What starts the wheel's `brakebench` command, whose workers also take controllers in
    /// Python. Without it, this program is its own worker.
    pub python_launcher: Option<Vec<OsString>>,
    /// The file to load for a controller's name, where that is not the name itself.
    pub files: HashMap<String, String>,
}

/// The files that make up the controller `name`, that one first.
pub fn controller_files(name: &str) -> Vec<PathBuf> {
    if BUILT_IN.contains(&name) || Address::is_named(name) {
        return Vec::new();
    }
    let map = Some(FmuMap::beside(Path::new(name))).filter(|map| map.is_file());
    [name.into()].into_iter().chain(map).collect()
}

/// How long a controller may take over one call.
pub(super) fn patience() -> Result<Duration, CommandError> {
    const PATIENCE: &str = "BRAKEBENCH_HANG_S";
    let Some(text) = std::env::var_os(PATIENCE) else {
        return Ok(DEFAULT_PATIENCE);
    };
    let seconds = text.to_str().and_then(|text| text.trim().parse().ok());
    (seconds.filter(|seconds| (0.1..=1e6).contains(seconds)))
        .map(Duration::from_secs_f64)
        .ok_or_else(|| CommandError::usage(format!("{PATIENCE} must be from 0.1 to 1000000")))
}

impl Controllers {
    /// Those of the `brakebench` program itself.
    pub fn new(reference: fn() -> Box<dyn Ecu>) -> Self {
        Self {
            reference,
            is_built_around_one: false,
            python_launcher: None,
            files: HashMap::new(),
        }
    }

    pub(super) fn load(
        &self,
        name: Option<&str>,
        project: Option<&Project>,
    ) -> Result<Box<dyn Ecu>, CommandError> {
        match name.map(|name| self.files.get(name).map_or(name, String::as_str)) {
            None if self.is_built_around_one => self.isolate(None, Vec::new()),
            None if let Some(project) = project => Err(CommandError::usage(format!(
                "`--controller` is required inside a project ({}); give your library, `reference` or `none`",
                project.file.display()
            ))),
            None | Some(REFERENCE) => Ok((self.reference)()),
            Some(NONE) => Ok(Box::new(OpenLoop)),
            Some(name) if Address::is_named(name) => remote::connect(name, None),
            Some(name) => match Path::new(name) {
                path if path.is_file() => self.isolate(Some(path), Vec::new()),
                path if path.exists() => Err(Error::in_file(
                    path,
                    "is not a file; give the controller's shared library or FMU, or `serial:` before a port",
                )
                .into()),
                path if path.extension().is_some() || path.components().count() > 1 => Err(
                    Error::in_file(path, "the controller's library is missing: no such file")
                        .into(),
                ),
                _ => Err(CommandError::usage(format!(
                    "there is no controller `{name}`: no such file, and not `reference` or `none`{}",
                    did_you_mean(name, BUILT_IN)
                ))),
            },
        }
    }

    /// The controller in the file `named`, or else this program's, in workers with a further `environment`.
    #[cfg(unix)]
    pub(super) fn isolate(
        &self,
        named: Option<&Path>,
        environment: Vec<(OsString, OsString)>,
    ) -> Result<Box<dyn Ecu>, CommandError> {
        use brakebench_loaders::{Instrumented, Unpacked};
        use brakebench_sim::exec::{Isolated, LoadError, Workers};

        let program = std::env::current_exe().map_err(|cause| {
            CommandError::Incomplete(format!("cannot find this program: {cause}"))
        })?;
        let fmu = named.filter(|path| Unpacked::is_named(path));
        let fmu = fmu.map(Unpacked::new).transpose()?;
        let library = fmu.as_ref().map(Unpacked::folder).or(named);
        let launcher = self.python_launcher.clone();
        let is_python = |path: &&Path| {
            path.extension()
                .is_some_and(|end| end == "py" || end == "pickle")
        };
        if let Some(path) = library.filter(is_python).filter(|_| launcher.is_none()) {
            let cause = "a controller in Python needs `python -m brakebench`";
            return Err(Error::in_file(path, cause).into());
        }
        let mut workers = Workers::new(launcher.unwrap_or_else(|| vec![program.clone().into()]));
        workers.command.extend(["worker".into(), "--".into()]);
        workers.command.extend(library.map(Into::into));
        if let Some(path) = named.filter(|path| fmu.is_none() && !is_python(path)) {
            // Whatever keeps it from being read, the worker reports.
            let needed = Instrumented::read(path)
                .map_or(Ok(Vec::new()), |built| built.sanitizer_environment());
            workers.environment = needed.map_err(|cause| Error::in_file(path, cause))?;
            (workers.has_sanitizer, workers.library) =
                (!workers.environment.is_empty(), Some(path.into()));
        }
        workers.environment.extend(environment);
        workers.patience = patience()?;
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

    #[cfg(not(unix))]
    pub(super) fn isolate(
        &self,
        _: Option<&Path>,
        _: Vec<(OsString, OsString)>,
    ) -> Result<Box<dyn Ecu>, CommandError> {
        Err(CommandError::usage(
            "your own controller can be tested on Unix only; on Windows, use WSL",
        ))
    }
}
