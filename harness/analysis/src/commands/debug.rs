//! `run --debug`: finds the one run that a debugger is to see, and the moment at which it is to stop.

use std::str::FromStr;

use brakebench_procedures::{check_names, outcomes};
use brakebench_reports::{CheckStatus, Verdict};
use brakebench_scenarios::Scenario;
use brakebench_sim::run::{Outcome, Run, leave_out_unwatchable};

use super::options::require;
use super::{CommandError, Context, RunRequest};
use crate::baseline::BaselineFile;
use crate::samples::seed_after;

/// When a debugger is to stop the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopAt {
    /// At this time of the run.
    Seconds(f64),
    /// When the first check is broken, or the controller fails.
    Violation,
}

impl FromStr for StopAt {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim_end_matches('s').trim().parse() {
            Ok(seconds @ 0.0..=1e6) => Ok(Self::Seconds(seconds)),
            _ if text.eq_ignore_ascii_case("violation") => Ok(Self::Violation),
            _ => Err("give a time in seconds, or `violation`"),
        }
    }
}

/// What a debugger is to see.
pub struct DebuggedRun {
    /// A plain run: that of the failing seed, or the one that a procedure's report shows.
    pub run: Run,
    /// When to stop it.
    pub stop_s: Option<f64>,
}

/// Where it takes runs to find them, these are made in workers as usual.
pub fn debugged_run(
    request: &RunRequest,
    stop_at: Option<StopAt>,
    context: &Context,
) -> Result<DebuggedRun, CommandError> {
    super::remote::refuse_ecu(request.options.controller.as_deref(), "`--debug`")?;
    require(
        !request.realtime,
        "`--debug` cannot be given with `--realtime`",
    )?;
    let software = request.options.load_controller(context)?;
    let overrides = request.options.overrides(context);
    let all = (request.suite)
        .load(&request.targets, context.project.as_ref(), &overrides)?
        .scenarios;
    let [mut loaded] = <[_; 1]>::try_from(all).map_err(|all| {
        let count = all.len();
        CommandError::usage(format!(
            "`--debug` takes one scenario, but the targets and the matrix give {count}"
        ))
    })?;
    leave_out_unwatchable(&mut loaded, software.as_ref());
    check_names(&loaded, software.as_ref())?;
    let baseline = request
        .baseline
        .as_deref()
        .map(BaselineFile::read)
        .transpose()?;
    let seeds = request
        .seeds
        .or(baseline.and_then(|file| file.baseline.seeds()))
        .unwrap_or(1);

    let mut scenario = loaded.scenario;
    let at_seed = |more| Scenario {
        seed: seed_after(scenario.seed, more),
        ..scenario.clone()
    };
    if seeds > 1 {
        let mut runs = Vec::from_iter((0..seeds as u64).map(at_seed).map(Run::for_figures));
        let fails = |outcome: &Outcome| outcome.verdict_if_checked() != Verdict::Pass;
        let place = outcomes(software.as_ref(), &runs).iter().position(fails);
        scenario = runs.swap_remove(place.unwrap_or(0)).scenario;
    }
    let mut violation_s = None;
    if scenario.procedure.is_some() || stop_at == Some(StopAt::Violation) {
        let outcome = outcomes(software.as_ref(), &[Run::traced(scenario.clone())]).swap_remove(0);
        violation_s = first_violation_s(&outcome, software.describe().period_us);
        if let Some(details) = outcome.details {
            let cause = "the procedure made no run that could be debugged";
            scenario = details.shown.ok_or_else(|| CommandError::usage(cause))?;
        }
    }
    let stop_s = stop_at.map(|stop_at| match stop_at {
        StopAt::Seconds(time_s) => Ok(time_s),
        StopAt::Violation => violation_s.ok_or_else(|| {
            CommandError::usage(
                "no check is broken in this run, so give `--stop-at` a time in seconds",
            )
        }),
    });
    Ok(DebuggedRun {
        run: Run::new(scenario),
        stop_s: stop_s.transpose()?,
    })
}

/// The tick in which a controller fails has no row. A figure of a whole stop is decided from its start.
fn first_violation_s(outcome: &Outcome, period_us: u32) -> Option<f64> {
    let failed = (outcome.checks.iter())
        .filter(|check| check.status == CheckStatus::Fail && check.run.is_none());
    let (whole, moments): (Vec<_>, Vec<_>) =
        failed.partition(|check| check.measured_over_s().is_some());
    let rows = outcome.trace.as_ref().map_or(0, |trace| trace.len());
    let crash_s = outcome
        .error()
        .map(|_| brakebench_interface::seconds(rows as i64 * i64::from(period_us)));
    let earliest_s = moments
        .iter()
        .filter_map(|check| check.first_violation_s)
        .reduce(f64::min);
    let start_s = whole
        .iter()
        .filter_map(|check| Some(check.measured_over_s()?[0]))
        .reduce(f64::min);
    crash_s.or(earliest_s).or(start_s)
}
