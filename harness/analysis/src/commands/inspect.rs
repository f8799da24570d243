//! `inspect`.

use std::path::{Path, PathBuf};

use brakebench_logs::{Contents, ListedSignal, Log, spreadsheet_text};
use brakebench_reports::TracePolicy;
use brakebench_scenarios::LogMap;
use serde::{Deserialize, Serialize};

use super::options::{default_scenario, read_map};
use super::{CarOptions, CommandError, Context};
use crate::map_draft;

const MAP_FILE: &str = "map.toml";
const SIGNALS_FILE: &str = "signals.csv";

/// Lists the signals of a log, and drafts its column map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InspectRequest {
    /// A recorded log.
    pub log: PathBuf,
    /// The DBC files of its CAN frames, each as `FILE` or `BUS=FILE`.
    pub dbc: Vec<PathBuf>,
    /// The results folder.
    pub out: Option<PathBuf>,
    /// The car by which signs and units are checked.
    #[serde(flatten)]
    pub car: CarOptions,
}

/// What came of an [`InspectRequest`].
pub struct InspectResponse {
    /// The log's signals, with warnings about them and about the draft.
    pub contents: Contents,
    /// The text of the drafted map.
    pub map: String,
    /// The files of the map and of the list.
    pub files: [PathBuf; 2],
}

/// Does `inspect`.
pub fn inspect(
    request: &InspectRequest,
    context: &Context,
) -> Result<InspectResponse, CommandError> {
    let path = &request.log;
    context.note_inputs([path]);
    let database = read_map(None, &request.dbc, context)?.1.database;
    let car = request
        .car
        .load(context, None, default_scenario)?
        .scenario
        .loaded_vehicle();
    let mut contents = Contents::read(path, &database)?;
    let (entries, warning) = map_draft::draft(path, &database, &contents, &car);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let map = map_draft::to_toml(&name, &database, &contents.timing, &entries);

    let out = context.out_below(request.out.as_deref(), "inspect");
    let destination = context.destination(&out, TracePolicy::default(), None);
    let folder = destination.open([""; 0])?;
    folder.write_file(MAP_FILE, map.as_bytes())?;
    folder.write_with(SIGNALS_FILE, |out| write_signals(&contents.signals, out))?;
    folder.close()?;
    let files = [MAP_FILE, SIGNALS_FILE].map(|name| out.join(name));
    let has_columns = entries.iter().any(|entry| entry.column.is_some());
    let refusal = || has_columns.then(|| refusal_of(path, &files[0]))?;
    contents.warnings.extend(warning.or_else(refusal));
    Ok(InspectResponse {
        contents,
        map,
        files,
    })
}

/// What `judge` and `replay` would object to in the log with this map, such as a gap.
fn refusal_of(log: &Path, map: &Path) -> Option<String> {
    let read = LogMap::read(map).and_then(|map| Log::read(log, Some(&map.columns)));
    let error = read.and_then(|mut log| log.hold_to_physics()).err()?;
    Some(format!(
        "the draft does not fit the whole log yet: {}",
        error.cause
    ))
}

fn write_signals(signals: &[ListedSignal], out: impl std::io::Write) -> std::io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["column", "unit", "samples", "rate_hz", "min", "max"])?;
    let cell = |value: Option<f64>| value.map(|value| format!("{value:?}")).unwrap_or_default();
    for signal in signals {
        table.write_record([
            spreadsheet_text(&signal.column),
            spreadsheet_text(signal.unit.as_deref().unwrap_or_default()),
            signal.samples.to_string(),
            cell(signal.rate_hz),
            cell(signal.range.map(|[least, _]| least)),
            cell(signal.range.map(|[_, most]| most)),
        ])?;
    }
    table.flush()
}
