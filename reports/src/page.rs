//! A self-contained SVG page with any content.

use crate::Chart;
use crate::document::{Block, Document, Role};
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
    /// For each row, the id of the result that it leads to. Empty if the rows lead nowhere.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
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
            links: Vec::new(),
        }
    }
}

impl Page {
    /// The page as an SVG document.
    pub fn to_svg(&self) -> String {
        let mut document = Document {
            title: &self.title,
            ..Document::default()
        };
        document.text(Role::Lead, &self.description);
        document.facts(
            self.facts
                .iter()
                .map(|(name, value)| (name.as_str(), value.as_str())),
        );
        for table in &self.tables {
            document.plain_table(table);
        }
        document
            .blocks
            .push(Block::Charts(self.charts.iter().collect()));
        document.to_svg()
    }
}
