//! Joins the shards of a sweep into what one machine would have written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brakebench_reports::{Destination, ScenarioResult, Summary, Work};
use brakebench_text::{Error, MAX_FILE_BYTES, read_text};

use super::design::Shard;
use super::finished::{Finished, Swept, id_of};
use super::sweep::Witness;
use super::tally::Tally;
use super::{CampaignError, rows};
use crate::suite::SHOWN_FILE;

struct Part {
    folder: PathBuf,
    sweep: Finished,
    tally: Tally,
    results: Vec<ScenarioResult>,
}

/// What a finished sweep in `folder` says of itself.
fn description(folder: &Path) -> Result<Finished, Error> {
    let path = folder.join(Finished::FILE);
    if !path.exists() || !folder.join("summary.json").exists() {
        let state = if folder.join(rows::FILE).exists() {
            "an unfinished sweep; repeat its command to finish it"
        } else {
            "no sweep"
        };
        return Err(Error::in_file(folder, format!("holds {state}")));
    }
    serde_json::from_str(&read_text(&path, MAX_FILE_BYTES)?)
        .map_err(|cause| Error::in_file(&path, cause.to_string()))
}

/// The finished shards that later commands in `folder` have kept, the newest first.
fn kept_shards(folder: &Path) -> impl Iterator<Item = (PathBuf, Finished)> {
    (Work::Sweep.kept_in(folder).into_iter())
        .filter_map(|place| Some((place.clone(), description(&place).ok()?)))
        .filter(|(_, sweep)| sweep.shard != Shard::WHOLE)
}

/// Why `sweep` cannot be joined to `other`, if it cannot.
fn mismatch(sweep: &Finished, other: &Finished) -> Option<&'static str> {
    if sweep.work != other.work || sweep.shard.place().1 != other.shard.place().1 {
        Some("its scenario, controller, runs or number of shards differ")
    } else if sweep.metrics != other.metrics {
        Some("another version of the bench made it")
    } else if !Witness::agree(&sweep.witnesses, &other.witnesses) {
        Some(
            "its controller gives other traces, so something that the controller loads has changed",
        )
    } else {
        None
    }
}

impl Part {
    fn read(folder: &Path) -> Result<Self, Error> {
        let (path, sweep) = (folder.join(Finished::FILE), description(folder)?);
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
        let mut from_rows = Tally::naming(&results[1..]);
        for row in sweep.rows(&path)? {
            let row = row?;
            from_rows.add_row(&row);
            let run = row.run;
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
                folder: folder.to_owned(),
                tally: sweep.tally.clone().unwrap_or(from_rows),
                sweep,
                results,
            }),
        }
    }
}

/// Each shard once, in order. Those that are not in `folders` may be among the ones kept there.
fn whole_set(folders: &[PathBuf]) -> Result<Vec<Part>, Error> {
    let mut parts: BTreeMap<u64, Part> = BTreeMap::new();
    for folder in folders {
        // Since it held a shard, it may have taken their merge, or the results of another command.
        let stands_for = |(_, shard): &(_, Finished)| match description(folder) {
            Ok(own) => own.shard == Shard::WHOLE && own.work == shard.work && folders.len() > 1,
            Err(_) => !folder.join(rows::FILE).exists(),
        };
        let kept = kept_shards(folder).find(stands_for).map(|(place, _)| place);
        if kept.is_some() && folders.len() > 1 {
            continue;
        }
        let part = Part::read(kept.as_ref().unwrap_or(folder))?;
        let number = part.sweep.shard.place().0;
        let unlike = (parts.values())
            .find_map(|other| Some((other.folder.display(), mismatch(&part.sweep, &other.sweep)?)));
        let fault = if let Some((other, how)) = unlike {
            format!("is of another sweep than {other}: {how}")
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
    for (place, sweep) in folders.iter().flat_map(|folder| kept_shards(folder)) {
        let number = sweep.shard.place().0;
        let fits = |part: &Part| mismatch(&sweep, &part.sweep).is_none();
        if !parts.contains_key(&number) && parts.values().all(fits) {
            parts.insert(number, Part::read(&place)?);
        }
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

/// Writes the whole sweep.
pub fn merge(
    folders: &[PathBuf],
    destination: &Destination,
    command: String,
) -> Result<Swept, CampaignError> {
    let mut parts = whole_set(folders)?;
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
    // What the shards' own rows said of their checks is counted anew.
    (result.skipped_checks).retain(|check| !first.tally.skips(check));

    // It writes its rows at once, so an empty file is all that an earlier try can have left.
    let is_empty = |rows: &Path| rows.metadata().is_ok_and(|file| file.len() == 0);
    let (folder, journal) = whole.resume(destination, &result.id, is_empty)?;
    let mut tally = Tally::default();
    for part in &mut parts {
        let is_moved = part.folder.canonicalize().ok() == folder.path().canonicalize().ok();
        if let Some(kept) = folder.kept().filter(|_| is_moved) {
            part.folder.clone_from(&kept.path);
        }
        tally.add(part.tally.clone());
    }
    let mut readers = parts
        .iter()
        .map(|part| part.sweep.rows(&part.folder.join(rows::FILE)))
        .collect::<Result<Vec<_>, _>>()?;
    let in_turn = (0..parts.len())
        .cycle()
        .map_while(|shard| readers[shard].next());
    let digest = whole.complete(&folder, journal, in_turn)?;
    whole.publish(&digest, tally, &mut result, &folder, &scenario_toml)?;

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
        let trace = folder.traces().keeps(result.verdict).then_some("trace.csv");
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
    Ok(Swept {
        folder,
        results,
        runs: digest.verdicts,
    })
}
