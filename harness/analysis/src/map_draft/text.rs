//! A drafted map as a TOML file.

use brakebench_logs::{Database, Timing};
use brakebench_text::{excerpt, with_digits};
use toml_edit::{Array, InlineTable, Value};

use super::Entry;
use super::names::PEDAL;

const UNCONFIRMED: &str = "UNCONFIRMED";

/// The files by their whole paths, so that the map can be moved.
fn dbc_value(database: &Database) -> Option<Value> {
    let each = database.files().map(|(path, bus)| {
        let path = std::path::absolute(&path).unwrap_or(path);
        let path = Value::from(path.to_string_lossy().as_ref());
        bus.map_or(path.clone(), |bus| {
            InlineTable::from_iter([(bus, path)]).into()
        })
    });
    let mut all = Vec::from_iter(each);
    match all.len() {
        0 | 1 => all.pop(),
        _ => Some(Array::from_iter(all).into()),
    }
}

fn time_table(timing: &Timing) -> String {
    let keys = match timing {
        Timing::Own => return String::new(),
        Timing::Missing => {
            format!(
                "# period_ms = 10  # {UNCONFIRMED}: no column holds time, so give the time between rows\n"
            )
        }
        Timing::Column { name, guessed_unit } => {
            let unit = guessed_unit.map(|unit| {
                format!(
                    "unit = \"{unit}\"  # {UNCONFIRMED}: it is guessed from the step between rows\n"
                )
            });
            format!(
                "column = {}\n{}",
                Value::from(name),
                unit.unwrap_or_default()
            )
        }
    };
    format!("[time]\n{keys}\n")
}

fn line(entry: &Entry) -> String {
    let Entry { signal, remark, .. } = entry;
    // A comment ends with its line.
    let remark = remark.replace(char::is_control, " ");
    let remark = match entry.is_confirmed {
        true => remark,
        false => format!("{UNCONFIRMED}: {remark}"),
    };
    let Some(column) = &entry.column else {
        return match *signal {
            PEDAL => {
                format!("{signal} = 0  # {remark}; until then, the pedal counts as not recorded\n")
            }
            _ => format!("# {signal} = \"\"  # {remark}\n"),
        };
    };
    let mut keys = InlineTable::from_iter([("column", column)]);
    keys.extend(entry.unit.map(|unit| ("unit", unit)));
    let scale = entry
        .scale
        .and_then(|scale| with_digits(scale, 4).parse::<f64>().ok());
    keys.extend(scale.map(|scale| ("scale", scale)));
    keys.extend(entry.is_negated.then_some(("sign", -1)));
    let value = if keys.len() == 1 {
        Value::from(column)
    } else {
        keys.into()
    };
    let radius = scale.map_or(
        "",
        |_| "; the `scale` turns its angular speed into m/s by the wheel's radius",
    );
    format!("{signal} = {value}  # {remark}{radius}\n")
}

/// The map for the file `log_name`.
pub fn to_toml(log_name: &str, database: &Database, timing: &Timing, entries: &[Entry]) -> String {
    let dbc = dbc_value(database).map(|value| format!("dbc = {value}\n\n"));
    format!(
        "# A draft for {}. Check each line that is marked {UNCONFIRMED}, and describe the car in [vehicle].\n\n\
         {}{}[signals]\n{}",
        excerpt(log_name),
        dbc.unwrap_or_default(),
        time_table(timing),
        String::from_iter(entries.iter().map(line))
    )
}
