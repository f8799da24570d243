//! `init`, a project that works as it stands, and `link-files`, the C for an ECU's side of the link.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use brakebench_link::ECU_FILES;
use brakebench_scenarios::scenario_schema;
use brakebench_text::Error;

use super::{CommandError, Terminal};

macro_rules! starter {
    ($($path:literal $(from $stored:literal)?,)*) => {
        [$(($path, starter!(@text $($stored)? $path))),*]
    };
    (@text $stored:literal $($path:literal)?) => {
        include_str!(concat!("../../starter/", $stored))
    };
}

/// Each file's path and text. Those that tools would heed in this repository have other names here.
const FILES: &[(&str, &str)] = &starter![
    "README.md",
    "Makefile",
    "brakebench.h",
    "controller.c",
    "brakebench.toml" from "project.toml",
    "vehicle.toml",
    "tyre.toml",
    "calibration.toml",
    "requirements.csv",
    "scenarios/_stop.toml",
    "scenarios/dry.toml",
    "scenarios/wet.toml",
    "scenarios/snow.toml",
    "scenarios/dry-to-snow.toml",
    "scenarios/gentle-stop.toml",
    ".gitignore" from "gitignore",
    ".github/workflows/brakebench.yml" from "workflow.yml",
];

pub fn init(folder: &Path, terminal: &Terminal) -> Result<(), CommandError> {
    let exists = |name: &str| folder.join(name).symlink_metadata().is_ok();
    // A repository may have these already, and the project works without ours.
    let is_kept =
        |name| ["README.md", ".gitignore", "requirements.csv"].contains(&name) && exists(name);
    let schema = scenario_schema();
    let generated = [("scenario.schema.json", schema.as_str())];
    let mut files = Vec::from_iter(
        (FILES.iter().chain(&generated))
            .filter(|(name, _)| !is_kept(name))
            .map(|&(name, text)| (name, with_versions(text))),
    );
    // Repeating the command finishes what a kill or a full disk cut short.
    if !files.iter().all(|(name, _)| exists(name)) {
        files.retain(|(name, text)| !holds(&folder.join(name), text));
    }

    write_new(folder, files)?;

    let place = Path::new(".").join(folder).display().to_string();
    terminal.line(&format!(
        "Wrote a project with a small ABS in C. To test it:\n\n    cd {}\n    make\n    brakebench run --controller ./libcontroller.so\n\nOn GitHub, set the repository variable BRAKEBENCH_GIT to the git address that you take brakebench from.",
        shlex::try_quote(&place).unwrap_or_default()
    ));
    Ok(())
}

pub fn link_files(folder: &Path, terminal: &Terminal) -> Result<(), CommandError> {
    let mut files = Vec::from(ECU_FILES.map(|(name, text)| (name, text.to_owned())));
    files.retain(|(name, text)| !holds(&folder.join(name), text));
    write_new(folder, files)?;
    terminal.line("Wrote the ECU's side of the link. Build brakebench_link.c into your firmware, as brakebench_link.h explains.\nbrakebench_host.c makes a Linux process that stands in for an ECU.");
    Ok(())
}

fn holds(path: &Path, text: &str) -> bool {
    fs::read_to_string(path).is_ok_and(|found| found == text)
}

/// Writes each name's text below `folder`, or nothing if any of them is there already.
fn write_new(folder: &Path, files: Vec<(&str, String)>) -> Result<(), CommandError> {
    let taken = Vec::from_iter(
        files
            .iter()
            .map(|&(name, _)| name)
            .filter(|name| folder.join(name).symlink_metadata().is_ok()),
    );
    if !taken.is_empty() {
        let cause = format!(
            "already has {}; nothing was written. To get new ones, move those away first",
            taken.join(", ")
        );
        return Err(Error::in_file(folder, cause).into());
    }
    for (name, _) in &files {
        let path = folder.join(name);
        if let Some(file) = path.ancestors().find(|above| above.is_file()) {
            return Err(Error::in_file(file, "is not a folder; nothing was written").into());
        }
    }
    for (name, text) in files {
        let path = folder.join(name);
        write_whole(&path, &text).map_err(|cause| {
            CommandError::Incomplete(format!("cannot write {}: {cause}", path.display()))
        })?;
    }
    Ok(())
}

fn with_versions(text: &str) -> String {
    text.replace("@VERSION@", env!("CARGO_PKG_VERSION"))
        .replace("@RUST_VERSION@", env!("CARGO_PKG_RUST_VERSION"))
}

fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}
