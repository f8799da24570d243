//! `trials.csv`: a row for each run of a calibration, which also lets it resume.
//!
//! The search is a pure function of its runs. To resume, it begins again and finds them here.

use std::collections::HashMap;
use std::path::Path;

use brakebench_reports::{Destination, Journal, JournalName, OutputError, OutputFolder, Verdict};
use brakebench_sim::run::Run;
use csv::StringRecord;
use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use xxhash_rust::xxh3::Xxh3Default;

use super::trials::Draw;
use super::{Candidate, Problem, Trial};
use crate::baseline::revision;
use crate::campaign::csv_line;

const FILE: &str = "trials.csv";
/// So many rows run again before any is trusted, as a file that the controller loads may have changed.
const CONTROL_RUNS: usize = 16;

/// Which run a row is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub candidate: usize,
    pub draw: Draw,
}

/// The rows, apart from their file.
struct Rows<'a> {
    problem: &'a Problem<'a>,
    /// The bits of each candidate's values.
    candidates: IndexSet<Vec<Option<u64>>>,
    trials: IndexMap<Key, Trial>,
}

/// The runs that have been made.
pub struct TrialLog<'a> {
    rows: Rows<'a>,
    /// Those that this command has asked for, in that order.
    taken: IndexSet<Key>,
    journal: Journal,
}

fn cell(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

/// The reverse of [`cell`].
fn value(cell: &str) -> Option<Option<f64>> {
    match cell {
        "" => Some(None),
        _ => cell.parse().ok().map(Some),
    }
}

impl<'a> Rows<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        Self {
            problem,
            candidates: IndexSet::new(),
            trials: IndexMap::new(),
        }
    }

    /// Those of the file, less any errors, which are tried again. `None` if it is damaged.
    fn read(problem: &'a Problem<'a>, path: &Path) -> Option<Self> {
        let ids = problem.scenarios.iter().map(|own| own.id.as_str());
        let (places, mut rows) = (HashMap::<_, _>::from_iter(ids.zip(0..)), Self::new(problem));
        for record in csv::Reader::from_path(path).ok()?.records() {
            let record = record.ok()?;
            let cells = Vec::from_iter(&record);
            let [
                id,
                seed,
                ref values @ ..,
                verdict,
                margin,
                shortfall,
                objective,
                hash,
            ] = cells[..]
            else {
                return None;
            };
            let values: Candidate = values.iter().map(|own| value(own)).collect::<Option<_>>()?;
            let key = Key {
                candidate: (values.len() == problem.tunables.len())
                    .then(|| rows.number_of(&values))?,
                draw: Draw {
                    scenario: *places.get(id)?,
                    seed: seed.parse().ok()?,
                },
            };
            let word = IntoDeserializer::<serde::de::value::Error>::into_deserializer(
                verdict.replace(' ', "-"),
            );
            let trial = Trial {
                verdict: Verdict::deserialize(word).ok()?,
                margin: value(margin)?,
                shortfall: value(shortfall)??,
                objective: value(objective)?,
                trace_hash: u64::from_str_radix(hash, 16).ok()?,
            };
            if trial.verdict != Verdict::Error {
                rows.trials.insert(key, trial);
            }
        }
        Some(rows)
    }

    fn header(&self) -> Vec<u8> {
        let objective = self.problem.goal.objective.as_ref();
        let objective = objective.map_or("objective", |own| &own.metric);
        let mut record = StringRecord::from(vec!["scenario", "seed"]);
        record.extend(
            self.problem
                .tunables
                .iter()
                .map(|own| format!("calibration.{}", own.name)),
        );
        record.extend(["verdict", "margin", "shortfall", objective, "trace_hash"]);
        csv_line(&record)
    }

    fn line(&self, key: &Key) -> Vec<u8> {
        let (trial, id) = (
            self.trials[key],
            &self.problem.scenarios[key.draw.scenario].id,
        );
        let mut record = StringRecord::from(vec![id.clone(), key.draw.seed.to_string()]);
        record.extend(self.values(key).into_iter().map(cell));
        record.push_field(trial.verdict.as_str());
        record.extend([trial.margin, Some(trial.shortfall), trial.objective].map(cell));
        record.push_field(&format!("{:016x}", trial.trace_hash));
        csv_line(&record)
    }

    fn number_of(&mut self, values: &Candidate) -> usize {
        let bits = values.iter().map(|value| value.map(f64::to_bits));
        self.candidates.insert_full(bits.collect()).0
    }

    fn values(&self, key: &Key) -> Candidate {
        let bits = self.candidates[key.candidate].iter();
        bits.map(|bits| bits.map(f64::from_bits)).collect()
    }

    fn run(&self, key: &Key) -> Run {
        self.problem.run(&self.values(key), key.draw)
    }

    /// Whether some of them, from first to last, come out the same today.
    fn are_repeatable(&self) -> bool {
        let step = self.trials.len().div_ceil(CONTROL_RUNS).max(1);
        let (keys, trials): (Vec<&Key>, Vec<Trial>) = self
            .trials
            .iter()
            .rev()
            .step_by(step)
            .map(|(key, trial)| (key, *trial))
            .unzip();
        let runs = Vec::from_iter(keys.into_iter().map(|key| self.run(key)));
        self.problem.goal.trials(self.problem.software, &runs) == trials
    }
}

/// Equal for problems whose equal runs give equal rows.
fn identity(problem: &Problem<'_>) -> String {
    let Problem {
        software,
        scenarios,
        tuned_on,
        tunables,
        goal,
    } = problem;
    let mut hash = Xxh3Default::new();
    let code = (&software.describe().hash, revision());
    hash.update(format!("{:?}", (code, tuned_on, tunables, goal)).as_bytes());
    for loaded in scenarios {
        hash.update(format!("{:?}", (&loaded.id, loaded.scenario.to_toml())).as_bytes());
    }
    format!("{:016x}", hash.digest())
}

impl<'a> TrialLog<'a> {
    /// Takes the `destination` for the results `ids`, with the rows of an unfinished calibration of
    /// the same `problem`.
    pub fn open(
        problem: &'a Problem<'a>,
        destination: &Destination,
        ids: &[&str],
    ) -> Result<(OutputFolder, Self), OutputError> {
        let name = JournalName {
            file: FILE.into(),
            work: identity(problem),
        };
        let mut earlier = None;
        let (folder, mut journal) = destination.resume(ids, name, |path| {
            earlier = Rows::read(problem, path).filter(Rows::are_repeatable);
            earlier.is_some()
        })?;
        let rows = earlier.unwrap_or_else(|| Rows::new(problem));
        if journal.path().metadata().is_ok_and(|own| own.len() == 0) {
            journal.append(b"", &rows.header())?;
        }
        let taken = IndexSet::new();
        Ok((
            folder,
            Self {
                rows,
                taken,
                journal,
            },
        ))
    }

    /// How many runs it holds.
    pub fn count(&self) -> usize {
        self.rows.trials.len()
    }

    /// How many different runs this command has needed.
    pub fn count_taken(&self) -> usize {
        self.taken.len()
    }

    /// How many of those could not be completed.
    pub fn count_errors(&self) -> usize {
        let is_error = |key: &&Key| self.rows.trials[*key].verdict == Verdict::Error;
        self.taken.iter().filter(is_error).count()
    }

    pub(super) fn number_of(&mut self, values: &Candidate) -> usize {
        self.rows.number_of(values)
    }

    pub(super) fn run(&self, key: &Key) -> Run {
        self.rows.run(key)
    }

    pub(super) fn has(&self, key: &Key) -> bool {
        self.rows.trials.contains_key(key)
    }

    pub(super) fn take(&mut self, key: &Key) -> Trial {
        self.taken.insert(*key);
        self.rows.trials[key]
    }

    pub(super) fn add(&mut self, keys: &[Key], trials: &[Trial]) -> Result<(), OutputError> {
        (self.rows.trials).extend(keys.iter().copied().zip(trials.iter().copied()));
        let lines = Vec::from_iter(keys.iter().flat_map(|key| self.rows.line(key)));
        self.journal.append(b"", &lines)
    }

    /// Writes the file as a calibration that was never interrupted would.
    pub fn complete(self, folder: &OutputFolder) -> Result<(), OutputError> {
        self.journal.complete(folder, |out| {
            out.write_all(&self.rows.header())?;
            (self.taken.iter()).try_for_each(|key| out.write_all(&self.rows.line(key)))
        })
    }
}
