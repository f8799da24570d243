//! Compares what two controllers said on the same inputs, tick by tick.

use brakebench_interface::seconds;
use brakebench_logs::{Log, Trace};
use brakebench_reports::{Chart, CheckResult, CheckStatus, Colour, Marker, Series, Style, Table};
use brakebench_text::quantity;

use super::tolerance::{Band, Tolerances};

/// The chart shows this much on each side of the first difference.
const CLOSE_UP_US: i64 = 500_000;

/// One output of one side. Each value holds until the next.
pub struct Sampled {
    period_us: i64,
    values: Vec<f64>,
}

/// The first place at which one signal differs by too much.
#[derive(Clone, Debug, PartialEq)]
struct Difference {
    name: String,
    time_us: i64,
    /// Of the side under test.
    tick: i64,
    /// That side's, then the other's.
    values: [f64; 2],
    ticks_outside: usize,
}

pub struct BackToBack {
    other: String,
    exactly: bool,
    signals: usize,
    ticks: usize,
    /// The earliest first.
    differences: Vec<Difference>,
    pub chart: Option<Chart>,
}

impl Sampled {
    pub fn column(trace: &Trace, name: &str, period_us: i64) -> Self {
        let values = trace.column(name).into_iter().flatten().collect();
        Self { period_us, values }
    }

    pub fn logged(log: &Log, name: &str, period_us: i64) -> Self {
        let signal = log.signal(name).expect("only shared signals are compared");
        let mut cursor = signal.cursor();
        let values = log.ticks(period_us).map(|time_us| cursor.at(time_us));
        Self {
            period_us,
            values: values.collect(),
        }
    }

    /// The values in force at any time of `span_us`.
    fn during(&self, span_us: [i64; 2]) -> &[f64] {
        let [first, last] = span_us.map(|time_us| (time_us.max(0) / self.period_us) as usize);
        let end = self.values.len();
        &self.values[first.min(end)..(last + 1).min(end)]
    }

    fn at(&self, time_us: i64) -> f64 {
        self.during([time_us; 2])
            .first()
            .copied()
            .unwrap_or(f64::NAN)
    }

    /// The times of its values that lie outside the band around `other`. Nothing is near a NaN,
    /// or near a side that has ended.
    fn outside<'a>(&'a self, other: &'a Self, band: Band) -> impl Iterator<Item = i64> + 'a {
        let timed = self
            .values
            .iter()
            .zip((0..).step_by(self.period_us as usize));
        timed.filter_map(move |(&value, time_us)| {
            let slack = |theirs: f64| band.amount.max(band.share * theirs.abs().max(value.abs()));
            let near = other.during([time_us - band.time_us, time_us + band.time_us]);
            // Together these allow all from the least value nearby to the greatest.
            let is_inside = value == other.at(time_us)
                || (near.iter().any(|&theirs| value <= theirs + slack(theirs))
                    && near.iter().any(|&theirs| value >= theirs - slack(theirs)));
            (!(is_inside && value.is_finite())).then_some(time_us)
        })
    }
}

impl Difference {
    /// Each side must keep to the other's band, or a pulse that only one of them has would pass.
    fn find(name: &str, ours: &Sampled, theirs: &Sampled, band: Band) -> Option<Self> {
        let times_us = ours.outside(theirs, band).chain(theirs.outside(ours, band));
        let mut times_us = Vec::from_iter(times_us);
        times_us.sort_unstable();
        times_us.dedup_by_key(|time_us| *time_us / ours.period_us);
        let time_us = *times_us.first()?;
        Some(Self {
            name: name.into(),
            time_us,
            tick: time_us / ours.period_us,
            values: [ours.at(time_us), theirs.at(time_us)],
            ticks_outside: times_us.len(),
        })
    }

    fn chart(&self, sides: [(&str, &Sampled); 2]) -> Chart {
        let mut chart = Chart::new("First difference", "Time (s)", &self.name);
        let span_us = [
            (self.time_us - CLOSE_UP_US).max(0),
            self.time_us + CLOSE_UP_US,
        ];
        let looks = [(Colour::Blue, Style::Line), (Colour::Orange, Style::Bold)];
        for ((label, side), (colour, style)) in sides.into_iter().zip(looks) {
            let ticks = side
                .during(span_us)
                .iter()
                .zip(span_us[0] / side.period_us..);
            let steps = ticks.flat_map(|(&value, tick)| {
                [tick, tick + 1].map(|tick| [seconds(tick * side.period_us), value])
            });
            chart
                .series
                .push(Series::line(label, steps).coloured(colour).styled(style));
        }
        chart.markers.push(Marker {
            label: format!("tick {}", self.tick),
            at: [seconds(self.time_us), self.values[0]],
            colour: Colour::Vermilion,
        });
        Chart {
            wide: true,
            ..chart
        }
    }
}

impl BackToBack {
    /// Compares the signals `names`, of which only one is in memory at a time.
    pub fn new(
        other: &str,
        names: &[String],
        tolerances: &Tolerances,
        ours: impl Fn(&str) -> Sampled,
        theirs: impl Fn(&str) -> Sampled,
    ) -> Self {
        let (mut signals, mut ticks, mut differences) = (0, 0, Vec::new());
        for name in names {
            let Some(band) = tolerances.band(name) else {
                continue;
            };
            let ours = ours(name);
            (signals, ticks) = (signals + 1, ours.values.len());
            differences.extend(Difference::find(name, &ours, &theirs(name), band));
        }
        differences.sort_by_key(|difference| difference.time_us);
        let chart = differences.first().map(|first| {
            first.chart([
                ("under test", &ours(&first.name)),
                (other.trim_matches('`'), &theirs(&first.name)),
            ])
        });
        Self {
            other: other.into(),
            exactly: tolerances.are_exact(),
            signals,
            ticks,
            differences,
            chart,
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
        let first = self.differences.first();
        let reason = |first: &Difference| {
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
        self.differences.is_empty().then_some(words)
    }

    pub fn table(&self) -> Option<Table> {
        let row = |difference: &Difference| {
            let when = [
                difference.name.clone(),
                difference.tick.to_string(),
                quantity(seconds(difference.time_us), "s"),
            ];
            let cells = when
                .into_iter()
                .chain(difference.values.map(|value| value.to_string()));
            cells
                .chain([difference.ticks_outside.to_string()])
                .collect()
        };
        let header = [
            "Signal",
            "First tick",
            "Time",
            "Under test",
            "Other side",
            "Ticks that differ",
        ];
        (!self.differences.is_empty()).then(|| Table {
            title: "Signals that differ".into(),
            header: header.map(String::from).into(),
            rows: self.differences.iter().map(row).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first tick at which they differ, whichever side is under test.
    fn first(ours: &[f64], theirs: &[f64], amount: f64, share: f64, time_us: i64) -> Option<i64> {
        let [ours, theirs] = [ours, theirs].map(|values| Sampled {
            period_us: 5000,
            values: values.into(),
        });
        let band = Band {
            amount,
            share,
            time_us,
        };
        let [one, other] = [(&ours, &theirs), (&theirs, &ours)]
            .map(|(a, b)| Difference::find("x", a, b, band).map(|found| found.tick));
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
