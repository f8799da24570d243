//! What the commands that run a suite have in common.

use brakebench_procedures::check_names;
use brakebench_reports::{OutputFolder, ScenarioResult, Summary, TracePolicy};
use brakebench_scenarios::{Loaded, Requirement, SuiteOptions};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::{check_trace_size, leave_out_unwatchable};

use super::{CommandError, Context, Event, Report, RunOptions};
use crate::{Case, CaseResult, Counterpart, Suite};

/// The command that repeats a scenario, and what it is compared with.
type Described<'a> = (String, Option<Counterpart<'a>>);

/// The scenarios that a command was asked for, and its options.
pub(super) struct Selection<'a> {
    /// All their names are checked, so that nothing runs if any input is bad.
    pub cases: Vec<Case<'a>>,
    /// What was asked for by name.
    asked: Vec<String>,
    /// The ids of what was left out.
    excluded: Vec<String>,
    requirements: Vec<Requirement>,
    options: &'a RunOptions,
    context: &'a Context,
}

impl<'a> Selection<'a> {
    /// Loads and checks all input.
    pub fn load(
        targets: &[String],
        suite: &SuiteOptions,
        options: &'a RunOptions,
        context: &'a Context,
        software: &dyn Ecu,
        describe: &dyn Fn(&Loaded) -> Result<Described<'a>, CommandError>,
    ) -> Result<Self, CommandError> {
        let case = |mut loaded: Loaded| {
            leave_out_unwatchable(&mut loaded, software);
            check_names(&loaded, software)?;
            if options.trace != TracePolicy::None {
                check_trace_size(&loaded, software)?;
            }
            let (command, other) = describe(&loaded)?;
            Ok(Case {
                loaded,
                command,
                other,
            })
        };
        let loaded = suite.load(
            targets,
            context.project.as_ref(),
            &options.overrides(context),
        )?;
        Ok(Self {
            cases: (loaded.scenarios.into_iter().map(case)).collect::<Result<_, CommandError>>()?,
            asked: loaded.asked,
            excluded: loaded.excluded,
            requirements: loaded.requirements,
            options,
            context,
        })
    }

    /// The same for a command that does not report these cases as they are.
    pub fn undescribed(
        targets: &[String],
        suite: &SuiteOptions,
        options: &'a RunOptions,
        context: &'a Context,
        software: &dyn Ecu,
    ) -> Result<Self, CommandError> {
        Self::load(targets, suite, options, context, software, &|_| {
            Ok((String::new(), None))
        })
    }

    /// Runs the suite and writes every output. `not_run` is listed after its results.
    pub fn run(
        &self,
        suite: &Suite<'_>,
        not_run: Vec<ScenarioResult>,
        command: String,
        allow_unchecked: bool,
    ) -> Result<(Report, Vec<CaseResult>), CommandError> {
        let ids = self.cases.iter().map(|case| &case.loaded.id);
        let folder = self.options.destination(self.context, None).open(ids)?;
        let done = self.run_cases(suite, &self.cases, &folder)?;
        let results = done.iter().map(|case| case.result.clone()).chain(not_run);
        let report = self.conclude(folder, results.collect(), 0, command, allow_unchecked)?;
        Ok((report, done))
    }

    /// Runs `cases`, which stand for its own, and writes their reports.
    pub fn run_cases(
        &self,
        suite: &Suite<'_>,
        cases: &[Case<'_>],
        folder: &OutputFolder,
    ) -> Result<Vec<CaseResult>, CommandError> {
        let context = self.context;
        context.tell(Event::Started(cases.len() as u64));
        // Work beside a run in real time would cost it deadlines.
        let jobs = suite.software.is_real_time().then_some(1);
        Ok(context.on_threads(jobs.or(self.options.jobs), || {
            suite.run(cases, folder, || context.tell(Event::Advanced(1)))
        })??)
    }

    /// Completes `folder`. Among the `results`, those of its cases follow the command's `own_results`.
    pub fn conclude(
        &self,
        folder: OutputFolder,
        results: Vec<ScenarioResult>,
        own_results: usize,
        command: String,
        allow_unchecked: bool,
    ) -> Result<Report, CommandError> {
        let mut summary = Summary::new(command, results);
        summary.allow_unchecked = allow_unchecked;
        summary.excluded.clone_from(&self.excluded);
        summary.list_requirements(
            (self.requirements.iter().cloned()).map(|each| (each.id, each.text)),
        );
        let mut report = Report::of_summary(folder, summary, None)?;
        let own = Vec::from_iter(report.summary.scenarios.drain(..own_results));
        report.find_untested(&self.asked, self.cases.iter().map(|case| &case.loaded));
        report.summary.scenarios.splice(..0, own);
        Ok(report)
    }
}
