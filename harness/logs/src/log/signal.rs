//! One signal of a log, and its value at any time.

use std::iter::Zip;
use std::sync::Arc;

use brakebench_interface::units::unit_of;
use brakebench_interface::{Clock, seconds};
use brakebench_text::quantity;

use super::RawSignal;
use crate::Unit;
use crate::store::{Column, Spill, Store};

/// Ours: unless the map says otherwise, a gap is longer than this many usual steps, within these
/// bounds. So jitter and a few lost messages are bridged, and a logger's pause is not.
const GAP_STEPS: i64 = 10;
const GAP_BOUNDS_US: [i64; 2] = [100_000, 2_000_000];

/// Beyond any mark that a logger stores in single precision, and small enough to square.
const MOST_MAGNITUDE: f64 = 1e100;

/// The samples of one signal, in the unit that its name ends in.
pub struct Signal {
    /// As a column of a trace.
    pub name: String,
    /// Counted from the log's first row, so that signals of one rate can share them.
    pub(super) times_us: Arc<Store<i64>>,
    pub(super) zero_us: i64,
    pub(super) values: Store<f64>,
    /// Whether it steps, as flags, counters and commands do. Other signals are linear between samples.
    pub(super) holds: bool,
    /// Whether it is logged at a steady rate, and not only when it changes, so that silence is a gap.
    pub(super) is_cyclic: bool,
}

/// Reads a signal at times that never fall.
pub struct Cursor<'a> {
    signal: &'a Signal,
    /// The samples that follow `after`.
    later: Zip<Column<'a, i64>, Column<'a>>,
    /// The time and value of the latest sample that it has reached.
    before: (i64, f64),
    after: Option<(i64, f64)>,
}

impl Signal {
    pub(super) fn convert(
        raw: RawSignal,
        zero_us: i64,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let RawSignal {
            mapped,
            unit,
            times_us,
            mut values,
            survey,
        } = raw;
        let (name, column) = (mapped.name, mapped.column.unwrap_or_default());
        if values.is_empty() {
            return Err(format!("the column `{column}` is empty"));
        }
        // A `scale` is the way from a unit of another quantity, such as a wheel's rad/s.
        let is_scaled = mapped.factor.abs() != 1.0;
        let factor = mapped.factor
            * match Unit::known_factor(&name, &column, mapped.unit, unit.as_deref()) {
                Ok(Some(factor)) if mapped.unit.is_none() && unit.is_none() => {
                    Unit::unless_scaled(factor, mapped.factor)
                }
                Ok(Some(factor)) => factor,
                Ok(None) => {
                    let scaled = if is_scaled { ", after its `scale`" } else { "" };
                    warnings.push(Unit::assumption(&name, &column) + scaled);
                    1.0
                }
                Err(_) if is_scaled && unit.is_none() => {
                    warnings.push(format!("`{column}` becomes `{name}` by its `scale` alone"));
                    1.0
                }
                Err(cause) => return Err(cause),
            };
        let mut is_bounded = survey.greatest_magnitude <= MOST_MAGNITUDE;
        // Adding an offset of 0 takes the sign off a zero.
        if factor != 1.0 || mapped.offset != 0.0 || survey.has_minus_zero {
            is_bounded = true;
            let converted = (values.iter().map(|value| value * factor + mapped.offset))
                .inspect(|value| is_bounded &= value.abs() <= MOST_MAGNITUDE);
            values = Store::of(converted, values.spill());
        }
        if !is_bounded {
            return Err(format!(
                "`{name}` has a value that is infinite or too large"
            ));
        }
        let is_slip = name.starts_with("slip_");
        let steps =
            name.starts_with("controller.") || (["", "µs"].contains(&unit_of(&name)) && !is_slip);
        let holds = mapped.hold.unwrap_or(steps);
        Ok(Self {
            holds,
            is_cyclic: !holds || mapped.hold.is_none() && mostly_repeats(&values),
            name,
            times_us,
            zero_us,
            values,
        })
    }

    pub(super) fn constant(name: &str, value: f64) -> Self {
        Self {
            name: name.into(),
            times_us: Store::of([0], &Spill::new()).into(),
            zero_us: 0,
            values: Store::of([value], &Spill::new()),
            holds: true,
            is_cyclic: false,
        }
    }

    /// Its largest magnitude.
    pub fn peak(&self) -> f64 {
        self.values
            .iter()
            .map(|value| value.abs())
            .fold(0.0, f64::max)
    }

    /// The median time between samples.
    pub(super) fn usual_step_us(&self) -> Option<i64> {
        super::time_stamps::usual_step_us(&self.times_us)
    }

    /// The stretches, within the log's first `duration_us`, that are too long to make up.
    pub(super) fn gaps_us(&self, duration_us: i64, max_gap_s: Option<f64>) -> Vec<[i64; 2]> {
        if !self.is_cyclic {
            return Vec::new();
        }
        let [least_us, most_us] = GAP_BOUNDS_US;
        // A status may be sent every few seconds.
        let most_us = if self.holds { i64::MAX } else { most_us };
        let usual = || {
            (GAP_STEPS.saturating_mul(self.usual_step_us().unwrap_or(0))).clamp(least_us, most_us)
        };
        let limit_us = max_gap_s.map_or_else(usual, Clock::micros);
        let times_us = self.times_us.iter().map(|time_us| time_us - self.zero_us);
        let (mut gaps_us, mut last_us) = (Vec::new(), 0);
        for time_us in times_us.chain([duration_us]) {
            let time_us = time_us.clamp(0, duration_us);
            if time_us - last_us > limit_us {
                gaps_us.push([last_us, time_us]);
            }
            last_us = time_us;
        }
        gaps_us
    }

    /// Refuses the first of its gaps.
    pub(super) fn check_gaps(
        &self,
        duration_us: i64,
        max_gap_s: Option<f64>,
    ) -> Result<(), String> {
        let Some(&gap_us) = self.gaps_us(duration_us, max_gap_s).first() else {
            return Ok(());
        };
        let [from, to] = gap_us.map(|at_us| quantity(seconds(at_us + self.zero_us), "s"));
        let otherwise = match self.holds {
            true => "give the signal `hold = true` if it kept its value",
            false => "correct the `unit`",
        };
        Err(format!(
            "`{}` has no sample from {from} to {to} after the first row; in the map's \
             `[time]`, choose a part with `from_s` and `to_s`, bridge the gap with \
             `max_gap_s`, or {otherwise}",
            self.name
        ))
    }

    /// Two of its times, in a message.
    pub(super) fn span(times_us: [i64; 2]) -> String {
        match times_us.map(seconds) {
            [from_s, to_s] if from_s == to_s => format!("at {from_s} s"),
            [from_s, to_s] => format!("from {from_s} s to {to_s} s"),
        }
    }

    /// Whether its samples are exactly the ticks of this period.
    pub fn ticks_with(&self, period_us: i64) -> bool {
        let mut steps = self.times_us.iter().pairs().map(|pair| pair[1] - pair[0]);
        self.times_us.len() > 1 && steps.all(|step_us| step_us == period_us)
    }

    /// A reader from its start.
    pub fn cursor(&self) -> Cursor<'_> {
        let mut later = self.times_us.iter().zip(self.values.iter());
        Cursor {
            signal: self,
            before: later.next().expect("a signal has a sample"),
            after: later.next(),
            later,
        }
    }
}

/// Ours: nine samples in ten, of at least twenty. A message that is sent on change repeats less.
fn mostly_repeats(values: &Store<f64>) -> bool {
    let changes = values
        .iter()
        .pairs()
        .filter(|pair| pair[0] != pair[1])
        .count();
    values.len() >= 20 && changes * 10 <= values.len()
}

impl Cursor<'_> {
    /// As [`Self::at`], but a pulse of a held signal that came and went since the last call still shows.
    pub(super) fn with_pulses_at(&mut self, time_us: i64) -> f64 {
        let (last, mut pulse) = (self.before.1, None);
        let now = self.passing(time_us, |value| {
            pulse = pulse.or((value != last).then_some(value))
        });
        let is_hidden = self.signal.holds && last == now && time_us > 0;
        pulse.filter(|_| is_hidden).unwrap_or(now)
    }

    /// The value at `time_us`: at a sample, exactly that sample; beyond either end, the nearest.
    pub fn at(&mut self, time_us: i64) -> f64 {
        self.passing(time_us, |_| {})
    }

    /// The same, and shows `see` the samples on the way.
    fn passing(&mut self, time_us: i64, mut see: impl FnMut(f64)) -> f64 {
        let time_us = time_us + self.signal.zero_us;
        while let Some(next) = self.after.filter(|&(next_us, _)| next_us <= time_us) {
            (self.before, self.after) = (next, self.later.next());
            see(next.1);
        }
        let (before_us, before) = self.before;
        match self.after {
            Some((after_us, after)) if time_us > before_us && !self.signal.holds => {
                let share = (time_us - before_us) as f64 / (after_us - before_us) as f64;
                before + (after - before) * share
            }
            _ => before,
        }
    }
}
