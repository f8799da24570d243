//! The baseline as a TOML file: a line per metric, so that it diffs well.

mod entry;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use brakebench_procedures::{all_metrics, default_tolerance};
use brakebench_sim::judge::{METRICS, MetricKind, Tolerance};
use brakebench_text::{Error, Origin, did_you_mean};
use serde::Deserialize;
use toml::Spanned;
use toml_edit::{DocumentMut, Item, Table, TomlError};

use super::{Baseline, Entry, FALSE_ALARM_PERCENT};
use entry::StoredEntry;

const FORMAT: i64 = 1;
/// Ten thousand scenarios fit.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
struct Version {
    format: Spanned<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "format")]
    _format: i64,
    false_alarm_percent: Option<Spanned<f64>>,
    #[serde(default)]
    tolerance: BTreeMap<Spanned<String>, StoredTolerance>,
    #[serde(default)]
    scenario: BTreeMap<String, StoredEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredTolerance {
    floor: Option<f64>,
    floor_percent: Option<f64>,
    cap: Option<f64>,
    cap_percent: Option<f64>,
}

/// A baseline file. Saving keeps whatever its user wrote in it, comments too.
pub struct BaselineFile {
    document: DocumentMut,
    /// What it held when it was read.
    pub baseline: Baseline,
}

/// A metric to the six digits that the file keeps.
pub(super) fn as_stored(value: f64) -> f64 {
    format!("{value:.5e}")
        .parse()
        .expect("a printed number parses")
}

impl BaselineFile {
    /// Reads and checks the file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let source = Origin::read(path, MAX_BYTES)?;
        let located = |error| source.toml_error("not a baseline", &error);
        let Version { format } = toml::from_str(source.text()).map_err(located)?;
        if *format.get_ref() != FORMAT {
            return Err(source.at(format.span().start).error(format!(
                "this brakebench reads baseline format {FORMAT} only"
            )));
        }
        let baseline = resolve(toml::from_str(source.text()).map_err(located)?, &source)?;
        // This parser is the stricter about the range of numbers.
        let document = source.text().parse().map_err(|error: TomlError| {
            let origin = source.at(error.span().map_or(0, |span| span.start));
            origin.error(format!("not a baseline: {}", error.message()))
        })?;
        Ok(Self { document, baseline })
    }

    /// The file at `path`, or a new one with no entries if there is none.
    pub fn read_or_new(path: &Path) -> Result<Self, Error> {
        if path.exists() {
            return Self::read(path);
        }
        let mut text = format!(
            "# A brakebench baseline. `brakebench accept` rewrites the scenarios and keeps the rest.\n\
             format = {FORMAT}\n\n\
             # The chance that noise alone fails a harmless change, over the whole file.\n\
             false_alarm_percent = {FALSE_ALARM_PERCENT:?}\n\n\
             # A change within the floor always passes. Beyond it the spread over seeds decides, and seeds\n\
             # are added until a change of the cap shows. Each is the larger of its amount and its percent.\n\
             [tolerance]\n"
        );
        for MetricKind {
            name,
            tolerance:
                Tolerance {
                    floor,
                    floor_percent,
                    cap,
                    cap_percent,
                },
            ..
        } in &METRICS
        {
            text += &format!(
                "{name} = {{ floor = {floor}, floor_percent = {floor_percent}, cap = {cap}, cap_percent = {cap_percent} }}\n"
            );
        }
        Ok(Self {
            document: text.parse().expect("the template is TOML"),
            baseline: Baseline::default(),
        })
    }

    /// Changes the scenarios of the file as it is now, atomically, so that what others wrote during
    /// a run is kept.
    pub fn update(
        path: &Path,
        change: impl FnOnce(&mut BTreeMap<String, Entry>) -> io::Result<()>,
    ) -> io::Result<()> {
        // Through a link, the file that it points to is the baseline.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        // The file is replaced, so its folder is what can be locked. Not every system allows that.
        let _held = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
        let mut now = Self::read_or_new(&path).map_err(io::Error::other)?;
        change(&mut now.baseline.entries)?;
        let mut file = atomic_write_file::AtomicWriteFile::open(&path)?;
        file.write_all(now.into_text().as_bytes())?;
        file.commit()
    }

    fn into_text(mut self) -> String {
        let mut scenarios = Table::new();
        scenarios.set_implicit(true);
        for (id, entry) in &self.baseline.entries {
            let mut table = entry::table_of(entry);
            if let Some(earlier) = self
                .document
                .get("scenario")
                .and_then(|all| all.get(id)?.as_table())
            {
                *table.decor_mut() = earlier.decor().clone();
            }
            scenarios.insert(id, Item::Table(table));
        }
        self.document.insert("scenario", Item::Table(scenarios));
        self.document.to_string()
    }
}

fn resolve(stored: Stored, source: &Origin) -> Result<Baseline, Error> {
    let mut baseline = Baseline::default();
    if let Some(percent) = stored.false_alarm_percent {
        baseline.false_alarm_percent = *percent.get_ref();
        if !(1e-6..=50.0).contains(percent.get_ref()) {
            return Err(source
                .at(percent.span().start)
                .error("`false_alarm_percent` must be from 0.000001 to 50"));
        }
    }
    for (name, given) in stored.tolerance {
        check_metric(source, &name, &stored.scenario)?;
        let default = default_tolerance(name.get_ref());
        // Giving either half of a bound replaces the whole of it.
        let bound = |amount: Option<f64>, percent: Option<f64>| {
            amount
                .or(percent)
                .map(|_| [amount, percent].map(Option::unwrap_or_default))
        };
        let [floor, floor_percent] = bound(given.floor, given.floor_percent)
            .unwrap_or([default.floor, default.floor_percent]);
        let [cap, cap_percent] =
            bound(given.cap, given.cap_percent).unwrap_or([default.cap, default.cap_percent]);
        if ![floor, floor_percent, cap, cap_percent]
            .iter()
            .all(|bound| (0.0..f64::INFINITY).contains(bound))
        {
            return Err(error_at(
                source,
                &name,
                "needs floors and caps that are finite and not negative",
            ));
        }
        baseline.tolerances.insert(
            name.into_inner(),
            Tolerance {
                floor,
                floor_percent,
                cap,
                cap_percent,
            },
        );
    }
    for (id, entry) in stored.scenario {
        baseline.entries.insert(id, entry.resolve(source)?);
    }
    Ok(baseline)
}

fn error_at(source: &Origin, name: &Spanned<String>, cause: &str) -> Error {
    (source.at(name.span().start)).error(format!("`{name}` {cause}"))
}

/// Refuses a name that is neither one of the bench's metrics, nor one that some entry holds.
fn check_metric(
    source: &Origin,
    name: &Spanned<String>,
    entries: &BTreeMap<String, StoredEntry>,
) -> Result<(), Error> {
    let known = || {
        let standard = all_metrics().map(|kind| kind.name);
        standard.chain(entries.values().flat_map(StoredEntry::metric_names))
    };
    if known().any(|known| known == name.get_ref()) {
        return Ok(());
    }
    let hint = did_you_mean(name.get_ref(), known());
    Err(error_at(source, name, &format!("is no metric{hint}")))
}
