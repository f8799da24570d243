//! Recorded signals, one row per sample.

mod mf4;

use std::io;

/// Named columns of numbers, stored row by row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    columns: Vec<String>,
    values: Vec<f64>,
}

/// One column of a [`Trace`], from the first row to the last.
pub type Column<'a> = std::iter::Copied<std::iter::StepBy<std::slice::Iter<'a, f64>>>;

impl Trace {
    /// A trace with these columns and no rows.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            columns: columns.into_iter().map(Into::into).collect(),
            values: Vec::new(),
        }
    }

    /// Appends a row.
    ///
    /// # Panics
    /// Unless the row has one value per column.
    pub fn push_row(&mut self, row: &[f64]) {
        assert_eq!(row.len(), self.columns.len(), "one value per column");
        self.values.extend_from_slice(row);
    }

    /// Replaces the values of the column `name`, if there is one, from the first row on.
    pub fn set_column(&mut self, name: &str, values: impl IntoIterator<Item = f64>) {
        if let Some(column) = self.column_index(name) {
            for (row, value) in self.values.chunks_exact_mut(self.columns.len()).zip(values) {
                row[column] = value;
            }
        }
    }

    /// Removes the columns whose names `keep` refuses.
    pub fn retain_columns(&mut self, keep: impl Fn(&str) -> bool) {
        let kept = Vec::from_iter(self.columns.iter().map(|name| keep(name)));
        let mut cells = kept.iter().cycle();
        self.values.retain(|_| cells.next() == Some(&true));
        self.columns.retain(|name| keep(name));
    }

    /// Keeps the first row, and every second one from there.
    pub fn halve(&mut self) {
        let (width, kept) = (self.columns.len(), self.len().div_ceil(2));
        for row in 1..kept {
            (self.values).copy_within(2 * row * width..(2 * row + 1) * width, row * width);
        }
        self.values.truncate(kept * width);
    }

    /// The column names, in order.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows().len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The rows, in order.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns.len().max(1))
    }

    /// Where in each row the named column is.
    pub fn column_index(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }

    /// The values of the named column.
    pub fn column(&self, name: &str) -> Option<Column<'_>> {
        let from_first = self.values.get(self.column_index(name)?..).unwrap_or(&[]);
        Some(from_first.iter().step_by(self.columns.len()).copied())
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
            for (cell, &value) in cells.iter_mut().zip(row) {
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
