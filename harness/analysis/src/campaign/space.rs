//! The scenarios that a `[sweep]` table spans. A point has a coordinate from 0 to 1 per axis.

use brakebench_procedures::check_names;
use brakebench_reports::TracePolicy;
use brakebench_scenarios::{Axis, Loaded, Spread};
use brakebench_sim::ecu::Ecu;
use brakebench_sim::run::{Outcome, Run, check_trace_size};
use brakebench_text::Error;
use statrs::distribution::{ContinuousCDF, Normal};
use toml::Value;
use xxhash_rust::xxh3::Xxh3Default;

/// A normal spread ends this many standard deviations from its mean.
const NORMAL_REACH: f64 = 3.0;

/// A value for each axis; `None` leaves that key as the scenario has it.
pub type Point = Vec<Option<Value>>;

/// A scenario, its axes, and the controller that they were checked against.
pub struct Space<'a> {
    /// The controller under test.
    pub software: &'a dyn Ecu,
    /// The scenario as it is when nothing varies.
    pub nominal: &'a Loaded,
    /// What varies.
    pub axes: Vec<Axis>,
    /// The scenario's own value of each key, where it has one.
    pub nominal_values: Vec<Option<Value>>,
    /// Covers the scenario and every file that an axis names.
    pub(super) hash: u64,
    /// The keys of `--set` that can act nowhere in it.
    idle_settings: Vec<String>,
}

/// How many values `axis` takes, if they can be counted.
pub fn levels(axis: &Axis) -> Option<usize> {
    match &axis.spread {
        Spread::Values(values) => Some(values.len()),
        _ => axis.steps,
    }
}

/// Which of `count` equal parts `coordinate` lies in.
pub fn part(coordinate: f64, count: usize) -> usize {
    ((coordinate * count as f64) as usize).min(count - 1)
}

/// The value of `axis` at `coordinate`, to six digits so that it can be typed again.
pub fn value_at(axis: &Axis, coordinate: f64) -> Value {
    let share = axis.steps.map_or(coordinate, |steps| {
        part(coordinate, steps) as f64 / (steps - 1) as f64
    });
    let (number, [least, most]) = match axis.spread {
        Spread::Values(ref values) => return values[part(coordinate, values.len())].clone(),
        Spread::Uniform([from, to]) => (from + (to - from) * share, [from, to]),
        Spread::LogUniform([from, to]) => (from * libm::pow(to / from, share), [from, to]),
        Spread::Normal([mean, deviation]) => {
            let tail = libm::erfc(NORMAL_REACH / 2.0_f64.sqrt()) / 2.0;
            let score = Normal::standard().inverse_cdf(tail + (1.0 - 2.0 * tail) * share);
            (
                mean + deviation * score,
                [
                    mean - NORMAL_REACH * deviation,
                    mean + NORMAL_REACH * deviation,
                ],
            )
        }
    };
    rounded(number, [least, most], 6).into()
}

/// A `number` to so many `digits` of its range, however narrow that is beside its ends.
pub fn rounded(number: f64, [least, most]: [f64; 2], digits: usize) -> f64 {
    let more = libm::log10(number.abs() / (most - least)).clamp(0.0, 10.0) as usize;
    format!("{number:.*e}", digits - 1 + more)
        .parse::<f64>()
        .expect("a printed number parses")
        .clamp(least, most)
}

/// A value as a number, if it is one.
pub fn as_number(value: &Value) -> Option<f64> {
    value
        .as_float()
        .or(value.as_integer().map(|integer| integer as f64))
}

/// A value as people write it.
pub fn label(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Float(number) => number.to_string(),
        other => other.to_string(),
    }
}

/// A range or a list of values as people write it.
pub fn range_text(spread: &Spread) -> String {
    match spread {
        Spread::Values(values) => values.iter().map(label).collect::<Vec<_>>().join(", "),
        Spread::Uniform([from, to]) => format!("{from} to {to}"),
        Spread::LogUniform([from, to]) => format!("{from} to {to}, logarithmic"),
        Spread::Normal([mean, deviation]) => format!("{mean} ± {deviation}, normal"),
    }
}

impl<'a> Space<'a> {
    /// Tries each axis alone at its ends, or at all its values, so that bad input shows at once.
    pub fn new(software: &'a dyn Ecu, nominal: &'a Loaded, axes: Vec<Axis>) -> Result<Self, Error> {
        check_names(nominal, software)?;
        let nominal_values = axes
            .iter()
            .map(|axis| nominal.scenario.setting(&axis.key))
            .collect();
        let mut space = Self {
            software,
            nominal,
            axes,
            nominal_values,
            hash: 0,
            idle_settings: Vec::new(),
        };
        let middle = space.point(&vec![0.5; space.axes.len()]);
        if let Some(index) = nominal.cancelled(&space.settings(&middle)) {
            let axis = &space.axes[index];
            let cause = format!(
                "`{}` would have no effect, as another key that varies replaces it",
                axis.key
            );
            return Err(space.blame(axis, Error::new(cause)));
        }
        // One axis can make another key act, as `model` does a damper.
        let varied = space.axes.iter().map(|axis| axis.key.clone());
        let mut idle = Vec::from_iter(varied.chain(nominal.settings_without_effect()));
        let mut hash = Xxh3Default::new();
        hash.update(nominal.scenario.to_toml().as_bytes());
        for (index, axis) in space.axes.iter().enumerate() {
            for value in space.ends(index) {
                // Keys may need one another, as a tyre's do, so the others take a value too.
                let mut together = middle.clone();
                together[index] = Some(value);
                let mut alone = vec![None; space.axes.len()];
                alone[index] = together[index].clone();
                let tried = |point: &Point| {
                    space
                        .scenario(point, None)
                        .and_then(|loaded| check_names(&loaded, software).map(|()| loaded))
                };
                let loaded = tried(&alone)
                    .or_else(|error| tried(&together).map_err(|_| error))
                    .map_err(|error| space.blame(axis, error))?;
                idle.retain(|key| loaded.why_without_effect(key).is_some());
                hash.update(loaded.scenario.to_toml().as_bytes());
            }
        }
        for axis in space.axes.iter().filter(|axis| idle.contains(&axis.key)) {
            nominal.check_effect(&axis.key)?;
        }
        (space.hash, space.idle_settings) = (hash.digest(), idle);
        Ok(space)
    }

    /// The two ends of one axis, or all its listed values.
    fn ends(&self, index: usize) -> impl Iterator<Item = Value> {
        let count = match &self.axes[index].spread {
            Spread::Values(values) => values.len(),
            _ => 2,
        };
        (0..count).map(move |level| self.value(index, level as f64 / (count - 1).max(1) as f64))
    }

    /// Refuses runs whose traces could not be held, if `traces` are written. The runs that are
    /// reported in full come last, when all the work would have been done.
    pub fn check_trace_size(&self, traces: TracePolicy) -> Result<(), Error> {
        if traces == TracePolicy::None {
            return Ok(());
        }
        let mut longest = self.point(&vec![0.5; self.axes.len()]);
        if let Some(index) = self.axes.iter().position(|axis| axis.key == "duration_s") {
            let seconds = |value: &Value| as_number(value).unwrap_or(0.0);
            longest[index] = (self.ends(index)).max_by(|a, b| seconds(a).total_cmp(&seconds(b)));
        }
        // Other keys decide how many columns there are, and whether a run can end early.
        let mut points = vec![longest.clone()];
        for index in 0..self.axes.len() {
            points.extend(self.ends(index).map(|value| {
                let mut point = longest.clone();
                point[index] = Some(value);
                point
            }));
        }
        let mut scenarios = (points.iter()).filter_map(|point| self.scenario(point, None).ok());
        scenarios.try_for_each(|loaded| check_trace_size(&loaded, self.software))
    }

    /// Refuses a `--set` that can act in none of its scenarios.
    pub fn with_settings_that_act(self) -> Result<Self, Error> {
        (self.idle_settings.iter()).try_for_each(|key| self.nominal.check_effect(key))?;
        Ok(self)
    }

    /// A warning for each axis whose two ends give the same run, with the others at their middle.
    pub(super) fn warnings_of_idle_axes(&self) -> Vec<String> {
        let ends = (0..self.axes.len()).flat_map(|index| {
            [0.0, 1.0].map(|end| {
                let mut coordinates = vec![0.5; self.axes.len()];
                coordinates[index] = end;
                self.scenario(&self.point(&coordinates), None)
            })
        });
        let outcomes = self.outcomes(ends);
        let warning = |(axis, ends): (&Axis, &[Result<Outcome, Error>])| {
            match ends {
            [Ok(first), Ok(last)] if first == last && first.cause().is_none() => {
                (levels(axis) != Some(1)).then(|| format!(
                    "Both ends of `{}` give the same run at one seed, so these runs may say nothing of it.",
                    axis.key
                ))
            }
            _ => None,
        }
        };
        self.axes
            .iter()
            .zip(outcomes.chunks(2))
            .filter_map(warning)
            .collect()
    }

    /// Refuses a scenario in which this controller cannot fail.
    pub(super) fn require_checks(&self) -> Result<(), Error> {
        let scenario = &self.nominal.scenario;
        if !scenario.is_checked() {
            return Err(self
                .nominal
                .error("check", "the scenario needs a [[check]] to break"));
        }
        (scenario.why_not_applicable(self.software.describe()))
            .map_or(Ok(()), |cause| Err(self.nominal.error("needs", cause)))
    }

    /// Moves an error in a generated setting to the axis that made it.
    fn blame(&self, axis: &Axis, error: Error) -> Error {
        let generated = error
            .origin
            .as_ref()
            .is_none_or(|origin| origin.file().is_none());
        match self.nominal.origin(&format!("sweep.{}", axis.key)) {
            Some(origin) if generated => origin.error(error.cause),
            _ => error,
        }
    }

    /// The value of one axis, whole if its key takes whole numbers.
    pub fn value(&self, index: usize, coordinate: f64) -> Value {
        self.as_key_takes(index, value_at(&self.axes[index], coordinate))
    }

    pub(super) fn as_key_takes(&self, index: usize, value: Value) -> Value {
        match (value, &self.nominal_values[index], &self.axes[index].spread) {
            (value, _, Spread::Values(_)) => value,
            (Value::Float(number), Some(Value::Integer(_)), _) => (number.round() as i64).into(),
            (value, ..) => value,
        }
    }

    /// The values at `coordinates`.
    pub fn point(&self, coordinates: &[f64]) -> Point {
        coordinates
            .iter()
            .enumerate()
            .map(|(index, &coordinate)| Some(self.value(index, coordinate)))
            .collect()
    }

    /// The point as `KEY=VALUE` settings.
    pub fn settings(&self, point: &Point) -> Vec<String> {
        self.axes
            .iter()
            .zip(point)
            .filter_map(|(axis, value)| Some(format!("{}={}", axis.key, value.as_ref()?)))
            .collect()
    }

    /// The scenario at `point`, with its own seed unless one is given.
    pub fn scenario(&self, point: &Point, seed: Option<u64>) -> Result<Loaded, Error> {
        let mut loaded = self.nominal.with(&self.settings(point))?;
        loaded.scenario.seed = seed.unwrap_or(loaded.scenario.seed);
        Ok(loaded)
    }

    /// The outcome of each scenario. Values that are each allowed can still be refused together,
    /// which gives that error in its place.
    pub(super) fn outcomes(
        &self,
        scenarios: impl IntoIterator<Item = Result<Loaded, Error>>,
    ) -> Vec<Result<Outcome, Error>> {
        let mut runs = Vec::new();
        let valid: Vec<_> = scenarios
            .into_iter()
            .map(|loaded| loaded.map(|loaded| runs.push(Run::new(loaded.scenario))))
            .collect();
        let mut outcomes = brakebench_procedures::outcomes(self.software, &runs).into_iter();
        valid
            .into_iter()
            .map(|valid| valid.map(|()| outcomes.next().expect("each run has an outcome")))
            .collect()
    }
}
