//! `sweep` and `merge`.

use std::path::PathBuf;

use brakebench_reports::{TracePolicy, Work};
use brakebench_scenarios::{self as scenarios, Loaded, Overrides, Parcel, Scenario};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::leave_out_unwatchable;
use brakebench_text::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::options::{refuse_mf4, require};
use super::{
    CampaignResponse, CommandError, Context, Event, Exit, Report, RunOptions, controller_files,
};
use crate::campaign::{self, Design, Progress, Sampling, Shard, Space, Sweep, SweepResults};

/// Runs one scenario many times, varying its seed and other keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SweepRequest {
    /// A scenario file or built-in name.
    pub target: String,
    /// What varies beside the scenario's own `[sweep]`: `KEY=FROM..TO`, `KEY=A,B,C` or `KEY={…}`.
    pub vary: Vec<String>,
    /// How many runs, if not one for each combination of a grid.
    pub runs: Option<u64>,
    /// How their values are chosen.
    pub sampling: Option<Sampling>,
    /// The part to run, if not all.
    #[serde(deserialize_with = "shard_from_text")]
    pub shard: Option<Shard>,
    /// Whether a scenario without checks passes.
    pub allow_unchecked: bool,
    /// The controller, the car and the output.
    #[serde(flatten)]
    pub options: RunOptions,
}

/// Joins the shards of a sweep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MergeRequest {
    /// The results folder of every shard.
    pub folders: Vec<PathBuf>,
    /// The results folder.
    pub out: Option<PathBuf>,
    /// Whether a scenario without checks passes.
    pub allow_unchecked: bool,
    /// Which traces to write.
    pub trace: TracePolicy,
}

/// A sweep that has been checked, ready for other machines.
pub struct PackedSweep {
    /// For the [`Context::parcel`] of each shard.
    pub parcel: Parcel,
    /// How many runs it has.
    pub runs: u64,
    /// For the [`Context::sweep_command`] of the merge.
    pub command: String,
}

fn shard_from_text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Shard>, D::Error> {
    let shard = Option::<String>::deserialize(from)?.map(|text| text.parse());
    shard.transpose().map_err(serde::de::Error::custom)
}

/// Does `sweep`.
pub fn sweep(request: &SweepRequest, context: &Context) -> Result<CampaignResponse, CommandError> {
    let options = &request.options;
    let (software, loaded) = request.load(context)?;
    let is_replaced = controller_watch(options.controller.as_deref(), software.as_ref(), context);
    let sweep = Sweep {
        is_replaced: &is_replaced,
        ..request.plan(software.as_ref(), &loaded, context)?
    };
    let runs = sweep.shard.count(&sweep.design);
    context.tell(Event::Started(runs));
    let progress = |progress| {
        context.tell(match progress {
            Progress::Ran => Event::Advanced(1),
            Progress::Stale => Event::SweepRestarted,
            Progress::Resumed { done, retried } => Event::SweepResumed {
                done,
                retried,
                runs,
            },
        })
    };
    let rerun = |settings: &[String], seed| options.rerun_command(context, &loaded, settings, seed);
    let destination = options.destination(context, Some(Work::Sweep));
    let swept = context.on_threads(options.jobs, || sweep.run(&destination, progress, rerun))??;
    let mut done = conclude(swept, request.command(context), request.allow_unchecked)?;
    (done.report).find_untested(std::slice::from_ref(&request.target), [&loaded]);
    Ok(done)
}

/// The scenario that repeats the row `run` of a sweep. Nothing runs.
pub fn sweep_row(
    request: &SweepRequest,
    run: u64,
    context: &Context,
) -> Result<Scenario, CommandError> {
    let (software, loaded) = request.load(context)?;
    let sweep = request.plan(software.as_ref(), &loaded, context)?;
    Ok(sweep.scenario(run)?.scenario)
}

/// Checks a sweep and gathers its files. Nothing runs.
pub fn pack_sweep(request: &SweepRequest, context: &Context) -> Result<PackedSweep, CommandError> {
    super::remote::refuse_ecu(request.options.controller.as_deref(), "a cluster")?;
    let (software, loaded) = request.load(context)?;
    // Planning tries every listed value, and so reads every file that a run can name.
    let sweep = request.plan(software.as_ref(), &loaded, context)?;
    let overrides = varying(&request.vary, &request.options, context)?;
    Ok(PackedSweep {
        parcel: Parcel::new(&loaded, overrides),
        runs: sweep.design.runs,
        command: request.command(context),
    })
}

/// Does `merge`.
pub fn merge(request: &MergeRequest, context: &Context) -> Result<CampaignResponse, CommandError> {
    let MergeRequest { folders, trace, .. } = request;
    require(!folders.is_empty(), "`merge` needs the folder of a shard")?;
    refuse_mf4(*trace, "merge")?;
    context.note_inputs(folders);
    let command = (context.sweep_command.clone()).unwrap_or_else(|| request.command(context));
    let out = context.out(request.out.as_deref());
    let destination = context.destination(&out, *trace, Some(Work::Sweep));
    let swept = campaign::merge(folders, &destination, command.clone())?;
    conclude(swept, command, request.allow_unchecked)
}

fn conclude(
    swept: SweepResults,
    command: String,
    allow_unchecked: bool,
) -> Result<CampaignResponse, CommandError> {
    let runs = Some(&swept.runs);
    Ok(CampaignResponse {
        report: Report::write(swept.folder, command, swept.results, allow_unchecked, runs)?,
        own_results: 1,
        runs: Some(swept.runs),
    })
}

impl SweepRequest {
    fn load(&self, context: &Context) -> Result<(Box<dyn Ecu>, Loaded), CommandError> {
        require(self.runs != Some(0), "`--runs` must be at least 1")?;
        refuse_mf4(self.options.trace, "sweep")?;
        load_varied(&self.target, &self.vary, &self.options, context)
    }

    fn plan<'a>(
        &self,
        software: &'a dyn Ecu,
        loaded: &'a Loaded,
        context: &Context,
    ) -> Result<Sweep<'a>, CommandError> {
        let (axes, seed) = (loaded.sweep.to_vec(), loaded.scenario.seed);
        Ok(Sweep {
            space: Space::new(software, loaded, axes.clone())?.with_settings_that_act()?,
            design: Design::new(axes, self.sampling, self.runs, seed)?,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            command: self.command(context),
            is_replaced: &|_| false,
        })
    }
}

/// The controller under test, and the one scenario of a sweep or search.
pub(super) fn load_varied(
    target: &str,
    vary: &[String],
    options: &RunOptions,
    context: &Context,
) -> Result<(Box<dyn Ecu>, Loaded), CommandError> {
    let overrides = varying(vary, options, context)?;
    let software = options.load_controller(context)?;
    let mut loaded = match context.parcel.clone() {
        Some(parcel) => parcel.open()?,
        None => scenarios::load_one(target, &overrides)?,
    };
    loaded.selected_by = vec![0];
    leave_out_unwatchable(&mut loaded, software.as_ref());
    Ok((software, loaded))
}

fn varying(vary: &[String], options: &RunOptions, context: &Context) -> Result<Overrides, Error> {
    let mut overrides = options.overrides(context);
    for text in vary {
        overrides.set.push(sweep_setting(text)?);
    }
    Ok(overrides)
}

/// `--vary` as the `--set` that it stands for.
fn sweep_setting(text: &str) -> Result<String, Error> {
    let (key, values) = text.split_once('=').ok_or_else(|| {
        Error::new(format!(
            "`--vary` takes KEY=FROM..TO or KEY=A,B,C, not `{text}`"
        ))
    })?;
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

/// Tells whether the controller `name` would no longer load as `software`. Loading can take long,
/// so it is tried only after errors, or once one of the controller's files was written to.
pub(super) fn controller_watch<'a>(
    name: Option<&'a str>,
    software: &'a dyn Ecu,
    context: &'a Context,
) -> impl Fn(bool) -> bool + Sync + 'a {
    let stamps = move || {
        let files = name.into_iter().flat_map(controller_files);
        Vec::from_iter(files.map(|file| file.metadata().and_then(|own| own.modified()).ok()))
    };
    let first = stamps();
    move |has_errors| {
        // An ECU tells its build at each restart, and takes no second connection.
        if let Some(remote) = software.remote() {
            return remote.loss().is_some();
        }
        (has_errors || stamps() != first)
            && match context.controller(name) {
                Ok(now) => now.describe().hash != software.describe().hash,
                Err(error) => error.exit() == Exit::BadInput,
            }
    }
}
