//! Clang's counts, through what `llvm-cov` exports: lines and branches as lcov, and MC/DC as JSON.

use std::path::{Path, PathBuf};

use brakebench_loaders::Instrumented;
use brakebench_reports::CoveredFile;
use serde_json::Value;

use super::{Found, incomplete, output_of};
use crate::commands::CommandError;

pub fn read(
    built: &Instrumented,
    library: &Path,
    folder: &Path,
    written: &[PathBuf],
) -> Result<Found, CommandError> {
    let merged = folder.join("all.profdata");
    output_of(
        built
            .tool("llvm-profdata")
            .args(["merge", "-o"])
            .arg(&merged)
            .args(written),
    )?;
    let export = |format| {
        let mut tool = built.tool("llvm-cov");
        output_of(
            tool.args(["export", format, "--instr-profile"])
                .arg(&merged)
                .arg(Path::new(".").join(library)),
        )
    };
    let mut found = Found::new();
    for line in export("--format=lcov")?.lines() {
        match (line.split_once(':'), found.last_mut()) {
            (Some(("SF", path)), _) => found.push((path.into(), CoveredFile::default())),
            (Some((kind, fields)), Some((_, file))) => _ = add_record(file, kind, fields),
            _ => {}
        }
    }
    let json: Value = serde_json::from_str(&export("--format=text")?)
        .map_err(|cause| incomplete(format!("cannot read what llvm-cov printed: {cause}")))?;
    let list = |value: &'_ Value| value.as_array().cloned().unwrap_or_default();
    for exported in list(&json["data"][0]["files"]) {
        let Some((_, file)) = found
            .iter_mut()
            .find(|(path, _)| exported["filename"] == *path.to_string_lossy())
        else {
            continue;
        };
        // A decision begins with its line, and ends with whether each condition was shown to decide it alone.
        for decision in list(&exported["mcdc_records"]).iter().map(list) {
            let (Some(line), Some(shown)) = (
                decision.first().and_then(Value::as_u64),
                decision.iter().find(|field| field.is_array()),
            ) else {
                continue;
            };
            let conditions = &mut file.lines.entry(line as usize).or_default().conditions;
            conditions.extend(list(shown).iter().filter_map(Value::as_bool));
        }
    }
    Ok(found)
}

/// Takes one line of lcov's format, if it is of a kind that matters.
fn add_record(file: &mut CoveredFile, kind: &str, fields: &str) -> Option<()> {
    let (first, rest) = fields.split_once(',')?;
    // A static function's name begins with that of its file.
    let name = || rest.rsplit([':', ';']).next().unwrap_or(rest);
    match kind {
        "FN" => {
            _ = file
                .functions
                .insert((first.parse().ok()?, name().into()), 0)
        }
        "FNDA" => {
            *file
                .functions
                .iter_mut()
                .find(|((_, own), _)| own == name())?
                .1 += first.parse::<u64>().ok()?
        }
        "DA" => file.lines.entry(first.parse().ok()?).or_default().count = rest.parse().ok()?,
        // A branch that was never reached has `-` for its count.
        "BRDA" => (file.lines.entry(first.parse().ok()?).or_default().branches)
            .push(rest.rsplit(',').next()?.parse().unwrap_or(0)),
        _ => {}
    }
    Some(())
}
