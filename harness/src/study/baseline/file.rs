//! The baseline as a TOML file: a line per metric, so that it diffs well.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use brakebench_scenarios::{Error, Origin, did_you_mean};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;
use toml_edit::{Array, DocumentMut, Item, Table, TomlError, value};

use super::{Baseline, Entry, FALSE_ALARM_PERCENT};
use crate::judge::{METRICS, MetricKind, Tolerance};
use crate::study::Samples;
use crate::study::procedure::{all_metrics, metric_named};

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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredEntry {
    metrics: IndexMap<Spanned<String>, Vec<f64>>,
    seeds: Spanned<Vec<u64>>,
    /// Written last, so that a file that was cut short lacks it.
    fingerprint: String,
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
             # A change within the floor always passes, and one beyond the cap never does. Between\n\
             # them, the spread over seeds decides. Each is the larger of its amount and its percent.\n\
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
        change: impl FnOnce(&mut BTreeMap<String, Entry>),
    ) -> io::Result<()> {
        // Through a link, the file that it points to is the baseline.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        // The file is replaced, so its folder is what can be locked. Not every system allows that.
        let _held = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
        let mut now = Self::read_or_new(&path).map_err(io::Error::other)?;
        change(&mut now.baseline.entries);
        let mut file = atomic_write_file::AtomicWriteFile::open(&path)?;
        file.write_all(now.into_text().as_bytes())?;
        file.commit()
    }

    fn into_text(mut self) -> String {
        let mut scenarios = Table::new();
        scenarios.set_implicit(true);
        for (id, entry) in &self.baseline.entries {
            let mut table = table_of(entry);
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

fn table_of(
    Entry {
        fingerprint,
        samples,
    }: &Entry,
) -> Table {
    let mut metrics = Table::new();
    metrics.set_dotted(true);
    for (name, values) in &samples.metrics {
        metrics[name] = value(Array::from_iter(
            values.iter().map(|value| value.map_or(f64::NAN, as_stored)),
        ));
    }
    let seeds = Array::from_iter(samples.seeds.iter().map(|&seed| seed as i64));
    Table::from_iter([
        ("seeds", value(seeds)),
        ("metrics", Item::Table(metrics)),
        ("fingerprint", value(fingerprint)),
    ])
}

fn resolve(stored: Stored, source: &Origin) -> Result<Baseline, Error> {
    let at = |name: &Spanned<String>, cause: &str| {
        source
            .at(name.span().start)
            .error(format!("`{name}` {cause}"))
    };
    let kind = |name: &Spanned<String>| {
        let hint = || did_you_mean(name.get_ref(), all_metrics().map(|kind| kind.name));
        metric_named(name.get_ref()).ok_or_else(|| at(name, &format!("is no metric{}", hint())))
    };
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
        let default = kind(&name)?.tolerance;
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
            return Err(at(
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
    for (
        id,
        StoredEntry {
            metrics,
            seeds,
            fingerprint,
        },
    ) in stored.scenario
    {
        if !(2..=crate::study::MAX_SEEDS).contains(&seeds.get_ref().len()) || metrics.is_empty() {
            return Err(source.at(seeds.span().start).error(format!(
                "a scenario needs metrics, and 2 to {} seeds",
                crate::study::MAX_SEEDS
            )));
        }
        let mut samples = Samples {
            seeds: seeds.into_inner(),
            metrics: IndexMap::new(),
        };
        for (name, values) in metrics {
            kind(&name)?;
            if values.len() != samples.seeds.len()
                || values.iter().any(|value| value.is_infinite())
                || values.iter().all(|value| value.is_nan())
            {
                return Err(at(
                    &name,
                    "needs one finite value per seed; `nan` stands for a run without it",
                ));
            }
            samples.metrics.insert(
                name.into_inner(),
                values
                    .into_iter()
                    .map(|value| (!value.is_nan()).then_some(value))
                    .collect(),
            );
        }
        baseline.entries.insert(
            id,
            Entry {
                fingerprint,
                samples,
            },
        );
    }
    Ok(baseline)
}
