//! What `run`, `compare` and `accept` have in common: they are three uses of one suite.

use brakebench_procedures::check_names;
use brakebench_reports::{ScenarioResult, TracePolicy};
use brakebench_scenarios::{self as scenarios, Loaded};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::{check_trace_size, leave_out_unwatchable};

use super::{CommandError, Context, Event, Report, RunOptions};
use crate::{Case, CaseResult, Counterpart, Suite};

/// The scenarios that a command was asked for, and its options.
pub(super) struct Selection<'a> {
    pub targets: &'a [String],
    pub options: &'a RunOptions,
    pub context: &'a Context,
}

impl Selection<'_> {
    /// Loads and checks all input, so that nothing runs if any of it is bad. `describe` gives the
    /// command that repeats a scenario, and what it is compared with.
    pub fn cases<'a>(
        &self,
        software: &dyn Ecu,
        describe: impl Fn(&Loaded) -> Result<(String, Option<Counterpart<'a>>), CommandError>,
    ) -> Result<Vec<Case<'a>>, CommandError> {
        let case = |mut loaded: Loaded| {
            leave_out_unwatchable(&mut loaded, software);
            check_names(&loaded, software)?;
            if self.options.trace != TracePolicy::None {
                check_trace_size(&loaded, software)?;
            }
            let (command, other) = describe(&loaded)?;
            Ok(Case {
                loaded,
                command,
                other,
            })
        };
        let targets = self.context.targets(self.targets);
        let selected = scenarios::load(targets, &self.options.overrides(self.context))?;
        scenarios::check_settings_act(&selected)?;
        selected.into_iter().map(case).collect()
    }

    /// Runs the suite and writes every output. `not_run` is listed after its results.
    pub fn run(
        &self,
        suite: &Suite<'_>,
        cases: &[Case<'_>],
        not_run: Vec<ScenarioResult>,
        command: String,
        allow_unchecked: bool,
    ) -> Result<(Report, Vec<CaseResult>), CommandError> {
        let (options, context) = (self.options, self.context);
        let scenarios = cases.iter().map(|case| &case.loaded);
        let ids = scenarios.clone().map(|loaded| &loaded.id);
        let folder = options.destination(context, None).open(ids)?;
        context.tell(Event::Started(cases.len() as u64));
        let done = context.on_threads(options.jobs, || {
            suite.run(cases, &folder, || context.tell(Event::Advanced(1)))
        })??;
        let results = done.iter().map(|case| case.result.clone()).chain(not_run);
        let mut report = Report::write(folder, command, results.collect(), allow_unchecked, None)?;
        report.find_untested(context.targets(self.targets), scenarios);
        Ok((report, done))
    }
}
