//! The bench's commands, done in the interpreter's process.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use brakebench::__python::{self as command_line, Terminal};
use brakebench_analysis::commands::{
    self, CommandError, Context, Exit, Request, Response, ShowRequest, SweepRequest,
};
use brakebench_scenarios::{Loaded, Project};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::cluster::Dask;
use crate::keywords::Arguments;
use crate::{InputError, RunError};

/// How often Python may handle a signal such as Ctrl-C.
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);
/// What a program's main thread has, so that input nests as deeply here as there.
const STACK_BYTES: usize = 8 << 20;

fn raised(error: impl Into<CommandError>) -> PyErr {
    let error = error.into();
    match error.exit() {
        Exit::Incomplete => RunError::new_err(error.to_string()),
        _ => InputError::new_err(error.to_string()),
    }
}

/// What starts a worker.
fn launcher(py: Python<'_>) -> PyResult<Vec<OsString>> {
    let interpreter = py.import("sys")?.getattr("executable")?.extract()?;
    // Unbuffered, as a job ends without Python's exit; and blind to files in the working folder.
    let options = ["-u", "-P", "-m", "brakebench"].map(OsString::from);
    Ok([interpreter].into_iter().chain(options).collect())
}

/// The context of a command that prints nothing, in the project of the working folder.
fn silent_context(py: Python<'_>) -> PyResult<Context> {
    Ok(Context {
        project: Project::find().map_err(raised)?,
        ..command_line::context(launcher(py)?, &Terminal::capturing())
    })
}

/// Does `work` on another thread, while this one waits without the GIL and heeds signals.
fn perform<T: Send>(
    py: Python<'_>,
    context: &Context,
    work: impl FnOnce() -> Result<T, CommandError> + Send,
) -> PyResult<T> {
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, move || _ = sender.send(work()))?;
            loop {
                match receiver.recv_timeout(SIGNAL_PERIOD) {
                    Ok(result) => return result.map_err(raised),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| context.interrupt.request())?,
                    Err(_) => return Err(RunError::new_err("the bench panicked")),
                }
            }
        })
    })
}

/// Does a command. Returns its exit code, and what the command line would have printed.
///
/// The keywords fill the fields of its `Context` that have their names. A `cluster` makes the runs
/// of a calibration.
#[pyfunction]
#[pyo3(signature = (
    command, positional, options, *,
    controller_files = None, temporary_out = None, parcel = None, sweep_command = None,
    cluster = None,
))]
#[allow(clippy::too_many_arguments, reason = "Python names them")]
pub fn execute(
    command: &str,
    positional: Vec<String>,
    options: &Bound<'_, PyDict>,
    controller_files: Option<HashMap<String, String>>,
    temporary_out: Option<PathBuf>,
    parcel: Option<&str>,
    sweep_command: Option<String>,
    cluster: Option<Py<PyAny>>,
) -> PyResult<(i32, String)> {
    let py = options.py();
    let arguments = Arguments {
        name: command,
        positional,
        keywords: options,
    };
    let request = arguments.request()?;
    let mut terminal = Terminal::capturing();
    terminal.names_report = temporary_out.is_none();
    // A cluster's workers may all share one terminal.
    terminal.shows_progress = parcel.is_none();
    let mut context = Context {
        parcel: parcel
            .map(serde_json::from_str)
            .transpose()
            .map_err(|cause| {
                InputError::new_err(format!("the scenario that was sent is damaged: {cause}"))
            })?,
        temporary_out,
        sweep_command,
        ..command_line::context(launcher(py)?, &terminal)
    };
    context.controllers.files = controller_files.unwrap_or_default();
    if request.uses_project() && parcel.is_none() {
        context.project = Project::find().map_err(raised)?;
    }
    let cluster = cluster.map(Dask);
    let response = perform(py, &context, || match (&request, &cluster) {
        (Request::Calibrate(request), Some(cluster)) => context.supervise(|| {
            let calibrated = commands::calibrate_on(Some(cluster), request, &context)?;
            Ok(Response::Calibrate(calibrated.into()))
        }),
        _ => request.execute(&context),
    })?;
    terminal.response(&response).map_err(raised)?;
    Ok((response.exit() as i32, terminal.text()))
}

/// Checks a sweep. Returns its parcel for other machines, its number of runs and its command.
#[pyfunction]
pub fn pack_sweep(
    target: String,
    options: &Bound<'_, PyDict>,
    controller_files: HashMap<String, String>,
) -> PyResult<(String, u64, String)> {
    let arguments = Arguments {
        name: "sweep",
        positional: vec![target],
        keywords: options,
    };
    let request: SweepRequest = arguments.read(&["target"])?;
    let mut context = silent_context(options.py())?;
    context.controllers.files = controller_files;
    let packed = perform(options.py(), &context, || {
        context.supervise(|| commands::pack_sweep(&request, &context))
    })?;
    let parcel = serde_json::to_string(&packed.parcel)
        .map_err(|cause| InputError::new_err(format!("cannot send the scenario: {cause}")))?;
    Ok((parcel, packed.runs, packed.command))
}

/// Makes a worker's part of a calibration's runs with the `controller`, a name or a file.
#[pyfunction]
pub fn run_trials(
    py: Python<'_>,
    controller: &str,
    goal: &str,
    runs: Vec<String>,
) -> PyResult<Vec<String>> {
    let context = command_line::context(launcher(py)?, &Terminal::capturing());
    perform(py, &context, || {
        context.supervise(|| commands::run_trials(controller, goal, &runs, &context))
    })
}

/// The scenario for the class `name`, which is stepped by hand.
pub fn load(name: &str, target: String, options: &Bound<'_, PyDict>) -> PyResult<Loaded> {
    let arguments = Arguments {
        name,
        positional: vec![target],
        keywords: options,
    };
    let request: ShowRequest = arguments.read(&["target"])?;
    let context = silent_context(options.py())?;
    let loaded = perform(options.py(), &context, || {
        context.supervise(|| commands::show(&request, &context))
    })?;
    brakebench_scenarios::check_settings_act(std::slice::from_ref(&loaded)).map_err(raised)?;
    Ok(loaded)
}

/// Is the command line, on this thread. Returns the exit code.
#[pyfunction]
#[pyo3(name = "main")]
pub fn command_line_main(py: Python<'_>, words: Vec<OsString>) -> PyResult<i32> {
    let launcher = launcher(py)?;
    Ok(py.detach(|| command_line::main(words, launcher)) as i32)
}

/// The files that make up a controller, the one that is named first.
#[pyfunction]
pub fn controller_files(name: &str) -> Vec<PathBuf> {
    commands::controller_files(name)
}
