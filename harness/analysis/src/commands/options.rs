//! Options that several commands share, and checks of their values.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use brakebench_logs::ColumnMap;
use brakebench_reports::{Destination, TracePolicy, Work};
use brakebench_scenarios::{Defaults, Loaded, LogMap, Overrides};
use brakebench_sim::ecu::Ecu;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use super::controllers::REFERENCE;
use super::{CommandError, Context};

/// What is laid over every scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScenarioOptions {
    /// The car, and any other keys.
    #[serde(flatten)]
    pub car: CarOptions,
    /// The seed of the noise.
    pub seed: Option<u64>,
    /// A TOML or DCM file of calibration values.
    pub calibration: Option<PathBuf>,
}

/// What describes a car, simulated or measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CarOptions {
    /// Scenario keys, each as `KEY=VALUE`.
    pub set: Vec<String>,
    /// A vehicle preset or file.
    pub vehicle: Option<String>,
    /// A `.tir` file, or a TOML file of `[tyre]` keys.
    pub tyre: Option<PathBuf>,
}

/// The options of every command that runs a controller.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunOptions {
    /// The controller under test: a file, an ECU's address, `reference` or `none`.
    pub controller: Option<String>,
    /// The results folder.
    pub out: Option<PathBuf>,
    /// How many threads to use, if not one for each core.
    pub jobs: Option<usize>,
    /// Which traces to write.
    pub trace: TracePolicy,
    /// What is laid over every scenario.
    #[serde(flatten)]
    pub scenario: ScenarioOptions,
}

impl ScenarioOptions {
    pub(super) fn overrides(&self, context: &Context) -> Overrides {
        Overrides {
            seed: self.seed,
            calibration: self.calibration.clone(),
            ..self.car.overrides(context)
        }
    }
}

impl CarOptions {
    fn overrides(&self, context: &Context) -> Overrides {
        let Self { set, vehicle, tyre } = self.clone();
        Overrides {
            set,
            vehicle,
            tyre,
            ..context.overrides()
        }
    }

    /// The project's files, then the scenario that `load` reads, the map's keys, and these options.
    pub(super) fn load(
        &self,
        context: &Context,
        map: Option<&LogMap>,
        load: impl FnOnce(&Overrides) -> Result<Loaded, Error>,
    ) -> Result<Loaded, Error> {
        match map {
            Some(map) => map.lay_over(&load(&context.overrides())?, &self.overrides(context)),
            None => load(&self.overrides(context)),
        }
    }
}

impl RunOptions {
    /// Checks the options, and loads the controller under test.
    pub(super) fn load_controller(&self, context: &Context) -> Result<Box<dyn Ecu>, CommandError> {
        require_threads(self.jobs)?;
        context.controller(self.controller.as_deref())
    }

    pub(super) fn overrides(&self, context: &Context) -> Overrides {
        let mut overrides = self.scenario.overrides(context);
        if self.controller.as_deref() == Some(REFERENCE) {
            let reference = (context.controllers.reference)();
            drop_foreign_calibration(&mut overrides.defaults, reference.as_ref());
        }
        overrides
    }

    pub(super) fn destination(&self, context: &Context, work: Option<Work>) -> Destination {
        context.destination(&context.out(self.out.as_deref()), self.trace, work)
    }
}

/// Drops the project's calibration if it is all meant for another controller than `software`.
pub(super) fn drop_foreign_calibration(defaults: &mut Defaults, software: &dyn Ecu) {
    if defaults.calibration.is_none() {
        return;
    }
    let overrides = Overrides {
        calibration: defaults.calibration.clone(),
        ..Overrides::default()
    };
    // A file that does not load stays, for the scenario's loading to report.
    let Ok(loaded) = Loaded::from_toml("", "", &overrides) else {
        return;
    };
    if !knows_any(software, &loaded.scenario.controller.calibration) {
        defaults.calibration = None;
    }
}

/// Whether `software` has a parameter for any of the calibration `values`.
pub(super) fn knows_any(software: &dyn Ecu, values: &BTreeMap<String, f64>) -> bool {
    let mut parameters = software.describe().parameters.iter();
    parameters.any(|parameter| values.contains_key(&parameter.name))
}

/// Refuses a request with this `cause`, unless it `is_met`.
pub(super) fn require(is_met: bool, cause: &str) -> Result<(), Error> {
    is_met.then_some(()).ok_or_else(|| Error::new(cause))
}

/// Refuses a value of the option `name` that is out of `range`.
pub(super) fn require_within<T: PartialOrd + Display>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    match value.filter(|value| !range.contains(value)) {
        Some(value) => Err(Error::new(format!(
            "`--{name}` must be from {} to {}, not {value}",
            range.start(),
            range.end()
        ))),
        None => Ok(()),
    }
}

/// Refuses MDF4 for a command that would ignore it.
pub(super) fn refuse_mf4(trace: TracePolicy, command: &str) -> Result<(), Error> {
    let cause = format!(
        "`{command}` writes no traces as MDF4; give `--trace mf4` to the command that repeats one of its runs"
    );
    require(trace != TracePolicy::WithMf4, &cause)
}

/// The `--map`, and how logs are read by it and by each `--dbc`.
pub(super) fn read_map(
    map: Option<&Path>,
    dbc: &[PathBuf],
    context: &Context,
) -> Result<(Option<LogMap>, ColumnMap), Error> {
    context.note_inputs(map);
    let map = map.map(LogMap::read).transpose()?;
    let mut columns = (map.as_ref()).map_or_else(ColumnMap::default, |map| map.columns.clone());
    (dbc.iter()).try_for_each(|given| columns.database.add_option(given))?;
    context.note_inputs(columns.database.files().map(|(path, _)| path));
    Ok((map, columns))
}

/// Refuses a log that is given twice, as it would count twice.
pub(super) fn refuse_repeats(logs: &[PathBuf]) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let is_repeat = |path: &&PathBuf| path.canonicalize().is_ok_and(|place| !seen.insert(place));
    let repeat = logs.iter().find(is_repeat);
    repeat.map_or(Ok(()), |path| Err(Error::in_file(path, "is given twice")))
}

pub(super) fn require_threads(jobs: Option<usize>) -> Result<(), Error> {
    require(jobs != Some(0), "`--jobs` must be at least 1")
}

/// The scenario of a command that needs only a car.
pub(super) fn default_scenario(overrides: &Overrides) -> Result<Loaded, Error> {
    Loaded::from_toml("the default scenario", "", overrides)
}
