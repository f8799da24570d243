//! Joins the shards of a sweep into what one machine would have written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brakebench_reports::{OutputFolder, ScenarioResult, Summary, TracePolicy};
use brakebench_scenarios::{Error, MAX_FILE_BYTES, read_text};

use super::design::Shard;
use super::finished::{Finished, id_of};
use super::{CampaignError, rows};
use crate::study::suite::SHOWN_FILE;

struct Part<'a> {
    folder: &'a Path,
    sweep: Finished,
    results: Vec<ScenarioResult>,
}

impl<'a> Part<'a> {
    fn read(folder: &'a Path) -> Result<Self, Error> {
        let path = folder.join(Finished::FILE);
        if !path.exists() || !folder.join("summary.json").exists() {
            let state = if folder.join(rows::FILE).exists() {
                "an unfinished sweep; repeat its command to finish it"
            } else {
                "no sweep"
            };
            return Err(Error::in_file(folder, format!("holds {state}")));
        }
        let sweep: Finished = serde_json::from_str(&read_text(&path, MAX_FILE_BYTES)?)
            .map_err(|cause| Error::in_file(&path, cause.to_string()))?;
        let results = Summary::read(folder)
            .map_err(|cause| Error::new(cause.to_string()))?
            .scenarios;
        if sweep.format != Finished::FORMAT
            || results.is_empty()
            || sweep.shard.to_string().parse() != Ok(sweep.shard)
        {
            return Err(Error::in_file(
                &path,
                format!("is not a sweep of format {}", Finished::FORMAT),
            ));
        }
        // Every row is checked now, so that a damaged shard replaces no earlier results.
        let path = folder.join(rows::FILE);
        let mut wanted = sweep.shard.runs(&sweep.design);
        for row in sweep.rows(&path)? {
            let run = row?.run;
            if wanted.next() != Some(run) {
                return Err(Error::in_file(
                    &path,
                    format!("has run {run} out of place; a row is missing or doubled"),
                ));
            }
        }
        match wanted.next() {
            Some(run) => Err(Error::in_file(&path, format!("ends before run {run}"))),
            None if sweep.checksum_with(folder)? != sweep.checksum => Err(Error::in_file(
                folder,
                "has a runs.csv or sweep.json that was changed after the sweep wrote it; copy the shard again, or repeat its sweep",
            )),
            None => Ok(Self {
                folder,
                sweep,
                results,
            }),
        }
    }
}

/// Each shard once, in order.
fn whole_set<'a>(folders: &'a [PathBuf], out: &Path) -> Result<Vec<Part<'a>>, Error> {
    let mut parts: BTreeMap<u64, Part<'a>> = BTreeMap::new();
    for folder in folders {
        let part = Part::read(folder)?;
        let (number, of) = part.sweep.shard.place();
        let first = parts.values().next().unwrap_or(&part);
        let fault = if folder.canonicalize().ok() == out.canonicalize().ok() {
            "is a shard, and writing there would replace it; give another --out".into()
        } else if part.sweep.work != first.sweep.work || of != first.sweep.shard.place().1 {
            format!(
                "is of another sweep than {}: its scenario, controller, runs or number of shards differ",
                first.folder.display()
            )
        } else if let Some(twin) = parts.get(&number) {
            format!(
                "holds shard {} a second time, after {}",
                part.sweep.shard,
                twin.folder.display()
            )
        } else {
            parts.insert(number, part);
            continue;
        };
        return Err(Error::in_file(folder, fault));
    }
    let of = parts
        .values()
        .next()
        .map_or(1, |part| part.sweep.shard.place().1);
    let missing: Vec<String> = (1..=of)
        .filter(|number| !parts.contains_key(number))
        .take(20)
        .map(|number| format!("{number}/{of}"))
        .collect();
    if missing.is_empty() {
        Ok(parts.into_values().collect())
    } else {
        Err(Error::new(format!(
            "shards are missing: {}",
            missing.join(", ")
        )))
    }
}

/// Writes the whole sweep to `out`, and returns its result and then its worst runs'.
pub fn merge(
    folders: &[PathBuf],
    out: &Path,
    traces: TracePolicy,
    command: String,
) -> Result<(OutputFolder, Vec<ScenarioResult>), CampaignError> {
    let parts = whole_set(folders, out)?;
    let first = &parts[0];
    let whole = Finished {
        shard: Shard::WHOLE,
        ..first.sweep.clone()
    };
    let mut result = ScenarioResult {
        command,
        ..first.results[0].clone()
    };
    let scenario_toml = read_text(
        &first.folder.join(&result.id).join("scenario.toml"),
        MAX_FILE_BYTES,
    )?;
    let mut readers = parts
        .iter()
        .map(|part| part.sweep.rows(&part.folder.join(rows::FILE)))
        .collect::<Result<Vec<_>, _>>()?;
    let in_turn = (0..parts.len())
        .cycle()
        .map_while(|shard| readers[shard].next());

    let (folder, journal) = whole.resume(out, &result.id, traces)?;
    let digest = whole.complete(&folder, journal, in_turn)?;
    whole.publish(&digest, &mut result, &folder, &scenario_toml)?;

    // Each of the worst runs is among the worst of its shard, so none need run again.
    let mut results = vec![result];
    for row in digest.worst() {
        let (part, id) = (
            &parts[((row.run - 1) % parts.len() as u64) as usize],
            id_of(row.run, &results[0].id),
        );
        let Some(result) = part.results.iter().find(|result| result.id == id) else {
            continue;
        };
        let trace = traces.keeps(result.verdict).then_some("trace.csv");
        for file in ["scenario.toml", SHOWN_FILE, "report.svg"]
            .into_iter()
            .chain(trace)
        {
            if let Ok(mut source) = std::fs::File::open(part.folder.join(&id).join(file)) {
                folder.write_with(&format!("{id}/{file}"), |out| {
                    std::io::copy(&mut source, out).map(drop)
                })?;
            }
        }
        results.push(result.clone());
    }
    Ok((folder, results))
}
