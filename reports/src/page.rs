//! A self-contained SVG page with any content.

use crate::Chart;
use crate::layout::PageLayout;
use serde::{Deserialize, Serialize};

/// A page of facts, tables and charts that is not a scenario's report.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// The heading.
    pub title: String,
    /// A sentence under it.
    pub description: String,
    /// Names and their values.
    pub facts: Vec<(String, String)>,
    /// Tables, after the facts.
    pub tables: Vec<Table>,
    /// Charts, after the tables.
    pub charts: Vec<Chart>,
}

/// A table of text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    /// The heading.
    pub title: String,
    /// The column headings.
    pub header: Vec<String>,
    /// The cells, row by row.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn of_rows(
        title: &str,
        header: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            title: title.into(),
            header: header.iter().map(|&heading| heading.into()).collect(),
            rows: rows.collect(),
        }
    }
}

impl Page {
    /// The page as an SVG document.
    pub fn to_svg(&self) -> String {
        let mut layout = PageLayout::new(&self.title, None);
        layout.lead(&self.description);
        layout.facts(
            self.facts
                .iter()
                .map(|(name, value)| (name.as_str(), value.as_str().into())),
        );
        for table in &self.tables {
            layout.plain_table(table);
        }
        layout.charts(&self.charts);
        layout.finish()
    }
}
