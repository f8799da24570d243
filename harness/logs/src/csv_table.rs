//! A table of numbers as loggers and spreadsheets save it.
//!
//! The header is the first line that names the columns which the reader needs. Finding it settles
//! the separator too, and passes over any title above it.

mod cell;
mod clock;
mod header;
mod heading;
mod lines;
mod vbo;
mod words;

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use brakebench_text::{Error, Origin, TextFile, did_you_mean, excerpt};
use csv::{ReaderBuilder, StringRecord};

use crate::Unit;
use header::{Cells, Line};
use lines::Lines;

/// An hour of a hundred signals at 200 Hz fits.
pub const MAX_CSV_BYTES: u64 = 2 << 30;
/// The header must be among this many first lines.
const MAX_TITLE_LINES: usize = 200;

/// A CSV file whose header has been found.
pub struct CsvTable {
    file: TextFile,
    /// The header.
    source: Origin,
    separator: u8,
    /// Where the line after the header begins.
    body_offset: usize,
    header: Vec<String>,
    /// The columns of each [plain name](Self::plain_name), with its unit and range or without.
    named: HashMap<String, Vec<usize>>,
    /// The rows under the header, up to the first that holds a number.
    opening_rows: Vec<Vec<String>>,
    lines: Lines,
    required: Vec<usize>,
    /// A column of clock times, and whether they are numbers such as 130509.25.
    clock_column: Option<(usize, bool)>,
    /// The unit of each column of a VBOX file.
    vbox_units: Option<Vec<Option<String>>>,
    /// What each column is multiplied by.
    factors: Vec<f64>,
    /// Whether a cell that is no number counts as empty.
    passes_over_text: bool,
}

/// Why a table's header is of no use.
pub(crate) enum HeaderError {
    /// It lacks a required column.
    MissingColumn(Error),
    Unreadable(Error),
}

impl From<Error> for HeaderError {
    fn from(error: Error) -> Self {
        Self::Unreadable(error)
    }
}

impl From<HeaderError> for Error {
    fn from(error: HeaderError) -> Self {
        let (HeaderError::MissingColumn(error) | HeaderError::Unreadable(error)) = error;
        error
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    reader_of(text.as_bytes(), separator)
}

fn reader_of<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// Runs of spaces are one separator.
fn cells(record: &StringRecord, separator: u8) -> impl Iterator<Item = &str> {
    record
        .iter()
        .filter(move |cell| separator != b' ' || !cell.is_empty())
        .map(|cell| cell.trim().trim_matches('"'))
}

fn opening_rows(body: &str, separator: u8) -> Vec<Vec<String>> {
    let records = reader(body, separator).into_records();
    let mut rows = Vec::new();
    for record in records.map_while(Result::ok).take(MAX_TITLE_LINES) {
        let row = Vec::from_iter(cells(&record, separator).map(String::from));
        if is_remark(&row) {
            continue;
        }
        let is_data = row.iter().any(|text| cell::is_value(text));
        rows.push(row);
        if is_data {
            break;
        }
    }
    rows
}

impl CsvTable {
    /// Reads the file, which must have each of the `required` columns once. Those are converted from
    /// any unit that the file states to the one that their names end in.
    pub fn read(path: &Path, required: &[&str]) -> Result<Self, Error> {
        let mut table = Self::find_header(&TextFile::open(path, MAX_CSV_BYTES)?, required)?;
        for (index, name) in required.iter().enumerate() {
            table.factors[table.required[index]] = table.factor_to(name, index)?;
        }
        Ok(table)
    }

    /// The table in the text of `source`, with these `required` columns and all numbers as written.
    pub fn parse(source: &Origin, required: &[&str]) -> Result<Self, Error> {
        Ok(Self::find_header(&source.clone().into(), required)?)
    }

    pub(crate) fn find_header(file: &TextFile, required: &[&str]) -> Result<Self, HeaderError> {
        Self::find_header_with(file, required, Cells::Numbers)
    }

    /// The table in `file`, whatever its columns are called, if there is one.
    pub(crate) fn of_any_columns(file: &TextFile) -> Result<Option<Self>, Error> {
        let (lines, text) = (Lines::of(file)?, file.start().text());
        let line = header::likeliest(text, vbo::names_offset(text).unwrap_or(0));
        Ok(line.map(|line| Self {
            passes_over_text: true,
            ..Self::under(file, line, lines, Cells::Numbers)
        }))
    }

    fn under(file: &TextFile, line: Line, lines: Lines, kind: Cells) -> Self {
        let (text, span, header) = (file.start().text(), line.span, line.names);
        let by_name = |name_of: fn(&str) -> &str| {
            let mut named: HashMap<_, Vec<_>> = HashMap::new();
            for (column, written) in header.iter().enumerate() {
                (named.entry(Self::plain_name(name_of(written))).or_default()).push(column);
            }
            named
        };
        let mut named = match kind {
            Cells::Numbers => by_name(|written| heading::parse(written).name),
            Cells::Words => HashMap::new(),
        };
        named.extend(by_name(|written| written));
        Self {
            file: file.clone(),
            source: file.start().at(span.start),
            separator: line.separator,
            body_offset: span.end,
            vbox_units: vbo::names_offset(text).map(|_| vbo::units(&text[..span.start], &header)),
            factors: vec![1.0; header.len()],
            header,
            named,
            opening_rows: opening_rows(&text[span.end..], line.separator),
            lines,
            required: Vec::new(),
            clock_column: None,
            passes_over_text: false,
        }
    }

    fn find_header_with(
        file: &TextFile,
        required: &[&str],
        kind: Cells,
    ) -> Result<Self, HeaderError> {
        let (lines, text) = (Lines::of(file)?, file.start().text());
        let start = vbo::names_offset(text).unwrap_or(0);
        let Some(line) = header::naming(text, start, required, kind) else {
            let cause = format!("has no header with the columns `{}`", required.join("`, `"));
            return Err(HeaderError::MissingColumn(file.start().error(cause)));
        };
        let mut table = Self::under(file, line, lines, kind);
        let missing = |name| {
            let cause = format!(
                "there is no column `{name}`{}",
                did_you_mean(name, &table.header)
            );
            HeaderError::MissingColumn(table.source.error(cause))
        };
        table.required = required
            .iter()
            .map(|name| table.column(name)?.ok_or_else(|| missing(name)))
            .collect::<Result<_, _>>()?;
        Ok(table)
    }

    /// An error at the header's line.
    pub fn error(&self, cause: String) -> Error {
        self.source.error(cause)
    }

    /// The column names as written.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The name of a column, without the unit and range that its heading may have.
    pub(crate) fn name(&self, column: usize) -> &str {
        heading::parse(&self.header[column]).name
    }

    /// The shortest name by which a map finds `column`.
    pub(crate) fn name_in_map(&self, column: usize) -> String {
        let columns = |name| &self.named[&Self::plain_name(name)];
        let (name, written) = (self.name(column), self.header[column].as_str());
        match columns(written).iter().position(|&other| other == column) {
            _ if *columns(name) == [column] => name.into(),
            Some(place) if columns(written).len() > 1 => format!("{written}@{}", place + 1),
            _ => written.into(),
        }
    }

    pub(crate) fn names_time(&self, column: usize) -> bool {
        header::names_time(&self.header[column])
    }

    pub(crate) fn is_vbox(&self) -> bool {
        self.vbox_units.is_some()
    }

    /// Where the required columns are, in the order they were asked for.
    pub fn required(&self) -> &[usize] {
        &self.required
    }

    /// Where the column `name` is. Of several with one name, `name@2` is the second.
    pub fn column(&self, name: &str) -> Result<Option<usize>, Error> {
        let named = |name| self.named.get(&Self::plain_name(name)).map(Vec::as_slice);
        match named(name) {
            None => Ok(numbered(name).and_then(|(name, index)| named(name)?.get(index).copied())),
            Some(&[column]) => Ok(Some(column)),
            Some(_) => Err(self.source.error(format!(
                "there are two columns `{name}`; in a map or a `column` key, name the first as \
                 `{name}@1` or the second as `{name}@2`"
            ))),
        }
    }

    /// It has no more rows than this.
    pub fn most_rows(&self) -> usize {
        self.lines.filled
    }

    /// A name in lower case, with underscores for spaces and hyphens. Names match in this form.
    pub fn plain_name(name: &str) -> String {
        name.to_lowercase().replace([' ', '-'], "_")
    }

    fn first_cell(&self, column: usize) -> Option<&String> {
        self.opening_rows.last()?.get(column)
    }

    /// The unit that the file states for a column: in brackets after its name, or in a row of units.
    pub fn unit(&self, column: usize) -> Option<String> {
        if let Some(units) = &self.vbox_units {
            return units[column].clone();
        }
        let beneath = match self.opening_rows.as_slice() {
            [units, _, ..] => units.get(column).cloned(),
            _ => None,
        };
        let beneath = beneath.map(|text| text.trim_matches(['[', ']', '(', ')']).to_owned());
        let after_name = heading::parse(&self.header[column]).unit;
        let mut stated = beneath.into_iter().chain(after_name);
        stated.find(|unit| !["", "-"].contains(&unit.trim()))
    }

    /// Whether the first row has words in `column`.
    pub fn starts_with_text(&self, column: usize) -> bool {
        (self.first_cell(column)).is_some_and(|text| cell::number(text, &mut None).is_err())
    }

    pub(crate) fn starts_with_clock(&self, column: usize) -> bool {
        (self.first_cell(column)).is_some_and(|text| clock::is_time(text))
    }

    /// If `column` holds clock times or dates, has them read as seconds and says so. Numbers are
    /// clock times if `is_hhmmss`, and in the `time` of a VBOX file.
    pub fn take_clock_times(&mut self, column: usize, is_hhmmss: bool) -> bool {
        let is_vbox = self.is_vbox() && self.header[column].eq_ignore_ascii_case("time");
        let is_written = self.starts_with_clock(column);
        self.clock_column = (is_written || is_hhmmss || is_vbox).then_some((column, !is_written));
        self.clock_column.is_some()
    }

    /// Where a `record` begins in the file.
    fn place_of(&self, record: &StringRecord) -> Origin {
        // A record's position is where the reader stood, which may be before empty lines.
        (self.file).at(self.body_offset + record.position().map_or(0, |at| at.byte() as usize))
    }

    /// Calls `take` with each row's values in `columns`; an empty cell is NaN. What it refuses is
    /// reported at that row's line.
    ///
    /// Empty rows, `#` comments, a row of units and a repeated header are passed over.
    pub fn for_each_row(
        &self,
        columns: &[usize],
        mut take: impl FnMut(&[f64]) -> Result<(), String>,
    ) -> Result<(), Error> {
        let body = self.file.text_from(self.body_offset)?;
        let (mut records, mut record) = (reader_of(body, self.separator), StringRecord::new());
        let (mut row, mut decimal_mark, mut any) = (vec![0.0; columns.len()], None, false);
        let mut clock = clock::Reader::default();
        while records
            .read_record(&mut record)
            .map_err(|cause| self.source.error(cause.to_string()))?
        {
            let mut texts = Vec::with_capacity(record.len());
            texts.extend(cells(&record, self.separator));
            let wanted = || {
                columns
                    .iter()
                    .map(|&column| (column, texts.get(column).copied().unwrap_or_default()))
            };
            let is_units = !any && !texts.iter().any(|text| cell::is_value(text));
            let is_header = wanted().all(|(column, text)| text == self.header[column]);
            if is_units || is_header || is_remark(&texts) {
                continue;
            }
            let mut read = || {
                let width = self.header.len();
                // Where a logger stopped mid-row, its last number may be cut short too.
                let end = self.body_offset + records.position().byte() as usize;
                let is_cut = self.lines.open_end == Some(end);
                // With spaces between cells, an empty one cannot be told from a missing one.
                let is_short = texts.len() < width && (is_cut || self.separator == b' ');
                if is_short || texts.iter().skip(width).any(|text| !text.is_empty()) {
                    return Err(format!(
                        "this row has {} cells, but the header has {width}",
                        texts.len()
                    ));
                }
                for (value, (column, text)) in row.iter_mut().zip(wanted()) {
                    let read = match self.clock_column.filter(|clock| clock.0 == column) {
                        Some((_, is_hhmmss)) => clock.seconds(text, is_hhmmss),
                        None => cell::number(text, &mut decimal_mark)
                            .map(|value| value * self.factors[column])
                            .or_else(|fault| {
                                self.passes_over_text.then_some(f64::NAN).ok_or(fault)
                            }),
                    };
                    *value = read.map_err(|fault| {
                        format!(
                            "`{}` in column `{}` {fault}",
                            excerpt(text),
                            self.header[column]
                        )
                    })?;
                }
                take(&row)
            };
            read().map_err(|cause| self.place_of(&record).error(cause))?;
            any = true;
        }
        if any {
            Ok(())
        } else {
            Err(self.source.error("there are no rows under this header"))
        }
    }
}

/// The name and the index, from 0, that `speed@2` asks for.
fn numbered(wanted: &str) -> Option<(&str, usize)> {
    let (name, number) = wanted.rsplit_once('@')?;
    Some((name, number.parse::<usize>().ok()?.checked_sub(1)?))
}

/// Whether a row is empty or a comment. A spreadsheet's errors, such as `#DIV/0!`, begin none.
fn is_remark(texts: &[impl AsRef<str>]) -> bool {
    let is_error = |first: &str| {
        let is_too_wide = texts.len() > 1 && first.starts_with("###");
        let is_shouted = first.ends_with(['!', '?']) && first == first.to_uppercase();
        is_too_wide || is_shouted || ["#N/A", "#NV"].contains(&first)
    };
    let is_comment = |first: &str| first.starts_with('#') && !is_error(first);
    texts.iter().all(|text| text.as_ref().is_empty()) || is_comment(texts[0].as_ref())
}

impl CsvTable {
    /// What converts the required column `index` to the unit that `key` ends in: from the unit that
    /// the file states or the column's name ends in. `None` if neither tells one.
    pub fn known_factor(&self, key: &str, index: usize) -> Result<Option<f64>, Error> {
        let column = self.required()[index];
        let (name, stated) = (self.name(column), self.unit(column));
        Unit::known_factor(key, name, None, stated.as_deref()).map_err(|_| {
            self.error(match stated {
                Some(stated) => {
                    format!("the column `{name}` is in `{stated}`, which is no unit for `{key}`")
                }
                None => format!("the name `{name}` ends in a unit that is none for `{key}`"),
            })
        })
    }

    /// The same, or else 1.
    pub fn factor_to(&self, key: &str, index: usize) -> Result<f64, Error> {
        Ok(self.known_factor(key, index)?.unwrap_or(1.0))
    }
}
