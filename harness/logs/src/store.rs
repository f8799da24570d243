//! Rows of numbers that move to a temporary file when they are many, so that memory does not grow
//! with the length of a run or a log.

mod column;
mod spill;

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::Pod;

pub use column::{Column, StoredColumn};
pub(crate) use spill::Spill;

/// Rows move to the file, and are read back, this many at a time. With a power of two, the values
/// of one row would compete for the same place in the processor's cache.
const BLOCK_ROWS: usize = 2000;
/// More rows go to the file even if they are narrow: 160 s at 5 ms.
const MOST_HELD_ROWS: usize = 16 * BLOCK_ROWS;

/// Rows of equal width, which can only be added to.
///
/// What the file cannot take stays in memory, so the values are always right. [`Spill::check`] tells of it.
#[derive(Clone, Debug)]
pub(crate) struct Store<T> {
    width: usize,
    /// Where each block of the first rows is in the file. A block is stored column by column.
    blocks: Vec<u64>,
    /// The rows after those, one after the other.
    recent: Vec<T>,
    /// The length of `recent` at which another block is full.
    full_at: usize,
    spill: Arc<Spill>,
}

impl<T: Pod> Store<T> {
    pub fn new(width: usize, spill: &Arc<Spill>) -> Self {
        let width = width.max(1);
        Self {
            width,
            blocks: Vec::new(),
            recent: Vec::new(),
            full_at: BLOCK_ROWS * width,
            spill: Arc::clone(spill),
        }
    }

    /// A single column of `values`.
    pub fn of(values: impl IntoIterator<Item = T>, spill: &Arc<Spill>) -> Self {
        let mut store = Self::new(1, spill);
        values.into_iter().for_each(|value| store.push(value));
        store
    }

    /// Its rows, which leaves it empty.
    pub fn take(&mut self) -> Self {
        let empty = Self::new(self.width, &self.spill);
        std::mem::replace(self, empty)
    }

    pub fn spill(&self) -> &Arc<Spill> {
        &self.spill
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.spilled_rows() + self.recent.len() / self.width
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty() && self.recent.is_empty()
    }

    fn spilled_rows(&self) -> usize {
        self.blocks.len() * BLOCK_ROWS
    }

    /// Adds to a single column.
    #[inline]
    pub fn push(&mut self, value: T) {
        self.push_row(&[value]);
    }

    /// Adds to a single column.
    pub fn extend(&mut self, mut values: &[T]) {
        while !values.is_empty() {
            let fitting;
            (fitting, values) = values.split_at(values.len().min(self.full_at - self.recent.len()));
            self.push_row(fitting);
        }
    }

    #[inline]
    pub fn push_row(&mut self, row: &[T]) {
        self.recent.extend_from_slice(row);
        if self.recent.len() == self.full_at {
            self.close_block();
        }
    }

    #[cold]
    fn close_block(&mut self) {
        let (width, block_values) = (self.width, BLOCK_ROWS * self.width);
        let stays =
            self.len() <= MOST_HELD_ROWS && self.spill.may_hold(block_values * size_of::<T>());
        if !stays && self.spill.check().is_ok() {
            let (mut by_column, mut moved) = (Vec::with_capacity(block_values), 0);
            for rows in self.recent.chunks_exact(block_values) {
                by_column.clear();
                for column in 0..width {
                    by_column.extend(rows.chunks_exact(width).map(|row| row[column]));
                }
                let Some(offset) = self.spill.append(bytemuck::cast_slice(&by_column)) else {
                    break;
                };
                self.blocks.push(offset);
                moved += block_values;
            }
            self.recent.drain(..moved);
            if self.recent.is_empty() {
                self.recent.shrink_to(block_values);
            }
        }
        self.full_at = self.recent.len() + block_values;
    }

    /// Fills `values` with some `columns` of a block, one after the other.
    fn read(&self, block: usize, columns: std::ops::Range<usize>, values: &mut Vec<T>) {
        values.resize(columns.len() * BLOCK_ROWS, T::zeroed());
        let offset = self.blocks[block] + (columns.start * BLOCK_ROWS * size_of::<T>()) as u64;
        self.spill.read(offset, bytemuck::cast_slice_mut(values));
    }

    pub fn column(&self, index: usize) -> Column<'_, T> {
        Column::new(self, index)
    }

    /// The values of a single column.
    pub fn iter(&self) -> Column<'_, T> {
        self.column(0)
    }

    /// The rows from the one numbered `first`.
    pub fn rows_from(&self, first: usize) -> impl ExactSizeIterator<Item = Cow<'_, [T]>> {
        let (mut loaded, mut values) = (None, Vec::new());
        (first..self.len()).map(move |row| match row.checked_sub(self.spilled_rows()) {
            Some(row) => Cow::Borrowed(&self.recent[row * self.width..][..self.width]),
            None => {
                let block = row / BLOCK_ROWS;
                if loaded.replace(block) != Some(block) {
                    self.read(block, 0..self.width, &mut values);
                }
                let columns = values.chunks_exact(BLOCK_ROWS);
                columns.map(|column| column[row % BLOCK_ROWS]).collect()
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: usize = 3 * BLOCK_ROWS + 7;

    fn row(number: usize) -> [usize; 3] {
        [0, 1, 2].map(|column| 3 * number + column)
    }

    fn filled(spill: &Arc<Spill>) -> Store<usize> {
        let mut store = Store::new(3, spill);
        (0..ROWS).for_each(|number| store.push_row(&row(number)));
        store
    }

    fn assert_whole(store: &Store<usize>) {
        assert_eq!(store.len(), ROWS);
        assert!((store.rows_from(0).map(Cow::into_owned)).eq((0..ROWS).map(row)));
        let expected = (0..ROWS).map(|number| row(number)[1]);
        assert!(store.column(1).eq(expected.clone()));
        assert!(store.column(1).rev().eq(expected.clone().rev()));
        assert!(store.column(1).step_by(777).eq(expected.step_by(777)));
        for rows in [
            0..ROWS,
            3..9,
            5..BLOCK_ROWS + 1,
            2 * BLOCK_ROWS + 1..ROWS - 2,
        ] {
            let mut folded = Vec::new();
            (store.column(1).part(rows.clone())).for_each(|value| folded.push(value));
            assert!(folded.into_iter().eq(rows.map(|number| row(number)[1])));
        }
        let column = store.column(2);
        for number in [0, ROWS - 1, BLOCK_ROWS, 5, 2 * BLOCK_ROWS, BLOCK_ROWS - 1] {
            assert_eq!(column.at(number), row(number)[2]);
            assert_eq!(column.partition_point(|value| value < 3 * number), number);
            assert_eq!(*store.rows_from(number).next().unwrap(), row(number));
        }
    }

    #[test]
    fn a_few_rows_stay_in_memory() {
        let store = filled(&Spill::new());
        assert!(store.blocks.is_empty());
        assert_whole(&store);
    }

    #[test]
    fn many_rows_leave_memory_and_read_back_the_same() {
        let store = filled(&Spill::after(30 * BLOCK_ROWS));
        assert_eq!((store.blocks.len(), store.recent.len()), (3, 3 * 7));
        assert!(store.recent.capacity() <= 3 * BLOCK_ROWS);
        assert_whole(&store);
        assert_eq!(store.spill.check(), Ok(()));
    }

    #[test]
    fn a_long_column_leaves_memory_though_it_is_narrow() {
        let values = 0..MOST_HELD_ROWS + BLOCK_ROWS + 1;
        let mut store = Store::new(1, &Spill::new());
        (Vec::from_iter(values.clone()).chunks(4567)).for_each(|piece| store.extend(piece));
        assert_eq!(store.recent.len(), 1);
        assert!(store.iter().eq(values));
    }

    #[test]
    fn stores_that_share_a_file_do_not_disturb_each_other() {
        let store = filled(&Spill::after(0));
        let mut copy = store.clone();
        (0..ROWS).for_each(|_| copy.push_row(&[9; 3]));
        assert_whole(&store);
        assert!(copy.column(0).skip(ROWS).eq([9; ROWS]));
    }

    #[test]
    fn a_file_that_takes_no_more_is_told_of_and_loses_nothing() {
        let mut store = Store::new(3, &Spill::after(0));
        (0..BLOCK_ROWS).for_each(|number| store.push_row(&row(number)));
        store.spill.make_read_only();
        (BLOCK_ROWS..ROWS).for_each(|number| store.push_row(&row(number)));
        assert_eq!(store.blocks.len(), 1);
        assert!(store.spill.check().unwrap_err().contains("temporary file"));
        assert_whole(&store);
    }
}
