//! `run`, `compare` and `accept`: three uses of one suite.

mod accept;

use std::path::PathBuf;

use brakebench_reports::{BaselineComparison, ScenarioResult, Summary, TracePolicy, Verdict};
use brakebench_scenarios::{self as scenarios, Loaded};
use brakebench_sim::ecu::Ecu;
use clap::Args;
use clap::builder::RangedU64ValueParser;

use super::against::Against;
use super::options::{Common, invocation, option};
use super::{CommandError, Exit, controllers, terminal};
pub use accept::{AcceptArguments, accept};
use brakebench_analysis::baseline::{Baseline, BaselineFile, DEFAULT_SEEDS};
use brakebench_analysis::{Aim, Case, CaseResult, Counterpart, MAX_SEEDS, Suite};
use brakebench_procedures::check_names;
use brakebench_sim::ecu::OpenLoop;

#[derive(Args)]
pub struct RunArguments {
    /// Files, folders, or built-in names and groups [default: the standard suite]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Fail on regressions against this file from `accept`
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Let the baseline hold scenarios that are not among the targets
    #[arg(long, requires = "baseline")]
    partial: bool,
    /// Exit 0 even if a scenario has neither checks nor a baseline
    #[arg(long)]
    allow_unchecked: bool,
    /// Seeds per scenario; all must pass [default: 1, or as many as the baseline has]
    #[arg(long, value_name = "N", value_parser = seeds_from(1))]
    seeds: Option<usize>,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct CompareArguments {
    /// Files, folders, or built-in names and groups
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
    /// The other side: a controller, a calibration file (.toml) or an earlier results folder
    #[arg(long, value_name = "none|reference|PATH", default_value = "none")]
    against: String,
    /// Seeds to pair the differences over
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEEDS, value_parser = seeds_from(1))]
    seeds: usize,
    /// Accepted for symmetry with `run`; a comparison needs no checks
    #[arg(long, hide = true)]
    allow_unchecked: bool,
    #[command(flatten)]
    common: Common,
}

fn seeds_from(least: u64) -> RangedU64ValueParser<usize> {
    (least..=MAX_SEEDS as u64).into()
}

pub fn run(arguments: &RunArguments) -> Result<Exit, CommandError> {
    let RunArguments {
        targets, common, ..
    } = arguments;
    if arguments.baseline.is_some() && arguments.seeds == Some(1) {
        return Err(CommandError::usage(
            "one seed cannot tell a regression from noise; with --baseline, give --seeds 2 or more",
        ));
    }
    let software = controllers::load(common.controller.as_deref())?;
    let baseline = arguments
        .baseline
        .as_deref()
        .map(BaselineFile::read)
        .transpose()?
        .map(|file| file.baseline);
    let mut more = option("seeds", arguments.seeds);
    if let Some(path) = &arguments.baseline {
        more.extend(
            option("baseline", Some(path.display()))
                .into_iter()
                .chain(["--partial".into()]),
        );
    }
    let cases = cases(targets, common, software.as_ref(), |loaded| {
        let twin = loaded.is_built_in() && !OpenLoop::is(software.as_ref());
        Ok((
            common
                .for_scenario(loaded)
                .repeating("run", &loaded.target, &more),
            twin.then(|| Counterpart::open_loop(&loaded.scenario)),
        ))
    })?;
    let suite = Suite {
        software: software.as_ref(),
        seeds: arguments
            .seeds
            .or(baseline.as_ref().and_then(Baseline::seeds))
            .unwrap_or(1),
        aim: baseline.as_ref().map_or(Aim::Checks, Aim::Gate),
    };
    let left_out = baseline
        .iter()
        .filter(|_| !arguments.partial)
        .flat_map(|baseline| not_among(baseline, &cases));
    let missing = left_out.map(|id| ScenarioResult {
        id: id.clone(),
        verdict: Verdict::Fail,
        cause: Some("missing: it is in the baseline but not among the targets. Give `--partial` to run a part, or drop it with `accept --prune`".into()),
        ..ScenarioResult::default()
    });
    let (summary, _) = report(
        &suite,
        &cases,
        common,
        missing.collect(),
        arguments.allow_unchecked,
    )?;
    terminal::results(&summary.scenarios, &common.out, false);
    if let Some((path, baseline)) = arguments.baseline.as_ref().zip(baseline.as_ref()) {
        let is_outdated = |result: &ScenarioResult| {
            matches!(result.baseline, Some(BaselineComparison::BenchChanged(_)))
        };
        if summary.scenarios.iter().any(is_outdated) {
            terminal::line(&format!(
                "The bench changed, which says nothing about the controller. With the controller that was last accepted, run:\n  {}",
                accept::command(targets, common, path, baseline)
            ));
        }
    }
    Ok(exit(&summary).max(untested_targets(targets, &cases, &summary)))
}

pub fn compare(arguments: &CompareArguments) -> Result<Exit, CommandError> {
    let CompareArguments {
        targets,
        common,
        seeds,
        ..
    } = arguments;
    let software = controllers::load(common.controller.as_deref())?;
    let against = Against::new(&arguments.against, common)?;
    let mut more = option(
        "against",
        Some(&arguments.against).filter(|&name| name != "none"),
    );
    more.extend(option(
        "seeds",
        Some(seeds).filter(|&&seeds| seeds != DEFAULT_SEEDS),
    ));
    let cases = cases(targets, common, software.as_ref(), |loaded| {
        Ok((
            common
                .for_scenario(loaded)
                .repeating("compare", &loaded.target, &more),
            Some(against.side(loaded, software.as_ref(), common)?),
        ))
    })?;
    let suite = Suite {
        software: software.as_ref(),
        seeds: *seeds,
        aim: Aim::Checks,
    };
    let (summary, _) = report(&suite, &cases, common, Vec::new(), true)?;
    terminal::results(&summary.scenarios, &common.out, true);
    let exit = exit(&summary).max(untested_targets(targets, &cases, &summary));
    let mut others = cases.iter().filter_map(|case| case.other.as_ref());
    Ok(match others.any(Counterpart::is_of_another_bench) {
        true => exit.max(Exit::Failed),
        false => exit,
    })
}

fn not_among<'a>(baseline: &'a Baseline, cases: &[Case<'_>]) -> impl Iterator<Item = &'a String> {
    baseline
        .entries
        .keys()
        .filter(|&id| cases.iter().all(|case| case.loaded.id != *id))
}

/// Loads and checks all input, so that nothing runs if any of it is bad.
fn cases<'a>(
    targets: &[String],
    common: &Common,
    software: &dyn Ecu,
    command_and_other: impl Fn(&Loaded) -> Result<(String, Option<Counterpart<'a>>), CommandError>,
) -> Result<Vec<Case<'a>>, CommandError> {
    let case = |mut loaded: Loaded| {
        brakebench_sim::run::leave_out_unwatchable(&mut loaded, software);
        check_names(&loaded, software)?;
        if common.trace.policy() != TracePolicy::None {
            brakebench_sim::run::check_trace_size(&loaded, software)?;
        }
        let (command, other) = command_and_other(&loaded)?;
        Ok(Case {
            loaded,
            command,
            other,
        })
    };
    let targets = super::project::targets(targets);
    let selected = scenarios::load(&targets, &common.scenario.overrides())?;
    scenarios::check_settings_act(&selected)?;
    selected.into_iter().map(case).collect()
}

/// Runs the suite and writes every output. `not_run` is listed after its results.
fn report(
    suite: &Suite<'_>,
    cases: &[Case<'_>],
    common: &Common,
    not_run: Vec<ScenarioResult>,
    allow_unchecked: bool,
) -> Result<(Summary, Vec<CaseResult>), CommandError> {
    let ids = cases.iter().map(|case| &case.loaded.id);
    let folder = common.trace.open(&common.out, ids)?;
    let bar = terminal::progress(cases.len() as u64);
    let case_result = common.on_threads(|| suite.run(cases, &folder, || bar.inc(1)))??;
    bar.finish_and_clear();
    let results = case_result
        .iter()
        .map(|case_result| case_result.result.clone())
        .chain(not_run);
    let mut summary = Summary::new(invocation(), results.collect());
    summary.allow_unchecked = allow_unchecked;
    folder.finish(&summary)?;
    Ok((summary, case_result))
}

fn untested_targets(targets: &[String], cases: &[Case<'_>], summary: &Summary) -> Exit {
    let loaded = cases.iter().map(|case| &case.loaded);
    let verdicts = summary.scenarios.iter().map(|result| result.verdict);
    exit_for_targets(targets, &Vec::from_iter(loaded.zip(verdicts)))
}

/// Fails if nothing applied in one of the `targets`, given or the project's: whoever named it
/// believes it tested.
pub fn exit_for_targets(targets: &[String], verdicts: &[(&Loaded, Verdict)]) -> Exit {
    let mut exit = Exit::Passed;
    for (place, target) in super::project::targets(targets).iter().enumerate() {
        let own = (verdicts.iter()).filter(|(loaded, _)| loaded.selected_by.contains(&place));
        if own
            .map(|(_, verdict)| verdict)
            .all(|&verdict| verdict == Verdict::NotApplicable)
        {
            terminal::line(&format!(
                "Nothing in `{target}` was applicable, so that target is not tested."
            ));
            exit = Exit::Failed;
        }
    }
    exit
}

pub fn exit(summary: &Summary) -> Exit {
    let each = summary
        .scenarios
        .iter()
        .filter_map(|result| match result.verdict {
            Verdict::Error => Some(Exit::Incomplete),
            Verdict::Pass => Some(Exit::Passed),
            Verdict::Fail if result.known_failure => Some(Exit::Passed),
            Verdict::Unchecked if summary.allow_unchecked => Some(Exit::Passed),
            Verdict::Fail | Verdict::Unchecked => Some(Exit::Failed),
            Verdict::NotApplicable => None,
        });
    // If nothing applied, nothing passed.
    each.max().unwrap_or(Exit::Failed)
}
