//! `run`: scenarios are judged by their checks, and by a baseline if there is one.

use std::collections::HashSet;
use std::path::PathBuf;

use brakebench_reports::{BaselineComparison, ScenarioResult, Verdict};
use brakebench_scenarios::{Loaded, SuiteOptions};
use brakebench_sim::ecu::OpenLoop;
use serde::{Deserialize, Serialize};

use super::options::{require, require_threads, require_within};
use super::remote::connect_in_real_time;
use super::shell::for_variant;
use super::suite::Selection;
use super::{AcceptRequest, CommandError, Context, Report, RunOptions};
use crate::baseline::{AcceptedRuns, Baseline, BaselineFile};
use crate::{BaselineUse, Case, Counterpart, MAX_SEEDS, Suite};

/// Runs scenarios and writes their reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRequest {
    /// Files, folders, or built-in names and groups. With none, the project's or the standard suite.
    pub targets: Vec<String>,
    /// A file from `accept` that the results must not fall behind.
    pub baseline: Option<PathBuf>,
    /// Whether the baseline may hold scenarios that are not among the targets.
    pub partial: bool,
    /// Whether a scenario with neither checks nor a baseline passes.
    pub allow_unchecked: bool,
    /// Seeds per scenario, if not one or as many as the baseline has.
    pub seeds: Option<usize>,
    /// Whether the wall clock paces an ECU, which otherwise runs in lock step.
    pub realtime: bool,
    /// The share of its deadlines that a run in real time may miss, if not the usual one.
    pub max_missed_percent: Option<f64>,
    /// Which of the targets run, and in which variants.
    #[serde(flatten)]
    pub suite: SuiteOptions,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// What came of a [`RunRequest`].
pub struct RunResponse {
    /// The verdicts.
    pub report: Report,
    /// The command that renews the baseline, if a change of the bench has outdated it.
    pub accept_command: Option<String>,
}

/// Does `run`.
pub fn run(request: &RunRequest, context: &Context) -> Result<RunResponse, CommandError> {
    let RunRequest {
        targets, options, ..
    } = request;
    request.check()?;
    let software = match request.realtime {
        true => connect_in_real_time(options.controller.as_deref(), request.max_missed_percent)?,
        false => options.load_controller(context)?,
    };
    context.note_inputs(&request.baseline);
    let file = request.baseline.as_deref().map(BaselineFile::read);
    let baseline = file.transpose()?.map(|file| file.baseline);
    let accepted_runs = request
        .baseline
        .as_deref()
        .map(AcceptedRuns::read_beside)
        .unwrap_or_default();
    let describe = |loaded: &Loaded| {
        let (targets, options) = options.for_scenario(loaded);
        let alone = RunRequest {
            targets,
            suite: for_variant(&request.suite, loaded),
            options,
            baseline: request.baseline.clone(),
            partial: request.baseline.is_some(),
            allow_unchecked: false,
            seeds: request.seeds,
            realtime: request.realtime,
            max_missed_percent: request.max_missed_percent,
        };
        let has_twin = loaded.is_built_in() && !OpenLoop::is(software.as_ref());
        let entry = baseline
            .as_ref()
            .and_then(|all| all.comparable_entry(loaded).ok());
        let accepted = entry.map(|entry| Counterpart::Accepted {
            entry,
            runs: &accepted_runs,
        });
        let other = accepted.or_else(|| has_twin.then(|| Counterpart::open_loop(&loaded.scenario)));
        Ok((alone.command(context), other))
    };
    let (suite, software) = (&request.suite, software.as_ref());
    let selection = Selection::load(targets, suite, options, context, software, &describe)?;
    let cases = &selection.cases;
    let accepted_seeds = baseline.as_ref().and_then(Baseline::seeds);
    let suite = Suite {
        software,
        seeds: request.seeds.or(accepted_seeds).unwrap_or(1),
        baseline_use: baseline
            .as_ref()
            .map_or(BaselineUse::None, BaselineUse::Gate),
    };
    let complete = baseline.iter().filter(|_| !request.partial);
    let missing = Vec::from_iter(complete.flat_map(|baseline| missing(baseline, cases)));
    let command = request.command(context);
    let (report, _) = selection.run(&suite, missing, command, request.allow_unchecked)?;

    let is_outdated = (report.summary.scenarios.iter())
        .any(|result| matches!(result.baseline, Some(BaselineComparison::BenchChanged(_))));
    let outdated = (request.baseline.clone().zip(baseline.as_ref())).filter(|_| is_outdated);
    let renewal = outdated.map(|(path, baseline)| AcceptRequest {
        targets: targets.clone(),
        baseline: path,
        known_failures: baseline.has_known_failures(),
        suite: request.suite.clone(),
        options: options.for_repeating(),
        ..AcceptRequest::default()
    });
    Ok(RunResponse {
        report,
        accept_command: renewal.map(|request| request.command(context)),
    })
}

impl RunRequest {
    fn check(&self) -> Result<(), brakebench_text::Error> {
        require_within("seeds", self.seeds, 1..=MAX_SEEDS)?;
        require_threads(self.options.jobs)?;
        require(
            self.realtime || self.max_missed_percent.is_none(),
            "`--max-missed-percent` needs `--realtime`",
        )?;
        match self.baseline {
            Some(_) => require(
                self.seeds != Some(1),
                "one seed cannot tell a regression from noise; with --baseline, give --seeds 2 or more",
            ),
            None => require(!self.partial, "`--partial` needs `--baseline`"),
        }
    }
}

/// A failure for each entry of `baseline` that is not among the `cases`.
fn missing(baseline: &Baseline, cases: &[Case<'_>]) -> impl Iterator<Item = ScenarioResult> {
    let run = HashSet::<_>::from_iter(cases.iter().map(|case| &case.loaded.id));
    let left_out = (baseline.entries.keys()).filter(move |id| !run.contains(id));
    left_out.map(|id| ScenarioResult {
        id: id.clone(),
        verdict: Verdict::Fail,
        cause: Some("missing: it is in the baseline but not among the targets. Give `--partial` to run a part, or drop it with `accept --prune`".into()),
        ..ScenarioResult::default()
    })
}
