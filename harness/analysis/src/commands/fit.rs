//! `fit`.

use std::path::PathBuf;

use brakebench_fit::{
    EarlierFit, FIGURES_FILE, Fit, FitOptions, ForceTable, HoldOut, Manoeuvre, Recording,
    StartingFiles, TYRE_FILE, VEHICLE_FILE,
};
use brakebench_logs::Log;
use brakebench_reports::{TracePolicy, Work};
use brakebench_scenarios::Loaded;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use super::options::{default_scenario, read_map, refuse_repeats, require};
use super::{CarOptions, CommandError, Context};

/// Identifies vehicle and tyre parameters from logs or measured tyre forces.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FitRequest {
    /// Recorded logs of one car.
    pub logs: Vec<PathBuf>,
    /// The column map, if the columns do not have the names of a trace.
    pub map: Option<PathBuf>,
    /// The DBC files of CAN frames, each as `FILE` or `BUS=FILE`.
    pub dbc: Vec<PathBuf>,
    /// A table of measured tyre forces.
    pub forces: Option<PathBuf>,
    /// What to look for in the logs, if not everything.
    pub only: Vec<Manoeuvre>,
    /// Logs to validate on, in place of parts of the fitted ones.
    pub validate: Vec<PathBuf>,
    /// Each log is fitted up to this time, and the rest validates the fit.
    pub split_s: Option<f64>,
    /// The results folder.
    pub out: Option<PathBuf>,
    /// What is known of the car.
    #[serde(flatten)]
    pub car: CarOptions,
}

/// What came of a [`FitRequest`].
pub struct FitResponse {
    /// The estimates and their validation.
    pub fit: Fit,
    /// The values that the estimates rest on, in words.
    pub taken_as_known: Option<String>,
    /// The results folder.
    pub out: PathBuf,
    /// The names of the files in it.
    pub files: Vec<&'static str>,
}

/// Does `fit`.
pub fn fit(request: &FitRequest, context: &Context) -> Result<FitResponse, CommandError> {
    request.check()?;
    context.note_inputs(
        request
            .logs
            .iter()
            .chain(&request.validate)
            .chain(&request.forces),
    );
    let out = context.out_below(request.out.as_deref(), "fit");
    let (map, columns) = read_map(request.map.as_deref(), &request.dbc, context)?;
    let load = |start: &StartingFiles| {
        request
            .car_from(start)
            .load(context, map.as_ref(), default_scenario)
    };
    let mut prior = load(&StartingFiles::default())?;
    let forces = request
        .forces
        .as_deref()
        .map(ForceTable::read)
        .transpose()?;
    refuse_repeats(&request.logs)?;
    let mut logs = Vec::new();
    for path in request.logs.iter().chain(&request.validate) {
        let log = Log::read_with_gaps(path, Some(&columns))?;
        logs.push(Recording::of(&log, &prior.scenario.vehicle));
    }
    let options = FitOptions {
        only: request.only.clone(),
        hold_out: request.hold_out()?,
    };

    let fitted = |prior: &Loaded| Fit::new(&prior.scenario, forces.as_ref(), &logs, &options);
    let mut fit = fitted(&prior);
    if let Some(earlier) = EarlierFit::find(&out).filter(|own| !own.is_repeated_by(&fit)) {
        let given = prior.scenario.clone();
        let usual = default_scenario(&context.overrides())?.scenario;
        let start = earlier.start(&given, &usual, !logs.is_empty());
        if start != StartingFiles::default() {
            prior = load(&start)?;
            fit = fitted(&prior);
        }
        earlier.carry_over(&start, &given, &mut fit);
    }
    let files = [
        (VEHICLE_FILE, fit.vehicle_file()),
        (TYRE_FILE, fit.tyre_file()),
        (
            "fit.svg",
            fit.summary(&prior, &request.command(context)).svg(),
        ),
        (
            FIGURES_FILE,
            serde_json::to_string_pretty(&fit).expect("every field has a JSON form") + "\n",
        ),
    ];
    let destination = context.destination(&out, TracePolicy::default(), Some(Work::Fit));
    let folder = destination.open([""; 0])?;
    for (name, text) in &files {
        folder.write_file(name, text.as_bytes())?;
    }
    folder.close()?;
    Ok(FitResponse {
        taken_as_known: fit.taken_as_known(&prior),
        fit,
        out,
        files: files.map(|(name, _)| name).into(),
    })
}

impl FitRequest {
    fn check(&self) -> Result<(), Error> {
        let (has_logs, has_split) = (!self.logs.is_empty(), self.split_s.is_some());
        require(
            has_logs || self.forces.is_some(),
            "`fit` needs a log or `--forces`",
        )?;
        require(
            has_logs || (self.only.is_empty() && self.validate.is_empty() && !has_split),
            "`--only`, `--validate` and `--split-s` need a log to fit",
        )?;
        require(
            !has_split || self.validate.is_empty(),
            "give either `--split-s` or `--validate`, not both",
        )?;
        require(
            self.split_s.is_none_or(|time_s| time_s > 0.0),
            "`--split-s` must be a positive number",
        )
    }

    /// The car, with the files of an earlier fit.
    fn car_from(&self, start: &StartingFiles) -> CarOptions {
        let vehicle = (start.vehicle.as_ref()).map(|path| path.to_string_lossy().into_owned());
        CarOptions {
            set: self.car.set.clone(),
            vehicle: vehicle.or(self.car.vehicle.clone()),
            tyre: start.tyre.clone().or(self.car.tyre.clone()),
        }
    }

    fn hold_out(&self) -> Result<HoldOut, Error> {
        let is_fitted = |path: &&PathBuf| {
            (self.logs.iter()).any(|log| log.canonicalize().ok() == path.canonicalize().ok())
        };
        if let Some(path) = self.validate.iter().find(is_fitted) {
            return Err(Error::in_file(
                path,
                "is fitted too, so it cannot validate the fit",
            ));
        }
        Ok(match self.split_s {
            Some(time_s) => HoldOut::After(time_s),
            None if self.validate.is_empty() => HoldOut::Pieces,
            None => HoldOut::Logs(self.logs.len()),
        })
    }
}
