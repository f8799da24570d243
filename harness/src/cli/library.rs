//! `list` and `show`.

use brakebench_plant::Surface;
use brakebench_reports::Better;
use brakebench_scenarios as scenarios;
use brakebench_sim::columns::Layout;
use brakebench_sim::judge::METRICS;
use brakebench_text::number;
use clap::{Args, ValueEnum};

use super::options::ScenarioOptions;
use super::{CommandError, Exit, controllers, terminal};

#[derive(Args)]
pub struct ListArguments {
    /// What to list
    #[arg(value_enum, default_value_t = Listing::Scenarios)]
    what: Listing,
    /// The controller whose signals and calibration to list [default: reference]
    #[arg(long, value_name = "reference|none|PATH")]
    controller: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Listing {
    Scenarios,
    Vehicles,
    Surfaces,
    Metrics,
    Signals,
    Calibration,
}

#[derive(Args)]
pub struct ShowArguments {
    /// A file or a built-in name
    target: String,
    #[command(flatten)]
    scenario: ScenarioOptions,
}

impl ShowArguments {
    pub fn load(&self) -> Result<scenarios::Loaded, CommandError> {
        Ok(scenarios::load_one(
            &self.target,
            &self.scenario.overrides(),
        )?)
    }
}

pub fn list(arguments: &ListArguments) -> Result<Exit, CommandError> {
    let needs_controller = matches!(arguments.what, Listing::Signals | Listing::Calibration);
    let unneeded = (!needs_controller).then_some("none");
    let software = controllers::load(arguments.controller.as_deref().or(unneeded))?;
    let controller = software.describe();
    let rows: Vec<Vec<String>> = match arguments.what {
        Listing::Scenarios => scenarios::built_ins()
            .into_iter()
            .map(|scenario| vec![scenario.name.into(), scenario.description])
            .collect(),
        Listing::Vehicles => scenarios::vehicle_presets()
            .into_iter()
            .map(|name| vec![name.into()])
            .collect(),
        Listing::Surfaces => {
            let figures = |(name, surface): &(&str, Surface)| {
                vec![
                    (*name).into(),
                    surface.mu.map_or("-".into(), number),
                    number(surface.stiffness),
                    number(surface.plough),
                ]
            };
            [["surface", "mu", "stiffness", "plough"]
                .map(String::from)
                .to_vec()]
            .into_iter()
            .chain(Surface::NAMED.iter().map(figures))
            .collect()
        }
        Listing::Metrics => {
            let direction = |better| match better {
                Better::Higher => "higher is better",
                Better::Lower => "lower is better",
                Better::Neither => "should not change",
            };
            [("", METRICS.as_slice())]
                .into_iter()
                .chain(brakebench_procedures::kinds())
                .flat_map(|(procedure, kinds)| kinds.iter().map(move |kind| (procedure, kind)))
                .map(|(procedure, kind)| {
                    [kind.name, direction(kind.better), procedure]
                        .map(String::from)
                        .into()
                })
                .collect()
        }
        Listing::Signals => Layout::ALL
            .names(&controller.signals)
            .into_iter()
            .map(|name| vec![name])
            .collect(),
        Listing::Calibration => {
            let row = |parameter: &brakebench_interface::Parameter| {
                let range = format!("{} to {}", number(parameter.min), number(parameter.max));
                vec![parameter.name.clone(), range, parameter.description.clone()]
            };
            controller.parameters.iter().map(row).collect()
        }
    };
    terminal::data(
        &terminal::aligned(&rows, usize::MAX)
            .iter()
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    )?;
    Ok(Exit::Passed)
}

pub fn show(arguments: &ShowArguments) -> Result<Exit, CommandError> {
    terminal::data(&arguments.load()?.to_toml())?;
    Ok(Exit::Passed)
}
