//! Where two controllers' outputs differ on the same inputs.

use brakebench_interface::seconds;
use brakebench_logs::StoredColumn;
use brakebench_text::quantity;

use crate::{Chart, Colour, Marker, Series, Style, Table};

/// The chart shows this much before and after the first difference.
const CLOSE_UP_US: i64 = 500_000;

/// The outputs that differ between the controller under test and another, or a log.
#[derive(Debug, Default)]
pub struct BackToBackReport {
    /// The name of what it is compared with.
    pub other_label: String,
    /// The earliest first.
    pub differences: Vec<OutputDifference>,
    /// The output that differs first: under test, and then the other's.
    pub first_outputs: Option<[SampledOutput; 2]>,
}

/// The first place at which one output differs by more than its tolerance.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputDifference {
    /// The output's column.
    pub name: String,
    /// When.
    pub time_us: i64,
    /// The tick of the controller under test.
    pub tick: i64,
    /// That controller's value, and then the other's.
    pub values: [f64; 2],
    /// At how many ticks it differs in all.
    pub ticks_outside: usize,
}

/// One output of one controller from time 0. Each value holds until the next.
#[derive(Debug)]
pub struct SampledOutput {
    /// The time between values.
    pub period_us: i64,
    /// One for each tick.
    pub values: StoredColumn,
}

impl SampledOutput {
    /// The values in force at any time of `span_us`.
    pub fn during(&self, span_us: [i64; 2]) -> impl Iterator<Item = f64> + Clone {
        let [first, last] = span_us.map(|time_us| (time_us.max(0) / self.period_us) as usize);
        self.values.within(first..last + 1)
    }

    /// The value in force at `time_us`, or NaN after the last.
    pub fn at(&self, time_us: i64) -> f64 {
        self.during([time_us; 2]).next().unwrap_or(f64::NAN)
    }

    fn steps(&self, label: &str, span_us: [i64; 2]) -> Series {
        let ticks = self.during(span_us).zip(span_us[0] / self.period_us..);
        let steps = ticks.flat_map(|(value, tick)| {
            [tick, tick + 1].map(|tick| [seconds(tick * self.period_us), value])
        });
        Series::line(label, steps)
    }
}

impl BackToBackReport {
    /// Each output that differs, if any does.
    pub fn table(&self) -> Option<Table> {
        let row = |difference: &OutputDifference| {
            vec![
                difference.name.clone(),
                difference.tick.to_string(),
                quantity(seconds(difference.time_us), "s"),
                difference.values[0].to_string(),
                difference.values[1].to_string(),
                difference.ticks_outside.to_string(),
            ]
        };
        let header = [
            "Signal",
            "First tick",
            "Time",
            "Under test",
            "Other side",
            "Ticks that differ",
        ];
        let rows = self.differences.iter().map(row);
        (!self.differences.is_empty()).then(|| Table::of_rows("Signals that differ", &header, rows))
    }

    /// A close-up of the first difference, if there is one.
    pub fn chart(&self) -> Option<Chart> {
        let (first, [tested, other]) = (self.differences.first()?, self.first_outputs.as_ref()?);
        let span_us = [
            (first.time_us - CLOSE_UP_US).max(0),
            first.time_us + CLOSE_UP_US,
        ];
        Some(Chart {
            series: vec![
                tested.steps("under test", span_us).coloured(Colour::Blue),
                (other.steps(&self.other_label, span_us))
                    .coloured(Colour::Orange)
                    .styled(Style::Bold),
            ],
            markers: vec![Marker {
                label: format!("tick {}", first.tick),
                at: [seconds(first.time_us), first.values[0]],
                colour: Colour::Vermilion,
            }],
            wide: true,
            ..Chart::new("First difference", "Time (s)", &first.name)
        })
    }
}
