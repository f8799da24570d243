//! `export-calibration`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use brakebench_interface::Parameter;
use brakebench_scenarios::{CalibrationFormat, load_calibration};
use brakebench_sim::run::check_names;

use super::options::require;
use super::{CommandError, Context, RunOptions, ScenarioOptions};

/// Gives every calibration value of a controller as the text of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportCalibrationRequest {
    /// Whose values they are.
    pub controller: Option<String>,
    /// A file whose values replace the controller's own and the project's.
    pub calibration: Option<PathBuf>,
    /// What kind of file.
    pub format: CalibrationFormat,
    /// Whether values that the controller does not have are left out, and not refused.
    pub drop_unknown: bool,
}

/// What came of an [`ExportCalibrationRequest`].
pub struct ExportedCalibration {
    /// The text of the file.
    pub text: String,
    /// What was dropped, and what no file has set.
    pub warnings: Vec<String>,
}

/// Does `export-calibration`.
pub fn export_calibration(
    request: &ExportCalibrationRequest,
    context: &Context,
) -> Result<ExportedCalibration, CommandError> {
    let options = RunOptions {
        controller: request.controller.clone(),
        scenario: ScenarioOptions {
            calibration: request.calibration.clone(),
            ..ScenarioOptions::default()
        },
        ..RunOptions::default()
    };
    let software = options.load_controller(context)?;
    let (name, parameters) = (&software.describe().name, &software.describe().parameters);
    require(
        !parameters.is_empty(),
        &format!("the controller `{name}` has no calibration values"),
    )?;
    let spellings = parameters.iter().flat_map(|own| {
        let array = own
            .member
            .as_ref()
            .map(|member| member.part.array_name(&member.table));
        array
            .into_iter()
            .chain([own.name.clone(), own.label().into()])
    });
    let known = request.drop_unknown.then(|| spellings.collect());
    let (loaded, dropped) = load_calibration(&options.overrides(context), known)?;
    check_names(&loaded, software.as_ref())?;

    // Only the controller knows which names are two for one value.
    let are_aliases = |one: &Parameter, other: &Parameter| {
        let both = || BTreeMap::from([(one.name.clone(), 0.0), (other.name.clone(), 1.0)]);
        let are_alike = one.member.is_none() && one.initial == other.initial;
        are_alike && software.check_calibration(&both()).is_err()
    };
    let (mut values, mut unset) = (loaded.scenario.controller.calibration, Vec::new());
    for aliases in parameters.chunk_by(are_aliases) {
        if !aliases.iter().any(|own| values.contains_key(&own.name)) {
            values.extend(
                aliases[0]
                    .initial
                    .map(|initial| (aliases[0].name.clone(), initial)),
            );
            unset.push(aliases[0].label().to_owned());
        }
    }
    unset.dedup();
    // A label that is misspelt shows in both lists.
    unset.retain(|_| request.drop_unknown);
    let lists = [
        (
            "The controller does not have these, so they are left out",
            dropped,
        ),
        (
            "These keep the controller's own values, wholly or in part",
            unset,
        ),
    ];
    let remark = format!("The calibration of the controller `{name}`, written by brakebench.");
    Ok(ExportedCalibration {
        text: request.format.text(parameters, &values, &remark),
        warnings: lists
            .iter()
            .filter_map(|(what, names)| listed(what, names))
            .collect(),
    })
}

fn listed(what: &str, names: &[String]) -> Option<String> {
    const MOST_SHOWN: usize = 20;
    let (shown, rest) = names.split_at(names.len().min(MOST_SHOWN));
    let more = match rest.len() {
        0 => String::new(),
        count => format!(", and {count} more"),
    };
    (!names.is_empty()).then(|| format!("{what}: `{}`{more}.", shown.join("`, `")))
}
