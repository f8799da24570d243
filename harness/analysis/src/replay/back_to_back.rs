//! Compares what two controllers said on the same inputs, tick by tick.

use std::iter::Peekable;

use brakebench_interface::seconds;
use brakebench_logs::{Log, Trace};
use brakebench_reports::{
    BackToBackReport, CheckResult, CheckStatus, OutputDifference, SampledOutput,
};

use super::tolerance::{Band, Tolerances};

/// The comparison of all outputs that two controllers share.
pub struct BackToBack {
    /// What it is compared with, as sentences name it.
    other: String,
    exactly: bool,
    signals: usize,
    ticks: usize,
    pub report: BackToBackReport,
}

pub fn traced_output(trace: &Trace, name: &str, period_us: i64) -> SampledOutput {
    let values = trace.column(name).into_iter().flatten().collect();
    SampledOutput { period_us, values }
}

pub fn logged_output(log: &Log, name: &str, period_us: i64) -> SampledOutput {
    let signal = log.signal(name).expect("only shared signals are compared");
    let mut cursor = signal.cursor();
    let values = log.ticks(period_us).map(|time_us| cursor.at(time_us));
    SampledOutput {
        period_us,
        values: values.collect(),
    }
}

/// The times at which `output` lies outside the band around `other`. Nothing is near a NaN, or
/// near an output that has ended.
fn times_outside_us(
    output: &SampledOutput,
    other: &SampledOutput,
    band: Band,
) -> impl Iterator<Item = i64> {
    let timed = (output.values.iter()).zip((0..).step_by(output.period_us as usize));
    timed.filter_map(move |(value, time_us)| {
        let slack = |theirs: f64| band.amount.max(band.share * theirs.abs().max(value.abs()));
        let near = other.during([time_us - band.time_us, time_us + band.time_us]);
        // Together these allow all from the least value nearby to the greatest.
        let is_inside = value == other.at(time_us)
            || (near.clone().any(|theirs| value <= theirs + slack(theirs))
                && near.clone().any(|theirs| value >= theirs - slack(theirs)));
        (!(is_inside && value.is_finite())).then_some(time_us)
    })
}

/// Each must keep to the other's band, or a pulse that only one of them has would pass.
fn first_difference(
    name: &str,
    ours: &SampledOutput,
    theirs: &SampledOutput,
    band: Band,
) -> Option<OutputDifference> {
    let mut sides = [(ours, theirs), (theirs, ours)]
        .map(|(output, other)| times_outside_us(output, other, band).peekable());
    let mut times_us = std::iter::from_fn(|| {
        let earliest_us = *sides.iter_mut().filter_map(Peekable::peek).min()?;
        sides
            .iter_mut()
            .find_map(|side| side.next_if_eq(&earliest_us))
    });
    let time_us = times_us.next()?;
    let mut last_tick = time_us / ours.period_us;
    let later_ticks = (times_us.map(|time_us| time_us / ours.period_us))
        .filter(|&tick| std::mem::replace(&mut last_tick, tick) != tick);
    Some(OutputDifference {
        name: name.into(),
        time_us,
        tick: time_us / ours.period_us,
        values: [ours.at(time_us), theirs.at(time_us)],
        ticks_outside: 1 + later_ticks.count(),
    })
}

impl BackToBack {
    /// Compares the signals `names`, one at a time.
    pub fn new(
        other: &str,
        names: &[String],
        tolerances: &Tolerances,
        ours: impl Fn(&str) -> SampledOutput,
        theirs: impl Fn(&str) -> SampledOutput,
    ) -> Self {
        let (mut signals, mut ticks, mut differences) = (0, 0, Vec::new());
        for name in names {
            let Some(band) = tolerances.band(name) else {
                continue;
            };
            let ours = ours(name);
            (signals, ticks) = (signals + 1, ours.values.rows());
            differences.extend(first_difference(name, &ours, &theirs(name), band));
        }
        differences.sort_by_key(|difference| difference.time_us);
        let report = BackToBackReport {
            other_label: other.trim_matches('`').into(),
            first_outputs: (differences.first())
                .map(|first| [ours(&first.name), theirs(&first.name)]),
            differences,
        };
        Self {
            other: other.into(),
            exactly: tolerances.are_exact(),
            signals,
            ticks,
            report,
        }
    }

    fn closeness(&self) -> &'static str {
        if self.exactly {
            "exactly"
        } else {
            "within the tolerances"
        }
    }

    pub fn check(&self) -> CheckResult {
        let first = self.report.differences.first();
        let reason = |first: &OutputDifference| {
            let (tick, name, [ours, theirs]) = (first.tick, &first.name, first.values);
            format!(
                "tick {tick}: `{name}` is {ours}, but {theirs} in {}",
                self.other
            )
        };
        CheckResult {
            name: "back-to-back".into(),
            asked: format!("the outputs of {}, {}", self.other, self.closeness()),
            status: if first.is_none() && self.signals > 0 {
                CheckStatus::Pass
            } else {
                CheckStatus::Fail
            },
            first_violation_s: first.map(|first| seconds(first.time_us)),
            reason: first.map(reason),
            ..CheckResult::default()
        }
    }

    pub fn agreement(&self) -> Option<String> {
        let Self {
            other,
            signals,
            ticks,
            ..
        } = self;
        let closeness = self.closeness();
        let words = format!(
            "The outputs match those of {other} {closeness}: {signals} signals over {ticks} ticks."
        );
        self.report.differences.is_empty().then_some(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first tick at which they differ, whichever side is under test.
    fn first(ours: &[f64], theirs: &[f64], amount: f64, share: f64, time_us: i64) -> Option<i64> {
        let [ours, theirs] = [ours, theirs].map(|values| SampledOutput {
            period_us: 5000,
            values: values.iter().copied().collect(),
        });
        let band = Band {
            amount,
            share,
            time_us,
        };
        let [one, other] = [(&ours, &theirs), (&theirs, &ours)]
            .map(|(a, b)| first_difference("x", a, b, band).map(|found| found.tick));
        assert_eq!(one, other);
        one
    }

    #[test]
    fn just_inside_passes_and_just_outside_fails() {
        assert_eq!(
            first(&[1.0, 2.0], &[1.0, 2.0_f64.next_up()], 0.0, 0.0, 0),
            Some(1)
        );
        assert_eq!(first(&[0.0, 0.0], &[0.25, -0.25], 0.25, 0.0, 0), None);
        assert_eq!(first(&[0.0, 0.0], &[0.25, -0.2501], 0.25, 0.0, 0), Some(1));
        assert_eq!(first(&[-8.0, 0.0], &[-6.0, 0.0], 0.0, 0.25, 0), None);
        assert_eq!(first(&[-8.0, 0.0], &[-5.99, 0.0], 0.0, 0.25, 0), Some(0));
        assert_eq!(first(&[0.0], &[1e-9], 0.0, 0.25, 0), Some(0));
    }

    #[test]
    fn a_pulse_may_move_by_the_time_tolerance_but_not_vanish() {
        let pulse = |at: usize| Vec::from_iter((0..9).map(|tick| f64::from(tick == at)));
        assert_eq!(first(&pulse(3), &pulse(5), 0.0, 0.0, 10_000), None);
        assert_eq!(first(&pulse(3), &pulse(5), 0.0, 0.0, 9_999), Some(3));
        assert_eq!(first(&pulse(3), &[0.0; 9], 0.0, 0.0, 20_000), Some(3));
    }

    #[test]
    fn unequal_lengths_and_what_is_not_a_number_differ() {
        assert_eq!(first(&[0.0; 3], &[0.0; 4], 1.0, 0.0, 0), Some(3));
        assert_eq!(first(&[], &[0.0], 1.0, 0.0, 0), Some(0));
        assert_eq!(
            first(&[0.0, f64::NAN], &[0.0, f64::NAN], 1.0, 0.0, 5000),
            Some(1)
        );
    }
}
