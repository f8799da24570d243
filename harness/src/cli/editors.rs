//! `schema` and `completions`.

use brakebench_scenarios::scenario_schema;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::arguments::Arguments;
use super::{CommandError, Exit, terminal};

#[derive(Args)]
pub struct CompletionsArguments {
    /// The shell to complete in
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn schema() -> Result<Exit, CommandError> {
    terminal::data(&scenario_schema())?;
    Ok(Exit::Passed)
}

pub fn completions(arguments: &CompletionsArguments) -> Result<Exit, CommandError> {
    // The generator would offer hidden commands too.
    let all = Arguments::command();
    let shown = all.get_subcommands().filter(|each| !each.is_hide_set());
    let mut command = clap::Command::new("brakebench")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands(shown.cloned());
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, all.get_name(), &mut script);
    terminal::data(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}
