//! Finds the shards of one sweep, and refuses a set that is incomplete or damaged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brakebench_reports::{ScenarioResult, Summary, Work};
use brakebench_text::{Error, MAX_FILE_BYTES, read_text};

use super::mismatch::Mismatch;
use crate::campaign::design::Shard;
use crate::campaign::rows;
use crate::campaign::sweep_file::SweepFile;
use crate::campaign::tally::Tally;

/// An error names no more missing shards than this.
const MOST_NAMED: usize = 20;

/// The results of one shard.
pub struct ShardResults {
    pub folder: PathBuf,
    pub sweep: SweepFile,
    pub tally: Tally,
    pub results: Vec<ScenarioResult>,
}

/// What a finished sweep in `folder` says of itself.
fn read_sweep_file(folder: &Path) -> Result<SweepFile, Error> {
    let path = folder.join(SweepFile::FILE);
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
fn kept_shards(folder: &Path) -> impl Iterator<Item = (PathBuf, SweepFile)> {
    (Work::Sweep.kept_in(folder).into_iter())
        .filter_map(|place| Some((place.clone(), read_sweep_file(&place).ok()?)))
        .filter(|(_, sweep)| sweep.shard != Shard::WHOLE)
}

impl ShardResults {
    fn read(folder: &Path) -> Result<Self, Error> {
        let (path, sweep) = (folder.join(SweepFile::FILE), read_sweep_file(folder)?);
        let results = Summary::read(folder)
            .map_err(|cause| Error::new(cause.to_string()))?
            .scenarios;
        if sweep.format != SweepFile::FORMAT
            || results.is_empty()
            || sweep.shard.to_string().parse() != Ok(sweep.shard)
        {
            return Err(Error::in_file(
                &path,
                format!("is not a sweep of format {}", SweepFile::FORMAT),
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
pub fn all_shards(folders: &[PathBuf]) -> Result<Vec<ShardResults>, Error> {
    let mut shards: BTreeMap<u64, ShardResults> = BTreeMap::new();
    for folder in folders {
        // Since it held a shard, it may have taken their merge, or the results of another command.
        let stands_for = |(_, shard): &(_, SweepFile)| match read_sweep_file(folder) {
            Ok(own) => own.shard == Shard::WHOLE && own.work == shard.work && folders.len() > 1,
            Err(_) => !folder.join(rows::FILE).exists(),
        };
        let kept = kept_shards(folder).find(stands_for).map(|(place, _)| place);
        if kept.is_some() && folders.len() > 1 {
            continue;
        }
        let shard = ShardResults::read(kept.as_ref().unwrap_or(folder))?;
        let number = shard.sweep.shard.place().0;
        let fault = if let Some((other, how)) = first_mismatch(&shard.folder, &shard.sweep, &shards)
        {
            format!("is of another sweep than {}, as {how}", other.display())
        } else if let Some(twin) = shards.get(&number) {
            format!(
                "holds shard {} a second time, after {}",
                shard.sweep.shard,
                twin.folder.display()
            )
        } else {
            shards.insert(number, shard);
            continue;
        };
        return Err(Error::in_file(folder, fault));
    }
    let count = (shards.values().next()).map(|shard| shard.sweep.shard.place().1);
    let mut unusable = BTreeMap::new();
    for (place, sweep) in folders.iter().flat_map(|folder| kept_shards(folder)) {
        let (number, of) = sweep.shard.place();
        if shards.contains_key(&number) || count.is_some_and(|count| count != of) {
            continue;
        }
        if let Some((other, how)) = first_mismatch(&place, &sweep, &shards) {
            let (shard, place, other) = (sweep.shard, place.display(), other.display());
            let reason = format!(
                ". The shard {shard} in {place} is of another sweep than {other}, as {how}"
            );
            unusable.entry(number).or_insert(reason);
        } else {
            shards.insert(number, ShardResults::read(&place)?);
        }
    }
    let count = (shards.values().next()).map_or(1, |shard| shard.sweep.shard.place().1);
    let missing = (1..=count).filter(|number| !shards.contains_key(number));
    let missing = Vec::from_iter(missing.take(MOST_NAMED));
    if missing.is_empty() {
        return Ok(shards.into_values().collect());
    }
    let names = Vec::from_iter(missing.iter().map(|number| format!("{number}/{count}")));
    let reasons = String::from_iter(missing.iter().filter_map(|number| unusable.remove(number)));
    Err(Error::new(format!(
        "these shards are missing: {}{reasons}",
        names.join(", ")
    )))
}

/// The folder of the first of `others` that the `sweep` in `folder` cannot be joined to, and why.
fn first_mismatch<'a>(
    folder: &Path,
    sweep: &SweepFile,
    others: &'a BTreeMap<u64, ShardResults>,
) -> Option<(&'a Path, Mismatch)> {
    others.values().find_map(|other| {
        let how = Mismatch::between([folder, &other.folder], [sweep, &other.sweep])?;
        Some((other.folder.as_path(), how))
    })
}
