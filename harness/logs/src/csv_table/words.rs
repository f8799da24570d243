//! A table whose cells are words and not numbers, such as a list of requirements.

use brakebench_text::{Error, Origin};
use csv::StringRecord;

use super::{Cells, CsvTable, HeaderError, reader};

impl CsvTable {
    /// The table in `source` that has a column with one of these `names`, if there is one. The first
    /// name that it has is its required column.
    pub fn of_words(source: &Origin, names: &[&str]) -> Result<Option<Self>, Error> {
        for name in names {
            match Self::find_header_with(&source.clone().into(), &[name], Cells::Words) {
                Err(HeaderError::MissingColumn(_)) => {}
                found => return Ok(Some(found?)),
            }
        }
        Ok(None)
    }

    /// Calls `take` with each row's place and cells, in which all white space is single spaces.
    ///
    /// Rows without a letter or digit, comments and a repeated header are passed over. `#12` begins no comment.
    pub fn for_each_row_of_words(
        &self,
        mut take: impl FnMut(&Origin, Vec<String>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (body, width) = (&self.source.text()[self.body_offset..], self.header.len());
        let (mut records, mut record) = (reader(body, self.separator), StringRecord::new());
        while (records.read_record(&mut record)).map_err(|cause| self.error(cause.to_string()))? {
            let origin = self.place_of(&record);
            let start = record.position().map_or(0, |at| at.byte() as usize);
            let written =
                body[start..records.position().byte() as usize].trim_start_matches(['\r', '\n']);
            // The reader would take all further rows for this cell.
            let is_open = written.matches('"').count() % 2 == 1;
            if is_open && written.trim_end().contains(['\n', '\r']) {
                return Err(origin.error("a quotation mark in this row is never closed"));
            }
            let tidy = |cell: &str| Vec::from_iter(cell.split_whitespace()).join(" ");
            let mut cells = Vec::from_iter(record.iter().map(tidy));
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            let remark = written.strip_prefix('#');
            let is_remark = remark.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
            let has_words = written.contains(char::is_alphanumeric);
            if !has_words || is_remark || cells == self.header {
                continue;
            }
            if cells.len() > width {
                return Err(origin.error(format!(
                    "this row has {} cells, but the header has {width}; put a cell that holds {:?} in double quotes",
                    cells.len(),
                    char::from(self.separator)
                )));
            }
            cells.resize(width, String::new());
            take(&origin, cells)?;
        }
        Ok(())
    }
}
