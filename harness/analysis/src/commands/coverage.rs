//! `coverage`: what a suite reaches of the controller's C.

use std::path::{Path, PathBuf};

use brakebench_reports::{CoverageReport, TracePolicy, Verdict};
use brakebench_scenarios::SuiteOptions;
use brakebench_sim::run::Keep;
use serde::{Deserialize, Serialize};

use super::options::{require_threads, require_within};
use super::suite::Selection;
use super::{CommandError, Context, Event, Exit, RunOptions};
use crate::MAX_SEEDS;
use crate::coverage::Counting;
use crate::parallel;
use crate::samples::run_seeds;

const PAGE: &str = "coverage.html";

/// Measures which lines, branches and conditions of a library the scenarios reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CoverageRequest {
    /// Files, folders, or built-in names and groups. With none, the project's or the standard suite.
    pub targets: Vec<String>,
    /// Seeds per scenario, if not one.
    pub seeds: Option<usize>,
    /// The least share of the lines that must be reached, in per cent.
    pub require: Option<f64>,
    /// Which of the targets run, and in which variants.
    #[serde(flatten)]
    pub suite: SuiteOptions,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// What came of a [`CoverageRequest`].
pub struct CoverageResponse {
    /// The counts.
    pub report: CoverageReport,
    /// The page that shows them.
    pub page: PathBuf,
    /// How the command ends. The scenarios' checks have no part in it.
    pub exit: Exit,
}

/// Does `coverage`.
pub fn coverage(
    request: &CoverageRequest,
    context: &Context,
) -> Result<CoverageResponse, CommandError> {
    let options = &RunOptions {
        trace: TracePolicy::None,
        ..request.options.clone()
    };
    require_within("seeds", request.seeds, 1..=MAX_SEEDS)?;
    require_within("require", request.require, 0.0..=100.0)?;
    require_threads(options.jobs)?;
    super::remote::refuse_ecu(options.controller.as_deref(), "`coverage`")?;
    let library = options.controller.as_deref().map(Path::new);
    let library = library.ok_or_else(|| {
        CommandError::usage("`coverage` needs `--controller`, a library that counts coverage")
    })?;
    let counting = Counting::new(library)?;
    let software = context
        .controllers
        .isolate(Some(library), counting.environment())?;
    let software = software.as_ref();
    let (targets, suite) = (&request.targets, &request.suite);
    let cases = Selection::undescribed(targets, suite, options, context, software)?.cases;

    context.tell(Event::Started(cases.len() as u64));
    let verdicts = context.on_threads(options.jobs, || {
        parallel::map(&cases, |case| {
            let outcomes = run_seeds(
                software,
                &case.loaded.scenario,
                0..request.seeds.unwrap_or(1),
                Keep::Nothing,
            );
            context.tell(Event::Advanced(1));
            let worst = outcomes
                .iter()
                .min_by_key(|outcome| outcome.verdict())
                .expect("a seed is run");
            (
                worst.verdict(),
                worst
                    .error()
                    .map(|cause| format!("{}: {cause}", case.loaded.id)),
            )
        })
    })?;
    if let Some(error) = verdicts.iter().find_map(|(_, error)| error.as_ref()) {
        return Err(CommandError::Incomplete(format!(
            "{error}\nA crash loses the counts of its run, so no coverage is reported. Mend that, or `--exclude` the scenario."
        )));
    }
    let report = CoverageReport {
        scenarios: verdicts
            .iter()
            .filter(|(verdict, _)| *verdict != Verdict::NotApplicable)
            .count(),
        ..counting.report()?
    };
    let out = context.out_below(options.out.as_deref(), "coverage");
    let folder = context
        .destination(&out, TracePolicy::None, None)
        .open([""; 0])?;
    folder.write_file(PAGE, report.to_html().as_bytes())?;
    folder.write_file("coverage.info", report.to_lcov().as_bytes())?;
    folder.write_file("cobertura.xml", report.to_cobertura().as_bytes())?;
    folder.close()?;
    let exit = match report.line_percent() {
        percent if report.scenarios == 0 || percent < request.require.unwrap_or(0.0) => {
            Exit::Failed
        }
        _ => Exit::Passed,
    };
    Ok(CoverageResponse {
        report,
        page: out.join(PAGE),
        exit,
    })
}
