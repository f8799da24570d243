//! `calibrate`.

use std::collections::HashSet;
use std::path::PathBuf;

use brakebench_reports::{Provenance, ScenarioResult, Verdict, Work};
use brakebench_scenarios::{Loaded, SuiteOptions};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::Run;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use super::options::{require, require_within};
use super::shell::for_variant;
use super::suite::Selection;
use super::sweep::controller_watch;
use super::{CommandError, Context, Event, Report, RunOptions, RunRequest};
use crate::calibration::{
    self, Cluster, FILES, Goal, Objective, Plan, Problem, TrialLog, Trials, Tunable, shared_values,
    usual_held_out,
};
use crate::{BaselineUse, Case, Counterpart, Suite};

/// The id of the calibration's own result.
const ID: &str = "calibration";
const DEFAULT_SEEDS: usize = 8;
/// Ours.
const DEFAULT_MARGIN_PERCENT: f64 = 5.0;
/// What is minimised unless the request says otherwise, if any scenario has a stop.
const USUAL_OBJECTIVE: &str = "stopping_distance_m";

/// Tunes calibration values over a suite, and judges them on seeds and variants that it did not use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CalibrateRequest {
    /// Files, folders, or built-in names and groups. With none, the project's or the standard suite.
    pub targets: Vec<String>,
    /// What is tuned, each as `NAME` or `NAME=FROM..TO`. With none, every single value within its range.
    pub tune: Vec<String>,
    /// The metric whose mean is to be least.
    pub minimise: Option<String>,
    /// The metric whose mean is to be greatest.
    pub maximise: Option<String>,
    /// How far from its limit every check is to stay, if not the usual share of that limit.
    pub margin_percent: Option<f64>,
    /// The most runs that the search may make, if not the usual number.
    pub runs: Option<u64>,
    /// How many unseen seeds each scenario must pass, if not the usual number.
    pub seeds: Option<usize>,
    /// Selectors of the scenarios and variants that only judge, if not a quarter of the variants.
    pub hold_out: Vec<String>,
    /// Whether every variant is tuned on.
    pub no_hold_out: bool,
    /// Whether a scenario without checks passes.
    pub allow_unchecked: bool,
    /// Which of the targets run, and in which variants.
    #[serde(flatten)]
    pub suite: SuiteOptions,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// What came of a [`CalibrateRequest`].
pub struct CalibrateResponse {
    /// The calibration's own result, and then each scenario's with the new values at unseen seeds.
    pub report: Report,
    /// The calibration file.
    pub file: PathBuf,
}

/// Does `calibrate`.
pub fn calibrate(
    request: &CalibrateRequest,
    context: &Context,
) -> Result<CalibrateResponse, CommandError> {
    calibrate_on(None, request, context)
}

/// Does `calibrate`, with any `cluster` making all runs but those that are reported in full.
pub fn calibrate_on(
    cluster: Option<&dyn Cluster>,
    request: &CalibrateRequest,
    context: &Context,
) -> Result<CalibrateResponse, CommandError> {
    let CalibrateRequest {
        targets,
        suite,
        options,
        ..
    } = request;
    request.check()?;
    if cluster.is_some() {
        super::remote::refuse_ecu(options.controller.as_deref(), "a cluster")?;
    }
    let software = options.load_controller(context)?;
    let (software, seeds) = (software.as_ref(), request.seeds.unwrap_or(DEFAULT_SEEDS));
    let selection = Selection::undescribed(targets, suite, options, context, software)?;
    let all = Vec::from_iter(selection.cases.iter().map(|case| &case.loaded));
    let mut scenarios = all.clone();
    scenarios.retain(|own| {
        own.scenario
            .why_not_applicable(software.describe())
            .is_none()
    });
    require(
        !scenarios.is_empty(),
        "no scenario among the targets is applicable to this controller",
    )?;
    let shared = shared_values(&scenarios, &options.overrides(context))?;
    let (tunables, warnings) = Tunable::choose(&request.tune, software, &shared)?;
    let tuned_on = request.tuned_on(&scenarios, context)?;
    let tuned = Vec::from_iter(tuned_on.iter().map(|&place| scenarios[place]));
    let goal = context.on_threads(options.jobs, || request.goal(software, &tuned))??;
    let problem = Problem {
        software,
        scenarios,
        tuned_on,
        tunables,
        goal,
    };
    let plan = Plan::new(&problem, request.runs, seeds)?;

    let ids = Vec::from_iter(
        [ID].into_iter()
            .chain(all.iter().map(|own| own.id.as_str())),
    );
    let destination = options.destination(context, Some(Work::Calibration));
    let (folder, log) = context.on_threads(options.jobs, || {
        TrialLog::open(&problem, &destination, &ids)
    })??;
    FILES
        .iter()
        .try_for_each(|(name, _)| folder.check_free(name))?;
    if log.count() > 0 {
        context.tell(Event::CalibrationResumed(log.count() as u64));
    }
    context.tell(Event::Started(plan.runs(&problem)));
    let mut trials = Trials {
        problem: &problem,
        log,
        cluster,
        progress: &|runs| context.tell(Event::Advanced(runs)),
        is_replaced: &controller_watch(options.controller.as_deref(), software, context),
        seeds_used: 0,
    };
    let calibrated =
        context.on_threads(options.jobs, || calibration::calibrate(&mut trials, &plan))??;
    for (name, format) in FILES {
        folder.write_file(name, calibrated.text(format, &problem, &shared).as_bytes())?;
    }
    let (own, charts) = calibrated.result(&problem, &plan, &trials.log);
    trials.log.complete(&folder)?;

    let settings = calibrated.settings(&problem);
    let case = |before: &&Loaded| request.case(before, &settings, seeds, software, context);
    let cases: Vec<Case<'_>> = all.iter().map(case).collect::<Result<_, _>>()?;
    let suite = Suite {
        software,
        seeds,
        baseline_use: BaselineUse::None,
    };
    let done = selection.run_cases(&suite, &cases, &folder)?;
    let mut results = Vec::from_iter(done.into_iter().map(|case| case.result));
    let command = request.command(context);
    let mut own = complete(own, &results, command.clone());
    own.warnings
        .extend(warnings.into_iter().chain(shared.warnings()));
    folder.write_scenario(&own, &charts, None, None)?;
    results.insert(0, own);
    let file = folder.path().join(FILES[0].0);
    let report = selection.conclude(folder, results, 1, command, request.allow_unchecked)?;
    Ok(CalibrateResponse { report, file })
}

/// What a machine of a [`Cluster`] does with its part of the `runs`, on one thread.
pub fn run_trials(
    controller: &str,
    goal: &str,
    runs: &[String],
    context: &Context,
) -> Result<Vec<String>, CommandError> {
    let software = context.controller(Some(controller))?;
    context.on_threads(Some(1), || {
        calibration::answer_order(software.as_ref(), goal, runs)
    })?
}

/// The calibration's `own` result, with what the `results` of its scenarios add to it.
fn complete(
    mut own: ScenarioResult,
    results: &[ScenarioResult],
    command: String,
) -> ScenarioResult {
    let listed = |part: fn(&Provenance) -> &String| {
        let names = results
            .iter()
            .map(|result| part(&result.provenance).as_str());
        let names = indexmap::IndexSet::<_>::from_iter(names);
        match names.len() {
            1 => names[0].to_owned(),
            _ => String::new(),
        }
    };
    own.provenance = Provenance {
        controller: listed(|of| &of.controller),
        controller_hash: listed(|of| &of.controller_hash),
        vehicle: listed(|of| &of.vehicle),
        tyre: listed(|of| &of.tyre),
        model: listed(|of| &of.model),
        road: listed(|of| &of.road),
    };
    if own.verdict == Verdict::Pass && results.iter().all(|own| own.verdict != Verdict::Pass) {
        own.verdict = Verdict::Unchecked;
    }
    ScenarioResult {
        id: ID.into(),
        command,
        ..own
    }
}

impl CalibrateRequest {
    fn check(&self) -> Result<(), Error> {
        require_within("runs", self.runs, 1..=1_000_000)?;
        require_within("seeds", self.seeds, 2..=1000)?;
        require_within("margin-percent", self.margin_percent, 0.0..=100.0)?;
        require(
            self.minimise.is_none() || self.maximise.is_none(),
            "give `--minimise` or `--maximise`, not both",
        )?;
        require(
            self.hold_out.is_empty() || !self.no_hold_out,
            "give `--hold-out` or `--no-hold-out`, not both",
        )
    }

    /// The places of those `scenarios` that are not held out.
    fn tuned_on(&self, scenarios: &[&Loaded], context: &Context) -> Result<Vec<usize>, Error> {
        let held_out = match () {
            () if self.no_hold_out => vec![false; scenarios.len()],
            () if self.hold_out.is_empty() => usual_held_out(scenarios),
            () => {
                let picking = SuiteOptions {
                    select: self.hold_out.clone(),
                    ..self.suite.clone()
                };
                let picked = picking
                    .load(
                        &self.targets,
                        context.project.as_ref(),
                        &self.options.overrides(context),
                    )
                    .map_err(|error| Error::new(format!("`--hold-out`: {}", error.cause)))?;
                let ids = HashSet::<_>::from_iter(picked.scenarios.iter().map(|own| &own.id));
                let held_out = Vec::from_iter(scenarios.iter().map(|own| ids.contains(&own.id)));
                require(
                    held_out.contains(&true),
                    "`--hold-out` picks no scenario that is selected and applicable",
                )?;
                require(
                    held_out.contains(&false),
                    "`--hold-out` leaves no scenario to tune on",
                )?;
                held_out
            }
        };
        Ok((0..scenarios.len())
            .filter(|&place| !held_out[place])
            .collect())
    }

    /// The aim for the scenarios that are `tuned` on.
    fn goal(&self, software: &dyn Ecu, tuned: &[&Loaded]) -> Result<Goal, Error> {
        require(
            self.allow_unchecked || tuned.iter().any(|own| own.scenario.is_checked()),
            "no scenario that is tuned on has a [[check]] to keep the values in bounds; add one, or give `--allow-unchecked`",
        )?;
        let asked = self.minimise.as_ref().or(self.maximise.as_ref());
        let objective = Objective {
            metric: asked.map_or(USUAL_OBJECTIVE.into(), String::clone),
            is_maximised: self.maximise.is_some(),
        };
        if asked.is_some() {
            objective.check(tuned)?;
        }
        // Only a run tells whether a scenario has a stop.
        let has_stop = |own: &&Loaded| {
            let outcome =
                brakebench_procedures::outcomes(software, &[Run::new(own.scenario.clone())]);
            outcome[0].metric(USUAL_OBJECTIVE).is_some()
        };
        Ok(Goal {
            margin: self.margin_percent.unwrap_or(DEFAULT_MARGIN_PERCENT) / 100.0,
            objective: (asked.is_some() || tuned.iter().any(has_stop)).then_some(objective),
        })
    }

    /// A scenario with the new `settings`, compared with what it was `before`.
    fn case<'a>(
        &self,
        before: &Loaded,
        settings: &[String],
        seeds: usize,
        software: &'a dyn Ecu,
        context: &Context,
    ) -> Result<Case<'a>, Error> {
        // The values themselves, as the file will move when the folder is used again.
        let (targets, mut options) = self.options.for_scenario(before);
        options.scenario.car.set.extend_from_slice(settings);
        let alone = RunRequest {
            targets,
            seeds: Some(seeds),
            suite: for_variant(&self.suite, before),
            options,
            ..RunRequest::default()
        };
        Ok(Case {
            loaded: before.with(settings)?,
            command: alone.command(context),
            other: (!settings.is_empty()).then(|| Counterpart::Live {
                label: "earlier values".into(),
                software,
                scenario: Box::new(before.scenario.clone()),
            }),
        })
    }
}
