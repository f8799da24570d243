//! A driver's input against time.

use brakebench_text::Error;
use serde::Serialize;

use super::schema::{self, Schema, json};
use super::{
    keys::{Field, Key, Keys, Range, number, points},
    scenario::MAX_TIME_S,
};
use crate::input::tree::{Node, Value};
use crate::sine;

/// An hour at 50 samples a second fits.
const MAX_POINTS: usize = 200_000;

const TIME_S: Range = 0.0..=MAX_TIME_S;
const FREQUENCY_HZ: Range = 0.001..=50.0;

/// A value against time.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Profile {
    /// The same throughout.
    Constant(f64),
    /// `[time_s, value]` with rising times: linear between, held outside.
    Points(Vec<[f64; 2]>),
    /// A standard test input.
    Waveform(Waveform),
}

/// A standard test input. It is 0 before its start.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Waveform {
    /// Its form.
    #[serde(flatten)]
    pub shape: Shape,
    /// Its first peak, in the unit of the key that holds it.
    pub amplitude: f64,
    /// When it starts.
    pub start_s: f64,
}

/// The form of a [`Waveform`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "shape", rename_all = "kebab-case")]
pub enum Shape {
    /// Rises linearly, then holds.
    Step {
        /// How long it rises.
        rise_s: f64,
    },
    /// A sine, then 0.
    Sine {
        /// Its frequency.
        frequency_hz: f64,
        /// How many periods it lasts; without, to the end of the run.
        #[serde(skip_serializing_if = "Option::is_none")]
        cycles: Option<f64>,
    },
    /// A sine whose frequency changes linearly with time, then 0.
    Sweep {
        /// The first frequency.
        from_hz: f64,
        /// The last frequency.
        to_hz: f64,
        /// How long it lasts.
        duration_s: f64,
    },
    /// One period of a sine, held at its second peak (FMVSS 126 S7.9).
    SineWithDwell {
        /// The sine's frequency.
        frequency_hz: f64,
        /// How long it is held.
        dwell_s: f64,
    },
}

impl Profile {
    /// The value at `time_s`.
    #[inline]
    pub fn at(&self, time_s: f64) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::Points(points) => interpolate(points, time_s),
            Self::Waveform(wave) => wave.at(time_s),
        }
    }

    /// Replaces each of `times_s`, which rise, by its value. Much quicker than one at a time.
    pub fn sample(&self, times_s: &mut [f64]) {
        match self {
            Self::Constant(value) => times_s.fill(*value),
            Self::Points(points)
                if let (Some(&[last_s, held]), Some(&first_s)) =
                    (points.last(), times_s.first())
                    && last_s <= first_s =>
            {
                times_s.fill(held)
            }
            Self::Waveform(wave) => wave.sample(times_s),
            _ => times_s
                .iter_mut()
                .for_each(|time_s| *time_s = self.at(*time_s)),
        }
    }

    /// The furthest that it can be from 0.
    pub fn peak(&self) -> f64 {
        match self {
            Self::Constant(value) => value.abs(),
            Self::Points(points) => points
                .iter()
                .map(|[_, value]| value.abs())
                .fold(0.0, f64::max),
            Self::Waveform(wave) => wave.amplitude.abs(),
        }
    }

    /// Whether it is 0 at all times.
    pub fn is_zero(&self) -> bool {
        self.start_s().is_none()
    }
}

fn interpolate(points: &[[f64; 2]], time_s: f64) -> f64 {
    let (past, future) = points.split_at(points.partition_point(|[at_s, _]| *at_s <= time_s));
    match (past.last(), future.first()) {
        (Some([from_s, from]), Some([to_s, to])) => {
            from + (to - from) * ((time_s - from_s) / (to_s - from_s))
        }
        (Some([_, held]), None) | (None, Some([_, held])) => *held,
        (None, None) => 0.0,
    }
}

impl Waveform {
    fn at(&self, time_s: f64) -> f64 {
        let mut value = [time_s];
        self.sample(&mut value);
        value[0]
    }

    /// Start, end and shape are settled first, which leaves loops that compile to vectors.
    #[inline(always)]
    fn sample(&self, times_s: &mut [f64]) {
        let waits = |time_s: &f64| *time_s < self.start_s;
        let (before, rest) = times_s.split_at_mut(times_s.partition_point(waits));
        let lasts = |time_s: &f64| self.shape.lasts(time_s - self.start_s);
        let (during, after) = rest.split_at_mut(rest.partition_point(lasts));
        before.fill(0.0);
        after.fill(0.0);
        match self.shape {
            Shape::Step { rise_s } => self.fill(during, |time_s| {
                if time_s < rise_s {
                    time_s / rise_s
                } else {
                    1.0
                }
            }),
            Shape::Sine { frequency_hz, .. } => {
                self.fill(during, |time_s| sine(frequency_hz * time_s))
            }
            Shape::Sweep {
                from_hz,
                to_hz,
                duration_s,
            } => self.fill(during, |time_s| {
                sine(time_s * (from_hz + 0.5 * (to_hz - from_hz) * time_s / duration_s))
            }),
            Shape::SineWithDwell {
                frequency_hz,
                dwell_s,
            } => self.fill(during, |time_s| {
                const SECOND_PEAK: f64 = 0.75;
                let (before, after) = (frequency_hz * time_s, frequency_hz * (time_s - dwell_s));
                if before < SECOND_PEAK {
                    sine(before)
                } else if after < SECOND_PEAK {
                    -1.0
                } else {
                    sine(after)
                }
            }),
        }
    }

    /// `share` gives the share of the amplitude, from the time since the start.
    #[inline(always)]
    fn fill(&self, times_s: &mut [f64], share: impl Fn(f64) -> f64) {
        for time_s in times_s {
            *time_s = self.amplitude * share(*time_s - self.start_s);
        }
    }
}

impl Shape {
    /// Whether it is still going on, `time_s` after the start.
    fn lasts(self, time_s: f64) -> bool {
        match self {
            Self::Step { .. } => true,
            Self::Sine {
                frequency_hz,
                cycles,
            } => cycles.is_none_or(|cycles| frequency_hz * time_s < cycles),
            Self::Sweep { duration_s, .. } => time_s < duration_s,
            Self::SineWithDwell {
                frequency_hz,
                dwell_s,
            } => frequency_hz * (time_s - dwell_s) < 1.0,
        }
    }
}

/// What editors and the manual say of the keys of a shape.
#[rustfmt::skip]
const SHAPE_MEANINGS: &[(&str, &str)] = &[
    ("shape", "The form of a standard test input."),
    ("amplitude", "The height of the step or of the first peak, in the unit of the input. It is required."),
    ("start_s", "The time at which the shape starts. The input is 0 before it."),
    ("rise_s", "The time over which the input rises."),
    ("frequency_hz", "The frequency of the sine."),
    ("cycles", "The number of periods. Without it, the sine lasts to the end of the run."),
    ("from_hz", "The frequency at the start. It changes linearly with time."),
    ("to_hz", "The frequency at the end."),
    ("duration_s", "How long the sweep lasts."),
    ("dwell_s", "How long the input is held at its second peak."),
];

/// The same for a column of a file.
#[rustfmt::skip]
const FILE_MEANINGS: &[(&str, &str)] = &[
    ("file", "A log that holds the input against time: a CSV or MDF file, or CAN frames."),
    ("column", "The column of values, in any letter case. By default it has the name of the input. Rows with an empty value are left out."),
    ("dbc", "The DBC file that decodes CAN frames, or several as in a column map."),
    ("time_column", "The column of times in a CSV file."),
    ("scale", "A factor on the values. Without it, they are converted from the column's unit."),
    ("offset", "An amount that is added after the scale."),
    ("deadband", "Values this close to zero count as zero, so that noise is not taken for a pedal movement."),
    ("time_scale", "The factor that turns the times into seconds. Without it, they are converted from their unit."),
    ("start_s", "The time to which the first row is moved."),
];

type ReadShape = fn(&mut Keys<'_>) -> Result<Shape, Error>;

const SHAPES: [(&str, ReadShape); 4] = [
    ("step", |keys| {
        let rise_s = keys.number_or("rise_s", TIME_S, 0.15)?;
        Ok(Shape::Step { rise_s })
    }),
    ("sine", |keys| {
        Ok(Shape::Sine {
            frequency_hz: keys.number_or("frequency_hz", FREQUENCY_HZ, 0.5)?,
            cycles: keys.number("cycles", 0.25..=1e6)?,
        })
    }),
    ("sweep", |keys| {
        Ok(Shape::Sweep {
            from_hz: keys.number_or("from_hz", FREQUENCY_HZ, 0.2)?,
            to_hz: keys.number_or("to_hz", FREQUENCY_HZ, 2.0)?,
            duration_s: keys.number_or("duration_s", 0.1..=MAX_TIME_S, 20.0)?,
        })
    }),
    ("sine-with-dwell", |keys| {
        Ok(Shape::SineWithDwell {
            frequency_hz: keys.number_or("frequency_hz", FREQUENCY_HZ, 0.7)?,
            dwell_s: keys.number_or("dwell_s", TIME_S, 0.5)?,
        })
    }),
];

fn read_waveform(keys: &mut Keys<'_>, range: &Range) -> Result<Waveform, Error> {
    let key = keys.key;
    keys.describe(SHAPE_MEANINGS);
    let Some((name, read_shape)) = keys.choice("shape", &SHAPES)? else {
        let hint = brakebench_text::did_you_mean("", SHAPES.map(|(name, _)| name));
        return Err(keys.error(&[], format!("`{key}` needs a `file` or a `shape`{hint}")));
    };
    let shape = read_shape(keys)?;
    let amplitude = keys.number("amplitude", range.clone())?;
    let start_s = keys.number_or("start_s", TIME_S, 1.0)?;
    keys.finish()?;
    let amplitude =
        amplitude.ok_or_else(|| keys.error(&[], format!("`{key}` needs an `amplitude`")))?;
    if !matches!(shape, Shape::Step { .. }) && !range.contains(&-amplitude) {
        let cause = format!("`{key}` cannot be negative, so it cannot follow a {name}");
        return Err(keys.error(&["shape"], cause));
    }
    Ok(Waveform {
        shape,
        amplitude,
        start_s,
    })
}

impl Field for Profile {
    type Rule = Range;

    fn read(&mut self, node: &Node, key: Key<'_>, range: &Range) -> Result<(), Error> {
        *self = match node.value {
            Value::List(_) => {
                let columns = [("time_s", &TIME_S), ("value", range)];
                Self::Points(points(node, key, columns, MAX_POINTS)?)
            }
            Value::Table(_) => {
                let keys = &mut Keys::of(node, key)?;
                keys.either(&["shape"], &["file"])?;
                keys.describe(&FILE_MEANINGS[..1]);
                match keys.node("file") {
                    Some(file) => {
                        keys.describe(FILE_MEANINGS);
                        let ranges = [&TIME_S, range];
                        Self::Points(super::logged::read_points(file, keys, ranges, MAX_POINTS)?)
                    }
                    None => Self::Waveform(read_waveform(keys, range)?),
                }
            }
            _ => Self::Constant(number(node, key, range)?),
        };
        Ok(())
    }

    fn schema(&self, range: &Range) -> Schema {
        let rows = schema::list(schema::pair([&TIME_S, range]));
        json!({ "anyOf": [schema::number(range), rows, schema::table_of(self, range)] })
    }
}

impl Field for Option<Profile> {
    type Rule = Range;

    fn read(&mut self, node: &Node, key: Key<'_>, range: &Range) -> Result<(), Error> {
        self.insert(Profile::Constant(0.0)).read(node, key, range)
    }

    fn schema(&self, range: &Range) -> Schema {
        Profile::Constant(0.0).schema(range)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_values_at_once_equal_one_at_a_time() {
        let profile = Profile::Waveform(Waveform {
            shape: Shape::Sine {
                frequency_hz: 0.7,
                cycles: Some(1.5),
            },
            amplitude: 30.0,
            start_s: 0.5,
        });
        for first in (0..3000).step_by(64) {
            let times_s: [f64; 64] = std::array::from_fn(|step| (first + step) as f64 / 1e3);
            let mut values = times_s;
            profile.sample(&mut values);
            assert_eq!(values, times_s.map(|time_s| profile.at(time_s)));
        }
    }
}
