//! `runs.csv`: one row per run.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use brakebench_logs::spreadsheet_text;
use brakebench_reports::{ScenarioResult, Verdict};
use brakebench_scenarios::Axis;
use brakebench_sim::run::Outcome;
use brakebench_text::Error;
use csv::StringRecord;
use serde::Deserialize;
use serde::de::value::{Error as ValueError, StrDeserializer};

use super::score::smallest_margin;
use super::space::{Point, label};

pub const FILE: &str = "runs.csv";

/// The columns between the inputs and the metrics.
const RESULTS: [&str; 6] = [
    "seed",
    "verdict",
    "simulated_s",
    "trace_hash",
    "margin",
    "nearest",
];

pub fn header(axes: &[Axis], metrics: &[String]) -> StringRecord {
    let inputs = axes.iter().map(|axis| axis.key.as_str());
    ["run"]
        .into_iter()
        .chain(inputs)
        .chain(RESULTS)
        .chain(metrics.iter().map(String::as_str))
        .collect()
}

pub fn record(
    run: u64,
    point: &Point,
    seed: u64,
    outcome: &Outcome,
    metrics: &[String],
) -> StringRecord {
    // A row is one line, so that a kill can cut only the last.
    let text = |text: &str| spreadsheet_text(&text.replace(char::is_control, " "));
    let figure = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
    let inputs = point.iter().flatten().map(|value| {
        if value.is_str() {
            text(&label(value))
        } else {
            label(value)
        }
    });
    let (margin, nearest) = smallest_margin(outcome).unzip();
    let results = [
        seed.to_string(),
        outcome.verdict().as_str().replace(' ', "-"),
        outcome.simulated_s.to_string(),
        format!("{:016x}", outcome.trace_hash),
        figure(margin),
        text(&nearest.unwrap_or_default()),
    ];
    [run.to_string()]
        .into_iter()
        .chain(inputs)
        .chain(results)
        .chain(metrics.iter().map(|name| figure(outcome.metric(name))))
        .collect()
}

pub fn line(record: &StringRecord) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new()
        .buffer_capacity(512)
        .from_writer(Vec::new());
    writer.write_record(record).expect("memory takes it");
    writer.into_inner().expect("memory takes it")
}

/// A row, read back.
pub struct Row {
    pub run: u64,
    pub verdict: Verdict,
    pub simulated_s: f64,
    pub margin: Option<f64>,
    pub record: StringRecord,
    /// Where its results begin.
    results: usize,
}

impl Row {
    fn new(record: StringRecord, inputs: usize) -> Option<Self> {
        let results = 1 + inputs;
        Some(Self {
            run: record.get(0)?.parse().ok()?,
            verdict: Verdict::deserialize(StrDeserializer::<ValueError>::new(
                record.get(results + 1)?,
            ))
            .ok()?,
            simulated_s: record.get(results + 2)?.parse().ok()?,
            margin: record.get(results + 4)?.parse().ok(),
            record,
            results,
        })
    }

    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.record.iter().take(self.results).skip(1)
    }

    /// Whether `result` is of a run with the same trace.
    pub fn is_repeated_by(&self, result: &ScenarioResult) -> bool {
        self.record[self.results + 3] == result.trace_hash
    }

    /// The check or cause that the margin belongs to.
    pub fn nearest(&self) -> &str {
        &self.record[self.results + 5]
    }

    pub fn metrics(&self) -> impl Iterator<Item = Option<f64>> {
        self.record
            .iter()
            .skip(self.results + RESULTS.len())
            .map(|cell| cell.parse().ok())
    }
}

/// The rows of a file that must have `header`, of which `inputs` columns are inputs.
pub fn read(
    path: &Path,
    header: &StringRecord,
    inputs: usize,
) -> Result<impl Iterator<Item = Result<Row, Error>> + use<>, Error> {
    let (opened, path) = (File::open(path), path.to_owned());
    let damaged = move |cause: String| {
        Error::in_file(&path, format!("is not as the sweep wrote it: {cause}"))
    };
    let mut reader = opened
        .map(csv::Reader::from_reader)
        .map_err(|cause| damaged(cause.to_string()))?;
    if reader.headers().ok() != Some(header) {
        return Err(damaged("it has another header".into()));
    }
    Ok(reader.into_records().map(move |record| {
        let record = record.map_err(|cause| damaged(cause.to_string()))?;
        let line = record.position().map_or(0, csv::Position::line);
        Row::new(record, inputs).ok_or_else(|| damaged(format!("line {line} cannot be read")))
    }))
}

/// Puts rows that are nearly in order into the order of `wanted`, holding only those that are early.
pub struct Sorter<Wanted: Iterator> {
    wanted: std::iter::Peekable<Wanted>,
    early: BTreeMap<u64, Row>,
}

impl<Wanted: Iterator<Item = u64>> Sorter<Wanted> {
    pub fn new(wanted: Wanted) -> Self {
        Self {
            wanted: wanted.peekable(),
            early: BTreeMap::new(),
        }
    }

    /// Takes one row, and gives `next` those that are now due.
    pub fn push<E>(
        &mut self,
        row: Row,
        mut next: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.wanted.peek().is_some_and(|&due| due <= row.run) {
            self.early.insert(row.run, row);
        }
        while let Some(row) = self.wanted.peek().and_then(|run| self.early.remove(run)) {
            self.wanted.next();
            next(row)?;
        }
        Ok(())
    }

    /// The wanted runs that have had no row.
    pub fn missing(self) -> impl Iterator<Item = u64> {
        self.wanted.filter(move |run| !self.early.contains_key(run))
    }
}

/// Writes a whole file from `rows`, which must hold each of the `wanted` runs. `each` sees them in order.
pub fn write_sorted(
    out: &mut dyn Write,
    header: &StringRecord,
    rows: impl Iterator<Item = Result<Row, Error>>,
    wanted: impl Iterator<Item = u64>,
    mut each: impl FnMut(Row),
) -> io::Result<()> {
    let (mut writer, mut sorter) = (csv::Writer::from_writer(out), Sorter::new(wanted));
    writer.write_record(header)?;
    for row in rows {
        sorter.push(
            row.map_err(|error| io::Error::other(error.to_string()))?,
            |row| writer.write_record(&row.record).map(|()| each(row)),
        )?;
    }
    match sorter.missing().next() {
        Some(run) => Err(io::Error::other(format!("run {run} has no row"))),
        None => writer.flush(),
    }
}
