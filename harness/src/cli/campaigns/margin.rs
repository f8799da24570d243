//! `margin`.

use brakebench_analysis::campaign::{Margin, Walk};
use brakebench_analysis::{Case, Suite};
use brakebench_reports::{ScenarioResult, Work};
use brakebench_scenarios as scenarios;
use clap::{Args, value_parser};

use super::conclude;
use crate::cli::options::{Common, invocation};
use crate::cli::{CommandError, Exit, controllers, project, suites, terminal};

/// What `margin` moves when it is given no key, and how far it goes unless told.
const USUAL_WALKS: [(&str, f64); 2] = [("actuator.delay_ms", 101.0), ("sensors.noise_scale", 25.0)];

#[derive(Args)]
pub struct MarginArguments {
    /// Files, folders, or built-in names and groups
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
    /// The key to move [default: actuator.delay_ms, and then sensors.noise_scale]
    #[arg(long)]
    key: Option<String>,
    /// Where to start [default: the scenario's own value]
    #[arg(
        long,
        value_name = "VALUE",
        requires = "key",
        allow_negative_numbers = true
    )]
    from: Option<f64>,
    /// How far to go
    #[arg(
        long,
        value_name = "VALUE",
        requires = "key",
        allow_negative_numbers = true
    )]
    to: Option<f64>,
    /// Exit 1 unless this much is tolerated
    #[arg(
        long,
        value_name = "VALUE",
        requires = "key",
        allow_negative_numbers = true
    )]
    require: Option<f64>,
    /// Seeds that must all pass at each value
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u64).range(1..=1000))]
    seeds: u64,
    #[command(flatten)]
    common: Common,
}

pub fn margin(arguments: &MarginArguments) -> Result<Exit, CommandError> {
    let common = &arguments.common;
    common.trace.refuse_for("margin")?;
    let software = controllers::load(common.controller.as_deref())?;
    let usual_end = |key: &str| {
        USUAL_WALKS
            .iter()
            .find(|(usual, _)| *usual == key)
            .map(|(_, to)| *to)
    };
    let walks = match &arguments.key {
        Some(key) => vec![(
            key.as_str(),
            arguments.to.or(usual_end(key)).ok_or_else(|| {
                CommandError::usage(format!("say how far `{key}` should go with --to"))
            })?,
        )],
        None => USUAL_WALKS.into(),
    };
    let mut targets = scenarios::load(
        &project::targets(&arguments.targets),
        &common.scenario.overrides(),
    )?;
    for loaded in &mut targets {
        brakebench_sim::run::leave_out_unwatchable(loaded, software.as_ref());
    }
    scenarios::check_settings_act(&targets)?;
    if let (Some(key), Some(first)) = (&arguments.key, targets.first())
        && (targets.iter()).all(|loaded| loaded.why_without_effect(key).is_some())
    {
        first.check_effect(key)?;
    }
    let (targets, unfit): (Vec<_>, Vec<_>) = (targets.into_iter()).partition(|loaded| {
        software
            .describe()
            .unfit_for(&loaded.scenario.controller.needs)
            .is_none()
    });
    let unfit = Vec::from_iter(unfit.into_iter().map(|loaded| Case {
        command: invocation(),
        loaded,
        other: None,
    }));
    let mut margins = Vec::new();
    for (loaded, &(key, to)) in targets
        .iter()
        .flat_map(|loaded| walks.iter().map(move |walk| (loaded, walk)))
    {
        let walk = Walk {
            key: key.into(),
            from: arguments.from,
            to,
            required: arguments.require,
            seeds: arguments.seeds,
        };
        let margin = match loaded.why_without_effect(key) {
            Some(why) => Err(Margin::without_effect(
                software.as_ref(),
                loaded,
                key,
                why,
                invocation(),
            )),
            None => Ok(Margin::new(software.as_ref(), loaded, walk)?),
        };
        margins.push((format!("{}/{key}", loaded.id), loaded, margin));
    }

    let ids = margins.iter().map(|(id, ..)| id);
    let ids = ids.chain(unfit.iter().map(|case| &case.loaded.id));
    let folder = (common.trace.destination(&common.out, Some(Work::Margin))).open(ids)?;
    let subjects = margins.iter().map(|(_, loaded, _)| *loaded);
    let subjects = Vec::from_iter(subjects.chain(unfit.iter().map(|case| &case.loaded)));
    let (bar, mut results) = (terminal::progress(margins.len() as u64), Vec::new());
    for (id, loaded, margin) in margins {
        let rerunning = |settings: &[String], seed| common.rerunning(loaded, settings, seed);
        let (result, charts) = match margin {
            Ok(margin) => common.on_threads(|| margin.run(id, invocation(), rerunning))??,
            Err(idle) => (ScenarioResult { id, ..idle }, Vec::new()),
        };
        folder.write_scenario(&result, &charts, None, Some(&loaded.scenario.to_toml()))?;
        results.push(result);
        bar.inc(1);
    }
    bar.finish_and_clear();
    let own = results.len();
    let listed = Suite::plain(software.as_ref()).run(&unfit, &folder, || {})?;
    results.extend(listed.into_iter().map(|case_result| case_result.result));
    let verdicts = results.iter().map(|result| result.verdict);
    let verdicts = Vec::from_iter(subjects.into_iter().zip(verdicts));
    let exit = conclude(folder, results, own, None, false)?;
    Ok(exit.max(suites::exit_for_targets(&arguments.targets, &verdicts)))
}
