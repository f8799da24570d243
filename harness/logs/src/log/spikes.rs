//! Samples of one signal that cannot be true, judged by how far and how fast it can move.

use std::collections::BTreeMap;
use std::mem::replace;
use std::ops::Range;

use brakebench_interface::seconds;

use super::more_places;
use crate::Signal;
use crate::statistics::quantile;
use crate::store::{Column, Store};

/// Ours: a signal that is held for longer than this between updates is taken as constant there.
const LONGEST_HOLD_S: f64 = 1.0;
/// Ours: a change is also held to the limit over this long, so that no ramp hides a jump.
const WINDOW_S: f64 = 0.2;
/// Ours: as much at either end of a log may be a logger starting or stopping.
const EDGE_S: f64 = 0.05;
/// The median bend of white noise is 1.65 σ, so this many allow a step of 6 σ of two samples' difference.
const BENDS: f64 = 5.0;

/// What a signal can do, in its own unit.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// It is never outside this.
    pub range: [f64; 2],
    /// A step that is always allowed, as for a sensor's resolution.
    pub slack: f64,
    /// It cannot leave and come back at more than this rate.
    pub spike_per_s: f64,
    /// The longest such spike that is bridged.
    pub longest_s: f64,
    /// It cannot change at more than this rate at all. `None` if a log may have it step.
    pub most_per_s: Option<f64>,
    /// Smaller values may read as zero.
    pub threshold: f64,
}

/// The samples of a signal in the part of the log that is used.
pub(super) struct Samples<'a> {
    name: &'a str,
    times_us: Column<'a, i64>,
    values: Column<'a>,
    /// What stands in for some of those.
    bridged: BTreeMap<usize, f64>,
}

/// How a signal was measured, as far as its samples show.
struct Sampling {
    noise: f64,
    hold_s: f64,
}

/// The usual time between updates of a sensor that is slower than its logger.
pub(super) fn hold_s(times_us: Column<'_, i64>, values: Column<'_>) -> f64 {
    let changes = (values.pairs().zip(times_us.skip(1))).filter(|(pair, _)| pair[0] != pair[1]);
    let mut changes_us = changes.map(|(_, time_us)| time_us);
    // Fewer than four may be one spike and one step.
    let (Some(_), Some(mut last_us)) = (changes_us.clone().nth(3), changes_us.next()) else {
        return 0.0;
    };
    let waits_s = changes_us.map(move |time_us| seconds(time_us - replace(&mut last_us, time_us)));
    quantile(waits_s, 0.25).min(LONGEST_HOLD_S)
}

/// The samples in the part of the log that is used.
fn rows_in_use(signal: &Signal, duration_us: i64) -> Range<usize> {
    let times_us = signal.times_us.iter();
    times_us.partition_point(|time_us| time_us < signal.zero_us)
        ..times_us.partition_point(|time_us| time_us <= signal.zero_us + duration_us)
}

/// Makes a heading go on where it passes a full turn, and tells whether it did at a time that `counts`.
pub(super) fn unwrap_turns(
    signal: &mut Signal,
    duration_us: i64,
    counts: impl Fn(i64) -> bool,
) -> bool {
    let (rows, times_us) = (rows_in_use(signal, duration_us), signal.times_us.iter());
    let (mut turns_deg, mut last_deg, mut has_wrapped) = (0.0, 0.0, false);
    let continued = signal.values.iter().enumerate().map(|(row, mut deg)| {
        if (rows.start + 1..rows.end).contains(&row) {
            let step_deg: f64 = deg + turns_deg - last_deg;
            if (315.0..=365.0).contains(&step_deg.abs()) {
                turns_deg -= 360.0_f64.copysign(step_deg);
                has_wrapped |= counts(times_us.at(row));
            }
            if turns_deg != 0.0 {
                deg += turns_deg;
            }
        }
        last_deg = deg;
        deg
    });
    signal.values = Store::of(continued, signal.values.spill());
    has_wrapped
}

/// Bridges spikes, and tells of them. `counts` is whether the signal means anything at a time.
pub(super) fn bridge_spikes(
    signal: &mut Signal,
    duration_us: i64,
    limits: &Limits,
    counts: impl Fn(i64) -> bool,
) -> Option<String> {
    let mut samples = Samples::of(signal, duration_us);
    let warning = samples.find_bridges(limits, counts)?;
    let first_row = rows_in_use(signal, duration_us).start;
    let values = signal.values.iter().enumerate().map(|(row, value)| {
        let bridged = row
            .checked_sub(first_row)
            .and_then(|at| samples.bridged.get(&at));
        *bridged.unwrap_or(&value)
    });
    signal.values = Store::of(values, signal.values.spill());
    Some(warning)
}

impl<'a> Samples<'a> {
    pub fn of(signal: &'a Signal, duration_us: i64) -> Self {
        let rows = rows_in_use(signal, duration_us);
        Self {
            name: &signal.name,
            times_us: signal.times_us.iter().part(rows.clone()),
            values: signal.values.iter().part(rows),
            bridged: BTreeMap::new(),
        }
    }

    /// The rate that it seldom exceeds.
    pub fn usual_rate(&self) -> f64 {
        let steps = (1..self.values.len()).filter(|&at| self.between_s(at - 1, at) > 0.0);
        quantile(
            steps.map(|at| self.change(at - 1, at).abs() / self.between_s(at - 1, at)),
            0.9,
        )
    }

    fn value(&self, at: usize) -> f64 {
        (self.bridged.get(&at).copied()).unwrap_or_else(|| self.values.at(at))
    }

    fn between_s(&self, from: usize, to: usize) -> f64 {
        seconds(self.times_us.at(to) - self.times_us.at(from))
    }

    fn change(&self, from: usize, to: usize) -> f64 {
        self.value(to) - self.value(from)
    }

    fn span(&self, from: usize, to: usize) -> String {
        Signal::span([from, to].map(|at| self.times_us.at(at)))
    }

    fn sampling(&self) -> Sampling {
        let bend = |at: usize| self.value(at - 2) - 2.0 * self.value(at - 1) + self.value(at);
        let bends = (2..self.values.len()).map(|at| bend(at).abs());
        Sampling {
            // A few samples cannot tell noise from a spike.
            noise: if self.values.len() > 20 {
                BENDS * quantile(bends, 0.5)
            } else {
                0.0
            },
            hold_s: hold_s(self.times_us.clone(), self.values.clone()),
        }
    }

    fn find_bridges(&mut self, limits: &Limits, counts: impl Fn(i64) -> bool) -> Option<String> {
        let (sampling, mut first, mut count, mut at) = (self.sampling(), None, 0, 0);
        while at < self.values.len() {
            let Some(spike) = self
                .spike_at(at, limits, &sampling)
                .filter(|_| counts(self.times_us.at(at)))
            else {
                at += 1;
                continue;
            };
            first.get_or_insert((self.value(at), self.span(at, spike.end - 1)));
            (count, at) = (count + 1, spike.end);
            self.bridge(spike);
        }
        let ((value, span), name, more) = (first?, self.name, more_places(count));
        Some(format!(
            "`{name}` reads {value:.2} {span}, which cannot be; it is bridged there{more}"
        ))
    }

    /// The samples from `start` on that leave the signal's course, if it comes back in time.
    fn spike_at(&self, start: usize, limits: &Limits, sampling: &Sampling) -> Option<Range<usize>> {
        let count = self.values.len();
        let is_jump = |from: usize, to: usize| {
            let time_s = self.between_s(from, to).max(sampling.hold_s);
            self.change(from, to).abs()
                > limits.slack + sampling.noise + limits.spike_per_s * time_s
        };
        let is_outside = |at: usize| !(limits.range[0]..=limits.range[1]).contains(&self.value(at));
        let within = |time_s: f64| {
            (start + 1..count).take_while(move |&end| self.between_s(start, end - 1) <= time_s)
        };
        // Only what cannot step is known to be wrong with nothing on one side of it.
        let is_edge = |from: usize, to: usize| {
            limits.most_per_s.is_some_and(|most_per_s| {
                let most = 2.0 * limits.slack
                    + sampling.noise
                    + most_per_s * self.between_s(from, to).max(sampling.hold_s);
                self.change(from, to).abs() > most.max(limits.threshold)
            })
        };
        if start == 0 {
            let end = within(EDGE_S)
                .find(|&end| is_edge(end - 1, end) || is_outside(end - 1) && !is_outside(end))?;
            // Else the first sample is sound, and a spike follows it.
            return (is_outside(0) || self.spike_at(end, limits, sampling).is_none())
                .then_some(0..end);
        }
        if is_outside(start) && !is_outside(start - 1) {
            return within(limits.longest_s)
                .find(|&end| !is_outside(end))
                .map(|end| start..end);
        }
        if !is_jump(start - 1, start) {
            return None;
        }
        let away = self.change(start - 1, start);
        let is_back = |end: usize| is_jump(end - 1, end) && self.change(end - 1, end) * away < 0.0;
        let is_nearer = |end: usize| {
            end + 1 < count
                && is_back(end + 1)
                && self.change(start - 1, end + 1).abs() < self.change(start - 1, end).abs()
        };
        // One sample of a slow logger may stand for long enough to be true.
        let mut ends = within(limits.longest_s).filter(|&end| {
            limits.most_per_s.is_some() || self.between_s(start, end) <= 2.0 * limits.longest_s
        });
        match ends.find(|&end| is_back(end) && !is_jump(start - 1, end) && !is_nearer(end)) {
            Some(end) => Some(start..end),
            None => (self.between_s(start, count - 1) <= EDGE_S && is_edge(start - 1, start))
                .then_some(start..count),
        }
    }

    fn bridge(&mut self, spike: Range<usize>) {
        let before = spike.start.checked_sub(1).unwrap_or(spike.end);
        let after = if spike.end < self.values.len() {
            spike.end
        } else {
            before
        };
        let time_s = self.between_s(before, after);
        let rate = if time_s > 0.0 {
            self.change(before, after) / time_s
        } else {
            0.0
        };
        for at in spike {
            let value = self.value(before) + rate * self.between_s(before, at);
            self.bridged.insert(at, value);
        }
    }

    /// Refuses what is still impossible.
    pub fn check(&self, limits: &Limits, counts: impl Fn(i64) -> bool) -> Result<(), String> {
        let (name, [least, most]) = (self.name, limits.range);
        if let Some(at) = self
            .values
            .clone()
            .position(|value| !(least..=most).contains(&value))
        {
            let (value, span) = (self.value(at), self.span(at, at));
            return Err(format!(
                "`{name}` reads {value:.2} {span}, outside {least} to {most}; check its `unit` in the map"
            ));
        }
        let Some(most_per_s) = limits.most_per_s else {
            return Ok(());
        };
        let (sampling, mut earlier) = (self.sampling(), 0);
        for to in 1..self.values.len() {
            while earlier + 1 < to && self.between_s(earlier + 1, to) >= WINDOW_S {
                earlier += 1;
            }
            for from in [to - 1, earlier] {
                let [before, after] = [from, to].map(|at| self.value(at));
                let time_s = self.between_s(from, to) + sampling.hold_s;
                let allowed = 2.0 * limits.slack + sampling.noise + most_per_s * time_s;
                if (after - before).abs() > allowed
                    && before.abs().max(after.abs()) > limits.threshold
                    && [from, to].iter().all(|&at| counts(self.times_us.at(at)))
                {
                    return Err(format!(
                        "`{name}` goes from {before:.2} to {after:.2} {}, which no car can; check its \
                         `unit` in the map, or choose a sound part with `from_s` and `to_s` in `[time]`",
                        self.span(from, to)
                    ));
                }
            }
        }
        Ok(())
    }
}
