//! The curves of the accepted controller, against which a regression is drawn.
//!
//! They stand in a zip file beside the baseline, so that its diffs show nothing but figures.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brakebench_logs::Trace;
use brakebench_reports::procedure_charts::is_overlaid;
use brakebench_reports::{Chart, Series, ShownRun, Style};
use brakebench_scenarios::Scenario;
use brakebench_sim::run::Outcome;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{Entry, file::as_stored};
use crate::run_charts::run_charts;

/// Finer rows add nothing to a picture of ABS cycles.
const LEAST_PERIOD_S: f64 = 0.01;
const MOST_ROWS: usize = 2000;
/// A signal's range is divided into this many steps, which is five to a pixel of its chart.
const LEVELS: f64 = 1024.0;
/// A scenario's record takes a few hundred kilobytes.
const MOST_BYTES: u64 = 16 << 20;

/// Values as whole steps, each counted from the one before. A gap is `None`.
#[derive(Clone, Serialize, Deserialize)]
struct Steps {
    size: f64,
    counts: Vec<Option<i64>>,
}

impl Steps {
    fn of(values: &[f64], size: Option<f64>) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let [low, high] = [f64::min, f64::max].map(|end| finite().reduce(end).unwrap_or(0.0));
        // A signal that hardly moves still keeps its level.
        let range = (high - low).max(1e-3 * high.abs()).max(1e-9);
        let (size, mut last) = (size.unwrap_or(as_stored(range / LEVELS)), 0);
        let count = |&value: &f64| {
            let level = value.is_finite().then(|| (value / size).round() as i64)?;
            Some(level.wrapping_sub(std::mem::replace(&mut last, level)))
        };
        Self {
            size,
            counts: values.iter().map(count).collect(),
        }
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.counts.iter().scan(0_i64, |level, count| {
            *level = level.wrapping_add(count.unwrap_or(0));
            Some(count.map_or(f64::NAN, |_| *level as f64 * self.size))
        })
    }
}

/// One series of a procedure's chart.
#[derive(Clone, Serialize, Deserialize)]
struct Curve {
    chart: String,
    is_line: bool,
    points: [Steps; 2],
}

/// What is drawn of one scenario's accepted run.
#[derive(Clone, Serialize, Deserialize)]
pub struct AcceptedRun {
    /// Ties it to its entry, so that a file from another `accept` is never drawn.
    entry_hash: String,
    /// The seed that was run.
    pub seed: u64,
    signals: IndexMap<String, Steps>,
    curves: Vec<Curve>,
}

fn hash_of(entry: &Entry) -> String {
    let values = entry.samples.metrics.values().flatten();
    let values = Vec::from_iter(values.map(|value| value.map(as_stored)));
    let text = serde_json::to_vec(&(&entry.fingerprint, &entry.samples.seeds, values));
    format!("{:016x}", xxh3_64(&text.expect("it is plain data")))
}

impl AcceptedRun {
    /// What charts show of the `outcome` at the scenario's first seed, which is the one that a
    /// regression is drawn at: the signals of its trace, or a procedure's own curves.
    pub fn new(entry: &Entry, scenario: &Scenario, outcome: &Outcome) -> Self {
        let mut run = Self {
            entry_hash: hash_of(entry),
            seed: scenario.seed,
            signals: IndexMap::new(),
            curves: Vec::new(),
        };
        let (Some(trace), None) = (&outcome.trace, &outcome.details) else {
            for chart in outcome.details.iter().flat_map(|details| &details.charts) {
                run.curves.extend(
                    chart
                        .series
                        .iter()
                        .filter(|series| is_overlaid(series))
                        .map(|series| {
                            let kept = series
                                .points
                                .iter()
                                .step_by(series.points.len().div_ceil(MOST_ROWS).max(1));
                            Curve {
                                chart: chart.title.clone(),
                                is_line: series.style == Style::Bold,
                                points: [0, 1].map(|axis| {
                                    Steps::of(
                                        &Vec::from_iter(kept.clone().map(|point| point[axis])),
                                        None,
                                    )
                                }),
                            }
                        }),
                );
            }
            return run;
        };
        let period_s = trace
            .column("time_s")
            .and_then(|mut times| times.nth(1))
            .unwrap_or(LEAST_PERIOD_S);
        let stride = ((LEAST_PERIOD_S / period_s).round() as usize)
            .max(trace.len().div_ceil(MOST_ROWS))
            .max(1);
        let charts = run_charts(scenario, trace, &outcome.checks, None);
        let drawn = ShownRun::compared_columns(&charts);
        // Neither readings nor the controller's own signals are laid over one another.
        let is_kept =
            |name: &&String| drawn.contains(name.as_str()) && !name.starts_with("sensor.");
        for name in trace.columns().iter().filter(is_kept) {
            let values = Vec::from_iter(trace.column(name).into_iter().flatten().step_by(stride));
            let size = match name.as_str() {
                "time_s" => Some(period_s),
                "x_m" | "y_m" => Some(0.02),
                _ => None,
            };
            run.signals.insert(name.clone(), Steps::of(&values, size));
        }
        run
    }

    /// Its signals, unless it is a procedure's.
    pub fn trace(&self) -> Option<Trace> {
        let mut columns = Vec::from_iter(self.signals.values().map(Steps::values));
        let mut trace = Trace::new(self.signals.keys());
        for _ in &self.signals.get("time_s")?.counts {
            let row: Option<Vec<f64>> = columns.iter_mut().map(Iterator::next).collect();
            trace.push_row(&row?);
        }
        Some(trace)
    }

    /// A procedure's charts, with the series that a comparison draws.
    pub fn charts(&self) -> Vec<Chart> {
        let chart = |curves: &[Curve]| {
            let series = curves.iter().map(
                |Curve {
                     is_line,
                     points: [x, y],
                     ..
                 }| {
                    let line = Series::line("", x.values().zip(y.values()).map(<[f64; 2]>::from));
                    line.styled(if *is_line { Style::Bold } else { Style::Points })
                },
            );
            series.fold(Chart::new(&curves[0].chart, "", ""), Chart::with)
        };
        self.curves
            .chunk_by(|a, b| a.chart == b.chart)
            .map(chart)
            .collect()
    }
}

/// The file of a baseline's accepted runs. Verdicts never depend on it, so it may be missing.
#[derive(Clone, Default)]
pub struct AcceptedRuns(Option<ZipArchive<Cursor<Arc<[u8]>>>>);

impl AcceptedRuns {
    /// Where those of the baseline at `path` are.
    pub fn path_beside(path: &Path) -> PathBuf {
        path.with_extension("runs.zip")
    }

    /// Those of the baseline at `path`.
    pub fn read_beside(path: &Path) -> Self {
        let bytes = fs::read(Self::path_beside(path)).ok();
        Self(bytes.and_then(|bytes| ZipArchive::new(Cursor::new(bytes.into())).ok()))
    }

    /// The run of the scenario `id`, if it was accepted together with `entry`.
    pub fn of(&self, id: &str, entry: &Entry) -> Option<AcceptedRun> {
        let (mut archive, mut json) = (self.0.clone()?, Vec::new());
        let file = archive.by_name(&format!("{id}.json")).ok()?;
        file.take(MOST_BYTES).read_to_end(&mut json).ok()?;
        let run: AcceptedRun = serde_json::from_slice(&json).ok()?;
        (run.entry_hash == hash_of(entry)).then_some(run)
    }

    /// Rewrites the file beside `path` for `entries`: with the `new` runs, and otherwise the earlier ones.
    pub fn update_beside(
        path: &Path,
        entries: &BTreeMap<String, Entry>,
        mut new: BTreeMap<&str, AcceptedRun>,
    ) -> io::Result<()> {
        let earlier = Self::read_beside(path);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (id, entry) in entries {
            if let Some(run) = new.remove(id.as_str()).or_else(|| earlier.of(id, entry)) {
                zip.start_file(format!("{id}.json"), SimpleFileOptions::DEFAULT)?;
                zip.write_all(&serde_json::to_vec(&run)?)?;
            }
        }
        let mut file = atomic_write_file::AtomicWriteFile::open(Self::path_beside(path))?;
        file.write_all(&zip.finish()?.into_inner())?;
        file.commit()
    }
}

#[test]
fn a_stored_signal_is_within_half_a_step_and_keeps_its_gaps() {
    let mut values =
        Vec::from_iter((0..500).map(|row| 40.0 + 30.0 * libm::sin(f64::from(row) / 9.0)));
    values[7] = f64::NAN;
    for (stored, value) in Steps::of(&values, None).values().zip(&values) {
        assert!(
            (stored - value).abs() <= 0.501 * 60.0 / LEVELS || stored.is_nan() && value.is_nan()
        );
    }
}
