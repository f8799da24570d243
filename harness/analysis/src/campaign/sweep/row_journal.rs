//! The rows of a sweep that is under way, and the tally of their checks.

use std::io;

use brakebench_reports::{Journal, OutputError, OutputFolder, Verdict};
use csv::StringRecord;

use crate::campaign::rows::Row;
use crate::campaign::sweep_file::SweepFile;
use crate::campaign::tally::Tally;
use crate::campaign::{CampaignError, rows};

pub struct RowJournal<'a> {
    sweep_file: &'a SweepFile,
    pub file: Journal,
    pub tally: Tally,
    /// How many rows it has.
    pub rows: u64,
}

fn note(run: u64, tally: &Tally) -> Vec<u8> {
    let mut line = serde_json::to_vec(&(run, tally)).expect("it is plain data");
    line.push(b'\n');
    line
}

impl<'a> RowJournal<'a> {
    /// Returns it without its `error` rows, and how many those were.
    pub fn open(
        sweep_file: &'a SweepFile,
        folder: &OutputFolder,
        mut file: Journal,
    ) -> Result<(Self, u64), CampaignError> {
        if file.path().metadata().is_ok_and(|own| own.len() == 0) {
            file.append(b"", &rows::line(&sweep_file.header()))?;
        }
        let mut journal = Self {
            sweep_file,
            file,
            tally: Tally::default(),
            rows: 0,
        };
        let mut errors = 0;
        journal.retain(folder, |row| {
            errors += u64::from(row.verdict == Verdict::Error);
            row.verdict != Verdict::Error
        })?;
        Ok((journal, errors))
    }

    pub fn add(
        &mut self,
        run: u64,
        record: &StringRecord,
        tally: Tally,
    ) -> Result<(), OutputError> {
        self.file.append(&note(run, &tally), &rows::line(record))?;
        self.tally.add(tally);
        self.rows += 1;
        Ok(())
    }

    /// Keeps the `wanted` rows, but for failed ones of which it cannot tell what failed.
    pub fn retain(
        &mut self,
        folder: &OutputFolder,
        mut wanted: impl FnMut(&Row) -> bool,
    ) -> Result<(), CampaignError> {
        let (rows, mut notes) = (self.sweep_file.rows(self.file.path())?, self.file.notes());
        let (mut tally, mut count) = (Tally::default(), 0);
        self.file.rewrite(folder, |new_notes, out| {
            let mut writer = csv::Writer::from_writer(out);
            writer.write_record(&self.sweep_file.header())?;
            for row in rows {
                let noted = notes
                    .next()
                    .and_then(|line| serde_json::from_str(&line).ok());
                let Some(row) = row.ok().filter(&mut wanted) else {
                    continue;
                };
                let own = match noted {
                    Some::<(u64, Tally)>((run, own)) if run == row.run => own,
                    _ if row.verdict == Verdict::Fail => continue,
                    _ => Tally::default(),
                };
                new_notes.write_all(&note(row.run, &own))?;
                writer.write_record(&row.record).map_err(io::Error::from)?;
                tally.add(own);
                count += 1;
            }
            writer.flush()
        })?;
        (self.tally, self.rows) = (tally, count);
        Ok(())
    }
}
