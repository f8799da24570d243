//! `replay`.

use std::path::{Path, PathBuf};

use brakebench_analysis::replay::{Counterpart, Replay, Tolerance, Tolerances, check_motion};
use brakebench_logs::Log;
use brakebench_reports::Summary;
use brakebench_scenarios as scenarios;
use brakebench_scenarios::{Loaded, LogMap, Overrides};
use brakebench_sim::ecu::Ecu;
use brakebench_text::Error;
use clap::Args;

use super::against::Against;
use super::options::{Common, DEFAULT_OUT, invocation};
use super::{CommandError, Exit, controllers, suites, terminal};

#[derive(Args)]
pub struct ReplayArguments {
    /// A recorded log in CSV, MDF4 or VBO, or the trace of a run
    log: PathBuf,
    /// A TOML file that says which column is which signal
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Gives vehicle, calibration and checks [default: the scenario.toml beside a trace]
    #[arg(long = "scenario", value_name = "TARGET")]
    target: Option<String>,
    /// Compare with this controller or calibration file (.toml) [default: the log's own outputs]
    #[arg(long, value_name = "none|reference|PATH")]
    against: Option<String>,
    /// Compare with nothing, though the log holds a controller's outputs
    #[arg(long, conflicts_with_all = ["against", "tolerance", "time_tolerance_ms"])]
    no_compare: bool,
    /// How far an output may differ: 0.01, speed_mps=2% or 'inlet_*=any'; may be repeated
    #[arg(long, value_name = "[SIGNAL=]AMOUNT")]
    tolerance: Vec<Tolerance>,
    /// How much earlier or later an output may come
    #[arg(long, value_name = "MS", value_parser = time_tolerance_us)]
    time_tolerance_ms: Option<i64>,
    /// Exit 0 even if there are no checks and nothing to compare with
    #[arg(long)]
    allow_unchecked: bool,
    #[command(flatten)]
    common: Common,
}

fn time_tolerance_us(text: &str) -> Result<i64, &'static str> {
    let time_ms = text.parse::<f64>().ok();
    let time_ms = time_ms.filter(|time_ms| (0.0..=1000.0).contains(time_ms));
    Ok((time_ms.ok_or("it must be from 0 to 1000")? * 1e3).round() as i64)
}

pub fn replay(arguments: &ReplayArguments) -> Result<Exit, CommandError> {
    let ReplayArguments {
        log: path, common, ..
    } = arguments;
    let software = controllers::load(common.controller.as_deref())?;
    let against = arguments
        .against
        .as_deref()
        .map(|name| Against::new(name, common))
        .transpose()?;
    let map = arguments.map.as_deref().map(LogMap::read).transpose()?;
    let out = arguments.out_folder()?;
    let loaded = arguments.scenario(map.as_ref(), &common.scenario.overrides())?;
    let mut log = Log::read(path, map.as_ref().map(|map| &map.columns))?;
    check_motion(&mut log, &loaded.scenario)?;
    let replay = Replay::new(&log, loaded, software.as_ref())?;

    let other = match &against {
        Some(against) => {
            Some(arguments.other_side(against, &log, map.as_ref(), software.as_ref())?)
        }
        None => (!arguments.no_compare && replay.has_recorded_outputs())
            .then_some(Counterpart::Recorded),
    };
    let tolerances = Tolerances {
        values: arguments.tolerance.clone(),
        time_us: arguments.time_tolerance_ms.unwrap_or(0),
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

    let folder = common.trace.open(&out, [&replay.loaded().id])?;
    let other = other.as_ref().map(|other| (other, &tolerances));
    let replayed = common.on_threads(|| replay.report(other, invocation()))?;
    let scenario = replay.loaded().scenario.to_toml();
    folder.write_scenario(
        &replayed.result,
        &replayed.charts,
        Some(&replayed.trace),
        Some(&scenario),
    )?;
    let mut summary = Summary::new(invocation(), vec![replayed.result]);
    summary.allow_unchecked = arguments.allow_unchecked;
    folder.finish(&summary)?;
    terminal::results(&summary.scenarios, &out, false);
    replayed
        .agreement
        .iter()
        .for_each(|words| terminal::line(words));
    Ok(suites::exit(&summary))
}

impl ReplayArguments {
    /// The scenario that was named or that lies beside a trace, then the map's keys, then `overrides`.
    fn scenario(&self, map: Option<&LogMap>, overrides: &Overrides) -> Result<Loaded, Error> {
        let beside = self.log.with_file_name("scenario.toml");
        let is_beside = self.target.is_none() && map.is_none() && beside.is_file();
        let beside = is_beside.then(|| beside.to_string_lossy().into_owned());
        // The project lies under the map, and has nothing to add to a scenario that a run saved.
        let mut first = overrides.clone();
        let defaults = std::mem::take(&mut first.defaults);
        if map.is_some() {
            first = Overrides::default();
        }
        if !is_beside {
            first.defaults = defaults;
        }
        let first = &first;
        let mut loaded = match self.target.as_ref().or(beside.as_ref()) {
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

    fn other_side<'a>(
        &self,
        against: &'a Against,
        log: &'a Log,
        map: Option<&LogMap>,
        tested: &'a dyn Ecu,
    ) -> Result<Counterpart<'a>, CommandError> {
        let Some((label, software, overrides)) = against.live(tested, &self.common) else {
            return Err(CommandError::usage(
                "`--against` takes a controller or a calibration file; to compare with earlier results, replay their trace.csv",
            ));
        };
        let mut loaded = self.scenario(map, &overrides)?;
        loaded.scenario.check.clear();
        Ok(Counterpart::Live(
            label,
            Box::new(Replay::new(log, loaded, software)?),
        ))
    }

    /// Writing results removes the folder's earlier ones, and the log may be one of them.
    fn out_folder(&self) -> Result<PathBuf, Error> {
        let holds_log = |out: &Path| {
            let both = self.log.canonicalize().ok().zip(out.canonicalize().ok());
            let is_trace = |log: &Path| log.ends_with("trace.csv") || log.ends_with("trace.mf4");
            both.is_some_and(|(log, out)| log.starts_with(out) && is_trace(&log))
                && out.join("summary.json").exists()
        };
        let mut out = self.common.out.clone();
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
