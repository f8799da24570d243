//! `run --debug`: one run in this very process, so that a debugger sees the controller's code.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use brakebench_analysis::commands::{
    CommandError, Context, DebuggedRun, Exit, RunRequest, StopAt, debugged_run,
};
use brakebench_interface::{Clock, Software};
use brakebench_loaders::{Fmu, Instrumented, Library, Unpacked};
use brakebench_reference::Reference;
use brakebench_reports::Verdict;
use brakebench_sim::ecu::OpenLoop;
use brakebench_sim::exec::drive;
use brakebench_sim::run::Recorder;
use brakebench_text::Error;

use super::terminal::Terminal;
use super::worker::Make;

/// Names the debugger to start, or is `none`.
const DEBUGGER: &str = "BRAKEBENCH_DEBUGGER";

/// Does the run under the debugger that this process has, or else starts again under one.
pub fn debug(
    request: &RunRequest,
    stop_at: Option<StopAt>,
    context: &Context,
    own: Option<Make<'_>>,
    terminal: &Terminal,
) -> Result<Exit, CommandError> {
    let named = request.options.controller.as_deref();
    let path = named.map(Path::new).filter(|path| path.is_file());
    if context.controllers.python_launcher.is_some() {
        return Err(CommandError::usage(
            "`--debug` needs the program `brakebench`, and not the Python package",
        ));
    }
    // Bad input is told before a debugger starts.
    let DebuggedRun { run, stop_s } = debugged_run(request, stop_at, context)?;
    let chosen = std::env::var(DEBUGGER).ok();
    if !is_traced() && chosen.as_deref() != Some("none") {
        return Err(start_debugger(chosen, path, stop_at.is_some()));
    }
    let sanitizers = sanitizer_environment(path);
    if !sanitizers.is_empty() && !Instrumented::is_set_up() {
        // The user's own debugger follows into the new start.
        let mut again = Command::new(std::env::current_exe().unwrap_or_default());
        let error = again
            .args(std::env::args_os().skip(1))
            .envs(sanitizers)
            .exec();
        return Err(CommandError::Incomplete(format!(
            "cannot load the sanitizer: {error}"
        )));
    }

    let fmu = path
        .filter(|path| Unpacked::is_named(path))
        .map(Unpacked::new)
        .transpose()?;
    let software: Box<dyn Software> = match (path, &fmu, own) {
        (Some(path), Some(fmu), _) => (Fmu::read(fmu.folder()).and_then(|fmu| fmu.load()))
            .map_err(|cause| Error::in_file(path, cause))?,
        (Some(path), ..) => {
            Box::new(Library::open(path, None).map_err(|cause| Error::in_file(path, cause))?)
        }
        (.., Some(make)) if named.is_none() => make(),
        _ if named == Some("none") => Box::new(OpenLoop),
        _ => Box::new(Reference),
    };
    let period_us = i64::from(software.describe().period_us);
    let stop_tick = stop_s.map(|time_s| (Clock::micros(time_s) + period_us - 1) / period_us);
    let before_tick = |tick| {
        if Some(tick) == stop_tick {
            let time_s = brakebench_interface::seconds(tick * period_us);
            terminal.line(&format!(
                "Stopping before the controller's step at {time_s} s (tick {tick}, seed {}).",
                run.scenario.seed
            ));
            stop_here();
        }
    };
    let mut recorder = Recorder::new(&run, software.describe());
    let ending = drive(&software, &run, before_tick, |row| recorder.record(row));
    let outcome = recorder.finish(ending);
    outcome
        .complaints()
        .iter()
        .for_each(|complaint| terminal.line(complaint));
    if stop_s.is_some_and(|time_s| time_s > outcome.simulated_s) && outcome.error().is_none() {
        terminal.line("The time of `--stop-at` was not reached.");
    }
    terminal.line(&format!(
        "The run ended after {} s: {}. No report was written.",
        outcome.simulated_s,
        outcome.verdict()
    ));
    Ok(match outcome.verdict_if_checked() {
        Verdict::Pass => Exit::Passed,
        Verdict::Error => Exit::Incomplete,
        _ => Exit::Failed,
    })
}

/// Only Linux tells. Elsewhere a user who starts the debugger sets the variable to `none`.
fn is_traced() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let tracer = status
        .lines()
        .find_map(|line| line.strip_prefix("TracerPid:"));
    tracer.is_some_and(|process| process.trim() != "0")
}

/// As a breakpoint does.
#[allow(unsafe_code, reason = "raises a signal")]
fn stop_here() {
    // SAFETY: it takes no pointers.
    unsafe { libc::raise(libc::SIGTRAP) };
}

/// The controller has been loaded once, so nothing here can fail.
fn sanitizer_environment(library: Option<&Path>) -> Vec<(OsString, OsString)> {
    let built = library.and_then(|path| Instrumented::read(path).ok());
    built
        .and_then(|built| built.sanitizer_environment().ok())
        .unwrap_or_default()
}

/// Becomes a debugger that runs this command again, and comes to rest in the controller's own code.
fn start_debugger(chosen: Option<String>, library: Option<&Path>, has_stop: bool) -> CommandError {
    let mut environment = sanitizer_environment(library);
    environment.push((DEBUGGER.into(), "none".into()));
    let program = std::env::current_exe().unwrap_or_default();
    let first = if has_stop {
        "brakebench_step"
    } else {
        "brakebench_init"
    };
    for debugger in chosen.map_or(vec!["gdb".into(), "lldb".into()], |name| vec![name]) {
        let is_lldb = debugger.contains("lldb");
        let (option, set, pending, before_program) = match is_lldb {
            true => ("-o", "env", None, "--"),
            false => (
                "-ex",
                "set environment",
                Some("set breakpoint pending on".into()),
                "--args",
            ),
        };
        let variables = environment
            .iter()
            .map(|(name, value)| format!("{set} {}={}", name.display(), value.display()));
        let stop = library.map(|_| format!("tbreak {first}"));
        let start = match has_stop {
            true => [
                Some("run".into()),
                stop.clone(),
                stop.map(|_| "continue".into()),
            ],
            false => [stop, Some("run".into()), None],
        };
        let commands = variables.chain(pending).chain(start.into_iter().flatten());
        let error = Command::new(&debugger)
            .args(commands.flat_map(|command| [OsString::from(option), command.into()]))
            .args([before_program.as_ref(), program.as_os_str()])
            .args(std::env::args_os().skip(1))
            .exec();
        if error.kind() != ErrorKind::NotFound {
            return CommandError::Incomplete(format!("cannot start {debugger}: {error}"));
        }
    }
    CommandError::usage(format!(
        "`--debug` finds no debugger; install gdb or lldb, or name one in {DEBUGGER}"
    ))
}
