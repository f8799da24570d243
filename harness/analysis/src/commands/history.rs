//! `history`: each metric over several results folders.

use std::path::{Path, PathBuf};

use brakebench_reports::{History, ScenarioResult, Stage, Summary, TracePolicy};
use brakebench_text::Error;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::options::require;
use super::{CommandError, Context};
use crate::MetricsBySeed;
use crate::baseline::FIRST_REVISION;

const PAGE: &str = "history.html";
const TABLE: &str = "history.csv";
const MOST_FOLDERS: usize = 200;

/// Shows how verdicts and metrics went over several results folders.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HistoryRequest {
    /// The results folders, the oldest first.
    pub folders: Vec<PathBuf>,
    /// Where the page is written.
    pub out: Option<PathBuf>,
}

/// What came of a [`HistoryRequest`].
pub struct HistoryResponse {
    /// What the folders hold.
    pub history: History,
    /// The page that shows it.
    pub page: PathBuf,
}

/// Does `history`.
pub fn history(
    request: &HistoryRequest,
    context: &Context,
) -> Result<HistoryResponse, CommandError> {
    let folders = &request.folders;
    require(
        (2..=MOST_FOLDERS).contains(&folders.len()),
        &format!("`history` needs 2 to {MOST_FOLDERS} results folders, the oldest first"),
    )?;
    let out = context.out_below(request.out.as_deref(), "history");
    let mut history = History {
        folders: names(folders),
        ..History::default()
    };
    for (place, folder) in folders.iter().enumerate() {
        if folder
            .canonicalize()
            .is_ok_and(|own| out.canonicalize().is_ok_and(|out| own == out))
        {
            return Err(Error::in_file(
                folder,
                "holds results that writing there would replace; give another --out",
            )
            .into());
        }
        let summary = Summary::read(folder).map_err(|cause| Error::new(cause.to_string()))?;
        for result in summary.scenarios {
            let stages = (history.scenarios.entry(result.id.clone()))
                .or_insert_with(|| vec![None; folders.len()]);
            stages[place] = Some(stage(
                folder,
                result,
                stages.iter_mut().flatten().next_back(),
            )?);
        }
    }
    let folder = context
        .destination(&out, TracePolicy::None, None)
        .open([""; 0])?;
    folder.write_file(PAGE, history.to_html().as_bytes())?;
    folder.write_with(TABLE, |out| write_csv(&history, out))?;
    folder.close()?;
    Ok(HistoryResponse {
        history,
        page: out.join(PAGE),
    })
}

/// Each folder without the parts of its path that all have in common.
fn names(folders: &[PathBuf]) -> Vec<String> {
    let parts = Vec::from_iter(
        folders
            .iter()
            .map(|folder| Vec::from_iter(folder.iter().map(|part| part.to_string_lossy()))),
    );
    let is_common = |part: &str| {
        parts
            .iter()
            .all(|own| own.iter().any(|other| other == part))
    };
    let short = parts
        .iter()
        .map(|own| Vec::from_iter(own.iter().filter(|part| !is_common(part)).cloned()).join("/"));
    let short = IndexSet::<String>::from_iter(short.filter(|name| !name.is_empty()));
    match short.len() == folders.len() {
        true => short.into_iter().collect(),
        false => folders
            .iter()
            .map(|folder| folder.display().to_string())
            .collect(),
    }
}

/// What `folder` holds of `result`. The `earlier` one gives up its settings, which take most of the memory.
fn stage(
    folder: &Path,
    result: ScenarioResult,
    earlier: Option<&mut Stage>,
) -> Result<Stage, Error> {
    let test = |result: &ScenarioResult| {
        let is_label =
            |key: &str| ["seed", "description"].contains(&key) || key.starts_with("controller.");
        let settings = result
            .settings
            .iter()
            .filter(|setting| !is_label(&setting.key));
        Vec::from_iter(settings.map(|setting| (setting.key.clone(), setting.value.clone())))
    };
    let revision = |result: &ScenarioResult| result.bench_revision.unwrap_or(FIRST_REVISION);
    let caveat = earlier.and_then(
        |Stage {
             result: earlier, ..
         }| {
            let is_edited = test(earlier) != test(&result);
            earlier.settings = Vec::new();
            match is_edited {
                _ if revision(earlier) != revision(&result) => Some("the bench itself has changed"),
                true => Some("the scenario or its car has been edited"),
                false => (earlier.seed != result.seed && result.seeds.is_none())
                    .then_some("the seed has changed"),
            }
        },
    );
    let samples = MetricsBySeed::stored(folder, &result)?;
    let spreads = samples
        .metrics
        .keys()
        .filter_map(|name| Some((name.clone(), samples.spread(name)?)));
    Ok(Stage {
        metrics: spreads.collect(),
        caveat: caveat.map(String::from),
        result,
    })
}

fn write_csv(history: &History, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record([
        "scenario", "folder", "verdict", "metric", "mean", "least", "most", "seeds",
    ])?;
    for (id, stages) in &history.scenarios {
        for (stage, folder) in stages
            .iter()
            .zip(&history.folders)
            .filter_map(|(own, name)| Some((own.as_ref()?, name)))
        {
            for (name, spread) in &stage.metrics {
                let [id, folder, name] =
                    [id, folder, name].map(|text| brakebench_logs::spreadsheet_text(text));
                writer.serialize((
                    id,
                    folder,
                    stage.result.verdict,
                    name,
                    spread.mean,
                    spread.least,
                    spread.most,
                    spread.seeds,
                ))?;
            }
        }
    }
    writer.flush()
}
