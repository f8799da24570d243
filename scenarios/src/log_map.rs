//! A map file: the columns of a log, and the scenario keys that describe its car.

use std::path::Path;

use brakebench_logs::{ColumnMap, LogTime, MappedSignal, Unit};
use brakebench_text::{Error, FilesRead, Origin};

use crate::format::keys::{ANY, Key, Keys, number};
use crate::input::recordings::read_database;
use crate::input::tree::{Node, Table, Value};
use crate::{Loaded, Overrides};

/// Names of signals that hold a dot, which TOML reads as nesting.
const PREFIXES: [&str; 2] = ["sensor", "controller"];

/// A column map. Keys outside `dbc`, `[time]` and `[signals]` are those of a scenario.
#[derive(Clone, Debug)]
pub struct LogMap {
    /// The `[time]` and `[signals]` tables, and the DBC files.
    pub columns: ColumnMap,
    /// The map's file.
    pub origin: Origin,
    scenario_keys: Table,
}

impl LogMap {
    /// Reads a map file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let origin = brakebench_text::open(path)?;
        let mut keys = Table::parse(&origin)?;
        if let Some(parent) = keys.get("extends") {
            let cause = "a map extends nothing; give that scenario with `--scenario`";
            return Err(parent.origin.error(cause));
        }
        let time = keys.remove("time").map(|node| read_time(&node));
        let listed = keys.remove("signals");
        let listed = listed.ok_or_else(|| origin.error("a map needs a `[signals]` table"))?;
        let mut signals = Vec::new();
        read_signals(&listed, "", &mut signals)?;
        if signals.iter().all(|signal| signal.column.is_none()) {
            return Err(listed.origin.error("`[signals]` names no column"));
        }
        Ok(Self {
            columns: ColumnMap {
                time: time.transpose()?.unwrap_or_default(),
                signals,
                database: read_database(keys.remove("dbc").as_ref(), &FilesRead::default())?,
            },
            origin,
            scenario_keys: keys,
        })
    }

    /// `base`, then this map's scenario keys, then `overrides`.
    pub fn lay_over(&self, base: &Loaded, overrides: &Overrides) -> Result<Loaded, Error> {
        base.beneath(self.scenario_keys.clone(), overrides)
    }
}

fn read_time(node: &Node) -> Result<LogTime, Error> {
    let mut time = LogTime::default();
    if let Some(column) = node.as_text() {
        time.column = column.into();
        return Ok(time);
    }
    let mut keys = Keys::of(node, Key::ROOT.child("time"))?;
    keys.read("column", &mut time.column, &())?;
    keys.read("even", &mut time.even, &())?;
    let mut unit: Option<String> = None;
    keys.read("unit", &mut unit, &())?;
    time.is_hhmmss = unit.is_some_and(|unit| unit.eq_ignore_ascii_case("hhmmss"));
    if !time.is_hhmmss {
        time.unit = read_unit(&mut keys, "time_s")?;
    }
    time.period_ms = keys.number("period_ms", 0.001..=60_000.0)?;
    time.from_s = keys.number("from_s", 0.0..=1e9)?.unwrap_or(0.0);
    time.to_s = keys.number("to_s", time.from_s..=1e9)?;
    time.max_gap_s = keys.number("max_gap_s", 0.0..=1e9)?;
    keys.finish()?;
    keys.either(&["column", "unit", "even"], &["period_ms"])?;
    Ok(time)
}

fn read_signals(table: &Node, prefix: &str, all: &mut Vec<MappedSignal>) -> Result<(), Error> {
    let key = Key::ROOT.child("signals");
    for (name, node) in &Keys::of(table, key)?.table.0 {
        let name = format!("{prefix}{name}");
        if name == "dbc" {
            return Err(node
                .origin
                .error("`dbc` must stand at the top, above the first table"));
        } else if PREFIXES.contains(&name.as_str()) {
            read_signals(node, &format!("{name}."), all)?;
        } else if name == "time_s" {
            return Err(node.origin.error("time has its own table, `[time]`"));
        } else if all.iter().any(|signal| signal.name == name) {
            return Err(node.origin.error(format!("`{name}` is given twice")));
        } else {
            all.push(read_signal(&name, node, key.child(&name))?);
        }
    }
    Ok(())
}

fn read_signal(name: &str, node: &Node, key: Key<'_>) -> Result<MappedSignal, Error> {
    let mut signal = MappedSignal::plain(name, None);
    signal.origin = Some(node.origin.clone());
    match &node.value {
        Value::Text(column) => signal.column = Some(column.clone()),
        Value::Integer(_) | Value::Float(_) => signal.offset = number(node, key, &ANY)?,
        Value::Table(_) => read_signal_keys(&mut signal, &mut Keys::of(node, key)?)?,
        _ => return Err(node.expected(key, "a column in quotes, a table or a constant")),
    }
    Ok(signal)
}

fn read_signal_keys(signal: &mut MappedSignal, keys: &mut Keys<'_>) -> Result<(), Error> {
    keys.read("column", &mut signal.column, &())?;
    signal.unit = read_unit(keys, &signal.name)?;
    [signal.factor, signal.offset] = read_scaling(keys)?;
    let mut hold = false;
    keys.read("hold", &mut hold, &())?;
    signal.hold = keys.table.has("hold").then_some(hold);
    keys.finish()?;
    match signal.column {
        Some(_) => Ok(()),
        None => Err(keys.error(&[], format!("`{}` needs a `column`", signal.name))),
    }
}

/// `sign` times `scale`, and `offset`.
pub(crate) fn read_scaling(keys: &mut Keys<'_>) -> Result<[f64; 2], Error> {
    let sign = keys.number("sign", ANY)?.unwrap_or(1.0);
    if sign.abs() != 1.0 {
        let cause = "`sign` must be 1 or -1; other factors are `scale`";
        return Err(keys.error(&["sign"], cause));
    }
    let factor = sign * keys.number("scale", ANY)?.unwrap_or(1.0);
    Ok([factor, keys.number("offset", ANY)?.unwrap_or(0.0)])
}

/// The `unit` key, which must measure the same as the unit of `signal`.
fn read_unit(keys: &mut Keys<'_>, signal: &str) -> Result<Option<Unit>, Error> {
    let mut given: Option<String> = None;
    keys.read("unit", &mut given, &())?;
    let unit = given.map(|given| Unit::for_signal(&given, signal));
    unit.transpose()
        .map_err(|cause| keys.error(&["unit"], cause))
}
