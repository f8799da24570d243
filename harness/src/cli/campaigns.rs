//! `sweep`, `merge` and `search`.

mod margin;

use std::path::{Path, PathBuf};

use brakebench_reports::{OutputFolder, ScenarioResult, Summary};
use brakebench_scenarios::{self as scenarios, Loaded, Overrides, Parcel};
use clap::{Args, ValueEnum, value_parser};

use super::options::{Common, DEFAULT_OUT, TraceOption, invocation};
use super::{Exit, Running, Stop, controllers, suites, terminal};
use crate::ecu::Software;
use crate::study::campaign::{self, CampaignError, Design, Sampling, Search, Shard, Space, Sweep};
use crate::study::{Case, OtherSide, Suite};
pub use margin::{MarginArguments, margin};

/// One scenario, and what varies in it.
#[derive(Args)]
struct Varied {
    /// A scenario file or built-in name
    target: String,
    /// Vary a key over a range or a list, beside those of [sweep]: road.mu=0.1..1.1 or actuator.delay_ms=2,5,10
    #[arg(long, value_name = "KEY=VALUES", value_parser = sweep_setting)]
    vary: Vec<String>,
}

#[derive(Args)]
pub struct SweepArguments {
    #[command(flatten)]
    varied: Varied,
    /// How many runs [default: one per combination of a grid]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// How to choose them [default: random with --runs, else grid]
    #[arg(long, value_enum)]
    sampling: Option<SamplingName>,
    /// Do only part I of N, for `merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing, and print the scenario that repeats this row of runs.csv
    #[arg(long, value_name = "RUN")]
    row: Option<u64>,
    /// Exit 0 even if the scenario has no checks
    #[arg(long)]
    allow_unchecked: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum SamplingName {
    Random,
    #[value(alias = "lhs")]
    LatinHypercube,
    Grid,
}

#[derive(Args)]
pub struct MergeArguments {
    /// The results folder of every shard
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Where to write the results
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// Exit 0 even if the scenario has no checks
    #[arg(long)]
    allow_unchecked: bool,
    #[command(flatten)]
    trace: TraceOption,
}

#[derive(Args)]
pub struct SearchArguments {
    #[command(flatten)]
    varied: Varied,
    /// Give up after about this many runs
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = value_parser!(u64).range(1..=1_000_000))]
    runs: u64,
    #[command(flatten)]
    common: Common,
}

/// `--vary` as the `--set` that it stands for.
fn sweep_setting(text: &str) -> Result<String, &'static str> {
    let (key, values) = text
        .split_once('=')
        .ok_or("expected KEY=FROM..TO or KEY=A,B,C")?;
    if values.trim_start().starts_with('{') {
        return Ok(format!("sweep.\"{}\"={values}", key.trim()));
    }
    let value = |word: &str| {
        word.trim()
            .parse::<toml::Value>()
            .or(word.trim().parse::<f64>().map(Into::into))
            .unwrap_or(word.trim().into())
    };
    let range = values
        .split_once("..")
        .map(|(from, to)| [from, to].map(value))
        .filter(|ends| !ends.iter().any(toml::Value::is_str));
    let (spread, list) = range.map_or_else(
        || ("values", values.split(',').map(value).collect()),
        |ends| ("uniform", ends.to_vec()),
    );
    Ok(format!(
        "sweep.\"{}\"={{ {spread} = {} }}",
        key.trim(),
        toml::Value::Array(list)
    ))
}

impl Varied {
    fn overrides(&self, common: &Common) -> Overrides {
        let mut overrides = common.scenario.overrides();
        overrides.set.extend_from_slice(&self.vary);
        overrides
    }

    fn load(&self, common: &Common, software: &dyn Software) -> Result<Loaded, Stop> {
        let mut loaded = match Running::current().call.parcel.clone() {
            Some(parcel) => parcel.open()?,
            None => scenarios::load_one(&self.target, &self.overrides(common))?,
        };
        crate::run::leave_out_unwatchable(&mut loaded, software);
        Ok(loaded)
    }
}

impl From<CampaignError> for Stop {
    fn from(error: CampaignError) -> Self {
        match error {
            CampaignError::Input(error) => error.into(),
            CampaignError::Output(error) => error.into(),
        }
    }
}

impl SweepArguments {
    fn plan<'a>(&self, software: &'a dyn Software, loaded: &'a Loaded) -> Result<Sweep<'a>, Stop> {
        let sampling = self.sampling.map(|name| match name {
            SamplingName::Random => Sampling::Random,
            SamplingName::LatinHypercube => Sampling::LatinHypercube,
            SamplingName::Grid => Sampling::Grid,
        });
        Ok(Sweep {
            space: Space::new(software, loaded, loaded.sweep.to_vec())?,
            design: Design::new(
                loaded.sweep.to_vec(),
                sampling,
                self.runs,
                loaded.scenario.seed,
            )?,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            command: invocation(),
            traces: self.common.trace.policy(),
        })
    }
}

/// The scenario of a sweep for other machines, and how many runs it has.
pub fn pack(arguments: &SweepArguments) -> Result<(Parcel, u64), Stop> {
    let SweepArguments { varied, common, .. } = arguments;
    let software = controllers::load(common.controller.as_deref())?;
    let loaded = varied.load(common, software.as_ref())?;
    // Planning tries every listed value, and so reads every file that a run can name.
    let runs = arguments.plan(software.as_ref(), &loaded)?.design.runs;
    Ok((Parcel::new(&loaded, varied.overrides(common)), runs))
}

pub fn sweep(arguments: &SweepArguments) -> Result<Exit, Stop> {
    let common = &arguments.common;
    common.trace.refuse_for("sweep")?;
    let software = controllers::load(common.controller.as_deref())?;
    let loaded = arguments.varied.load(common, software.as_ref())?;
    let sweep = arguments.plan(software.as_ref(), &loaded)?;
    if let Some(run) = arguments.row {
        terminal::data(&sweep.scenario(run)?.scenario.to_toml())?;
        return Ok(Exit::Passed);
    }
    let bar = terminal::progress(sweep.shard.count(&sweep.design));
    let rerunning = |settings: &[String], seed| common.rerunning(&loaded.target, settings, seed);
    let (folder, results) =
        common.on_threads(|| sweep.run(&common.out, |rows| bar.inc(rows), rerunning))??;
    bar.finish_and_clear();
    conclude(folder, results, 1, &common.out, arguments.allow_unchecked)
}

pub fn merge(arguments: &MergeArguments) -> Result<Exit, Stop> {
    arguments.trace.refuse_for("merge")?;
    let (folders, traces) = (&arguments.folders, arguments.trace.policy());
    let (folder, results) = campaign::merge(folders, &arguments.out, traces, invocation())?;
    conclude(
        folder,
        results,
        1,
        &arguments.out,
        arguments.allow_unchecked,
    )
}

pub fn search(arguments: &SearchArguments) -> Result<Exit, Stop> {
    let common = &arguments.common;
    let software = controllers::load(common.controller.as_deref())?;
    let loaded = arguments.varied.load(common, software.as_ref())?;
    let search = Search::new(
        Space::new(software.as_ref(), &loaded, loaded.sweep.to_vec())?,
        arguments.runs,
    )?;
    let found_id = format!("{}-found", loaded.id);
    let folder = common.trace.open(&common.out, [&loaded.id, &found_id])?;
    let bar = terminal::progress(arguments.runs);
    let mut searched = common.on_threads(|| search.run(|runs| bar.inc(runs)))??;
    bar.finish_and_clear();

    let (mut failures, mut saved) = (Vec::new(), None);
    if let Some(found) = &mut searched.found {
        let settings = search.space.settings(&found.shrunk);
        saved = Some(format!(
            "The failure is saved as {}. Copy it among your scenarios to keep it.",
            common.out.join(&found_id).join("scenario.toml").display()
        ));
        found.loaded.id = found_id;
        found.loaded.scenario.description = match &settings[..] {
            [] => format!("{} with nothing changed", loaded.id),
            _ => format!("{} with {}", loaded.id, settings.join(", ")),
        };
        let case = Case {
            command: common.rerunning(&loaded.target, &settings, loaded.scenario.seed),
            loaded: found.loaded.clone(),
            other: (!settings.is_empty()).then(|| OtherSide::Live {
                label: "nominal inputs".into(),
                software: software.as_ref(),
                scenario: Box::new(loaded.scenario.clone()),
            }),
        };
        failures = Suite::plain(software.as_ref()).run(&[case], &folder, || {})?;
    }
    let (mut result, charts) = search.present(&searched, invocation());
    result.notes.extend(saved);
    folder.write_scenario(&result, &charts, None, Some(&loaded.to_toml()))?;
    let results = [result]
        .into_iter()
        .chain(failures.into_iter().map(|studied| studied.result));
    conclude(folder, results.collect(), 1, &common.out, false)
}

/// Writes the summary and prints it. The first `own` results are the campaign's, and the rest its runs'.
fn conclude(
    folder: OutputFolder,
    results: Vec<ScenarioResult>,
    own: usize,
    out: &Path,
    allow_unchecked: bool,
) -> Result<Exit, Stop> {
    let mut summary = Summary::new(invocation(), results);
    summary.allow_unchecked = allow_unchecked;
    folder.finish(&summary)?;
    summary
        .scenarios
        .iter()
        .take(own)
        .for_each(terminal::findings);
    terminal::results(&summary.scenarios, out, false);
    Ok(suites::exit(&summary))
}
