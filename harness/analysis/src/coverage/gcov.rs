//! GCC's counts, through the JSON that `gcov` prints.

use std::path::{Path, PathBuf};

use brakebench_loaders::Instrumented;
use brakebench_reports::{CoveredFile, CoveredLine};
use serde::Deserialize;

use super::{Found, incomplete, output_of};
use crate::commands::CommandError;

#[derive(Deserialize)]
struct Unit {
    current_working_directory: PathBuf,
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    file: PathBuf,
    functions: Vec<Function>,
    lines: Vec<Line>,
}

#[derive(Deserialize)]
struct Function {
    demangled_name: String,
    start_line: usize,
    execution_count: u64,
}

#[derive(Deserialize)]
struct Line {
    line_number: usize,
    count: u64,
    branches: Vec<Branch>,
}

#[derive(Deserialize)]
struct Branch {
    count: u64,
    throw: bool,
}

/// Each of the `written` files lies below `folder` at the path that the compiler chose for it.
pub fn read(
    built: &Instrumented,
    folder: &Path,
    written: &[PathBuf],
) -> Result<Found, CommandError> {
    let mut found = Found::new();
    for counts in written {
        // gcov wants the compiler's notes beside the counts.
        let notes = Path::new("/")
            .join(counts.strip_prefix(folder).unwrap_or(counts))
            .with_extension("gcno");
        std::fs::copy(&notes, counts.with_extension("gcno")).map_err(|cause| {
            incomplete(format!(
                "cannot read {}, which the compiler wrote with the library: {cause}",
                notes.display()
            ))
        })?;
        let json = output_of(
            built
                .tool("gcov")
                .args(["--json-format", "--stdout", "--branch-probabilities"])
                .arg(counts),
        )?;
        let unit: Unit = serde_json::from_str(&json)
            .map_err(|cause| incomplete(format!("cannot read what gcov printed: {cause}")))?;
        for File {
            file,
            functions,
            lines,
        } in unit.files
        {
            let mut covered = CoveredFile::default();
            for function in functions {
                covered.functions.insert(
                    (function.start_line, function.demangled_name),
                    function.execution_count,
                );
            }
            for line in lines {
                let branches = line
                    .branches
                    .iter()
                    .filter(|branch| !branch.throw)
                    .map(|branch| branch.count);
                let counted = CoveredLine {
                    count: line.count,
                    branches: branches.collect(),
                    conditions: Vec::new(),
                };
                covered
                    .lines
                    .entry(line.line_number)
                    .or_default()
                    .add(counted);
            }
            found.push((unit.current_working_directory.join(file), covered));
        }
    }
    Ok(found)
}
