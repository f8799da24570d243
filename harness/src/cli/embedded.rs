//! The command line within Python's interpreter, whose workers `launcher` starts.

use std::ffi::OsString;

use brakebench_analysis::commands::{Context, Exit};

use super::Program;
pub use super::terminal::Terminal;

fn program(launcher: Vec<OsString>) -> Program<'static> {
    Program {
        python_launcher: Some(launcher),
        ..Program::default()
    }
}

/// Is the command line for `words`, which lack the program's name.
pub fn main(words: Vec<OsString>, launcher: Vec<OsString>) -> Exit {
    program(launcher).run(words)
}

/// The context that the command line would give a request outside any project.
pub fn context(launcher: Vec<OsString>, terminal: &Terminal) -> Context {
    program(launcher).context(terminal)
}

/// Is the process behind an exported FMU with these `resources`. It needs no interpreter.
pub fn serve_fmu(resources: OsString) -> Exit {
    Program::default().run([brakebench_fmu::SERVE_COMMAND.into(), resources])
}
