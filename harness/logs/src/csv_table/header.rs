//! Which line of a file is the header, and what separates its cells.

use std::collections::HashSet;
use std::ops::Range;

use super::{CsvTable, MAX_TITLE_LINES, cell, cells, heading, numbered, reader};
use crate::name_words;

/// What the cells of a table are.
#[derive(Clone, Copy, PartialEq)]
pub enum Cells {
    Numbers,
    /// Spaces part none of these, as they stand within them.
    Words,
}

/// One line, split at one separator.
pub struct Line {
    pub span: Range<usize>,
    pub separator: u8,
    /// Without the empty ones at its end.
    pub names: Vec<String>,
}

impl Line {
    /// Whether the first row of numbers beneath it is as wide as it is.
    fn heads_numbers(&self, text: &str) -> bool {
        let records = reader(&text[self.span.end..], self.separator).into_records();
        let mut records = records.map_while(Result::ok).take(MAX_TITLE_LINES);
        let fits = records.find_map(|record| {
            let row = Vec::from_iter(cells(&record, self.separator));
            let values = row.iter().filter(|text| cell::is_value(text)).count();
            let filled = row.iter().filter(|text| !text.is_empty()).count();
            let beyond = row.get(self.names.len()..);
            (values > 0 && 2 * values >= filled)
                .then(|| beyond.is_some_and(|rest| rest.iter().all(|text| text.is_empty())))
        });
        fits == Some(true)
    }

    fn count_of(&self, required: &[&str], kind: Cells) -> usize {
        let mut plain = HashSet::new();
        for name in &self.names {
            plain.insert(CsvTable::plain_name(name));
            if kind == Cells::Numbers {
                plain.insert(CsvTable::plain_name(heading::parse(name).name));
            }
        }
        let has = |name: &str| plain.contains(&CsvTable::plain_name(name));
        let is_there =
            |name: &&&str| has(name) || numbered(name).is_some_and(|(name, _)| has(name));
        required.iter().filter(is_there).count()
    }
}

/// The first lines from the byte `start`, each with every separator.
fn candidates(text: &str, mut start: usize, kind: Cells) -> impl Iterator<Item = Line> {
    let separators: &[u8] = match kind {
        Cells::Numbers => b",;\t| ",
        Cells::Words => b",;\t|",
    };
    let lines = text[start..].split_inclusive(['\n', '\r']);
    lines.take(2 * MAX_TITLE_LINES).flat_map(move |line| {
        let span = start..start + line.len();
        start = span.end;
        separators.iter().filter_map(move |&separator| {
            let mut records = reader(line.trim_start_matches('#'), separator).into_records();
            let record = records.next()?.ok()?;
            let mut names = Vec::from_iter(cells(&record, separator).map(String::from));
            while names.pop_if(|name| name.is_empty()).is_some() {}
            Some(Line {
                span: span.clone(),
                separator,
                names,
            })
        })
    })
}

/// The line with the most of the `required` names: the header, or else the one to complain of.
pub fn naming(text: &str, start: usize, required: &[&str], kind: Cells) -> Option<Line> {
    let (mut most, mut best) = (0, None);
    for line in candidates(text, start, kind) {
        let is_data = line.names.first().is_some_and(|text| cell::is_value(text));
        if most == required.len() && is_data {
            break;
        }
        let found = line.count_of(required, kind);
        // A preamble may list the channels too.
        if found == required.len() && (kind == Cells::Words || line.heads_numbers(text)) {
            return Some(line);
        } else if found > most {
            (most, best) = (found, Some(line));
        }
    }
    best
}

/// Whether a column of this name is likely to hold time.
pub fn names_time(name: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: [&str; 12] = [
        "time", "times", "timestamp", "timestamps", "datetime", "elapsed", "interval", "utc", "zeit",
        "temps", "seconds", "millis",
    ];
    let words = name_words(heading::parse(name).name);
    let is_t = match &words[..] {
        [first] => first == "t",
        [first, unit] => first == "t" && ["s", "ms", "us"].contains(&unit.as_str()),
        _ => false,
    };
    is_t || words.iter().any(|word| WORDS.contains(&word.as_str()))
}

/// The header of a table whose columns are unknown: the first of the widest lines of names that
/// numbers follow, and by preference one that names time.
pub fn likeliest(text: &str, start: usize) -> Option<Line> {
    let (mut most, mut best) = ((0, false), None);
    for line in candidates(text, start, Cells::Numbers) {
        let is_names = !line.names.iter().any(|name| cell::is_value(name));
        let score = (
            line.names.len(),
            line.names.iter().any(|name| names_time(name)),
        );
        if is_names && score > most && line.heads_numbers(text) {
            (most, best) = (score, Some(line));
        }
    }
    best
}
