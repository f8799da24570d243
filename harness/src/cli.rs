//! The command line. Nothing else prints or exits.

mod against;
mod arguments;
mod campaigns;
mod controllers;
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

use brakebench_reports::OutputError;
use clap::{CommandFactory, FromArgMatches};

use crate::ecu::Software;
use arguments::{Arguments, Command};

/// How a command ends, as its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Passed = 0,
    Failed = 1,
    BadInput = 2,
    Incomplete = 3,
}

/// What stops a command.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    Input(#[from] brakebench_scenarios::Error),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error("{0}")]
    Incomplete(String),
}

impl Stop {
    fn usage(cause: impl Into<String>) -> Self {
        Self::Input(brakebench_scenarios::Error::new(cause))
    }

    fn exit(&self) -> Exit {
        match self {
            Self::Input(_) | Self::Output(OutputError::Name { .. }) => Exit::BadInput,
            Self::Output(_) | Self::Incomplete(_) => Exit::Incomplete,
        }
    }
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let exit = obey().unwrap_or_else(|stop| {
        terminal::error(&stop.to_string());
        stop.exit()
    });
    ExitCode::from(exit as u8)
}

/// The same for a program of your own, with the software that `make` gives as the default
/// controller. Call it first in `main`: the program is also its own worker, which isolates each run.
pub fn main_with<S: Software + 'static>(make: fn() -> S) -> ExitCode {
    _ = controllers::OWN.set(Box::new(move || Box::new(make())));
    main()
}

fn obey() -> Result<Exit, Stop> {
    let matches = Arguments::command().get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Some((name, matches)) = matches.subcommand()
        && !["header", "init", "tyre", "worker"].contains(&name)
    {
        project::enter(matches)?;
    }
    match arguments.command {
        Command::Init(arguments) => init::init(&arguments),
        Command::Header => init::header(),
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
        Command::List(arguments) => library::list(&arguments),
        Command::Show(arguments) => library::show(&arguments),
        Command::Tyre(arguments) => tyre::tyre(&arguments),
    }
}
