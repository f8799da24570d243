//! The values that are tuned, and the scale on which each is searched.

use std::collections::BTreeMap;

use brakebench_interface::{Parameter, Part};
use brakebench_sim::ecu::Ecu;
use brakebench_text::{Error, did_you_mean, excerpt, number};

use super::file::SharedValues;

/// Ours: with more, a search would need millions of runs.
const MOST_TUNABLES: usize = 200;
/// A range that reaches this far stands for none, as an FMU's integer has that of its type.
const ENDLESS: f64 = 1e9;
/// Within this share of its range from a bound, a value is put on it.
const NEAR_BOUND: f64 = 0.01;
/// A range that holds 0 is searched evenly for at least this share of its width from there.
const LEAST_EVEN_SHARE: f64 = 0.05;

/// A value for each tunable. `None` leaves it as it was.
pub type Candidate = Vec<Option<f64>>;

/// One value that is tuned. The search sees it as a coordinate from 0 to 1.
#[derive(Clone, Debug)]
pub struct Tunable {
    /// The controller's name for it.
    pub name: String,
    pub(super) range: [f64; 2],
    /// What it is before tuning, unless the controller does not say.
    pub(super) before: Option<f64>,
    is_whole: bool,
}

impl Tunable {
    /// Those that `--tune` names, or else all that can be tuned and a warning for each that cannot.
    pub fn choose(
        asked: &[String],
        software: &dyn Ecu,
        shared: &SharedValues,
    ) -> Result<(Vec<Self>, Vec<String>), Error> {
        let controller = software.describe();
        let (mut tunables, mut warnings) = (Vec::new(), Vec::new());
        for text in asked {
            let refuse = |cause: String| Error::new(format!("`--tune {}`: {cause}", excerpt(text)));
            let (name, range) = parse(text).map_err(refuse)?;
            let is_named = |own: &&Parameter| match &own.member {
                Some(member) if member.part == Part::Values && member.table == name => true,
                _ => own.name == name,
            };
            let named = Vec::from_iter(controller.parameters.iter().filter(is_named));
            if named.is_empty() {
                return Err(refuse(format!(
                    "the controller `{}` has no such calibration value{}",
                    controller.name,
                    did_you_mean(name, controller.labels())
                )));
            }
            for parameter in named.into_iter().take(MOST_TUNABLES + 1) {
                tunables.push(
                    Self::new(parameter, range, &tunables, software, shared).map_err(refuse)?,
                );
            }
        }
        let is_usual = |own: &&Parameter| asked.is_empty() && own.member.is_none();
        for parameter in controller.parameters.iter().filter(is_usual) {
            if tunables.len() > MOST_TUNABLES {
                break;
            }
            match Self::new(parameter, None, &tunables, software, shared) {
                Ok(tunable) => tunables.push(tunable),
                Err(cause) => warnings.push(format!("`{}` is not tuned: {cause}.", parameter.name)),
            }
        }
        match tunables.len() {
            0 => {
                let why = match (warnings.first(), controller.parameters.first()) {
                    (Some(first), _) => format!(". {first}"),
                    (None, Some(own)) => {
                        format!(" but its tables; name one, as in `--tune {}`", own.label())
                    }
                    (None, None) => String::new(),
                };
                Err(Error::new(format!(
                    "the controller `{}` has no calibration value to tune{why}",
                    controller.name
                )))
            }
            1..=MOST_TUNABLES => Ok((tunables, warnings)),
            _ => Err(Error::new(format!(
                "more than {MOST_TUNABLES} values are too many to tune at once; name fewer with `--tune`"
            ))),
        }
    }

    fn new(
        parameter: &Parameter,
        given_range: Option<[f64; 2]>,
        earlier: &[Self],
        software: &dyn Ecu,
        shared: &SharedValues,
    ) -> Result<Self, String> {
        let Parameter { name, min, max, .. } = parameter;
        let [from, to] = given_range.unwrap_or([*min, *max]);
        if earlier.iter().any(|own| own.name == *name) {
            return Err("it is given twice".into());
        } else if parameter
            .member
            .as_ref()
            .is_some_and(|own| own.part != Part::Values)
        {
            return Err("it is a breakpoint, and only the values of a table are tuned".into());
        } else if shared.differing.contains(name) {
            return Err("some scenarios or variants give it a value of their own, which one file cannot replace".into());
        } else if from < *min || to > *max {
            return Err(format!(
                "the controller takes it from {} to {}",
                number(*min),
                number(*max)
            ));
        } else if given_range.is_none() && from.abs().max(to.abs()) >= ENDLESS {
            return Err(format!(
                "it has no declared range; give one with `--tune {}=FROM..TO`",
                parameter.label()
            ));
        }
        // Only the controller knows which values are whole, and which are two names for one.
        let alone = |value| software.check_calibration(&BTreeMap::from([(name.clone(), value)]));
        let is_whole = alone(from.floor() + 0.5).is_err();
        let range = if is_whole {
            [from.ceil(), to.floor()]
        } else {
            [from, to]
        };
        if range[0] >= range[1] {
            return Err("its range holds no two values".into());
        }
        let mut together = shared.values.clone();
        together.extend(earlier.iter().map(|own| (own.name.clone(), own.range[0])));
        for end in range {
            together.insert(name.clone(), end);
            (software.check_calibration(&together)).map_err(|refusal| refusal.cause)?;
        }
        Ok(Self {
            name: name.clone(),
            before: shared.values.get(name).copied().or(parameter.initial),
            range,
            is_whole,
        })
    }

    /// Steps are even up to about this size of value, and grow with it beyond. A gain from 1 to 1000
    /// would otherwise hardly ever be tried below 10.
    fn knee(&self) -> f64 {
        let [from, to] = self.range;
        match from > 0.0 || to < 0.0 {
            true => from.abs().min(to.abs()),
            false => (self.before.unwrap_or(0.0).abs()).max(LEAST_EVEN_SHARE * (to - from)),
        }
    }

    fn stretched(&self, value: f64) -> f64 {
        libm::asinh(value / self.knee())
    }

    /// Where the search begins: at the value so far, or else in the middle.
    pub(super) fn start_coordinate(&self) -> f64 {
        let [from, to] = self.range.map(|end| self.stretched(end));
        let share = |value| ((self.stretched(value) - from) / (to - from)).clamp(0.0, 1.0);
        self.before.map_or(0.5, share)
    }

    /// The value at `coordinate`, to four digits of its range so that people can read it.
    pub(super) fn value_at(&self, coordinate: f64) -> f64 {
        let [least, most] = self.range;
        if !(NEAR_BOUND..=1.0 - NEAR_BOUND).contains(&coordinate) {
            return if coordinate < 0.5 { least } else { most };
        }
        let [from, to] = self.range.map(|end| self.stretched(end));
        let value = self.knee() * libm::sinh(from + coordinate * (to - from));
        let value = if self.is_whole { value.round() } else { value };
        crate::campaign::rounded(value, self.range, 4)
    }

    /// No change, unless the value so far is out of the range that was asked for.
    pub(super) fn least_change(&self) -> Option<f64> {
        let (before, [from, to]) = (self.before?, self.range);
        Some(before.clamp(from, to)).filter(|&inside| inside != before)
    }
}

/// `NAME` or `NAME=FROM..TO`.
fn parse(text: &str) -> Result<(&str, Option<[f64; 2]>), String> {
    let Some((name, range)) = text.split_once('=') else {
        return Ok((text.trim(), None));
    };
    let end = |word: &str| {
        word.trim()
            .parse()
            .ok()
            .filter(|end: &f64| end.abs() < 1e100)
    };
    match range.split_once("..").map(|(from, to)| [from, to].map(end)) {
        Some([Some(from), Some(to)]) if from < to => Ok((name.trim(), Some([from, to]))),
        _ => Err("write NAME, or NAME=FROM..TO with the lower number first".into()),
    }
}
