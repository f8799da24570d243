//! `replay`.

use std::path::{Path, PathBuf};

use brakebench_logs::Log;
use brakebench_scenarios as scenarios;
use brakebench_scenarios::{Loaded, LogMap, Overrides};
use brakebench_sim::ecu::Ecu;
use brakebench_text::Error;
use serde::{Deserialize, Serialize};

use super::against::Against;
use super::context::DEFAULT_OUT;
use super::options::{read_map, require, require_within};
use super::{CommandError, Context, Report, RunOptions};
use crate::replay::{ComparedOutputs, Replay, Tolerances, check_motion};
use crate::run_charts::shown_log;

/// Feeds recorded sensor signals to a controller, or to two back to back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReplayRequest {
    /// A recorded log, or the trace of a run.
    pub log: PathBuf,
    /// The column map, if the columns do not have the names of a trace.
    pub map: Option<PathBuf>,
    /// The DBC files of CAN frames, each as `FILE` or `BUS=FILE`.
    pub dbc: Vec<PathBuf>,
    /// The target that gives vehicle, calibration and checks, if not the one beside a trace.
    pub scenario: Option<String>,
    /// A controller or calibration file to compare with, if not the log's own outputs.
    pub against: Option<String>,
    /// Whether nothing is compared, though the log holds a controller's outputs.
    pub no_compare: bool,
    /// How far outputs may differ, each as `[SIGNAL=]AMOUNT`.
    pub tolerance: Vec<String>,
    /// How much earlier or later an output may come.
    pub time_tolerance_ms: Option<f64>,
    /// Whether it passes with no checks and nothing to compare with.
    pub allow_unchecked: bool,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// What came of a [`ReplayRequest`].
pub struct ReplayResponse {
    /// The verdict.
    pub report: Report,
    /// How well the outputs agree, in sentences.
    pub agreement: Vec<String>,
}

/// Does `replay`.
pub fn replay(request: &ReplayRequest, context: &Context) -> Result<ReplayResponse, CommandError> {
    let ReplayRequest {
        log: path, options, ..
    } = request;
    let tolerances = request.tolerances()?;
    let software = options.load_controller(context)?;
    let against = (request.against.as_deref())
        .map(|name| Against::new(name, options, context))
        .transpose()?;
    context.note_inputs([path]);
    let (map, columns) = read_map(request.map.as_deref(), &request.dbc, context)?;
    let out = request.out_folder(context)?;
    let loaded = request.load_scenario(map.as_ref(), &options.overrides(context))?;
    let mut log = Log::read(path, Some(&columns))?;
    check_motion(&mut log, &loaded.scenario)?;
    let replay = Replay::new(&log, loaded, software.as_ref())?;

    let other = match &against {
        Some(against) => {
            Some(request.counterpart(against, &log, map.as_ref(), software.as_ref(), context)?)
        }
        None => (!request.no_compare && replay.has_recorded_outputs())
            .then_some(ComparedOutputs::Recorded),
    };
    match &other {
        Some(other) => tolerances.check_names(&replay.shared_with(other))?,
        None if tolerances == Tolerances::default() => {}
        None => {
            return Err(CommandError::usage(
                "the log holds no outputs, so a tolerance needs `--against`",
            ));
        }
    }

    let folder = context
        .destination(&out, options.trace, None)
        .open([&replay.loaded().id])?;
    let command = request.command(context);
    let other = other.as_ref().map(|other| (other, &tolerances));
    let replayed = context.on_threads(options.jobs, || replay.report(other, command.clone()))?;
    let replayed = replayed
        .map_err(|cause| CommandError::Incomplete(Error::in_file(path, cause).to_string()))?;
    let scenario = replay.loaded().scenario.to_toml();
    folder.write_scenario(
        &replayed.result,
        &replayed.charts,
        Some(shown_log(&replay.loaded().scenario, &replayed.trace)),
        Some(&scenario),
    )?;
    let results = vec![replayed.result];
    Ok(ReplayResponse {
        report: Report::write(folder, command, results, request.allow_unchecked, None)?,
        agreement: Vec::from_iter(replayed.agreement),
    })
}

impl ReplayRequest {
    fn tolerances(&self) -> Result<Tolerances, Error> {
        let time_ms = self.time_tolerance_ms;
        let compares = self.against.is_some() || !self.tolerance.is_empty() || time_ms.is_some();
        require(
            !(self.no_compare && compares),
            "`--no-compare` cannot be given with `--against` or a tolerance",
        )?;
        require_within("time-tolerance-ms", time_ms, 0.0..=1000.0)?;
        let parse = |text: &String| {
            (text.parse()).map_err(|cause| Error::new(format!("`{text}` is no tolerance; {cause}")))
        };
        Ok(Tolerances {
            values: self.tolerance.iter().map(parse).collect::<Result<_, _>>()?,
            time_us: (time_ms.unwrap_or(0.0) * 1e3).round() as i64,
        })
    }

    /// The scenario that was named or that lies beside a trace, then the map's keys, then `overrides`.
    fn load_scenario(&self, map: Option<&LogMap>, overrides: &Overrides) -> Result<Loaded, Error> {
        let beside = self.log.with_file_name("scenario.toml");
        let is_beside = self.scenario.is_none() && map.is_none() && beside.is_file();
        let beside = is_beside.then(|| beside.to_string_lossy().into_owned());
        // The project lies under the map, and has nothing to add to a scenario that a run saved.
        let mut first = overrides.clone();
        let defaults = std::mem::take(&mut first.defaults);
        if map.is_some() {
            first = Overrides {
                files_read: first.files_read,
                ..Overrides::default()
            };
        }
        if !is_beside {
            first.defaults = defaults;
        }
        let first = &first;
        let mut loaded = match self.scenario.as_ref().or(beside.as_ref()) {
            Some(target) => scenarios::load_one(target, first)?,
            None => Loaded::from_toml("the default scenario", "", first)?,
        };
        if let Some(map) = map {
            loaded = map.lay_over(&loaded, overrides)?;
        }
        // A run's checks are mostly on the car's motion, which speaks only for a controller that
        // repeats the recorded outputs. A procedure's are on many runs.
        let is_of_another = is_beside && (self.against.is_some() || self.no_compare);
        if loaded.scenario.procedure.take().is_some() || is_of_another {
            let is_own = |key: &str| {
                loaded
                    .origin(key)
                    .is_some_and(|origin| origin.line().is_none())
            };
            let mut checks = loaded.scenario.check.clone();
            checks.retain(|check| is_own(&format!("check.{}", check.name)));
            loaded.scenario.check = checks;
        }
        loaded.id = self
            .log
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok(loaded)
    }

    fn counterpart<'a>(
        &self,
        against: &'a Against,
        log: &'a Log,
        map: Option<&LogMap>,
        tested: &'a dyn Ecu,
        context: &Context,
    ) -> Result<ComparedOutputs<'a>, CommandError> {
        let Some((label, software, overrides)) = against.live(tested, &self.options, context)
        else {
            return Err(CommandError::usage(
                "`--against` takes a controller or a calibration file; to compare with earlier results, replay their trace.csv",
            ));
        };
        let mut loaded = self.load_scenario(map, &overrides)?;
        loaded.scenario.check.clear();
        Ok(ComparedOutputs::Live(
            label,
            Box::new(Replay::new(log, loaded, software)?),
        ))
    }

    /// Writing results removes the folder's earlier ones, and the log may be one of them.
    fn out_folder(&self, context: &Context) -> Result<PathBuf, Error> {
        let holds_log = |out: &Path| {
            let both = self.log.canonicalize().ok().zip(out.canonicalize().ok());
            let is_trace = |log: &Path| log.ends_with("trace.csv") || log.ends_with("trace.mf4");
            both.is_some_and(|(log, out)| log.starts_with(out) && is_trace(&log))
                && out.join("summary.json").exists()
        };
        let mut out = context.out(self.options.out.as_deref());
        if out == Path::new(DEFAULT_OUT) && holds_log(&out) {
            out.push("replay");
        }
        match holds_log(&out) {
            true => Err(Error::in_file(
                &out,
                "holds the log, and writing there would replace it; give another --out",
            )),
            false => Ok(out),
        }
    }
}
