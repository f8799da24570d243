//! What the bench requires of any controller's description.

use std::collections::HashSet;

use crate::ports::{COMMAND_PORTS, CommandPort};
use crate::{CommandKind, Commander, Description, PERIOD_GRAIN_US, Table};

const MAX_PERIOD_US: u32 = 100_000;
/// The longest name of a controller, signal or calibration value.
pub const MAX_NAME_CHARS: usize = 200;
/// The most signals that a controller may report.
pub const MAX_SIGNALS: usize = 1000;
/// The most calibration values that it may have, with every number of its tables.
pub const MAX_PARAMETERS: usize = 100_000;

impl Description {
    /// Refuses what a run could not follow or a trace could not hold.
    pub fn validate(&self) -> Result<(), String> {
        if self.name.trim().is_empty() || self.name.chars().count() > MAX_NAME_CHARS {
            return Err(format!(
                "its name must have 1 to {MAX_NAME_CHARS} characters"
            ));
        }
        check_period(self.period_us)?;
        check_names("signal", self.signals.iter(), MAX_SIGNALS)?;
        let requests = Vec::from_iter(
            CommandKind::ALL
                .into_iter()
                .flat_map(Commander::signal_names),
        );
        let mut taken = COMMAND_PORTS.iter().flat_map(CommandPort::columns);
        if let Some(name) =
            taken.find(|name| self.signals.contains(name) && !requests.contains(name))
        {
            return Err(format!(
                "its signal `{name}` needs another name, since the bench records `controller.{name}` itself"
            ));
        }

        let names = self.parameters.iter().map(|parameter| &parameter.name);
        check_count("calibration value", names.len(), MAX_PARAMETERS)?;
        let tables = Table::all_among(&self.parameters);
        let names = Vec::from_iter(tables.iter().map(|table| &table.name).chain(names));
        check_names("calibration value", names.into_iter(), usize::MAX)?;
        let unusable = self.parameters.iter().find(|parameter| {
            !(parameter.min.is_finite() && (parameter.min..=f64::MAX).contains(&parameter.max))
        });
        unusable.map_or(Ok(()), |parameter| {
            Err(format!(
                "its calibration value `{}` needs a finite range with its lower end first, not {} to {}",
                parameter.name, parameter.min, parameter.max
            ))
        })
    }
}

/// Refuses a period that does not divide into plant steps.
pub fn check_period(period_us: u32) -> Result<(), String> {
    if !(1..=MAX_PERIOD_US).contains(&period_us) || i64::from(period_us) % PERIOD_GRAIN_US != 0 {
        return Err(format!(
            "its period must be a multiple of {PERIOD_GRAIN_US} µs, up to {MAX_PERIOD_US} µs, not {period_us} µs"
        ));
    }
    Ok(())
}

/// Refuses more than `most` things of a `kind`.
pub fn check_count(kind: &str, count: usize, most: usize) -> Result<(), String> {
    match count > most {
        true => Err(format!("it has {count} {kind}s; the most is {most}")),
        false => Ok(()),
    }
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Another tool's `name` in the characters that ours may have: `bus_gain_2` for `bus.gain[2]`.
pub fn plain_name(name: &str) -> String {
    let words = name.split(|character| !is_plain(character));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}

fn check_names<'a>(
    kind: &str,
    names: impl ExactSizeIterator<Item = &'a String>,
    most: usize,
) -> Result<(), String> {
    check_count(kind, names.len(), most)?;
    let mut seen = HashSet::new();
    for name in names {
        if !(1..=MAX_NAME_CHARS).contains(&name.len()) || !name.chars().all(is_plain) {
            return Err(format!(
                "the name of its {kind} `{name}` must be 1 to {MAX_NAME_CHARS} letters, digits or `_`"
            ));
        }
        // Logs are read whatever their letter case.
        if !seen.insert(name.to_ascii_lowercase()) {
            return Err(format!("it has two {kind}s named `{name}`"));
        }
    }
    Ok(())
}
