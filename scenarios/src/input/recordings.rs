//! Driver's profiles from MDF files and CAN logs. Only the column in use is kept of such a file.

use std::path::{Path, PathBuf};

use brakebench_logs::{Database, MappedSignal, RecordedColumn};
use brakebench_text::{Error, FilesRead};
use serde::{Deserialize, Serialize};

use super::files::beside;
use super::tree::{Node, Table, Value};
use crate::parcel::Files;

/// The log that a profile's `file` names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recording {
    pub path: PathBuf,
    /// Empty until all layers have had their say on `column` and `dbc`.
    pub column: RecordedColumn,
}

/// Where a DBC file is named, its path, and the one bus that it is for.
type DbcFile<'a> = (&'a Node, PathBuf, Option<&'a str>);

/// The files of a `dbc` key, which holds a path, a table of paths by bus, or a list of those.
fn dbc_files(node: &Node) -> Result<Vec<DbcFile<'_>>, Error> {
    let mut files = Vec::new();
    for item in node.one_or_more() {
        let by_bus = item.as_table().into_iter().flat_map(|table| &table.0);
        let by_bus = by_bus.flat_map(|(bus, node)| {
            (node.one_or_more().iter()).map(|file| (file, Some(bus.as_str())))
        });
        for (file, bus) in by_bus.chain(item.as_table().is_none().then_some((item, None))) {
            let name = file
                .as_text()
                .ok_or_else(|| file.expected("dbc", "a path in quotes"))?;
            files.push((file, beside(file, name), bus));
        }
    }
    Ok(files)
}

/// Reads the files of a `dbc` key.
pub(crate) fn read_database(node: Option<&Node>, noted: &FilesRead) -> Result<Database, Error> {
    let mut database = Database::default();
    for (file, path, bus) in node.map(dbc_files).transpose()?.unwrap_or_default() {
        noted.note(&path);
        database
            .add(&path, bus)
            .map_err(|error| match path.is_file() {
                true => error,
                false => (file.origin).error(format!("`{}` {}", path.display(), error.cause)),
            })?;
    }
    Ok(database)
}

fn read_column(
    files: &Files,
    path: &Path,
    input: &str,
    keys: &Table,
) -> Result<RecordedColumn, Error> {
    let column = keys.get("column").and_then(Node::as_text).unwrap_or(input);
    let dbc = keys
        .get("dbc")
        .map(dbc_files)
        .transpose()?
        .unwrap_or_default();
    let dbc = Vec::from_iter(dbc.iter().map(|(_, path, bus)| (path, bus)));
    files.column(path, format!("{input} {column:?} {dbc:?}"), || {
        let mut signal = MappedSignal::plain(input, Some(column.into()));
        signal.origin = (keys.get("column").or(keys.get("file"))).map(|node| node.origin.clone());
        RecordedColumn::read(path, signal, &read_database(keys.get("dbc"), &files.noted)?)
    })
}

/// Reads the column of each log that a table under `keys` names.
pub(crate) fn read_columns(files: &Files, keys: &mut Table) -> Result<(), Error> {
    for (name, node) in &mut keys.0 {
        let Some(table) = node.as_table_mut() else {
            continue;
        };
        read_columns(files, table)?;
        let Some(Node {
            value: Value::Recording(Recording { path, .. }),
            origin,
        }) = table.get("file").cloned()
        else {
            continue;
        };
        if name == "path" {
            return Err(origin.error("the positions of a path must be in a CSV file"));
        }
        let column = read_column(files, &path, name, table)?;
        table.get_mut("file").expect("it was found").value =
            Value::Recording(Recording { path, column });
    }
    Ok(())
}
