//! Puts a command line together from operands and options.

use std::path::{Path, PathBuf};

use brakebench_reports::TracePolicy;
use brakebench_scenarios::SuiteOptions;
use serde::Serialize;

use crate::commands::{CarOptions, Context, RunOptions, ScenarioOptions};

/// The parts of a command line.
pub struct Words {
    command: &'static str,
    operands: Vec<String>,
    options: Vec<String>,
    has_operands_last: bool,
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// What the command line and Python call a choice such as [`TracePolicy::Failed`].
pub fn name_of(choice: impl Serialize) -> String {
    let name = serde_json::to_value(choice).expect("a choice is plain data");
    name.as_str().expect("a choice is one word").into()
}

impl Words {
    pub fn new(
        command: &'static str,
        operands: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Self {
        let operands = Vec::from_iter(operands.into_iter().map(|each| text(each.as_ref())));
        Self {
            command,
            has_operands_last: false,
            operands,
            options: Vec::new(),
        }
    }

    pub fn with_operands_last(mut self) -> Self {
        self.has_operands_last = true;
        self
    }

    /// The option `name`, once for each of `values`.
    pub fn option(mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        for value in values {
            self.push_option(name, value.to_string());
        }
        self
    }

    fn push_option(&mut self, name: &str, value: String) {
        match value.starts_with('-') {
            true => self.options.push(format!("--{name}={value}")),
            false => self.options.extend([format!("--{name}"), value]),
        }
    }

    pub fn path<'a>(self, name: &str, paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        self.option(name, paths.into_iter().map(|path| text(path)))
    }

    pub fn flag(mut self, name: &str, is_set: bool) -> Self {
        self.options.extend(is_set.then(|| format!("--{name}")));
        self
    }

    pub fn trace(self, trace: TracePolicy) -> Self {
        let is_usual = trace == TracePolicy::default();
        self.option("trace", (!is_usual).then(|| name_of(trace)))
    }

    pub fn car(self, car: &CarOptions, calibration: &Option<PathBuf>) -> Self {
        let CarOptions { set, vehicle, tyre } = car;
        self.option("vehicle", vehicle)
            .path("tyre", tyre)
            .path("calibration", calibration)
            .option("set", set)
    }

    pub fn suite(self, suite: &SuiteOptions) -> Self {
        let SuiteOptions {
            matrix,
            no_matrix,
            select,
            exclude,
        } = suite;
        (self.option("select", select).option("exclude", exclude))
            .flag("no-matrix", *no_matrix)
            .option("matrix", matrix)
    }

    /// What is tested, then the command's `own` options, then how the results are written.
    pub fn around(self, options: &RunOptions, own: impl FnOnce(Self) -> Self) -> Self {
        let RunOptions {
            controller,
            out,
            jobs,
            trace,
            scenario:
                ScenarioOptions {
                    car,
                    seed,
                    calibration,
                },
        } = options;
        let tested = (self.option("controller", controller))
            .car(car, calibration)
            .option("seed", seed);
        (own(tested).path("out", out))
            .option("jobs", jobs)
            .trace(*trace)
    }

    pub fn quoted(self, context: &Context) -> String {
        let mut words = vec![context.program.as_str(), self.command];
        let [operands, options] =
            [&self.operands, &self.options].map(|words| words.iter().map(String::as_str));
        let has_dash = self.operands.iter().any(|word| word.starts_with('-'));
        if has_dash || self.has_operands_last {
            words.extend(options.chain(has_dash.then_some("--")).chain(operands));
        } else {
            words.extend(operands.chain(options));
        }
        let quoter = shlex::Quoter::new().allow_nul(true);
        quoter.join(words).expect("only a NUL can be refused")
    }
}
