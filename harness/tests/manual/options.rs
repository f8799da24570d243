//! The commands and their options, from what `--help` prints.

use std::process::Command;

use crate::{code, grouped, table};

/// An option that this many commands have is listed once for all of them.
const LEAST_SHARING: usize = 3;

/// The list of commands, the options that they share, and a section for each command.
pub fn all() -> String {
    let mut commands = entries(&help(&[]));
    commands.retain(|[name, _]| name != "help" && !name.starts_with('-'));
    let helps = Vec::from_iter(commands.iter().map(|[name, _]| (name, help(&[name]))));
    let options = helps.iter().flat_map(|(command, help)| {
        let own = entries(help).into_iter();
        own.filter(|[name, _]| !name.ends_with("--help"))
            .map(move |entry| (entry, *command))
    });
    let mut shared = grouped(options);
    shared.retain(|([name, _], users)| name.starts_with('-') && users.len() >= LEAST_SHARING);

    let listed = commands
        .iter()
        .map(|[name, about]| [format!("[`{name}`](#{name})"), about.clone()]);
    let mut text = table(["Command", "Purpose"], listed);
    text += "\n## Common options\n\n";
    let row = |([name, meaning], users): &([String; 2], Vec<_>)| {
        [code([name]), meaning.clone(), code(users)]
    };
    text += &table(["Option", "Meaning", "Commands"], shared.iter().map(row));
    for (command, help) in &helps {
        let usage = help
            .lines()
            .find_map(|line| line.strip_prefix("Usage: "))
            .unwrap();
        text += &format!("\n## `{command}`\n\n`{}`\n", usage.replace(".exe", ""));
        let mut own = entries(help);
        own.retain(|entry| {
            !entry[0].ends_with("--help") && shared.iter().all(|(other, _)| other != entry)
        });
        if !own.is_empty() {
            let rows = own
                .into_iter()
                .map(|[name, meaning]| [code([name]), meaning]);
            text += &format!("\n{}", table(["Argument", "Meaning"], rows));
        }
    }
    text
}

fn help(command: &[&str]) -> String {
    let mut program = Command::new(env!("CARGO_BIN_EXE_brakebench"));
    let output = program.args(command).arg("--help").output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

/// The name and text of each command, argument and option in `help`.
fn entries(help: &str) -> Vec<[String; 2]> {
    /// Names are indented by up to this many spaces, and the texts beneath them by more.
    const NAME_INDENT: usize = 6;
    let (mut entries, mut is_listing) = (Vec::<[String; 2]>::new(), false);
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        let text = line.trim();
        match line.len() - line.trim_start().len() {
            0 => {
                is_listing = text.ends_with(':')
                    && !["Example", "Exit"]
                        .iter()
                        .any(|other| text.starts_with(other))
            }
            _ if !is_listing => {}
            1..=NAME_INDENT => {
                let (name, meaning) = text.split_once("  ").unwrap_or((text, ""));
                entries.push([name.into(), meaning.into()]);
            }
            _ => {
                let [_, meaning] = entries.last_mut().expect("a text follows its name");
                *meaning += &match text
                    .strip_prefix("- ")
                    .and_then(|item| item.split_once(':'))
                {
                    Some((value, about)) => format!("<br>`{value}`: {about}"),
                    None if text == "Possible values:" => String::new(),
                    None if meaning.contains("<br>") && text.starts_with('[') => {
                        format!("<br>{text}")
                    }
                    None => format!(" {text}"),
                };
            }
        }
    }
    for [_, meaning] in &mut entries {
        *meaning = Vec::from_iter(meaning.split_whitespace()).join(" ");
    }
    entries
}
