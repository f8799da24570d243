//! `mutate`: how many small bugs in the controller's C a suite and its baseline catch.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use brakebench_reports::{
    ChangeOutcome, JournalName, MutationReport, TracePolicy, TriedChange, Work,
};
use brakebench_scenarios::SuiteOptions;
use brakebench_sim::ecu::Ecu;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::options::{require, require_threads, require_within};
use super::suite::Selection;
use super::{CommandError, Context, Event, Exit, RunOptions};
use crate::baseline::{BaselineFile, revision};
use crate::mutation::{Change, Gate, SourceFile, Workshop};
use crate::parallel;
use crate::{BaselineUse, MAX_SEEDS, Suite};

const PAGE: &str = Work::Mutation.last_file();
const JOURNAL: &str = "mutants.jsonl";
const DEFAULT_COUNTS: [usize; 2] = [100, 10];

/// Plants small bugs in a controller's C, one at a time, and runs a suite on each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MutateRequest {
    /// Files, folders, or built-in names and groups. With none, the project's or the standard suite.
    pub targets: Vec<String>,
    /// The C files to change.
    pub source: Vec<PathBuf>,
    /// The shell command that builds the controller.
    pub build: String,
    /// A file from `accept` that the results must not fall behind.
    pub baseline: Option<PathBuf>,
    /// Seeds per scenario, if not one or as many as the baseline has.
    pub seeds: Option<usize>,
    /// How many bugs to draw, if not the usual number.
    pub mutants: Option<usize>,
    /// How many harmless changes to draw, if not the usual number.
    pub harmless: Option<usize>,
    /// Which random order they are drawn in.
    pub sample: Option<u64>,
    /// The least share that must be caught, in per cent.
    pub require: Option<f64>,
    /// Which of the targets run, and in which variants.
    #[serde(flatten)]
    pub suite: SuiteOptions,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// What came of a [`MutateRequest`].
pub struct MutateResponse {
    /// What became of each change.
    pub report: MutationReport,
    /// The page that shows it.
    pub page: PathBuf,
    /// How the command ends.
    pub exit: Exit,
}

impl MutateRequest {
    fn check(&self) -> Result<&Path, Error> {
        require_within(
            "seeds",
            self.seeds,
            1 + usize::from(self.baseline.is_some())..=MAX_SEEDS,
        )?;
        require_within("require", self.require, 0.0..=100.0)?;
        require_within("harmless", self.harmless, 0..=1000)?;
        require_threads(self.options.jobs)?;
        require(
            !self.source.is_empty() && !self.build.is_empty(),
            "`mutate` needs `--source` and `--build`",
        )?;
        super::options::refuse_repeats(&self.source)?;
        super::remote::refuse_ecu(self.options.controller.as_deref(), "`mutate`")?;
        (self.options.controller.as_deref().map(Path::new)).ok_or_else(|| {
            Error::new("`mutate` needs `--controller`, the library that `--build` makes")
        })
    }
}

/// Does `mutate`.
pub fn mutate(request: &MutateRequest, context: &Context) -> Result<MutateResponse, CommandError> {
    let (library, options) = (
        request.check()?,
        &RunOptions {
            trace: TracePolicy::None,
            ..request.options.clone()
        },
    );
    let read = |path: &PathBuf| SourceFile::read(&Workshop::within(path)?);
    let files: Vec<SourceFile> = request.source.iter().map(read).collect::<Result<_, _>>()?;
    let counts = [
        request.mutants.unwrap_or(DEFAULT_COUNTS[0]),
        request.harmless.unwrap_or(DEFAULT_COUNTS[1]),
    ];
    let (changes, possible) = Change::draw(&files, counts, request.sample.unwrap_or(1));
    require(
        possible > 0,
        "the files of `--source` hold no function that could be changed",
    )?;
    let baseline = request
        .baseline
        .as_deref()
        .map(BaselineFile::read)
        .transpose()?
        .map(|file| file.baseline);

    let workshop = Workshop::new(&request.build, library)?;
    let built = workshop.build_unchanged(&files)?;
    let original = context
        .controllers
        .isolate(Some(&built.library), Vec::new())?;
    let (targets, suite) = (&request.targets, &request.suite);
    let cases = Selection::undescribed(targets, suite, options, context, original.as_ref())?.cases;
    let suite = Suite {
        software: original.as_ref(),
        seeds: request
            .seeds
            .or(baseline.as_ref().and_then(|own| own.seeds()))
            .unwrap_or(1),
        baseline_use: baseline
            .as_ref()
            .map_or(BaselineUse::None, BaselineUse::Gate),
    };
    let scenarios = Vec::from_iter(cases.iter().map(|case| &case.loaded));
    let texts = Vec::from_iter(
        scenarios
            .iter()
            .map(|loaded| (&loaded.id, loaded.scenario.to_toml())),
    );
    let gate = context.on_threads(options.jobs, || Gate::new(&suite, suite.baseline_use, scenarios))?.map_err(|alarm| {
        Error::new(format!("the controller must pass before it is changed, but: {alarm}. Mend that, or `accept --known-failures`"))
    })?;
    require(
        gate.scenarios() > 0,
        "no scenario applies to this controller",
    )?;

    // A library's own hash changes with the folder in which it is built, but what it does tells of its other files.
    let sources = Vec::from_iter(files.iter().map(|file| xxh3_64(&file.bytes)));
    let work = format!(
        "{:?}",
        (
            sources,
            &request.build,
            texts,
            &baseline,
            suite.seeds,
            revision(),
            gate.behaviour()
        )
    );
    let name = JournalName {
        file: JOURNAL.into(),
        work: format!("{:016x}", xxh3_64(work.as_bytes())),
    };
    let out = context.out_below(options.out.as_deref(), "mutate");
    let is_unfinished = |journal: &Path| !journal.with_file_name(PAGE).exists();
    let (folder, journal) = context
        .destination(&out, TracePolicy::None, Some(Work::Mutation))
        .resume([""; 0], name, is_unfinished)?;
    let lines = std::fs::read_to_string(journal.path()).unwrap_or_default();
    let earlier = lines
        .lines()
        .filter_map(|line| serde_json::from_str::<TriedChange>(line).ok());
    let earlier = HashMap::<_, _>::from_iter(earlier.map(|tried| (tried.key.clone(), tried)));
    context.tell(Event::Started(changes.len() as u64));
    if let done @ 1.. = changes
        .iter()
        .filter(|change| earlier.contains_key(&change.key()))
        .count()
    {
        context.tell(Event::MutationResumed(done as u64));
    }

    let journal = Mutex::new(journal);
    let try_out = |change: &Change<'_>| {
        if let Some(tried) = earlier.get(&change.key()) {
            return Ok(tried.clone());
        }
        let (outcome, reason) = judge(change, &workshop, &gate, original.as_ref(), context)?;
        let tried = change.tried(outcome, reason);
        (journal.lock().expect("adding cannot panic")).append(b"\n", line_of(&tried).as_bytes())?;
        context.tell(Event::Advanced(1));
        Ok(tried)
    };
    let tried: Result<Vec<_>, CommandError> =
        context.on_threads(options.jobs, || parallel::try_map(&changes, try_out))?;
    let text = |file: &SourceFile| {
        (
            file.path.display().to_string(),
            String::from_utf8_lossy(&file.bytes).into(),
        )
    };
    let report = MutationReport {
        changes: tried?,
        possible,
        scenarios: gate.scenarios(),
        has_baseline: baseline.is_some(),
        sources: files.iter().map(text).collect(),
    };
    let journal = journal.into_inner().expect("adding cannot panic");
    journal.complete(&folder, |out| {
        report
            .changes
            .iter()
            .try_for_each(|tried| out.write_all(line_of(tried).as_bytes()))
    })?;
    folder.write_file(PAGE, report.to_html().as_bytes())?;
    folder.close()?;
    let is_enough = request.require.is_none_or(|least| {
        report
            .caught_percent()
            .is_some_and(|percent| percent >= least)
    });
    Ok(MutateResponse {
        report,
        page: out.join(PAGE),
        exit: if is_enough {
            Exit::Passed
        } else {
            Exit::Failed
        },
    })
}

fn line_of(tried: &TriedChange) -> String {
    serde_json::to_string(tried).expect("it is plain data") + "\n"
}

fn judge(
    change: &Change<'_>,
    workshop: &Workshop<'_>,
    gate: &Gate<'_>,
    original: &dyn Ecu,
    context: &Context,
) -> Result<(ChangeOutcome, String), CommandError> {
    if let Change::OtherSeeds(more) = change {
        return Ok(gate.judge(original, *more));
    }
    let changed = change.edit().map(|edit| (edit.file, edit.applied()));
    let built = match workshop.build(changed.as_ref().map(|(file, bytes)| (*file, &bytes[..])))? {
        Ok(built) => built,
        Err(printed) => return Ok((ChangeOutcome::NotBuilt, printed)),
    };
    let (outcome, reason) = match context
        .controllers
        .isolate(Some(&built.library), Vec::new())
    {
        Ok(software) => gate.judge(software.as_ref(), 0),
        Err(refusal) => (ChangeOutcome::Caught, refusal.to_string()),
    };
    Ok((outcome, built.as_if_in_place(&reason)))
}
