//! Every sample behind a line against time, of which a long run's chart holds only some.

use std::ops::Range;

use brakebench_logs::Trace;

use super::ChartInputs;
use crate::{Series, Source};

pub const TIME: &str = "time_s";
pub const ALL_ROWS: Range<usize> = 0..usize::MAX;

/// The points of `source` in those of `rows` that `trace` has.
pub fn samples<'a>(
    trace: &'a Trace,
    source: &Source,
    rows: Range<usize>,
) -> Option<impl ExactSizeIterator<Item = [f64; 2]> + use<'a>> {
    let (times_s, values) = (trace.column(TIME)?, trace.column(&source.column)?);
    let (pairs, factor) = (
        times_s.part(rows.clone()).zip(values.part(rows)),
        source.factor,
    );
    Some(pairs.map(move |(time_s, value)| [time_s, factor * value]))
}

/// The rows from one time to another, with one more at each end so that lines reach the edges.
pub fn rows_around(trace: &Trace, window_s: [f64; 2]) -> Range<usize> {
    let [first, last] = window_s.map(|at_s| first_row_from(trace, at_s));
    first.saturating_sub(1)..last + 1
}

/// How many rows come before `at_s`.
pub fn first_row_from(trace: &Trace, at_s: f64) -> usize {
    (trace.column(TIME)).map_or(0, |times_s| times_s.partition_point(|time_s| time_s < at_s))
}

impl<'a> ChartInputs<'a> {
    pub(super) fn trace_of(&self, source: &Source) -> &'a Trace {
        let other = self.other.filter(|_| source.is_of_other);
        other.map_or(self.trace, |(_, trace)| trace)
    }

    /// All the points of a line of a signal.
    pub(super) fn samples_of(&self, series: &Series) -> impl Iterator<Item = [f64; 2]> + use<'a> {
        let source = series.source.as_ref();
        let all = source.and_then(|source| samples(self.trace_of(source), source, ALL_ROWS));
        all.into_iter().flatten()
    }
}
