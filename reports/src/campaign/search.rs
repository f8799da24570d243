//! Where a search looked, and how near it came to a failure.

use super::{MARGIN_LABEL, dot_style, limit_line};
use crate::{Chart, Series, Table};

/// The runs of one search.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchReport {
    /// What it varied.
    pub inputs: Vec<SearchedInput>,
    /// Where it ended.
    pub end: SearchEnd,
    /// The smallest relative margin of each run, if it had one.
    pub margins: Vec<Option<f64>>,
}

/// One key that a search varied. Values are written as in a scenario.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchedInput {
    /// The key.
    pub key: String,
    /// Its range or its list of values.
    pub range: String,
    /// The scenario's own value, if it has one.
    pub nominal: Option<String>,
}

/// Where a search ended, with a value for each input. `None` is the scenario's own.
#[derive(Clone, Debug, PartialEq)]
pub enum SearchEnd {
    /// At a confirmed failure.
    Failure {
        /// Where it was found.
        found: Vec<Option<String>>,
        /// As near to the scenario's own values as it still fails.
        shrunk: Vec<Option<String>>,
    },
    /// Without one. These inputs came nearest.
    Nearest(Vec<Option<String>>),
    /// No run had a margin.
    NoMargin,
}

impl SearchReport {
    /// The inputs, and their values where the search ended.
    pub fn tables(&self) -> Vec<Table> {
        let columns = match &self.end {
            SearchEnd::Failure { found, shrunk } => vec![("Found", found), ("Shrunk", shrunk)],
            SearchEnd::Nearest(values) => vec![("Nearest to failing", values)],
            SearchEnd::NoMargin => Vec::new(),
        };
        let mut header = vec!["Input", "Searched", "Nominal"];
        header.extend(columns.iter().map(|(heading, _)| *heading));
        let row = |(index, input): (usize, &SearchedInput)| {
            let nominal = input.nominal.as_deref().unwrap_or("-");
            let values =
                (columns.iter()).map(|(_, values)| values[index].as_deref().unwrap_or("nominal"));
            let cells = [&input.key, &input.range, nominal]
                .into_iter()
                .chain(values);
            cells.map(String::from).collect()
        };
        let rows = self.inputs.iter().enumerate().map(row);
        vec![Table::of_rows("Inputs", &header, rows)]
    }

    /// The margin from run to run.
    pub fn charts(&self) -> Vec<Chart> {
        let margins = || {
            let numbered = self.margins.iter().zip(1_u32..);
            numbered.filter_map(|(margin, run)| Some([f64::from(run), (*margin)?]))
        };
        let lowest = margins().scan(f64::INFINITY, |lowest, [run, margin]| {
            *lowest = lowest.min(margin);
            Some([run, *lowest])
        });
        vec![Chart {
            series: vec![
                Series::line("lowest so far", lowest),
                Series::line("each run", margins()).styled(dot_style(self.margins.len() as u64)),
            ],
            limits: vec![limit_line()],
            wide: true,
            ..Chart::new("Progress", "Run", MARGIN_LABEL)
        }]
    }
}
