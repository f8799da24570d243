//! Self-contained SVG pages.

use crate::{Chart, ScenarioResult};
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

impl Page {
    /// The page as an SVG document.
    pub fn to_svg(&self) -> String {
        heading(&self.title)
    }
}

/// A scenario's `report.svg`.
pub fn report_svg(result: &ScenarioResult, charts: &[Chart]) -> String {
    heading(&format!(
        "{}: {}, {} charts",
        result.id,
        result.verdict,
        charts.len()
    ))
}

pub(crate) fn heading(text: &str) -> String {
    let Ok(text) = askama::filters::escape(text, askama::filters::Html);
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg"><text y="20">{text}</text></svg>"#)
}
