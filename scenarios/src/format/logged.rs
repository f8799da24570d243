//! Keys whose values come from a log.

use brakebench_logs::{CsvTable, Unit};
use brakebench_text::Error;

use super::keys::{ANY, Key, Keys, Range};
use crate::input::recordings::Recording;
use crate::input::tree::{Node, Table, Value};

/// The CSV file that `file`, a key of `table`, names.
pub(crate) fn csv_named_by(
    file: &Node,
    table: Key<'_>,
    required: &[&str],
) -> Result<CsvTable, Error> {
    match &file.value {
        Value::File(source) => CsvTable::parse(source, required),
        _ => Err(file.expected(table.child("file"), "a path in quotes")),
    }
}

impl Recording {
    fn known_factor(&self, key: &str, column: &str) -> Result<Option<f64>, String> {
        let name = column.rsplit_once('@').map_or(column, |(name, _)| name);
        Unit::known_factor(key, name, None, self.column.unit.as_deref())
    }
}

/// The rows of time and value that a profile is made of.
enum Rows<'a> {
    Table(Box<CsvTable>),
    Recorded(&'a Node, &'a Recording),
}

impl Rows<'_> {
    fn seconds_per_count(&self) -> Result<f64, Error> {
        match self {
            Self::Table(csv) => csv.factor_to("time_s", 0),
            Self::Recorded(..) => Ok(1.0),
        }
    }

    fn factor_to(&self, key: &str, column: &str) -> Result<f64, Error> {
        match self {
            Self::Table(csv) => csv.factor_to(key, 1),
            Self::Recorded(file, log) => match log.known_factor(key, column) {
                Ok(factor) => Ok(factor.unwrap_or(1.0)),
                Err(_) => Err(file
                    .origin
                    .error(format!("the unit of `{column}` is none for `{key}`"))),
            },
        }
    }

    fn for_each(&self, mut take: impl FnMut(&[f64]) -> Result<(), String>) -> Result<(), Error> {
        match self {
            Self::Table(csv) => csv.for_each_row(csv.required(), take),
            Self::Recorded(file, Recording { path, column }) => {
                let first_row = [column.first_row_s, f64::NAN];
                ([&first_row].into_iter().chain(&column.points))
                    .try_for_each(|row| take(row))
                    .map_err(|cause| file.origin.error(format!("{}: {cause}", path.display())))
            }
        }
    }
}

/// A warning for each column that `table`, or one within it, reads with no unit and no scale.
pub(crate) fn assumed_units(table: &Table, name: &str) -> Vec<String> {
    if let Some(Value::Recording(log)) = table.get("file").map(|file| &file.value) {
        let column = table.get("column").and_then(Node::as_text).unwrap_or(name);
        let is_assumed = !table.has("scale") && log.known_factor(name, column) == Ok(None);
        let warnings = (log.column.warnings.iter().cloned())
            .chain(is_assumed.then(|| Unit::assumption(name, column)));
        return Vec::from_iter(
            warnings.map(|warning| format!("{}: {warning}.", log.path.display())),
        );
    }
    let Some(Value::File(source)) = table.get("file").map(|file| &file.value) else {
        let within = table.0.iter().flat_map(|(name, node)| match &node.value {
            Value::Table(table) => assumed_units(table, name),
            _ => Vec::new(),
        });
        return within.collect();
    };
    let signals = match name {
        "path" => [["x_m", "x_column", ""], ["y_m", "y_column", ""]],
        _ => [
            ["time_s", "time_column", "time_scale"],
            [name, "column", "scale"],
        ],
    };
    let columns =
        signals.map(|[signal, key, _]| table.get(key).and_then(Node::as_text).unwrap_or(signal));
    let Ok(csv) = CsvTable::parse(source, &columns) else {
        return Vec::new();
    };
    let file = source.file().unwrap_or("the table".as_ref()).display();
    let assumed = signals
        .iter()
        .enumerate()
        .filter(|&(index, [signal, _, scale])| {
            !table.has(scale) && matches!(csv.known_factor(signal, index), Ok(None))
        });
    let warning = |(index, [signal, ..]): (usize, &[&str; 3])| {
        format!("{file}: {}.", Unit::assumption(signal, columns[index]))
    };
    assumed.map(warning).collect()
}

/// The `[time_s, value]` points of `{ file = …, column = … }`. Rows without a value are left out,
/// as a log of several rates has them.
pub(crate) fn read_points(
    file: &Node,
    keys: &mut Keys<'_>,
    [times_s, values]: [&Range; 2],
    max_points: usize,
) -> Result<Vec<[f64; 2]>, Error> {
    let key = keys.key.to_string();
    let mut time_column = "time_s".to_owned();
    let mut column = key.rsplit('.').next().unwrap_or_default().to_owned();
    keys.read("column", &mut column, &())?;
    keys.node("dbc");
    keys.read("time_column", &mut time_column, &())?;
    let scale = keys.number("scale", ANY)?;
    let offset = keys.number("offset", ANY)?.unwrap_or(0.0);
    let deadband = keys.number("deadband", 0.0..=1e6)?.unwrap_or(0.0);
    let time_scale = keys.number("time_scale", 1e-12..=3600.0)?;
    let start_s = keys.number("start_s", times_s.clone())?;
    keys.finish()?;

    let rows = match &file.value {
        Value::Recording(_) if keys.table.has("time_column") => {
            let cause = "this log has its own time stamps; remove `time_column`";
            return Err(keys.error(&["time_column"], cause));
        }
        Value::Recording(log) => Rows::Recorded(file, log),
        _ => Rows::Table(csv_named_by(file, keys.key, &[&time_column, &column])?.into()),
    };
    let time_scale = time_scale.map_or_else(|| rows.seconds_per_count(), Ok)?;
    let scale = scale
        .map_or_else(|| rows.factor_to(&key, &column), Ok)
        .map_err(|mut error| {
            error.cause += "; give the profile a `scale`";
            error
        })?;
    let (mut points, mut first) = (Vec::<[f64; 2]>::new(), None);
    rows.for_each(|row| {
        if row[0].is_finite() {
            first.get_or_insert(row[0]);
        }
        if row[1].is_nan() {
            return Ok(());
        }
        let first = first.filter(|_| row[0].is_finite());
        let first = first.ok_or_else(|| format!("this row has no time in `{time_column}`"))?;
        let time_s = start_s.map_or(row[0] * time_scale, |start_s| {
            start_s + (row[0] - first) * time_scale
        });
        let value = Some(row[1] * scale + offset).filter(|value| !(..=deadband).contains(&value.abs()));
        let value = value.unwrap_or(0.0);
        if !times_s.contains(&time_s) {
            return Err(format!(
                "the time must be from {} to {} s, not {time_s}; `start_s` moves the first row, and `time_scale` converts to seconds",
                times_s.start(),
                times_s.end()
            ));
        }
        if let Some([before_s, _]) = points.last().filter(|last| last[0] >= time_s) {
            return Err(format!("time must increase, but {time_s} s follows {before_s} s"));
        }
        if !values.contains(&value) {
            return Err(format!(
                "`{key}` must be from {} to {}, not {value}; `scale` converts units, and `deadband` removes noise about 0",
                values.start(),
                values.end()
            ));
        }
        if points.len() == max_points {
            return Err(format!("`{key}` may have at most {max_points} rows"));
        }
        points.push([time_s, value]);
        Ok(())
    })?;
    if points.is_empty() {
        return Err(file.origin.error(format!("the column `{column}` is empty")));
    }
    Ok(points)
}
