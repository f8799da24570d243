//! Options that several commands share.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use brakebench_fit::Start;
use brakebench_reports::{Destination, OutputError, OutputFolder, TracePolicy, Work};
use brakebench_scenarios::{Loaded, LogMap, Overrides};
use brakebench_text::Error;
use clap::{Args, ValueEnum};

use super::destination::destination;
use super::{CommandError, Running};

pub const DEFAULT_OUT: &str = "brakebench-out";

/// What is laid over every scenario.
#[derive(Args, Clone)]
#[command(next_help_heading = "Scenario options")]
pub struct ScenarioOptions {
    /// Set any scenario key, such as road.mu=0.4; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Seed of the sensor noise
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// A vehicle preset or file
    #[arg(long, value_name = "NAME|FILE")]
    pub vehicle: Option<String>,
    /// A .tir file, or a TOML file of [tyre] keys
    #[arg(long, value_name = "FILE")]
    pub tyre: Option<PathBuf>,
    /// A TOML file of calibration values
    #[arg(long, value_name = "FILE")]
    pub calibration: Option<PathBuf>,
}

impl ScenarioOptions {
    pub fn overrides(&self) -> Overrides {
        let Self {
            set,
            seed,
            vehicle,
            tyre,
            calibration,
        } = self.clone();
        Overrides {
            defaults: super::project::defaults(),
            vehicle,
            tyre,
            calibration,
            set,
            seed,
        }
    }

    /// As command-line words.
    pub fn words(&self) -> Vec<String> {
        let paths = [("tyre", &self.tyre), ("calibration", &self.calibration)]
            .map(|(name, path)| (name, path.as_ref().map(|path| path.display().to_string())));
        let sets = self
            .set
            .iter()
            .map(|setting| ("set", Some(setting.clone())));
        let given = [("vehicle", self.vehicle.clone())]
            .into_iter()
            .chain(paths)
            .chain(sets)
            .chain([("seed", self.seed.map(|seed| seed.to_string()))]);
        given
            .flat_map(|(name, value)| option(name, value))
            .collect()
    }
}

/// What describes a car that was measured.
#[derive(Args, Default)]
#[command(next_help_heading = "Scenario options")]
pub struct MeasuredCar {
    /// Set any scenario key, such as road.mu=0.9; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// A vehicle preset or file
    #[arg(long, value_name = "NAME|FILE")]
    vehicle: Option<String>,
    /// A .tir file, or a TOML file of [tyre] keys
    #[arg(long, value_name = "FILE")]
    tyre: Option<PathBuf>,
}

impl MeasuredCar {
    /// The same with the files of an earlier fit.
    pub fn starting_from(&self, start: &Start) -> Self {
        let vehicle = (start.vehicle.as_ref()).map(|path| path.to_string_lossy().into_owned());
        Self {
            set: self.set.clone(),
            vehicle: vehicle.or(self.vehicle.clone()),
            tyre: start.tyre.clone().or(self.tyre.clone()),
        }
    }

    /// The project's files, then the scenario that `load` reads, the map's keys, and these options.
    pub fn load(
        &self,
        map: Option<&LogMap>,
        load: impl FnOnce(&Overrides) -> Result<Loaded, Error>,
    ) -> Result<Loaded, Error> {
        let beneath = Overrides {
            defaults: super::project::defaults(),
            ..Overrides::default()
        };
        let all = Overrides {
            set: self.set.clone(),
            vehicle: self.vehicle.clone(),
            tyre: self.tyre.clone(),
            ..beneath.clone()
        };
        match map {
            Some(map) => map.lay_over(&load(&beneath)?, &all),
            None => load(&all),
        }
    }
}

/// Refuses a log that is given twice, as it would count twice.
pub fn refuse_repeats(logs: &[PathBuf]) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let is_repeat = |path: &&PathBuf| path.canonicalize().is_ok_and(|place| !seen.insert(place));
    let repeat = logs.iter().find(is_repeat);
    repeat.map_or(Ok(()), |path| Err(Error::in_file(path, "is given twice")))
}

/// How traces are written.
#[derive(Args, Clone, Copy)]
pub struct TraceOption {
    /// Which traces to write
    #[arg(long, value_enum, default_value = "csv", ignore_case = true)]
    trace: TraceFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum TraceFormat {
    /// Every trace.csv
    Csv,
    /// Every trace.csv, and each as MDF4 too
    #[value(aliases = ["mdf", "mdf4"])]
    Mf4,
    /// Only those of scenarios that did not pass
    Failed,
    /// No trace
    None,
}

impl TraceOption {
    /// Takes the folder `out` for the scenarios `ids`.
    pub fn open(
        self,
        out: &Path,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<OutputFolder, OutputError> {
        self.destination(out, None).open(ids)
    }

    /// The folder `out`, for `work` that takes long or for any other command.
    pub fn destination(self, out: &Path, work: Option<Work>) -> Destination {
        Destination {
            traces: self.policy(),
            work,
            ..destination(out)
        }
    }

    pub fn policy(self) -> TracePolicy {
        match self.trace {
            TraceFormat::Csv => TracePolicy::All,
            TraceFormat::Mf4 => TracePolicy::WithMf4,
            TraceFormat::Failed => TracePolicy::Failed,
            TraceFormat::None => TracePolicy::None,
        }
    }

    /// Refuses MDF4 for a command that would ignore it.
    pub fn refuse_for(self, verb: &str) -> Result<(), CommandError> {
        match self.trace {
            TraceFormat::Csv | TraceFormat::Failed | TraceFormat::None => Ok(()),
            TraceFormat::Mf4 => Err(CommandError::usage(format!(
                "`{verb}` writes no traces as MDF4; give `--trace mf4` to the command that repeats one of its runs"
            ))),
        }
    }
}

/// The options of every command that runs scenarios.
#[derive(Args, Clone)]
pub struct Common {
    /// The controller under test, a library or an .fmu; `none` leaves the loop open [default: reference]
    #[arg(long, value_name = "reference|none|PATH")]
    pub controller: Option<String>,
    /// Where to write the results
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT, overrides_with = "out")]
    pub out: PathBuf,
    /// Threads to use [default: one per core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub trace: TraceOption,
    #[command(flatten)]
    pub scenario: ScenarioOptions,
}

impl Common {
    /// The command that does `verb` for `target` alone, with `more` options.
    pub fn repeating(&self, verb: &str, target: &str, more: &[String]) -> String {
        let target = if target.starts_with('-') {
            format!("./{target}")
        } else {
            target.into()
        };
        let words = [super::controllers::program(), verb.into(), target].into_iter();
        quoted(
            words
                .chain(option("controller", self.controller.clone()))
                .chain(self.scenario.words())
                .chain(more.iter().cloned()),
        )
    }

    /// These options without the `--set`s that cannot act in `loaded`, which a command for that
    /// scenario alone would refuse.
    pub fn for_scenario(&self, loaded: &Loaded) -> Self {
        let (mut common, idle) = (self.clone(), loaded.settings_without_effect());
        let is_idle = |key: &str| idle.iter().any(|own| own == key.trim());
        (common.scenario.set)
            .retain(|set| !set.split_once('=').is_some_and(|(key, _)| is_idle(key)));
        common
    }

    /// The command that runs `nominal` with further `settings` and one `seed`. It writes to a
    /// folder of its own, so that the campaign that printed it stays where it is.
    pub fn rerunning(&self, nominal: &Loaded, settings: &[String], seed: u64) -> String {
        let mut common = self.clone();
        common
            .scenario
            .set
            .retain(|setting| !setting.starts_with("sweep."));
        common.scenario.set.extend_from_slice(settings);
        common.scenario.seed = Some(seed);
        let out = option("out", Some(format!("{DEFAULT_OUT}/rerun")));
        let varied = nominal.with(settings);
        let common = common.for_scenario(varied.as_ref().unwrap_or(nominal));
        common.repeating("run", &nominal.target, &out)
    }

    /// Runs `work` on the threads asked for.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, CommandError> {
        // More threads than cores only cost memory.
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let running = Running::current();
        let pool = rayon::ThreadPoolBuilder::new()
            .start_handler(move |_| running.adopt())
            .num_threads(self.jobs.map_or(cores, |jobs| jobs.get().min(4 * cores)))
            .build();
        Ok(pool
            .map_err(|cause| CommandError::Incomplete(format!("cannot start threads: {cause}")))?
            .install(work))
    }
}

/// The words of an option, if it has a value.
pub fn option(name: &str, value: Option<impl ToString>) -> Vec<String> {
    match value.map(|value| value.to_string()) {
        Some(value) if value.starts_with('-') => vec![format!("--{name}={value}")],
        Some(value) => vec![format!("--{name}"), value],
        None => Vec::new(),
    }
}

/// The command as it was given.
pub fn invocation() -> String {
    let call = &Running::current().call;
    let arguments = call
        .recorded
        .as_ref()
        .unwrap_or(&call.words)
        .iter()
        .map(|word| word.to_string_lossy().into_owned());
    quoted([super::controllers::program()].into_iter().chain(arguments))
}

pub fn quoted(words: impl Iterator<Item = String>) -> String {
    let words: Vec<String> = words.collect();
    shlex::Quoter::new()
        .allow_nul(true)
        .join(words.iter().map(String::as_str))
        .expect("only a NUL can be refused")
}
