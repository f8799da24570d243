//! The HTML pages: `index.html`, and each scenario's page within it.

mod document;
mod embedding;
mod index;
mod scenario_page;

pub(crate) use document::Markup;
pub(crate) use index::index_html;
pub(crate) use scenario_page::ScenarioPage;

use crate::Verdict;

pub(crate) const STYLE: &str = include_str!("../viewer/style.css");

impl Verdict {
    fn css_class(self) -> String {
        self.as_str().replace(' ', "-")
    }
}
