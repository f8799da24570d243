//! `sweep.json`, and what else a sweep leaves in its folder, whether it was run or merged.

use std::collections::BTreeMap;
use std::path::Path;

use brakebench_reports::{
    Destination, Journal, JournalName, OutputError, OutputFolder, ScenarioResult, Verdict,
};
use brakebench_text::Error;
use csv::StringRecord;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::design::{Design, Shard};
use super::row_statistics::RowStatistics;
use super::sweep::ControlRun;
use super::sweep_report::sweep_report;
use super::sweep_result::fill_in_result;
use super::tally::Tally;
use super::{CampaignError, rows};

/// A sweep that lacks only its summary.
pub struct SweepResults {
    /// Where it is written.
    pub folder: OutputFolder,
    /// The sweep's own result, and then its worst runs'.
    pub results: Vec<ScenarioResult>,
    /// How many runs have each verdict.
    pub runs: BTreeMap<Verdict, u64>,
}

/// `sweep.json`, which a finished sweep leaves for `merge`.
#[derive(Clone, Serialize, Deserialize)]
pub struct SweepFile {
    pub format: u32,
    /// Equal for all shards of one sweep with one controller.
    pub work: String,
    pub shard: Shard,
    pub design: Design,
    pub metrics: Vec<String>,
    /// The revision of the bench that made the rows. Version 0.1.0 left none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bench_revision: Option<u32>,
    /// Version 0.1.0 left none.
    pub tally: Option<Tally>,
    /// Runs that every shard made, which tell controllers apart where their hashes do not.
    #[serde(default, rename = "witnesses")]
    pub control_runs: Vec<ControlRun>,
    /// Of all the above and the rows, once it is published.
    pub checksum: String,
}

impl SweepFile {
    pub const FILE: &str = "sweep.json";
    pub const FORMAT: u32 = 1;

    pub fn header(&self) -> StringRecord {
        rows::header(&self.design.axes, &self.metrics)
    }

    pub fn rows(
        &self,
        path: &Path,
    ) -> Result<impl Iterator<Item = Result<rows::Row, Error>> + use<>, Error> {
        rows::read(path, &self.header(), self.design.axes.len())
    }

    /// The checksum that it should have with the rows in `folder`, whatever their lines end in.
    pub fn checksum_with(&self, folder: &Path) -> Result<String, Error> {
        let described = (&self.work, self.shard, &self.design, &self.metrics);
        let mut hash = Xxh3Default::new();
        hash.update(&serde_json::to_vec(&described).expect("it is plain data"));
        if let Some(tally) = &self.tally {
            hash.update(
                &serde_json::to_vec(&(tally, &self.control_runs)).expect("it is plain data"),
            );
        }
        if let Some(revision) = self.bench_revision {
            hash.update(&revision.to_le_bytes());
        }
        for row in self.rows(&folder.join(rows::FILE))? {
            hash.update(&rows::line(&row?.record));
        }
        Ok(format!("{:016x}", hash.digest()))
    }

    /// Takes the folder for the sweep `id`, with the rows of an unfinished one that `is_sound`.
    pub fn resume(
        &self,
        destination: &Destination,
        id: &str,
        is_sound: impl FnMut(&Path) -> bool,
    ) -> Result<(OutputFolder, Journal), OutputError> {
        let name = JournalName {
            file: rows::FILE.into(),
            work: format!("{} {}", self.work, self.shard),
        };
        destination.resume([id], name, is_sound)
    }

    /// Replaces `journal` with all its `rows` in order, and gives their statistics.
    pub fn complete(
        &self,
        folder: &OutputFolder,
        journal: Journal,
        rows: impl Iterator<Item = Result<rows::Row, Error>>,
    ) -> Result<RowStatistics<'_>, OutputError> {
        let mut statistics = RowStatistics::new(&self.design, self.metrics.len());
        let wanted = self.shard.runs(&self.design);
        journal.complete(folder, |file| {
            rows::write_sorted(file, &self.header(), rows, wanted, |row| {
                statistics.add(row)
            })
        })?;
        Ok(statistics)
    }

    /// Writes this file and the sweep's own page. `command` is that of the sweep, or of one of its shards.
    pub fn publish(
        &self,
        statistics: &RowStatistics<'_>,
        tally: Tally,
        result: &mut ScenarioResult,
        folder: &OutputFolder,
        scenario_toml: &str,
        command: &str,
    ) -> Result<(), CampaignError> {
        let report = sweep_report(statistics, &self.metrics, &result.id, command);
        fill_in_result(statistics, &tally, self.shard, result);
        result.tables = report.tables();
        folder.write_scenario(result, &report.charts(), None, Some(scenario_toml))?;
        let mut sealed = Self {
            tally: Some(tally),
            ..self.clone()
        };
        sealed.checksum = sealed.checksum_with(folder.path())?;
        Ok(folder.write_file(
            Self::FILE,
            &serde_json::to_vec_pretty(&sealed).expect("it is plain data"),
        )?)
    }
}

/// The id of one run's results, beside those of the sweep `sweep_id`.
pub fn id_of(run: u64, sweep_id: &str) -> String {
    match format!("run-{run}") {
        id if id.eq_ignore_ascii_case(sweep_id) => id + "-alone",
        id => id,
    }
}
