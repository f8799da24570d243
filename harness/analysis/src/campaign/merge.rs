//! Joins the shards of a sweep into what one machine would have written.

mod mismatch;
mod shards;

use std::path::{Path, PathBuf};

use brakebench_reports::{Destination, ScenarioResult};
use brakebench_text::{MAX_FILE_BYTES, read_text};

use super::design::Shard;
use super::sweep_file::{SweepFile, SweepResults, id_of};
use super::tally::Tally;
use super::{CampaignError, rows};
use crate::suite::SHOWN_FILE;
use shards::all_shards;

/// Writes the sweep of which `folders` hold the shards.
pub fn merge(
    folders: &[PathBuf],
    destination: &Destination,
    command: String,
) -> Result<SweepResults, CampaignError> {
    let mut shards = all_shards(folders)?;
    let first = &shards[0];
    let merged = SweepFile {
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
    let (folder, journal) = merged.resume(destination, &result.id, is_empty)?;
    let mut tally = Tally::default();
    for shard in &mut shards {
        let is_moved = shard.folder.canonicalize().ok() == folder.path().canonicalize().ok();
        if let Some(kept) = folder.kept().filter(|_| is_moved) {
            shard.folder.clone_from(&kept.path);
        }
        tally.add(shard.tally.clone());
    }
    let mut readers = shards
        .iter()
        .map(|shard| shard.sweep.rows(&shard.folder.join(rows::FILE)))
        .collect::<Result<Vec<_>, _>>()?;
    let in_turn = (0..shards.len())
        .cycle()
        .map_while(|shard| readers[shard].next());
    let statistics = merged.complete(&folder, journal, in_turn)?;
    merged.publish(
        &statistics,
        tally,
        &mut result,
        &folder,
        &scenario_toml,
        &shards[0].results[0].command,
    )?;

    // Each of the worst runs is among the worst of its shard, so none need run again.
    let mut results = vec![result];
    for row in statistics.worst() {
        let (shard, id) = (
            &shards[((row.run - 1) % shards.len() as u64) as usize],
            id_of(row.run, &results[0].id),
        );
        let Some(result) = shard.results.iter().find(|result| result.id == id) else {
            continue;
        };
        let trace = folder.traces().keeps(result.verdict).then_some("trace.csv");
        for file in ["scenario.toml", SHOWN_FILE, "report.svg", "page.js"]
            .into_iter()
            .chain(trace)
        {
            if let Ok(mut source) = std::fs::File::open(shard.folder.join(&id).join(file)) {
                folder.write_with(&format!("{id}/{file}"), |out| {
                    std::io::copy(&mut source, out).map(drop)
                })?;
            }
        }
        results.push(result.clone());
    }
    Ok(SweepResults {
        folder,
        results,
        runs: statistics.verdicts,
    })
}
