//! `compare`: each scenario runs twice with the same noise.

use brakebench_scenarios::{Loaded, SuiteOptions};
use serde::{Deserialize, Serialize};

use super::against::Against;
use super::controllers::NONE;
use super::options::{require, require_within};
use super::shell::for_variant;
use super::suite::Selection;
use super::{CommandError, Context, Report, RunOptions};
use crate::baseline::DEFAULT_SEEDS;
use crate::{BaselineUse, Counterpart, MAX_SEEDS, Suite};

/// Compares the controller under test with another, or with earlier results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareRequest {
    /// Files, folders, or built-in names and groups.
    pub targets: Vec<String>,
    /// A controller, a calibration file or a results folder, if not open loop.
    pub against: Option<String>,
    /// How many seeds the differences are paired over, if not the usual number.
    pub seeds: Option<usize>,
    /// Which of the targets run, and in which variants.
    #[serde(flatten)]
    pub suite: SuiteOptions,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// What came of a [`CompareRequest`].
pub struct CompareResponse {
    /// The verdicts, each with its comparison.
    pub report: Report,
    /// The scenarios whose differences were not judged, as the bench has changed since the earlier
    /// results. They have failed.
    pub not_judged: Vec<String>,
}

/// Does `compare`.
pub fn compare(
    request: &CompareRequest,
    context: &Context,
) -> Result<CompareResponse, CommandError> {
    let CompareRequest {
        targets, options, ..
    } = request;
    require(!targets.is_empty(), "`compare` needs at least one target")?;
    require_within("seeds", request.seeds, 1..=MAX_SEEDS)?;
    let software = options.load_controller(context)?;
    let against = Against::new(request.against.as_deref().unwrap_or(NONE), options, context)?;
    let describe = |loaded: &Loaded| {
        let counterpart = against.counterpart(loaded, software.as_ref(), options, context)?;
        let (targets, options) = options.for_scenario(loaded);
        let alone = CompareRequest {
            targets,
            suite: for_variant(&request.suite, loaded),
            options,
            against: request.against.clone().filter(|name| name != NONE),
            seeds: request.seeds.filter(|&seeds| seeds != DEFAULT_SEEDS),
        };
        Ok((alone.command(context), Some(counterpart)))
    };
    let (suite, software) = (&request.suite, software.as_ref());
    let selection = Selection::load(targets, suite, options, context, software, &describe)?;
    let cases = &selection.cases;
    let suite = Suite {
        software,
        seeds: request.seeds.unwrap_or(DEFAULT_SEEDS),
        baseline_use: BaselineUse::None,
    };
    let (report, _) = selection.run(&suite, Vec::new(), request.command(context), true)?;
    let outdated = (cases.iter())
        .filter(|case| (case.other.as_ref()).is_some_and(Counterpart::is_of_another_bench));
    Ok(CompareResponse {
        report,
        not_judged: outdated.map(|case| case.loaded.id.clone()).collect(),
    })
}
