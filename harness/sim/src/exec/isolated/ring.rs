//! The rows of a job's runs on their way through shared memory.

use super::link::{Connection, HALF_WORDS, Order, Reply, Shared};
use crate::exec::lanes::RowSink;
use crate::run::{Ending, Run};

/// One side's place in them. The job fills one half while the bench reads the other.
pub struct Ring {
    /// The number of a run, and then one of its rows.
    entry_words: usize,
    half_rows: usize,
    rows: usize,
    /// Of the next entry.
    place: usize,
}

impl Ring {
    /// For rows of at most `width` values.
    pub fn new(width: usize) -> Self {
        Self {
            entry_words: 1 + width,
            half_rows: HALF_WORDS / (1 + width),
            rows: 0,
            place: 0,
        }
    }

    /// How many this side has put or taken.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Returns the first word of the entry that it leaves.
    fn advance(&mut self) -> usize {
        let word = self.place * self.entry_words;
        (self.rows, self.place) = (self.rows + 1, self.place + 1);
        if self.place == 2 * self.half_rows {
            self.place = 0;
        }
        word
    }

    /// Returns whether the row fills a half.
    fn put(&mut self, shared: &Shared, run: usize, row: &[f64]) -> bool {
        let word = self.advance();
        shared.write(word, &[run as u64]);
        shared.write(word + 1, bytemuck::cast_slice(row));
        shared.publish(self.rows);
        [0, self.half_rows].contains(&self.place)
    }

    /// How many rows to take: the half that is full, or else all that are left.
    pub fn waiting(&self, shared: &Shared, is_full: bool) -> usize {
        let halves = if is_full { 1 } else { 2 };
        (shared.published_rows().saturating_sub(self.rows)).min(halves * self.half_rows)
    }

    /// Returns the number of the row's run.
    pub fn take(&mut self, shared: &Shared, row: &mut [f64]) -> usize {
        let (word, mut run) = (self.advance(), [0]);
        shared.read(word, &mut run);
        shared.read(word + 1, bytemuck::cast_slice_mut(row));
        run[0] as usize
    }
}

/// The job's side. If the bench has gone, the worker is about to end this process.
pub struct Stream<'a> {
    ring: Ring,
    line: &'a mut Connection,
    shared: &'a Shared,
    awaits_reader: bool,
    endings: Vec<Ending>,
}

impl<'a> Stream<'a> {
    pub fn new(runs: usize, width: usize, line: &'a mut Connection, shared: &'a Shared) -> Self {
        shared.prefetch();
        Self {
            ring: Ring::new(width),
            line,
            shared,
            awaits_reader: false,
            endings: vec![Ending::TimeUp; runs],
        }
    }

    fn wait_for_reader(&mut self) {
        if std::mem::replace(&mut self.awaits_reader, true) {
            _ = self.line.receive::<Order<'_>>();
        }
    }

    /// How each run ended.
    pub fn finish(mut self) -> Vec<Ending> {
        self.wait_for_reader();
        self.endings
    }
}

impl RowSink<'_> for Stream<'_> {
    type Rows = usize;

    fn begin(&mut self, number: usize, _: &Run) -> usize {
        number
    }

    fn record(&mut self, &mut number: &mut usize, row: &[f64]) {
        if self.ring.put(self.shared, number, row) {
            _ = self.line.send(&Reply::HalfFull);
            self.wait_for_reader();
        }
    }

    fn end(&mut self, number: usize, ending: Ending) {
        self.endings[number] = ending;
    }
}
