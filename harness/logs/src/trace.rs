//! Recorded signals, one row per sample.

mod mf4;

use std::borrow::Cow;
use std::io;

use crate::store::{Column, Spill, Store};

/// Named columns of numbers. A long trace keeps its rows in a temporary file.
#[derive(Clone, Debug)]
pub struct Trace {
    columns: Vec<String>,
    values: Store<f64>,
}

impl Default for Trace {
    fn default() -> Self {
        Self::new([""; 0])
    }
}

impl PartialEq for Trace {
    fn eq(&self, other: &Self) -> bool {
        self.columns == other.columns && self.rows().eq(other.rows())
    }
}

impl Trace {
    /// A trace with these columns and no rows.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let columns = Vec::from_iter(columns.into_iter().map(Into::into));
        Self {
            values: Store::new(columns.len(), &Spill::new()),
            columns,
        }
    }

    /// Appends a row.
    ///
    /// # Panics
    /// Unless the row has one value per column.
    pub fn push_row(&mut self, row: &[f64]) {
        assert_eq!(row.len(), self.columns.len(), "one value per column");
        self.values.push_row(row);
    }

    /// Why its temporary file took no more rows, as on a full disk. Those rows are then in memory.
    #[inline]
    pub fn check_storage(&self) -> Result<(), String> {
        self.values.spill().check()
    }

    /// Replaces the values of the column `name`, if there is one, from the first row on.
    pub fn set_column(&mut self, name: &str, values: impl IntoIterator<Item = f64>) {
        if let Some(column) = self.column_index(name) {
            let mut values = values.into_iter().fuse();
            *self = self.rewritten(self.columns.clone(), |row| {
                row[column] = values.next().unwrap_or(row[column]);
            });
        }
    }

    /// Removes the columns whose names `keep` refuses.
    pub fn retain_columns(&mut self, keep: impl Fn(&str) -> bool) {
        let kept = Vec::from_iter(self.columns.iter().map(|name| keep(name)));
        if kept.contains(&false) {
            let names = self.columns.iter().filter(|name| keep(name));
            *self = self.rewritten(names.cloned().collect(), |row| {
                let mut cells = kept.iter();
                row.retain(|_| cells.next() == Some(&true));
            });
        }
    }

    /// Keeps the first row, and every second one from there.
    pub fn halve(&mut self) {
        let mut half = Self::new(&self.columns);
        self.rows().step_by(2).for_each(|row| half.push_row(&row));
        *self = half;
    }

    fn rewritten(&self, columns: Vec<String>, mut change: impl FnMut(&mut Vec<f64>)) -> Self {
        let (mut trace, mut changed) = (Self::new(columns), Vec::new());
        for row in self.rows() {
            row[..].clone_into(&mut changed);
            change(&mut changed);
            trace.push_row(&changed);
        }
        trace
    }

    /// The column names, in order.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Cow<'_, [f64]>> {
        self.values.rows_from(0)
    }

    /// Every value, row by row.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        (self.rows()).flat_map(|row| (0..row.len()).map(move |column| row[column]))
    }

    /// The row with this number, counted from 0.
    pub fn row(&self, number: usize) -> Option<Cow<'_, [f64]>> {
        self.values.rows_from(number).next()
    }

    /// Where in each row the named column is.
    pub fn column_index(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }

    /// The values of the named column.
    pub fn column(&self, name: &str) -> Option<Column<'_>> {
        Some(self.values.column(self.column_index(name)?))
    }

    /// Writes CSV with a header row. Each value reads back to the same bits.
    pub fn write_csv(&self, mut out: impl io::Write) -> io::Result<()> {
        let mut header = csv::Writer::from_writer(&mut out);
        header.write_record(self.columns.iter().map(|name| spreadsheet_text(name)))?;
        header.flush()?;
        drop(header);

        // Numbers need no quoting, and skipping the test for it halves the time.
        let mut cells = vec![Cell::new(0.0); self.columns.len()];
        let mut line = Vec::new();
        for row in self.rows() {
            line.clear();
            for (cell, &value) in cells.iter_mut().zip(&*row) {
                cell.append(value, &mut line);
            }
            line.pop();
            line.push(b'\n');
            out.write_all(&line)?;
        }
        out.flush()
    }
}

/// The latest number of a CSV column, with its text. Most repeat the one above them.
#[derive(Clone)]
struct Cell {
    bits: u64,
    /// Padded with commas, since a copy of fixed size is quicker.
    text: [u8; 32],
    length: usize,
}

impl Cell {
    fn new(value: f64) -> Self {
        let mut digits = zmij::Buffer::new();
        let digits = digits.format(value);
        let digits = digits.strip_suffix(".0").unwrap_or(digits);
        let mut text = [b','; 32];
        text[..digits.len()].copy_from_slice(digits.as_bytes());
        Self {
            bits: value.to_bits(),
            text,
            length: digits.len(),
        }
    }

    /// Adds `value` and a comma to `line`.
    fn append(&mut self, value: f64, line: &mut Vec<u8>) {
        if value.to_bits() != self.bits {
            *self = Self::new(value);
        }
        let end = line.len() + self.length + 1;
        line.extend_from_slice(&self.text);
        line.truncate(end);
    }
}

/// Text for a CSV cell, which a spreadsheet will not run as a formula.
pub fn spreadsheet_text(name: &str) -> String {
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{name}")
    } else {
        name.to_owned()
    }
}
