//! `sweep`, `merge` and `search`.

mod margin;

use std::collections::BTreeMap;
use std::path::PathBuf;

use brakebench_analysis::campaign::{
    CampaignError, Design, Progress, Sampling, Search, Shard, Space, Sweep, Swept,
};
use brakebench_analysis::{Case, Counterpart, Suite, campaign};
use brakebench_reports::{OutputFolder, ScenarioResult, Summary, Verdict, Work};
use brakebench_scenarios::{self as scenarios, Loaded, Overrides, Parcel};
use brakebench_sim::ecu::Ecu;
use brakebench_text::counted;
use clap::{Args, ValueEnum, value_parser};

use super::options::{Common, DEFAULT_OUT, TraceOption, invocation};
use super::{CommandError, Exit, Running, controllers, suites, terminal};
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

    fn load(&self, common: &Common, software: &dyn Ecu) -> Result<Loaded, CommandError> {
        let mut loaded = match Running::current().call.parcel.clone() {
            Some(parcel) => parcel.open()?,
            None => scenarios::load_one(&self.target, &self.overrides(common))?,
        };
        loaded.selected_by = vec![0];
        brakebench_sim::run::leave_out_unwatchable(&mut loaded, software);
        Ok(loaded)
    }
}

impl From<CampaignError> for CommandError {
    fn from(error: CampaignError) -> Self {
        match error {
            CampaignError::Input(error) => error.into(),
            CampaignError::Output(error) => error.into(),
            CampaignError::ControllerChanged(_) => Self::Incomplete(error.to_string()),
        }
    }
}

impl SweepArguments {
    fn plan<'a>(
        &self,
        software: &'a dyn Ecu,
        loaded: &'a Loaded,
    ) -> Result<Sweep<'a>, CommandError> {
        let sampling = self.sampling.map(|name| match name {
            SamplingName::Random => Sampling::Random,
            SamplingName::LatinHypercube => Sampling::LatinHypercube,
            SamplingName::Grid => Sampling::Grid,
        });
        Ok(Sweep {
            space: Space::new(software, loaded, loaded.sweep.to_vec())?.with_settings_that_act()?,
            design: Design::new(
                loaded.sweep.to_vec(),
                sampling,
                self.runs,
                loaded.scenario.seed,
            )?,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            command: invocation(),
            is_replaced: &|_| false,
        })
    }
}

/// The scenario of a sweep for other machines, and how many runs it has.
pub fn pack(arguments: &SweepArguments) -> Result<(Parcel, u64), CommandError> {
    let SweepArguments { varied, common, .. } = arguments;
    let software = controllers::load(common.controller.as_deref())?;
    let loaded = varied.load(common, software.as_ref())?;
    // Planning tries every listed value, and so reads every file that a run can name.
    let runs = arguments.plan(software.as_ref(), &loaded)?.design.runs;
    Ok((Parcel::new(&loaded, varied.overrides(common)), runs))
}

pub fn sweep(arguments: &SweepArguments) -> Result<Exit, CommandError> {
    let common = &arguments.common;
    common.trace.refuse_for("sweep")?;
    let software = controllers::load(common.controller.as_deref())?;
    let loaded = arguments.varied.load(common, software.as_ref())?;
    let is_replaced = controller_watch(common.controller.as_deref(), software.as_ref());
    let sweep = Sweep {
        is_replaced: &is_replaced,
        ..arguments.plan(software.as_ref(), &loaded)?
    };
    if let Some(run) = arguments.row {
        terminal::data(&sweep.scenario(run)?.scenario.to_toml())?;
        return Ok(Exit::Passed);
    }
    let runs = sweep.shard.count(&sweep.design);
    let bar = terminal::progress(runs);
    let progress = |progress| match progress {
        Progress::Ran => bar.inc(1),
        Progress::Stale => terminal::line(
            "The rows of the unfinished sweep come out differently now: the controller, something \
             that it loads, or the bench has changed. This sweep starts again from its first run.",
        ),
        Progress::Resumed { done, retried } => {
            let errors = match retried {
                0 => String::new(),
                _ => format!(
                    ", and {} will be tried again",
                    counted(retried as usize, "error row")
                ),
            };
            terminal::line(&format!(
                "Resuming an unfinished sweep: {done} of {runs} runs are done{errors}."
            ));
            bar.inc(done);
        }
    };
    let rerunning = |settings: &[String], seed| common.rerunning(&loaded, settings, seed);
    let destination = common.trace.destination(&common.out, Some(Work::Sweep));
    let swept = common.on_threads(|| sweep.run(&destination, progress, rerunning))??;
    bar.finish_and_clear();
    let verdicts = [(&loaded, swept.results[0].verdict)];
    let exit = conclude_sweep(swept, arguments.allow_unchecked)?;
    let target = std::slice::from_ref(&arguments.varied.target);
    Ok(exit.max(suites::exit_for_targets(target, &verdicts)))
}

/// Tells whether the controller `name` would no longer load as `software`. Loading can take long,
/// so it is tried only after errors, or once one of the controller's files was written to.
fn controller_watch<'a>(
    name: Option<&'a str>,
    software: &'a dyn Ecu,
) -> impl Fn(bool) -> bool + Sync + 'a {
    let stamps = move || {
        let files = name.into_iter().flat_map(controllers::controller_files);
        Vec::from_iter(files.map(|file| file.metadata().and_then(|own| own.modified()).ok()))
    };
    let first = stamps();
    move |has_errors| {
        (has_errors || stamps() != first)
            && match controllers::load(name) {
                Ok(now) => now.describe().hash != software.describe().hash,
                Err(stop) => stop.exit() == Exit::BadInput,
            }
    }
}

pub fn merge(arguments: &MergeArguments) -> Result<Exit, CommandError> {
    arguments.trace.refuse_for("merge")?;
    let destination = arguments
        .trace
        .destination(&arguments.out, Some(Work::Sweep));
    let swept = campaign::merge(&arguments.folders, &destination, invocation())?;
    conclude_sweep(swept, arguments.allow_unchecked)
}

pub fn search(arguments: &SearchArguments) -> Result<Exit, CommandError> {
    let common = &arguments.common;
    let software = controllers::load(common.controller.as_deref())?;
    let loaded = arguments.varied.load(common, software.as_ref())?;
    let search = Search::new(
        Space::new(software.as_ref(), &loaded, loaded.sweep.to_vec())?.with_settings_that_act()?,
        arguments.runs,
    )?;
    let found_id = format!("{}-found", loaded.id);
    let destination = common.trace.destination(&common.out, Some(Work::Search));
    let folder = destination.open([&loaded.id, &found_id])?;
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
            command: common.rerunning(&loaded, &settings, loaded.scenario.seed),
            loaded: found.loaded.clone(),
            other: (!settings.is_empty()).then(|| Counterpart::Live {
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
        .chain(failures.into_iter().map(|case_result| case_result.result));
    conclude(folder, results.collect(), 1, None, false)
}

fn conclude_sweep(swept: Swept, allow_unchecked: bool) -> Result<Exit, CommandError> {
    conclude(
        swept.folder,
        swept.results,
        1,
        Some(&swept.runs),
        allow_unchecked,
    )
}

/// Writes the summary and prints it. The first `own` results are the campaign's, and the rest its
/// runs'. A sweep gives the number of all its `runs` with each verdict.
fn conclude(
    folder: OutputFolder,
    results: Vec<ScenarioResult>,
    own: usize,
    runs: Option<&BTreeMap<Verdict, u64>>,
    allow_unchecked: bool,
) -> Result<Exit, CommandError> {
    let (mut summary, out) = (
        Summary::new(invocation(), results),
        folder.path().to_owned(),
    );
    summary.allow_unchecked = allow_unchecked;
    folder.finish_counting(&summary, runs)?;
    summary
        .scenarios
        .iter()
        .take(own)
        .for_each(terminal::findings);
    let headline = runs.map(headline);
    terminal::results_under(headline.as_deref(), &summary.scenarios, &out, false);
    Ok(suites::exit(&summary))
}

fn headline(runs: &BTreeMap<Verdict, u64>) -> String {
    let passed = runs.get(&Verdict::Pass).unwrap_or(&0);
    let all = counted(runs.values().sum::<u64>() as usize, "run");
    let others = runs
        .iter()
        .filter(|(verdict, _)| **verdict != Verdict::Pass);
    let others = others.map(|(verdict, count)| format!(", {count} {verdict}"));
    format!("{passed} of {all} passed{}", String::from_iter(others))
}
