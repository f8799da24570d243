//! The command line. It turns arguments into the requests of `brakebench_analysis::commands`, and
//! prints what comes of them. Nothing else prints or exits.

mod arguments;
mod completions;
#[cfg(unix)]
mod debugger;
pub(crate) mod embedded;
mod export;
mod init;
mod terminal;
mod worker;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use brakebench_analysis::commands::{self, CommandError, Context, Controllers, Exit, Request};
use brakebench_interface::{Software, abi};
use brakebench_reference::Reference;
use brakebench_scenarios::{Project, scenario_schema};
use clap::Parser;

use arguments::{Arguments, Command};
use terminal::Terminal;

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    ExitCode::from(Program::default().run(std::env::args_os().skip(1)) as u8)
}

/// The same for a program of your own, with the software that `make` gives as the default
/// controller. Call it first in `main`: the program is also its own worker, which isolates each run.
pub fn main_with<S: Software + 'static>(make: fn() -> S) -> ExitCode {
    let mut words = std::env::args_os();
    let program = Program {
        name: words.next().map(|name| name.display().to_string()),
        own_controller: Some(&|| Box::new(make())),
        python_launcher: None,
    };
    ExitCode::from(program.run(words) as u8)
}

/// How a program that is the command line differs from `brakebench` itself.
#[derive(Default)]
struct Program<'a> {
    name: Option<String>,
    own_controller: Option<worker::Make<'a>>,
    python_launcher: Option<Vec<OsString>>,
}

impl Program<'_> {
    /// A context outside any project, whose events go to `terminal`.
    fn context(&self, terminal: &Terminal) -> Context {
        let mut context = Context::new(Controllers {
            is_built_around_one: self.own_controller.is_some(),
            python_launcher: self.python_launcher.clone(),
            ..Controllers::new(|| Box::new(Reference))
        });
        let terminal = terminal.clone();
        context.on_event = Arc::new(move |event| terminal.event(event));
        context.program = self.name.clone().unwrap_or(context.program);
        context
    }

    /// Does the command of `words`, which lack the program's name.
    fn run(&self, words: impl IntoIterator<Item = OsString>) -> Exit {
        let terminal = Terminal::standard();
        let context = self.context(&terminal);
        let name = OsString::from(&context.program);
        match Arguments::try_parse_from([name].into_iter().chain(words)) {
            Ok(Arguments { command }) => (self.dispatch(command, context, &terminal))
                .inspect_err(|error| terminal.error(&error.to_string()))
                .unwrap_or_else(|error| error.exit()),
            Err(message) => {
                _ = message.print();
                match message.use_stderr() {
                    true => Exit::BadInput,
                    false => Exit::Passed,
                }
            }
        }
    }

    fn dispatch(
        &self,
        command: Command,
        context: Context,
        terminal: &Terminal,
    ) -> Result<Exit, CommandError> {
        let print = |text: &str| terminal.data(text).map(|()| Exit::Passed);
        let request = match command {
            Command::Sweep(arguments) if let Some(run) = arguments.row => {
                let (request, context) = (arguments.into(), in_project(context)?);
                let scenario =
                    context.supervise(|| commands::sweep_row(&request, run, &context))?;
                return print(&scenario.to_toml());
            }
            #[cfg(unix)]
            Command::Run(arguments) if arguments.debug => {
                let (stop_at, context) = (arguments.stop_at, in_project(context)?);
                return debugger::debug(
                    &arguments.into(),
                    stop_at,
                    &context,
                    self.own_controller,
                    terminal,
                );
            }
            Command::Run(arguments) => Request::Run(arguments.into()),
            Command::Compare(arguments) => Request::Compare(arguments.into()),
            Command::Accept(arguments) => Request::Accept(arguments.into()),
            Command::Sweep(arguments) => Request::Sweep(arguments.into()),
            Command::Merge(arguments) => Request::Merge(arguments.into()),
            Command::Search(arguments) => Request::Search(arguments.into()),
            Command::Margin(arguments) => Request::Margin(arguments.into()),
            Command::Calibrate(arguments) => Request::Calibrate(arguments.into()),
            Command::Inspect(arguments) => Request::Inspect(arguments.into()),
            Command::Judge(arguments) => Request::Judge(arguments.into()),
            Command::Replay(arguments) => Request::Replay(arguments.into()),
            Command::Fit(arguments) => Request::Fit(arguments.into()),
            Command::Tyre(arguments) => Request::Tyre(arguments.into()),
            Command::Coverage(arguments) => Request::Coverage(arguments.into()),
            Command::Mutate(arguments) => Request::Mutate(arguments.into()),
            Command::History(arguments) => Request::History(arguments.into()),
            Command::List(arguments) => {
                let rows = commands::list(&arguments.into(), &in_project(context)?)?;
                let lines = terminal::aligned(&rows, usize::MAX).into_iter();
                return print(&String::from_iter(lines.map(|line| line + "\n")));
            }
            Command::Show(arguments) => {
                let context = in_project(context)?;
                let loaded = context.supervise(|| commands::show(&arguments.into(), &context))?;
                return print(&loaded.to_toml());
            }
            Command::ExportCalibration(arguments) => {
                let (request, context) = (arguments.into(), in_project(context)?);
                let exported =
                    context.supervise(|| commands::export_calibration(&request, &context))?;
                exported
                    .warnings
                    .iter()
                    .for_each(|text| terminal.warning(text));
                return print(&exported.text);
            }
            Command::Export(arguments) => {
                let context = in_project(context)?;
                return export::export(arguments, &context, terminal).map(|()| Exit::Passed);
            }
            Command::ServeFmu { resources } => {
                return export::serve(&resources).map(|()| Exit::Passed);
            }
            Command::Init { folder } => {
                return init::init(&folder, terminal).map(|()| Exit::Passed);
            }
            Command::LinkFiles { folder } => {
                return init::link_files(&folder, terminal).map(|()| Exit::Passed);
            }
            Command::Header => return print(abi::HEADER),
            Command::Schema => return print(&scenario_schema()),
            Command::Completions { shell } => return print(&completions::script(shell)),
            Command::Worker { library } => {
                return Err(worker::serve(library.as_deref(), self.own_controller));
            }
        };
        let context = match request.uses_project() {
            true => in_project(context)?,
            false => context,
        };
        let response = request.execute(&context)?;
        terminal.response(&response)?;
        Ok(response.exit())
    }
}

/// `context` with the project around the working folder, if there is one.
fn in_project(context: Context) -> Result<Context, CommandError> {
    Ok(Context {
        project: Project::find()?,
        ..context
    })
}
