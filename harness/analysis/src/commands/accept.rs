//! `accept`: a suite's results become entries of a baseline.

use std::collections::BTreeMap;
use std::path::PathBuf;

use brakebench_scenarios::{Loaded, SuiteOptions};
use serde::{Deserialize, Serialize};

use super::options::{require, require_within};
use super::shell::for_variant;
use super::suite::Selection;
use super::{CommandError, Context, Exit, Report, RunOptions, RunRequest};
use crate::baseline::{AcceptedRuns, Baseline, BaselineFile, DEFAULT_SEEDS, Entry};
use crate::{BaselineUse, Case, CaseResult, MAX_SEEDS, Suite};

/// Records a baseline for [`RunRequest::baseline`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AcceptRequest {
    /// Files, folders, or built-in names and groups. With none, the project's or the standard suite.
    pub targets: Vec<String>,
    /// The file to write or update.
    pub baseline: PathBuf,
    /// Whether the file loses its entries for scenarios that are not among the targets.
    pub prune: bool,
    /// Whether scenarios that fail are recorded too.
    pub known_failures: bool,
    /// Seeds per scenario, if not as many as the file has, or the usual number.
    pub seeds: Option<usize>,
    /// Which of the targets run, and in which variants.
    #[serde(flatten)]
    pub suite: SuiteOptions,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// What came of an [`AcceptRequest`].
pub struct AcceptResponse {
    /// The verdicts.
    pub report: Report,
    /// The baseline's file.
    pub baseline: PathBuf,
    /// What was written to it, or why nothing was.
    pub accepted: Result<Accepted, NotAccepted>,
}

/// What `accept` changed in a baseline.
#[derive(Debug, Default)]
pub struct Accepted {
    /// How many entries were written.
    pub entries: usize,
    /// How many seeds each began with.
    pub seeds: usize,
    /// How many entries of other scenarios stayed.
    pub unchanged: usize,
    /// How many entries of other scenarios were removed.
    pub pruned: usize,
    /// The number of seeds of each entry that needed more.
    pub extended_seeds: Vec<usize>,
    /// For each scenario, the metrics that even those seeds left too noisy for their caps.
    pub too_noisy: Vec<(String, Vec<String>)>,
}

/// Why a baseline was not written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotAccepted {
    /// A scenario failed, and known failures were not asked for.
    #[error("only passing runs are accepted without `--known-failures`")]
    Failed,
    /// A test did not take place.
    #[error("every target must be tested, and every test must take place")]
    Untested,
    /// A run could not be completed.
    #[error("an error is never accepted")]
    Incomplete,
}

/// Does `accept`.
pub fn accept(request: &AcceptRequest, context: &Context) -> Result<AcceptResponse, CommandError> {
    let AcceptRequest {
        targets,
        options,
        baseline: path,
        ..
    } = request;
    let is_named = !path.as_os_str().is_empty();
    require(is_named, "`accept` needs `--baseline`, the file to write")?;
    require_within("seeds", request.seeds, 2..=MAX_SEEDS)?;
    let software = options.load_controller(context)?;
    context.note_inputs([path]);
    let baseline = BaselineFile::read_or_new(path)?.baseline;
    let seeds = request.seeds.or(baseline.seeds()).unwrap_or(DEFAULT_SEEDS);
    let describe = |loaded: &Loaded| {
        let (targets, options) = options.for_scenario(loaded);
        let alone = RunRequest {
            targets,
            suite: for_variant(&request.suite, loaded),
            options,
            seeds: Some(seeds),
            allow_unchecked: !loaded.scenario.is_checked(),
            ..RunRequest::default()
        };
        Ok((alone.command(context), None))
    };
    let (suite, software) = (&request.suite, software.as_ref());
    let selection = Selection::load(targets, suite, options, context, software, &describe)?;
    let cases = &selection.cases;
    let suite = Suite {
        software,
        seeds,
        baseline_use: BaselineUse::Accept {
            baseline: &baseline,
            known_failures: request.known_failures,
        },
    };
    let command = request.command(context);
    let (report, done) = selection.run(&suite, Vec::new(), command, false)?;
    let accepted = match report.exit() {
        Exit::Passed => Ok(record(request, baseline, seeds, cases, done)?),
        Exit::Failed if !request.known_failures => Err(NotAccepted::Failed),
        Exit::Failed => Err(NotAccepted::Untested),
        Exit::BadInput | Exit::Incomplete => Err(NotAccepted::Incomplete),
    };
    Ok(AcceptResponse {
        report,
        baseline: path.clone(),
        accepted,
    })
}

/// Writes the entries of the `cases` to the file, which was read as `baseline`.
fn record(
    request: &AcceptRequest,
    mut baseline: Baseline,
    seeds: usize,
    cases: &[Case<'_>],
    done: Vec<CaseResult>,
) -> Result<Accepted, CommandError> {
    let mut accepted = Accepted {
        seeds,
        ..Accepted::default()
    };
    let change = |entries: &mut BTreeMap<String, Entry>| {
        entries.retain(|id, _| cases.iter().all(|case| case.loaded.id != *id));
        if request.prune {
            accepted.pruned = std::mem::take(entries).len();
        }
        accepted.unchanged = entries.len();
        let mut runs = BTreeMap::new();
        for (case, done) in cases.iter().zip(done) {
            runs.extend(done.accepted_run.map(|run| (case.loaded.id.as_str(), run)));
            if let Some(entry) = done.entry {
                entries.insert(case.loaded.id.clone(), entry);
                accepted.entries += 1;
            }
        }
        baseline.entries.clone_from(entries);
        AcceptedRuns::update_beside(&request.baseline, entries, runs)
    };
    let path = &request.baseline;
    BaselineFile::update(path, change).map_err(|cause| {
        CommandError::Incomplete(format!("cannot write {}: {cause}", path.display()))
    })?;

    let ids = cases.iter().map(|case| &case.loaded.id);
    for (id, entry) in ids.filter_map(|id| baseline.entries.get_key_value(id)) {
        let seeds = entry.samples.seeds.len();
        (accepted.extended_seeds).extend((seeds > entry.first_seeds).then_some(seeds));
        let noisy = baseline.too_noisy(entry).into_iter().map(String::from);
        accepted.too_noisy.push((id.clone(), noisy.collect()));
    }
    Ok(accepted)
}
