//! `list` and `show`.

use brakebench_interface::{Parameter, Table};
use brakebench_plant::Surface;
use brakebench_reports::Better;
use brakebench_scenarios as scenarios;
use brakebench_sim::columns::Layout;
use brakebench_sim::judge::METRICS;
use brakebench_text::number;
use serde::{Deserialize, Serialize};

use super::controllers::NONE;
use super::{CommandError, Context, ScenarioOptions};

/// Lists names that scenarios use.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ListRequest {
    /// Which names.
    pub what: Listing,
    /// The controller whose signals or calibration parameters are listed.
    pub controller: Option<String>,
}

/// What can be listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Listing {
    /// The built-in scenarios, with their descriptions.
    #[default]
    Scenarios,
    /// The vehicle presets.
    Vehicles,
    /// The road surfaces, with their figures under a row of headings.
    Surfaces,
    /// The metrics, with their direction and procedure.
    Metrics,
    /// The columns of a trace.
    Signals,
    /// A controller's parameters, with their ranges and descriptions.
    Calibration,
}

/// Loads one scenario with every default resolved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShowRequest {
    /// A scenario file or built-in name.
    pub target: String,
    /// What is laid over it.
    #[serde(flatten)]
    pub scenario: ScenarioOptions,
}

/// Does `list`. Each row begins with a name.
pub fn list(request: &ListRequest, context: &Context) -> Result<Vec<Vec<String>>, CommandError> {
    let needs_controller = matches!(request.what, Listing::Signals | Listing::Calibration);
    let unneeded = (!needs_controller).then_some(NONE);
    let software = context.controller(request.controller.as_deref().or(unneeded))?;
    let controller = software.describe();
    Ok(match request.what {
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
        Listing::Calibration => calibration_rows(&controller.parameters),
    })
}

/// A row for each single value, and one for each table.
fn calibration_rows(parameters: &[Parameter]) -> Vec<Vec<String>> {
    let row = |name: &str, [min, max]: [f64; 2], description: &str| {
        let range = format!("{} to {}", number(min), number(max));
        vec![name.into(), range, description.trim().into()]
    };
    let singles = parameters.iter().filter(|own| own.member.is_none());
    let singles = singles.map(|own| row(&own.name, [own.min, own.max], &own.description));
    let tables = Table::all_among(parameters).into_iter().map(|own| {
        let axes = [&own.x, &own.y].into_iter().filter(|axis| !axis.is_empty());
        let kind = ["array", "curve", "map"][axes.count()];
        let description = format!("{} ({kind} of {})", own.description, own.shape);
        row(&own.name, [own.min, own.max], &description)
    });
    singles.chain(tables).collect()
}

/// Does `show`.
pub fn show(request: &ShowRequest, context: &Context) -> Result<scenarios::Loaded, CommandError> {
    let overrides = request.scenario.overrides(context);
    Ok(scenarios::load_one(&request.target, &overrides)?)
}
