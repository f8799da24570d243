//! The command line. Nothing else prints or exits.

mod against;
mod arguments;
mod call;
mod campaigns;
mod controllers;
mod destination;
mod editors;
mod fit;
mod init;
mod judge;
mod library;
mod options;
mod project;
mod replay;
mod suites;
mod terminal;
mod tyre;

use std::process::ExitCode;

use brakebench_interface::Software;
use brakebench_reports::OutputError;
use clap::{CommandFactory, FromArgMatches};

use arguments::{Arguments, Command};
pub use call::Call;
use call::Running;
pub use controllers::controller_files;

/// How a command ends, as its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// Everything that was applicable passed.
    Passed = 0,
    /// Something did not.
    Failed = 1,
    /// Nothing ran.
    BadInput = 2,
    /// A run or its output could not be completed.
    Incomplete = 3,
}

/// What stops a command.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// The words are no command, or ask for help.
    #[error(transparent)]
    Words(#[from] clap::Error),
    /// Bad input.
    #[error(transparent)]
    Input(#[from] brakebench_text::Error),
    /// The results cannot be written.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// Anything else that keeps it from finishing.
    #[error("{0}")]
    Incomplete(String),
}

impl CommandError {
    fn usage(cause: impl Into<String>) -> Self {
        Self::Input(brakebench_text::Error::new(cause))
    }

    /// How the command ends.
    pub fn exit(&self) -> Exit {
        match self {
            Self::Words(help) if !help.use_stderr() => Exit::Passed,
            Self::Words(_) | Self::Input(_) | Self::Output(OutputError::Name { .. }) => {
                Exit::BadInput
            }
            Self::Output(_) | Self::Incomplete(_) => Exit::Incomplete,
        }
    }
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let call = Call {
        words: std::env::args_os().skip(1).collect(),
        ..Call::default()
    };
    ExitCode::from(call.print() as u8)
}

/// The same for a program of your own, with the software that `make` gives as the default
/// controller. Call it first in `main`: the program is also its own worker, which isolates each run.
pub fn main_with<S: Software + 'static>(make: fn() -> S) -> ExitCode {
    _ = controllers::OWN.set(Box::new(move || Box::new(make())));
    main()
}

/// Reads the words of the current call, and the project that they apply to.
fn parse() -> Result<Command, CommandError> {
    let call = &Running::current().call;
    let words = [controllers::program().into()]
        .into_iter()
        .chain(call.words.clone());
    let matches = Arguments::command().try_get_matches_from(words)?;
    let arguments = Arguments::from_arg_matches(&matches)?;
    destination::note_named_files(&matches);
    if let Some((name, matches)) = matches.subcommand()
        && !["completions", "header", "init", "schema", "tyre", "worker"].contains(&name)
        && call.parcel.is_none()
    {
        project::enter(matches)?;
    }
    Ok(arguments.command)
}

fn obey() -> Result<Exit, CommandError> {
    match parse()? {
        Command::Init(arguments) => init::init(&arguments),
        Command::Header => init::header(),
        Command::Schema => editors::schema(),
        Command::Completions(arguments) => editors::completions(&arguments),
        Command::Worker(arguments) => controllers::worker(&arguments),
        Command::Run(arguments) => suites::run(&arguments),
        Command::Compare(arguments) => suites::compare(&arguments),
        Command::Accept(arguments) => suites::accept(&arguments),
        Command::Sweep(arguments) => campaigns::sweep(&arguments),
        Command::Merge(arguments) => campaigns::merge(&arguments),
        Command::Search(arguments) => campaigns::search(&arguments),
        Command::Margin(arguments) => campaigns::margin(&arguments),
        Command::Judge(arguments) => judge::judge(&arguments),
        Command::Replay(arguments) => replay::replay(&arguments),
        Command::Fit(arguments) => fit::fit(&arguments),
        Command::List(arguments) => library::list(&arguments),
        Command::Show(arguments) => library::show(&arguments),
        Command::Tyre(arguments) => tyre::tyre(&arguments),
    }
}
