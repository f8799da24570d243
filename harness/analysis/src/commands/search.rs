//! `search`.

use brakebench_reports::Work;
use serde::{Deserialize, Serialize};

use super::options::require_within;
use super::sweep::load_varied;
use super::{CampaignResponse, CommandError, Context, Event, Report, RunOptions};
use crate::campaign::{Search, Space};
use crate::{Case, Counterpart, Suite};

const DEFAULT_RUNS: u64 = 2000;

/// Looks for values at which a scenario fails, and saves the simplest as a scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SearchRequest {
    /// A scenario file or built-in name.
    pub target: String,
    /// What varies, as for a sweep.
    pub vary: Vec<String>,
    /// After about how many runs it gives up, if not the usual number.
    pub runs: Option<u64>,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// Does `search`.
pub fn search(
    request: &SearchRequest,
    context: &Context,
) -> Result<CampaignResponse, CommandError> {
    require_within("runs", request.runs, 1..=1_000_000)?;
    let (options, runs) = (&request.options, request.runs.unwrap_or(DEFAULT_RUNS));
    let (software, loaded) = load_varied(&request.target, &request.vary, options, context)?;
    let space = Space::new(software.as_ref(), &loaded, loaded.sweep.to_vec())?;
    let search = Search::new(space.with_settings_that_act()?, runs)?;
    let found_id = format!("{}-found", loaded.id);
    let destination = options.destination(context, Some(Work::Search));
    search.space.check_trace_size(destination.traces)?;
    let folder = destination.open([&loaded.id, &found_id])?;
    context.tell(Event::Started(runs));
    let mut searched = context.on_threads(options.jobs, || {
        search.run(|runs| context.tell(Event::Advanced(runs)))
    })??;
    super::remote::require_answering(software.as_ref())?;

    let (mut failures, mut saved) = (Vec::new(), None);
    if let Some(found) = &mut searched.found {
        let settings = search.space.settings(&found.shrunk);
        let file = folder.path().join(&found_id).join("scenario.toml");
        saved = Some(format!(
            "The failure is saved as {}. Copy it among your scenarios to keep it.",
            file.display()
        ));
        found.loaded.id = found_id;
        found.loaded.scenario.description = match &settings[..] {
            [] => format!("{} with nothing changed", loaded.id),
            _ => format!("{} with {}", loaded.id, settings.join(", ")),
        };
        let case = Case {
            command: options.rerun_command(context, &loaded, &settings, loaded.scenario.seed),
            loaded: found.loaded.clone(),
            other: (!settings.is_empty()).then(|| Counterpart::Live {
                label: "nominal inputs".into(),
                software: software.as_ref(),
                scenario: Box::new(loaded.scenario.clone()),
            }),
        };
        failures = Suite::plain(software.as_ref()).run(&[case], &folder, || {})?;
    }
    let command = request.command(context);
    let (mut result, charts) = search.result(&searched, command.clone());
    result.notes.extend(saved);
    folder.write_scenario(&result, &charts, None, Some(&loaded.to_toml()))?;
    let failures = failures.into_iter().map(|case| case.result);
    let results = [result].into_iter().chain(failures).collect();
    Ok(CampaignResponse {
        report: Report::write(folder, command, results, false, None)?,
        own_results: 1,
        runs: None,
    })
}
