//! `completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::arguments::Arguments;

/// The script that completes commands and options in `shell`.
pub fn script(shell: Shell) -> String {
    // The generator would offer hidden commands too.
    let all = Arguments::command();
    let shown = all.get_subcommands().filter(|each| !each.is_hide_set());
    let mut command = clap::Command::new("brakebench")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands(shown.cloned());
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, all.get_name(), &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
