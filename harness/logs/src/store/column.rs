//! Reading one column of a store, in order or by row.

use std::cell::RefCell;
use std::ops::Range;

use bytemuck::Pod;

use super::{BLOCK_ROWS, Spill, Store};

/// The two blocks of a column that were read last, the latest first. With two, looking back over
/// the start of a block costs nothing.
#[derive(Debug)]
struct Cache<T>(RefCell<[(Option<usize>, Vec<T>); 2]>);

impl<T: Pod> Cache<T> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    #[inline]
    fn at(&self, store: &Store<T>, row: usize, column: usize) -> T {
        match row.checked_sub(store.spilled_rows()) {
            Some(row) => store.recent[row * store.width + column],
            None => self.spilled_at(store, row, column),
        }
    }

    #[inline(never)]
    fn spilled_at(&self, store: &Store<T>, row: usize, column: usize) -> T {
        let ([latest, other], block) = (&mut *self.0.borrow_mut(), row / BLOCK_ROWS);
        if latest.0 != Some(block) {
            std::mem::swap(latest, other);
            if latest.0.replace(block) != Some(block) {
                store.read(block, column..column + 1, &mut latest.1);
            }
        }
        latest.1[row % BLOCK_ROWS]
    }
}

/// One column of a [`Trace`](crate::Trace), from the first row to the last.
#[derive(Debug)]
pub struct Column<'a, T = f64> {
    store: &'a Store<T>,
    index: usize,
    /// Those that are still to come.
    rows: Range<usize>,
    cache: Cache<T>,
}

impl<'a, T: Pod> Column<'a, T> {
    pub(super) fn new(store: &'a Store<T>, index: usize) -> Self {
        Self {
            store,
            index,
            rows: 0..store.len(),
            cache: Cache::new(),
        }
    }

    /// The value that is `place` rows ahead.
    ///
    /// # Panics
    /// If it has no such row.
    #[inline]
    pub fn at(&self, place: usize) -> T {
        assert!(place < self.rows.len(), "a row of the column");
        self.of_row(self.rows.start + place)
    }

    #[inline]
    fn of_row(&self, row: usize) -> T {
        self.cache.at(self.store, row, self.index)
    }

    /// The values at those of `places` that it has.
    #[must_use]
    pub fn part(&self, places: Range<usize>) -> Self {
        let row = |place: usize| self.rows.start + place.min(self.rows.len());
        Self {
            rows: row(places.start)..row(places.end),
            cache: Cache::new(),
            ..*self
        }
    }

    /// How many of its first values meet `is_before`, if no later one is.
    pub fn partition_point(&self, is_before: impl Fn(T) -> bool) -> usize {
        let mut open = 0..self.rows.len();
        while !open.is_empty() {
            let middle = open.start.midpoint(open.end);
            match is_before(self.at(middle)) {
                true => open.start = middle + 1,
                false => open.end = middle,
            }
        }
        open.start
    }

    /// Each value with the next.
    pub(crate) fn pairs(mut self) -> impl Iterator<Item = [T; 2]> + Clone + use<'a, T> {
        let mut last = self.next().unwrap_or(T::zeroed());
        self.map(move |value| [std::mem::replace(&mut last, value), value])
    }
}

impl<T: Pod> Clone for Column<'_, T> {
    fn clone(&self) -> Self {
        self.part(0..usize::MAX)
    }
}

impl<T: Pod> Iterator for Column<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.rows.next().map(|row| self.of_row(row))
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.rows.nth(skipped).map(|row| self.of_row(row))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }

    /// A block at a time, which the compiler can vectorise.
    fn fold<B, F: FnMut(B, T) -> B>(mut self, mut folded: B, mut take: F) -> B {
        let (spilled_end, mut values) = (self.rows.end.min(self.store.spilled_rows()), Vec::new());
        while self.rows.start < spilled_end {
            let (block, skipped) = (self.rows.start / BLOCK_ROWS, self.rows.start % BLOCK_ROWS);
            let count = (BLOCK_ROWS - skipped).min(spilled_end - self.rows.start);
            (self.store).read(block, self.index..self.index + 1, &mut values);
            folded = (values[skipped..][..count].iter().copied()).fold(folded, &mut take);
            self.rows.start += count;
        }
        (self.rows.clone()).fold(folded, |folded, row| take(folded, self.of_row(row)))
    }

    fn last(mut self) -> Option<T> {
        self.next_back()
    }
}

impl<T: Pod> DoubleEndedIterator for Column<'_, T> {
    fn next_back(&mut self) -> Option<T> {
        self.rows.next_back().map(|row| self.of_row(row))
    }
}

impl<T: Pod> ExactSizeIterator for Column<'_, T> {}

/// Any number of values in little memory, for work that moves along them.
#[derive(Debug)]
pub struct StoredColumn {
    store: Store<f64>,
    rows: usize,
    cache: Cache<f64>,
}

impl StoredColumn {
    /// The number of values.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The value in `row`.
    ///
    /// # Panics
    /// If it has no such row.
    #[inline]
    pub fn at(&self, row: usize) -> f64 {
        self.cache.at(&self.store, row, 0)
    }

    /// The values in those of `rows` that it has.
    #[inline]
    pub fn within(&self, rows: Range<usize>) -> impl Iterator<Item = f64> + Clone {
        (rows.start..rows.end.min(self.rows)).map(|row| self.at(row))
    }

    /// All its values.
    pub fn iter(&self) -> Column<'_> {
        self.store.iter()
    }
}

impl FromIterator<f64> for StoredColumn {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let store = Store::of(values, &Spill::new());
        Self {
            rows: store.len(),
            store,
            cache: Cache::new(),
        }
    }
}
