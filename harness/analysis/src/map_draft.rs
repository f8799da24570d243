//! Drafts a column map for a log: names and units suggest the columns, and physics tests them.

mod names;
mod physics;
mod relation;
mod text;

use std::path::Path;

use brakebench_logs::{ColumnMap, Contents, Database, ListedSignal, Log, MappedSignal, Sampled};
use brakebench_logs::{Timing, Unit};
use brakebench_plant::Vehicle;

pub use text::to_toml;

const ROW_US: i64 = 50_000;
/// Signals are compared as means over this long, which hides their noise and their delays.
const WINDOW_ROWS: usize = 20;

/// One line of a drafted map.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The bench's name.
    pub signal: &'static str,
    /// `None` if no column will do.
    pub column: Option<String>,
    /// A unit that the file does not state.
    pub unit: Option<&'static str>,
    pub scale: Option<f64>,
    pub is_negated: bool,
    /// What physics expects over what the column gives, if it follows that.
    ratio: Option<f64>,
    pub is_confirmed: bool,
    /// What confirms it, or what is in doubt.
    pub remark: String,
}

/// A column that may be a signal.
struct Candidate<'a> {
    signal: &'static str,
    listed: &'a ListedSignal,
    /// Its running mean in the file's unit, with NaN in gaps. `None` if it cannot be read.
    means: Option<Sampled>,
}

fn running_mean(rows: &[f64]) -> Option<Sampled> {
    let means =
        (rows.windows(WINDOW_ROWS)).map(|rows| rows.iter().sum::<f64>() / WINDOW_ROWS as f64);
    (rows.len() > WINDOW_ROWS).then(|| Sampled {
        start_s: 0.0,
        period_s: ROW_US as f64 / 1e6,
        values: means.collect(),
    })
}

/// Reads the samples of `candidates`, or says why not.
fn read_means(
    path: &Path,
    database: &Database,
    timing: &Timing,
    candidates: &mut [Candidate<'_>],
) -> Result<(), String> {
    let mut map = ColumnMap {
        database: database.clone(),
        ..ColumnMap::default()
    };
    map.time.to_s = Some(Log::LONGEST_S);
    match timing {
        Timing::Own => {}
        Timing::Missing => return Err("no column holds time".into()),
        Timing::Column { name, guessed_unit } => {
            map.time.column.clone_from(name);
            map.time.is_hhmmss = *guessed_unit == Some("hhmmss");
            map.time.unit = guessed_unit.and_then(|unit| Unit::for_signal(unit, "time_s").ok());
        }
    }
    // Names without a unit leave the values as they are.
    let numbered = candidates
        .iter()
        .enumerate()
        .map(|(number, each)| MappedSignal {
            hold: Some(false),
            ..MappedSignal::plain(number.to_string(), Some(each.listed.column.clone()))
        });
    map.signals = numbered.collect();
    let log = Log::as_recorded(path, Some(&map)).map_err(|error| error.cause)?;
    for (number, candidate) in candidates.iter_mut().enumerate() {
        let signal = log.signal(&number.to_string());
        candidate.means = signal.and_then(|signal| running_mean(&log.measured(signal, ROW_US)));
    }
    Ok(())
}

/// The entries of a map for the log at `path`, and a warning if physics could not be asked.
pub fn draft(
    path: &Path,
    database: &Database,
    contents: &Contents,
    car: &Vehicle,
) -> (Vec<Entry>, Option<String>) {
    let likely = names::likely_columns(&contents.signals).map(|(signal, listed)| Candidate {
        signal,
        listed,
        means: None,
    });
    let (mut candidates, mut warning) = (Vec::from_iter(likely), None);
    if !candidates.is_empty() {
        let read = read_means(path, database, &contents.timing, &mut candidates);
        warning = (read.err()).map(|cause| format!("no signal is checked, because {cause}"));
    }
    (physics::examine(&candidates, car), warning)
}
