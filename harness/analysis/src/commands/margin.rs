//! `margin`.

use brakebench_reports::{ScenarioResult, Work};
use brakebench_scenarios::{self as scenarios, Loaded};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::leave_out_unwatchable;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use super::options::{refuse_mf4, require, require_within};
use super::{CampaignResponse, CommandError, Context, Event, Report, RunOptions};
use crate::campaign::{Margin, Walk};
use crate::{Case, Suite};

/// What `margin` moves when it is given no key, and how far it goes unless told.
const USUAL_WALKS: [(&str, f64); 2] = [("actuator.delay_ms", 101.0), ("sensors.noise_scale", 25.0)];
const DEFAULT_SEEDS: u64 = 4;

/// Finds how far a key can move before a scenario fails.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MarginRequest {
    /// Files, folders, or built-in names and groups.
    pub targets: Vec<String>,
    /// The key to move, if not the actuator's delay and then the sensors' noise.
    pub key: Option<String>,
    /// Where to start, if not at the scenario's own value.
    pub from: Option<f64>,
    /// How far to go.
    pub to: Option<f64>,
    /// How much must be tolerated.
    pub require: Option<f64>,
    /// How many seeds must pass at each value, if not the usual number.
    pub seeds: Option<u64>,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// Does `margin`.
pub fn margin(
    request: &MarginRequest,
    context: &Context,
) -> Result<CampaignResponse, CommandError> {
    let (options, command) = (&request.options, request.command(context));
    let walks = request.walks()?;
    let software = options.load_controller(context)?;
    let software = software.as_ref();
    let is_applicable =
        |loaded: &Loaded| (loaded.scenario.why_not_applicable(software.describe())).is_none();
    let selected = request.load(software, context)?;
    let (applicable, others): (Vec<_>, Vec<_>) = selected.into_iter().partition(is_applicable);
    let not_applicable = Vec::from_iter(others.into_iter().map(|loaded| Case {
        command: command.clone(),
        loaded,
        other: None,
    }));
    let mut margins = Vec::new();
    for loaded in &applicable {
        for &(key, to) in &walks {
            let idle = |why| Margin::without_effect(software, loaded, key, why, command.clone());
            let margin = match loaded.why_without_effect(key) {
                Some(why) => Err(idle(why)),
                None => Ok(Margin::new(software, loaded, request.walk(key, to))?),
            };
            margins.push((format!("{}/{key}", loaded.id), loaded, margin));
        }
    }

    let listed = not_applicable.iter().map(|case| &case.loaded);
    let ids = (margins.iter().map(|(id, ..)| id)).chain(listed.clone().map(|loaded| &loaded.id));
    let folder = options.destination(context, Some(Work::Margin)).open(ids)?;
    let scenarios = Vec::from_iter(margins.iter().map(|(_, loaded, _)| *loaded).chain(listed));
    let (own_results, mut results) = (margins.len(), Vec::new());
    context.tell(Event::Started(own_results as u64));
    for (id, loaded, margin) in margins {
        let rerun = |set: &[String], seed| options.rerun_command(context, loaded, set, seed);
        let (result, charts) = match margin {
            Ok(margin) => {
                context.on_threads(options.jobs, || margin.run(id, command.clone(), rerun))??
            }
            Err(idle) => (ScenarioResult { id, ..idle }, Vec::new()),
        };
        super::remote::require_answering(software)?;
        folder.write_scenario(&result, &charts, None, Some(&loaded.scenario.to_toml()))?;
        results.push(result);
        context.tell(Event::Advanced(1));
    }
    let listed = Suite::plain(software).run(&not_applicable, &folder, || {})?;
    results.extend(listed.into_iter().map(|case| case.result));
    let mut report = Report::write(folder, command, results, false, None)?;
    report.find_untested(&request.targets, scenarios);
    Ok(CampaignResponse {
        report,
        own_results,
        runs: None,
    })
}

impl MarginRequest {
    fn walk(&self, key: &str, to: f64) -> Walk {
        Walk {
            key: key.into(),
            from: self.from,
            to,
            required: self.require,
            seeds: self.seeds.unwrap_or(DEFAULT_SEEDS),
        }
    }

    /// Checks the request, and says which keys move in each scenario and how far.
    fn walks(&self) -> Result<Vec<(&str, f64)>, Error> {
        require(
            !self.targets.is_empty(),
            "`margin` needs at least one target",
        )?;
        require_within("seeds", self.seeds, 1..=1000)?;
        refuse_mf4(self.options.trace, "margin")?;
        let Some(key) = &self.key else {
            let has_values = self.from.or(self.to).or(self.require).is_some();
            require(!has_values, "`--from`, `--to` and `--require` need `--key`")?;
            return Ok(USUAL_WALKS.into());
        };
        let usual = USUAL_WALKS.iter().find(|(usual, _)| usual == key);
        let to = (self.to.or(usual.map(|(_, to)| *to)))
            .ok_or_else(|| Error::new(format!("say how far `{key}` should go with --to")))?;
        Ok(vec![(key, to)])
    }

    fn load(&self, software: &dyn Ecu, context: &Context) -> Result<Vec<Loaded>, Error> {
        let mut selected = scenarios::load(&self.targets, &self.options.overrides(context))?;
        for loaded in &mut selected {
            leave_out_unwatchable(loaded, software);
        }
        scenarios::check_settings_act(&selected)?;
        if let (Some(key), Some(first)) = (&self.key, selected.first())
            && (selected.iter()).all(|loaded| loaded.why_without_effect(key).is_some())
        {
            first.check_effect(key)?;
        }
        Ok(selected)
    }
}
