//! A table of numbers as loggers and spreadsheets save it.
//!
//! The header is the first line that names the columns which the reader needs. Finding it settles
//! the separator too, and passes over any title above it.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

use crate::error::excerpt;
use crate::{Error, Origin, did_you_mean};

/// An hour of a hundred signals at 200 Hz fits.
const MAX_SHEET_BYTES: u64 = 2 << 30;
/// The header must be among this many first lines.
const MAX_TITLE_LINES: usize = 200;
const SEPARATORS: [u8; 5] = *b",;\t| ";

/// A CSV file whose header has been found.
pub struct Sheet {
    source: Origin,
    separator: u8,
    /// Where the line after the header begins.
    body_offset: usize,
    header: Vec<String>,
    required: Vec<usize>,
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// Runs of spaces are one separator.
fn cells(record: &StringRecord, separator: u8) -> impl Iterator<Item = &str> {
    record
        .iter()
        .filter(move |cell| separator != b' ' || !cell.is_empty())
        .map(|cell| cell.trim().trim_matches('"'))
}

/// Names match in any letter case, and with spaces or hyphens for underscores.
fn same_name(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace([' ', '-'], "_");
    plain(a) == plain(b)
}

impl Sheet {
    /// Reads the file, which must have each of the `required` columns once.
    pub fn read(path: &Path, required: &[&str]) -> Result<Self, Error> {
        let source = Origin::read(path, MAX_SHEET_BYTES)?;
        // The line with the most of the names is the header, or else the one to complain of.
        let mut best = (0, 0..0, b',', Vec::new());
        let mut offset = 0;
        for line in source
            .text()
            .split_inclusive(['\n', '\r'])
            .take(2 * MAX_TITLE_LINES)
        {
            let span = offset..offset + line.len();
            offset = span.end;
            for separator in SEPARATORS {
                let Some(Ok(record)) = reader(line.trim_start_matches('#'), separator)
                    .into_records()
                    .next()
                else {
                    continue;
                };
                let names: Vec<String> = cells(&record, separator).map(String::from).collect();
                let found = required
                    .iter()
                    .filter(|wanted| names.iter().any(|name| same_name(name, wanted)))
                    .count();
                if found > best.0 {
                    best = (found, span.clone(), separator, names);
                }
            }
            if best.0 == required.len() {
                break;
            }
        }
        let (found, span, separator, mut header) = best;
        if found == 0 {
            return Err(source.error(format!(
                "has no header with the columns `{}`",
                required.join("`, `")
            )));
        }
        while header.pop_if(|name| name.is_empty()).is_some() {}
        let mut sheet = Self {
            source: source.at(span.start),
            separator,
            body_offset: span.end,
            header,
            required: Vec::new(),
        };
        let missing = |name| {
            sheet.source.error(format!(
                "there is no column `{name}`{}",
                did_you_mean(name, &sheet.header)
            ))
        };
        sheet.required = required
            .iter()
            .map(|name| sheet.column(name)?.ok_or_else(|| missing(name)))
            .collect::<Result<_, _>>()?;
        Ok(sheet)
    }

    /// The column names as written.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// Where the required columns are, in the order they were asked for.
    pub fn required(&self) -> &[usize] {
        &self.required
    }

    /// Where the column `name` is. Two of that name are an error.
    pub fn column(&self, name: &str) -> Result<Option<usize>, Error> {
        let mut matches =
            (0..self.header.len()).filter(|&column| same_name(&self.header[column], name));
        match (matches.next(), matches.next()) {
            (_, Some(_)) => Err(self.source.error(format!("there are two columns `{name}`"))),
            (column, None) => Ok(column),
        }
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
        let body = &self.source.text()[self.body_offset..];
        let (mut records, mut record) = (reader(body, self.separator), StringRecord::new());
        let (mut row, mut decimal_mark, mut any) = (vec![0.0; columns.len()], None, false);
        while records
            .read_record(&mut record)
            .map_err(|cause| self.source.error(cause.to_string()))?
        {
            let texts: Vec<&str> = cells(&record, self.separator).collect();
            let wanted = || {
                columns
                    .iter()
                    .map(|&column| (column, texts.get(column).copied().unwrap_or_default()))
            };
            let is_units = !any
                && wanted().all(|(_, text)| {
                    !text.starts_with(|first: char| first.is_ascii_digit() || "+.,".contains(first))
                        && text.parse::<f64>().is_err()
                });
            let is_header = wanted().all(|(column, text)| text == self.header[column]);
            if is_units
                || is_header
                || texts.iter().all(|text| text.is_empty())
                || texts[0].starts_with('#')
            {
                continue;
            }
            let mut read = || {
                if texts
                    .iter()
                    .skip(self.header.len())
                    .any(|text| !text.is_empty())
                {
                    return Err(format!(
                        "this row has {} cells, but the header has {}",
                        texts.len(),
                        self.header.len()
                    ));
                }
                for (value, (column, text)) in row.iter_mut().zip(wanted()) {
                    *value = number(text, &mut decimal_mark).map_err(|fault| {
                        format!(
                            "`{}` in column `{}` {fault}",
                            excerpt(text),
                            self.header[column]
                        )
                    })?;
                }
                take(&row)
            };
            read().map_err(|cause| {
                // A record's position is where the reader stood, which may be before empty lines.
                let rest = body[record.position().map_or(0, |at| at.byte() as usize)..]
                    .trim_start_matches(['\r', '\n']);
                self.source
                    .at(self.source.text().len() - rest.len())
                    .error(cause)
            })?;
            any = true;
        }
        if any {
            Ok(())
        } else {
            Err(self.source.error("there are no rows under this header"))
        }
    }
}

/// A file has one decimal mark, so the other one cannot pass as a thousands separator unnoticed.
fn number(text: &str, decimal_mark: &mut Option<u8>) -> Result<f64, &'static str> {
    if text.is_empty() {
        return Ok(f64::NAN);
    }
    let mark = text.bytes().find(|byte| b".,".contains(byte));
    let value = text
        .parse()
        .or_else(|_| text.replace(',', ".").replace('\u{2212}', "-").parse())
        .map_err(|_| "is not a number")?;
    if mark.is_some_and(|mark| mark != *decimal_mark.get_or_insert(mark)) {
        return Err(
            "has another decimal mark than the cells before it; remove any thousands separators",
        );
    }
    Ok(value)
}
