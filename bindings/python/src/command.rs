//! The command line's commands, done in the interpreter's process.

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use brakebench::cli::{self, CommandError, Exit};
use pyo3::prelude::*;

use crate::{InputError, RunError};

/// How often Python may handle a signal such as Ctrl-C.
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);
/// What a program's main thread has, so that input nests as deeply here as there.
const STACK_BYTES: usize = 8 << 20;

/// A command line, and what Python adds to it.
#[pyclass(frozen, module = "brakebench._core")]
pub struct Call {
    words: Vec<OsString>,
    recorded: Option<Vec<OsString>>,
    controller_files: HashMap<String, String>,
    parcel: Option<String>,
}

fn raised(stop: CommandError) -> PyErr {
    let message = stop.to_string();
    let message = message.trim_start_matches("error: ").trim_end().to_owned();
    match stop.exit() {
        Exit::Incomplete => RunError::new_err(message),
        _ => InputError::new_err(message),
    }
}

impl Call {
    fn for_library(&self, py: Python<'_>) -> PyResult<cli::Call> {
        let interpreter = py.import("sys")?.getattr("executable")?.extract()?;
        // Unbuffered, as a job ends without Python's exit; and blind to files in the working folder.
        let options = ["-u", "-P", "-m", "brakebench"].map(OsString::from);
        let parcel = self.parcel.as_deref().map(serde_json::from_str).transpose();
        Ok(cli::Call {
            words: self.words.clone(),
            recorded: self.recorded.clone(),
            launcher: Some([interpreter].into_iter().chain(options).collect()),
            controller_files: self.controller_files.clone(),
            parcel: parcel.map_err(|cause| {
                InputError::new_err(format!("the scenario that was sent is damaged: {cause}"))
            })?,
            ..cli::Call::default()
        })
    }

    /// Does `work` on another thread, while this one waits without the GIL and heeds signals.
    pub fn perform<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(cli::Call) -> Result<T, CommandError> + Send,
    ) -> PyResult<T> {
        let call = self.for_library(py)?;
        let interrupt = call.interrupt.clone();
        py.detach(|| {
            std::thread::scope(|scope| {
                let (sender, receiver) = channel();
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                thread.spawn_scoped(scope, move || _ = sender.send(work(call)))?;
                loop {
                    match receiver.recv_timeout(SIGNAL_PERIOD) {
                        Ok(result) => return result.map_err(raised),
                        Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                            .inspect_err(|_| interrupt.request())?,
                        Err(_) => return Err(RunError::new_err("the bench panicked")),
                    }
                }
            })
        })
    }
}

#[pymethods]
impl Call {
    #[new]
    #[pyo3(signature = (words, *, recorded = None, controller_files = None, parcel = None))]
    fn new(
        words: Vec<OsString>,
        recorded: Option<Vec<OsString>>,
        controller_files: Option<HashMap<String, String>>,
        parcel: Option<String>,
    ) -> Self {
        Self {
            words,
            recorded,
            controller_files: controller_files.unwrap_or_default(),
            parcel,
        }
    }

    /// Is the command line, on this thread. Returns the exit code.
    fn print(&self, py: Python<'_>) -> PyResult<i32> {
        let call = self.for_library(py)?;
        Ok(py.detach(|| call.print()) as i32)
    }

    /// Returns the exit code, and what the command line would have printed.
    fn capture(&self, py: Python<'_>) -> PyResult<(i32, String)> {
        let (exit, text) = self.perform(py, cli::Call::capture)?;
        Ok((exit as i32, text))
    }

    /// Checks a sweep. Returns its parcel for other machines, and its number of runs.
    fn pack(&self, py: Python<'_>) -> PyResult<(String, u64)> {
        let (parcel, runs) = self.perform(py, cli::Call::pack)?;
        let unsendable = |cause| InputError::new_err(format!("cannot send the scenario: {cause}"));
        Ok((serde_json::to_string(&parcel).map_err(unsendable)?, runs))
    }
}

/// The files that make up a controller, the one that is named first.
#[pyfunction]
pub fn controller_files(name: &str) -> Vec<std::path::PathBuf> {
    cli::controller_files(name)
}
