//! The shell command that stands for a request, as reports give it.
//!
//! Each request is taken apart in full, so that a new option cannot be forgotten here.

mod words;

use std::path::{Path, PathBuf};

use brakebench_scenarios::{Loaded, SuiteOptions, VariantValue};

use super::context::DEFAULT_OUT;
use super::{
    AcceptRequest, CalibrateRequest, CompareRequest, Context, FitRequest, JudgeRequest,
    MarginRequest, MergeRequest, ReplayRequest, RunOptions, RunRequest, SearchRequest,
    SweepRequest,
};
use words::{Words, name_of};

/// The options that leave, of a `suite`, only the variant that `loaded` is.
pub(super) fn for_variant(suite: &SuiteOptions, loaded: &Loaded) -> SuiteOptions {
    let values = loaded.variant.values().iter();
    SuiteOptions {
        matrix: values.map(VariantValue::option).collect(),
        no_matrix: suite.no_matrix,
        ..SuiteOptions::default()
    }
}

impl RunOptions {
    /// These options without those that do not bear on the results.
    pub(super) fn for_repeating(&self) -> Self {
        Self {
            controller: self.controller.clone(),
            scenario: self.scenario.clone(),
            ..Self::default()
        }
    }

    /// The target and options that repeat `loaded` alone. They lack the `--set`s that cannot act
    /// in it, which a command for that one scenario would refuse.
    pub(super) fn for_scenario(&self, loaded: &Loaded) -> (Vec<String>, Self) {
        let (mut options, idle) = (self.for_repeating(), loaded.settings_without_effect());
        let is_idle = |key: &str| idle.iter().any(|own| own == key.trim());
        (options.scenario.car.set)
            .retain(|set| !set.split_once('=').is_some_and(|(key, _)| is_idle(key)));
        // So that a user can add options at the end.
        let target = match loaded.target.starts_with('-') {
            true => format!("./{}", loaded.target),
            false => loaded.target.clone(),
        };
        (vec![target], options)
    }

    /// The command that runs `nominal` with further `settings` and one `seed`. It writes to a
    /// folder of its own, so that the campaign that printed it stays where it is.
    pub(super) fn rerun_command(
        &self,
        context: &Context,
        nominal: &Loaded,
        settings: &[String],
        seed: u64,
    ) -> String {
        let mut options = self.clone();
        let set = &mut options.scenario.car.set;
        set.retain(|setting| !setting.starts_with("sweep."));
        set.extend_from_slice(settings);
        options.scenario.seed = Some(seed);
        let varied = nominal.with(settings);
        let (targets, mut options) = options.for_scenario(varied.as_ref().unwrap_or(nominal));
        options.out = Some(format!("{DEFAULT_OUT}/rerun").into());
        // A campaign runs no matrix, so neither may the command that repeats one of its runs.
        let mut matrices = (context.project.iter().map(|own| &own.matrix)).chain([&nominal.matrix]);
        let request = RunRequest {
            targets,
            suite: SuiteOptions {
                no_matrix: matrices.any(|matrix| !matrix.is_empty()),
                ..SuiteOptions::default()
            },
            options,
            ..RunRequest::default()
        };
        request.command(context)
    }
}

impl RunRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            targets,
            baseline,
            partial,
            allow_unchecked,
            seeds,
            realtime,
            max_missed_percent,
            suite,
            options,
        } = self;
        let own = |words: Words| {
            (words.option("seeds", seeds).path("baseline", baseline))
                .flag("partial", *partial)
                .flag("realtime", *realtime)
                .option("max-missed-percent", max_missed_percent)
                .flag("allow-unchecked", *allow_unchecked)
        };
        (Words::new("run", targets).suite(suite).around(options, own)).quoted(context)
    }
}

impl CompareRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            targets,
            against,
            seeds,
            suite,
            options,
        } = self;
        let own = |words: Words| words.option("against", against).option("seeds", seeds);
        (Words::new("compare", targets)
            .suite(suite)
            .around(options, own))
        .quoted(context)
    }
}

impl AcceptRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            targets,
            baseline,
            prune,
            known_failures,
            seeds,
            suite,
            options,
        } = self;
        let words = Words::new("accept", targets).with_operands_last();
        (words.path("baseline", [baseline]))
            .flag("known-failures", *known_failures)
            .suite(suite)
            .around(options, |words| {
                words.option("seeds", seeds).flag("prune", *prune)
            })
            .quoted(context)
    }
}

impl SweepRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            target,
            vary,
            runs,
            sampling,
            shard,
            allow_unchecked,
            options,
        } = self;
        let own = |words: Words| {
            (words.option("vary", vary).option("runs", runs))
                .option("sampling", sampling.map(name_of))
                .option("shard", shard)
                .flag("allow-unchecked", *allow_unchecked)
        };
        (Words::new("sweep", [target]).around(options, own)).quoted(context)
    }
}

impl MergeRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            folders,
            out,
            allow_unchecked,
            trace,
        } = self;
        (Words::new("merge", folders).flag("allow-unchecked", *allow_unchecked))
            .path("out", out)
            .trace(*trace)
            .quoted(context)
    }
}

impl SearchRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            target,
            vary,
            runs,
            options,
        } = self;
        let own = |words: Words| words.option("vary", vary).option("runs", runs);
        (Words::new("search", [target]).around(options, own)).quoted(context)
    }
}

impl MarginRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            targets,
            key,
            from,
            to,
            require,
            seeds,
            options,
        } = self;
        let own = |words: Words| {
            (words.option("key", key).option("from", from))
                .option("to", to)
                .option("require", require)
                .option("seeds", seeds)
        };
        (Words::new("margin", targets).around(options, own)).quoted(context)
    }
}

impl CalibrateRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            targets,
            tune,
            minimise,
            maximise,
            margin_percent,
            runs,
            seeds,
            hold_out,
            no_hold_out,
            allow_unchecked,
            suite,
            options,
        } = self;
        let own = |words: Words| {
            (words.option("tune", tune).option("minimise", minimise))
                .option("maximise", maximise)
                .option("margin-percent", margin_percent)
                .option("runs", runs)
                .option("seeds", seeds)
                .option("hold-out", hold_out)
                .flag("no-hold-out", *no_hold_out)
                .flag("allow-unchecked", *allow_unchecked)
        };
        let words = Words::new("calibrate", targets).suite(suite);
        words.around(options, own).quoted(context)
    }
}

impl JudgeRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            target,
            logs,
            map,
            dbc,
            out,
            trace,
            car,
        } = self;
        let logs = logs.iter().map(PathBuf::as_path);
        Words::new("judge", [Path::new(target)].into_iter().chain(logs))
            .path("map", map)
            .path("dbc", dbc)
            .car(car, &None)
            .path("out", out)
            .trace(*trace)
            .quoted(context)
    }
}

impl ReplayRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            log,
            map,
            dbc,
            scenario,
            against,
            no_compare,
            tolerance,
            time_tolerance_ms,
            allow_unchecked,
            options,
        } = self;
        let own = |words: Words| {
            (words
                .path("map", map)
                .path("dbc", dbc)
                .option("scenario", scenario))
            .option("against", against)
            .flag("no-compare", *no_compare)
            .option("tolerance", tolerance)
            .option("time-tolerance-ms", time_tolerance_ms)
            .flag("allow-unchecked", *allow_unchecked)
        };
        (Words::new("replay", [log]).around(options, own)).quoted(context)
    }
}

impl FitRequest {
    pub(super) fn command(&self, context: &Context) -> String {
        let Self {
            logs,
            map,
            dbc,
            forces,
            only,
            validate,
            split_s,
            out,
            car,
        } = self;
        (Words::new("fit", logs).path("map", map).path("dbc", dbc))
            .path("forces", forces)
            .option("only", only.iter().map(name_of))
            .path("validate", validate)
            .option("split-s", split_s)
            .car(car, &None)
            .path("out", out)
            .quoted(context)
    }
}
