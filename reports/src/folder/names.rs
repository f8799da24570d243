//! Which names may become paths in the output folder, on any common file system.

use super::{OutputError, PRIVATE, RUN_FILES, SCENARIO_FILES};
use std::collections::HashMap;

const LONGEST_PART_BYTES: usize = 255;

fn refuse(name: &str, cause: impl Into<String>) -> Result<(), OutputError> {
    Err(OutputError::Name {
        name: name.to_owned(),
        cause: cause.into(),
    })
}

/// Refuses a relative path that could lead anywhere but to its own place in the folder.
pub fn check_path(name: &str) -> Result<(), OutputError> {
    for part in name.split('/') {
        if matches!(part, "" | "." | "..") {
            return refuse(name, "it must be a plain path inside the output folder");
        }
        if part.eq_ignore_ascii_case(PRIVATE) {
            return refuse(
                name,
                format!("the bench keeps its own records in {PRIVATE}"),
            );
        }
        if part.len() > LONGEST_PART_BYTES {
            return refuse(
                name,
                format!("it is longer than {LONGEST_PART_BYTES} bytes"),
            );
        }
        let is_special = |c: &char| c.is_control() || *c == '\\' || cfg!(windows) && *c == ':';
        if let Some(special) = part.chars().find(is_special) {
            return refuse(name, format!("it contains {special:?}"));
        }
    }
    Ok(())
}

/// Refuses ids whose folders would clash with each other or with the bench's files.
pub fn check_ids(ids: &[String]) -> Result<(), OutputError> {
    let mut taken = HashMap::new();
    for id in ids {
        check_path(id)?;
        // Windows drops dots and spaces from the end of a name; it and macOS ignore case.
        let parts: Vec<_> = (id.split('/'))
            .map(|part| part.trim_end_matches(['.', ' ']).to_lowercase())
            .collect();
        let reserved = |(depth, part): &(usize, &String)| {
            let files = if *depth == 0 {
                &RUN_FILES[..]
            } else {
                &SCENARIO_FILES
            };
            files.contains(&part.as_str())
        };
        if let Some((_, file)) = parts.iter().enumerate().find(reserved) {
            return refuse(id, format!("the bench writes a file called {file} there"));
        }
        if let Some(first) = taken.insert(parts, id) {
            return refuse(
                id,
                format!("it would share a folder with {first:?}; rename one"),
            );
        }
    }
    Ok(())
}
